"""Aliases that a person added to an entity, which outlast an import of its record from the source list."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import orjson

from nsp_el.kb.writing import read_entity
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise

logger = logging.getLogger(__name__)

_SHOWN = 8


def mark_added(connection: sqlite3.Connection, entity_id: str, aliases: Iterable[str]) -> None:
    """An entity with no record of its aliases' origins stays so, since all of them are kept then."""
    if (added := _added(connection, entity_id)) is not None:
        _store(connection, entity_id, [*added, *aliases])


def hand_over_added(connection: sqlite3.Connection, entity: Entity, heir_id: str) -> None:
    """Count the aliases that a person added to `entity` as added to the one that takes its place."""
    added = _added(connection, entity.id)
    mark_added(connection, heir_id, entity.aliases if added is None else added)


def heir_of(connection: sqlite3.Connection, entity_id: str, old_name: str) -> Entity | None:
    """The entity that now stands for one whose id has been given another name, if that can be told."""
    sql = "SELECT id FROM names JOIN entities ON number = entity WHERE key = ? LIMIT 2"
    bearers = connection.execute(sql, [normalise(old_name)]).fetchall()
    if bearers:
        return read_entity(connection, bearers[0][0]) if len(bearers) == 1 else None
    now = read_entity(connection, entity_id)
    assert now
    was, core = (parts_of(normalise(name)).core for name in (old_name, now.name))
    return now if was[:2] == core[:2] or was in core or core in was else None


class AliasKeeper:
    """Carries the added aliases of replaced entities over, inside the caller's transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._kept: list[str] = []
        self._dropped: list[str] = []
        self._renamed: list[tuple[str, str, list[str]]] = []  # id, old name, added aliases

    def rows(self, rows: Iterable[tuple[str, Entity]]) -> Iterator[tuple[str, Entity]]:
        """An entity that still has its name keeps them at once. The others wait for `renamed_rows`."""
        for place, entity in rows:
            # Most entities have none, and are neither read nor marked again.
            added = _added(self._connection, entity.id) if isinstance(entity.id, str) else []
            if added != [] and (old := read_entity(self._connection, entity.id)):
                if added is None:  # any of them may have been
                    added = [alias for alias in old.aliases if alias not in entity.aliases]
                added = [alias for alias in added if alias in old.aliases]
                is_same = not added or normalise(old.name) in map(normalise, (entity.name, *entity.aliases))
                _store(self._connection, old.id, added if is_same else [])
                if is_same:
                    entity = self._with(entity, added)
                else:
                    self._renamed.append((old.id, old.name, added))
            yield place, entity

    def renamed_rows(self) -> Iterator[tuple[str, Entity]]:
        """Once all is written: aliases follow their entity to its new id, or stay if it was only renamed."""
        heirs: dict[str, Entity] = {}
        for entity_id, name, added in self._renamed:
            if heir := heir_of(self._connection, entity_id, name):
                heirs[heir.id] = self._with(heirs.get(heir.id, heir), added)
                mark_added(self._connection, heir.id, added)
            else:
                self._dropped += [f"{alias} (of {name})" for alias in added]
        return ((f"Entity {entity.name!r}", entity) for entity in heirs.values())

    def report(self) -> None:
        if self._kept:
            logger.warning(
                "Aliases that were added to the KB, and are kept: %s, such as %s. "
                "`nsp-el kb change ID --remove-alias NAME` takes one away.",
                *(f"{len(self._kept):,}", " | ".join(self._kept[:_SHOWN])),
            )
        if self._dropped:
            logger.warning(
                "These added aliases went with their entities, whose ids now name others: %s.",
                ", ".join(self._dropped),
            )

    def _with(self, entity: Entity, added: Sequence[str]) -> Entity:
        lacking = [alias for alias in added if alias != entity.name and alias not in entity.aliases]
        self._kept += lacking
        return replace(entity, aliases=(*entity.aliases, *lacking)) if lacking else entity


def _added(connection: sqlite3.Connection, entity_id: str) -> list[str] | None:
    """None for an entity that was written with no record of where its aliases came from."""
    row = connection.execute("SELECT added_aliases FROM entities WHERE id = ?", [entity_id]).fetchone()
    return row[0] and orjson.loads(row[0]) if row else []


def _store(connection: sqlite3.Connection, entity_id: str, aliases: Iterable[str]) -> None:
    added = orjson.dumps(list(dict.fromkeys(aliases))).decode()
    connection.execute("UPDATE entities SET added_aliases = ? WHERE id = ?", [added, entity_id])
