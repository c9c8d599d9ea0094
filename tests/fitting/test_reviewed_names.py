"""What a profile learns from a reviewed sheet, what it keeps, and what it must not hold."""

import csv
import json
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, fit
from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.linking.profile import Profile

KB = "--kb suppliers.db"
A_TIE_AND_A_MATCH = "宏达五金店\n苏州华辰食品有限公司\n"


@pytest.fixture
def run(in_suppliers_folder):
    return in_suppliers_folder


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def answers(run, *names):
    write("asked.txt", "\n".join(names))
    lines = run(f"link -i asked.txt --whole {KB} --profile p").splitlines()
    found = [json.loads(line)["mentions"][0] for line in lines if line.startswith("{")]
    return [(mention["entity_id"], mention["outcome"]) for mention in found]


@pytest.mark.parametrize(
    ("edit", "learnt"),
    [
        ({}, ("S00106", "review")),
        ({"outcome": "match"}, ("S00106", "match")),
        ({"entity_id": "S00107"}, ("S00107", "match")),
        ({"entity_id": "S00101"}, ("S00101", "match")),
    ],
)
@pytest.mark.parametrize("order", [list, reversed])
def test_a_row_for_review_is_learnt_only_once_it_is_changed_or_confirmed(run, edit, learnt, order):
    run(f"link -i {write('in.txt', A_TIE_AND_A_MATCH)} --whole {KB} -o out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        tie, sure = csv.DictReader(file)
    with Path("out.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(order(tie)))
        writer.writeheader()
        writer.writerows([{**tie, **edit}, sure])
    run(f"fit out.csv {KB} --output p")
    assert answers(run, "宏达五金店") == [learnt]


def test_records_that_await_review_are_not_learnt_either(run):
    run(f"link -i {write('in.txt', A_TIE_AND_A_MATCH)} --whole {KB} -o out.jsonl")
    run(f"fit out.jsonl {KB} --output p")
    assert answers(run, "宏达五金店") == [("S00106", "review")]


def test_a_second_fit_adds_and_overwrite_starts_again(run):
    run(f"fit reviewed.csv {KB} --output p")
    more = write("more.csv", "name,entity_id\n小蓝软件,S00103\n")
    assert "add to what p had" in run(f"fit {more} {KB} --output p")
    assert answers(run, "老周的设计院", "小蓝软件") == [("S00104", "match"), ("S00103", "match")]
    run(f"fit {more} {KB} --output p --overwrite")
    assert answers(run, "老周的设计院", "小蓝软件") == [(None, "no match"), ("S00103", "match")]


def test_a_second_fit_of_texts_keeps_the_firsts_aliases_detection_and_types(tmp_path, tiny_scorer):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.import_entities(("here", Entity(id, name)) for id, name in {"1": "伊利股份", "2": "蒙牛乳业"}.items())
    for alias, entity_id, types in (("草原甲", "1", ("城市", "饮料")), ("草原乙", "2", ("城市", "零食"))):
        mentions = (
            GoldMention(0, 3, entity_id),
            *(GoldMention(at, at + 2, None, (kind,)) for at, kind in zip((4, 7), types, strict=True)),
        )
        texts = [LabelledText(f"{alias}在包头卖奶片{n}", mentions) for n in range(6)]
        fit(Linker(kb, scorer=tiny_scorer), texts, tmp_path / "p")
    linker = Linker(kb, scorer=tiny_scorer, profile=tmp_path / "p")
    assert [linker.link(f"{alias}在包头卖奶片").mentions[0].entity_id for alias in ("草原甲", "草原乙")] == [
        "1",
        "2",
    ]
    assert {"城市", "饮料", "零食"} <= set(linker.profile.types.types)


def test_a_profile_holds_no_cell_of_another_column(run):
    rows = [
        "name,entity_id,手机,银行账号,联系人",
        "宏达五金店,S00107,13800138000,6222020200001234567,王经理",
        "宏达五金店,S00106,13900139000,6222020200007654321,李经理",
    ]
    write("private.csv", "\n".join(rows))
    run(f"fit private.csv {KB} --output p")
    stored = b"".join(path.read_bytes() for path in Path("p").iterdir()).decode(errors="ignore")
    assert "宏达五金店" in stored
    assert not [cell for cell in ("138001", "139001", "622202", "经理", "手机") if cell in stored]
    asked = write("asked.csv", "name,联系人\n宏达五金店,李经理\n宏达五金店,王经理\n")
    lines = run(f"link -i {asked} --whole {KB} --profile p").splitlines()[:2]
    assert [json.loads(line)["mentions"][0]["entity_id"] for line in lines] == ["S00106", "S00107"]


@pytest.fixture
def taught(tmp_path, tiny_scorer):
    """A KB, and a linker whose profile says in both its ways that 老周家 is the entity 1."""
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    renumber(kb, "远岫建筑设计院", "华辰食品厂")
    (tmp_path / "names.csv").write_text("name,entity_id\n老周家,1\n", "utf-8")
    for labels in (tmp_path / "names.csv", [LabelledText("老周家中标了", (GoldMention(0, 3, "1"),))]):
        fit(Linker(kb, scorer=tiny_scorer), labels, tmp_path / "p")
    return kb, Linker(kb, scorer=tiny_scorer, profile=tmp_path / "p")


def renumber(kb, *names):
    kb.import_entities((("here", Entity(str(n), name)) for n, name in enumerate(names, 1)), replace=True)


def meant(linker):
    return [
        linker.names.match(["老周家"])[0].entity_id,
        linker.link("老周家中标了", [(0, 3)]).mentions[0].entity_id,
    ]


def test_a_profile_follows_the_entity_and_not_its_id(taught, caplog):
    kb, linker = taught
    assert meant(linker) == ["1", "1"]
    renumber(kb, "华辰食品厂", "远岫建筑设计院")
    assert meant(linker) == ["2", "2"]
    renumber(kb, "华辰食品厂", "东岭运输队")
    assert meant(linker) == [None, None]
    assert "no longer name the same entity" in caplog.text


def test_an_entity_that_is_edited_or_renamed_with_its_old_name_kept_is_the_same(taught):
    kb, linker = taught
    kb.add(Entity("1", "远岫集团", ("远岫建筑设计院",), "新的描述"), replace=True)
    assert meant(linker) == ["1", "1"]


def test_a_fit_on_a_renumbered_kb_keeps_the_earlier_lessons_with_their_entities(
    taught, tiny_scorer, tmp_path
):
    kb, _ = taught
    renumber(kb, "华辰食品厂", "远岫建筑设计院")
    (tmp_path / "more.csv").write_text("name,entity_id\n饼干厂,1\n", "utf-8")
    fit(Linker(kb, scorer=tiny_scorer), tmp_path / "more.csv", tmp_path / "p")
    assert meant(Linker(kb, scorer=tiny_scorer, profile=tmp_path / "p")) == ["2", "2"]
    assert Profile.load(tmp_path / "p").names.entities["1"].name == "华辰食品厂"
