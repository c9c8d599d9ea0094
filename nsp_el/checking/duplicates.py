"""From the signals of pairs to the probability that each is one thing, and to groups of duplicates."""

import math
from collections import defaultdict
from collections.abc import Mapping

from nsp_el.checking.details import are_kept_apart
from nsp_el.checking.pairs import Choice, Pair
from nsp_el.checking.signals import NAME_IS_ALIAS, SAME_ALIAS, SAME_CODE, SAME_NAME
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity

# In log-odds. From benchmarks/duplicate_weights.py.
FITTED = {
    "matcher": 0.34,
    "similar name": 0.87,
    "judge": 0.19,
    "judge, reversed": 0.41,
    "judge, of legal names": 0.53,
    "judge, of a part": 0.29,
    "judge, of extra letters": 0.09,
    "one legal name": 2.38,
    "one legal name, extra letters": -1.95,
    "two legal names": -1.03,
    "same core": 0.55,
    "share of length": -3.45,
    "sounds alike": 0.94,
    "subsequence": -1.24,
    "abbreviation": 0.78,
}
# Set by reasoning, since no public set has duplicates with descriptions, codes or aliases.
STATED = {
    SAME_CODE: 6.0,
    SAME_NAME: 1.0,
    NAME_IS_ALIAS: 1.0,
    SAME_ALIAS: -2.0,
    "long name": 3.0,
    "legal name": 4.0,
    "legal names differ": -7.0,
    "written otherwise": 3.0,
    "by an alias": -1.0,
    "conflict": -3.0,
    "share": 1.0,
    "details agree": 2.0,
    "details differ": -0.5,
    "namesakes differ": -4.5,
    "types differ": -4.5,
}
WEIGHTS = {**FITTED, **STATED}
_MEMBERS_COMPARED = 5  # of each group, for a record that keeps it apart from another


class Groups:
    """Entities that have been found to be one thing."""

    def __init__(self, kb: KnowledgeBase, weights: Mapping[str, float] = WEIGHTS) -> None:
        self._kb, self._weights = kb, weights
        self._members: dict[str, list[Entity]] = {}  # a group's ids all lead to one list

    def probabilities(self, choice: Choice) -> list[float]:
        """For each pair, that its two entities are one thing.

        The groups that an entity may belong to are rivals, so a name that fits two is sure of neither.
        """
        odds: dict[str, float] = defaultdict(float)
        allowed = [not pair.is_apart and not self._are_apart(pair) for pair in choice]
        for pair, is_allowed in zip(choice, allowed, strict=True):
            odds[self.group_id(pair.other)] += is_allowed * math.exp(self.log_odds(pair))
        total = 1 + sum(odds.values())
        return [
            is_allowed * odds[self.group_id(pair.other)] / total
            for pair, is_allowed in zip(choice, allowed, strict=True)
        ]

    def log_odds(self, pair: Pair) -> float:
        return sum(self._weights[name] * value for name, value in pair.signals.items())

    def group_id(self, entity: Entity) -> str:
        """The id of the first member of its group."""
        return self._group(entity)[0].id

    def join(self, pair: Pair) -> None:
        smaller, larger = sorted((self._group(pair.entity), self._group(pair.other)), key=len)
        if smaller is not larger:
            self._members.update(dict.fromkeys((one.id for one in (larger[0], *smaller)), larger))
            larger += smaller

    def _group(self, entity: Entity) -> list[Entity]:
        return self._members.get(entity.id) or [entity]

    def _are_apart(self, pair: Pair) -> bool:
        own, others = (self._group(one)[:_MEMBERS_COMPARED] for one in (pair.entity, pair.other))
        if len(own) == len(others) == 1 or own[0].id == others[0].id:
            return False
        return any(are_kept_apart(self._kb, one, other) for one in own for other in others)
