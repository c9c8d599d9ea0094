"""Files that are built once and kept between runs."""

import errno
import hashlib
import logging
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

_BLOCK = 2**18

logger = logging.getLogger(__name__)


def cache_dir() -> Path:
    """`NSP_EL_CACHE`, or the platform's cache folder. Everything in it can be rebuilt."""
    return Path(os.environ.get("NSP_EL_CACHE") or user_cache_path("nsp-el"))


def digest(*parts: str | bytes) -> str:
    """A short name for everything that a cached file depends on."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hasher.hexdigest()[:16]


def make_private(path: Path) -> None:
    """Let only its owner read a cached file. What is made from a KB tells as much as the KB does."""
    with suppress(OSError):  # some network and FAT drives have no modes
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)


def build_once(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cached file or folder `name`, calling `build(path)` first if it is missing or damaged.

    Checksums are kept beside it, so nothing may change it after the build. The lock makes a second process
    wait for the first, and the rename means that a killed build never leaves half a file under its name.
    """
    target = cache_dir() / name
    record = target.with_name(f"{target.name}.checksums")
    if not _is_whole(target, record):
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not _is_whole(target, record):
                if target.exists() and record.exists():
                    logger.warning("%s is damaged, so it is built again.", target)
                _rebuild(target, record, build)
    return target


def _rebuild(target: Path, record: Path, build: Callable[[Path], None]) -> None:
    workshop = target.with_name(f"partial-{target.name}")
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir(0o700)
    try:
        built = workshop / target.name
        build(built)
        record.write_bytes(_checksums(built))
        if target.exists():  # a rename cannot replace a folder
            target.replace(workshop / f"old-{target.name}")
        built.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.strerror = f"{error.strerror}. Make room for the cache, or move it with NSP_EL_CACHE"
            error.filename = str(target.parent)
        raise
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def _is_whole(target: Path, record: Path) -> bool:
    try:
        return record.read_bytes() == _checksums(target)
    except OSError:
        return False


def _checksums(target: Path) -> bytes:
    """A line for each file. Hidden ones are left out, since file managers add their own."""
    lines = []
    for path in sorted(filter(Path.is_file, target.rglob("[!.]*"))) if target.is_dir() else [target]:
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                checksum = zlib.crc32(block, checksum)
            lines.append(f"{checksum:08x} {file.tell()} {path.relative_to(target.parent).as_posix()}\n")
    return "".join(lines).encode()
