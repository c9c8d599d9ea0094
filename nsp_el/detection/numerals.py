"""Where a KB's names stand in a text with a number in other numerals, as 2型糖尿病 does in II型糖尿病."""

from collections.abc import Iterator

from nsp_el.kb.grams import gram_of
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.results import Span
from nsp_el.text.contrasts import NUMBER, other_numerals

_REACH = 12  # characters on each side of the number
_SHORTEST = 4  # 3星 is a rating, and not 三星


def renumbered_occurrences(kb: KnowledgeBase, text: str) -> Iterator[tuple[Span, str]]:
    """Each span of a normalised text with the key that it spells, once its number is rewritten."""
    rewritten = [
        (
            found.span(),
            text[max(0, found.start() - _REACH) : found.start()],
            other,
            text[found.end() : found.end() + _REACH],
        )
        for found in NUMBER.finditer(text)
        for other in other_numerals(found[0])
    ]
    # Few numbers have a neighbour that they have in some KB name, and the rest need no search.
    joints = [(before[-1:] + other[0], other[-1] + after[:1]) for _, before, other, after in rewritten]
    wanted = list({joint for pair in joints for joint in pair if len(joint) == 2})
    listed = {
        joint for joint, count in zip(wanted, kb.names.counts(map(gram_of, wanted)), strict=True) if count
    }
    for ((start, end), before, other, after), pair in zip(rewritten, joints, strict=True):
        window = before + other + after
        for first, stop in () if listed.isdisjoint(pair) else kb.names.occurrences(window):
            left, right = len(before) - first, stop - len(before + other)
            if min(left, right) >= 0 and stop - first >= _SHORTEST and left + right > 1:
                yield (start - left, end + right), window[first:stop]
