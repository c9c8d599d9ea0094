"""Which entities a text names near each other, with the words that show it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nsp_el.reporting.records import Occurrence, TextSubjects

# What ends each unit of text in which two entities can co-occur.
UNIT_ENDS = {
    "sentence": re.compile(r"[。！？!?]+[”’」』）)]*|\.(?=\s)|[\n\r\u2029]"),
    "paragraph": re.compile(r"[\n\r\u2029]"),
}
# A roster, or a text with no punctuation, is one endless sentence. These limits keep its pairs in proportion
# to its length, and their evidence short.
_FURTHEST_CHARACTERS, _FURTHEST_MENTIONS = 200, 20
_WHOLE_EVIDENCE, _MARGIN = 200, 20


class Cooccurrence(NamedTuple):
    """Two entities in the sentence or paragraph that begins at `start`, and names so many `entities`."""

    one: str
    other: str
    start: int
    entities: int
    evidence: str


def cooccurrences(text: TextSubjects, within: str) -> Iterator[Cooccurrence]:
    """Give the entities of every two mentions that are in one sentence, or in one paragraph."""
    wanted = {subject.entity_id for subject in text.subjects}
    occurrences = [one for one in text.occurrences if not wanted.isdisjoint(one.lineage)]
    for start, end, inside in _units(text.text, occurrences, UNIT_ENDS[within]):
        entities = len({one.lineage[0] for one in inside})
        for first, second in _neighbours(inside):
            for pair in _entity_pairs(first.lineage, second.lineage):
                if wanted.issuperset(pair):
                    evidence = _evidence(text.text, start, end, first.start, second.end)
                    yield Cooccurrence(*pair, start, entities, evidence)


def _units(
    text: str, occurrences: Sequence[Occurrence], ending: re.Pattern[str]
) -> Iterator[tuple[int, int, list[Occurrence]]]:
    """The start, end and mentions of each unit that has any. A mark inside a name (Yahoo!) ends nothing."""
    start = position = 0
    inside: list[Occurrence] = []
    for occurrence in occurrences:
        for mark in ending.finditer(text, position, occurrence.start):
            if inside:
                yield start, mark.end(), inside
            start, inside = mark.end(), []
        inside.append(occurrence)
        position = max(position, occurrence.end)
    if inside:
        last = ending.search(text, position)
        yield start, last.end() if last else len(text), inside


def _neighbours(occurrences: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, Occurrence]]:
    """Pairs of mentions that are near each other. One name inside another makes no pair with it."""
    for following, first in enumerate(occurrences, 1):
        for second in occurrences[following : following + _FURTHEST_MENTIONS]:
            if 0 <= second.start - first.end <= _FURTHEST_CHARACTERS:
                yield first, second


def _entity_pairs(first: tuple[str, ...], second: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The entities of two mentions, paired. An ancestor that both are rolled up to says nothing of either."""
    for one in first:
        for other in second:
            are_named = one == first[0] and other == second[0]
            if one != other and (are_named or (one not in second and other not in first)):
                yield one, other


def _evidence(text: str, start: int, end: int, first: int, last: int) -> str:
    """The unit from `start` to `end`, or of a long one the part from `first` to `last` with a margin."""
    if end - start <= _WHOLE_EVIDENCE:
        return text[start:end].strip()
    left, right = max(start, first - _MARGIN), min(end, last + _MARGIN)
    return "…" * (left > start) + text[left:right].strip() + "…" * (right < end)
