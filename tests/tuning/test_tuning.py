import json
import math
import shutil

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file
from transformers import AutoTokenizer, BertForNextSentencePrediction

from nsp_el import (
    Classifier,
    Entity,
    KnowledgeBase,
    Linker,
    Scorer,
    TuningSettings,
    tune_classifier,
)
from nsp_el.cli.main import main
from nsp_el.errors import InputError, NspElError
from nsp_el.scoring.reading import pair
from nsp_el.tuning.batches import Group, plan_epoch
from nsp_el.tuning.learner import Learner
from nsp_el.tuning.settings import ABLATIONS

EXAMPLES = [("球赛", "甲"), ("股票", "乙"), ("足球", "甲"), ("股价", "乙"), ("球队", "甲"), ("炒股", "乙")]


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def tune(tiny_scorer):
    def run(folder, *, scorer=tiny_scorer, overwrite=False, **settings):
        classifier = Classifier(["甲", "乙"], scorer=scorer, preset="paper", template="{label}类")
        chosen = TuningSettings(**{"epochs": 2, "batch_size": 2, "learning_rate": 3e-3, **settings})
        return tune_classifier(
            classifier, EXAMPLES, folder, dev=EXAMPLES, settings=chosen, overwrite=overwrite
        )

    return run


def weights(folder):
    """Under today's names: transformers 5.0 saves a layer norm's as gamma and beta."""
    saved = load_file(folder / "model.safetensors")
    return {name.replace(".gamma", ".weight").replace(".beta", ".bias"): one for name, one in saved.items()}


def differences(one, other):
    first, second = weights(one), weights(other)
    return {name for name in first if not torch.equal(first[name], second[name])}


def configured(model, folder, **changes):
    shutil.copytree(model, folder)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))
    return folder


def test_a_tuned_folder_has_learnt_and_loads_anywhere(tune, make_tiny_bert, tmp_path_factory, tmp_path):
    # The usual tiny model is saturated by its probes, and dropout drowns what so small a model learns.
    changes = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "nsp_el_tuned": True}
    base = configured(make_tiny_bert(steps=0), tmp_path_factory.mktemp("base") / "model", **changes)
    report = tune(tmp_path, scorer=Scorer(base, device="cpu"), epochs=30, batch_size=6)
    assert report.dev_accuracy[0] < report.dev_accuracy[report.best_epoch] == 1
    classifier = Classifier(scorer=Scorer(tmp_path, device="cpu"))
    assert (classifier.labels, classifier.template) == (("甲", "乙"), "{label}类")
    assert [classifier.classify(text).label for text, _ in EXAMPLES] == [label for _, label in EXAMPLES]
    tokens = AutoTokenizer.from_pretrained(tmp_path)("甲类", "NBA球赛", return_tensors="pt")
    is_next, not_next = BertForNextSentencePrediction.from_pretrained(tmp_path)(**tokens).logits[0].tolist()
    assert classifier.scorer.predict([("甲类", "NBA球赛")])[0] == pytest.approx(is_next - not_next, abs=1e-4)


def test_the_best_dev_epoch_is_kept(tune, tmp_path, monkeypatch):
    tune(tmp_path / "one", epochs=1)
    results = iter([(1.0, 0.1), (0.9, 0.2), (0.9, 0.3), (0.5, 0.1)])
    monkeypatch.setattr(Learner, "evaluate", lambda *_: next(results))
    assert tune(tmp_path / "three", epochs=3).best_epoch == 1
    assert not differences(tmp_path / "one", tmp_path / "three")


@pytest.mark.parametrize(("steps", "top_layers"), [(2, None), (3, None), (4, 1)])
def test_a_stopped_run_ends_with_the_same_weights(tune, tmp_path, monkeypatch, steps, top_layers):
    tune(tmp_path / "whole", top_layers=top_layers)
    step, taken = Learner.step, []

    def stopping(*arguments):
        taken.append(1)
        if len(taken) == steps + 1:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Learner, "step", stopping)
    with pytest.raises(KeyboardInterrupt):
        tune(tmp_path / "stopped", top_layers=top_layers, save_every=0)
    with pytest.raises(InputError, match="unfinished run"):
        tune(tmp_path / "stopped", top_layers=top_layers, seed=1)
    assert tune(tmp_path / "stopped", top_layers=top_layers).resumed
    assert len(taken) == 6 + 1
    assert not differences(tmp_path / "whole", tmp_path / "stopped")
    assert not (tmp_path / "stopped" / "unfinished").exists()


def test_a_users_own_folder_called_unfinished_is_not_taken_for_a_run(tune, tmp_path):
    (mine := tmp_path / "unfinished" / "thesis.txt").parent.mkdir()
    mine.write_text("chapter 1")
    with pytest.raises(InputError, match="holds other files"):
        tune(tmp_path, overwrite=True)
    assert mine.read_text() == "chapter 1"


@pytest.mark.parametrize("save_every", [0, 60])
def test_a_full_disk_is_named_while_the_state_or_the_model_is_saved(tune, tmp_path, save_every):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(NspElError, match=r"Cannot write .*free space"):
            tune(tmp_path, epochs=1, save_every=save_every)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_the_light_mode_changes_only_the_top_and_the_head(tune, tiny_model, tmp_path):
    tune(tmp_path, top_layers=1)
    changed = {
        ".".join(name.split(".")[: 4 if "layer" in name else 2]) for name in differences(tiny_model, tmp_path)
    }
    assert changed == {"bert.encoder.layer.1", "bert.pooler", "cls.seq_relationship"}


@pytest.mark.parametrize("top_layers", [1, 2, None])
def test_the_learner_gives_the_models_own_margins(tiny_scorer, top_layers):
    readings = [pair(tiny_scorer.tokenizer, [200] * length, [300]) for length in (1, 7, 3)]
    learner = Learner(tiny_scorer.checkpoint, "cpu", TuningSettings(top_layers=top_layers))
    margins = torch.tensor(tiny_scorer.margins(readings))
    expected = torch.nn.functional.binary_cross_entropy_with_logits(margins, torch.tensor([0.0, 1.0, 0.0]))
    for _ in ("read", "cached"):
        assert learner.evaluate([Group(readings, 1)])[1] == pytest.approx(expected.item(), abs=1e-4)


@pytest.mark.parametrize(("gold", "chance"), [(0, 1 / 4), (None, None)])
def test_centring_makes_the_head_expect_as_many_right_pairs_as_there_are(tiny_scorer, gold, chance):
    readings = [pair(tiny_scorer.tokenizer, [200], [300]) for _ in range(4)]
    learner = Learner(tiny_scorer.checkpoint, "cpu", TuningSettings(top_layers=1))
    learner.centre([Group(readings, gold)])
    unmoved = torch.tensor(tiny_scorer.margins(readings)[0]).sigmoid().item()
    loss = learner.evaluate([Group(readings, None)])[1]
    assert 1 - math.exp(-loss) == pytest.approx(chance or unmoved, abs=1e-3)


def test_each_ablation_and_seed_gives_its_own_model(tune, tmp_path):
    variants = [{}, {"seed": 1}, *({"ablation": name} for name in ABLATIONS)]
    heads = set()
    for number, variant in enumerate(variants):
        tune(tmp_path / str(number), epochs=1, **variant)
        heads.add(weights(tmp_path / str(number))["cls.seq_relationship.weight"].numpy().tobytes())
    assert len(heads) == len(variants)


def test_sampled_negatives_stay_with_their_right_answer():
    groups = [Group([(text, label) for label in range(9)], text) for text in range(6)]
    batches = plan_epoch(groups, TuningSettings(batch_size=2, negatives=3), 1)
    assert [len(batch) for batch in batches] == [2, 2, 2]
    for readings, gold in (group for batch in batches for group in batch):
        text, label = readings[gold]
        assert (label, len(set(readings)), {one for one, _ in readings}) == (text, 4, {text})


def test_decoupled_batches_hold_the_same_pairs_apart():
    groups = [Group([(text, label) for label in range(3)], 0) for text in range(6)]
    batches = plan_epoch(groups, TuningSettings(batch_size=1, ablation="decoupled"), 1)
    assert [len(batch) for batch in batches] == [3] * 6
    assert any(len({readings[0][0] for readings, _ in batch}) > 1 for batch in batches)
    assert all((gold == 0) == (readings[0][1] == 0) for batch in batches for readings, gold in batch)


def test_nothing_is_written_over(tune, tiny_model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder, message in (
        (tmp_path, "other files"),
        (tiny_model, "being tuned"),
        (tmp_path / "notes.txt", "a file"),
    ):
        with pytest.raises(InputError, match=message):
            tune(folder, overwrite=True)
    tune(tmp_path / "model", epochs=1)
    with pytest.raises(InputError, match="--overwrite"):
        tune(tmp_path / "model")
    assert len(tune(tmp_path / "model", overwrite=True).dev_accuracy) == 3


def run(tiny_model, tmp_path, *arguments):
    fixed = [
        "--model",
        tiny_model,
        "--preset",
        "paper",
        "--output",
        tmp_path / "tuned",
        "--epochs",
        1,
        "--json",
    ]
    return CliRunner().invoke(main, ["tune", *map(str, [*arguments, *fixed])])


def test_the_command_tunes_on_a_table(tiny_model, tmp_path):
    table = tmp_path / "train.csv"
    table.write_text(
        "文本,类别\n" + "".join(f"{text},{label}\n" for text, label in EXAMPLES) + "无标签,\n", "utf-8"
    )
    refused = run(tiny_model, tmp_path, table, "--labels", "甲,丙")
    assert "train.csv, line 3: unknown label '乙'" in refused.stderr
    report = json.loads(run(tiny_model, tmp_path, table, "--light", "--top-layers", 1).stdout)
    assert (report["train_examples"], report["dev_examples"]) == (5, 1)
    assert json.loads((tmp_path / "tuned" / "tuning.json").read_text("utf-8"))["settings"]["negatives"] == 3


def test_the_command_tunes_for_linking_from_duel_labels(tiny_model, tmp_path):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb:
        kb.add(Entity(id="1", name="苹果", description="水果"))
        kb.add(Entity(id="2", name="苹果", description="公司"))
    mentions = [{"mention": "苹果", "offset": "1", "kb_id": answer} for answer in ("1", "2", "NIL_Work")]
    train = tmp_path / "train.json"
    train.write_text("\n".join(json.dumps({"text": "吃苹果", "mention_data": [one]}) for one in mentions))
    result = run(tiny_model, tmp_path, train, "--dev", train, "--kb", tmp_path / "kb.db")
    assert json.loads(result.stdout)["train_examples"] == 3
    assert differences(tiny_model, tmp_path / "tuned")
    with KnowledgeBase(tmp_path / "kb.db") as kb:
        (mention,) = Linker(kb, model=tmp_path / "tuned", preset="paper").link("吃苹果", [(1, 3)]).mentions
    assert {candidate.entity_id for candidate in mention.candidates} == {"1", "2"}
