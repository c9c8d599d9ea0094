import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from nsp_el import Document, Entity, KnowledgeBase, Linker, Scorer, fit
from nsp_el.cli.main import main
from nsp_el.errors import InputError, ModelError
from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.fitting.weights import Observation, fit_linking, fit_ranking
from nsp_el.linking.profile import Profile
from nsp_el.maths import sigmoid, softmax
from nsp_el.ranking.precedents import EVERY_CANDIDATE
from nsp_el.ranking.weights import Weights


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("fruit", "苹果", description="水果", type="Food", popularity=9))
    kb.add(Entity("company", "苹果", description="公司", type="Organization", popularity=8))
    kb.add(Entity("song", "成都", description="歌曲", type="Work"))
    return kb


def labels(kind="Location"):
    mentions = (GoldMention(0, 2, "company"), GoldMention(3, 5, None, (kind,)))
    return [LabelledText(f"苹果在成都开了{n}家店", mentions) for n in range(30)]


def test_the_weights_that_made_the_data_are_recovered():
    chance, observations = np.random.default_rng(0), []
    for _ in range(3000):
        signals = {"margin": chance.normal(size=3), "types": np.full(3, chance.normal())}
        linked = chance.random() < sigmoid(1.5 * signals["types"][0] + 0.5)
        observations.append(
            Observation(signals, chance.choice(3, p=softmax(2 * signals["margin"])) if linked else None)
        )
    start = Weights({"margin": 0.0, "absent": 0.7}, {"types": 0.0}, 0.0)
    fitted = fit_linking(observations, fit_ranking(observations, start))
    assert fitted.ranking == pytest.approx({"margin": 2.0, "absent": 0.7}, abs=0.2)
    assert (fitted.linking["types"], fitted.bias) == pytest.approx((1.5, 0.5), abs=0.2)


def test_one_odd_case_does_not_overturn_a_rare_signal():
    usual = Observation({"margin": np.array([1.0, 0.0])}, 0)
    odd = Observation({"margin": np.zeros(2), "named": np.array([1.0, 0.0])}, 1)
    assert fit_ranking([usual] * 500 + [odd], Weights({"named": 1.5}, {}, 0.0)).ranking["named"] > 1


def test_a_signal_that_is_nearly_zero_in_the_labels_keeps_its_weight():
    observations = [
        Observation({"person": np.array([1e-4 * (1 + n % 2)])}, 0 if n % 2 else None) for n in range(500)
    ]
    assert fit_linking(observations, Weights({}, {"person": -2.0}, 0.0)).linking["person"] == pytest.approx(
        -2, abs=1.5
    )


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_profile_teaches_either_preset_the_labels(kb, tiny_scorer, tmp_path, preset):
    report = fit(Linker(kb, scorer=tiny_scorer), labels(), tmp_path / "profile")
    assert not any("skipped" in note for note in report.notes)
    assert sorted(file.suffix for file in report.folder.iterdir()) == [".json", ".safetensors"]
    result = Linker(kb, scorer=tiny_scorer, preset=preset, profile=report.folder).link("苹果在成都开了99家店")
    assert [(m.text, m.entity_id) for m in result.mentions] == [("苹果", "company"), ("成都", None)]


def test_labels_with_their_own_types_replace_duels(kb, tiny_scorer, tmp_path):
    fit(Linker(kb, scorer=tiny_scorer), labels("城市"), tmp_path / "profile", only="typing")
    linker = Linker(kb, scorer=tiny_scorer, profile=tmp_path / "profile")
    assert list(linker.type_mentions([Document("苹果在成都开了2家店", ((3, 5),))])) == [["城市"]]


def test_what_the_labels_cannot_teach_is_skipped_and_said(kb, tiny_scorer, tmp_path):
    few = [LabelledText("苹果熟了", (GoldMention(0, 2, "fruit"),))]
    notes = fit(Linker(kb, scorer=tiny_scorer), few, tmp_path / "profile").notes
    skipped = [note.split(":")[0] for note in notes if "skipped" in note]
    assert skipped == ["ranking weights", "NIL threshold and calibration", "typing"]
    assert Profile.load(tmp_path / "profile").precedents.priors == {"苹果": {"fruit": 1}}


def test_the_command_adds_a_part_to_a_profile(kb, tiny_model, tmp_path):
    file, folder = tmp_path / "labels.jsonl", tmp_path / "profile"
    mentions = [{"start": 0, "end": 2, "entity_id": "fruit"}, {"start": 3, "end": 5, "entity_id": "song"}]
    file.write_text(json.dumps({"text": "苹果和成都", "mentions": mentions}))
    command = ["fit", file, "--kb", kb.path, "--model", tiny_model, "--output", folder, "--only"]
    for rest in (["typing"], ["ranking", "--profile", folder]):
        assert CliRunner().invoke(main, list(map(str, command + rest))).exit_code == 0
    profile = Profile.load(folder)
    assert (len(profile.types.types), len(profile.precedents.priors), profile.detection) == (24, 2, None)


def test_a_profile_refuses_another_model(kb, tiny_scorer, make_tiny_bert, tmp_path):
    fit(Linker(kb, scorer=tiny_scorer), labels(), tmp_path / "profile", only="detection")
    with pytest.raises(ModelError, match="was fitted with the model"):
        Linker(kb, scorer=Scorer(make_tiny_bert(seed=1), device="cpu"), profile=tmp_path / "profile")


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "is damaged"), ("[]", "is damaged"), ('{"format_version": 4}', "Upgrade nsp-el")],
)
def test_a_damaged_or_newer_profile_is_named(tmp_path, content, message):
    (tmp_path / "profile.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Profile.load(tmp_path)


def test_format_1_opens_whole():
    """The folder is frozen: every later release must read it."""
    profile = Profile.load(Path(__file__).parent / "profile-format-1")
    assert (profile.model, profile.fingerprint) == ("a-model", "0123456789abcdef")
    assert profile.weights == {"second": Weights({"margin": 0.5}, {"types": 1.5}, -1.0)}
    assert profile.precedents.priors == {"苹果": {"fruit": 2}}
    assert (profile.precedents.rejected, profile.reranks_all) == ({"苹果": {EVERY_CANDIDATE: 1}}, True)
    assert profile.precedents.usages["fruit"].tolist() == [0.5, 2.0]
    assert profile.detection.to_dict()["features"] == {"name=苹果": 2.0}
    assert profile.types.best(np.array([0, 1], np.float32))[0] == "Work"
