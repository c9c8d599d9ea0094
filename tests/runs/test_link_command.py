import csv
import gzip
import json
from pathlib import Path

import openpyxl
import pytest


def spans(result):
    return [(mention["start"], mention["end"]) for mention in json.loads(result.stdout)["mentions"]]


def test_one_text_is_a_table_unless_json_is_asked_for(link):
    shown = link("买[/x]苹果 --prompts").stdout
    assert all(part in shown for part in ("买[/x]苹果", "5:7", "007", "[b]水果", "前一句 [SEP] 后一句"))
    assert "No mentions" in link("''").stdout
    assert "prompt" not in link("苹果 --json").stdout
    assert "前一句" in link("苹果 --json --prompts").stdout


def test_own_spans(link):
    assert spans(link("梨和苹果和梨 --json --span 1:2 --mention 梨")) == [(0, 1), (1, 2), (5, 6)]
    assert spans(link("' 红富士 ' --json --whole")) == [(1, 4)]


def test_stdin_to_stdout_keeps_order_and_other_keys(link):
    result = link("--input - --output -", '{"id": 1, "text": "苹果"}\n\n{"text": "", "tags": ["a"]}\n')
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["mentions"][0]["entity_id"]) == (1, "007")
    assert second == {"tags": ["a"], "text": "", "mentions": []}
    assert result.stderr == ""


def test_a_compressed_output(link):
    link("--input - --output out.jsonl.gz", "苹果\n")
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()) == link("苹果 --json").stdout_bytes


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_column_in_and_a_table_back(link):
    Path("in.csv").write_text("新闻\n\nstart;text;标题\n007;=1;苹果和苹果\n;;\n008;x;\n", "utf-8-sig")
    link("--input in.csv --column 标题 --output out.csv")
    title, gap, header, first, blank, second = rows("out.csv")
    assert (title, gap, blank) == (["新闻", *[""] * 10], [""] * 11, [""] * 11)
    assert header[:5] == ["start", "text", "标题", "mention", "start_2"]
    assert first[:7] == ["007", "'=1", "苹果和苹果", "苹果 | 苹果", "0 | 3", "2 | 5", "007 | 007"]
    assert first[7] == "'=苹果 | =苹果"
    assert second == ["008", "x", *[""] * 9]
    link("--input in.csv --column 标题 --output out.csv --row-per-mention --overwrite")
    assert [row[4] for row in rows("out.csv")[3:]] == ["0", "3", "", ""]
    assert [path.name for path in Path().glob("out*")] == ["out.csv"]


def test_a_workbook_keeps_numbers_and_text_apart(link):
    workbook = openpyxl.Workbook()
    workbook.active.append(["编号", "价格", "正文"])
    workbook.active.append(["007", 2.5, "苹果"])
    workbook.save("in.xlsx")
    link("--input in.xlsx --output out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in cells] == [
        "007",
        2.5,
        "苹果",
        "苹果",
        0,
        2,
        "007",
        "=苹果",
        "Food",
        0.9,
        "007",
    ]
    assert cells[7].data_type == "s"


def test_records_to_a_table(link):
    link("--input - --output out.csv", '{"text": "梨"}\n{"text": "桃", "id": 12345678901234567890}\n')
    assert [row[:2] for row in rows("out.csv")] == [
        ["text", "id"],
        ["梨", ""],
        ["桃", "12345678901234567890"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a TEXT or --input"),
        ("苹果 --input in.txt", "not both"),
        ("苹果 --span 0:9", "outside its text"),
        ("苹果 --span 0-2", "START:END"),
        ("苹果 --mention 梨", "not in the text"),
        ("--input absent.txt --output out.jsonl", "does not exist"),
        ("--input in.txt --output absent/out.jsonl", "folder absent does not exist"),
        ("--input in.txt --output out.jsonl --kb typo.db", "no knowledge base"),
        ("--input in.txt --output out.jsonl --format jsonl", "line 1"),
        ("--input in.txt --output out.jsonl --encoding ascii", "--encoding"),
        ("--input in.txt --column 正文", "--format table"),
        ("--input in.txt --format table", "--column"),
        ("--input in.txt --output ./in.txt --overwrite", "also uses"),
        ("--input in.txt --output same.txt --overwrite", "also uses"),
        ("--input in.txt --output kb.db --overwrite", "also uses"),
        ("--input in.txt --rejects in.txt --overwrite", "also uses"),
        ("--input in.txt --output out.jsonl --rejects out.jsonl", "also uses"),
        ("--input in.txt --row-per-mention", ".xlsx"),
    ],
)
def test_mistakes_fail_before_the_model_loads(link, arguments, message):
    Path("in.txt").write_text("苹果\n", "utf-8")
    Path("same.txt").hardlink_to("in.txt")
    result = link(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert link.loads == 0
    assert Path("in.txt").read_text("utf-8") == "苹果\n"
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.jsonl.gz"])
def test_an_overwritten_output_keeps_its_mode_and_stays_a_link(link, name):
    Path("private").write_text("old\n")
    Path("private").chmod(0o600)
    Path(name).symlink_to("private")
    assert link(f"--input - --output {name} --overwrite", "苹果\n").exit_code == 0
    assert Path(name).is_symlink() and Path("private").stat().st_mode & 0o777 == 0o600
    assert Path("private").stat().st_size > 50
