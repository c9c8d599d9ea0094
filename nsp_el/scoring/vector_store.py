"""Span vectors kept on disk, keyed by the model and the words that it read, so that none can go stale."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from nsp_el.cache import cache_dir, make_private
from nsp_el.errors import InputError
from nsp_el.scoring.reading import Floats, Reading
from nsp_el.scoring.scorer import Scorer

_DEFAULT_MEGABYTES = 1024
_ROW_OVERHEAD = 1.1  # keys, their index and the unused ends of pages
_WAIT_SECONDS = 10
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS vectors (number INTEGER PRIMARY KEY, key BLOB UNIQUE, vector BLOB);
"""

logger = logging.getLogger(__name__)


class VectorStore:
    """One SQLite file that threads and processes share. Past its bound, what was written first goes first.

    It only saves time: when the file cannot be used, the model reads the words again.
    """

    def __init__(self, scorer: Scorer, layer: int) -> None:
        self._scorer, self._layer = scorer, layer
        self._model = f"{scorer.checkpoint.fingerprint} {scorer.precision} {layer}"
        self._width: int = scorer.checkpoint.config["hidden_size"]
        self._warned = False
        self.path = cache_dir() / "vectors.db"
        self.megabytes = _bound()

    def capacity(self, spans: int) -> int:
        """How many readings of that many spans fit."""
        return int(self.megabytes * 2**20 / (2 * spans * self._width * _ROW_OVERHEAD))

    def vectors(self, readings: Sequence[Reading]) -> list[Floats]:
        """[span, hidden] for each reading."""
        keys = [self._key(reading) for reading in readings]
        wanted = dict(zip(keys, readings, strict=True))
        known = self._load(wanted)
        missing = [key for key in wanted if key not in known]
        outputs = self._scorer.read([wanted[key] for key in missing], [self._layer])
        # Fresh vectors are rounded as stored ones are, so that an answer never depends on the store.
        fresh = {k: out.vectors.astype(np.float16).tobytes() for k, out in zip(missing, outputs, strict=True)}
        self._save(fresh)
        known |= fresh
        return [
            np.frombuffer(known[key], np.float16).reshape(-1, self._width).astype(np.float32) for key in keys
        ]

    def _key(self, reading: Reading) -> bytes:
        return hashlib.sha256(f"{self._model} {list(reading.ids)} {reading.spans}".encode()).digest()[:16]

    def _load(self, wanted: Mapping[bytes, Reading]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if wanted and self.megabytes:
            with self._forgiving(), closing(self._connect()) as connection:
                for key in wanted:
                    found.update(connection.execute("SELECT key, vector FROM vectors WHERE key = ?", [key]))
        return {
            key: data for key, data in found.items() if len(data) == 2 * len(wanted[key].spans) * self._width
        }

    def _save(self, fresh: Mapping[bytes, bytes]) -> None:
        if not (fresh and self.megabytes):
            return
        with self._forgiving(), closing(self._connect()) as connection, connection:
            connection.executemany(
                "INSERT OR REPLACE INTO vectors (key, vector) VALUES (?, ?)", fresh.items()
            )
            while _used_bytes(connection) > self.megabytes * 2**20:
                oldest = "SELECT number FROM vectors ORDER BY number LIMIT 64"
                if not connection.execute(f"DELETE FROM vectors WHERE number IN ({oldest})").rowcount:
                    break

    def _connect(self) -> sqlite3.Connection:
        """For one call only, since a connection can serve neither another thread nor a forked child."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # SQLite gives its log the same mode
        make_private(self.path)
        connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS)
        try:
            is_new = not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            connection.executescript(_SCHEMA if is_new else "PRAGMA synchronous = NORMAL")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:  # busy, full or read-only
            if not self._warned:
                logger.warning("Description vectors cannot be kept in %s (%s).", self.path, error)
            self._warned = True
        except sqlite3.DatabaseError:  # damaged: the next call starts a new file
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self.path}{suffix}").unlink()


def _used_bytes(connection: sqlite3.Connection) -> int:
    sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
    return int(connection.execute(f"{sql}, pragma_page_size").fetchone()[0])


def _bound() -> int:
    setting = os.environ.get("NSP_EL_VECTORS_MB") or str(_DEFAULT_MEGABYTES)
    if not setting.isdecimal():
        raise InputError(f"NSP_EL_VECTORS_MB must be a whole number of megabytes, not {setting!r}.")
    return int(setting)
