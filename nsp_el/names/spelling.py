"""The signals that come from two spellings: the name that was given, and one that the KB lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from nsp_el.kb.name_index import NameIndex
from nsp_el.names.alignment import Side, align, lay_out
from nsp_el.names.conflicts import CONFLICTS, DECISIVE, conflicts
from nsp_el.names.quantities import in_units_of
from nsp_el.text.contrasts import in_numerals_of
from nsp_el.text.name_parts import NameParts

_CELLS = 2_000_000  # of the array that sets each character of a pair against each other


@dataclass(frozen=True, slots=True)
class _Pairs:
    """`ordered` counts the given stem's characters that the listed name has in the same order.

    `long` goes from 0 to 1 with the given stem's length. A short name is usually an abbreviation, in which
    every character counts, and a long one a description with words to spare.
    """

    given: Side
    listed: Side
    parts: list[tuple[NameParts, NameParts]]
    ordered: Any
    long: Any
    conflicts: Any

    def each(self, test: Callable[[NameParts, NameParts], bool]) -> Any:
        return np.array([test(*pair) for pair in self.parts])

    def near_twins(self, *conflicts: str) -> Any:
        """Where little else differs, one of these conflicts is what the two names are there to tell apart."""
        likeness = 2 * self.ordered / (self.given.length + self.listed.length)
        return self.conflicts[:, list(map(CONFLICTS.index, conflicts))].any(1) * np.minimum(likeness, 1) ** 2

    @property
    def is_subsequence(self) -> Any:
        return (self.ordered >= self.given.length) & ~self.given.gaps.any(1)


def _inserted(pairs: _Pairs) -> Any:
    seen = np.cumsum(pairs.given.shared & pairs.given.letters.stems, 1)
    return pairs.given.amount(pairs.given.gaps & (seen > 0) & (seen < seen[:, -1:]))


def _longest_gap(pairs: _Pairs) -> Any:
    gaps = pairs.given.gaps
    counts = np.cumsum(gaps, 1)
    return np.log1p((counts - np.maximum.accumulate(counts * ~gaps, 1)).max(1))


def _gap_count(pairs: _Pairs) -> Any:
    gaps = pairs.listed.gaps
    return np.log1p(gaps[:, 0] + (gaps[:, 1:] & ~gaps[:, :-1]).sum(1))


def _sound_alike(pairs: _Pairs) -> Any:
    given = pairs.given
    return given.weight(given.sounded) / (given.weight(given.missing) + 1e-6) * given.paired.any(1)


def _same_start(pairs: _Pairs) -> Any:
    listed = pairs.listed
    return listed.shared[np.arange(len(listed.shared)), listed.letters.cores.argmax(1)] * (1 - pairs.long)


def _reordered(pairs: _Pairs) -> Any:
    shared = np.minimum(pairs.given.length - pairs.given.gaps.sum(1), pairs.listed.shared.sum(1))
    return np.log1p(np.maximum(shared - pairs.ordered, 0)) * (1 - pairs.long)


def _regions_differ(given: NameParts, listed: NameParts) -> bool:
    return given.region not in listed.stem + listed.region and listed.region not in given.stem + given.region


# What only the given name has is "extra", and what only the listed one has is "dropped".
SPELLING: dict[str, Callable[[_Pairs], Any]] = {
    "share of given": lambda p: p.given.share(p.given.shared),
    "share of listed": lambda p: p.listed.share(p.listed.shared),
    "whole words": lambda p: p.listed.share(p.listed.paired),
    "rare in common": lambda p: p.given.amount(p.given.shared),
    "rare in common, long": lambda p: p.given.amount(p.given.shared) * p.long,
    "count in common": lambda p: np.log1p(p.listed.length - p.listed.gaps.sum(1)),
    "same order": lambda p: p.ordered / p.given.length,
    "subsequence": lambda p: p.is_subsequence,
    "abbreviation": lambda p: p.is_subsequence * (1 - p.long),
    "holds core": lambda p: p.each(lambda given, listed: listed.core in given.stem),
    "holds stem": lambda p: p.each(lambda given, listed: listed.stem in given.stem),
    "same start": _same_start,
    "same end": lambda p: p.each(lambda given, listed: given.stem[-1:] == listed.stem[-1:]) * p.long,
    "sounds alike": _sound_alike,
    "a part of each word": _gap_count,
    "extra": lambda p: p.given.amount(p.given.missing),
    "extra, short": lambda p: np.log1p(p.given.gaps.sum(1)) * (1 - p.long),
    "rarest extra, short": lambda p: p.given.rarest_missing * (1 - p.long),
    "extra inside": _inserted,
    "longest extra": _longest_gap,
    "dropped": lambda p: p.listed.amount(p.listed.missing),
    "count dropped": lambda p: np.log1p(p.listed.gaps.sum(1)),
    "core dropped, long": lambda p: p.listed.amount(p.listed.missing & p.listed.letters.cores) * p.long,
    "rarest dropped": lambda p: p.listed.rarest_missing,
    "replaced": lambda p: np.minimum(p.given.rarest_missing, p.listed.rarest_missing),
    "scattered, long": lambda p: p.listed.amount(p.listed.shared & ~p.listed.paired) * p.long,
    "reordered, short": _reordered,
    "lengths differ": lambda p: np.abs(np.log(p.given.length / p.listed.length)),
    "regions differ": lambda p: p.each(_regions_differ),
    "alike but for a conflict": lambda p: p.near_twins(*DECISIVE),
    "alike but for a number": lambda p: p.near_twins("number not given", "number not listed") ** 2,
}
SPELLING_SIGNALS = (*SPELLING, *CONFLICTS)


def compare(pairs: Sequence[tuple[str, str]], index: NameIndex) -> Any:
    """The [pair, signal] values of `SPELLING_SIGNALS` for (given, listed) keys."""
    values = np.zeros((len(pairs), len(SPELLING_SIGNALS)))
    if not pairs:
        return values
    pairs = [(in_numerals_of(in_units_of(given, listed), listed), listed) for given, listed in pairs]
    values[:, len(SPELLING) :] = [conflicts(*pair) for pair in pairs]
    sides = []
    for keys, is_listed in zip(zip(*pairs, strict=True), (False, True), strict=True):
        places: dict[str, int] = {}
        rows = np.array([places.setdefault(key, len(places)) for key in keys])
        sides.append((lay_out(list(places), index, listed=is_listed), rows))
    (givens, given_rows), (listeds, listed_rows) = sides
    # Pairs of like length go together, so that one long name does not pad all the others.
    order = np.argsort([max(len(given), len(listed)) for given, listed in pairs], kind="stable")
    step = max(256, _CELLS // (givens.codes.shape[1] * listeds.codes.shape[1]))
    for start in range(0, len(order), step):
        some = order[start : start + step]
        given, listed = align(givens.take(given_rows[some]), listeds.take(listed_rows[some]))
        stems = [text[:size] for text, size in zip(given.letters.texts, given.length.tolist(), strict=True)]
        aligned = _Pairs(
            given,
            listed,
            list(zip(given.letters.parts, listed.letters.parts, strict=True)),
            cpdist(stems, listed.letters.texts, scorer=LCSseq.similarity, dtype=np.int32),  # type: ignore[arg-type]
            np.clip((given.length - 4) / 3, 0, 1),
            values[some, len(SPELLING) :],
        )
        values[some, : len(SPELLING)] = np.stack([signal(aligned) for signal in SPELLING.values()], 1)
    return values.round(5)  # padding changes the last bits of a sum, and no result may depend on its batch
