"""How each relation between two texts is scored, outside the paper's preset.

The scales were chosen on FewCLUE's train and dev files, where a score of 0 is near the median.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nsp_el.scoring.reading import Floats, Ids
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.evidence import Gauge, blank_log_probs, text_vectors, token_cosines

_MARGIN = Gauge(9.3, 2.5, 0.2)
_ALIGNMENT = Gauge(0.82, 0.08, 1.0)
_WEAKEST = Gauge(0.58, 0.075, 0.7)
_TOPICAL = Gauge(0.69, 0.06, 1.0)
_KEYWORD_HEIGHT = 0.5
_AGREEMENT = Gauge(-4.9, 3.6, 1.0)
_DENIAL = 2.5


@dataclass(frozen=True, slots=True)
class _Connective:
    """A blank between two texts: the marks around it, and the words that agree or disagree there."""

    before: str
    after: str
    agreeing: Sequence[str]
    opposing: Sequence[str]


_CHINESE = (_Connective("？", "，", "也就", "但却"), _Connective("，", "", "也就", "但却"))
_ENGLISH = (_Connective("?", ",", ["Yes"], ["No"]), _Connective(",", "", ["so", "and"], ["but", "yet"]))
CONNECTIVE_TOKENS = 5  # with [CLS] and [SEP]


def similarity(scorer: Scorer, pairs: Sequence[tuple[Ids, Ids]], margins: Floats) -> Any:
    """How well each text's tokens find a counterpart in the other."""
    alignment = [(grid.max(0).mean() + grid.max(1).mean()) / 2 for grid in token_cosines(scorer, pairs)]
    return _ALIGNMENT(alignment) + _MARGIN(margins)


def entailment(
    scorer: Scorer,
    pairs: Sequence[tuple[Ids, Ids]],
    margins: Floats,
    denials: Sequence[bool],
    *,
    chinese: bool,
) -> Any:
    """Whether "so" joins the texts better than "but", and the second has a denial or an unsupported token."""
    agreement = sum(_agreement(scorer, pairs, one) for one in (_CHINESE if chinese else _ENGLISH))
    weakest = [grid.max(0).min() for grid in token_cosines(scorer, pairs)]
    agrees = _AGREEMENT(agreement) if scorer.has_masked_lm else 0
    return agrees + _WEAKEST(weakest) + _MARGIN(margins) - _DENIAL * np.array(denials)


def topicality(scorer: Scorer, samples: Sequence[tuple[Ids, Sequence[Ids]]], margins: Floats) -> Any:
    """How near a text's keywords are to it: halfway between their mean and the farthest."""
    nearness = []
    for text, keywords in samples:
        vectors = text_vectors(scorer, [text, *keywords], _KEYWORD_HEIGHT)
        cosines = vectors[1:] @ vectors[0]
        nearness.append((cosines.mean() + cosines.min()) / 2)
    return _TOPICAL(nearness) + _MARGIN(margins)


def _agreement(scorer: Scorer, pairs: Sequence[tuple[Ids, Ids]], connective: _Connective) -> Any:
    encode = scorer.tokenizer.encode
    before, after = encode(connective.before), encode(connective.after)
    blanks = [([*first, *before], 1, [*after, *second]) for first, second in pairs]
    log_probs = np.concatenate(blank_log_probs(scorer, blanks))
    agreeing, opposing = (
        np.logaddexp.reduce(log_probs[:, [encode(word)[0] for word in words]], axis=1)
        for words in (connective.agreeing, connective.opposing)
    )
    return agreeing - opposing
