"""A table comes back as it went in, with our columns added."""

import csv
from datetime import datetime
from pathlib import Path

import pytest

openpyxl = pytest.importorskip("openpyxl")


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_workbooks_cells_keep_their_types_formats_and_places(link):
    book = openpyxl.Workbook()
    rows = [
        ["三月进货"],
        [],
        ["内容", "日期", "金额", "编号", None, "付清"],
        ["苹果", datetime(2024, 3, 1), 1234.5, 7, "备注", True],
        [],
        [None, datetime(2024, 3, 2, 9, 30), -0.25, "007", None, False],
        ["买苹果", "待定", 3, 12, None, None],
    ]
    for row in rows:
        book.active.append(row)
    formats = {"B4": 'yyyy"年"m"月"d"日"', "C4": "#,##0.00", "D4": "000", "C6": "0%"}
    for place, number_format in formats.items():
        book.active[place].number_format = number_format
    book.active["A3"].font = openpyxl.styles.Font(bold=True)
    book.save("in.xlsx")
    assert link("-i in.xlsx -o out.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [list(row[:6]) for row in sheet.values] == [[*row, *[None] * (6 - len(row))] for row in rows]
    assert {place: sheet[place].number_format for place in formats} == formats
    assert sheet["A3"].font.bold
    assert [row[9] for row in sheet.values] == [None, None, "entity_id", "007", None, None, "007"]


def test_a_csvs_dates_and_amounts_are_such_in_a_workbook_and_its_codes_stay_text(link):
    Path("in.csv").write_text(
        "text,金额,日期,手机,编号,规格,邮码\n"
        '苹果,"1,234.50",2024-03-01,13800138000,12,1.10,010\n'
        "苹果,-3.00,2024/3/2,13900139000,13,1.2a,200\n",
        "utf-8",
    )
    assert link("-i in.csv -o out.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [row[1:7] for row in sheet.values][1:] == [
        (1234.5, datetime(2024, 3, 1), "13800138000", "12", "1.10", "010"),
        (-3, datetime(2024, 3, 2), "13900139000", "13", "1.2a", "200"),
    ]
    assert [sheet[place].number_format for place in ("B2", "C2")] == ["#,##0.00", "yyyy-mm-dd"]


@pytest.mark.parametrize("stop_at", [None, 2])
def test_blank_and_rejected_rows_keep_their_places_in_a_run_that_was_stopped_too(link, stop_at):
    Path("in.csv").write_text("text,n\n苹果,1.50\n\n,\n梨,2\n多,了,一格\n苹果,03\n", "utf-8")
    link.interrupt_at = stop_at
    for _ in range(1 + bool(stop_at)):
        done = link("-i in.csv -o out.csv --rejects bad.jsonl")
    assert done.exit_code == 0
    assert [(row[0], row[1], row[5]) for row in rows_of("out.csv")] == [
        ("text", "n", "entity_id"),
        ("苹果", "1.50", "007"),
        *[("", "", "")] * 2,
        ("梨", "2", ""),
        ("", "", ""),
        ("苹果", "03", "007"),
    ]


@pytest.mark.parametrize(("encoding", "flag"), [("utf-16", "utf-16"), ("cp950", "big5"), ("gbk", "gb18030")])
def test_excels_text_files_are_tables_in_any_encoding(link, encoding, flag):
    Path("in.txt").write_text("text\t城市\r\n水果\t台北\r\n", encoding)
    assert link(f"-i in.txt --encoding {flag} -o out.csv").exit_code == 0
    assert [row[:2] for row in rows_of("out.csv")] == [["text", "城市"], ["水果", "台北"]]
