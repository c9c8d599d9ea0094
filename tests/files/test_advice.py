"""What a user is told about a file that cannot be read is true, and following it works."""

import re
import zipfile
from pathlib import Path

import pytest

from nsp_el import KnowledgeBase

READERS = ["link -i {}", "kb import {} --kb new.db", "report {}", "kb missing {}", "fit {} --output profile"]
TRADITIONAL = "id,name\n1,台灣積體電路製造公司\n2,鴻海精密工業\n"


@pytest.mark.parametrize("reader", READERS)
def test_other_kinds_of_file_are_named_and_no_encoding_is_advised(in_suppliers_folder, reader):
    Path("a.parquet").write_bytes(b"PAR1\x15\x04\x15\xc0\xff\xfe")
    Path("a.pdf").write_bytes(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    Path("folder").mkdir()
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    for name, what in {
        "a.parquet": "Parquet",
        "a.pdf": "PDF",
        "a.docx": "document",
        "folder": "folder",
    }.items():
        said = in_suppliers_folder(reader.format(name), status=1)
        assert re.search(f"{name} is an? {what}|{name}: this is not a Word document", said)
        assert "--encoding" not in said


def test_big5_is_never_steered_into_gb18030_or_garbled_by_it(in_suppliers_folder):
    Path("big5.csv").write_text(TRADITIONAL, "cp950")
    assert "cp950 if it is Traditional" in in_suppliers_folder("kb import big5.csv --kb a.db", status=1)
    said = in_suppliers_folder("kb import big5.csv --kb a.db --encoding gb18030", status=1)
    assert "Pass --encoding cp950" in said
    in_suppliers_folder("kb import big5.csv --kb a.db --encoding cp950")
    Path("gbk.csv").write_text(TRADITIONAL, "gbk")
    in_suppliers_folder("kb import gbk.csv --kb b.db --encoding gb18030")
    assert list(KnowledgeBase("a.db")) == list(KnowledgeBase("b.db"))


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_every_text_input_takes_the_encoding(in_suppliers_folder, encoding):
    def run(name, content, command):
        Path(name).write_text(content, encoding)
        return in_suppliers_folder(f"{command.format(name)} --encoding {encoding}")

    run("kb.txt", "id\tname\r\n1\t华辰精密\r\n", "kb import {} --kb a.db")
    linked = run("names.txt", "名称\t城市\r\n华辰精密\t深圳\r\n", "link -i {} --whole --kb a.db")
    assert "华辰精密" in run("linked.jsonl", linked, "report {} --json")
    assert "1 taught" in run("taught.txt", "name\tentity_id\r\n小华\t1\r\n", "fit {} --kb a.db --output p")
    assert "体育" in run("labels.txt", "体育\r\n财经\r\n", "classify 球队赢了 --labels-file {} --json")
