"""Totals over all the texts: the leading entities, and those that are named together."""

import heapq
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

from nsp_el.reporting.records import Subject, TextSubjects

LISTED_TEXTS = 500
PAIRED_ENTITIES = 300
_LISTED_ENTITIES = 5
_QUOTES = 3


@dataclass(slots=True)
class EntityTotal:
    """`texts` name it outside their credits, and in `leads` of them it is one of the three most salient."""

    first: Subject
    position: int
    texts: int = 0
    leads: int = 0
    mentions: int = 0
    salience: float = 0.0
    # (salience, minus the text's number, its path or title, the quote), as a heap of the most salient.
    quotes: list[tuple[float, int, str, tuple[str, str, str]]] = field(default_factory=list)


class Overview:
    """Takes texts one by one. Keeps a total for each entity, and 4 bytes for each entity of each text."""

    def __init__(self) -> None:
        self.entities: dict[str, EntityTotal] = {}
        self.listed: list[TextSubjects] = []
        self.unlinked: Counter[str] = Counter()
        self.credited: Counter[str] = Counter()
        self.texts = self.links = self.nils = 0
        self._members, self._ends = array("I"), array("Q", [0])

    def add(self, text: TextSubjects) -> None:
        self.texts += 1
        self.nils += len(text.unlinked)
        self.unlinked.update(name for name in text.unlinked if len(name) > 1)
        if len(self.listed) < LISTED_TEXTS:
            # A text may be a book, so only what the page shows of it is kept.
            shown = tuple(text.leading(_LISTED_ENTITIES))
            self.listed.append(replace(text, subjects=shown, unlinked=(), text="", occurrences=()))
        foremost = {subject.entity_id for subject in text.leading(3)}
        for subject in text.subjects:
            if not subject.salience:
                self.credited[subject.name] += bool(subject.own_count)
                continue
            self.links += subject.own_count
            total = self.entities.setdefault(subject.entity_id, EntityTotal(subject, len(self.entities)))
            total.texts += 1
            total.leads += subject.entity_id in foremost
            total.mentions += subject.count
            total.salience += subject.salience
            keep = heapq.heappush if len(total.quotes) < _QUOTES else heapq.heappushpop
            keep(total.quotes, (subject.salience, -text.number, text.path or text.title, subject.quote))
            self._members.append(total.position)
        self._ends.append(len(self._members))

    def leading(self, count: int) -> list[EntityTotal]:
        """By texts. Summed salience would put first the only name of a text that has just one."""
        return heapq.nlargest(count, self.entities.values(), key=lambda total: (total.texts, total.salience))

    def together(self, totals: Sequence[EntityTotal]) -> Counter[tuple[int, int]]:
        """The number of texts that name both, for each pair of indexes into `totals`, the lower first."""
        index = {total.position: at for at, total in enumerate(totals)}
        pairs: Counter[tuple[int, int]] = Counter()
        for start, end in pairwise(self._ends):
            pairs.update(
                combinations(sorted(index[one] for one in self._members[start:end] if one in index), 2)
            )
        return pairs


def closest_pairs(
    totals: Sequence[EntityTotal], together: Counter[tuple[int, int]]
) -> list[tuple[EntityTotal, EntityTotal, int, float]]:
    """Pairs that share two texts or more, with that number and its share of the texts that name either.

    Their product orders them: the number alone would only repeat the commonest entities. A parent that was
    rolled up is in every text of its child, so those pairs are left out.
    """
    found = []
    for (one, other), shared in together.items():
        a, b = totals[one], totals[other]
        if (
            shared > 1
            and a.first.entity_id not in b.first.ancestors
            and b.first.entity_id not in a.first.ancestors
        ):
            found.append((a, b, shared, shared / (a.texts + b.texts - shared)))
    return sorted(found, key=lambda pair: (-pair[2] * pair[3], -pair[0].salience - pair[1].salience))
