"""What earlier fetches did, kept beside the KB: the names that are done, and each entity as written."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path

from nsp_el.cache import digest
from nsp_el.errors import InputError
from nsp_el.files.outputs import create_like
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

_TABLES = """
CREATE TABLE IF NOT EXISTS names (key TEXT PRIMARY KEY, found INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS versions (id TEXT, digest TEXT, stored INTEGER NOT NULL, PRIMARY KEY (id, digest));
"""
NOT_FOUND, FOUND, CAPPED = range(3)  # a name had no entity, or some, or more than were fetched


class FetchLedger:
    """A version is noted before the KB gets it and a name after, so a kill between the two loses nothing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def found(self, name: str) -> int | None:
        """`NOT_FOUND`, `FOUND` or `CAPPED`, or None if the name has not been asked for."""
        row = self._connection.execute("SELECT found FROM names WHERE key = ?", [normalise(name)]).fetchone()
        return row[0] if row else None

    def brought(self, entity_id: str, *, stored: bool = False) -> bool:
        """Whether a fetch brought this id. With `stored`, the KB is known to have taken it."""
        sql = "SELECT 1 FROM versions WHERE id = ? AND stored >= ?"
        return bool(self._connection.execute(sql, [entity_id, stored]).fetchone())

    def wrote(self, entity: Entity) -> bool:
        """Whether the entity is just as a fetch wrote it."""
        sql = "SELECT 1 FROM versions WHERE id = ? AND digest = ?"
        return bool(self._connection.execute(sql, [entity.id, _digest(entity)]).fetchone())

    def note(
        self, entities: Iterable[Entity], *, stored: bool, names: Iterable[tuple[str, int]] = ()
    ) -> None:
        with self._connection as connection:
            versions = ((entity.id, _digest(entity), stored) for entity in entities)
            connection.executemany("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", versions)
            done = ((normalise(name), found) for name, found in names)
            connection.executemany("INSERT OR REPLACE INTO names VALUES (?, ?)", done)

    def forget(self, names: Iterable[str]) -> None:
        with self._connection as connection:
            connection.executemany("DELETE FROM names WHERE key = ?", ([normalise(name)] for name in names))


@contextmanager
def open_ledger(kb_path: Path, *, writing: bool) -> Iterator[FetchLedger]:
    """Holds the ledger against other fetches. Without `writing`, no file is made."""
    path = kb_path.with_name(f"{kb_path.name}.fetched")
    if writing:  # It holds the user's names.
        create_like(path, kb_path)
    with closing(sqlite3.connect(path if writing or path.exists() else ":memory:", timeout=0)) as connection:
        try:
            connection.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_TABLES} COMMIT;")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise InputError(f"Another fetch is adding to {kb_path}. Wait for it to end.") from None
            raise InputError(f"Cannot use {path} ({error}). Delete it to fetch from the start.") from None
        if not _belongs_to(connection, kb_path):
            connection.executescript("BEGIN; DELETE FROM names; DELETE FROM versions; COMMIT;")
        yield FetchLedger(connection)


def _belongs_to(connection: sqlite3.Connection, kb_path: Path) -> bool:
    """False if the KB was deleted or made anew, and so has none of the entities that were fetched."""
    ids = [entity_id for (entity_id,) in connection.execute("SELECT id FROM versions WHERE stored")]
    if not ids or not kb_path.exists():
        return not ids
    with KnowledgeBase(kb_path, read_only=True) as kb:
        return any(entity_id in kb for entity_id in ids)


def _digest(entity: Entity) -> str:
    # Empty fields are left out, so that a field added to Entity does not make every entity look edited.
    return digest(json.dumps([(at, value) for at, value in enumerate(astuple(entity)) if value]))
