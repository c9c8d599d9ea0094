import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_el import Entity, KnowledgeBase
from nsp_el.kb import grams, indexing, name_search
from nsp_el.kb.name_index import LONGEST_FOUND_NAME
from nsp_el.text.normalise import letters_of

PARTS = ["甲", "乙", "甲乙", "𠀀", '"', "甲" * 9, "甲" * 10, "乙" * 127]
NAMES = {first + second + third for first in PARTS for second in ["", *PARTS] for third in ("", "丙")}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb") / "kb.db", create=True)
    kb.import_entities(("here", Entity(name, name)) for name in NAMES)
    return kb


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.sampled_from([*PARTS, "丙", "丁"]), max_size=6).map("".join))
def test_occurrences_are_what_a_scan_would_find(kb, text):
    names = [name for name in NAMES if 2 <= len(name) <= LONGEST_FOUND_NAME]
    expected = [
        (at, at + len(name)) for at in range(len(text)) for name in names if text.startswith(name, at)
    ]
    assert sorted(kb.names.occurrences(text)) == sorted(expected)


def test_no_question_scans_a_table(kb, monkeypatch):
    plans = []
    query = kb.names._query

    def explain_and_run(sql, parameters=()):
        plans.extend(row[-1] for row in query(f"EXPLAIN QUERY PLAN {sql}", parameters))
        return query(sql, parameters)

    monkeypatch.setattr(kb.names, "_query", explain_and_run)
    kb.search("甲乙丁")
    kb.names.occurrences("甲乙丁")
    kb.names.existing(["甲"])
    kb.names.search("甲乙丁", types=["Person"])
    kb.names.loose_occurrences("甲乙丁")
    kb.names.with_core(["甲"])
    kb.names.entities_of(["甲"], 3, types=["Person"])
    kb.names.coded("600519")
    tables = [
        step
        for step in plans
        if {"names", "forms", "cores", "keys", "grams", "codes", "entities"} & set(step.split())
    ]
    assert {step.split()[0] for step in tables} == {"SEARCH"}


def make(path, entities):
    kb = KnowledgeBase(path, create=True)
    kb.import_entities(("here", entity) for entity in entities)
    return kb


@pytest.fixture(scope="module")
def companies(tmp_path_factory):
    names = [
        "邵阳维克液压股份有限公司",
        "中国工商银行股份有限公司",
        "Microsoft Research",
        "*ST康美",
        "埃隆·马斯克",
    ]
    names += [f"邵阳{chr(0x5000 + n)}{chr(0x6000 + n)}科技股份有限公司" for n in range(300)]
    return make(
        tmp_path_factory.mktemp("kb") / "kb.db",
        [
            *(Entity(name, name, type="Organization") for name in names),
            Entity("book", "邵阳的一部很长很长的地方志", type="Work|Other"),
            Entity("untyped", "邵阳人"),
            Entity(
                "600519.SH",
                "贵州茅台",
                facts=(("统一社会信用代码", "9152000071430580XT"), ("电话号码", "22386002")),
            ),
        ],
    )


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("邵阳液压", "邵阳维克液压股份有限公司"),
        ("维克液压(邵阳)有限责任公司", "邵阳维克液压股份有限公司"),
        ("工行", "中国工商银行股份有限公司"),
        ("工商银行北京分行", "中国工商银行股份有限公司"),
        ("research microsfot", "microsoft research"),
    ],
)
def test_search_goes_by_the_rare_parts(companies, monkeypatch, written, key):
    monkeypatch.setattr(name_search, "POSTINGS", 100)  # as in a large KB, the common lists are not read
    (best, score), *_ = companies.names.search(written, 3)
    assert best == key
    assert 0 < score <= 1


def test_a_batch_gives_what_single_searches_do(companies, monkeypatch):
    monkeypatch.setattr(name_search, "_BATCH", 2)
    keys = ["邵阳液压", "", "犇", "邵阳人", "工行"]
    assert companies.names.search_many(keys, 5) == [companies.names.search(key, 5) for key in keys]


@pytest.mark.parametrize(("rare", "postings"), [(500, 100), (0, 10_000)])
def test_types_are_applied_before_the_cap(companies, monkeypatch, rare, postings):
    monkeypatch.setattr(name_search, "_RARE_TYPE", rare)
    monkeypatch.setattr(name_search, "POSTINGS", postings)
    names = companies.names
    assert [key for key, _ in names.search("邵阳科技股份有限公司", 2, types=["work"])] == [
        "邵阳的一部很长很长的地方志"
    ]
    assert [key for key, _ in names.search("邵阳科技", 2, types=["", "Person"])] == ["邵阳人"]
    assert names.entities("邵阳人", 1, types=["Work"]) == names.search("", 5) == names.search("邵阳", 0) == []


def test_the_keys_that_hold_a_part_are_counted(companies):
    assert companies.names.counts(map(grams.gram_of, ["科技", "犇", "很"])) == [300, 0, 1]


def test_a_search_can_leave_out_the_keys_that_are_far_behind(companies):
    key = companies.names.search("很科技", 1)[0][0]
    [close], every = companies.names.search_many([key], 32, within=0.9), companies.names.search(key, 32)
    assert close == every[: grams.FEWEST] and len(every) == 32


def test_each_core_has_its_own_share_of_a_batch(tmp_path):
    names = [f"{brand}({number})" for brand in ("宏达", "华辰") for number in range(300)]
    kb = make(tmp_path / "kb.db", [Entity(name, name) for name in names])
    found = kb.names.with_each_core(["宏达", "华辰", "蓝湾"])
    assert [len(keys) for keys in found.values()] == [256, 256, 0]
    assert found["华辰"] == [key for _, key in kb.names.with_core(["华辰"])]


def test_a_code_is_an_id_a_name_or_a_fact(companies):
    for code in ("600519", "sh600519", "600519.sh", "9152000071430580xt"):
        assert [entity.name for entity in companies.names.coded(code)] == ["贵州茅台"]
    assert companies.names.coded("22386002") == companies.names.coded("600519", types=["Person"]) == []


def test_loose_occurrences_ignore_punctuation_and_marks(companies):
    assert companies.names.loose_occurrences("埃隆马斯克和康美") == [(0, 5, "埃隆·马斯克"), (6, 8, "*st康美")]


def index_of(kb):
    with closing(sqlite3.connect(kb.path)) as connection:
        keys = dict(connection.execute("SELECT * FROM keys"))
        lists = {
            gram: (count, sorted(keys[number] for number in grams._read(numbers).tolist()))
            for gram, count, numbers in connection.execute("SELECT * FROM grams")
        }
        queries = (
            "letters, key FROM forms",
            "* FROM cores",
            "code FROM codes",
            "key FROM names",
            "* FROM index_state",
        )
        return lists, [connection.execute(f"SELECT {query} ORDER BY 1").fetchall() for query in queries]


def test_an_edited_index_is_the_one_that_a_fresh_import_makes(tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH", 3)
    pick = random.Random(0).choice
    pieces = ["北京", "万科", "A", "市", "有限公司", "·", "(甲)", "abab", "𠀀", ""]
    kb = make(tmp_path / "edited.db", [])

    def entity(number):
        name, alias = ("万" + pick(pieces) + pick(pieces) for _ in range(2))
        return Entity(str(number), name, (alias,), facts=(("编号", pick(["a1", "b2"])),))

    for _ in range(8):
        kb.import_entities((("here", entity(n)) for n in {pick(range(12)) for _ in range(6)}), replace=True)
        kb.remove(pick(list(kb)).id)
    lists, tables = index_of(kb)
    assert (lists, tables) == index_of(make(tmp_path / "fresh.db", list(kb)))
    assert set(lists) == {gram for (key,) in tables[3] for gram in grams.grams_in(letters_of(key))}


def test_a_gram_too_common_for_a_list_keeps_its_count(tmp_path, monkeypatch):
    monkeypatch.setattr(grams, "LONGEST_LIST", 2)
    kb = make(tmp_path / "kb.db", [Entity(name, name) for name in ("甲村", "乙村", "丙村")])
    kb.remove("丙村")
    kb.add(Entity("丁村", "丁村"))
    assert kb.names.counts([grams.gram_of("村")]) == [3]
    assert [key for key, _ in kb.names.search("丁家村")] == ["丁村"]
