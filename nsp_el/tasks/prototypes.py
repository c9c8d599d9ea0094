"""What each label's texts look like, learnt from unlabelled texts and the classifier's own first guesses.

A label's name says little about its texts. The mean of the texts that lean towards it says more, even
when half of them are wrong, because the wrong ones differ from each other and the right ones agree.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsp_el.maths import softmax
from nsp_el.scoring.reading import Floats

# Chosen on the train and dev files of TNEWS, CSLDCP and IFLYTEK, and on small and lopsided samples of them.
_WEIGHT = 60.0  # for a unit of cosine
_HALF_TRUSTED = 300  # with this many texts, the weight is half
_LEAST_LENGTH = 0.3  # a label that hardly any text leans towards has a prototype that counts for little
_TEMPERATURE = 1.5
_ROUNDS = 5


@dataclass(frozen=True, slots=True)
class Prototypes:
    """`centre` is [feature] and `directions` [label, feature]."""

    centre: Floats
    directions: Floats

    def scores(self, vectors: Floats) -> Any:
        """[text, label]"""
        return (vectors - self.centre) @ self.directions.T

    def to_dict(self) -> dict[str, str]:
        arrays = {"centre": self.centre, "directions": self.directions}
        return {name: base64.b64encode(one.astype("<f4").tobytes()).decode() for name, one in arrays.items()}

    @classmethod
    def from_dict(cls, saved: Mapping[str, str], labels: int) -> "Prototypes":
        centre, directions = (
            np.frombuffer(base64.b64decode(saved[name], validate=True), "<f4")
            for name in ("centre", "directions")
        )
        return cls(centre, directions.reshape(labels, len(centre)))


def learn_prototypes(vectors: Floats, scores: Any, scale: float) -> Prototypes:
    """From texts' `vectors` and first `scores`, whose unit is `scale`.

    In each round a text is compared with prototypes that leave it out, or it would only confirm its guess.
    """
    centre = vectors.mean(0)
    whitening = _whitening(vectors - centre)
    texts = (vectors - centre) @ whitening
    own = np.square(texts).sum(1, keepdims=True)
    weight = scale * _WEIGHT * len(texts) / (len(texts) + _HALF_TRUSTED)
    gains = np.zeros_like(scores)
    for _ in range(_ROUNDS):
        shares = softmax((scores + gains) / (scale * _TEMPERATURE))
        sums = shares.T @ texts
        products, squares = texts @ sums.T, np.square(sums).sum(1) + _LEAST_LENGTH**2
        lengths_without = np.sqrt(squares - 2 * shares * products + shares**2 * own)
        gains = weight * (products - shares * own) / lengths_without
    directions = weight * (sums / np.sqrt(squares)[:, None]) @ whitening.T
    return Prototypes(centre, directions.astype(np.float32))


def _whitening(centred: Floats) -> Any:
    """Damps the directions in which all texts vary most, and leaves a text with a length of about 1."""
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    if variances.sum() < 1e-8:  # the texts are all the same
        return np.zeros_like(axes)
    damped = variances + variances.mean()
    return axes / np.sqrt(damped * (variances / damped).sum())
