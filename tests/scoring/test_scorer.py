import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BertForPreTraining, BertModel

from nsp_el import Scorer
from nsp_el.errors import InputError, ModelError
from nsp_el.scoring import onnx_build, onnx_graphs
from nsp_el.scoring.onnx_runtime import OnnxRuntime
from nsp_el.scoring.reading import fan, pair, share_budget, single
from nsp_el.scoring.torch_runtime import TorchRuntime, load_bert

PAIRS = [("李娜夺得法网冠军上文中李娜是指", "网球运动员"), ("苹果", "一种很常见的水果，可以生吃"), ("", "空")]


def readings_of(tokenizer):
    pairs = [pair(tokenizer, *map(tokenizer.encode, texts)) for texts in PAIRS]
    return [replace(reading, spans=[(1, 3)], masks=[2]) for reading in pairs]


def stock_outputs(bert, readings, padded):
    width = max(len(reading.ids) for reading in readings)
    for reading in readings:
        padding = [0] * (width - len(reading.ids) if padded else 0)
        with torch.inference_mode():
            yield bert(
                input_ids=torch.tensor([[*reading.ids, *padding]]),
                token_type_ids=torch.tensor([[*reading.segments, *padding]]),
                attention_mask=torch.tensor([[1] * len(reading.ids) + padding]),
                output_hidden_states=True,
            )


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("model", ["tiny", pytest.param("real", marks=pytest.mark.real_model)])
def test_both_runtimes_equal_stock_transformers_in_fp32(model, padded, tiny_model, tmp_path):
    scorer = Scorer(tiny_model if model == "tiny" else None, device="cpu")
    onnx_build.write_graphs(onnx_build.open_bert(scorer.checkpoint), {}, tmp_path)
    readings = readings_of(scorer.tokenizer)
    expected = list(
        stock_outputs(BertForPreTraining.from_pretrained(scorer.checkpoint.folder), readings, padded)
    )
    for runtime in (scorer, OnnxRuntime(tmp_path)):
        for output, stock in zip(runtime.read(readings, (1, scorer.depth)), expected, strict=True):
            is_next, not_next = stock.seq_relationship_logits[0]
            assert output.margins[0] == pytest.approx(float(is_next - not_next), abs=1e-3)
            for column, layer in enumerate((1, -1)):
                assert np.allclose(
                    output.vectors[0, column], stock.hidden_states[layer][0, 1:3].mean(0), atol=1e-3
                )
            assert np.allclose(output.log_probs[0], stock.prediction_logits[0, 2].log_softmax(-1), atol=1e-3)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_options_in_a_fan_do_not_see_each_other(tiny_model, precision):
    scorer = Scorer(tiny_model, device="cpu", precision=precision)
    first, *options = map(scorer.tokenizer.encode, ["我买了苹果", "水果", "美国的科技公司"])
    together = scorer.margins([fan(scorer.tokenizer, first, options)])
    apart = scorer.margins([fan(scorer.tokenizer, first, [option]) for option in options])
    assert together == pytest.approx(apart, abs=1e-4 if precision == "fp32" else 0.05)
    assert together[0] != pytest.approx(together[1], abs=1e-3)


def test_int8_is_close_to_fp32_and_ignores_batching(tiny_model, tiny_scorer):
    scorer = Scorer(tiny_model, device="cpu", precision="auto")
    margins = scorer.predict(PAIRS)
    assert margins == pytest.approx(tiny_scorer.predict(PAIRS), abs=0.3)
    assert margins.tolist() == [scorer.predict([one])[0] for one in PAIRS]


def test_int8_that_disagrees_with_fp32_is_replaced_by_fp32(tiny_scorer, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(onnx_graphs, "_WEIGHT_LIMIT", 100_000)  # overflows, as a saturating kernel would
    onnx_build.build(tiny_scorer.checkpoint, tiny_scorer.tokenizer, tmp_path)
    readings = readings_of(tiny_scorer.tokenizer)
    margins = [output.margins[0] for output in OnnxRuntime(tmp_path).read(readings, (1,))]
    assert margins == pytest.approx(tiny_scorer.predict(PAIRS), abs=1e-3)
    assert "fp32 is used" in caplog.text


def test_two_processes_can_build_at_once_and_a_built_model_needs_no_torch(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("NSP_EL_CACHE", str(tmp_path))
    code = (
        "import sys; from nsp_el import Scorer; scorer = Scorer(sys.argv[1], device='cpu', precision='auto');"
        "print(scorer.predict([('苹果', '水果')])[0], 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", code, tiny_model]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    margins, used_torch = zip(*(run.communicate()[0].split() for run in runs), strict=True)
    assert margins[0] == margins[1]
    assert sorted(used_torch) == ["False", "True"]


def test_batches_shrink_when_memory_runs_out(tiny_scorer, monkeypatch):
    runtime = TorchRuntime(load_bert(tiny_scorer.checkpoint), "cpu")
    read_batch, room = runtime._read_batch, [1]

    def cramped(readings, layers):
        if len(readings) > room[0]:
            raise torch.OutOfMemoryError
        return read_batch(readings, layers)

    monkeypatch.setattr(runtime, "_read_batch", cramped)
    readings = readings_of(tiny_scorer.tokenizer)
    margins = [output.margins[0] for output in runtime.read(readings, ())]
    assert margins == pytest.approx(tiny_scorer.predict(PAIRS), abs=1e-4)
    room[0] = 0
    with pytest.raises(ModelError, match="out of memory"):
        runtime.read(readings, ())


def test_text_never_becomes_a_special_token(tiny_scorer):
    tokenizer = tiny_scorer.tokenizer
    assert not {tokenizer.sep, tokenizer.cls, tokenizer.mask} & set(tokenizer.encode("甲[SEP][CLS][MASK]乙"))


def test_case_width_script_and_quotes_are_not_unknown(tiny_scorer):
    tokenizer = tiny_scorer.tokenizer
    assert tokenizer.encode(tokenizer.tidy("“ＮＢＡ”臺北")) == tokenizer.encode("「nba」台北")
    assert tokenizer.unknown not in tokenizer.encode("iPhone")


def test_a_vector_can_stop_halfway(tiny_scorer):
    before = tiny_scorer.tokens_read
    (output,) = tiny_scorer.read([single(tiny_scorer.tokenizer, [9, 10], spans=[(0, 2)])], (1,))
    assert output.vectors.shape == (1, 1, 32)
    assert tiny_scorer.tokens_read - before == 2


@settings(derandomize=True)
@given(st.integers(0, 600), st.integers(0, 600), st.integers(2, 509))
def test_a_shared_budget_is_kept_and_used(first, second, budget):
    kept_first, kept_second = share_budget(first, second, budget)
    assert kept_first + kept_second == min(first + second, budget)
    assert min(first, budget // 2) <= kept_first <= first
    assert min(second, budget // 2) <= kept_second <= second


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_an_untrained_head_is_refused(make_tiny_bert, precision):
    with pytest.raises(ModelError, match="no working next-sentence head"):
        Scorer(make_tiny_bert(steps=0), device="cpu", precision=precision)


def test_a_model_saved_without_the_head_is_refused(tiny_model, tmp_path):
    BertModel.from_pretrained(tiny_model).save_pretrained(tmp_path)
    shutil.copy(tiny_model / "vocab.txt", tmp_path)
    with pytest.raises(ModelError, match="saved without a next-sentence head"):
        Scorer(tmp_path)


def test_another_architecture_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "roberta"}')
    with pytest.raises(ModelError, match="is a roberta model"):
        Scorer(tmp_path)


def test_a_failed_download_gets_a_plain_message(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="could not be downloaded"):
        Scorer("nobody/no-such-model")


def test_unknown_and_absent_devices_are_named(tiny_model):
    with pytest.raises(InputError, match="Unknown device 'gpu'"):
        Scorer(tiny_model, device="gpu")
    with pytest.raises(ModelError, match="no cuda:99 device"):
        Scorer(tiny_model, device="cuda:99")


FORKING = """
import multiprocessing, sys, torch
from nsp_el import Scorer
torch.set_num_threads(2)
scorers = [Scorer(sys.argv[1], device="cpu", precision=precision) for precision in ("fp32", "auto")]
def margins():
    return [round(float(scorer.predict([("苹果" * 30, "水果" * 30)] * 8)[0]), 3) for scorer in scorers]
expected = margins()
with multiprocessing.get_context("fork").Pool(1) as pool:
    found = pool.apply_async(margins).get(60)
assert torch.allclose(torch.tensor(found), torch.tensor(expected), atol=0.01)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forking after torch has run is safe only on Linux")
def test_a_forked_child_can_use_its_parents_scorers(tiny_model):
    subprocess.run([sys.executable, "-c", FORKING, tiny_model], check=True)
