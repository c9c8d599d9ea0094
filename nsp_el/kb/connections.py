"""Safe access to one KB file from many threads and processes.

The file is in WAL mode, so readers never wait for a writer. Reads share one connection and hold no
transaction between calls, so each sees the latest commit. Each write has a connection of its own.
"""

import logging
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

from nsp_el.errors import KnowledgeBaseError
from nsp_el.kb import schema, upgrading
from nsp_el.kb.watching import Watch, wait_for_a_new_timestamp

logger = logging.getLogger(__name__)

WRITE_WAIT_SECONDS = 30.0
_WRITE_CACHE = "PRAGMA cache_size = -65536"  # KiB; SQLite spills a larger change to disk
_READ_CACHE = "PRAGMA cache_size = -32768"


class KbFile:
    """Reads and transactions on an existing KB, with SQLite's errors put in plain words."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._reader: _Reader | None = None
        self.path = path
        self.lock = threading.RLock()
        self._read_only = read_only
        with _registry_lock:
            _open_files.add(self)
        self.query("SELECT 1")

    def query(self, sql: str, parameters: Sequence[Any] = (), *, names: bool = False) -> list[Any]:
        """The rows of one statement. `names` says that it reads the name index."""
        with self.lock:
            while True:
                try:
                    if self._reader is None or self._reader.is_behind():
                        self.close()
                        self._reader = _Reader(self.path, self._read_only or not self._is_writable())
                    if (rows := self._reader.query(sql, parameters, names)) is not None:
                        return rows
                    self.close()
                except UnicodeEncodeError:  # Half a surrogate pair is never stored, so it matches nothing.
                    return []
                except sqlite3.DatabaseError as error:
                    raise _explain(error, self.path) from error

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, which shows the KB as it is now for as long as the block lasts."""
        watch = Watch(self.path)
        with _explained(self.path):
            reader = _Reader(self.path, self._read_only or not self._is_writable())
            with closing(reader.connection) as connection:
                connection.execute("BEGIN")
                connection.execute("SELECT 1 FROM entities LIMIT 1").fetchall()
                yield connection
        if reader.frozen:  # SQLite shields only a reader that may take locks
            watch.check()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit everything done in the block, or nothing. That includes upgrading an earlier format."""
        self.query("SELECT 1")  # The file may have gone, or been replaced by something else.
        if not self._is_writable():
            raise KnowledgeBaseError(
                f"{self.path} cannot be changed: it or its folder is read-only. Copy it elsewhere first."
            )
        with _explained(self.path), closing(_connect(self.path, "mode=rw")) as connection:
            connection.execute(_WRITE_CACHE)
            connection.execute("BEGIN IMMEDIATE")
            upgraded = upgrading.upgrade(connection, self.path)
            schema.extend_for_added_aliases(connection)
            schema.extend_for_merges(connection)
            yield connection
            connection.execute("COMMIT")
            # Move the change into the main file, so that a copy of that file alone is complete.
            # The change is safe in the log whether or not this works.
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA busy_timeout = 200")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if upgraded:
            upgrading.remove_sidecars(self.path)
            logger.warning("Upgraded %s. An earlier release of nsp-el may be unable to read it.", self.path)

    def is_current(self) -> bool:
        """False if the next change will upgrade the file."""
        with self.lock:
            self.query("SELECT 1")
            return self._reader is not None and self._reader.current

    def close(self) -> None:
        with self.lock:
            if self._reader is not None:
                self._reader.connection.close()
                self._reader = None

    def __del__(self) -> None:
        if self._reader is not None:
            self._reader.connection.close()

    def _is_writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.resolve().parent, os.W_OK)


class _Reader:
    """One connection, which shows a file of any format as the current one.

    A WAL reader makes two files beside the KB. Where it must not, and no change is waiting in the log, it is
    frozen: SQLite is told that the file never changes, and `is_behind` watches for changes in its place.
    """

    def __init__(self, path: Path, read_only: bool) -> None:
        self._path, self._log, self._read_only = path, _log_of(path), read_only
        self._opened = self._identity()
        self.frozen = len(self._opened) > 1
        if self.frozen:
            wait_for_a_new_timestamp(self._opened[1])
        mode = "mode=ro&immutable=1" if self.frozen else "mode=ro" if read_only else "mode=rw"
        self.connection = connection = _connect(path, mode)
        try:
            self._commits = self._count_commits()
            self.current = self._indexed = schema.is_current(connection, path)
            if schema.format_version(connection, path) == 1:
                schema.view_version_1(connection)
            connection.execute(_READ_CACHE)
        except BaseException:
            connection.close()
            raise

    def query(self, sql: str, parameters: Sequence[Any], names: bool) -> list[Any] | None:
        """None if the file changed meanwhile in a way that SQLite could not shield the answer from."""
        unshielded = self.frozen or not self.current
        try:
            if names and not self._indexed:
                self._attach_sidecar()
            rows = self.connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError:
            if unshielded and self.is_behind():
                return None
            raise
        return None if unshielded and self.is_behind() else rows

    def is_behind(self) -> bool:
        """Does the connection no longer show what is at the path?"""
        return self._identity() != self._opened or (
            not self.current and not self.frozen and self._count_commits() != self._commits
        )

    def _attach_sidecar(self) -> None:
        self.connection.execute("BEGIN")
        try:
            sidecar = upgrading.sidecar_of(self.connection, self._path)
        finally:
            self.connection.rollback()
        schema.view_index(self.connection, sqlite_uri(sidecar.absolute(), "mode=ro&immutable=1"))
        self._indexed = True

    def _count_commits(self) -> int:
        return self.connection.execute("PRAGMA data_version").fetchone()[0]

    def _identity(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError) as error:
            raise KnowledgeBaseError(
                f"There is no knowledge base at {self._path}. Check the path, or make one with: "
                f"nsp-el kb import SOURCE --kb {self._path}"
            ) from error
        except OSError as error:
            raise KnowledgeBaseError(f"Cannot open {self._path}: {error.strerror}.") from error
        if self._read_only and not _size_of(self._log):
            return status.st_ino, status.st_mtime_ns, status.st_size
        return (status.st_ino,)


def sqlite_uri(path: PurePath, options: str) -> str:
    """SQLite refuses a host in a URI, so the \\\\nas of a Windows share goes into the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{'' if rest.startswith('/') else '//'}{rest}?{options}"


def _connect(path: Path, options: str) -> sqlite3.Connection:
    if not path.is_file():
        raise schema.not_a_kb(path)
    uri = sqlite_uri(path, options)
    return sqlite3.connect(
        uri, uri=True, timeout=WRITE_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def create_file(path: Path, fill: Callable[[sqlite3.Connection], object] | None = None) -> bool:
    """Make a KB at `path` that appears complete or not at all. False if something is there already."""
    if path.exists():
        return False
    from filelock import FileLock  # slow to import, and reads never need it

    path = path.resolve()
    partial, lock = Path(f"{path}.partial"), Path(f"{path}.lock")
    if not path.parent.is_dir():
        raise KnowledgeBaseError(f"Cannot create {path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise KnowledgeBaseError(f"Cannot create {path}: the folder {path.parent} is read-only.")
    with FileLock(lock):
        try:
            if path.exists():
                return False
            partial.unlink(missing_ok=True)  # left by a killed import
            with _explained(path), closing(sqlite3.connect(partial, isolation_level=None)) as connection:
                connection.execute("PRAGMA journal_mode = MEMORY")  # A failed build is thrown away whole.
                connection.execute(_WRITE_CACHE)
                schema.create_tables(connection)
                if fill:
                    connection.execute("BEGIN")
                    fill(connection)
                    connection.execute("COMMIT")
                connection.execute("PRAGMA journal_mode = WAL")
            # SQLite would replay the log of a deleted namesake into the new file.
            for stale in (_log_of(path), Path(f"{path}-shm")):
                stale.unlink(missing_ok=True)
            partial.replace(path)
            return True
        finally:
            partial.unlink(missing_ok=True)
            with suppress(OSError):  # Windows keeps a held lock, and filelock removes it there.
                lock.unlink()


def _log_of(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise _explain(error, path) from error


def _explain(error: sqlite3.DatabaseError, path: Path) -> KnowledgeBaseError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return schema.not_a_kb(path)
    advice = {
        sqlite3.SQLITE_BUSY: "Another process is changing it; try again when that has finished.",
        sqlite3.SQLITE_CORRUPT: "It is damaged or only partly copied; copy or import it again.",
        sqlite3.SQLITE_FULL: "Nothing was changed. Free some space there and in the temporary folder.",
    }.get(code, "Check the file, its permissions and its disk.")
    return KnowledgeBaseError(f"Cannot use {path}: {error}. {advice}")


# A child process inherits SQLite's record of its file locks but not the locks, so even a new connection
# there is unsafe if one was open at the fork. Readers are therefore closed first, and reopen on use.
_registry_lock = threading.RLock()
_open_files: weakref.WeakSet[KbFile] = weakref.WeakSet()
_held: list[KbFile] = []


def _close_readers_and_hold() -> None:
    _registry_lock.acquire()
    for file in list(_open_files):
        file.lock.acquire()
        _held.append(file)
        file.close()


def _release_locks() -> None:
    while _held:
        _held.pop().lock.release()
    _registry_lock.release()


def _renew_locks() -> None:
    global _registry_lock
    _registry_lock = threading.RLock()
    while _held:
        _held.pop().lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_readers_and_hold, after_in_parent=_release_locks, after_in_child=_renew_locks
    )
