"""The starter KB's content, and the command that copies it."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.errors import KnowledgeBaseError
from nsp_el.kb.starter import read_source, starter_source, starter_sources
from nsp_el.kb.starter_copy import copy_starter
from nsp_el.text.normalise import normalise


@pytest.fixture(scope="module")
def starter():
    return KnowledgeBase.starter()


@pytest.fixture(scope="module")
def entities():
    return [entity for source in starter_sources() for _, entity in read_source(source)]


def ids(entities):
    return [entity.id for entity in entities]


def repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def test_every_line_of_every_source_becomes_an_entity(starter, entities):
    lines = sum(len(source.read_bytes().splitlines()) for source in starter_sources())
    assert len(starter) == len(entities) == lines - (len(starter_sources()) - 1)  # less the tables' headers
    assert len(list(read_source(starter_source()))) == 358  # the ids that the first release had


def test_ids_are_unique_and_readable(entities):
    assert repeated(ids(entities)) == []
    assert [e.id for e in entities if not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", e.id)] == []


def test_every_entity_has_a_duel_type_a_description_and_a_popularity(entities):
    whole = [e.type in DUEL_TYPES and len(e.description) > 2 and 1 <= e.popularity <= 100 for e in entities]
    assert [entity.id for entity, is_whole in zip(entities, whole, strict=True) if not is_whole] == []


def test_parents_and_relations_exist_and_make_no_cycle(starter, entities):
    assert starter.dangling_relations() == []
    parents = {entity.id: entity.parent for entity in entities}
    above = set(parents)
    for _ in range(8):
        above = {parents[entity_id] for entity_id in above} - {""}
    assert above == set()


def test_no_entity_is_there_twice(entities):
    assert repeated((normalise(e.name), e.description) for e in entities) == []
    assert repeated((normalise(e.name), e.parent) for e in entities if e.type == "Location") == []
    # Namesakes share one name. Two entities of one type that share two are nearly always one entity.
    bearers = {}
    for entity in entities:
        for key in {normalise(name) for name in (entity.name, *entity.aliases)}:
            bearers.setdefault((key, entity.type), []).append(entity)
    pairs = [(a.id, b.id) for group in bearers.values() for a in group for b in group if a.id < b.id]
    assert set(repeated(pairs)) == {
        ("amazon-rainforest", "amazon-river"),
        ("cn-110112", "cn-320612"),  # 通州区 of Beijing and of Nantong
        ("david-cameron", "james-cameron"),  # a namesake on the mainland is often one in Taiwan too
        ("george-h-w-bush", "george-w-bush"),
        ("harry-potter-films", "harry-potter-novels"),
        ("san-diego", "santiago-chile"),
        ("son-goku", "sun-wukong"),
    }


def test_no_country_is_there_twice(entities):
    # A second entry shares a name with the first or, under another translation, its capital.
    assert repeated(target for e in entities for relation, target in e.relations if relation == "首都") == []
    continents = {"asia", "europe", "africa", "north-america", "south-america", "oceania"}
    places = [e for e in entities if e.type == "Location" and e.parent in continents]
    assert len(places) > 190
    names = [key for e in places for key in {normalise(name) for name in (e.name, *e.aliases)}]
    assert repeated(names) == ["刚果"]  # two countries


@pytest.mark.parametrize(
    ("regional", "mainland"),
    [
        ("普丁", "普京"),
        ("歐巴馬", "奥巴马"),
        ("澤倫斯基", "泽连斯基"),
        ("碧咸", "贝克汉姆"),
        ("輝達", "英伟达"),
        ("賓士", "梅赛德斯-奔驰"),
        ("聯準會", "美联储"),
        ("聯儲局", "美联储"),
        ("義大利", "意大利"),
        ("寮國", "老挝"),
        ("那斯達克", "纳斯达克"),
        ("阿仙奴", "阿森纳"),
        ("神隱少女", "千与千寻"),
        ("坎城影展", "戛纳电影节"),
    ],
)
def test_a_taiwan_or_hong_kong_name_finds_what_the_mainland_name_does(starter, regional, mainland):
    (entity,) = starter.lookup(mainland)
    assert starter.lookup(regional) == [entity]


@pytest.mark.parametrize(
    ("name", "senses"),
    [
        ("雪梨", {"sydney", "snow-pear"}),
        ("超微", {"amd", "supermicro", "ultrafine"}),
        ("平治", {"mercedes-benz", "govern-in-peace"}),
        ("喬治亞", {"georgia-country", "georgia-state"}),
    ],
)
def test_an_ambiguous_regional_name_has_its_rival_senses(starter, name, senses):
    assert set(ids(starter.lookup(name))) == senses


def test_no_name_is_a_single_character_or_given_twice(entities):
    assert [e.id for e in entities if min(map(len, (e.name, *e.aliases))) < 2] == []
    assert [e.id for e in entities if repeated((e.name, *e.aliases))] == []


@pytest.mark.parametrize(
    ("name", "chain"),
    [
        ("义乌", ["义乌市", "金华市", "浙江省", "中国", "亚洲"]),
        ("海淀", ["海淀区", "北京", "中国", "亚洲"]),
        ("延边州", ["延边朝鲜族自治州", "吉林省", "中国", "亚洲"]),
        ("东莞", ["东莞市", "广东省", "中国", "亚洲"]),
        ("坎帕拉", ["坎帕拉", "乌干达", "非洲"]),
        ("国家发改委", ["国家发展和改革委员会", "国务院"]),
    ],
)
def test_a_short_name_finds_one_entity_and_its_parents(starter, name, chain):
    (entity,) = starter.lookup(name)
    assert [found.name for found in (entity, *starter.ancestors(entity.id))] == chain


def test_china_has_its_divisions_and_a_country_its_capital(starter):
    assert len(starter.children("cn-33")) > 11 and starter.get("hangzhou").parent == "cn-33"
    assert starter.get("france").relations == (("首都", "paris"),)


@pytest.mark.parametrize("word", ["市辖区", "合作", "资源", "公安", "中方", "来宾", "城区", "解放区", "和平"])
def test_an_ordinary_word_names_no_division(starter, word):
    assert starter.lookup(word) == []


def test_the_command_copies_everything_once(starter, tmp_path):
    command = ["kb", "starter", "--kb", str(tmp_path / "new.db"), "--json"]
    assert json.loads(CliRunner().invoke(main, command).stdout)["added"] == len(starter)
    assert list(KnowledgeBase(tmp_path / "new.db")) == list(starter)
    again = json.loads(CliRunner().invoke(main, command).stdout)
    assert again == {"added": 0, "unchanged": len(starter), "replaced": [], "kept": [], "namesakes": []}


def test_the_places_come_alone_and_the_users_entities_come_first(starter, tmp_path):
    own = [
        Entity("japan", "日本", description="我们的市场"),  # the same thing under the same id
        Entity("france", "法兰斯商贸"),  # another thing under that id
        Entity("office-1", "金华"),  # the same thing under another id
        Entity("000430", "张家界", type="Organization"),  # only a namesake
    ]
    kb = KnowledgeBase(tmp_path / "own.db", create=True)
    kb.import_entities(("", entity) for entity in own)

    result = CliRunner().invoke(main, ["kb", "starter", "--kb", str(kb.path), "--places"])
    assert "2 of the starter's ids: japan, france. To overwrite them, pass --replace" in result.stderr
    assert "Left out 1 that you seem to have: cn-3307 (your office-1)" in result.stderr
    assert list(kb)[:4] == own
    assert {entity.type for entity in list(kb)[4:]} == {"Location", "Natural&Geography"}
    assert "yangtze" in kb and "pacific-ocean" in kb and "snowflake" not in kb
    assert ids(kb.lookup("张家界")) == ["cn-4308", "000430"]
    assert [kb.get(child).parent for child in ("tokyo", "paris", "cn-330782")] == ["japan", "europe", "cn-33"]
    assert kb.dangling_relations() == []

    copy = copy_starter(kb.path, places=True, replace=True, namesakes=True)
    assert (copy.added, copy.kept, copy.namesakes) == (1, (), ())
    assert {"france", "japan", "paris", "cn-330782"} <= set(copy.replaced)
    assert all(kb.get(entity_id) == starter.get(entity_id) for entity_id in copy.replaced)


def test_a_change_to_the_starter_names_the_command_that_copies_it(starter):
    with pytest.raises(KnowledgeBaseError, match=r"nsp-el kb starter --kb my\.db"):
        starter.add(replace(starter.get("china"), id="other"))
