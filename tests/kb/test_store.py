import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.kb.store import import_into

TENNIS = Entity(
    "007", "李娜", ("娜姐", "Li Na"), "网球运动员", "两夺大满贯。", (("出生地", "武汉"),), "Person", 9.0
)
SINGER = Entity("2", "李娜", description="歌手", type="Person|Other")


def rows(*entities):
    return [(f"kb.csv, line {line}", entity) for line, entity in enumerate(entities, 1)]


def ids(entities):
    return [entity.id for entity in entities]


@pytest.fixture
def kb(tmp_path):
    import_into(tmp_path / "kb.db", rows(SINGER, TENNIS, Entity("1", "李娜"), Entity("3", "臺北")))
    with KnowledgeBase(tmp_path / "kb.db") as kb:
        yield kb


def test_entities_come_back_as_they_went_in(kb):
    assert (kb.get("007"), kb.get("7"), kb.get("\ud800")) == (TENNIS, None, None)
    assert list(kb) == [SINGER, TENNIS, Entity("1", "李娜"), Entity("3", "臺北")]
    assert len(kb) == 4


def test_lookup_is_by_popularity_then_import_order(kb):
    assert ids(kb.lookup("李娜")) == ["007", "2", "1"]
    assert ids(kb.lookup("李娜", limit=2)) == ["007", "2"]
    assert ids(kb.lookup("ＬＩ  na") + kb.lookup("台北")) == ["007", "3"]
    with pytest.raises(InputError, match="limit"):
        kb.lookup("李娜", limit=-1)


def test_search_puts_exact_matches_first_and_finds_parts_of_names(kb):
    kb.import_entities(rows(Entity("4", "李娜传", popularity=99), Entity("5", "迈克尔·杰弗里·乔丹")))
    assert ids(kb.search("李娜")) == ["007", "2", "1", "4"]
    assert ids(kb.search("乔丹")) == ["5"]
    assert kb.search("火星") == kb.search(" ") == []


def test_names_are_text_not_sql(kb):
    name = "'; DROP TABLE names; -- 100%_\"\\"
    kb.add(Entity("x'", name))
    assert ids(kb.lookup(name)) == ids(kb.search(name)) == ["x'"]
    assert kb.lookup("%") == []


def test_stats(kb):
    stats = kb.stats()
    assert (stats["entities"], stats["names"], stats["format_version"]) == (4, 4, 2)
    assert stats["types"] == {"Person": 2, "Other": 1}


def test_replacing_and_removing_take_the_old_names_along(kb):
    kb.add(Entity("007", "网球李娜"), replace=True)
    assert ids(kb) == ["2", "007", "1", "3"]
    assert kb.lookup("娜姐") == kb.search("Li Na") == []
    kb.remove("2")
    assert ids(kb.lookup("李娜")) == ["1"]
    assert kb.stats()["names"] == 3
    with pytest.raises(InputError, match="no entity with the id '2'"):
        kb.remove("2")


@pytest.mark.parametrize("replace", [False, True])
def test_a_duplicate_in_one_import_names_both_places(kb, replace):
    with pytest.raises(InputError, match=r"line 3: duplicate id 'a', first used at kb\.csv, line 1"):
        kb.import_entities(rows(Entity("a", "甲"), Entity("b", "乙"), Entity("a", "丙")), replace=replace)
    assert len(kb) == 4


@pytest.mark.parametrize(
    ("entity", "message"),
    [
        (Entity("2", "又一个"), "duplicate id '2'.*--replace"),
        (Entity(" ", "甲"), "id is empty"),
        (Entity(5, "甲"), "id must be a string"),
        (Entity("a", "\u200b"), "name is empty"),
        (Entity("a", "甲", aliases="乙丙"), "aliases must be a list"),
        (Entity("a", "甲", facts={"国籍": "中国"}), "facts must be"),
        (Entity("a", "甲", popularity=float("nan")), "popularity"),
        (Entity("a", "甲", summary="\ud83d"), "surrogate"),
    ],
)
def test_a_bad_entity_names_its_place_and_changes_nothing(kb, entity, message):
    before = list(kb)
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        kb.import_entities(rows(Entity("new", "新"), entity))
    assert list(kb) == before
    assert kb.lookup("新") == []


def test_a_failed_first_import_and_a_mistyped_path_create_nothing(tmp_path):
    with pytest.raises(InputError):
        import_into(tmp_path / "new.db", rows(TENNIS, TENNIS))
    with pytest.raises(KnowledgeBaseError, match=r"no knowledge base at .*typo\.db"):
        KnowledgeBase(tmp_path / "typo.db")
    with pytest.raises(KnowledgeBaseError, match="does not exist"):
        KnowledgeBase(tmp_path / "folder" / "new.db", create=True)
    assert list(tmp_path.iterdir()) == []


def test_a_closed_kb_is_one_file_whatever_its_name(tmp_path):
    path = tmp_path / "我的 kb?#%20.db"
    with KnowledgeBase(path, create=True) as kb:
        kb.add(TENNIS)
    assert list(tmp_path.iterdir()) == [path]
    assert list(KnowledgeBase(path, create=True)) == [TENNIS]


@pytest.mark.parametrize("kind", ["text", "empty", "database", "newer", "truncated"])
def test_a_file_that_cannot_be_used_is_refused_and_untouched(kb, tmp_path, kind):
    folder = tmp_path / "other"
    folder.mkdir()
    path, ours = folder / "file.db", kb.path.read_bytes()
    path.write_bytes({"text": b"id,name\n" * 99, "newer": ours, "truncated": ours[:5000]}.get(kind, b""))
    if sql := {"database": "CREATE TABLE entities (id)", "newer": "PRAGMA user_version = 3"}.get(kind):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(sql)
    before = path.read_bytes()
    message = {"newer": "version 3.*Upgrade", "truncated": "damaged"}.get(
        kind, "not an nsp-el knowledge base"
    )
    for use in (KnowledgeBase, lambda path: import_into(path, rows(TENNIS))):
        with pytest.raises(KnowledgeBaseError, match=message):
            use(path)
    assert (path.read_bytes(), list(folder.iterdir())) == (before, [path])


def test_a_folder_is_not_a_kb(tmp_path):
    with pytest.raises(KnowledgeBaseError, match="not an nsp-el knowledge base"):
        KnowledgeBase(tmp_path)


def test_read_only_refuses_changes(kb):
    reader = KnowledgeBase(kb.path, read_only=True)
    for change in (lambda: reader.add(Entity("a", "甲")), lambda: reader.remove("1")):
        with pytest.raises(KnowledgeBaseError, match="read-only"):
            change()


def test_lookup_falls_back_on_a_names_letters(kb):
    kb.import_entities(rows(Entity("4", "《三体》"), Entity("5", "埃隆·马斯克"), Entity("6", "C++")))
    assert [ids(kb.lookup(name)) for name in ("三体", "埃隆 马斯克", "李\n娜", "C")] == [
        ["4"],
        ["5"],
        ["007", "2", "1"],
        [],
    ]


def test_reading_imports_nothing_heavy(kb):
    code = (
        "import sys; from nsp_el import KnowledgeBase; KnowledgeBase(sys.argv[1]).lookup('李娜');"
        "print(*{'sqlite_utils', 'pandas', 'numpy', 'torch', 'jieba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, kb.path], text=True).split() == []


def test_the_starter_is_built_once_and_explains_why_it_cannot_change():
    starter = KnowledgeBase.starter()
    built = starter.path.stat().st_mtime_ns
    assert len(starter) >= 300
    assert len(starter.lookup("李娜")) > 1
    assert KnowledgeBase.starter().path.stat().st_mtime_ns == built
    with pytest.raises(KnowledgeBaseError, match=r"read-only.*--kb"):
        starter.add(TENNIS)


@pytest.mark.parametrize("file", ["kb.db", "new.db"])
def test_an_amendment_sees_the_import_and_shares_its_fate(kb, tmp_path, file):
    def amend(get):
        return [("here", Entity("a", get("a").name, aliases=("阿甲",)), ["阿甲"])]

    with pytest.raises(InputError, match="name is empty"):
        import_into(
            tmp_path / file, rows(Entity("a", "甲")), amend=lambda get: [("here", Entity("a", ""), [])]
        )
    assert import_into(tmp_path / file, rows(Entity("a", "甲"), Entity("b", "乙")), amend=amend) == 2
    assert ids(KnowledgeBase(tmp_path / file).lookup("阿甲")) == ["a"]
