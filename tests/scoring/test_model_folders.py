"""A model is a folder: the encoder, its heads and its weights."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from nsp_el import Classifier, Detector, Entity, KnowledgeBase, Linker, Scorer, fit, make_heads, tune_linker
from nsp_el.cli.main import main
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.detection import examples
from nsp_el.detection.head import own_head
from nsp_el.errors import InputError, ModelError
from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.linking import models
from nsp_el.linking.profile import Profile
from nsp_el.names.labelled import LabelledName
from nsp_el.presets import PRESETS
from nsp_el.scoring.checkpoint import BASE_FINGERPRINT, MODELS
from nsp_el.scoring.eight_bit import EightBitWeights, eight_bit_bytes
from nsp_el.scoring.passages import read_passages
from nsp_el.tasks import model as task_model
from nsp_el.tuning import heads
from nsp_el.tuning.settings import TuningSettings

TEXT = "李娜在杭州夺冠"


@pytest.fixture(scope="module", autouse=True)
def few_examples():
    marked = [examples.parse(line) for line in ("[李娜|P]在[杭州|L]夺冠", "球队休息")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heads, "written", lambda: marked * 40)
        patch.setattr(heads, "EPOCHS", 200)
        patch.setattr(heads, "RATE", 0.03)
        yield


@pytest.fixture(scope="module")
def made(tiny_model, tmp_path_factory):
    make_heads(tiny_model, folder := tmp_path_factory.mktemp("made") / "model", device="cpu")
    return folder


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "model")


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("ball", "球队", description="体育"))
    kb.add(Entity("stock", "球队", description="股票"))
    return kb


def test_a_folder_with_heads_finds_names_and_learns_nothing(folder, kb, monkeypatch, caplog):
    monkeypatch.setattr(models, "learn_types_and_centres", None)
    for preset in ("default", "fast", "thorough"):
        mentions = Linker(kb, model=folder, device="cpu", preset=preset).link(TEXT).mentions
        assert [(one.text, one.type) for one in mentions] == [("李娜", "Person"), ("杭州", "Location")]
    assert not caplog.text


def test_a_bare_bert_links_and_names_the_command_that_it_lacks(tiny_scorer, kb, caplog):
    assert Linker(kb, scorer=tiny_scorer).link("球队").mentions[0].candidates
    assert "nsp-el heads" in caplog.text


def test_the_folder_decides_which_signals_are_measured(folder, kb):
    def signals():
        (record,) = Linker(kb, model=folder, device="cpu").records(["球队今天休息"], thorough=True)
        return record.mentions[0].signals.keys(), record.mentions[0].masked

    assert {"masked", "context", "margin"} <= signals()[0]
    settings = json.loads((folder / "nsp_el.json").read_text())
    for weights in settings["presets"]["default"]["weights"].values():
        weights.update(ranking={"margin": 1}, linking={"vector": 1})
    (folder / "nsp_el.json").write_text(json.dumps(settings))
    measured, masked = signals()
    assert masked is None and "margin" in measured and not measured & {"masked", "masked_lm", "context"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"fingerprint": "', '"fingerprint": "0', "made for other weights"),
        ('"format_version": 1', '"format_version": 2', "Upgrade nsp-el"),
        ('"layer": 2', '"layer": 9', "no layer 9"),
        ('"use": 0.8', '"use": "high"', "not a number"),
        ("{", "", "damaged"),
    ],
)
def test_heads_that_do_not_fit_are_refused_and_can_be_made_again(folder, kb, old, new, message):
    (folder / "nsp_el.json").write_text((folder / "nsp_el.json").read_text().replace(old, new))
    with pytest.raises(ModelError, match=message):
        Linker(kb, model=folder, device="cpu")
    if "fingerprint" in old:
        said = CliRunner().invoke(main, ["heads", str(folder), "-o", str(folder), "--overwrite"])
        assert said.exit_code == 0, said.output
        assert Linker(kb, model=folder, device="cpu").link(TEXT).mentions


def test_heads_replace_nothing_unasked(tiny_model, folder, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").touch()
    for output, message in [
        (folder, "has heads already"),
        (tmp_path / "notes", "holds other files"),
        (tmp_path / "notes" / "mine.txt", "cannot take a model"),
        (MODELS / "reader", "cannot take a model"),
    ]:
        with pytest.raises(InputError, match=message):
            make_heads(tiny_model, output)


def test_a_tuned_linker_carries_heads_that_follow_its_vectors(made, kb, tmp_path):
    labelled = [
        LabelledText(f"球队{word}", (GoldMention(0, 2, id),))
        for word, id in [("夺冠", "ball"), ("涨停", "stock")] * 4
    ]
    linker = Linker(kb, model=made, device="cpu")
    tune_linker(linker, labelled, tmp_path / "tuned", settings=TuningSettings(epochs=3, learning_rate=1e-2))
    tuned = Scorer(tmp_path / "tuned", device="cpu")
    assert Detector(kb, scorer=tuned).detect(TEXT) == [(0, 2), (3, 5)]
    before, after = (read_passages(one, [TEXT], 2)[0] for one in (linker.scorer, tuned))
    wanted = own_head(linker.scorer).probabilities(before)
    carried, copied = (
        np.abs(own_head(one).probabilities(after) - wanted).sum() for one in (tuned, linker.scorer)
    )
    assert carried < copied / 2


def test_a_profile_brings_its_model(folder, kb, tmp_path):
    fit(Linker(kb, model=folder, device="cpu"), [LabelledName("股票队", "stock")], tmp_path / "profile")
    assert Linker(kb, profile=tmp_path / "profile", device="cpu").scorer.checkpoint.folder == folder
    folder.rename(tmp_path / "moved")
    with pytest.raises(ModelError, match="which is not here"):
        Linker(kb, profile=tmp_path / "profile", device="cpu")


@pytest.mark.parametrize(
    ("preset", "profile", "model"),
    [
        ("default", Profile(), READER),
        ("paper", Profile(), BASE_MODEL),
        ("default", Profile(BASE_MODEL, BASE_FINGERPRINT), BASE_MODEL),
        ("fast", Profile("a/copy/that/has/gone", BASE_FINGERPRINT), BASE_MODEL),
    ],
)
def test_which_model_links(preset, profile, model):
    assert models.linking_model(PRESETS[preset], profile) == model


def test_eight_bits_keep_each_row_to_half_a_step(tmp_path):
    random = np.random.default_rng(0)
    matrix = random.standard_normal((5, 40), np.float32) * np.array([[1e-3], [1], [50], [0], [1]], np.float32)
    (tmp_path / "weights").write_bytes(eight_bit_bytes({"matrix": matrix, "bias": matrix[1]}))
    weights = EightBitWeights(tmp_path / "weights")
    assert sorted(weights) == ["bias", "matrix"] and (weights["bias"] == matrix[1]).all()
    assert (np.abs(weights["matrix"] - matrix) <= np.abs(matrix).max(1, keepdims=True) / 253).all()


@pytest.mark.real_model
def test_the_first_link_needs_no_network_torch_or_transformers(tmp_path):
    code = (
        "import sys; from nsp_el import KnowledgeBase, Linker;"
        "print(Linker(KnowledgeBase.starter(), device='cpu').link('李娜夺得法网冠军').mentions[0].entity_id,"
        "*{'torch', 'transformers', 'huggingface_hub'} & set(sys.modules))"
    )
    (tmp_path / READER).mkdir()  # a folder of that name is not the reader
    variables = {**os.environ, "NSP_EL_CACHE": str(tmp_path / "cache")}
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert (run.stdout, run.stderr) == ("li-na-tennis\n", "")
    assert not list((tmp_path / "cache").glob("types-*"))


@pytest.mark.real_model
def test_the_reader_links_alike_in_torch_and_in_int8():
    text = "李娜在武汉演唱了青藏高原，苹果发布了新款电脑，长城汽车的销量大增。"
    exact, quick = (
        Linker(KnowledgeBase.starter(), scorer=Scorer(READER, device="cpu", precision=one))
        .link(text)
        .mentions
        for one in ("fp32", "auto")
    )
    assert [(one.text, one.entity_id) for one in exact] == [(one.text, one.entity_id) for one in quick]
    assert [one.confidence for one in exact] == pytest.approx([one.confidence for one in quick], abs=0.1)


@pytest.mark.real_model
def test_a_task_never_runs_on_the_reader(tiny_model, monkeypatch):
    monkeypatch.setattr(task_model, "BASE_MODEL", str(tiny_model))
    reader = Scorer(READER, device="cpu", precision="auto")
    first, second = (Classifier(["体育", "财经"], scorer=reader).scorer for _ in range(2))
    assert first is second and first.checkpoint.folder == tiny_model
    with pytest.raises(ModelError, match="can only link"):
        Classifier(["体育", "财经"], model=READER, device="cpu")


def test_the_reader_fits_in_the_wheel():
    assert sum(file.stat().st_size for file in (MODELS / "reader").iterdir()) < 55e6
