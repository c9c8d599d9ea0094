"""An output file that a later run can check and continue.

Beside the output lies a ledger: the run's settings, then a digest of each input record and of its output
line. The ledger is written first, so a kill at any moment leaves an entry for every whole output line.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from nsp_el.cache import digest
from nsp_el.errors import InputError, NspElError
from nsp_el.files.outputs import create_like, explained, has_data, replacing
from nsp_el.files.records import json_line
from nsp_el.files.whole_files import PATH
from nsp_el.records.results import Document

_AGAIN = "Pass --overwrite to start again, or choose another --output."
_SYNC_SECONDS = 1.0


def fingerprint(document: Document) -> str:
    return digest(json.dumps([document.text, document.spans, document.extra]))


class Journal:
    def __init__(self, path: Path, settings: Mapping[str, str]) -> None:
        self.path, self.ledger = path, Path(f"{path}.run")
        self.kept = 0  # records that an earlier run wrote
        self._settings = dict(settings)
        self._kept_bytes = self._kept_entry_bytes = 0
        self._synced = time.monotonic()
        self._files: list[IO[bytes]] = []

    def changed_settings(self) -> list[str] | None:
        """The names of the settings that differ from the ledger's, or None if there is no ledger."""
        try:
            with self.ledger.open("rb") as ledger:
                earlier = dict(json.loads(ledger.readline())["nsp-el run"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        return [name for name in earlier | self._settings if earlier.get(name) != self._settings.get(name)]

    def skip_done(self, documents: Iterator[Document], *, anyway: bool) -> None:
        """Consume the documents that the output already answers. Raise if it is another run's output."""
        changed = self.changed_settings()
        if not has_data(self.path):
            if changed is None and has_data(self.ledger):
                raise InputError(f"{self.ledger} exists, and is not a run's ledger. {_AGAIN}")
            return
        if changed is None:
            raise InputError(f"{self.path} exists, and no run is recorded in {self.ledger}. {_AGAIN}")
        if changed and not anyway:
            raise InputError(
                f"{self.path} was written with other settings: {', '.join(changed)} changed. {_AGAIN} "
                "To keep its records and go on, pass --resume-anyway."
            )
        with self.ledger.open("rb") as ledger, self.path.open("rb") as output:
            self._kept_entry_bytes = len(ledger.readline())
            for number, line in enumerate(output, 1):
                entry = ledger.readline()
                if not line.endswith(b"\n"):
                    break  # cut short by the crash, so this record is done again
                if not entry.endswith(b"\n"):  # after a power cut, or an edit
                    if anyway:
                        break
                    raise InputError(
                        f"{self.path}, line {number} is not in the run's ledger. {_AGAIN} "
                        "To write it afresh from that line on, pass --resume-anyway."
                    )
                of_input, _, of_output = entry.decode(errors="replace").strip().partition(" ")
                if digest(line) != of_output:
                    raise InputError(f"{self.path}, line {number} has changed since it was written. {_AGAIN}")
                document = next(documents, None)
                if document is None or fingerprint(document) != of_input:
                    file = document and document.extra.get(PATH)
                    which = f" The input now has {file} there, as if a file was added, removed or edited."
                    raise InputError(
                        f"{self.path} is from another input: record {number} differs.{which * bool(file)} "
                        f"{_AGAIN}"
                    )
                self.kept += 1
                self._kept_bytes += len(line)
                self._kept_entry_bytes += len(entry)

    @contextmanager
    def writing(self, like: Path) -> Iterator[None]:
        """Drop whatever follows the records kept, and allow `append`. Both files are as private as `like`."""
        with explained(self.path), ExitStack() as stack:
            for path in (self.path, self.ledger):
                create_like(path, like)
            output = stack.enter_context(self.path.open("ab", buffering=0))
            output.truncate(self._kept_bytes)
            if self.kept:
                os.truncate(self.ledger, self._kept_entry_bytes)
            else:
                with replacing(self.ledger) as ledger:
                    ledger.write(json_line({"nsp-el run": self._settings}).encode())
            self._files = [stack.enter_context(self.ledger.open("ab", buffering=0)), output]
            yield
            self._sync()

    def append(self, of_input: str, record: Any) -> None:
        line = json_line(record).encode()
        for file, data in zip(self._files, (f"{of_input} {digest(line)}\n".encode(), line), strict=True):
            _append_whole(file, data)
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self._sync()

    def _sync(self) -> None:
        for file in self._files:
            os.fsync(file.fileno())
        self._synced = time.monotonic()


def _append_whole(file: IO[bytes], data: bytes) -> None:
    """Add all of `data` to an unbuffered file or none of it, so that a full disk leaves no half line."""
    size = os.fstat(file.fileno()).st_size
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        with suppress(OSError):
            file.truncate(size)
        raise NspElError(
            f"Cannot write {file.name}: {error.strerror}. The records so far are safe. "
            "Make room, and run the same command to go on."
        ) from error
