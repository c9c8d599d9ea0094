"""From a sheet to a matched one, through the commands."""

import csv
import json
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "names.md").read_text("utf-8")
LINK = "link --input invoices.csv --column 供应商 --whole --kb suppliers.db"


@pytest.fixture
def run(in_suppliers_folder):
    return in_suppliers_folder


def sheet(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tutorial_runs_and_shows_what_it_gives(run):
    Path("suppliers.db").unlink()
    for line in "".join(re.findall(r"```bash\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        run(line.removeprefix("nsp-el "))
    headers = ("供应商", "城市", "entity_id", "outcome", "runner_up_1_id")
    table = re.search(r"^\| 供应商 .*?\n\n", PAGE, re.DOTALL | re.MULTILINE)[0].strip().splitlines()
    shown = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table[2:]]
    assert shown == [[row[header] for header in headers] for row in sheet("matched.csv")]
    again = {row["供应商"]: (row["entity_id"], row["outcome"]) for row in sheet("matched-again.csv")}
    assert again["老周的设计院"] == ("S00104", "match")
    assert again["东岭市第五运输有限公司"] == ("NIL", "no match")
    pytest.importorskip("pandas")
    scope = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], scope)
    assert scope["matched"]["outcome"].tolist()[:-1] == [row["outcome"] for row in sheet("matched.csv")[:-1]]


def test_a_corrected_sheet_is_a_labelled_file_even_the_second_time_round(run):
    run(f"{LINK} --output first.csv")
    run("link --input first.csv --column 供应商 --whole --kb suppliers.db --output second.csv")
    rows = sheet("second.csv")
    assert all(row["confidence"] == row["confidence_2"] for row in rows)
    rows[10]["entity_id_2"] = "S00112"
    with Path("second.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    run("fit second.csv --kb suppliers.db --output profile")
    run(f"{LINK} --profile profile --output third.csv")
    third = sheet("third.csv")
    assert third.pop(4)["outcome"] == rows.pop(4)["outcome_2"] == "review"  # a tie that no one checked
    assert [row["entity_id"] for row in third] == [row["entity_id_2"] for row in rows]


def test_evidence_can_be_narrowed_and_still_passes_through(run):
    def shop(flags):
        record = json.loads(run(f"{LINK} {flags}").splitlines()[3])
        return record["城市"], record["mentions"][0]["outcome"]

    assert shop("--evidence 城市") == ("长沙", "match")
    assert shop("--evidence 发票号") == shop("--no-evidence") == ("长沙", "review")
    assert "has no column '省'" in run(f"{LINK} --evidence 省", 1)


def test_explanations(run):
    shown = run("link 宏达五金 --whole --explain --kb suppliers.db")
    assert all(
        part in shown for part in ("review", "runner-up", "NSP was not asked", "abbreviation", "rivals")
    )
    assert "signals" not in run("link 宏达五金 --whole --json --kb suppliers.db")
    run(f"{LINK} --output out.jsonl")
    assert "--explain changed" in run(f"{LINK} --output out.jsonl --explain", 1)
