"""The one way to write a user's file: nothing is replaced unasked, and no file is ever seen half written."""

import os
import re
import sqlite3
import stat
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from nsp_el.errors import InputError, NspElError, import_extra
from nsp_el.files.source import COMPRESSORS, SQLITE_MAGIC, being_replaced, suffix_of

RECORD_OUTPUTS = (".jsonl", ".json", ".ndjson", "")  # a name with no suffix gets JSON Lines
TABLE_OUTPUTS = (".csv", ".tsv", ".xlsx")
PAGE_OUTPUTS = (".html", ".htm")


@dataclass(frozen=True, slots=True)
class OutputFile:
    """A file to write, or `-` for stdout. It is checked when it is made, so before any slow work.

    A file that holds anything is replaced only with `overwrite`, and never if it is a KB or one of `inputs`.
    `suffixes` are those that the caller can write; None allows any.
    """

    path: str | Path
    overwrite: bool = False
    inputs: Sequence[str | Path] = ()
    suffixes: Collection[str] | None = None

    def __post_init__(self) -> None:
        refuse_inputs(self.path, self.inputs)
        if is_stream(self.path):
            return
        path = Path(self.path)
        if path.is_dir():
            raise InputError(f"{self.path} is a folder. Give a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {self.path}: the folder {path.parent} does not exist.")
        self._refuse_kb()
        if self.suffixes is not None and self.suffix not in self.suffixes:
            known = ", ".join(filter(None, self.suffixes))
            raise InputError(f"Cannot write {self.path}: its name must end in one of {known}.")
        if self.suffix == ".xlsx":
            if path.suffix.lower() in COMPRESSORS:
                raise InputError(f"Cannot write {self.path}: a workbook is compressed already. End it .xlsx.")
            import_extra("openpyxl", "xlsx")
        self._refuse_existing()

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file appears, or takes the old one's place, only if the block ends without an error."""
        with self.locked(), self.open_locked() as file:
            yield file

    @contextmanager
    def open_locked(self) -> Iterator[IO[bytes]]:
        """`open`, for a caller that is inside `locked` already."""
        if is_stream(self.path):
            with explained(self.path), _open_stream(self.path) as stream:
                yield stream
            return
        self._refuse_existing()
        with replacing(self.path) as file:
            yield file
            self._refuse_kb()  # either may have appeared during a long run
            self._refuse_existing()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers away from this file."""
        if is_stream(self.path):
            yield
            return
        from filelock import FileLock, Timeout  # slow to import, and most commands write no file

        lock = Path(f"{os.path.realpath(self.path)}.lock")
        if has_data(lock):  # ours are empty
            raise InputError(f"Cannot write {self.path}, as {lock} is in the way. Choose another name.")
        with explained(self.path):
            try:
                held = FileLock(lock).acquire(blocking=False)
            except Timeout:
                raise InputError(
                    f"Another run is writing {self.path}. Wait for it, or choose another name."
                ) from None
        with held:
            try:
                yield
            finally:
                with suppress(OSError):  # Windows cannot delete a held lock
                    lock.unlink()

    def _refuse_existing(self) -> None:
        if not self.overwrite and has_data(Path(self.path)):
            raise InputError(
                f"{self.path} exists. Pass --overwrite (overwrite=True in Python), or choose another name."
            )

    def _refuse_kb(self) -> None:
        real = os.path.realpath(self.path)
        if any(map(_is_database, {real, re.sub("-(wal|shm)$", "", real)})):
            raise InputError(
                f"Cannot write {self.path}: it is a knowledge base or another database, which no output "
                "replaces. To read a KB, pass it as --kb."
            )


def output_in(
    folder: str | Path, name: str, overwrite: bool, inputs: Sequence[str | Path] = ()
) -> OutputFile:
    """A file of a fixed name in an output folder, which is made if it is missing."""
    with explained(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    return OutputFile(Path(folder, name), overwrite, inputs)


def has_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def is_stream(path: str | Path) -> bool:
    """Stdout, a pipe or a device: it can be written to, but not replaced or read back."""
    target = Path(path)
    if str(path) == "-" or target.as_posix().startswith(("/dev/std", "/dev/fd/")):
        return True
    return target.exists() and not target.is_file() and not target.is_dir()


def refuse_inputs(target: str | Path, inputs: Sequence[str | Path]) -> None:
    """Refuse a target that is one of `inputs` under any name."""
    identity = _identity(target, sys.stdout)
    if identity and identity in (_identity(other, sys.stdin) for other in inputs):
        name = "to stdout" if str(target) == "-" else target
        raise InputError(f"Cannot write {name}: this command also uses that file. Choose another name.")


def _identity(path: str | Path, standard: IO[str]) -> tuple[int, int] | Path | None:
    """The same for every name of a file, even `-` when redirected. None for pipes and devices."""
    try:
        status = os.fstat(standard.fileno()) if str(path) == "-" else Path(path).stat()
    except OSError:
        return None if str(path) == "-" else Path(path).resolve()
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _is_database(path: str) -> bool:
    if not has_data(Path(path)):
        return False
    # Closing a file drops this process's SQLite locks on it, so one that is in use is told by its log.
    if Path(f"{path}-wal").exists():
        return True
    with Path(path).open("rb") as file:
        return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


@contextmanager
def explained(path: str | Path) -> Iterator[None]:
    """Turn a full disk or a refused write into one line that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", None) or error
        name = "to stdout" if str(path) == "-" else path
        raise NspElError(
            f"Cannot write {name}: {reason}. Check the disk's free space and permissions."
        ) from error


@contextmanager
def _open_stream(path: str | Path) -> Iterator[IO[bytes]]:
    if str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with Path(path).open("ab") as stream:
            yield stream


@contextmanager
def replacing(path: str | Path) -> Iterator[IO[bytes]]:
    """Write under a temporary name and rename at the end. `.gz`, `.bz2` and `.xz` are compressed.

    It checks nothing and takes no lock, so by itself it is for our own files beside a locked output.
    A file that is replaced keeps its permissions, and a symbolic link is written through.
    """
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.partial")
    try:
        with explained(path), being_replaced(target):
            partial.unlink(missing_ok=True)  # left by a run that was killed
            create_like(partial, target)
            with partial.open("wb") as stored:
                with ExitStack() as stack:
                    yield stack.enter_context(compressor(stored, "wb")) if compressor else stored
                stored.flush()
                os.fsync(stored.fileno())  # or a power cut could leave the new name on an empty file
                copy_permissions(partial, target)
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def create_like(path: Path, model: Path) -> None:
    """Make sure of a file that its owner can write, and that has no more readers than `model`, if any."""
    path.touch(0o600 if model.exists() else 0o666)
    copy_permissions(path, model, always=0o600)


def copy_permissions(path: Path, model: Path, *, always: int = 0) -> None:
    if not model.exists():
        return
    status = model.stat()
    mode = stat.S_IMODE(status.st_mode) | always
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root can give a file away
                os.chown(path, owner, group)
        if path.stat().st_gid != status.st_gid:
            mode &= ~stat.S_IRWXG
    with suppress(OSError):  # some network and FAT drives have no modes
        path.chmod(mode)
