"""Every command and library call writes a file by the same rules."""

import os
import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.errors import InputError
from nsp_el.files.outputs import OutputFile
from nsp_el.growing.missing import write_missing
from nsp_el.kb.exporting import export_file
from nsp_el.reporting.subjects import find_subjects
from nsp_el.reporting.writing import write_report

LINK = "link --input invoices.csv --column 供应商 --whole --kb suppliers.db"
# Each command with its output left open, and a suffix that it writes.
WRITERS = [
    ("kb export {}", ".csv"),
    ("kb export --kb suppliers.db -o {}", ".jsonl"),
    ("report linked.csv -o {}", ".xlsx"),
    ("report linked.csv -o {}", ".html"),
    ("kb missing linked.csv --kb suppliers.db -o {}", ".csv"),
    (LINK + " -o {}", ".xlsx"),
    (LINK + " -o {}", ".jsonl"),
    (LINK + " --rejects {}", ".jsonl"),
    ("eval reviewed.csv --kb suppliers.db --html {}", ".html"),
    ("classify --input texts.txt --labels 体育,财经 -o {}", ".jsonl"),
]
WITHOUT_A_MODEL = [writer for writer in WRITERS if writer[0].startswith(("kb", "report"))]


@pytest.fixture
def run(in_suppliers_folder):
    in_suppliers_folder(f"{LINK} -o linked.csv")
    Path("texts.txt").write_text("球队赢了\n", "utf-8")
    return in_suppliers_folder


@pytest.mark.parametrize(("command", "suffix"), WRITERS)
def test_a_file_is_replaced_only_with_overwrite_and_a_kb_never(run, command, suffix):
    (mine := Path(f"mine{suffix}")).write_text("a day's work")
    assert "--overwrite" in run(command.format(mine), status=1)
    assert mine.read_text() == "a day's work"
    run(command.format(mine) + " --overwrite")
    assert mine.read_bytes() != b"a day's work"

    with KnowledgeBase(other := Path(f"other{suffix}"), create=True) as kb:
        kb.add(Entity("1", "苹果"))
    before = other.read_bytes()
    assert "knowledge base" in run(command.format(other) + " --overwrite", status=1)
    assert other.read_bytes() == before


@pytest.mark.parametrize(("command", "suffix"), [writer for writer in WRITERS if "rejects" not in writer[0]])
def test_an_unknown_suffix_is_refused(run, command, suffix):
    for name in ("out.xls", "out.ttl", "out.parquet.gz"):
        assert "must end in one of" in run(command.format(name), status=1)
    assert not list(Path().glob("*out*"))


@pytest.mark.parametrize("make_alias", [os.link, os.symlink])
def test_an_input_is_never_replaced_under_any_name(run, make_alias):
    make_alias("linked.csv", "alias.csv")
    before = Path("linked.csv").read_bytes()
    for command in ("report linked.csv", "kb missing linked.csv", LINK.replace("invoices", "linked")):
        assert "also uses that file" in run(f"{command} -o alias.csv --overwrite", status=1)
    with pytest.raises(InputError, match="an input too"):
        write_report(find_subjects("linked.csv"), "alias.csv", overwrite=True)
    assert Path("linked.csv").read_bytes() == before


def test_the_library_keeps_the_same_rules(run):
    writers = (
        lambda path, **options: export_file(KnowledgeBase("suppliers.db"), path, **options),
        lambda path, **options: write_report(find_subjects("linked.csv"), path, **options),
        lambda path, **options: write_missing([], path, **options),
    )
    for write in writers:
        Path("mine.csv").write_text("mine")
        with pytest.raises(InputError, match="overwrite=True"):
            write("mine.csv")
        write("mine.csv", overwrite=True)
        assert "id" in Path("mine.csv").read_text("utf-8")
        with pytest.raises(InputError, match="Cannot write suppliers"):
            write("suppliers.db", overwrite=True)
    assert len(KnowledgeBase("suppliers.db")) == 12


@pytest.mark.parametrize("name", ["old.xlsx", "old.jsonl", "old.jsonl.gz"])
def test_the_old_file_stays_whole_until_the_new_one_is(run, name):
    run(f"{LINK} -o {name}")
    before = Path(name).read_bytes()
    Path("bad.csv").write_text("name,c\n华辰精密,1\n青禾,生物,2\n", "utf-8")
    again = f"link -i bad.csv --whole --kb suppliers.db -o {name} --overwrite"
    assert "line 3" in run(again, status=1)
    assert Path(name).read_bytes() == before
    Path("bad.csv").write_text("name,c\n华辰精密,1\n青禾生物,2\n", "utf-8")
    run(again)
    assert Path(name).read_bytes() != before
    assert not list(Path().glob("*unfinished*"))


def test_two_writers_do_not_mix(run):
    with OutputFile("both.csv").open() as file:
        file.write(b"first")
        for command in ("kb export", "report linked.csv", LINK):
            assert "Another run is writing" in run(f"{command} -o both.csv --overwrite", status=1)
    assert Path("both.csv").read_bytes() == b"first"
    assert [path.name for path in Path().glob("*both*")] == ["both.csv"]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "out.jsonl"
    with pytest.raises(InputError, match="exists"), OutputFile(path).open() as file:
        file.write(b"ours")
        path.write_text("theirs")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("theirs", [path])


@pytest.mark.parametrize(("command", "suffix"), WITHOUT_A_MODEL)
def test_a_full_disk_gives_one_line_and_keeps_the_old_file(run, command, suffix):
    resource = pytest.importorskip("resource")
    KnowledgeBase.starter().close()  # so that the cache is written before the limit is set
    (old := Path(f"old{suffix}")).write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "nsp_el", *command.format(old).split(), "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, bool(re.match("Error: Cannot .*disk", line))) == (1, True)
    assert ([path.read_text() for path in Path().glob("*old*")]) == ["old"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["kb export --kb suppliers.db", "report linked.csv --json", "kb stats"])
def test_a_full_stdout_gives_one_line(run, command):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [sys.executable, "-m", "nsp_el", *command.split()], stdout=full, stderr=subprocess.PIPE, text=True
        )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "No space left" in line) == (1, True)


def test_caches_made_from_a_kb_are_no_more_readable_than_it(run, tmp_path, monkeypatch):
    monkeypatch.setenv("NSP_EL_CACHE", str(cache := tmp_path / "cache"))
    with closing(sqlite3.connect("private.db")) as connection:
        connection.executescript((Path(__file__).parents[1] / "kb/format-1.sql").read_text("utf-8"))
    Path("private.db").chmod(0o600)
    run("link 李娜夺冠 --mention 李娜 --kb private.db")
    made = [*cache.glob("kb-index-*.db"), *cache.glob("vectors.db")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o600, 0o600]


def test_an_export_shows_one_state_of_the_kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.import_entities(("here", Entity(str(n), f"甲{n}")) for n in range(1200))
    entities = kb.snapshot()
    first = next(entities)
    kb.remove("1100")
    kb.add(Entity("new", "乙"))
    assert [entity.id for entity in (first, *entities)] == list(map(str, range(1200)))
