"""Changes to a KB's tables. The caller holds the transaction."""

import sqlite3
from collections.abc import Iterable

from nsp_el.errors import InputError
from nsp_el.kb.indexing import IndexWriter
from nsp_el.kb.schema import COLUMNS, PARENT, from_row, to_row
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

_VALUES = ", ".join("?" * len(COLUMNS.split(", ")))
_INSERT = f"INSERT INTO entities ({COLUMNS}, added_aliases) VALUES ({_VALUES}, '[]')"


def write_entities(connection: sqlite3.Connection, rows: Iterable[tuple[str, Entity]], replace: bool) -> int:
    """Store (place, entity) rows in flat memory, and return how many there were."""
    connection.execute("CREATE TEMP TABLE places (entity INTEGER PRIMARY KEY, place TEXT)")
    index = IndexWriter(connection)
    count = 0
    for place, entity in rows:
        try:
            _write_entity(connection, index, place, entity, replace)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except UnicodeEncodeError as error:
            raise InputError(
                f"{place}: {error.object[error.start]!r} is half of a surrogate pair, not text. Remove it."
            ) from None
        count += 1
    index.finish()
    connection.execute("DROP TABLE places")
    return count


def read_entity(connection: sqlite3.Connection, entity_id: str) -> Entity | None:
    """An entity as the open transaction has it."""
    rows = connection.execute(f"SELECT {COLUMNS} FROM entities WHERE id = ?", [entity_id]).fetchall()
    return from_row(rows[0]) if rows else None


def delete_entities(connection: sqlite3.Connection, ids: Iterable[str]) -> None:
    """Relations that point at them stay, since they are other entities' fields. Their old ids go."""
    index = IndexWriter(connection)
    for id in ids:
        for (number,) in connection.execute("SELECT number FROM entities WHERE id = ?", [id]).fetchall():
            _withdraw(connection, index, number)
            connection.execute("DELETE FROM entities WHERE number = ?", [number])
        connection.execute("DELETE FROM merged WHERE kept = ?", [id])
    index.finish()


def _write_entity(
    connection: sqlite3.Connection, index: IndexWriter, place: str, entity: Entity, replace: bool
) -> None:
    row = to_row(entity)
    if not (key := normalise(entity.name)):
        raise InputError("the name is empty. Every entity needs an id and a name.")
    try:
        number = connection.execute(_INSERT, row).lastrowid
    except sqlite3.IntegrityError:
        number = _number_to_replace(connection, entity.id, replace)
        _withdraw(connection, index, number)
        connection.execute(f"UPDATE entities SET ({COLUMNS}) = ({_VALUES}) WHERE number = ?", [*row, number])
    assert number is not None
    # A file's name need not be valid text.
    connection.execute("INSERT INTO places VALUES (?, ?)", [number, place.encode(errors="replace").decode()])
    index.add(number, entity, key)
    if relations := _relation_rows(number, entity):
        connection.executemany("INSERT OR IGNORE INTO relations VALUES (?, ?, ?)", relations)


def _number_to_replace(connection: sqlite3.Connection, entity_id: str, replace: bool) -> int:
    number, name, first_place = connection.execute(
        "SELECT number, name, place FROM entities LEFT JOIN places ON entity = number WHERE id = ?",
        [entity_id],
    ).fetchone()
    if first_place is not None:
        raise InputError(
            f"duplicate id {entity_id!r}, first used at {first_place}. Give each entity an id of its own."
        )
    if not replace:
        raise InputError(
            f"duplicate id {entity_id!r}: the knowledge base already has it, as {name}. "
            "To overwrite it, pass --replace (replace=True in Python). "
            "`nsp-el kb import` can also keep it, with --repeated-ids skip or merge."
        )
    return number


def _withdraw(connection: sqlite3.Connection, index: IndexWriter, number: int) -> None:
    """Take a stored entity's names and relations out of the other tables."""
    old = from_row(
        connection.execute(f"SELECT {COLUMNS} FROM entities WHERE number = ?", [number]).fetchone()
    )
    index.remove(number, old)
    connection.executemany(
        "DELETE FROM relations WHERE (target, relation, entity) = (?, ?, ?)", _relation_rows(number, old)
    )


def _relation_rows(number: int, entity: Entity) -> list[tuple[str, str, int]]:
    pairs = (PARENT, entity.parent), *entity.relations
    return [(target, relation, number) for relation, target in pairs if target]
