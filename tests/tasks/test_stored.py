"""What earlier versions saved. Commit 55c805b wrote the two tiny models, format 1 and its scores."""

import json
from pathlib import Path

import pytest

from nsp_el import Classifier, ClozeSolver, CorefResolver, Matcher, Reference, Scorer
from nsp_el.errors import InputError

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def scorer():
    return Scorer(STORED / "tuned-linker", device="cpu")


RELEASED = {"财经": 0.7255, "高": 1.2332, "true": -1.6256, "大": 0.5141}
ANSWERS = {1: RELEASED, 2: RELEASED, 3: {"财经": 0.9389, "高": 4.0043, "true": 0.3161, "小": 1.0}}


@pytest.mark.parametrize(("preset", "saved_again"), [("default", False), ("thorough", True)])
@pytest.mark.parametrize("version", ANSWERS)
def test_every_format_of_profile_gives_the_answers_that_it_gave(
    scorer, version, preset, saved_again, tmp_path
):
    options = {"scorer": scorer, "preset": preset, "profile": STORED / f"profile-format-{version}"}
    if saved_again:
        for task in (Classifier, Matcher, CorefResolver, ClozeSolver):
            task(**options).save(tmp_path)
        options["profile"] = tmp_path
    topic = Classifier(**options).classify("球队").scores[0]
    match = Matcher(**options).match("球队", "球赛")
    (claim,) = CorefResolver(**options).check_many([Reference("猫追狗，它很大", "它", "狗")])
    filler = ClozeSolver(**options).solve("狗很___", ["大", "小"]).scores[0]
    answers = {answer.label: answer.score for answer in (topic, match, claim, filler)}
    assert answers == pytest.approx(ANSWERS[version], abs=1e-3)


def test_thresholds_that_were_fitted_before_denials_counted_keep_their_scale(scorer, tmp_path):
    saved = (STORED / "profile-format-2" / "match.json").read_bytes()
    (tmp_path / "match.json").write_bytes(saved.replace(b"similar", b"entails"))
    pair = ("狗很大", "狗不大")
    assert Matcher(scorer=scorer, profile=tmp_path).match(*pair).score == pytest.approx(4.0794, abs=1e-3)
    today = Matcher(scorer=scorer, relation="entails", template="{text}是", order="given")
    assert today.match(*pair).score == pytest.approx(4.0794 - 2.5, abs=1e-3)


@pytest.mark.parametrize(
    ("task", "name", "value", "message"),
    [
        (
            Classifier,
            "prototypes",
            {"centre": "AAAAAA==", "directions": "AAAA"},
            r"classify\.json is damaged",
        ),
        (Classifier, "bias", [0.1, None], r"classify\.json is damaged \(its bias"),
        (Classifier, "bias", [0.1], "one bias for each label"),
        (Classifier, "labels", [["体育", ""], [None, ""]], "its labels"),
        (Classifier, "template", "新闻", r"no \{label\} slot"),
        (Matcher, "thresholds", ["N/A"], "its thresholds"),
        (Matcher, "relation", "Entails", "Unknown relation"),
        (ClozeSolver, "max_tokens", "128", "its max_tokens"),
        (ClozeSolver, "evidence", 9, "its evidence"),
        (ClozeSolver, "order", None, "its order"),
    ],
)
def test_a_wrong_value_in_an_edited_profile_is_named(scorer, tmp_path, task, name, value, message):
    saved = json.loads((STORED / "profile-format-3" / f"{task.name}.json").read_bytes())
    saved["settings"][name] = value
    (tmp_path / f"{task.name}.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match=message):
        task(scorer=scorer, profile=tmp_path)


def test_numbers_that_another_tool_rewrote(scorer, tmp_path):
    saved = (STORED / "profile-format-3" / "cloze.json").read_bytes()
    (tmp_path / "cloze.json").write_bytes(saved.replace(b": 128", b": 128.0"))
    assert ClozeSolver(scorer=scorer, profile=tmp_path).solve("狗很___", ["大", "小"]).label == "小"
    (tmp_path / "cloze.json").write_bytes(saved.replace(b'version": 3', b'version": "3"'))
    with pytest.raises(InputError, match="its format is '3'"):
        ClozeSolver(scorer=scorer, profile=tmp_path)


def test_models_that_the_release_tuned_load_with_their_labels(scorer):
    assert scorer.predict([("足球", "体育")]) == pytest.approx([1.6548], abs=1e-3)
    for preset, tolerance in (("paper", 1e-3), ("default", 0.05)):
        classifier = Classifier(model=STORED / "tuned-classifier", preset=preset, device="cpu")
        assert (classifier.labels, classifier.template) == (("体育", "财经"), "{label}新闻")
        best = classifier.classify("球队").scores[0]
        assert (best.label, best.score) == ("体育", pytest.approx(0.5702, abs=tolerance))
