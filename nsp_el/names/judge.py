"""The learnt judge of whether two similar names mean one thing, by what is left over between them.

A small network gives each leftover a cost, in view of the two names as a whole. The costs come off a score
for the whole, so one leftover that makes another thing is enough. Several such networks are averaged, since
each is erratic on an unusual pair. training/judge.py writes their weights.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from nsp_el.names.features import features

JUDGE_FILE = Path(__file__).with_name("judge.safetensors")

Pair = tuple[str, str, str]  # the given key, the listed key, and the entity's type or ""


@dataclass(frozen=True)
class Judge:
    """`rows` gives each feature's row in "features", which is [feature, network, unit] in steps of "scale".

    Every bag of features has row 0, so none is empty.
    """

    rows: Mapping[str, int]
    arrays: Mapping[str, Any]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Judge":
        names = arrays["names"].tobytes().decode().split("\n")
        return cls({name: row for row, name in enumerate(names)}, arrays)

    def log_odds(self, pairs: Iterable[Pair]) -> Any:
        """For each pair, that the two names mean the same thing."""
        described = [features(*pair) for pair in pairs]
        if not described:
            return np.zeros(0)
        bags = [[0, *filter(None, map(self.rows.get, bag))] for one in described for bag in one]
        steps = np.add.reduceat(self.arrays["features"][np.concatenate(bags)], _starts(bags), dtype=np.int32)
        sums = steps * self.arrays["scale"]
        wholes = _starts(described)
        context = sums[wholes].repeat(list(map(len, described)), 0)
        scores = -np.logaddexp(0, (np.maximum(sums + context, 0) * self.arrays["cost"]).sum(2))
        scores[wholes] = (np.maximum(sums[wholes], 0) * self.arrays["whole"]).sum(2)
        return (np.add.reduceat(scores, wholes) + self.arrays["bias"]).mean(1)


@functools.cache
def judge() -> Judge:
    return Judge.from_arrays(load_file(JUDGE_FILE))


def _starts(groups: Sequence[Sequence[Any]]) -> Any:
    sizes = np.array(list(map(len, groups)))
    return np.cumsum(sizes) - sizes
