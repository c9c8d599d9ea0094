"""`nsp-el link` on documents as people keep them."""

import json
import os
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from nsp_el.cli.link import _with_character_bar
from nsp_el.cli.main import main
from nsp_el.errors import InputError
from nsp_el.files.linked import read_linked
from nsp_el.files.source import notice
from nsp_el.linking.windows import joined, windows
from nsp_el.records.results import Document

WRAPPED = "标题\n\n　　昨天上午，很多人排队来买苹\n果，一直排到了学校门口的马路\n上。\n\n　　下午卖完了。\n"
ORDER = ["docs/2.txt", "docs/10.TXT", "docs/a/b.md", "docs/page.html"]


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def values(output, key="path"):
    return [json.loads(line)[key] for line in output.splitlines()]


@pytest.fixture(autouse=True)
def docs(link):
    notice.cache_clear()
    write(dict(zip(ORDER, ["苹果\r\n梨\r\n", "", "# 苹果", "<p>苹<b>果</b>"], strict=True)))
    clutter = (".DS_Store", ".git/x.txt", "~$a.docx", "__MACOSX/x.txt", "page_files/ad.html", "scan.pdf")
    write({f"docs/{name}": b"\xff" for name in clutter})


@pytest.mark.parametrize("arguments", ["docs", "./docs/", "-i docs", "-i docs -i docs/2.txt"])
def test_each_file_is_a_document_in_a_stable_order(link, arguments, caplog):
    Path("docs/loop").symlink_to(Path("docs").resolve())
    result = link(arguments)
    assert values(result.stdout) == ORDER
    assert values(result.stdout, "text") == ["苹果\n梨", "", "苹果", "苹果"]
    assert "1 linked folder, 1 .pdf" in caplog.text


@pytest.mark.parametrize("arguments", ["-i {} {}", "-i {} -i {}", "{} {}"])
def test_several_files_keep_the_order_given(link, arguments):
    assert values(link(arguments.format(ORDER[2], ORDER[0])).stdout) == [ORDER[2], ORDER[0]]


def test_a_text_that_is_also_a_name_on_disk(link, caplog):
    write({"苹果/a.txt": "梨", "桃": "梨"})
    assert values(link("苹果").stdout) == ["苹果/a.txt"]
    assert "--text" in caplog.text
    for arguments in ("苹果 --text", "苹果 --whole", "苹果 --span 0:2", "桃", "dosc/", "桃" * 5000):
        assert values(link(f"{arguments} --json").stdout, "text") == [arguments.split()[0]]
    assert "no file or folder dosc/" in caplog.text


def test_a_text_file_alone_is_lines_unless_it_is_plainly_a_document(link, caplog):
    write({"wrapped.txt": WRAPPED, "article.txt": "　　买苹果。\n　　卖苹果。\n"})
    assert values(link("-i docs/2.txt").stdout, "text") == ["苹果", "梨"]
    assert not caplog.text
    ((mention,),) = values(link("-i wrapped.txt").stdout, "mentions")
    assert mention["text"] == "苹果" and "--format text" in caplog.text
    assert len(values(link("-i wrapped.txt --format text").stdout, "text")) == 7
    for arguments, stdin, lines in (("-i article.txt", None, 2), ("-i -", WRAPPED, 7)):
        caplog.clear()
        assert len(values(link(arguments, stdin).stdout, "text")) == lines
        assert "--format document" in caplog.text
        assert len(values(link(f"{arguments} --format document", stdin).stdout, "text")) == 1


@pytest.mark.parametrize("flag", ["--whole", "--format text"])
def test_lists_in_a_folder_are_read_by_line(link, flag):
    write({"lists/a.txt": "甲\n乙\n", "lists/b.txt": "丙\n"})
    assert values(link(f"-i lists {flag}").stdout) == ["lists/a.txt", "lists/a.txt", "lists/b.txt"]


def test_utf8_files_are_read_beside_those_in_the_encoding_given(link):
    write({"mixed/a.txt": "苹果树".encode("gbk"), "mixed/b.txt": "苹果树"})
    assert values(link("mixed --encoding gb18030").stdout, "text") == ["苹果树"] * 2


def test_an_unreadable_file_stops_the_run_or_is_set_aside(link):
    write({"docs/3.txt": "苹果".encode("gbk"), "docs/4.docx": "", "docs/5.txt": b"%PDF-1.7"})
    Path("docs/6.txt").symlink_to("gone")
    os.mkfifo("docs/7.txt")
    result = link("docs -o out.jsonl")
    assert "docs/3.txt, line 1" in result.stderr and "--rejects" in result.stderr
    assert link("docs -o out.jsonl --rejects bad.jsonl").exit_code == 0
    assert values(Path("out.jsonl").read_text("utf-8")) == ORDER
    places = values(Path("bad.jsonl").read_text("utf-8"), "place")
    assert places == ["docs/3.txt, line 1", "docs/4.docx", "docs/5.txt", "docs/6.txt"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.tsv", "out.xlsx"])
def test_a_run_resumes_into_its_own_folder_and_reads_back(link, name):
    link.interrupt_at = 2
    assert link(f"docs -o docs/{name}").exit_code != 0
    assert link(f"docs -o docs/{name}").exit_code == 0
    assert len(link.linked) == len(ORDER)
    found = [(text.extra["path"], len(text.mentions)) for text in read_linked(f"docs/{name}")]
    assert found == list(zip(ORDER, [1, 0, 1, 1], strict=True))
    for command in (f"report docs/{name} -o docs/report.html", f"kb missing docs/{name} --kb kb.db"):
        assert CliRunner().invoke(main, command.split()).exit_code == 0
    assert values(link("docs").stdout) == ORDER


def test_a_changed_folder_is_named_and_a_grown_one_goes_on(link):
    link("docs -o out.jsonl")
    write({"docs/z.txt": "梨"})
    assert "4 from an earlier run" in link("docs -o out.jsonl").stderr
    write({"docs/1.txt": "梨"})
    assert "now has docs/1.txt there" in link("docs -o out.jsonl").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("docs --rejects docs/2.txt --overwrite", "also uses"),
        ("docs/2.txt --rejects docs/2.txt --overwrite", "also uses"),
        ("docs --rejects docs/new.txt", "outside that folder"),
        ("-i docs --format jsonl -o docs/out.csv", "outside that folder"),
        ("docs --format jsonl", "no .jsonl"),
        ("-i docs -i absent", "absent does not exist"),
        ("-i docs -i -", "alone for stdin"),
        ("-i docs/2.txt -i docs/10.TXT --encoding nope --rejects bad.jsonl", "nope is unknown"),
        ("买 苹果", "in quotes"),
    ],
)
def test_mistakes_with_folders(link, arguments, message):
    result = link(arguments)
    assert result.exit_code != 0 and message in result.stderr
    assert link.loads == 0


def test_a_file_name_in_another_encoding_can_be_read_back(link):
    try:
        write({os.fsdecode("old/新闻.txt".encode("gbk")): "苹果"})
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    link("old -o out.jsonl")
    assert [text.text for text in read_linked("out.jsonl")] == ["苹果"]


@pytest.mark.parametrize("output", ["out.xlsx", "out.csv", "out.csv --row-per-mention"])
def test_a_book_takes_several_rows_and_is_read_back_as_one(link, output):
    book = "字" * 9_999 + "苹果" + ("\n=他买了苹果。" + "没有别的。" * 300) * 25
    write({"books/a.txt": book, "books/b.txt": "苹果", "books/c.txt": book})
    link("books -o out.jsonl")
    assert link(f"books -o {output}").exit_code == 0
    name = output.split()[0]
    assert [(t.text, t.mentions, t.extra["path"]) for t in read_linked(name)] == [
        (t.text, t.mentions, t.extra["path"]) for t in read_linked("out.jsonl")
    ]
    assert Path(name).stat().st_size < 3 * len(book.encode())


def test_a_book_shows_how_much_of_it_is_done(monkeypatch, capsys):
    def link_many(documents, progress):
        for document in documents:
            progress(len(document.text))
            yield document.text

    monkeypatch.setattr("nsp_el.cli.link._BAR_DELAY", 0)
    monkeypatch.setattr("tqdm.std.time", count().__next__)  # a second passes at each look at the clock
    linker = SimpleNamespace(link_many=link_many)
    assert list(_with_character_bar(linker, iter([Document("字" * 500)]))) == ["字" * 500]
    assert "500/500" in capsys.readouterr().err


def test_each_empty_cell_of_a_column_gets_its_result():
    def texts(column):
        return [result.text for result in joined((record, []) for record in windows(column))]

    cells = ["甲", None, float("nan"), pd.NA, pd.NaT, "乙"]
    for column in (cells, pd.Series(cells), pd.Series(["甲", *[None] * 4, "乙"], dtype="string")):
        assert texts(column) == ["甲", "", "", "", "", "乙"]
    assert texts([Document(None)]) == [""]
    for wrong in ([7], pd.DataFrame({"text": ["甲"]})):
        with pytest.raises(InputError, match="column"):
            texts(wrong)
