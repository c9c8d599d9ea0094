"""How well each option suits a blank, by the masked-LM head and by the model's vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nsp_el.maths import unit
from nsp_el.scoring.reading import Ids, single
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.evidence import HEIGHT, blank_log_probs, mean_log_prob, span_vectors, text_vectors

_SIDE = 20  # tokens of context on each side of an option that is read in place
# Sentences that ask for nothing in particular. What their blanks share is in every blank's vector.
_CHINESE_FRAMES = ("他们_，", "这件事_。", "一个_的人", "大家都_地说", "这样一来，_，结果就不同了。")
_ENGLISH_FRAMES = ("They _,", "It is _.", "a _ person", "Everyone said so _", "In this way, _, it changed.")


class FillerWeights(NamedTuple):
    """For the margin, the mean log-chance in the blank and with no context, and the cosines."""

    margin: float
    in_blank: float
    alone: float
    nearness: float


# For each edition of the evidence, chosen on ChID's train and dev files.
WEIGHTS = {1: FillerWeights(1.0, 1.5, -0.45, 0.0), 2: FillerWeights(0.27, 0.55, -0.55, 45.0)}


class FillerFit:
    def __init__(self, scorer: Scorer, weights: FillerWeights) -> None:
        self._scorer, self._weights = scorer, weights
        self._usual: dict[int, Any] = {}

    def scores(self, before: Ids, after: Ids, options: Sequence[Ids], margins: Any) -> Any:
        """The options' `margins`, with the other evidence weighed in."""
        scorer, weights = self._scorer, self._weights
        lengths = sorted({len(option) for option in options})
        readings = []
        for length in lengths:
            ids = [*before, *[scorer.tokenizer.mask] * length, *after]
            place = range(len(before), len(before) + length)
            masks = place if scorer.has_masked_lm else ()
            readings.append(single(scorer.tokenizer, ids, spans=[(place.start, place.stop)], masks=masks))
        blanks = dict(zip(lengths, scorer.read(readings, [scorer.layer_at(HEIGHT)]), strict=True))
        scores = weights.margin * np.asarray(margins, np.float64)
        if scorer.has_masked_lm:
            alone = dict(zip(lengths, blank_log_probs(scorer, [([], n, []) for n in lengths]), strict=True))
            for index, option in enumerate(options):
                scores[index] += weights.in_blank * mean_log_prob(blanks[len(option)].log_probs, option)
                scores[index] += weights.alone * mean_log_prob(alone[len(option)], option)
        if weights.nearness:
            # One vector for all the lengths, so that no length is favoured.
            wanted = np.mean([unit(blanks[n].vectors[0, 0]) - self._usual_blank(n) for n in lengths], 0)
            scores += weights.nearness * self._meanings(before, after, options) @ wanted
        return scores

    def _meanings(self, before: Ids, after: Ids, options: Sequence[Ids]) -> Any:
        """[option, hidden]: its vector alone, plus its vector in the blank's place."""
        left, right = before[-_SIDE:], after[:_SIDE]
        placed = [([*left, *option, *right], [(len(left), len(left) + len(option))]) for option in options]
        return text_vectors(self._scorer, options) + np.concatenate(span_vectors(self._scorer, placed))

    def _usual_blank(self, length: int) -> Any:
        if length not in self._usual:
            tokenizer, blanks = self._scorer.tokenizer, []
            for frame in _CHINESE_FRAMES if self._scorer.knows_chinese else _ENGLISH_FRAMES:
                left, right = map(tokenizer.encode, frame.split("_"))
                blanks.append(
                    ([*left, *[tokenizer.mask] * length, *right], [(len(left), len(left) + length)])
                )
            self._usual[length] = unit(np.concatenate(span_vectors(self._scorer, blanks)).mean(0))
        return self._usual[length]
