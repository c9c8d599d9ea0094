"""The one scorer under every task."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.errors import InputError
from nsp_el.presets import find_preset
from nsp_el.scoring.checkpoint import find_checkpoint
from nsp_el.scoring.devices import resolve_device
from nsp_el.scoring.heads import Heads, find_heads
from nsp_el.scoring.probes import PROBES, check_nsp_head, probe_readings
from nsp_el.scoring.reading import Floats, Output, Reading, Runtime, depth_needed, pair, share_budget
from nsp_el.scoring.tokenizer import Tokenizer

_FASTEST = {"cpu": "int8", "cuda": "fp16", "mps": "fp32"}


class Scorer:
    """BERT's next-sentence head. Safe to share between threads, linkers and tasks.

    `model` is a Hugging Face name, a folder, or "nsp-el-reader", which a `Linker` runs. The default is
    google-bert/bert-base-chinese. `device` is "auto", "cpu", "cuda", "cuda:N" or "mps".
    `precision` is "fp32", which equals stock transformers, or "auto": int8 on a CPU and fp16 on CUDA.
    """

    def __init__(
        self, model: str | Path | None = None, *, device: str = "auto", precision: str = "fp32"
    ) -> None:
        if precision not in ("fp32", "auto"):
            raise InputError(f"Unknown precision {precision!r}. Use fp32 or auto.")
        self.device, self._asked_precision = resolve_device(device), precision
        self.precision = _FASTEST[self.device.partition(":")[0]] if precision == "auto" else precision
        self.checkpoint = find_checkpoint(model or BASE_MODEL)
        self.tokenizer = Tokenizer(self.checkpoint.vocabulary)
        self.knows_chinese = self.tokenizer.covers("".join(map("".join, PROBES[0])))
        self.depth: int = self.checkpoint.config["num_hidden_layers"]
        self.max_tokens: int = self.checkpoint.config["max_position_embeddings"]
        self.tokens_read = 0.0  # for benchmarks; a token that stops halfway up the model counts half
        self._runtime: Runtime
        if self.precision == "int8":
            from nsp_el.scoring.onnx_runtime import open_quantised

            runtime = open_quantised(self.checkpoint, self.tokenizer)
            self._runtime, self.has_masked_lm = runtime, runtime.has_masked_lm
        else:
            from nsp_el.scoring.torch_runtime import TorchRuntime, load_bert

            bert = load_bert(self.checkpoint)
            self._runtime = TorchRuntime(bert, self.device, half=self.precision == "fp16")
            self.has_masked_lm = bert.has_masked_lm
            check_nsp_head(self.checkpoint, self.margins(probe_readings(self.tokenizer)))
            self.tokens_read = 0.0

    @classmethod
    def for_preset(cls, preset: str, model: str | Path | None = None, *, device: str = "auto") -> "Scorer":
        """The `model` on `device`: in fp32 if the `preset` is "paper", and else in the fastest precision."""
        return cls(model, device=device, precision="fp32" if find_preset(preset).recipe else "auto")

    @cached_property
    def heads(self) -> Mapping[str, Heads]:
        """Internal: what the model's folder holds for linking, by preset. A bare BERT has nothing."""
        return find_heads(self.checkpoint)

    def predict(self, pairs: Iterable[tuple[str, str]], *, max_tokens: int = 128) -> Floats:
        """The margin logit[IsNext] - logit[NotNext] of each of the `pairs`, cut to `max_tokens`."""
        budget = max(2, min(max_tokens, self.max_tokens) - 3)
        readings = []
        for texts in pairs:
            first, second = map(self.tokenizer.encode, texts)
            kept_first, kept_second = share_budget(len(first), len(second), budget)
            readings.append(pair(self.tokenizer, first[:kept_first], second[:kept_second]))
        return self.margins(readings)

    def margins(self, readings: Sequence[Reading]) -> Floats:
        """Internal: the margins of all the heads of the `readings`, in order."""
        return np.concatenate([np.zeros(0, np.float32), *(output.margins for output in self.read(readings))])

    def read(self, readings: Sequence[Reading], layers: Sequence[int] = ()) -> list[Output]:
        """Internal: margins, masked-LM predictions, and span vectors from `layers`, for the `readings`."""
        self.tokens_read += (
            sum(len(r.ids) * depth_needed(r, layers, self.depth) for r in readings) / self.depth
        )
        return self._runtime.read(readings, layers)

    def layer_at(self, height: float) -> int:
        """The layer at `height`, a share of the model's depth, which carries over to other sizes."""
        return max(1, round(height * self.depth))

    def __reduce__(self) -> tuple[Any, ...]:
        name = self.checkpoint.name
        model = str(self.checkpoint.folder.absolute()) if name != READER and Path(name).is_dir() else name
        return _reloaded, (model, self.checkpoint.fingerprint, self.device, self._asked_precision)


@lru_cache(maxsize=1)
def _reloaded(model: str, fingerprint: str, device: str, precision: str) -> Scorer:
    """A pool pickles its linker again for every task, and the model should load once in each process."""
    return Scorer(model, device=device, precision=precision)
