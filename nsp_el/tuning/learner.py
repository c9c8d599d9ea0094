"""The model being tuned: its trainable weights, its loss and one step of Adam."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from scipy.optimize import brentq
from torch.nn import functional

from nsp_el.errors import InputError
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.reading import Reading
from nsp_el.scoring.torch_runtime import collate, hidden_states, load_bert, margins
from nsp_el.tuning.batches import Group, pack, separate
from nsp_el.tuning.settings import TuningSettings

_PART_TOKENS = {"cpu": 1024, "mps": 2048, "cuda": 8192}
_FROZEN_CACHE_BYTES = 2**30


class Learner:
    def __init__(self, checkpoint: Checkpoint, device: str, settings: TuningSettings) -> None:
        self._settings, self._device = settings, torch.device(device)
        self.bert = load_bert(checkpoint)
        layers = self.bert.bert.encoder.layer
        if (settings.top_layers or 0) > len(layers):
            raise InputError(f"--top-layers is {settings.top_layers}, but the model has {len(layers)}.")
        self._frozen_depth = len(layers) - (settings.top_layers or len(layers))
        head = [self.bert.bert.pooler.dense, self.bert.cls.seq_relationship]
        torch.manual_seed(settings.seed)
        for linear in {"fresh-head": head, "linear-head": head[1:]}.get(settings.ablation or "", []):
            torch.nn.init.normal_(linear.weight, std=self.bert.config.initializer_range)
            torch.nn.init.zeros_(linear.bias)
        self.bert.to(self._device).requires_grad_(False)
        embeddings = [] if self._frozen_depth else [self.bert.bert.embeddings]
        self.trained = torch.nn.ModuleList([*embeddings, *layers[self._frozen_depth :], *head])
        weights = self.trained.requires_grad_().parameters()
        self.optimiser = torch.optim.Adam(weights, lr=settings.rate, fused=self._device.type == "cpu")
        # The frozen layers give a pair the same states in every epoch, so they read it only once.
        self._frozen_states: dict[int, torch.Tensor] = {}
        self._cached_bytes = 0

    def step(self, batch: Sequence[Group], seed: int) -> float:
        """Learn from one batch, and return its loss."""
        torch.manual_seed(seed)  # for dropout
        self.trained.train()
        self.optimiser.zero_grad()
        softmax = self._settings.uses_softmax
        units = [group for group in batch if group.gold is not None] if softmax else list(separate(batch))
        total = 0.0
        for part in pack(units, _PART_TOKENS[self._device.type]):
            scores = self._margins([reading for group in part for reading in group.readings])
            loss = (_softmax_loss if softmax else _binary_loss)(scores, part) / len(units)
            loss.backward()
            total += loss.item()
        self.optimiser.step()
        return total

    def centre(self, groups: Sequence[Group]) -> None:
        """Shift the head's bias until it expects as many right pairs among these as there are.

        The pretrained head says yes to nearly every pair. Left so, the first steps go on lowering
        all the margins, and spoil their order on the way.
        """
        scores = torch.cat(self._score(groups))
        right = sum(group.gold is not None for group in groups)
        if 0 < right < len(scores):
            reach = scores.abs().max().item() + 20
            shift = brentq(lambda by: (scores + by).sigmoid().sum().item() - right, -reach, reach)
            self.bert.cls.seq_relationship.bias.data[0] += shift

    def evaluate(self, groups: Sequence[Group]) -> tuple[float, float]:
        """Accuracy and loss. A group with no right candidate is right when every margin is below 0."""
        rows = self._score(groups)
        right = sum(
            bool(row.max() < 0 if gold is None else row.argmax() == gold)
            for row, (_, gold) in zip(rows, groups, strict=True)
        )
        scores = torch.cat(rows)
        return right / len(groups), _binary_loss(scores, groups).item() / len(scores)

    @torch.no_grad()
    def _score(self, groups: Sequence[Group]) -> list[torch.Tensor]:
        self.trained.eval()
        found: dict[int, float] = {}
        for part in pack(separate(groups), _PART_TOKENS[self._device.type]):
            readings = [group.readings[0] for group in part]
            found.update(zip(map(id, readings), self._margins(readings).tolist(), strict=True))
        return [torch.tensor([found[id(reading)] for reading in group.readings]) for group in groups]

    def _margins(self, readings: Sequence[Reading]) -> torch.Tensor:
        *layers, last = self.bert.bert.encoder.layer[self._frozen_depth :]
        if self._frozen_depth:
            state = torch.nn.utils.rnn.pad_sequence(self._below(readings), batch_first=True)
        else:
            (state,) = hidden_states(self.bert, collate(readings, self._device), 0)
        lengths = torch.tensor([len(reading.ids) for reading in readings], device=self._device)
        real = torch.arange(state.shape[1], device=self._device) < lengths[:, None, None, None]
        bias = torch.where(real, 0.0, -torch.inf)
        for layer in layers:
            state = layer(state, attention_mask=bias)
        return margins(self.bert, _first_token(last, state, bias))

    @torch.no_grad()
    def _below(self, readings: Sequence[Reading]) -> list[torch.Tensor]:
        """The frozen layers' output for each reading. The caller keeps readings alive, so ids are keys."""
        states = {id(r): self._frozen_states[id(r)] for r in readings if id(r) in self._frozen_states}
        if new := [reading for reading in readings if id(reading) not in states]:
            padded = hidden_states(self.bert, collate(new, self._device), self._frozen_depth)[-1]
            for reading, row in zip(new, padded, strict=True):
                state = states[id(reading)] = row[: len(reading.ids)].clone()
                if self._cached_bytes + state.nbytes <= _FROZEN_CACHE_BYTES:
                    self._frozen_states[id(reading)] = state
                    self._cached_bytes += state.nbytes
        return [states[id(reading)] for reading in readings]


def _first_token(layer: Any, state: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """A layer's output at [CLS] alone, which is all that the head reads, for a sixth of the work."""
    attention, first = layer.attention.self, state[:, :1]
    query, key, value = (
        projected.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)
        for projected in (attention.query(first), attention.key(state), attention.value(state))
    )
    dropout = attention.dropout.p if layer.training else 0.0
    seen = functional.scaled_dot_product_attention(query, key, value, bias, dropout)
    output: torch.Tensor = layer.feed_forward_chunk(layer.attention.output(seen.flatten(1), first[:, 0]))
    return output


def _binary_loss(scores: torch.Tensor, groups: Sequence[Group]) -> torch.Tensor:
    truth = chain.from_iterable((at == gold for at in range(len(readings))) for readings, gold in groups)
    return functional.binary_cross_entropy_with_logits(scores, scores.new_tensor([*truth]), reduction="sum")


def _softmax_loss(scores: torch.Tensor, groups: Sequence[Group]) -> torch.Tensor:
    rows = scores.split([len(group.readings) for group in groups])
    losses = [-row.log_softmax(0)[gold] for row, (_, gold) in zip(rows, groups, strict=True)]
    return torch.stack(losses).sum()
