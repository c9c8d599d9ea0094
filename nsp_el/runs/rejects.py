"""What becomes of a bad record: it stops the run, or goes to a file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from nsp_el.errors import InputError
from nsp_el.files.outputs import OutputFile, has_data
from nsp_el.files.records import json_line
from nsp_el.files.source import BadRecord, open_source
from nsp_el.records.results import Document


class Rejects:
    """A resumed run reads its input from the start, so it writes this file afresh and repeats nothing."""

    def __init__(self, output: OutputFile | None) -> None:
        self._output = output
        self.count = 0
        self._file: IO[bytes] | None = None
        self._waiting: list[bytes] = []  # met while the run could still be refused

    def check_free(self, *, resuming: bool) -> None:
        """Refuse a file that holds anything but the bad records of the run that is being resumed."""
        if self._output and has_data(path := Path(self._output.path)):
            with open_source(path) as source:
                if not (resuming and source.first_line().startswith('{"place": ')):
                    raise InputError(f"{path} exists. Pass --overwrite, or choose another --rejects.")

    def sift(self, items: Iterable[Document | BadRecord]) -> Iterator[Document]:
        for item in items:
            if not isinstance(item, BadRecord):
                yield item
            elif self._output is None:
                raise InputError(
                    f"{item}\nMend it and run the same command, or set it aside with --rejects FILE."
                )
            else:
                self.count += 1
                line = json_line({"place": item.place, "error": item.reason, "record": item.raw}).encode()
                if self._file:
                    self._file.write(line)
                else:
                    self._waiting.append(line)

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._output is None:
            yield
            return
        with self._output.open() as self._file:
            self._file.writelines(self._waiting)
            self._waiting.clear()
            yield
