"""Noticing that a KB has changed, so that one piece of work does not rest on two states of it."""

import time
from pathlib import Path

from nsp_el.errors import KnowledgeBaseError


class Watch:
    """Goes by the times and sizes of the file and its log, so it sees every process's changes cheaply."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The log comes first: a change leaves it only after reaching the file.
        self._files = (Path(f"{path.resolve()}-wal"), path)
        self._seen = self._stamps()
        for stamp in filter(None, self._seen):
            wait_for_a_new_timestamp(stamp[0])

    def has_changed(self) -> bool:
        return self._stamps() != self._seen

    def check(self) -> None:
        if self.has_changed():
            raise KnowledgeBaseError(
                f"{self.path} was changed meanwhile, so the result would mix two states of it. "
                "Run this again when the changes are done."
            )

    def _stamps(self) -> list[tuple[int, int, int] | None]:
        return list(map(_stamp, self._files))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    """An empty log comes and goes with readers, and counts as none."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size, status.st_ino) if status.st_size else None


def wait_for_a_new_timestamp(modified_ns: int) -> None:
    """File times move in ticks, and a second change within the tick of the last would go unnoticed."""
    tick = 0.02 if modified_ns % 10**9 else 2.0
    if 0 <= (age := time.time() - modified_ns / 1e9) < tick:
        time.sleep(tick - age)
