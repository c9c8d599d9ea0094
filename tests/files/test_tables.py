import csv
import datetime

import openpyxl
import pytest

from nsp_el.errors import InputError
from nsp_el.files.outputs import OutputFile
from nsp_el.files.source import BadRecord
from nsp_el.files.tables import Header, open_table, read_table
from nsp_el.files.writing import write_table

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "'=1"]


def read(tmp_path, text, name="t.csv", encoding="utf-8"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return [row for _, row in read_table(path, columns=["id", "text"])]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n007,"甲,乙"\n',
        "\ufeffID;Text\r\n007;甲,乙\r\n",
        "sep=;\nid;text\n007;甲,乙",
        '名单,\n\n"导出于 2024, 北京"\n id ,ＴＥＸＴ\n,\n\n007,"甲,乙"\n , \n',
        "id\ttext\n007\t甲,乙\t\n",
        'id,text\n="007","甲,乙"\n\ufeff"ID","Text"\n',
        'id, text\n007, "甲,乙"\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [{"id": "007", "text": "甲,乙"}]


def test_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    assert read(tmp_path, 'id\ttext\n1\t"五经"是什么\n', "t.tsv")[0]["text"] == '"五经"是什么'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title\nid,text\n1,"a\nb"\n2,甲,乙\n', "line 5: the row has more cells"),
        ('id,text\n1,"open\n2,b\n', "line 2: a quotation mark"),
        ("编号,句子\n1,a\n", "no header row.*编号, 句子"),
        ("id,text\n1,a\ntext,id\nb,2\n", "line 3: the header is repeated in another order"),
        ("", "empty"),
    ],
)
def test_a_broken_table_names_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_names_the_flag(tmp_path, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, "id,text\n1,苹果公司\n", encoding=encoding)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["请看第二页"])
    sheet = workbook.create_sheet("数据")
    for row in (["标题"], [], ["ID", "text"], [7, datetime.datetime(2024, 1, 2)], [], [600519.0, 1.5]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    path = tmp_path / "t.XLSX"
    workbook.save(path)
    assert list(read_table(path, columns=["id"])) == [
        (f"{path}, sheet 数据, row 4", {"id": "007", "text": "2024-01-02"}),
        (f"{path}, sheet 数据, row 6", {"id": "600519", "text": "1.5"}),
    ]
    with pytest.raises(InputError, match="Its sheets are: Sheet, 数据"):
        list(read_table(path, sheet="别的"))
    with pytest.raises(InputError, match="not a readable xlsx"):
        read(tmp_path, "id,text\n", "renamed.xlsx")


def test_csv_text_never_becomes_a_formula(tmp_path):
    path = tmp_path / "out.csv"
    write_table(
        OutputFile(path, overwrite=True),
        [["=text"], *([cell] for cell in [*FORMULAS, "-5", "'a"])],
        format="csv",
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'=text", *(f"'{f}" for f in FORMULAS), "-5", "'a"]
    assert [row["=text"] for _, row in read_table(path)] == [*FORMULAS, "-5", "'a"]


def test_xlsx_text_never_becomes_a_formula(tmp_path):
    write_table(
        OutputFile(tmp_path / "out.xlsx", overwrite=True), [[*FORMULAS, "#N/A", "a\x01b", 3]], format="xlsx"
    )
    (cells,) = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in cells] == [*FORMULAS, "#N/A", "a\ufffdb", 3]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}


def test_a_workbook_is_ready_to_read_and_to_type_ids_into(tmp_path):
    path, rows = tmp_path / "out.xlsx", [("name", "alias_of", "note"), ("宁德时代新能源", "", "长" * 200)]
    write_table(OutputFile(path, overwrite=True), rows, format="xlsx")
    sheet = openpyxl.load_workbook(path).active
    assert [sheet.column_dimensions[letter].width for letter in "ABC"] == [16, 10, 50]
    assert (sheet.freeze_panes, sheet["B2"].number_format, sheet["B2"].value) == ("A2", "@", None)
    assert [row for _, row in read_table(path)] == [dict(zip(*rows, strict=True))]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(InputError, match=r"row 2.*32,767"):
        write_table(OutputFile(path, overwrite=True), [["a"], ["x" * 40_000]], format="xlsx")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def scan(tmp_path, text, name="t.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    with open_table(tmp_path / name, Header([["text"]])) as table:
        return [row.place[-1] if isinstance(row, BadRecord) else row[1] for row in table.rows]


@pytest.mark.parametrize("later", ["丁", '"丁"'])
def test_an_unclosed_quote_costs_only_its_row(tmp_path, later):
    rows = scan(tmp_path, f'id,text\n1,"甲\n2,乙\n\n3,"丙\n4,{later}\n5,戊\n')
    assert rows == ["2", ["2", "乙"], "5", ["4", "丁"], ["5", "戊"]]
    assert scan(tmp_path, 'id\ttext\n1\t"甲\n2\t乙\n', "t.tsv") == [["1", '"甲'], ["2", "乙"]]


def test_the_rest_of_a_broken_cell_is_no_row(tmp_path):
    assert scan(tmp_path, 'id,text\n1,"甲\n他说"好"了"\n2,乙\n') == ["2", "3", ["2", "乙"]]


def test_two_stray_quotes_that_pair_up_get_a_notice(tmp_path, caplog):
    assert len(scan(tmp_path, 'id,text\n1,"甲\n2,乙\n3,丙"\n')) == 1
    assert "line 2: a quoted cell runs on to line 4" in caplog.text


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real.name)

    def rows():
        assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir() if path.suffix != ".lock"} == {
            0o600
        }
        yield ["new"]

    write_table(OutputFile(link, overwrite=True), rows(), format="csv")
    assert link.is_symlink()
    assert (real.read_text("utf-8-sig"), real.stat().st_mode & 0o777) == ('"new"\n', 0o600)
