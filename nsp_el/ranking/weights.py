"""From signals to chances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from nsp_el.errors import InputError
from nsp_el.maths import sigmoid, softmax

Values = Mapping[str, Any]  # a signal's name, and an array with its value for each candidate

BIAS, RIVALS = "bias", "rivals"  # the parts of an explanation that are no signal's


@dataclass(frozen=True, slots=True)
class Weights:
    """`ranking` compares candidates with each other; `linking` and `bias` compare the likely ones with NIL.

    They are apart because a signal can rank well and have no meaningful zero.
    """

    ranking: Mapping[str, float]
    linking: Mapping[str, float]
    bias: float

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Weights":
        ranking, linking = (
            {name: float(w) for name, w in saved[part].items()} for part in ("ranking", "linking")
        )
        return cls(ranking, linking, float(saved["bias"]))

    def over(self, others: "Weights") -> "Weights":
        """These weights, with the `others` for the signals that they lack."""
        return Weights({**others.ranking, **self.ranking}, {**others.linking, **self.linking}, self.bias)

    def check(self, known: Iterable[str], place: str) -> None:
        known = list(known)
        for name in (*self.ranking, *self.linking):
            if name not in known:
                guess = "".join(f"Did you mean {close!r}? " for close in get_close_matches(name, known, 1))
                raise InputError(
                    f"{place} has a weight for {name!r}, which is no signal. {guess}"
                    "Link with the `signals`, and the --multilingual, that it was fitted with."
                )

    def shares(self, values: Values) -> Any:
        """Each candidate's chance, given that one of them is right."""
        return softmax(_weigh(self.ranking, values))

    def log_odds(self, values: Values) -> float:
        """That one of them is right."""
        return self._log_odds(self.shares(values), values)

    def chances(self, values: Values) -> Any:
        """Each candidate's chance. They fall short of 1 by the chance of NIL."""
        shares = self.shares(values)
        return shares * sigmoid(self._log_odds(shares, values))

    def contributions(self, values: Values) -> dict[str, Any]:
        """For each candidate, parts that add up to the logarithm of its chance over NIL's."""
        shares, parts = self.shares(values), {}
        for name, value in values.items():
            usual = (shares * value).sum()
            parts[name] = self.ranking.get(name, 0) * (value - usual) + self.linking.get(name, 0) * usual
        shared_out = (shares * np.log(np.maximum(shares, 1e-300))).sum()
        return {**parts, BIAS: np.full(len(shares), self.bias), RIVALS: np.full(len(shares), shared_out)}

    def _log_odds(self, shares: Any, values: Values) -> float:
        return float(self.bias + (shares * _weigh(self.linking, values)).sum())


def _weigh(weights: Mapping[str, float], values: Values) -> Any:
    names = [name for name in weights if name in values]
    if not names:
        return np.zeros(len(next(iter(values.values()))))
    return np.array([weights[name] for name in names]) @ np.array([values[name] for name in names])
