"""Build the int8 model, once, and check it against fp32. If it is too far off, fp32 runs, with a warning."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from nsp_el.errors import ModelError
from nsp_el.scoring import onnx_graphs
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.devices import cpu_threads
from nsp_el.scoring.eight_bit import EIGHT_BIT_FILE, EightBitWeights
from nsp_el.scoring.onnx_graphs import Bert, Spread
from nsp_el.scoring.onnx_runtime import OnnxRuntime, open_session
from nsp_el.scoring.probes import check_nsp_head, probe_readings
from nsp_el.scoring.reading import Floats, Reading, pair
from nsp_el.scoring.tokenizer import Tokenizer

# Mean error in the margin, in logits. A sound int8 BERT is near 0.2; a saturating one is far above.
_TOLERANCE = 0.75
_MARGINS, _SPREAD = "calibration.margins", "calibration.spread."

logger = logging.getLogger(__name__)


def build(checkpoint: Checkpoint, tokenizer: Tokenizer, folder: Path) -> None:
    """Write the graphs to `folder`: in int8 if that agrees with fp32 on this processor, otherwise in fp32."""
    bert, checks = open_bert(checkpoint), _checks(tokenizer)
    known = bert.weights if _MARGINS in bert.weights else calibrate(bert, tokenizer)
    measured = {
        name.removeprefix(_SPREAD): Spread(*known[name]) for name in known if name.startswith(_SPREAD)
    }
    probed, expected = known[_MARGINS]
    check_nsp_head(checkpoint, probed)
    for spreads in (measured, {}):
        write_graphs(bert, spreads, folder)
        found = np.concatenate([output.margins for output in OnnxRuntime(folder).read(checks, ())])
        error = np.abs(found - expected).mean()
        if error <= _TOLERANCE:
            return
        logger.warning("The int8 model is %.2f logits from fp32 here, so the slower fp32 is used.", error)
    raise ModelError(f"{checkpoint.name} does not run correctly in ONNX Runtime. Use --preset paper.")


def open_bert(checkpoint: Checkpoint) -> Bert:
    """Only transformers knows all the ways in which it has saved weights. Ours need no such help."""
    if (file := checkpoint.files[-1]).name == EIGHT_BIT_FILE:
        return Bert(checkpoint.config, EightBitWeights(file))
    from nsp_el.scoring.torch_runtime import load_bert, own_weights

    bert = load_bert(checkpoint)
    return Bert(bert.config.to_dict(), {name: one.numpy() for name, one in own_weights(bert).items()})


def write_graphs(bert: Bert, spreads: Mapping[str, Spread], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "embeddings.onnx").write_bytes(onnx_graphs.embeddings_graph(bert, half=bool(spreads)))
    (folder / "margin.onnx").write_bytes(onnx_graphs.margin_graph(bert))
    if bert.has_masked_lm:
        (folder / "masked-lm.onnx").write_bytes(onnx_graphs.masked_lm_graph(bert, spreads))
    for index in range(bert.config["num_hidden_layers"]):
        (folder / f"layer-{index:03}.onnx").write_bytes(onnx_graphs.layer_graph(bert, index, spreads))


def calibrate(bert: Bert, tokenizer: Tokenizer) -> dict[str, Floats]:
    """Run the model in fp32, for each large linear layer's `Spread` and the margins that int8 should give.

    Our reader's weights come with these arrays. Only one layer is in memory at a time.
    """
    samples = probe_readings(tokenizer)
    pairs, watched, found = [*samples, *_checks(tokenizer)], len(samples), {}

    def run(graph: bytes, feeds: Sequence[Mapping[str, Any]]) -> list[Floats]:
        session = open_session(graph)
        with ThreadPoolExecutor(cpu_threads()) as pool:
            outputs, *inputs = zip(*pool.map(partial(session.run, None), feeds), strict=True)
        for place, values in zip(session.get_outputs()[1:], inputs, strict=True):
            x = np.concatenate(values[:watched])
            found[_SPREAD + place.name] = np.stack([x.mean(0), np.maximum(x.std(0), 1e-6)])
        return list(outputs)

    parts = ("ids", "segments", "positions")
    states = run(
        onnx_graphs.embeddings_graph(bert),
        [{part: np.array(getattr(one, part), np.int64) for part in parts} for one in pairs],
    )
    layers = range(bert.config["num_hidden_layers"])
    for index in tqdm(layers, desc="Preparing the model (once)", unit="layer", leave=False, disable=None):
        feeds = [
            {"x": x, "rows": np.arange(len(x)), "bias": np.zeros((len(x),) * 2, x.dtype)} for x in states
        ]
        states = run(onnx_graphs.layer_graph(bert, index, None), feeds)
    if bert.has_masked_lm:
        run(onnx_graphs.masked_lm_graph(bert, None), [{"x": x} for x in states[:watched]])
    margins = run(onnx_graphs.margin_graph(bert), [{"x": x[:1]} for x in states])
    return {**found, _MARGINS: np.concatenate(margins).reshape(2, -1)}


def _checks(tokenizer: Tokenizer) -> list[Reading]:
    """The probes with their sentences in reverse order, so that they are not the text that set the scales."""
    middles = [(one.ids, list(one.segments).index(1)) for one in probe_readings(tokenizer)]
    return [pair(tokenizer, ids[middle:-1], ids[1 : middle - 1]) for ids, middle in middles]
