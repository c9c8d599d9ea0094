"""Write a BERT as small ONNX graphs, one for each layer, with int8 matrix products.

Separate graphs let a reading stop halfway up, and let the last layer skip unwanted tokens.

Plain dynamic int8 changes a quarter of BERT's answers, because a few channels and a few tokens are
far larger than the rest. Here each input is centred and evened out by channel (the inverse goes into
the weights), and the feed-forward activations are scaled token by token as well. Weights use 7 bits,
since AVX2 without VNNI adds pairs of 8-bit products in 16 bits and would saturate.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from nsp_el.errors import ModelError
from nsp_el.scoring.reading import Floats

_CONTRIB = "com.microsoft"
_WEIGHT_LIMIT = 63
_SMOOTHING = 0.4  # the share of the unevenness that moves from the input to the weights
_ACTIVATIONS = {"gelu": ("Gelu", _CONTRIB), "gelu_new": ("FastGelu", _CONTRIB), "relu": ("Relu", "")}


@dataclass(frozen=True)
class Spread:
    """Each channel's mean and deviation at a linear layer's input, on sample text."""

    mean: Floats
    deviation: Floats


@dataclass(frozen=True)
class Bert:
    """A model's `config`, and its `weights` under transformers' names."""

    config: Mapping[str, Any]
    weights: Mapping[str, Floats]

    @property
    def has_masked_lm(self) -> bool:
        return "cls.predictions.transform.dense.weight" in self.weights


class _Graph:
    """With no `spreads` it computes in fp32. With None, it also puts out each linear layer's input."""

    def __init__(self, bert: Bert, spreads: Mapping[str, Spread] | None, prefix: str) -> None:
        self._bert, self._spreads, self._prefix = bert, spreads, prefix
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._watched: list[str] = []

    def weight(self, name: str) -> Floats:
        return self._bert.weights[self._prefix + name]

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. A string is an earlier value's name; anything else becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, x: str, *layers: str, by_token: bool = False) -> list[str]:
        """Apply linear layers that share an input: in int8 if its spread is known, otherwise in fp32."""
        parameters = [(self.weight(f"{name}.weight").T, self.weight(f"{name}.bias")) for name in layers]
        key = self._prefix + layers[0]
        if self._spreads is None:
            self._nodes.append(helper.make_node("Identity", [x], [key]))
            self._watched.append(key)
        spread = (self._spreads or {}).get(key)
        if spread is None:
            return [self.op("Add", self.op("MatMul", x, weight), bias) for weight, bias in parameters]
        weight_size = np.sqrt(np.mean([np.square(weight).mean(1) for weight, _ in parameters], 0))
        deviation = spread.deviation + 0.02 * spread.deviation.mean()
        smoothing = deviation**_SMOOTHING / (weight_size + 1e-6) ** (1 - _SMOOTHING)
        x = self.op("Mul", self.op("Sub", x, spread.mean), 1 / smoothing)
        if by_token:
            peak = self.op("Add", self.op("ReduceMax", self.op("Abs", x), [1]), np.float32(1e-6))
            x = self.op("Div", x, peak)
        outputs = []
        for weight, bias in parameters:
            smoothed = weight * smoothing[:, None]
            step = np.abs(smoothed).max(0) / _WEIGHT_LIMIT + np.float32(1e-12)
            inputs = x, np.round(smoothed / step).astype(np.int8), step, np.zeros(len(step), np.int8)
            shift = bias + spread.mean @ weight
            if by_token:
                product = self.op("DynamicQuantizeMatMul", *inputs, domain=_CONTRIB)
                outputs.append(self.op("Add", self.op("Mul", product, peak), shift))
            else:
                outputs.append(self.op("DynamicQuantizeMatMul", *inputs, shift, domain=_CONTRIB))
        return outputs

    def normalise(self, x: str, layer: str) -> str:
        scale, bias = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        epsilon = self._bert.config.get("layer_norm_eps", 1e-12)
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def activate(self, x: str) -> str:
        if (name := self._bert.config.get("hidden_act", "gelu")) not in _ACTIVATIONS:
            raise ModelError(f"The activation {name} runs only with --preset paper or a GPU.")
        kind, domain = _ACTIVATIONS[name]
        return self.op(kind, x, domain=domain)

    def finish(self, output: str, **inputs: tuple[int, int]) -> bytes:
        """Serialise the graph. Each input is given as its element type and rank."""
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [
                helper.make_tensor_value_info(name, kind, [None] * rank)
                for name, (kind, rank) in inputs.items()
            ],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
                for name in (output, *self._watched)
            ],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


_MATRIX, _INDICES = (TensorProto.FLOAT, 2), (TensorProto.INT64, 1)


def embeddings_graph(bert: Bert, *, half: bool = False) -> bytes:
    """`half` keeps the table of words in half precision, which saves memory."""
    graph = _Graph(bert, {}, "bert.embeddings.")
    table = graph.weight("word_embeddings.weight").astype(np.float16 if half else np.float32)
    x = graph.op(
        "Sum",
        graph.op("Cast", graph.op("Gather", table, "ids"), to=TensorProto.FLOAT),
        graph.op("Gather", graph.weight("token_type_embeddings.weight"), "segments"),
        graph.op("Gather", graph.weight("position_embeddings.weight"), "positions"),
    )
    return graph.finish(graph.normalise(x, "LayerNorm"), ids=_INDICES, segments=_INDICES, positions=_INDICES)


def layer_graph(bert: Bert, index: int, spreads: Mapping[str, Spread] | None) -> bytes:
    """One layer's output for the tokens in `rows`, which attend to all of `x` through `bias`."""
    graph = _Graph(bert, spreads, f"bert.encoder.layer.{index}.")
    heads = bert.config["num_attention_heads"]
    head_size = bert.config["hidden_size"] // heads

    def by_head(x: str, order: list[int]) -> str:
        return graph.op("Transpose", graph.op("Reshape", x, [0, heads, head_size]), perm=order)

    kept = graph.op("Gather", "x", "rows")
    (query,) = graph.linear(kept, "attention.self.query")
    key, value = graph.linear("x", "attention.self.key", "attention.self.value")
    query = graph.op("Mul", query, np.float32(head_size**-0.5))
    scores = graph.op("MatMul", by_head(query, [1, 0, 2]), by_head(key, [1, 2, 0]))
    weights = graph.op("Softmax", graph.op("Add", scores, "bias"))
    mixed = graph.op("Transpose", graph.op("MatMul", weights, by_head(value, [1, 0, 2])), perm=[1, 0, 2])
    (update,) = graph.linear(graph.op("Reshape", mixed, [0, -1]), "attention.output.dense")
    x = graph.normalise(graph.op("Add", update, kept), "attention.output.LayerNorm")
    (wide,) = graph.linear(x, "intermediate.dense")
    (update,) = graph.linear(graph.activate(wide), "output.dense", by_token=True)
    x = graph.normalise(graph.op("Add", update, x), "output.LayerNorm")
    return graph.finish(x, x=_MATRIX, rows=_INDICES, bias=_MATRIX)


def margin_graph(bert: Bert) -> bytes:
    graph = _Graph(bert, {}, "")
    (pooled,) = graph.linear("x", "bert.pooler.dense")
    (logits,) = graph.linear(graph.op("Tanh", pooled), "cls.seq_relationship")
    return graph.finish(graph.op("MatMul", logits, np.array([1, -1], np.float32)), x=_MATRIX)


def masked_lm_graph(bert: Bert, spreads: Mapping[str, Spread] | None) -> bytes:
    graph = _Graph(bert, spreads, "cls.predictions.")
    (x,) = graph.linear("x", "transform.dense")
    (logits,) = graph.linear(graph.normalise(graph.activate(x), "transform.LayerNorm"), "decoder")
    return graph.finish(graph.op("LogSoftmax", logits), x=_MATRIX)
