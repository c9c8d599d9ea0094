"""Narrow a BERT's feed-forward layers, which hold two thirds of its weights and take as much of its time."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from training.batch import Packed
from training.objective import embed, ridge

_DAMPING = 0.003
_DROPPED_AT_ONCE = 32


@torch.no_grad()
def narrow(bert: Any, samples: Sequence[Packed], width: int) -> None:
    """Keep `width` neurons in each layer, and refit the projection after them by least squares.

    The layers are taken from the bottom up. Each is fitted to what the whole model had at that point, and so
    makes up for some of the error below it.
    """
    whole = narrowed = [embed(bert, sample) for sample in samples]
    for layer in bert.bert.encoder.layer:
        attended, own = (
            [
                layer.attention(state, attention_mask=sample.attention_bias)[0]
                for state, sample in zip(states, samples, strict=True)
            ]
            for states in (whole, narrowed)
        )
        sums = [state + layer.output.dense(layer.intermediate(state)) for state in attended]
        inputs = _real(own, samples)
        neurons = layer.intermediate(inputs)
        kept = _most_needed(
            neurons, layer.output.dense.weight * layer.output.LayerNorm.weight[:, None], width
        )
        solution = ridge(neurons[:, kept], _real(sums, samples) - inputs, _DAMPING)
        up = layer.intermediate.dense
        layer.intermediate.dense = _linear(up.weight[kept], up.bias[kept])
        layer.output.dense = _linear(solution[:-1].T, solution[-1])
        whole = [layer.output.LayerNorm(state) for state in sums]
        narrowed = [layer.feed_forward_chunk(state) for state in own]
    bert.config.intermediate_size = width


def _most_needed(neurons: Tensor, projection: Tensor, count: int) -> Tensor:
    """Optimal brain surgeon: drop the neurons that the others can best stand in for, a few at a time."""
    centred = neurons - neurons.mean(0)
    gram = (centred.T @ centred).double()
    inverse = torch.linalg.inv(gram + _DAMPING * gram.diag().mean() * torch.eye(len(gram)).to(gram))
    projection, kept = projection.double(), torch.arange(len(gram), device=gram.device)
    while len(kept) > count:
        order = (projection.square().sum(0) / inverse.diag()).argsort()
        dropped, rest = order.tensor_split([min(_DROPPED_AT_ONCE, len(kept) - count)])
        stand_ins = torch.linalg.solve(inverse[dropped][:, dropped], inverse[dropped][:, rest])
        projection = projection[:, rest] - projection[:, dropped] @ stand_ins
        inverse = inverse[rest][:, rest] - inverse[rest][:, dropped] @ stand_ins
        kept = kept[rest]
    return kept.sort().values


def _real(states: Sequence[Tensor], samples: Sequence[Packed]) -> Tensor:
    return torch.cat([state[sample.real] for state, sample in zip(states, samples, strict=True)])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], len(weight), device=weight.device)
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
