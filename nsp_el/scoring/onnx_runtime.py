"""The CPU's fast path: the cached int8 graphs in ONNX Runtime, with no padding and no torch."""

import platform
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from nsp_el.cache import build_once, digest
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.devices import cpu_threads
from nsp_el.scoring.reading import Floats, Output, Reading, depth_needed
from nsp_el.scoring.tokenizer import Tokenizer

_GRAPH_VERSION = "3"  # raise it when onnx_graphs.py or onnx_build.py writes something different
_GROUP_TOKENS = 128
_UNSEEN = np.float32(-1e9)


def open_quantised(checkpoint: Checkpoint, tokenizer: Tokenizer) -> "OnnxRuntime":
    def build(folder: Path) -> None:
        from nsp_el.scoring import onnx_build

        onnx_build.build(checkpoint, tokenizer, folder)

    key = digest(
        checkpoint.fingerprint,
        str(checkpoint.config),
        _GRAPH_VERSION,
        onnxruntime.__version__,
        platform.machine(),
    )
    return OnnxRuntime(build_once(f"model-{key}", build))


class OnnxRuntime:
    """Each core takes whole readings, so a result never depends on what it is batched with."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.has_masked_lm = (folder / "masked-lm.onnx").exists()
        paths = [folder / "embeddings.onnx", folder / "margin.onnx", *sorted(folder.glob("layer-*.onnx"))]
        self._embeddings, self._margin, *self._layers = map(open_session, paths)

    @cached_property
    def _masked_lm(self) -> Any:
        return open_session(self._folder / "masked-lm.onnx")

    def read(self, readings: Sequence[Reading], layers: Sequence[int]) -> list[Output]:
        threads = cpu_threads()
        # Small groups when there is little to read, so that every core gets some.
        size = min(_GROUP_TOKENS, sum(len(reading.ids) for reading in readings) / (4 * threads))
        groups: list[list[int]] = []
        filled = size
        for index in sorted(range(len(readings)), key=lambda index: -len(readings[index].ids)):
            if filled >= size:
                groups.append([])
                filled = 0
            groups[-1].append(index)
            filled += len(readings[index].ids)
        outputs: dict[int, Output] = {}
        with ThreadPoolExecutor(threads) as pool:  # not kept, because threads do not survive a fork
            done = pool.map(lambda group: self._read_group([readings[i] for i in group], layers), groups)
            for group, results in zip(groups, done, strict=True):
                outputs.update(zip(group, results, strict=True))
        return [outputs[index] for index in range(len(readings))]

    def _read_group(self, readings: Sequence[Reading], layers: Sequence[int]) -> list[Output]:
        """A group goes through one layer at a time, while its weights are in the processor's cache."""
        passes = [_Pass(reading, layers, self._embeddings, len(self._layers)) for reading in readings]
        for number, layer in enumerate(self._layers, 1):
            for one in passes:
                one.advance(layer, number)
        nothing = np.zeros(0, np.float32)
        return [
            Output(
                _run(self._margin, x=one.x[list(reading.heads)]) if reading.heads else nothing,
                one.vectors,
                _run(self._masked_lm, x=one.x[list(reading.masks)]) if reading.masks else nothing,
            )
            for reading, one in zip(readings, passes, strict=True)
        ]


class _Pass:
    """One reading on its way up the layers."""

    def __init__(self, reading: Reading, layers: Sequence[int], embeddings: Any, depth: int) -> None:
        self._reading, self._layers = reading, layers
        self._depth = depth_needed(reading, layers, depth)
        ids, segments, positions, branches = np.array(
            [reading.ids, reading.segments, reading.positions, reading.branches], np.int64
        )
        self.x = _run(embeddings, ids=ids, segments=segments, positions=positions)
        self._bias = np.where((branches == 0) | (branches == branches[:, None]), np.float32(0), _UNSEEN)
        self._rows = np.arange(len(ids))
        self.vectors = np.zeros((len(reading.spans), len(layers), self.x.shape[1]), np.float32)

    def advance(self, layer: Any, number: int) -> None:
        reading = self._reading
        if number < self._depth:
            self.x = _run(layer, x=self.x, rows=self._rows, bias=self._bias)
        elif number == self._depth:  # nothing reads the other tokens after this
            pooled = (
                [token for span in reading.spans for token in range(*span)] if number in self._layers else []
            )
            if rows := sorted({*reading.heads, *reading.masks, *pooled}):
                self.x[rows] = _run(layer, x=self.x, rows=self._rows[rows], bias=self._bias[rows])
        for column, wanted in enumerate(self._layers):
            if wanted == number:
                for row, (start, end) in enumerate(reading.spans):
                    self.vectors[row, column] = (
                        self.x[start] if end == start + 1 else self.x[start:end].mean(0)
                    )


def open_session(graph: Path | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # one arena for each layer would hold on to the peak many times over
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def _share_one_arena() -> None:
    """Without one, every intermediate value is fresh memory, and the page faults take a fifth of the time."""
    kind = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", kind, 0, onnxruntime.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # the host program has registered its own, which serves as well
        onnxruntime.create_and_register_allocator(
            memory, onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1})
        )


def _run(session: Any, **inputs: Any) -> Floats:
    return np.asarray(session.run(None, inputs)[0])
