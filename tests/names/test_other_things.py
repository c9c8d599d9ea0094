"""What is left over between two names decides whether they match outright."""

import json
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase, NameMatcher
from nsp_el.fitting.names import learn_names
from nsp_el.names.judge import judge
from nsp_el.names.leftovers import leftovers

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


def kb_of(folder, *entities):
    kb = KnowledgeBase(folder / "kb.db", create=True)
    kb.import_entities((one.id, one) for one in entities)
    return kb


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_model_written_cases(tmp_path, case):
    entities = (
        Entity(**one | {"aliases": tuple(one["aliases"]), "facts": tuple(one.get("facts", {}).items())})
        for one in case["kb"]
    )
    (found,) = NameMatcher(kb_of(tmp_path, *entities)).match([case["name"]])
    assert found.entity_id == case["want"] if case["want"] else found.outcome != "match"


@pytest.mark.parametrize(
    ("given", "listed", "left"),
    [
        ("西山煤电", "山西西山煤电股份有限公司", [("", "山西", "start"), ("", "股份有限公司", "end")]),
        ("甲状旁腺", "甲状腺", [("旁", "", "inside")]),
        ("ii型糖尿病", "2型糖尿病", []),
        ("c++", "c#", [("++", "#", "end")]),
        ("云岚公司(已注销)", "云岚有限公司", [("已注销", "", "end")]),
    ],
)
def test_leftovers(given, listed, left):
    def text(tokens):
        return "".join(token.text for token in tokens)

    assert [(text(one.extra), text(one.dropped), one.place) for one in leftovers(given, listed)] == left


def test_a_verdict_does_not_depend_on_its_batch_and_any_text_gets_one():
    pairs = [
        ("华山医院食堂", "华山医院", ""),
        ("", "()", "x"),
        ("😀", "，", ""),
        ("a" * 500, "长" * 200, "Work"),
    ]
    assert judge().log_odds(pairs).tolist() == pytest.approx([judge().log_odds([one])[0] for one in pairs])


def test_a_taught_name_overrules_the_judge(tmp_path):
    matcher = NameMatcher(kb_of(tmp_path, Entity("a", "北辰远洋物流股份有限公司")))
    name = "北辰远洋物流股份有限公司工会"
    assert matcher.match([name])[0].outcome == "review"
    lessons, _ = learn_names(matcher, [(name, "a")])
    assert NameMatcher(matcher.kb, lessons=lessons).match([name])[0].outcome == "match"


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("600000.SS", "a"), ("600000", "a"), ("SZ600000", None), ("0700.HK", "b"), ("0700.TW", None)],
)
def test_a_code_belongs_to_its_exchange(tmp_path, name, wanted):
    kb = kb_of(
        tmp_path,
        Entity("a", "浦发银行", facts=(("股票代码", "600000.SH"),)),
        Entity("b", "腾讯", ("0700.HK",)),
    )
    found = NameMatcher(kb).match([name])[0]
    assert (found.entity_id if found.outcome == "match" else None) == wanted


def test_the_kbs_own_spelling_wins_and_taiwans_marks_may_go(tmp_path):
    names = "台耀", "台燿", "臻鼎-KY", "矽力*-KY", "錼創科技-KY創"
    matcher = NameMatcher(kb_of(tmp_path, *(Entity(name, name) for name in names)))
    found = matcher.match(["台耀", "台燿", "臻鼎", "矽力", "錼創科技"])
    assert [(one.entity_id, one.outcome) for one in found] == [(name, "match") for name in names]
