"""What a report knows about one text and its entities."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

COLUMNS = (
    *("text_number", "text_id", "title"),
    *("entity_id", "entity_name", "entity_type", "count", "salience", "own_count"),
)


class Occurrence(NamedTuple):
    """A linked mention. `lineage` is its entity's id and, when rolled up, the ids of those above it."""

    start: int
    end: int
    lineage: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Subject:
    """An entity in one text.

    `count` is its mentions, and `salience` its share of all the text's names, each weighed by where it
    stands. When rolled up, both include the entities under it, `own_count` leaves those out, and `ancestors`
    are the ids above it. `quote` is its weightiest mention, with the words before and after. `relations`
    are its (relation, entity id) pairs in the KB, with its parent under "parent".
    """

    entity_id: str
    name: str
    type: str
    count: int
    salience: float
    own_count: int
    description: str = field(default="", repr=False)
    ancestors: tuple[str, ...] = field(default=(), repr=False)
    quote: tuple[str, str, str] = field(default=("", "", ""), repr=False)
    relations: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class TextSubjects:
    """One text's entities, most salient first. `number` counts from 1. `unlinked` are its NIL mentions.

    `left_out` says in words what the filters have taken away, if there are any. `path` is the file that the
    text came from. `text` is the text itself, and `occurrences` are its linked mentions outside its credits.
    """

    number: int
    id: str
    title: str
    subjects: tuple[Subject, ...]
    unlinked: tuple[str, ...] = field(default=(), repr=False)
    left_out: str = field(default="", repr=False)
    path: str = field(default="", repr=False)
    text: str = field(default="", repr=False)
    occurrences: tuple[Occurrence, ...] = field(default=(), repr=False)

    def leading(self, count: int) -> list[Subject]:
        """The `count` most salient, without credits, or a parent that only repeats one entity under it."""
        repeats = {(one.ancestors[0], one.count) for one in self.subjects if one.ancestors}
        return [one for one in self.subjects if one.salience and (one.entity_id, one.count) not in repeats][
            :count
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each entity, ready for a DataFrame. A text with none has one row, with a count of 0."""
        found = [
            (one.entity_id, one.name, one.type, one.count, round(one.salience, 4), one.own_count)
            for one in self.subjects
        ]
        return [
            dict(zip(COLUMNS, (self.number, self.id, self.title, *cells), strict=True))
            for cells in found or [("", "", "", 0, 0.0, 0)]
        ]

    def to_dict(self) -> dict[str, Any]:
        """The text's record, ready for JSON."""
        keys = ("entity_id", "name", "type", "count", "own_count")
        entities = [
            {**{key: getattr(one, key) for key in keys}, "salience": round(one.salience, 4)}
            for one in self.subjects
        ]
        return {"text_number": self.number, "text_id": self.id, "title": self.title, "entities": entities}
