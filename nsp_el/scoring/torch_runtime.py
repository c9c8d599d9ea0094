"""Run a transformers BERT on the CPU, CUDA or MPS, in batches of similar length."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from transformers import BertConfig, BertForPreTraining
from transformers.utils import logging as transformers_logging

from nsp_el.errors import ModelError
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.eight_bit import EIGHT_BIT_FILE, EightBitWeights
from nsp_el.scoring.reading import Output, Reading, depth_needed

_BATCH_TOKENS = {"cpu": 768, "mps": 8192, "cuda": 65536}
_PADDING_BRANCH = -1

# OpenMP's threads do not survive a fork, and a child that handed them work would wait for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def quiet_transformers() -> Iterator[None]:
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


def load_bert(checkpoint: Checkpoint) -> Any:
    """The model with both pretraining heads, in fp32. One without next-sentence weights is refused."""
    source: dict[str, Any] = {"pretrained_model_name_or_path": checkpoint.folder}
    if (file := checkpoint.files[-1]).name == EIGHT_BIT_FILE:
        weights = {name: torch.from_numpy(array) for name, array in EightBitWeights(file).items()}
        config = BertConfig.from_dict(checkpoint.config)
        source = {"pretrained_model_name_or_path": None, "config": config, "state_dict": weights}
    try:
        with quiet_transformers():
            loaded: Any = BertForPreTraining.from_pretrained(
                **source, dtype=torch.float32, output_loading_info=True
            )
    except Exception as error:  # safetensors, pickle and torch each have their own errors
        raise ModelError(
            f"{checkpoint.name} cannot be loaded ({error}). Download or save it again."
        ) from error
    bert, report = loaded
    missing = report["missing_keys"]
    if any(key.startswith(("cls.seq_relationship", "bert.pooler")) for key in missing):
        raise ModelError(
            f"{checkpoint.name} was saved without a next-sentence head. "
            "Choose a BERT that was pretrained with one, such as google-bert/bert-base-chinese."
        )
    bert.has_masked_lm = not any(key.startswith("cls.predictions.transform") for key in missing)
    return bert.eval()


def own_weights(bert: Any) -> dict[str, torch.Tensor]:
    """Without the random masked-LM head that loading gives to a model which has none."""
    dropped = () if bert.has_masked_lm else ("cls.predictions",)
    return {name: value for name, value in bert.state_dict().items() if not name.startswith(dropped)}


def collate(readings: Sequence[Reading], device: torch.device) -> torch.Tensor:
    """Ids, segments, positions and branches as one padded [4, batch, length] tensor."""
    batch = np.zeros((4, len(readings), max(len(reading.ids) for reading in readings)), dtype=np.int64)
    batch[3] = _PADDING_BRANCH
    for row, reading in enumerate(readings):
        batch[:, row, : len(reading.ids)] = reading.ids, reading.segments, reading.positions, reading.branches
    return torch.from_numpy(batch).to(device)


def hidden_states(bert: Any, batch: torch.Tensor, depth: int) -> list[torch.Tensor]:
    """The embeddings and the output of each layer up to `depth`. Gradients flow, for tuning."""
    ids, segments, positions, branches = batch
    seen, seeing = branches[:, None, None, :], branches[:, None, :, None]
    states = [bert.bert.embeddings(input_ids=ids, token_type_ids=segments, position_ids=positions)]
    bias = torch.where((seen == 0) | (seen == seeing), 0.0, -torch.inf).to(states[0].dtype)
    for layer in bert.bert.encoder.layer[:depth]:
        states.append(layer(states[-1], attention_mask=bias))
    return states


def margins(bert: Any, heads: torch.Tensor) -> torch.Tensor:
    """logit[IsNext] - logit[NotNext], from the last layer's [CLS] vectors."""
    logits = bert.cls.seq_relationship(bert.bert.pooler(heads[:, None])).float()
    return logits[:, 0] - logits[:, 1]


class TorchRuntime:
    def __init__(self, bert: Any, device: str, *, half: bool = False) -> None:
        self.device = torch.device(device)
        self.bert = bert.to(self.device, torch.float16 if half else torch.float32)
        self.batch_tokens = _BATCH_TOKENS[self.device.type]

    def read(self, readings: Sequence[Reading], layers: Sequence[int]) -> list[Output]:
        waiting = sorted(range(len(readings)), key=lambda index: -len(readings[index].ids))
        outputs: dict[int, Output] = {}
        while len(outputs) < len(waiting):
            start = len(outputs)
            longest = len(readings[waiting[start]].ids)
            chosen = waiting[start : start + max(1, self.batch_tokens // longest)]
            try:
                batch = self._read_batch([readings[index] for index in chosen], layers)
            except torch.OutOfMemoryError as error:
                if len(chosen) == 1:
                    raise ModelError(
                        f"{self.device} is out of memory. Free it, or use --device cpu."
                    ) from error
                self.batch_tokens = len(chosen) * longest // 2
            else:
                outputs.update(zip(chosen, batch, strict=True))
        return [outputs[index] for index in range(len(readings))]

    @torch.inference_mode()
    def _read_batch(self, readings: Sequence[Reading], layers: Sequence[int]) -> list[Output]:
        depth = max(depth_needed(reading, layers, self.bert.config.num_hidden_layers) for reading in readings)
        states = hidden_states(self.bert, collate(readings, self.device), depth)
        heads, masks = [r.heads for r in readings], [r.masks for r in readings]
        scores = margins(self.bert, self._pick(states[-1], heads))
        log_probs = self.bert.cls.predictions(self._pick(states[-1], masks)).float().log_softmax(-1)
        spans = [reading.spans for reading in readings]
        vectors = self._average([states[layer] for layer in layers], spans, states[0])
        parts = (_split(scores, heads), _split(vectors, spans), _split(log_probs, masks))
        return [Output(*part) for part in zip(*parts, strict=True)]

    def _pick(self, state: torch.Tensor, tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        flat = [row * state.shape[1] + token for row, chosen in enumerate(tokens) for token in chosen]
        return state.flatten(0, 1)[torch.tensor(flat, dtype=torch.int64, device=self.device)]

    def _average(
        self, states: list[torch.Tensor], spans: Sequence[Sequence[tuple[int, int]]], like: torch.Tensor
    ) -> torch.Tensor:
        bounds = [(row, start, end) for row, chosen in enumerate(spans) for start, end in chosen]
        vectors = like.new_zeros((len(bounds), len(states), like.shape[-1]), dtype=torch.float32)
        if bounds:
            rows, starts, ends = torch.tensor(bounds, device=self.device).T
            for column, state in enumerate(states):
                totals = torch.nn.functional.pad(state.float().cumsum(1), (0, 0, 1, 0))
                vectors[:, column] = (totals[rows, ends] - totals[rows, starts]) / (ends - starts)[:, None]
        return vectors


def _split(values: torch.Tensor, groups: Sequence[Sequence[Any]]) -> list[Any]:
    return np.split(values.cpu().numpy(), np.cumsum([len(group) for group in groups])[:-1])
