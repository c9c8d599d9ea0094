"""The readings of one training step, and what the encoder should make of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from nsp_el.scoring.reading import Reading

ROW_TOKENS = 192

SpanId = tuple[int, int]  # a reading's index, and that of one of its spans


@dataclass(frozen=True)
class Choice:
    """Which of the `definitions` (readings) the `mention` means. `answer` is None if it means none.

    `nil_weight` is how firmly the wrong ones should fall below NIL as well as below the right one. Unless
    `named`, the definitions hide the name.
    """

    mention: SpanId
    definitions: Sequence[int]
    answer: int | None
    nil_weight: float
    named: bool = True


@dataclass
class Batch:
    """`prompts` are (reading, right option or None, NIL's weight); each one's last option is empty.

    `tags` has the probabilities of each token's tags, or a row of zeros where they are unknown. `states` has
    the teacher's vector for each token.
    """

    readings: list[Reading] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    prompts: list[tuple[int, int | None, float]] = field(default_factory=list)
    mention_types: list[tuple[SpanId, int]] = field(default_factory=list)
    description_types: list[tuple[SpanId, int]] = field(default_factory=list)
    tags: dict[int, Any] = field(default_factory=dict)
    states: dict[int, Any] = field(default_factory=dict)
    tokens: int = 0

    def add(self, reading: Reading) -> int:
        self.readings.append(reading)
        self.tokens += len(reading.ids)
        return len(self.readings) - 1


@dataclass(frozen=True)
class Packed:
    """Readings side by side in rows, so that little is spent on padding.

    `starts` is where each reading begins once the rows are flattened, and `real` marks what is not padding.
    """

    ids: torch.Tensor
    segments: torch.Tensor
    positions: torch.Tensor
    attention_bias: torch.Tensor
    real: torch.Tensor
    starts: list[int]


def pack(readings: Sequence[Reading], device: str = "cpu") -> Packed:
    used: list[int] = []
    starts = [0] * len(readings)
    for index in sorted(range(len(readings)), key=lambda index: -len(readings[index].ids)):
        size = len(readings[index].ids)
        row = next((row for row, taken in enumerate(used) if taken + size <= ROW_TOKENS), len(used))
        if row == len(used):
            used.append(0)
        starts[index] = row * ROW_TOKENS + used[row]
        used[row] += size
    grid = np.zeros((5, len(used) * ROW_TOKENS), np.int64)
    for number, (start, one) in enumerate(zip(starts, readings, strict=True), 1):
        place = slice(start, start + len(one.ids))
        grid[:4, place], grid[4, place] = (one.ids, one.segments, one.positions, one.branches), number
    ids, segments, positions, branches, owners = torch.from_numpy(grid).to(device).view(5, -1, ROW_TOKENS)
    in_view = (branches[:, None, :] == 0) | (branches[:, None, :] == branches[:, :, None])
    seen = in_view & (owners[:, None, :] == owners[:, :, None])
    return Packed(ids, segments, positions, torch.where(seen, 0.0, -1e4)[:, None], owners > 0, starts)
