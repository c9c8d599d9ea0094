import json

import pytest
from click.testing import CliRunner

from nsp_el.cli.main import main
from nsp_el.tasks.examples import Row, read_labels


@pytest.fixture
def run(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(command, stdin=None):
        arguments = [*command.split(), "--model", str(tiny_model), "--preset", "paper"]
        return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    return invoke


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


@pytest.mark.parametrize(
    ("command", "answers"),
    [
        ("classify 李娜夺冠 --labels 体育，财经", {"体育", "财经"}),
        ("match 下雨了 有雨", {"true", "false"}),
        ("cloze 雨下得___ --option 很大,很急 --option 小", {"很大,很急", "小"}),
        ("cloze 雨下得() --blank () --options 大,小", {"大", "小"}),
        ("coref 狗追猫，它跑了 --pronoun 它 --candidates 狗,猫", {"狗", "猫"}),
        ("coref 狗追猫，它跑了 --pronoun 它 --noun 狗", {"true", "false"}),
    ],
)
def test_one_sample_gives_a_table_or_json(run, command, answers):
    (record,) = records(run(f"{command} --json").stdout)
    assert record["label"] in answers
    assert record["label"] in run(command).stdout.splitlines()[-1].split()


def test_every_kind_of_file_gives_the_same_answers(run, tmp_path):
    texts = ["李娜夺冠", "股市大涨"]
    (tmp_path / "a.txt").write_text("\r\n".join(texts), "utf-8-sig")
    (tmp_path / "a.csv").write_text("标题\n\n编号;文本\n007;李娜夺冠\n008;股市大涨\n", "gb18030")
    (tmp_path / "a.json").write_text(json.dumps([{"sentence": text, "label": "体育"} for text in texts]))
    plain, table, array = (
        records(run(f"classify --labels 体育,财经 --input {source}").stdout)
        for source in ("a.txt", "a.csv --encoding gb18030", "a.json")
    )
    assert (
        [one["scores"] for one in plain]
        == [one["scores"] for one in table]
        == [one["scores"] for one in array]
    )
    assert (table[0]["编号"], array[1]["gold"]) == ("007", "体育")


def test_thresholds_are_fitted_saved_and_used(run, tmp_path):
    labels = ["neutral", "-", "contradiction", "entailment"]
    pairs = [
        {"sentence1": "雨" * (n + 1), "sentence2": "伞", "label": label} for n, label in enumerate(labels)
    ]
    (tmp_path / "dev.json").write_text(lines(*pairs))
    fitted = run("match --dev dev.json --order best --save profile")
    assert "no label: 1." in fitted.stderr
    assert fitted.stderr.count("Dev accuracy") == 2
    run("match --profile profile --input - --output out.jsonl", lines(pairs[0], *pairs[2:]))
    answers = sorted(records((tmp_path / "out.jsonl").read_text("utf-8")), key=lambda one: one["score"])
    assert [one["label"] for one in answers] == ["contradiction", "neutral", "entailment"]


@pytest.mark.parametrize(
    ("options", "matches"), [("--mapping set --proportions 3,1", 1), ("--batch-size 2", 2)]
)
def test_pairs_are_ranked_against_each_other(run, options, matches):
    pairs = lines(*({"first": "雨" * length, "second": ["伞", "水"]} for length in range(1, 5)))
    assert [one["label"] for one in records(run(f"match -i - {options}", pairs).stdout)].count(
        "true"
    ) == matches


def test_fewclues_records_are_read_as_they_are(run, tmp_path):
    gap = {"content": "他#idiom#", "candidates": ["一心一意", "三心二意"], "answer": 1}
    (tmp_path / "chid.json").write_text(lines(gap))
    result = run("cloze --input chid.json --dev chid.json")
    assert f"Dev accuracy {records(result.stdout)[0]['index']:.1%}" in result.stderr
    claim = {"text": "狗追它", "target": {"span1_text": "狗", "span2_text": "它", "span2_index": 1}}
    assert "stdin, line 1: The text does not have '它' at 1" in run("coref -i -", lines(claim)).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"体育": "球赛", "财经": null}'),
        ("a.jsonl", '{"label": "体育", "description": "球赛"}\n{"label": "财经"}'),
        ("a.csv", "类别,描述\n体育,球赛\n财经,\n"),
        ("a.txt", "体育\t球赛\n\n财经\n"),
    ],
)
def test_label_files(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_labels(tmp_path / name) == {"体育": "球赛", "财经": ""}


@pytest.mark.parametrize(
    ("command", "stdin", "message"),
    [
        ("classify 好 --labels ,", None, "list of labels is empty"),
        ("classify 好", None, "no labels"),
        ("classify --labels a,b", None, "Give a sample"),
        ("classify 好 --labels a,b --template 新闻", None, "no {label} slot"),
        ("classify 好 --labels a,b --order best", None, "needs --dev"),
        ("classify --labels a,b --dev -", lines({"text": "好", "label": "c"}), "line 1: unknown label 'c'"),
        ("classify --labels a,b -i -", lines({"title": "好"}), 'line 1: the record has no "text"'),
        ("match 一 二 --labels a,b,c", None, "need thresholds"),
        ("match 一", None, "two texts"),
        ("cloze 没有空 --options a,b", None, "no blank"),
        ("coref 狗追它 --pronoun 它", None, "--candidates or --noun"),
    ],
)
def test_mistakes_are_named(run, command, stdin, message):
    result = run(command, stdin)
    assert result.exit_code
    assert message in result.stderr


def test_a_bad_record_leaves_the_output_and_the_input_alone(run, tmp_path):
    (tmp_path / "in.jsonl").write_text(lines({"text": "好"}, {"text": []}))
    (tmp_path / "out.jsonl").write_text("earlier")
    assert "--overwrite" in run("classify --labels a,b -i in.jsonl -o out.jsonl").stderr
    assert "line 2" in run("classify --labels a,b -i in.jsonl -o out.jsonl --overwrite").stderr
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert "also uses" in run("classify --labels a,b -i in.jsonl -o in.jsonl").stderr


@pytest.mark.parametrize(
    ("cell", "label"), [("#N/A", None), ("nan", None), ("n/a", None), ("-", None), ("无", "无"), ("NA", "NA")]
)
def test_a_spreadsheets_mark_for_no_value_is_no_label(cell, label):
    assert Row("line 1", {"label": cell}).label() == label
