"""The main job, with the real model."""

import json
import subprocess
import sys
from operator import eq
from statistics import fmean

import pytest

from nsp_el import Document, Entity, KnowledgeBase, Linker, Scorer
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.files.labelled import take_labelled
from nsp_el.kb.importing import import_file

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def scorer():
    return Scorer.for_preset("default", READER, device="cpu")


def test_the_command_picks_the_tennis_player(scorer, tmp_path):
    command = [sys.executable, "-m", "nsp_el", "link", "李娜夺得法网冠军", "--json", "--device", "cpu"]
    record = json.loads(subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout)
    assert [mention["entity_id"] for mention in record["mentions"]] == ["li-na-tennis", "french-open"]


@pytest.mark.parametrize(
    ("preset", "model"),
    [("default", None), ("fast", None), ("paper", None), ("default", BASE_MODEL), ("fast", BASE_MODEL)],
)
def test_context_decides_between_namesakes(preset, model):
    linker = Linker(KnowledgeBase.starter(), preset=preset, model=model, device="cpu")
    texts = [
        "李娜演唱的青藏高原真好听",
        "李娜在網球公開賽上奪冠",
        "苹果削皮以后切成小块",
        "苹果发布了新款电脑",
    ]
    results = linker.link_many(Document(text, ((0, 2),)) for text in texts)
    found = [result.mentions[0].entity_id for result in results]
    assert found[:3] == ["li-na-singer", "li-na-tennis", "apple-fruit"]
    assert linker.kb.get(found[3]).type in ("Brand", "Organization")


def test_a_lone_candidate_that_does_not_fit_is_nil_with_a_type(scorer, tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("song", "成都", description="赵雷演唱的歌曲"))
    linker = Linker(kb, scorer=scorer)
    city = linker.link("他下周坐飞机去成都出差").mentions[0]
    assert (city.entity_id, city.type, city.candidates[0].entity_id) == (None, "Location", "song")
    assert linker.link("他抱着吉他唱了一首《成都》").mentions[0].entity_id == "song"


def test_a_company_with_an_everyday_name_is_not_dismissed_unread(scorer, tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("shop", "老百姓", description="经营连锁药店的上市公司", type="Organization"))
    texts = ["老百姓公告称将新开三百家连锁药店", "菜价回落让老百姓得到了实惠"]
    assert [one.mentions[0].entity_id for one in Linker(kb, scorer=scorer).link_many(texts)] == ["shop", None]


def test_unknown_names_get_types(scorer, tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    mentions = Linker(kb, scorer=scorer).link("王小波在昆明读《雾中的灯塔》").mentions
    assert [(m.text, m.type) for m in mentions] == [
        ("王小波", "Person"),
        ("昆明", "Location"),
        ("雾中的灯塔", "Work"),
    ]
    own = Linker(kb, scorer=scorer, types={"药品": ["阿司匹林", "青霉素"], "疾病": ["感冒", "糖尿病"]})
    assert list(own.type_mentions([Document("肺炎可以用头孢拉定治疗", ((0, 2), (5, 9)))])) == [
        ["疾病", "药品"]
    ]


@pytest.mark.parametrize(("name", "step", "least"), [("questions", 3, 0.78), ("senses", 2, 0.62)])
def test_accuracy_on_public_data_is_beyond_the_margin_alone(scorer, shared_data, tmp_path, name, step, least):
    """Each bound lies between the default's accuracy and the margin's, several mentions from either."""
    folder = shared_data / "linking" / name
    import_file(folder / "kb.json", tmp_path / "kb.db")
    linker = Linker(KnowledgeBase(tmp_path / "kb.db"), scorer=scorer)
    texts = take_labelled(folder / "dev.json")[::step]
    golds = [gold.entity_id for text in texts for gold in text.mentions]
    records = linker.records(text.document() for text in texts)
    right = [m.entities[m.chances.argmax()].id for record in records for m in record.mentions]
    assert fmean(map(eq, right, golds)) > least
