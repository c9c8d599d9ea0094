"""Merging stored entities. The caller holds the transaction.

The table `merged` keeps each record that was merged into another. Its old id is found there, and the record
lets an import of the source list bring back what the merge had added.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

from nsp_el.errors import InputError
from nsp_el.kb.added_aliases import hand_over_added
from nsp_el.kb.joining import joined
from nsp_el.kb.schema import COLUMNS, from_row, to_row
from nsp_el.kb.writing import delete_entities, read_entity, write_entities
from nsp_el.records.entity import Entity

MERGED_INTO = f"SELECT {COLUMNS} FROM merged WHERE kept = ? ORDER BY rowid"
KEPT_FOR = f"SELECT {COLUMNS} FROM entities WHERE id = (SELECT kept FROM merged WHERE id = ?)"
_STORE = f"INSERT OR REPLACE INTO merged (kept, {COLUMNS}) VALUES (?{', ?' * len(fields(Entity))})"
_POINTING_AT_OLD_IDS = """
SELECT DISTINCT entities.id FROM merged CROSS JOIN relations ON target = merged.id
CROSS JOIN entities ON number = entity
"""


@dataclass(frozen=True, slots=True)
class MergedEntity(Entity):
    """An entity on its way to or from an export, with the records that were `merged` into it."""

    merged: tuple[Entity, ...] = ()


def with_merged(entity: Entity, records: Iterable[Entity]) -> Entity:
    """Attach `records` to an entity, if there are any."""
    if not (merged := (*merged_of(entity), *records)):
        return entity
    return MergedEntity(
        **{field.name: getattr(entity, field.name) for field in fields(Entity)}, merged=merged
    )


def merged_of(entity: Entity) -> tuple[Entity, ...]:
    return entity.merged if isinstance(entity, MergedEntity) else ()


def read_current(connection: sqlite3.Connection, entity_id: str) -> Entity | None:
    """The entity with this id, or the one that it was merged into."""
    if entity := read_entity(connection, entity_id):
        return entity
    return next(map(from_row, connection.execute(KEPT_FOR, [entity_id]).fetchall()), None)


def read_merged(connection: sqlite3.Connection, kept_id: str) -> list[Entity]:
    return list(map(from_row, connection.execute(MERGED_INTO, [kept_id])))


def store_merged(connection: sqlite3.Connection, kept_id: str, record: Entity) -> None:
    """Make the record's id lead to `kept_id`, and with it the ids that led to the record."""
    connection.execute(_STORE, [kept_id, *to_row(record)])
    connection.execute("UPDATE merged SET kept = ? WHERE kept = ?", [kept_id, record.id])


def merge_pairs(connection: sqlite3.Connection, pairs: Iterable[tuple[str, str]]) -> int:
    """Merge the second of each (kept id, other id) pair into the first, and count the entities that went."""
    groups: dict[str, list[Entity]] = {}
    for pair in pairs:
        kept, other = (_required(connection, entity_id) for entity_id in pair)
        if kept.id != other.id:
            # The index is written once, at the end. Until then an entity that has gone is still in its table.
            groups.setdefault(kept.id, []).extend([other, *groups.pop(other.id, ())])
            hand_over_added(connection, other, kept.id)
            store_merged(connection, kept.id, other)
    gone = [other.id for others in groups.values() for other in others]
    delete_entities(connection, gone)
    join_stored(connection, groups)
    return len(gone)


def join_stored(connection: sqlite3.Connection, groups: Mapping[str, Sequence[Entity]]) -> None:
    """Add to each kept id's entity its group of records, and point every relation to an old id at the new."""
    pointing = [entity_id for (entity_id,) in connection.execute(_POINTING_AT_OLD_IDS)]

    def changed(entity_id: str) -> tuple[str, Entity]:
        entity = _required(connection, entity_id)
        # A blank record adds nothing, and shows that a relation to its id is now one to the entity itself.
        blank = Entity("", entity.name, popularity=entity.popularity)
        own = [replace(blank, id=one.id) for one in read_merged(connection, entity_id)]
        if others := [*own, *groups.get(entity_id, ())]:
            entity, *others = (redirected(connection, one, unless=entity_id) for one in (entity, *others))
            entity = joined(entity, others, partial(read_current, connection))
        return f"Entity {entity.name!r}", redirected(connection, entity)

    if ids := list(dict.fromkeys([*groups, *pointing])):
        write_entities(connection, map(changed, ids), replace=True)


def redirected(connection: sqlite3.Connection, entity: Entity, unless: str = "") -> Entity:
    """Replace the old ids in an entity's parent and relations, but for those that lead to `unless`."""

    def current(entity_id: str) -> str:
        kept_id = _kept_id(connection, entity_id)
        return entity_id if kept_id == unless else kept_id

    relations = dict.fromkeys((relation, current(target)) for relation, target in entity.relations)
    return replace(entity, parent=current(entity.parent), relations=tuple(relations))


def _kept_id(connection: sqlite3.Connection, entity_id: str) -> str:
    row = connection.execute("SELECT kept FROM merged WHERE id = ?", [entity_id]).fetchone()
    return row[0] if row else entity_id


def _required(connection: sqlite3.Connection, entity_id: str) -> Entity:
    is_text = isinstance(entity_id, str) and entity_id.encode(errors="replace").decode() == entity_id
    if not (entity := is_text and read_entity(connection, _kept_id(connection, entity_id))):
        raise InputError(
            f"No entity has the id {entity_id!r}, so nothing was merged. `nsp-el kb search NAME` finds ids."
        )
    return entity
