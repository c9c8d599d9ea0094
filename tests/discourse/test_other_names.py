"""Other names of a document's people, with the real model."""

import re
from pathlib import Path

import pytest

from nsp_el import Document, Entity, KnowledgeBase, Linker
from nsp_el.linking.windows import WINDOW

FILLER = "……\n" * (WINDOW // 3)  # a window with little for the model to read


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    return Linker(KnowledgeBase(tmp_path_factory.mktemp("people") / "kb.db", create=True))


def resolved(linker, text):
    return [(one.text, one.full_name) for one in linker.link(text).mentions if one.full_name]


def with_people(linker, folder, *entities):
    kb = KnowledgeBase(folder / "kb.db", create=True)
    kb.import_entities(("test", entity) for entity in entities)
    return Linker(kb, scorer=linker.scorer)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("周建国推门进来。“建国，坐。”老周没有坐。", [("建国", "周建国"), ("老周", "周建国")]),
        ("縣長孫雅琴到了。孫縣長先問了數字。", [("孫縣長", "孫雅琴")]),
        ("约翰·卡特下了火车。没有人来接卡特。", [("卡特", "约翰·卡特")]),
        ("佐藤健一赶到现场。佐藤点了点头。", [("佐藤", "佐藤健一")]),
        (
            "局长王立新见到了校长王秀兰。王校长先开口，王局长只是听。",
            [("王校长", "王秀兰"), ("王局长", "王立新")],
        ),
        (
            "李建军和妻子李红梅一起报了案。李女士说，门是李先生锁的。",
            [("李女士", "李红梅"), ("李先生", "李建军")],
        ),
        ("周建国推门进来。传达室的老周给他倒了水。", []),
        ("周建国住在建国路，周末常去买小米。", []),
        ("民警李星宇赶到时，男子李某已经走了。", []),
        ("李建华和李建是同事。", []),
    ],
)
def test_another_name_goes_to_the_person_in_view_or_to_no_one(linker, text, expected):
    assert resolved(linker, text) == expected


def test_a_given_name_that_is_a_word_is_linked_only_where_it_is_a_name(linker, tmp_path):
    known = with_people(linker, tmp_path, Entity("g", "郭向前", type="Person"))
    mentions = known.link("郭向前回来了。第二天，向前就上了山，一步一步向前走。").mentions
    assert [(one.start, one.text) for one in mentions if one.entity_id] == [(0, "郭向前"), (11, "向前")]


def test_a_name_that_suits_two_people_alike_is_linked_to_neither(linker, tmp_path):
    people = [Entity(name, name, type="Person") for name in ("王志刚", "王志强")]
    *_, last = with_people(linker, tmp_path, *people).link("王志刚、王志强都来了。\n老王先走了。").mentions
    assert (last.text, last.entity_id) == ("老王", None)
    assert {one.entity_id for one in last.candidates} == {"王志刚", "王志强"}


def test_another_name_takes_the_entity_of_its_full_name_in_a_later_window(linker, tmp_path):
    known = with_people(linker, tmp_path, Entity("z", "周建国", description="县委办主任", type="Person"))
    result = known.link(f"县委办主任周建国来了。\n{FILLER}“周主任，您坐。”")
    last = result.to_dict()["mentions"][-1]
    assert (last["text"], last["entity_id"], last["full_name"]) == ("周主任", "z", "周建国")
    assert "full_name" not in result.to_dict()["mentions"][0]


def test_a_document_knows_nothing_of_the_people_of_another(linker):
    _, second = linker.link_many(["周建国推门进来。", "“建国，坐。”老周没有坐。"])
    assert not any(one.full_name for one in second.mentions)


def test_given_spans_are_resolved_and_none_is_added(linker):
    (result,) = linker.link_many([Document("周建国来了。老周没坐，建国站着。", ((0, 3), (6, 8)))])
    assert [(one.text, one.full_name) for one in result.mentions] == [("周建国", None), ("老周", "周建国")]


def test_the_kbs_own_name_wins_over_a_given_name(linker, tmp_path):
    people = [Entity(name, name, type="Person") for name in ("高明", "李高明")]
    mentions = with_people(linker, tmp_path, *people).link("李高明进了屋。高明跟在他后面。").mentions
    assert [one.entity_id for one in mentions] == ["李高明", "高明"]


def test_most_other_names_of_a_chapter_are_resolved_and_few_wrongly(linker):
    marked = (Path(__file__).parents[2] / "benchmarks" / "fiction" / "inquiry.txt").read_text("utf-8")
    mark = re.compile(r"\[([^\]|]+)(?:\|([^\]]+))?\]")
    wanted = {len(mark.sub(r"\1", marked[: one.start()])): one[2] for one in mark.finditer(marked) if one[2]}
    found = {
        one.start: one.full_name for one in linker.link(mark.sub(r"\1", marked)).mentions if one.full_name
    }
    right = len(found.items() & wanted.items())
    assert right >= 0.8 * len(wanted)
    assert len(found) - right <= 1
