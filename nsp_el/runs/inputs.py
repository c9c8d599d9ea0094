"""The texts of a batch run, from JSON, plain text or a column of a table."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.cells import unique_headers
from nsp_el.files.documents import NAME_HEADERS, TEXT_HEADERS, scan_json, scan_plain
from nsp_el.files.records import holds_json
from nsp_el.files.source import BadRecord, Source, open_source
from nsp_el.files.table_copy import TableCopy
from nsp_el.files.tables import Header, Table, open_table, open_table_or_text
from nsp_el.records.results import Document

INPUT_FORMATS = ("jsonl", "text", "table")
_COUNTED_BYTES = 50_000_000


@dataclass(frozen=True, slots=True)
class Texts:
    """`columns` are a table's headers, which are keys of each document's `extra`.

    The texts are in the column at `position`. `copy` fills with the table as `items` are read.
    """

    items: Iterator[Document | BadRecord]
    columns: list[str] | None = None
    position: int = 0
    copy: TableCopy | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class TextFile:
    """With `whole`, a text that has no spans of its own is one mention, as in a column of names."""

    path: str | Path
    format: str | None = None
    encoding: str = "utf-8"
    column: str | None = None
    sheet: str | None = None
    whole: bool = False

    def __post_init__(self) -> None:
        if self.format not in (None, *INPUT_FORMATS):
            raise InputError(
                f"--format {self.format} is unknown. The formats are: {', '.join(INPUT_FORMATS)}."
            )

    @contextmanager
    def open(self, *, copied: bool = False) -> Iterator[Texts]:
        """With `copied`, a table's rows are kept on disk as they were, for an output that is a table too."""
        with closing(TableCopy()) if copied else nullcontext() as copy, self._open(copy) as texts:
            yield replace(texts, items=map(as_one_mention, texts.items)) if self.whole else texts

    def count(self) -> int | None:
        """How many records there are, where a second reading is possible and quick."""
        path = Path(self.path)
        if not path.is_file() or path.stat().st_size > _COUNTED_BYTES:
            return None
        try:
            with self._open() as texts:
                return sum(isinstance(item, Document) for item in texts.items)
        except InputError:  # the run reports it on getting there
            return None

    @contextmanager
    def _open(self, copy: TableCopy | None = None) -> Iterator[Texts]:
        names = [self.column] if self.column else [*TEXT_HEADERS, *NAME_HEADERS * self.whole]
        header = Header([names], "Name the column of texts with --column HEADER.")
        opening: AbstractContextManager[Table | Source]
        if self.format in ("jsonl", "text"):
            opening = open_source(self.path, encoding=self.encoding)
        else:
            reader = open_table if self.format else open_table_or_text
            opening = reader(self.path, header, encoding=self.encoding, sheet=self.sheet, copy=copy)
        with opening as opened:
            if isinstance(opened, Table):
                yield _table_texts(opened, opened.find(names)[0], copy)
            elif self.column or self.sheet:
                raise InputError(
                    f"--column and --sheet are for tables. If {self.path} is one, add --format table."
                )
            else:
                is_json = self.format == "jsonl" if self.format else holds_json(opened)
                yield Texts(scan_json(opened) if is_json else scan_plain(opened))


def as_one_mention(item: Document | BadRecord) -> Document | BadRecord:
    if isinstance(item, BadRecord) or item.spans is not None:
        return item
    start, end = len(item.text) - len(item.text.lstrip()), len(item.text.rstrip())
    return replace(item, spans=((start, end),) if start < end else ())


def _table_texts(table: Table, position: int, copy: TableCopy | None) -> Texts:
    # A result record has its own "text" and "mentions", which must not overwrite a user's column.
    reserved = ["mentions"] if table.columns[position] == "text" else ["mentions", "text"]
    columns = unique_headers([*reserved, *table.columns])[len(reserved) :]
    items = (
        row
        if isinstance(row, BadRecord)
        else Document(str(row[1][position]), None, dict(zip(columns, row[1], strict=True)))
        for row in table.rows
    )
    return Texts(items, columns, position, copy)
