"""`report` and `kb missing` read whatever `link` wrote, as a person has corrected it."""

import csv
import json
import random
from pathlib import Path

import pytest

from nsp_el.files.linked import read_linked
from nsp_el.records.results import Document, LinkedText, Mention
from nsp_el.runs.batch import BatchRun
from nsp_el.runs.inputs import Texts

PIECES = ["36氪", " | ", "|", "\\", " \\| ", "=", "甲", "A", '"', ",", "007", "'"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("row_per_mention", [False, True])
def test_any_names_come_back_from_any_table(tmp_path, name, row_per_mention):
    chance, texts = random.Random(0), []

    def word():
        return "".join(["乙", *chance.choices(PIECES, k=chance.randrange(4)), "丙"])

    for number in range(150):
        text, mentions = "", []
        for words in (word() for _ in range(chance.randrange(1, 4))):
            link = (word(), word()) if chance.random() < 0.7 else (None, None)
            mentions.append(Mention(len(text), len(text) + len(words), words, *link, "Work", 0.5))
            text += f"{words}和"
        texts.append(LinkedText(text, tuple(mentions), {"n": f"第{number}篇"}))
    answers = iter(texts)
    BatchRun(output=tmp_path / name, row_per_mention=row_per_mention).run(
        Texts(iter([Document(text.text, None, text.extra) for text in texts])),
        lambda documents: (next(answers).to_dict() for _ in documents),
        dict,
    )
    assert [(one.text, one.mentions) for one in read_linked(tmp_path / name)] == [
        (one.text, one.mentions) for one in texts
    ]


@pytest.mark.parametrize("header", ["outcome", "mention", "entity_name", "suggested_id"])
def test_the_texts_may_be_under_a_header_of_ours(in_suppliers_folder, header):
    Path("in.csv").write_text(f"{header}\n苏州华辰食品有限公司发布了年报\n", "utf-8")
    in_suppliers_folder(f"link -i in.csv --column {header} --kb suppliers.db -o out.csv")
    assert [one.text for one in read_linked("out.csv")] == ["苏州华辰食品有限公司发布了年报"]


@pytest.fixture
def corrected(in_suppliers_folder):
    """Links some names, changes the first row's id alone, and gives what a command prints of the sheet."""

    def run(command, entity_id=None):
        Path("in.csv").write_text("供应商\n华辰\n东岭市\n青禾生物\n云岚环保\n", "utf-8")
        in_suppliers_folder("link -i in.csv --column 供应商 --whole --kb suppliers.db -o out.csv --overwrite")
        with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        rows[0]["entity_id"] = entity_id or rows[0]["entity_id"]
        with Path("out.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
        lines = in_suppliers_folder(f"{command} out.csv --json").splitlines()
        return [json.loads(line) for line in lines if line.startswith(("{", "["))]

    return run


def test_a_short_name_is_the_text_and_not_its_runner_up(corrected):
    assert [text["title"] for text in corrected("report")] == ["华辰", "东岭市", "青禾生物", "云岚环保"]


@pytest.mark.parametrize(
    ("flags", "entity_id", "name"),
    [
        ("", "S00101", "深圳市华辰精密机械有限公司"),
        ("", "S00104", "华辰"),
        ("--kb suppliers.db --min-confidence 0.9", "S00104", "北京远岫建筑设计研究院有限公司"),
    ],
)
def test_a_corrected_id_loses_the_old_answers_name_and_doubt(corrected, flags, entity_id, name):
    (entity,) = corrected(f"report {flags}", entity_id)[0]["entities"]
    assert (entity["entity_id"], entity["name"]) == (entity_id, name)


@pytest.mark.parametrize("flags", ["", "--kb suppliers.db"])
def test_a_linked_name_is_never_missing(corrected, flags):
    def missing(entity_id):
        return {one["name"] for one in corrected(f"kb missing {flags}", entity_id)[0]}

    assert missing("S00104") & {"华辰", "青禾生物", "云岚环保"} == {"云岚环保"}
    assert "华辰" in missing("NIL")
