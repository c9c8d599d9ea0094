"""Evidence beside the next-sentence margin: the model's vectors and its masked-LM head.

Each function reads many samples at once. A model with no masked-LM head gives zeros.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsp_el.maths import unit
from nsp_el.records.results import Span
from nsp_el.scoring.reading import Floats, Ids, single
from nsp_el.scoring.scorer import Scorer

HEIGHT = 10 / 12  # the layers above this one serve the pretraining heads more than meaning


@dataclass(frozen=True, slots=True)
class Gauge:
    """Puts one kind of evidence on a common scale: its usual value and spread, and how much it counts."""

    centre: float
    spread: float
    weight: float

    def __call__(self, values: Any) -> Any:
        return self.weight * (np.asarray(values, np.float64) - self.centre) / self.spread


def span_means(
    scorer: Scorer, texts: Sequence[tuple[Ids, Sequence[Span]]], height: float = HEIGHT
) -> list[Floats]:
    """For each text, the mean vector of each of its spans."""
    readings = [single(scorer.tokenizer, ids, spans=spans) for ids, spans in texts]
    return [output.vectors[:, 0] for output in scorer.read(readings, [scorer.layer_at(height)])]


def span_vectors(
    scorer: Scorer, texts: Sequence[tuple[Ids, Sequence[Span]]], height: float = HEIGHT
) -> list[Floats]:
    """For each text, the unit vectors of its spans."""
    return [unit(means) for means in span_means(scorer, texts, height)]


def cosines(first: Floats, second: Floats) -> Any:
    """Row by row."""
    return (unit(first) * unit(second)).sum(-1)


def text_vectors(scorer: Scorer, texts: Sequence[Ids], height: float = HEIGHT) -> Floats:
    """[text, hidden]: each text's mean vector, as a unit vector."""
    whole = [(ids or [scorer.tokenizer.unknown], [(0, len(ids) or 1)]) for ids in texts]
    return np.concatenate(span_vectors(scorer, whole, height))


def token_cosines(scorer: Scorer, pairs: Sequence[tuple[Ids, Ids]]) -> list[Floats]:
    """[first's token, second's token] for each pair. The two texts are read apart."""
    texts = [ids or [scorer.tokenizer.unknown] for both in pairs for ids in both]
    vectors = span_vectors(scorer, [(ids, [(at, at + 1) for at in range(len(ids))]) for ids in texts])
    return [first @ second.T for first, second in zip(vectors[::2], vectors[1::2], strict=True)]


def blank_log_probs(scorer: Scorer, blanks: Sequence[tuple[Ids, int, Ids]]) -> list[Floats]:
    """[mask, vocabulary] for each (tokens before, number of masks, tokens after)."""
    tokenizer = scorer.tokenizer
    if not scorer.has_masked_lm:
        return [np.zeros((count, len(tokenizer.vocabulary)), np.float32) for _, count, _ in blanks]
    readings = [
        single(
            tokenizer,
            [*before, *[tokenizer.mask] * count, *after],
            masks=range(len(before), len(before) + count),
        )
        for before, count, after in blanks
    ]
    return [output.log_probs for output in scorer.read(readings)]


def mean_log_prob(log_probs: Floats, word: Ids) -> float:
    """How well `word` fills as many masks as it has tokens."""
    return float(log_probs[range(len(word)), list(word)].mean())
