"""A merge loses nothing, and the old id leads to the new one from then on."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsp_el import Entity, InputError, KnowledgeBase, KnowledgeBaseError, export_file, import_file
from nsp_el.cli.main import main
from nsp_el.kb import merges
from nsp_el.kb.formats.native import to_record
from nsp_el.kb.store import import_into

FULL = Entity(
    *("a", "宁德时代新能源科技股份有限公司", ("CATL",), "电池制造商", "成立于2011年。"),
    *((("总部", "宁德"),), "Organization", 5.0, "", (("创始人", "zeng"),), ("CATL发布了年报。",)),
)
SHORT = Entity(
    *("b", "宁德时代", ("宁王",), "上市公司", "生产动力电池。"),
    *((("总部", "福建"),), "Brand", 9.0, "group", (("客户", "tesla"),), ("宁王涨停。",)),
)
OTHERS = (
    Entity("zeng", "曾毓群", relations=(("任职", "b"), ("任职", "a"))),
    Entity("plant", "江苏时代", parent="b"),
    Entity("group", "瑞庭投资"),
    Entity("tesla", "特斯拉"),
)
BOTH = Entity(
    *("a", FULL.name, ("CATL", "宁德时代", "宁王"), "电池制造商；上市公司", "成立于2011年。\n生产动力电池。"),
    *((("总部", "宁德"), ("总部", "福建")), "Organization|Brand", 9.0, "group"),
    *((("创始人", "zeng"), ("客户", "tesla")), ("CATL发布了年报。", "宁王涨停。")),
)


def rows(*entities):
    return [(entity.name, entity) for entity in entities]


@pytest.fixture
def kb(tmp_path):
    import_into(tmp_path / "kb.db", rows(FULL, SHORT, *OTHERS))
    return KnowledgeBase(tmp_path / "kb.db")


@pytest.fixture
def merged(kb):
    kb.merge("a", "b")
    return kb


@pytest.fixture
def import_list(kb, tmp_path):
    def run(*records, **options):
        lines = (json.dumps(to_record(one) if isinstance(one, Entity) else one) for one in records)
        (tmp_path / "list.jsonl").write_text("\n".join(lines))
        return import_file(tmp_path / "list.jsonl", kb.path, **options)

    return run


def check_merged(kb):
    assert kb.get("a") == kb.get("b") == BOTH
    assert kb.lookup("宁德时代") == kb.lookup("宁王") == [BOTH]
    assert (len(kb), "b" in kb, kb.current_id("b"), kb.current_id("other")) == (5, True, "a", "other")
    assert (kb.get("zeng").relations, kb.get("plant").parent) == ((("任职", "a"),), "a")
    assert kb.children("b") == kb.children("a") == [kb.get("plant")]
    assert [one.id for one in kb.ancestors("b")] == ["group"]
    assert (kb.merged_into("a"), kb.dangling_relations()) == ([SHORT], [])


def test_nothing_is_lost(merged):
    check_merged(merged)
    check_merged(KnowledgeBase(merged.path, read_only=True))


def test_the_frozen_file_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "kb.db")) as connection:
        connection.executescript(Path(__file__).with_name("format-2-merged.sql").read_text("utf-8"))
    check_merged(KnowledgeBase(tmp_path / "kb.db"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_from_before_merges_can_be_read_and_merged_in(tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "kb.db")) as connection:
        connection.executescript(Path(__file__).with_name(f"format-{version}.sql").read_text("utf-8"))
    reader = KnowledgeBase(tmp_path / "kb.db", read_only=True)
    assert (reader.get("absent"), reader.has_merges(), reader.merged_into("007")) == (None, False, [])
    KnowledgeBase(tmp_path / "kb.db").merge("3", "007")
    assert reader.get("007").id == "3"


def test_old_ids_follow_a_chain_of_merges(merged):
    merged.add(Entity("c", "寧德時代"))
    merged.merge_pairs([("c", "b"), ("tesla", "a"), ("b", "c")])
    assert {merged.get(id).id for id in "abc"} == {"tesla"}
    assert {"宁王", "寧德時代", FULL.name} < set(merged.get("b").aliases)
    assert merged.get("plant").parent == "tesla"


def test_a_relation_between_the_two_becomes_a_fact_and_a_second_parent_a_relation(kb):
    kb.add(replace(FULL, parent="tesla", relations=(("简称", "b"),)), replace=True)
    kept = kb.merge("a", "b")
    assert (kept.parent, kept.relations) == ("tesla", (("客户", "tesla"), ("parent", "group")))
    assert ("简称", "宁德时代") in kept.facts


@pytest.mark.parametrize("ids", [("group", "plant"), ("plant", "group"), ("plant", "b")])
def test_a_merge_closes_no_cycle_of_parents(kb, ids):
    kept = kb.merge(*ids)
    assert kept.parent == ("group" if "b" in ids else "")
    assert (("parent", "b") in kept.relations) == ("b" not in ids)


def test_a_merge_that_fails_changes_nothing(kb, monkeypatch):
    before = list(kb)
    for ids in (("a", "b", "absent"), ("a",), ("a", "a"), ("a", "b", "\ud800"), ("a", 7)):
        with pytest.raises(InputError):
            kb.merge(*ids)
    with pytest.raises(KnowledgeBaseError, match="read-only"):
        KnowledgeBase(kb.path, read_only=True).merge("a", "b")
    monkeypatch.setattr(merges, "write_entities", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        kb.merge("a", "b")
    assert (list(kb), kb.has_merges()) == (before, False)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_an_export_keeps_the_merge(merged, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert export_file(merged, path) == 5
    import_file(path, tmp_path / "new.db")
    import_into(tmp_path / "unmerged.db", rows(FULL, SHORT, *OTHERS))
    for name in ("new.db", "unmerged.db", "kb.db"):
        import_file(path, tmp_path / name, replace=True)
        check_merged(KnowledgeBase(tmp_path / name))


@pytest.mark.parametrize(
    "listed", [(FULL, SHORT, *OTHERS), (*OTHERS, SHORT, FULL), (FULL,), (SHORT,), OTHERS]
)
def test_the_merge_outlasts_an_import_of_its_list(merged, import_list, listed):
    assert import_list(*listed, replace=True) == len(listed)
    check_merged(merged)
    for rule in ("skip", "merge"):
        import_list(*listed, repeated_ids=rule)
        assert (len(merged), merged.get("b").aliases, merged.dangling_relations()) == (5, BOTH.aliases, [])


def test_a_list_that_has_changed_updates_both_parts(merged, import_list):
    import_list(replace(FULL, description="电池公司"), replace(SHORT, facts=(), aliases=()), replace=True)
    kept = merged.get("b")
    assert (kept.description, kept.facts) == ("电池公司；上市公司", FULL.facts)
    assert kept.aliases == ("CATL", "宁德时代")


def test_what_a_person_added_or_took_away_stays_so(kb, import_list):
    import_list({"name": "时代", "alias_of": "b"})
    kb.merge("a", "b")
    import_list({"name": "宁德", "alias_of": "b"}, {"name": "宁时", "alias_of": "a"})
    kb.add(replace(kb.get("a"), facts=FULL.facts), replace=True)
    import_list(FULL, replace=True)
    assert kb.get("a").facts == FULL.facts
    import_list(FULL, SHORT, replace=True)
    assert set(kb.get("a").aliases) == {*BOTH.aliases, "时代", "宁德", "宁时"}


def test_an_old_id_is_not_free_and_does_not_remove_the_kept_entity(merged):
    with pytest.raises(InputError, match="merged into 'a'"):
        merged.add(Entity("b", "比亚迪"))
    with pytest.raises(InputError, match="merged into 'a'"):
        merged.remove("b")
    check_merged(merged)


def test_an_old_id_that_a_list_gives_to_something_else_is_let_go(merged, import_list, caplog):
    import_list(Entity("b", "比亚迪"), replace=True)
    assert (merged.get("b").name, merged.get("a")) == ("比亚迪", BOTH)
    assert "b (宁德时代)" in caplog.text


def test_a_merge_follows_its_entity_to_a_new_id(merged, import_list):
    import_list(Entity("a", "比亚迪"), replace(FULL, id="c"), replace=True)
    assert (merged.get("a"), merged.get("b")) == (Entity("a", "比亚迪"), replace(BOTH, id="c"))


def test_a_record_comes_back_when_its_entity_is_overwritten_by_another_thing(merged, import_list, caplog):
    import_list(Entity("a", "比亚迪"), replace=True)
    assert (merged.get("a"), merged.get("b")) == (Entity("a", "比亚迪"), SHORT)
    assert "no longer hold" in caplog.text


def test_a_removed_entity_can_be_put_back_with_its_old_ids(merged, import_list):
    record = CliRunner().invoke(main, ["kb", "remove", "a", "--kb", str(merged.path), "--json"]).stdout
    assert "b" not in merged
    import_list(json.loads(record))
    check_merged(merged)
