"""The texts of a batch run."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.folders import DOCUMENT_SUFFIXES
from nsp_el.files.inputs import Paths, TextReader, Texts, as_paths, is_one_file
from nsp_el.files.source import BadRecord, suffix_of
from nsp_el.files.table_copy import TableCopy
from nsp_el.records.results import Document

_COUNTED_BYTES = 50_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class TextFile:
    """A file, a folder or several of either, with the options of `read_texts`.

    With `whole`, a text that has no spans of its own is one mention, as in a column of names.
    """

    path: Paths
    format: str | None = None
    encoding: str = "utf-8"
    column: str | None = None
    sheet: str | None = None
    whole: bool = False

    @contextmanager
    def open(self, *, copied: bool = False) -> Iterator[Texts]:
        """With `copied`, a table's rows are kept on disk as they were, for an output that is a table too."""
        with (
            closing(TableCopy()) if copied else nullcontext() as copy,
            self._reader.open(as_paths(self.path), copy) as texts,
        ):
            yield replace(texts, items=map(as_one_mention, texts.items)) if self.whole else texts

    def count(self) -> int | None:
        """How many records there are, where that is quick to tell."""
        paths = as_paths(self.path)
        if not is_one_file(paths):
            files = [file for file in self._reader.files(paths) if isinstance(file, Path)]
            are_documents = all(suffix_of(file) in DOCUMENT_SUFFIXES for file in files)
            return len(files) if are_documents and self.format != "text" and not self.whole else None
        path = Path(paths[0])
        if not path.is_file() or path.stat().st_size > _COUNTED_BYTES:
            return None
        try:
            with self._reader.open(paths) as texts:
                return sum(isinstance(item, Document) for item in texts.items)
        except InputError:  # the run reports it on getting there
            return None

    def refuse_outputs(self, outputs: Iterable[str | Path]) -> None:
        """An output may lie in an input folder, unless the next run would take it for an input."""
        folders = [self._reader.folder(path) for path in as_paths(self.path) if Path(path).is_dir()]
        for output in outputs:
            for folder in folders:
                if folder.would_read(output):
                    raise InputError(
                        f"Cannot write {output}: every {suffix_of(output)} file in {folder.path} is an "
                        "input. Write it outside that folder."
                    )

    @property
    def _reader(self) -> TextReader:
        return TextReader(
            format=self.format, encoding=self.encoding, column=self.column, sheet=self.sheet, names=self.whole
        )


def as_one_mention(item: Document | BadRecord) -> Document | BadRecord:
    if isinstance(item, BadRecord) or item.spans is not None:
        return item
    start, end = len(item.text) - len(item.text.lstrip()), len(item.text.rstrip())
    return replace(item, spans=((start, end),) if start < end else ())
