"""Unfamiliar words that stand for the KB name which they are a part of: 布洛芬 for 布洛芬片.

The head finds proper names, so it passes over a drug or a model's code unless the KB has it in full.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from nsp_el.detection.proposals import Proposal, Survey
from nsp_el.kb.grams import gram_of
from nsp_el.names.mentions import other_spellings
from nsp_el.records.results import Span
from nsp_el.text.normalise import HAN, letters_of

_LETTER = re.compile(f"[{HAN}a-z\\d]")
_FAMILIAR = 300  # a word's count in jieba's dictionary
_SHORTEST, _SURE = 3, 1.8  # letters, and log-odds


def partial_names(survey: Survey, taken: Iterable[Proposal]) -> list[Proposal]:
    """Those that overlap none of the `taken` spans."""
    masked = list(survey.text)
    for one in taken:
        masked[one.start : one.end] = "\n" * (one.end - one.start)
    spans = [span for span in _familiar_to_the_kb("".join(masked), survey) if _may_be_a_name(survey, *span)]
    keys = list(dict.fromkeys(survey.text[slice(*span)] for span in spans))
    parts = {
        key
        for key, found in zip(keys, other_spellings(survey.kb, keys), strict=True)
        if any(one.log_odds >= _SURE and letters_of(key) in letters_of(one.key) for one in found)
    }
    return [
        Proposal(*span, name, False, "name") for span in spans if (name := survey.text[slice(*span)]) in parts
    ]


def _familiar_to_the_kb(text: str, survey: Survey) -> Iterator[Span]:
    """The longest runs of whole words in which every two neighbouring letters are in some KB name."""
    offsets = (found.start() for found in _LETTER.finditer(text))
    pairs = [(left, right) for left, right in pairwise(offsets) if text[left + 1 : right] in ("", " ", "-")]
    counts = survey.kb.names.counts(gram_of(text[left] + text[right]) for left, right in pairs)
    runs: list[list[int]] = []
    for (left, right), count in zip(pairs, counts, strict=True):
        if count and runs and runs[-1][-1] == left:
            runs[-1].append(right)
        elif count:
            runs.append([left, right])
    for run in runs:
        starts, ends = (
            [at for at in run if at in survey.cuts],
            [at + 1 for at in run if at + 1 in survey.cuts],
        )
        if starts and ends and ends[-1] - starts[0] >= _SHORTEST:
            yield starts[0], ends[-1]


def _may_be_a_name(survey: Survey, start: int, end: int) -> bool:
    words = (survey.text[slice(*span)] for span in dict.fromkeys(survey.word_at[start:end]))
    is_unfamiliar = any(len(word) > 1 and survey.lexicon.frequency(word) < _FAMILIAR for word in words)
    return is_unfamiliar and any(map(str.isalpha, survey.text[start:end])) and survey.is_whole(start, end)
