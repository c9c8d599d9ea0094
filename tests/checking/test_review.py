"""From `kb check` through its sheet to `kb merge`, and what still works afterwards."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from nsp_el import (
    Entity,
    InputError,
    KnowledgeBase,
    Linker,
    check_kb,
    evaluate,
    find_missing,
    find_subjects,
    fit,
    import_file,
    merge_reviewed,
    write_findings,
)
from nsp_el.cli.main import main

LEGAL = "云岚环保科技股份有限公司"


@pytest.fixture
def kb(kb_of):
    return kb_of(
        Entity("007", LEGAL, description="=1+1"),
        Entity("008", "云岚环保", facts=(("总部", "合肥"),)),
        Entity("7", "张伟", parent="gone"),
        Entity("8", "张伟", parent="gone"),
    )


@pytest.fixture
def run(kb):
    return lambda *words: CliRunner().invoke(main, ["kb", *map(str, words), "--kb", str(kb.path)])


@pytest.fixture
def review(kb, tmp_path):
    def merge(*lines):
        (tmp_path / "sheet.csv").write_text("\n".join(lines), "utf-8")
        return merge_reviewed(tmp_path / "sheet.csv", kb)

    return merge


def test_check_prints_a_table_or_json_and_changes_nothing(kb, run):
    before = list(kb)
    assert "云岚环保 may be" in run("check").stdout
    first, *others = json.loads(run("check", "--json").stdout)
    assert (first["kind"], first["entity_id"], first["other_id"]) == ("duplicate", "007", "008")
    assert [one["kind"] for one in others] == ["namesakes", "dangling", "dangling"]
    assert list(kb) == before


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet_merges_the_rows_that_say_yes_and_is_never_replaced_unasked(kb, run, tmp_path, suffix):
    sheet = tmp_path / f"review.{suffix}"
    assert f"kb merge {sheet}" in run("check", "-o", sheet).stderr
    assert "--overwrite" in run("check", "-o", sheet).stderr
    assert json.loads(run("merge", sheet, "--json").stdout) == {"merged": 1}
    assert (len(kb), kb.get("008").id, kb.get("007").facts) == (3, "007", (("总部", "合肥"),))
    assert json.loads(run("merge", sheet, "--json").stdout) == {"merged": 0}


def test_merge_by_ids(kb, run):
    assert "after it" in run("merge", "007").stderr
    assert "nothing was merged" in run("merge", "007", "008", "9").stderr
    record = json.loads(run("merge", "008", "007", "--json").stdout)
    assert (record["id"], record["aliases"], record["merged"][0]["id"]) == ("008", [LEGAL], "007")


def test_a_sheet_of_ones_own(kb, review):
    assert review("Other ID;Entity ID;Merge", "008;007; 是", "8;7;No", "gone;7;") == 1
    assert {one.id for one in kb} == {"007", "7", "8"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x,7,8,,", "line 3.*yes, no or empty"),
        ("yes,7,gone,,", "line 3.*no id 'gone'"),
        (f"yes,7,8,{LEGAL},云岚环保", "line 3.*neither 7"),  # a spreadsheet has dropped the zeros
        ("yes,007,7,,\nno,7,008,,", "line 4.*other rows would make them one"),
    ],
)
def test_one_bad_row_stops_all_merges(kb, review, row, message):
    with pytest.raises(InputError, match=message):
        review("merge,entity_id,other_id,name,other_name", "yes,007,008,,", row)
    assert len(kb) == 4


def test_a_node_table_is_deduplicated(tmp_path):
    nodes = pd.DataFrame(
        {
            "id": ["a", "b", "c"],
            "title": [LEGAL, "云岚环保", "合肥"],
            "type": ["ORGANIZATION", "ORGANIZATION", "GEO"],
            "description": ["处理污水的企业", "中标了污水处理厂", "安徽的省会"],
        }
    )
    import_file(nodes, tmp_path / "nodes.db")
    kb = KnowledgeBase(tmp_path / "nodes.db")
    write_findings(check_kb(kb), kb, tmp_path / "review.csv")
    assert merge_reviewed(tmp_path / "review.csv", kb) == 1
    assert list(nodes["id"].map(kb.current_id)) == ["a", "a", "c"]


def test_a_file_that_was_linked_before_a_merge_serves_after_it(kb, tiny_scorer, tmp_path, caplog):
    text, linked = f"{LEGAL}简称云岚环保", tmp_path / "linked.jsonl"
    mentions = [
        {"start": text.rindex(name), "end": text.rindex(name) + len(name), "text": name, "entity_id": id}
        for name, id in ((LEGAL, "007"), ("云岚环保", "008"))
    ]
    linked.write_text(json.dumps({"text": text, "mentions": mentions}))
    kb.merge("007", "008")
    ((subject,),) = (one.subjects for one in find_subjects(linked, kb))
    assert (subject.entity_id, subject.name, subject.count) == ("007", LEGAL, 2)
    assert find_missing(linked, kb) == []
    linker = Linker(kb, scorer=tiny_scorer)
    assert evaluate(linker, linked).measures["candidate_recall"].value == 1
    fit(linker, linked, tmp_path / "profile", only="ranking")
    priors = Linker(kb, scorer=tiny_scorer, profile=tmp_path / "profile").profile.precedents.priors
    assert priors["云岚环保"] == {"007": 1}
    assert "lacks" not in caplog.text


@pytest.mark.parametrize("version", [1, 2])
def test_checking_an_earlier_releases_file_leaves_it_as_it_was(tmp_path, version):
    path = tmp_path / "old.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((Path(__file__).parents[1] / f"kb/format-{version}.sql").read_text("utf-8"))
    before = path.read_bytes()
    assert CliRunner().invoke(main, ["kb", "check", "--kb", str(path)]).exit_code == 0
    assert path.read_bytes() == before
