"""A dictionary on disk, for imports that must remember more than fits in memory."""

import pickle
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, Self


class ScratchMap:
    """Keys are strings, and values strings or bytes."""

    def __init__(self) -> None:
        # SQLite keeps a nameless database in a temporary file, which goes when the process does.
        self._connection = sqlite3.connect("")
        self._connection.execute("PRAGMA cache_size = -16000")
        self._connection.execute("CREATE TABLE map (key TEXT PRIMARY KEY, value) WITHOUT ROWID")
        self._connection.execute("CREATE TABLE lists (key TEXT, value BLOB)")
        self._connection.execute("CREATE INDEX idx_lists_key ON lists (key)")

    def add(self, key: str, value: str | bytes = "") -> bool:
        """False if the key is there already, in which case it keeps its value."""
        return bool(
            self._connection.execute("INSERT OR IGNORE INTO map VALUES (?, ?)", [key, value]).rowcount
        )

    def get(self, key: str) -> Any:
        """The value, or an empty string."""
        row = self._connection.execute("SELECT value FROM map WHERE key = ?", [key]).fetchone()
        return row[0] if row else ""

    def append(self, key: str, value: object) -> None:
        """Add to the key's list, which is apart from its value."""
        self._connection.execute("INSERT INTO lists VALUES (?, ?)", [key, pickle.dumps(value)])

    def list_keys(self) -> list[str]:
        return [key for (key,) in self._connection.execute("SELECT DISTINCT key FROM lists")]

    def move_list(self, key: str, other: str) -> None:
        """Make the key's list a part of the other key's."""
        self._connection.execute("UPDATE lists SET key = ? WHERE key = ?", [other, key])

    def lists(self) -> Iterator[tuple[str, Iterator[Any]]]:
        rows = self._connection.execute("SELECT key, value FROM lists ORDER BY key, rowid")
        for key, group in groupby(rows, itemgetter(0)):
            yield key, (pickle.loads(value) for _, value in group)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()
