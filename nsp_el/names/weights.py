"""Each signal's two weights: for which candidate is best, and for whether any of them is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsp_el.errors import InputError
from nsp_el.names.spelling import SPELLING_SIGNALS

Pair = tuple[float, float]

# From benchmarks/name_weights.py.
FITTED: dict[str, Pair] = {
    "share of given": (1.31, 0.0),
    "share of listed": (1.2, 0.2),
    "whole words": (0.67, 1.18),
    "rare in common": (1.9, 0.67),
    "rare in common, long": (1.44, 0.06),
    "count in common": (1.47, 0.0),
    "same order": (1.81, 0.0),
    "subsequence": (0.35, 1.77),
    "abbreviation": (1.59, 0.71),
    "holds core": (1.16, 1.74),
    "holds stem": (0.54, 0.63),
    "same start": (1.58, 0.49),
    "same end": (0.0, 0.28),
    "sounds alike": (2.4, 1.68),
    "a part of each word": (1.16, 0.62),
    "extra": (-2.35, 0.0),
    "extra, short": (-0.43, -2.92),
    "rarest extra, short": (-0.52, -0.19),
    "extra inside": (-0.68, 0.0),
    "longest extra": (-0.91, -0.34),
    "dropped": (-0.58, -1.39),
    "count dropped": (-0.64, -0.33),
    "core dropped, long": (-1.27, 0.0),
    "rarest dropped": (-1.16, -0.33),
    "replaced": (-1.24, -0.41),
    "scattered, long": (-2.25, 0.0),
    "reordered, short": (-0.95, -1.46),
    "lengths differ": (-1.77, 0.0),
    "regions differ": (-0.25, -2.26),
    "alike but for a conflict": (-1.0, -5.0),
    "alike but for a number": (-0.5, -3.0),
    "numbers differ": (-2.0, -1.0),
    "models differ": (-1.0, -0.54),
    "sides differ": (-1.0, -0.5),
    "negation differs": (-1.0, -0.5),
    "number not given": (-0.99, 0.0),
    "number not listed": (-0.81, 0.0),
    "inexact": (0.0, -1.59),
    "lead": (0.0, 2.28),
    "like a taught name": (1.27, 0.0),
    "very like a taught name": (0.56, 0.18),
    "spelt like a taught name": (0.2, 0.3),
    "taught often": (0.25, 0.0),
    "unusual extra": (-0.61, -0.24),
    "unusual dropped": (-1.11, -0.94),
    "taught rewording": (3.52, 0.0),
}
# Set by reasoning, since no public set has codes, other columns or rejections.
STATED: dict[str, Pair] = {
    "known name": (0.0, 8.0),
    "variant spelling": (-4.0, 0.0),
    "taught": (6.0, 0.0),
    "taught with these columns": (10.0, 0.0),
    "rejected": (-30.0, -30.0),
    "like a rejected name": (-2.0, -3.0),
    "code": (4.0, 4.0),
    "code differs": (-2.0, -3.0),
    "code conflicts": (-30.0, -30.0),
    "code unconfirmed": (0.0, -0.5),
    "columns agree": (3.5, 0.8),
    "columns overlap": (1.5, 0.0),
    "columns differ": (-2.5, -1.5),
    "region confirmed": (3.5, 0.8),
    "region unconfirmed": (0.0, -0.5),
    "popularity": (1.0, 0.0),
    "next sentence": (0.5, 0.0),
}
COLUMN_OF = {name: column for column, name in enumerate(dict.fromkeys([*SPELLING_SIGNALS, *FITTED, *STATED]))}


@dataclass(frozen=True, slots=True)
class NameWeights:
    """One weight of each kind for each signal, in the order of `COLUMN_OF`."""

    ranking: Any
    listing: Any

    @classmethod
    def over_built_in(cls, fitted: Mapping[str, Pair]) -> "NameWeights":
        """A signal that `fitted` never saw keeps its built-in weights."""
        if unknown := sorted(set(fitted) - set(COLUMN_OF)):
            raise InputError(
                f"The profile has weights for unknown signals of names: {', '.join(unknown)}. Fit it again."
            )
        weights = {**FITTED, **STATED, **fitted}
        return cls(*np.array([weights.get(name, (0.0, 0.0)) for name in COLUMN_OF]).T.copy())

    def to_dict(self) -> dict[str, Pair]:
        return dict(
            zip(COLUMN_OF, zip(self.ranking.tolist(), self.listing.tolist(), strict=True), strict=True)
        )
