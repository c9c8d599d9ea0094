"""What `fit` learns from a reviewed table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nsp_el.cache import digest
from nsp_el.errors import InputError
from nsp_el.kb.identity import Identities, read_identities

# Hexadecimal digits: enough to tell one name's rows apart, and too few to work a phone number out from.
_CELL_DIGEST = 5


def cell_digest(key: str, cell: str) -> str:
    """What a lesson about the normalised name `key` keeps in place of a cell."""
    return digest(key.encode(errors="replace"), cell.encode(errors="replace"))[:_CELL_DIGEST]


@dataclass(frozen=True, slots=True)
class Lesson:
    """A normalised name, and the entity that a person chose for it.

    `listed` is the entity's nearest name. For NIL, `entity_id` is None and `rejected` has the candidates that
    there were. Where the name alone does not settle the answer, `cells` are digests of the cells that do.
    """

    key: str
    entity_id: str | None
    listed: str = ""
    rejected: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Lessons:
    """The `taught` names, and the `weights` that were fitted on them, which replace the built-in ones.

    `entities` says what each id stood for when it was taught.
    """

    taught: tuple[Lesson, ...] = ()
    weights: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    entities: Identities = field(default_factory=dict)

    def entity_ids(self) -> set[str]:
        return {id for one in self.taught for id in (one.entity_id, *one.rejected) if id}

    def renumbered(self, ids: Mapping[str, str]) -> "Lessons":
        """With each of `ids` changed to its value."""
        taught = tuple(
            replace(
                one,
                entity_id=one.entity_id and ids.get(one.entity_id, one.entity_id),
                rejected=tuple(ids.get(id, id) for id in one.rejected),
            )
            for one in self.taught
        )
        return Lessons(taught, self.weights, {ids.get(id, id): was for id, was in self.entities.items()})

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        taught = [
            [one.key, one.entity_id, one.listed, list(one.rejected), list(one.cells)] for one in self.taught
        ]
        return {
            "weights": {name: list(pair) for name, pair in self.weights.items()},
            "taught": taught,
            "entities": {id: list(identity) for id, identity in self.entities.items()},
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Lessons":
        """The reverse of `to_dict`."""
        try:
            taught = tuple(
                Lesson(str(key), entity_id, str(listed), tuple(rejected), tuple(cells))
                for key, entity_id, listed, rejected, cells in record["taught"]
            )
            weights = {name: (float(a), float(b)) for name, (a, b) in record["weights"].items()}
            return cls(taught, weights, read_identities(record["entities"]))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"The profile's taught names are damaged ({error}). Fit it again.") from error

    def __bool__(self) -> bool:
        return bool(self.taught or self.weights)
