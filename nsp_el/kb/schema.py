"""The tables of a KB file, and how an entity is written in them."""

import json
import math
import sqlite3
from pathlib import Path
from typing import Any

import orjson

from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import RULES_VERSION

FORMAT_VERSION = 2
# The index is derived from the entities. One that was made by other rules is made again.
INDEX_VERSION = f"2.{RULES_VERSION}"
APPLICATION_ID = int.from_bytes(b"NSPE")
COLUMNS = "id, name, aliases, description, summary, facts, type, popularity, parent, relations, examples"
PARENT = ""  # the relation under which the table `relations` keeps a parent; no other has an empty name
# Is the entity of a type in parameter 2, a JSON list of lower-case names between bars, such as "|person|"?
HAS_TYPE = """
EXISTS (SELECT 1 FROM json_each(?2) AS kind WHERE instr('|' || lower(entities.type) || '|', kind.value))
"""

HAS_MERGES = "SELECT 1 FROM sqlite_master WHERE name = 'merged'"

_SINCE_VERSION_2 = {"parent": "''", "relations": "'[]'", "examples": "'[]'"}
# This table and most of the index's are their own index, which sqlite-utils' table builder cannot express.
_RELATIONS = """relations (
    target TEXT NOT NULL, relation TEXT NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (target, relation, entity)
) WITHOUT ROWID"""
_INDEX_TABLES = {
    "names": """(
    key TEXT NOT NULL, popularity REAL NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (key, popularity DESC, entity)
) WITHOUT ROWID""",
    "keys": "(number INTEGER PRIMARY KEY, key TEXT NOT NULL)",
    "forms": """(
    letters TEXT NOT NULL, key TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (letters, key)
) WITHOUT ROWID""",
    "cores": "(core TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (core, key)) WITHOUT ROWID",
    "grams": "(gram INTEGER PRIMARY KEY, count INTEGER NOT NULL, numbers BLOB)",
    "codes": "(code TEXT NOT NULL, entity INTEGER NOT NULL, PRIMARY KEY (code, entity)) WITHOUT ROWID",
    "index_state": "(version TEXT NOT NULL, key_count INTEGER NOT NULL)",
}
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def create_tables(connection: sqlite3.Connection) -> None:
    """Make an empty database into an empty KB."""
    # Imported here because it imports pandas and numpy where they are installed, which reads cannot afford.
    import sqlite_utils

    database = sqlite_utils.Database(connection, execute_plugins=False)
    names = [name for name in COLUMNS.split(", ") if name not in _SINCE_VERSION_2]
    columns: dict[str, Any] = {"number": int, **dict.fromkeys(names, str), "popularity": float}
    entities = database.create_table("entities", columns, pk="number", not_null=names)
    entities.create_index(["id"], unique=True)
    entities.create_index(["type"])
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    extend_version_1(connection)
    extend_for_added_aliases(connection)
    extend_for_merges(connection)
    create_empty_index(connection)


def extend_version_1(connection: sqlite3.Connection) -> None:
    """Give version 1's entities the fields of version 2. No row is rewritten."""
    for column, default in _SINCE_VERSION_2.items():
        connection.execute(f"ALTER TABLE entities ADD COLUMN {column} TEXT NOT NULL DEFAULT {default}")
    connection.execute(f"CREATE TABLE {_RELATIONS}")
    connection.execute("DROP TABLE IF EXISTS spellings")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def extend_for_added_aliases(connection: sqlite3.Connection) -> None:
    """The column is optional in version 2: a release that does not know it reads and writes as before."""
    if not connection.execute(
        "SELECT 1 FROM pragma_table_info('entities') WHERE name = 'added_aliases'"
    ).fetchall():
        connection.execute("ALTER TABLE entities ADD COLUMN added_aliases TEXT")


def extend_for_merges(connection: sqlite3.Connection) -> None:
    """The table is optional in version 2, like the column above. It is described in merges.py."""
    columns = COLUMNS.replace("id,", "id TEXT PRIMARY KEY,", 1)
    connection.execute(f"CREATE TABLE IF NOT EXISTS merged (kept TEXT NOT NULL, {columns})")
    connection.execute("CREATE INDEX IF NOT EXISTS idx_merged_kept ON merged (kept)")


def view_version_1(connection: sqlite3.Connection) -> None:
    """Let one connection read version 1's entities as if `extend_version_1` had run."""
    added = ", ".join(f"{default} AS {column}" for column, default in _SINCE_VERSION_2.items())
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute(f"CREATE TEMP VIEW entities AS SELECT *, {added} FROM main.entities")
    connection.execute(f"CREATE TEMP TABLE {_RELATIONS}")


def create_empty_index(connection: sqlite3.Connection) -> None:
    """Make the tables that are derived from the entities, in place of any that are there."""
    for table, definition in _INDEX_TABLES.items():
        connection.execute(f"DROP TABLE IF EXISTS {table}")
        connection.execute(f"CREATE TABLE {table} {definition}")
    connection.execute("CREATE INDEX idx_names_entity ON names (entity)")
    connection.execute("INSERT INTO index_state VALUES (?, 0)", [INDEX_VERSION])


def view_index(connection: sqlite3.Connection, uri: str) -> None:
    """Let one connection read the index in another file in place of its own."""
    connection.execute("ATTACH ? AS sidecar", [uri])
    for table in _INDEX_TABLES:
        connection.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM sidecar.{table}")


def format_version(connection: sqlite3.Connection, path: Path) -> int:
    """The file's version. Refuses another program's database, or a KB that this release cannot read."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise not_a_kb(path)
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise KnowledgeBaseError(
            f"{path} has format version {version}, and this nsp-el reads up to version {FORMAT_VERSION}. "
            "Upgrade nsp-el."
        )
    return version


def is_current(connection: sqlite3.Connection, path: Path) -> bool:
    """Are both the file's format and its index the ones that this release writes?"""
    return (
        format_version(connection, path) == FORMAT_VERSION
        and connection.execute("SELECT version FROM main.index_state").fetchone()[0] == INDEX_VERSION
    )


def not_a_kb(path: Path) -> KnowledgeBaseError:
    return KnowledgeBaseError(
        f"{path} is not an nsp-el knowledge base. To make one from a file of entities, run: "
        "nsp-el kb import SOURCE --kb NEW_FILE"
    )


def to_row(entity: Entity) -> tuple[Any, ...]:
    """The values of `COLUMNS`. Refuses what would not come back as it went in."""
    for field in ("id", "name", "description", "summary", "type", "parent"):
        if not isinstance(getattr(entity, field), str):
            raise InputError(f"{field} must be a string, not {getattr(entity, field)!r}.")
    if not entity.id.strip():
        raise InputError("the id is empty. Every entity needs an id and a name.")
    for field, texts in (("aliases", entity.aliases), ("examples", entity.examples)):
        if not isinstance(texts, tuple | list) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{field} must be a list of strings, not {texts!r}.")
    if not all(map(_is_pair, entity.facts)):
        raise InputError(f"facts must be (predicate, value) pairs, not {entity.facts!r}.")
    if not isinstance(entity.relations, tuple | list) or not all(map(_is_relation, entity.relations)):
        raise InputError(
            f"relations must be (relation, entity id) pairs of non-empty strings, not {entity.relations!r}."
        )
    if not isinstance(entity.popularity, int | float) or not math.isfinite(entity.popularity):
        raise InputError(f"popularity must be a finite number, not {entity.popularity!r}.")
    return (
        entity.id,
        entity.name,
        _dump(entity.aliases),
        entity.description,
        entity.summary,
        _dump(entity.facts),
        entity.type,
        float(entity.popularity),
        entity.parent,
        _dump(entity.relations),
        _dump(entity.examples),
    )


def from_row(row: tuple[Any, ...]) -> Entity:
    entity_id, name, aliases, description, summary, facts, kind, popularity, parent, relations, examples = row
    return Entity(
        id=entity_id,
        name=name,
        aliases=() if aliases == "[]" else tuple(orjson.loads(aliases)),
        description=description,
        summary=summary,
        facts=() if facts == "[]" else tuple(map(tuple, orjson.loads(facts))),
        type=kind,
        popularity=popularity,
        parent=parent,
        relations=() if relations == "[]" else tuple(map(tuple, orjson.loads(relations))),
        examples=() if examples == "[]" else tuple(orjson.loads(examples)),
    )


def _dump(values: tuple[Any, ...]) -> str:
    return _to_json(values) if values else "[]"


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2


def _is_relation(value: Any) -> bool:
    return _is_pair(value) and all(isinstance(part, str) and part for part in value)
