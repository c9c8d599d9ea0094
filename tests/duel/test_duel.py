import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from nsp_el.cli.main import main
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.evaluation.duel import paper_table, sample_labelled, score_files
from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.files.records import read_records
from nsp_el.kb.importing import import_file
from nsp_el.records.results import Candidate, LinkedText, Mention

SAMPLE = Path(__file__).parents[2] / "data" / "duel2" / "sample"


def duel(*arguments):
    return CliRunner().invoke(main, ["duel", *map(str, arguments)])


def write(path, answers, text_id="1"):
    mentions = [{"kb_id": kb_id, "mention": "苹果", "offset": offset} for offset, kb_id in answers]
    path.write_text(json.dumps({"text_id": text_id, "text": "苹果苹果", "mention_data": mentions}))
    return path


@pytest.mark.parametrize(
    ("gold", "predicted", "right"),
    [
        ("10", [("0", "10")], 1),
        ("10", [(0, 10)], 1),
        ("10", [("0", "010")], 0),
        ("10|11", [("0", "10")], 0),
        ("10", [("0", "NIL_Work")], 0),
        ("NIL_Work|NIL_Other", [("0", "NIL_Other")], 1),
        ("NIL_Work|NIL_Other", [("0", "NIL_Work|NIL_Other")], 0),
        ("NIL_Work", [("0", "NIL")], 0),
        ("NIL", [("0", "NIL")], 1),
        ("NIL", [("0", "NIL_Work")], 0),
        ("10", [("9", "10")], 0),
        ("10", [("0", "10"), ("0", "10")], 1),
        ("10", [("0", "11"), ("0", "10")], 0),
        ("10", [], 0),
    ],
)
def test_baidus_rule(tmp_path, gold, predicted, right):
    score = score_files(
        write(tmp_path / "gold", [("0", gold), ("2", "7")]), write(tmp_path / "ours", predicted)
    )
    assert (score.right, score.predicted, score.gold) == (right, len(predicted), 2)


def test_a_text_that_the_gold_file_lacks_is_passed_over(tmp_path):
    gold, extra = write(tmp_path / "gold", [("0", "1")]), write(tmp_path / "extra", [("0", "1")], text_id="2")
    (tmp_path / "ours").write_text(f"{gold.read_text()}\n{extra.read_text()}\n")
    score = score_files(gold, tmp_path / "ours")
    assert (score.predicted, score.f1) == (1, 1)


def test_score_command(tmp_path):
    gold = write(tmp_path / "gold", [("0", "1"), ("2", "2")])
    score = json.loads(duel("score", gold, write(tmp_path / "ours", [("0", "1")]), "--json").stdout)
    assert (score["precision"], score["recall"], score["f1"]) == (1, 0.5, pytest.approx(2 / 3))
    assert "0.6667" in duel("score", gold, tmp_path / "ours").stdout
    assert score_files(gold, write(tmp_path / "ours", [("0", "1")], text_id="2")).right == 0
    assert "test.json, line 1" in duel("score", SAMPLE / "test.json", gold).stderr


def test_the_gold_label_chooses_the_task():
    golds = [("a", ()), ("absent", ()), (None, ("Work", "Other")), (None, ())]
    texts = [LabelledText("甲乙丙丁", tuple(GoldMention(at, at + 1, *gold) for at, gold in enumerate(golds)))]

    def linker_for(prompt):
        best, kind = ("a", "Other") if prompt == "paper" else ("b", "Person")
        ranked = (Candidate(best, "", "", 0.1),)
        return SimpleNamespace(
            link_many=lambda documents: (
                LinkedText(d.text, tuple(Mention(*span, "", None, None, "", 0, ranked) for span in d.spans))
                for d in documents
            ),
            type_mentions=lambda documents: ([kind] * len(d.spans) for d in documents),
        )

    assert paper_table(texts, linker_for) == {
        "linking": {"n": 2, "one_stage": 0, "two_stage": 0.5},
        "typing": {"n": 1, "one_stage": 0, "two_stage": 1},
    }


def test_a_sample_is_seeded():
    first, again, other = (sample_labelled(SAMPLE / "dev.json", limit=3, seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert len(first) == 3


def test_the_raw_kb_gets_the_command_to_run():
    result = duel("predict", "--kb", SAMPLE / "kb.json", SAMPLE / "test.json")
    assert f"nsp-el kb import {SAMPLE / 'kb.json'} --kb {SAMPLE / 'duel.db'}" in result.stderr
    assert "Pass --kb" in duel("predict", SAMPLE / "test.json").stderr


@pytest.fixture(scope="module")
def options(tmp_path_factory, tiny_model):
    kb = tmp_path_factory.mktemp("duel") / "duel.db"
    import_file(SAMPLE / "kb.json", kb)
    return "--kb", kb, "--model", tiny_model


@pytest.mark.parametrize("name", ["test.json", "dev.json"])
def test_predict_writes_a_submission(tmp_path, options, name):
    result = duel("predict", *options, SAMPLE / name, "--output", tmp_path / "result.json")
    assert result.exit_code == 0, result.output
    allowed = {*(f"NIL_{kind}" for kind in DUEL_TYPES), *map(str, range(10001, 10013))}
    for (_, ours), (_, given) in zip(
        read_records(tmp_path / "result.json"), read_records(SAMPLE / name), strict=True
    ):
        assert {mention.pop("kb_id") for mention in ours["mention_data"]} <= allowed
        for mention in given["mention_data"]:
            mention.pop("kb_id", None)
        assert ours == given


def test_table_command(options):
    result = duel("table", *options, SAMPLE / "dev.json", "--json")
    assert result.exit_code == 0, result.output
    table = json.loads(result.stdout)
    assert (table["linking"]["n"], table["typing"]["n"]) == (6, 5)
    assert table["linking"]["two_stage"] >= 1 / 6  # 曹雪芹 has one candidate


def test_the_last_of_285_namesakes_can_be_the_answer(tmp_path, tiny_model, tiny_scorer):
    def margin(gloss):
        return tiny_scorer.predict([("苹果苹果上文中苹果是指", f"这个词是指{gloss}")])[0]

    worse, better = sorted(["水果", "美国的科技公司"], key=margin)
    entities = [
        {
            "subject_id": str(id),
            "subject": "苹果",
            "alias": [],
            "data": [{"predicate": "摘要", "object": gloss}],
        }
        for id, gloss in enumerate([worse] * 284 + [better], 101)
    ]
    (tmp_path / "kb.json").write_text("\n".join(map(json.dumps, entities)))
    import_file(tmp_path / "kb.json", tmp_path / "kb.db")
    arguments = (
        "--kb",
        tmp_path / "kb.db",
        "--model",
        tiny_model,
        write(tmp_path / "dev.json", [("0", "385")]),
    )
    assert json.loads(duel("table", *arguments, "--json").stdout)["linking"]["two_stage"] == 1
    assert (
        json.loads(duel("predict", *arguments, "--preset", "paper").stdout)["mention_data"][0]["kb_id"]
        == "385"
    )
