"""Merges outlast an import: of the list that the entities came from, or of an export that records them."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from nsp_el.errors import InputError
from nsp_el.kb.added_aliases import heir_of
from nsp_el.kb.joining import still_in
from nsp_el.kb.merges import (
    join_stored,
    merge_pairs,
    merged_of,
    read_current,
    read_merged,
    redirected,
    store_merged,
)
from nsp_el.kb.writing import read_entity, write_entities
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

logger = logging.getLogger(__name__)

_SHOWN = 8


class MergeKeeper:
    """Writes rows inside the caller's transaction, and keeps the KB's merges true of them.

    With `replace`, a row that has an old id is added to the entity that the id leads to. With `restore` as
    well, an entity that is replaced gets back what had been merged into it.
    """

    def __init__(self, connection: sqlite3.Connection, *, replace: bool, restore: bool = False) -> None:
        self._connection, self._replace, self._restore = connection, replace, restore
        self._kept_ids: dict[str, str] = dict(connection.execute("SELECT id, kept FROM merged"))
        self._merged_into = set(self._kept_ids.values())
        self._before: dict[str, Entity] = {}  # kept entities as they were before they were replaced
        self._again: dict[str, Entity] = {}  # rows with an old id
        self._exported: list[tuple[str, Entity]] = []  # kept id, record
        self._undone: list[str] = []

    def write(self, rows: Iterable[tuple[str, Entity]]) -> int:
        """Store (place, entity) rows, and return how many there were."""
        count = write_entities(self._connection, self._sorted_out(rows), self._replace)
        groups: dict[str, list[Entity]] = defaultdict(list)
        released: list[Entity] = []
        for old in self._before.values():
            self._follow(old, groups, released)
        for record in self._again.values():
            if kept := read_current(self._connection, record.id):
                store_merged(self._connection, kept.id, record)
                groups[kept.id].append(record)
        if released:
            write_entities(self._connection, ((f"Entity {one.name!r}", one) for one in released), False)
        self._take_exported()
        join_stored(self._connection, groups)
        return count + len(self._again)

    def report(self) -> None:
        if self._again:
            logger.warning(
                "Records whose ids were merged into other entities, and which were added to those: %s.",
                f"{len(self._again):,}",
            )
        if self._undone:
            logger.warning(
                "Merges that no longer hold, as one of their ids now names something else: %s, such as %s. "
                "`nsp-el kb merge` makes them again.",
                *(f"{len(self._undone):,}", ", ".join(self._undone[:_SHOWN])),
            )

    def _sorted_out(self, rows: Iterable[tuple[str, Entity]]) -> Iterator[tuple[str, Entity]]:
        for place, entity in rows:
            self._exported += [(entity.id, record) for record in merged_of(entity)]
            if self._kept_ids and isinstance(entity.id, str):
                if entity.id in self._kept_ids and self._is_merged_again(place, entity):
                    self._again[entity.id] = entity
                    continue
                is_restored = self._restore and entity.id in self._merged_into
                if is_restored and (old := read_entity(self._connection, entity.id)):
                    self._before[old.id] = old
            yield place, entity

    def _is_merged_again(self, place: str, entity: Entity) -> bool:
        """False if the old id has been given to another thing, as when a list is numbered anew."""
        kept_id = self._kept_ids[entity.id]
        if not self._replace or entity.id in self._again:
            raise InputError(
                f"{place}: duplicate id {entity.id!r}: it was merged into {kept_id!r}. To add this record to "
                "that entity, give it once and pass --replace (replace=True in Python)."
            )
        record = next(one for one in read_merged(self._connection, kept_id) if one.id == entity.id)
        kept = self._before.get(kept_id) or read_entity(self._connection, kept_id)
        if kept and (_share_a_name(entity, record) or _share_a_name(entity, kept)):
            return True
        self._undo(record)
        return False

    def _follow(self, old: Entity, groups: dict[str, list[Entity]], released: list[Entity]) -> None:
        """Give what was merged into `old` to the entity that now stands for it, or else set it free."""
        now = read_entity(self._connection, old.id)
        heir = now if now and _share_a_name(now, old) else heir_of(self._connection, old.id, old.name)
        for record in read_merged(self._connection, old.id):
            if self._kept_ids[record.id] != old.id:  # it has just followed another entity to this id
                continue
            if heir is None:
                self._undo(record)
                released.append(self._again.get(record.id, record))
                continue
            store_merged(self._connection, heir.id, record)
            if record.id not in self._again:
                groups[heir.id].append(still_in(old, redirected(self._connection, record)))

    def _take_exported(self) -> None:
        """The entity of an export has all that its merged records had, so only their ids are needed."""
        pairs = []
        for entity_id, record in self._exported:
            kept, there = (read_current(self._connection, id) for id in (entity_id, record.id))
            assert kept
            if there is None:
                store_merged(self._connection, kept.id, record)
            elif there.id == kept.id or _share_a_name(there, record):
                pairs.append((kept.id, there.id))
            else:
                self._undone.append(f"{record.id} ({record.name})")
        if pairs:
            merge_pairs(self._connection, pairs)

    def _undo(self, record: Entity) -> None:
        self._connection.execute("DELETE FROM merged WHERE id = ?", [record.id])
        self._undone.append(f"{record.id} ({record.name})")


def _share_a_name(one: Entity, other: Entity) -> bool:
    keys = set(map(normalise, (one.name, *one.aliases)))
    return not keys.isdisjoint(map(normalise, (other.name, *other.aliases)))
