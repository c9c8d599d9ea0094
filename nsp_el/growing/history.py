"""What `kb discover` has read and written, kept in the KB's own file so that a later run builds on it.

The tables are optional in format 2. `discovered_texts` has each text's fingerprint, `discovered_uses` each
use of a name, and `discovered` each entity as the texts gave it, before any edit. An id that is there and no
longer in the KB was deleted by a person.
"""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from nsp_el.errors import KnowledgeBaseError
from nsp_el.growing.uses import NameUse
from nsp_el.kb.connections import KbFile, create_file
from nsp_el.kb.schema import COLUMNS, from_row, to_row
from nsp_el.records.entity import Entity

_TABLES = (
    "discovered_texts (fingerprint INTEGER PRIMARY KEY)",
    "discovered_uses (use TEXT NOT NULL)",
    f"discovered ({COLUMNS}, PRIMARY KEY (id))",
)
_HAS_TABLES = "SELECT 1 FROM sqlite_master WHERE name = 'discovered'"
_RECORD = f"INSERT OR REPLACE INTO discovered VALUES ({', '.join('?' * len(COLUMNS.split(',')))})"


@dataclass(slots=True)
class History:
    """The `texts` and `uses` so far, and the `entities` that they gave, by id. `path` is the KB's."""

    path: Path
    texts: set[int] = field(default_factory=set)
    uses: list[NameUse] = field(default_factory=list)
    entities: dict[str, Entity] = field(default_factory=dict)
    _unsaved_texts: list[int] = field(default_factory=list)
    _saved_uses: int = 0

    @classmethod
    def read(cls, path: Path) -> "History":
        history = cls(path)
        with closing(KbFile(path, read_only=True)) as file, file.snapshot() as connection:
            if connection.execute(_HAS_TABLES).fetchall():
                rows = connection.execute
                history.texts = {text for (text,) in rows("SELECT fingerprint FROM discovered_texts")}
                saved = rows("SELECT use FROM discovered_uses ORDER BY rowid")
                history.uses = [NameUse(**orjson.loads(use)) for (use,) in saved]
                history.entities = {
                    row[0]: from_row(row) for row in rows(f"SELECT {COLUMNS} FROM discovered")
                }
        history._saved_uses = len(history.uses)
        return history

    def add(self, text: int, uses: Iterable[NameUse]) -> None:
        self.texts.add(text)
        self._unsaved_texts.append(text)
        self.uses += uses

    def save_reading(self) -> None:
        """Keep what has been read so far, so that a run which is stopped need not read it again."""
        self._change(lambda connection: _insert_uses(connection, self.uses[self._saved_uses :]))

    def save(self, write: Callable[[sqlite3.Connection], Collection[Entity]]) -> None:
        """Keep everything, in one transaction with `write`, which returns the records to remember."""

        def change(connection: sqlite3.Connection) -> None:
            connection.executemany(_RECORD, map(to_row, write(connection)))
            connection.execute("DELETE FROM discovered_uses")
            _insert_uses(connection, self.uses)

        self._change(change)

    def _change(self, change: Callable[[sqlite3.Connection], None]) -> None:
        def checked(connection: sqlite3.Connection) -> None:
            for table in _TABLES:
                connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            [(saved,)] = connection.execute("SELECT count(*) FROM discovered_texts").fetchall()
            if saved != len(self.texts) - len(self._unsaved_texts):
                raise KnowledgeBaseError(
                    f"Another `kb discover` has changed {self.path} meanwhile. Wait, and run this again."
                )
            connection.executemany("INSERT INTO discovered_texts VALUES (?)", zip(self._unsaved_texts))
            change(connection)

        if not create_file(self.path, checked):
            with closing(KbFile(self.path)) as file, file.transaction() as connection:
                checked(connection)
        self._unsaved_texts, self._saved_uses = [], len(self.uses)


def _insert_uses(connection: sqlite3.Connection, uses: Sequence[NameUse]) -> None:
    connection.executemany(
        "INSERT INTO discovered_uses VALUES (?)", ([orjson.dumps(use).decode()] for use in uses)
    )
