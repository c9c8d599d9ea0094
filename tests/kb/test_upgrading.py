"""Files of every released format. The dumps are frozen: if a test fails, migrate; do not dump them again."""

import os
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.kb import schema
from nsp_el.kb.store import import_into
from nsp_el.retrieval.retriever import Retriever

TENNIS = Entity(
    "007", "李娜", ("娜姐", "Li Na"), "网球运动员", "两夺大满贯。", (("出生地", "武汉"),), "Person", 9.0
)
KILLED_UPGRADE = """
import os, sys
from nsp_el import KnowledgeBase
from nsp_el.kb import connections, grams
connections._WRITE_CACHE = "PRAGMA cache_size = 1"
grams.add_keys = lambda *arguments: os._exit(9)
KnowledgeBase(sys.argv[1]).upgrade()
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NSP_EL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def restore(folder, version):
    (folder / "kb").mkdir()
    with closing(sqlite3.connect(path := folder / "kb" / "kb.db")) as connection:
        connection.executescript(Path(__file__).with_name(f"format-{version}.sql").read_text("utf-8"))
    return path


@pytest.fixture
def old(tmp_path):
    return restore(tmp_path, 1)


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


def check_whole(kb):
    assert kb.get("007") == TENNIS
    for entity in kb:
        for name in (entity.name, *entity.aliases):
            assert entity in kb.lookup(name)
    assert [entity.id for entity in kb.search("迈克尔乔登") + kb.lookup("Pokemon's")] == ["3", "4"]
    assert [match.entity.id for match in Retriever(kb).retrieve("台北市")] == ["4"]
    assert kb.names.loose_occurrences("是迈克尔乔丹") == [(1, 6, "迈克尔·乔丹")]
    assert kb.children("4") == kb.ancestors("4") == kb.dangling_relations() == []


@pytest.mark.parametrize("read_only", [False, True])
def test_reading_version_1_works_whole_and_changes_no_byte(old, read_only):
    before = old.read_bytes()
    with KnowledgeBase(old, read_only=read_only) as kb:
        check_whole(kb)
        assert (kb.stats()["format_version"], kb.stats()["names"]) == (1, 10)
    assert (old.read_bytes(), list(old.parent.iterdir())) == (before, [old])


def test_version_1_works_where_neither_it_nor_the_cache_can_be_written(old, cache, monkeypatch):
    cache.write_text("no folder can be made here")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    check_whole(kb := KnowledgeBase(old))
    with pytest.raises(KnowledgeBaseError, match="read-only"):
        kb.upgrade()


def test_a_truncated_sidecar_is_built_again(old, cache):
    with KnowledgeBase(old) as kb:
        check_whole(kb)
    (sidecar,) = cache.glob("kb-index-*.db")
    sidecar.write_bytes(sidecar.read_bytes()[:5000])
    check_whole(KnowledgeBase(old))


@pytest.mark.parametrize("read_only", [False, True])
def test_a_reader_follows_the_earlier_releases_edits_and_then_an_upgrade(old, cache, read_only):
    check_whole(reader := KnowledgeBase(old, read_only=read_only))
    with closing(sqlite3.connect(old, isolation_level=None)) as release:
        release.execute("INSERT INTO entities VALUES (9, '9', '甯浩', '[]', '', '', '[]', '', 0)")
    assert [entity.id for entity in reader.lookup("宁浩")] == ["9"]
    assert len(list(cache.glob("kb-index-*.db"))) == 1
    KnowledgeBase(old).add(child := Entity("10", "大安区", parent="4"))
    assert reader.lookup("大安区") == reader.children("4") == [child]
    assert list(cache.glob("kb-index-*.db")) == []


def test_the_first_change_upgrades_and_says_so(old, caplog):
    kb = KnowledgeBase(old)
    kb.add(Entity("2", "李娜"))
    assert "Upgraded" in caplog.text
    assert kb.stats()["format_version"] == 2
    check_whole(kb)
    kb.remove("007")
    assert [entity.id for entity in kb.lookup("李娜")] == ["2"]


def test_a_failed_change_or_a_killed_upgrade_leaves_version_1(old):
    before = dump(old)
    with pytest.raises(InputError, match="duplicate"):
        KnowledgeBase(old).add(TENNIS)
    assert subprocess.run([sys.executable, "-c", KILLED_UPGRADE, old]).returncode == 9
    check_whole(KnowledgeBase(old, read_only=True))
    assert dump(old) == before


def test_writers_race_to_upgrade(old):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: KnowledgeBase(old).add(Entity(f"n{n}", "梨")), range(4)))
    check_whole(kb := KnowledgeBase(old))
    assert len(kb.lookup("梨")) == 4


def test_the_command_upgrades_once(old):
    outputs = [CliRunner().invoke(main, ["kb", "upgrade", "--kb", str(old)]).output for _ in range(2)]
    assert "now up to date, with 3 entities" in outputs[0]
    assert "already up to date" in outputs[1]
    check_whole(KnowledgeBase(old))


def test_version_2_opens_whole(tmp_path):
    check_whole(kb := KnowledgeBase(restore(tmp_path, 2)))
    (child,) = kb.children("nj")
    assert child == Entity(
        "gl", "鼓楼区", parent="nj", relations=(("驻地", "nj"),), examples=("他住在鼓楼区。",)
    )
    assert [entity.id for entity in kb.names.coded("000002")] == ["vanke"]


@pytest.mark.parametrize(("version", "kept"), [(2, ("娜姐", "Li Na")), ("2-added-aliases", ("小娜",))])
def test_replace_keeps_added_aliases_or_all_where_the_file_does_not_say_which(tmp_path, version, kept):
    import_into(path := restore(tmp_path, version), [("here", Entity("007", "李娜"))], replace=True)
    assert KnowledgeBase(path).get("007").aliases == kept


def test_the_index_is_as_its_version_says(tmp_path):
    """If this fails, the rules for keys or their parts have changed: raise INDEX_VERSION."""
    frozen = KnowledgeBase(restore(tmp_path, 2))
    fresh = KnowledgeBase(tmp_path / "fresh.db", create=True)
    fresh.import_entities(("here", entity) for entity in frozen)
    is_index = re.compile('INSERT INTO "(?!entities)').match
    rows = [list(filter(is_index, dump(kb.path)[1])) for kb in (frozen, fresh)]
    assert rows[0] == rows[1] or frozen.upgrade()


def test_an_index_made_by_other_rules_is_not_trusted(tmp_path, monkeypatch):
    path = restore(tmp_path, 2)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("DELETE FROM names")
    monkeypatch.setattr(schema, "INDEX_VERSION", "later")
    check_whole(kb := KnowledgeBase(path))
    assert (kb.upgrade(), kb.upgrade()) == (True, False)
    check_whole(kb)
