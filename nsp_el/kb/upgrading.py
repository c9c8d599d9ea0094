"""Files of an earlier format: upgraded in place when they are changed, and until then read through a sidecar.

A sidecar is the file's name index, built in the cache. It is named by the entities that it was built from, so
it cannot go stale, and the KB stays as the release that wrote it expects.
"""

import functools
import hashlib
import logging
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from nsp_el.kb import schema
from nsp_el.kb.indexing import build_index, numbered_entities

logger = logging.getLogger(__name__)

_NOTICEABLE = 20_000  # entities; fewer are indexed in a second or two
_INDEXED_FIELDS = "SELECT json_array(number, id, name, aliases, facts, popularity) FROM entities"


def upgrade(connection: sqlite3.Connection, path: Path) -> bool:
    """Bring the file up to date inside the caller's transaction. False if it was already."""
    if schema.is_current(connection, path):
        return False
    if schema.format_version(connection, path) == 1:
        schema.extend_version_1(connection)
    build_index(connection, numbered_entities(connection))
    return True


def sidecar_of(source: sqlite3.Connection, path: Path) -> Path:
    """The index of the entities that `source` reads, built if need be. The caller holds a transaction."""
    from nsp_el.cache import build_once, make_private  # slow to import, and a current file never needs it

    content = hashlib.sha256(schema.INDEX_VERSION.encode())
    count = 0
    for (fields,) in source.execute(_INDEXED_FIELDS):
        content.update(fields.encode())
        count += 1
    name = f"{_prefix(path)}{content.hexdigest()[:16]}.db"

    def build(target: Path) -> None:
        if count >= _NOTICEABLE:
            logger.warning(
                "%s has an earlier format, so its names are being indexed in the cache. To keep the index "
                "in the file, which opens faster, run: nsp-el kb upgrade --kb %s",
                path,
                path,
            )
        remove_sidecars(path)
        target.touch(0o600)
        with closing(sqlite3.connect(target, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN")
            build_index(connection, numbered_entities(source))
            connection.execute("COMMIT")

    try:
        if not _is_whole(sidecar := build_once(name, build)):
            sidecar.unlink(missing_ok=True)
            build_once(name, build)
    except OSError:  # The cache is on a read-only disk too.
        if not _is_whole(sidecar := Path(_spare_folder().name, name)):
            sidecar.unlink(missing_ok=True)
            build(sidecar)
    make_private(sidecar)
    return sidecar


def remove_sidecars(path: Path) -> None:
    from nsp_el.cache import cache_dir

    with suppress(OSError):  # Windows keeps one that is in use.
        for sidecar in cache_dir().glob(f"{_prefix(path)}*.db"):
            sidecar.unlink()


def _prefix(path: Path) -> str:
    return f"kb-index-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}-"


def _is_whole(sidecar: Path) -> bool:
    if not sidecar.exists():
        return False
    try:
        with closing(sqlite3.connect(sidecar)) as connection:
            return bool(connection.execute("SELECT 1 FROM index_state").fetchall())
    except sqlite3.DatabaseError:
        return False


@functools.cache
def _spare_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="nsp-el-", ignore_cleanup_errors=True)
