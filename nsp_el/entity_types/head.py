"""A linear classifier from a vector to types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nsp_el.maths import softmax
from nsp_el.scoring.reading import Floats

_PENALTY = 4000.0  # on standardised vectors; accuracy is flat from 2,000 to 8,000
_CORRECTION_PENALTY = 4.0  # about as many examples as the head's own opinion is worth, at any one vector
_SHARPNESS = 10.0  # ridge scores lie between 0 and 1, and this scale makes their softmax a fair chance
_HINT = 20.0  # how much likelier the detector's type makes itself and its kin
_KIN = {
    "Location": ("Location", "Natural&Geography"),
    "Organization": ("Organization", "Brand", "Website"),
    "Work": ("Work", "Law&Regulation", "Game", "Software", "Event", "Awards"),
    "Brand": ("Brand", "Organization", "Software", "Website", "Vehicle", "Game", "Food", "Medicine"),
}
_ARRAYS = ("centre", "weights", "bias")


@dataclass(frozen=True)
class TypedVectors:
    """Mentions' `vectors` in half precision, and each one's type: what a later fit adds its own to."""

    vectors: Any
    labels: Sequence[str]


@dataclass(frozen=True)
class TypeHead:
    types: tuple[str, ...]
    centre: Floats
    weights: Floats
    bias: Floats

    @classmethod
    def fit(cls, vectors: Floats, labels: Sequence[str], types: Sequence[str] | None = None) -> "TypeHead":
        """Ridge regression: it has a closed form and no seed, and copes with few examples."""
        types = tuple(types or dict.fromkeys(labels))
        targets = (np.array(labels)[:, None] == np.array(types)).astype(np.float32)
        centre, scale = vectors.mean(0), vectors.std(0) + 1e-6
        standard = (vectors - centre) / scale
        # With few examples a full penalty would leave every answer to the commonest type.
        penalty = min(_PENALTY, 4.0 * len(labels)) * np.eye(len(centre))
        weights = np.linalg.solve(standard.T @ standard + penalty, standard.T @ (targets - targets.mean(0)))
        return cls(types, centre, np.ascontiguousarray(weights / scale[:, None], np.float32), targets.mean(0))

    def corrected(self, vectors: Floats, labels: Sequence[str]) -> "TypeHead":
        """A ridge regression on this head's errors, so that a type which the labels lack is not forgotten."""
        centred = np.c_[vectors - self.centre, np.ones(len(vectors))]
        errors = (np.array(labels)[:, None] == np.array(self.types)) - centred @ np.r_[
            self.weights, [self.bias]
        ]
        penalty = np.r_[np.full(len(self.centre), np.square(centred[:, :-1]).mean()), 0.01]
        strength = _CORRECTION_PENALTY * len(self.centre)
        change = np.linalg.solve(centred.T @ centred + np.diag(strength * penalty), centred.T @ errors)
        weights, bias = (
            (self.weights + change[:-1]).astype(np.float32),
            (self.bias + change[-1]).astype(np.float32),
        )
        return replace(self, weights=np.ascontiguousarray(weights), bias=bias)

    def chances(self, vectors: Floats) -> Any:
        # einsum, because BLAS would wake threads that then spin on the model's cores.
        return softmax(
            _SHARPNESS * (np.einsum("...h,ht->...t", vectors - self.centre, self.weights) + self.bias)
        )

    def best(self, vectors: Floats, hints: Sequence[str] = ()) -> tuple[str, float]:
        """The likeliest type of one mention, or of a name's several, and its chance.

        `hints` are the types that the detector gave them.
        """
        chances = self.chances(np.atleast_2d(vectors)).mean(0)
        for hint in hints:
            kin = _KIN.get(hint, (hint,))
            chances[[kind in kin for kind in self.types]] *= _HINT ** (1 / len(hints))
        return self.types[chances.argmax()], float(chances.max() / chances.sum())

    def to_arrays(self, prefix: str) -> dict[str, Floats]:
        return {f"{prefix}.{name}": getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_arrays(cls, types: Sequence[str], arrays: Mapping[str, Floats], prefix: str) -> "TypeHead":
        head = cls(tuple(types), *(arrays[f"{prefix}.{name}"] for name in _ARRAYS))
        if head.weights.shape != (len(head.centre), len(types)):
            raise ValueError(f"{prefix}.weights does not match its {len(types)} types")
        return head
