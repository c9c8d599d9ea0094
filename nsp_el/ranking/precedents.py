"""What a user's labels say about each name: what it meant, what it did not, and in what contexts."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nsp_el.cache import digest
from nsp_el.kb.identity import Identities
from nsp_el.maths import unit
from nsp_el.records.document import MentionRecord, Precedent
from nsp_el.scoring.reading import Floats
from nsp_el.text.normalise import normalise

NIL = ""  # no entity has an empty id
NOT_A_NAME = "\t"
EVERY_CANDIDATE = ""  # in `rejected`, for a NIL of which it is not known what it turned down
_PLACE_SIDE = 16  # characters

Counts = Mapping[str, Mapping[str, int]]  # normalised name, entity id, count


@dataclass(frozen=True)
class Precedents:
    """`priors` counts each name's entities, and `rejected` the candidates that its NILs turned down.

    `usages` holds the sum of the labelled mentions' unit vectors for each `usage_key`, and `places` the
    answer at each `place_key`. `entities` says what each id stood for when it was labelled.
    """

    priors: Counts = field(default_factory=dict)
    rejected: Counts = field(default_factory=dict)
    usages: Mapping[str, Floats] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    entities: Identities = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.priors or self.rejected or self.places)

    def taught(self, key: str) -> Iterator[str]:
        """The ids of the entities that a normalised name was labelled with."""
        return iter(self.priors.get(key, ()))

    def entity_ids(self) -> set[str]:
        every = (*self.priors.values(), *self.rejected.values())
        return {id for counts in every for id in counts} - {EVERY_CANDIDATE}

    def renumbered(self, ids: Mapping[str, str]) -> "Precedents":
        """With each of `ids` changed to its value. What was learnt of entities that are now one adds up."""

        def moved(by_id: Mapping[str, Any], join: Callable[[Any, Any], Any] = operator.add) -> dict[str, Any]:
            result: dict[str, Any] = {}
            for id, value in by_id.items():
                new = ids.get(id, id)
                result[new] = join(result[new], value) if new in result else value
            return result

        return Precedents(
            {name: moved(counts) for name, counts in self.priors.items()},
            # One NIL turned down both of two duplicates, and is still one NIL.
            {name: moved(counts, max) for name, counts in self.rejected.items()},
            moved(self.usages),
            {place: ids.get(answer, answer) for place, answer in self.places.items()},
            {ids.get(id, id): was for id, was in self.entities.items()},
        )

    def is_no_name(self, mention: MentionRecord) -> bool:
        return bool(self.places) and self.places.get(place_key(mention)) == NOT_A_NAME

    def recall(self, mention: MentionRecord, *, leave_out: str | None = None) -> None:
        """Set each candidate's `precedent`. `leave_out` is the mention's own label, while fitting."""
        key, direction = mention.key, unit(mention.vector)
        priors, rejected = self.priors.get(key, {}), self.rejected.get(key, {})
        here = self.places.get(place_key(mention)) if leave_out is None else None

        def likeness(answer: str) -> float:
            total = self.usages.get(usage_key(key, answer))
            others = None if total is None else total - direction * (answer == leave_out)
            if others is None or np.linalg.norm(others) < 0.5:  # no use but this one
                return 0.0
            return float((unit(others) * direction).sum()) - mention.usual_use_cosine

        for candidate in mention.candidates:
            own = candidate.entity.id
            refusals = max(0, rejected.get(own, 0) + rejected.get(EVERY_CANDIDATE, 0) - (leave_out == NIL))
            candidate.precedent = Precedent(
                max(0, priors.get(own, 0) - (leave_out == own)),
                refusals,
                likeness(own),
                likeness(NIL) if refusals else 0.0,
                int(here == own) - int(here in (NIL, NOT_A_NAME) and refusals > 0),
            )


def usage_key(key: str, answer: str) -> str:
    """An entity's id, or for NIL a tab and the normalised name."""
    return answer or f"\t{key}"


def place_key(mention: MentionRecord) -> str:
    """A hash of a mention with its nearest words, so that a profile holds no sentence of the user's."""
    before, after = mention.around(_PLACE_SIDE, _PLACE_SIDE)
    return digest(*(normalise(part).encode(errors="replace") for part in (before, mention.name, after)))
