"""The texts in whatever a user points at: a folder, documents, JSON records, a table, or one text a line."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.cells import unique_headers
from nsp_el.files.documents import NAME_HEADERS, TEXT_HEADERS, scan_json, scan_plain
from nsp_el.files.folders import DOCUMENT_SUFFIXES, HTML_SUFFIXES, MARKDOWN_SUFFIXES, Folder, shown_path
from nsp_el.files.records import JSON_SUFFIXES, holds_json
from nsp_el.files.source import BadRecord, Source, codec_named, notice, open_source, strictly, suffix_of
from nsp_el.files.table_copy import TableCopy
from nsp_el.files.tables import TABLE_SUFFIXES, Header, Table, open_table, open_table_or_text
from nsp_el.files.whole_files import PATH, as_document, markup_of, read_whole
from nsp_el.files.word import word_text
from nsp_el.files.wrapping import SAMPLE, TextLayout, layout_of
from nsp_el.records.results import Document

Paths = str | Path | Iterable[str | Path]

# Each format, and the files that it takes from a folder.
INPUT_FORMATS = {
    "document": DOCUMENT_SUFFIXES,
    "html": HTML_SUFFIXES,
    "markdown": MARKDOWN_SUFFIXES,
    "text": (".txt",),
    "jsonl": JSON_SUFFIXES,
    "table": TABLE_SUFFIXES,
}
_NAMED_KINDS = 5  # of skipped files


def read_texts(
    paths: Paths,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    column: str | None = None,
    sheet: str | None = None,
) -> Iterator[Document]:
    """The documents in `paths`, which is a file, a folder or several of either. Each has `extra["path"]`.

    A .txt, .md, .html or .docx file is one document, and a folder gives those under it, in order of name.
    JSON Lines gives a document for each record, and a table one for each cell of `column`, on `sheet`.
    A .txt file that is given alone has one text a line, unless it is plainly a wrapped article or a book.
    `format` overrides this: "document", "html", "markdown", "text" (one a line), "jsonl" or "table".
    `encoding` is that of the files which are not UTF-8. Files are read as they are needed, and one that
    cannot be read raises `InputError`.
    """
    reader = TextReader(format=format, encoding=encoding, column=column, sheet=sheet)
    given = as_paths(paths)
    with reader.open(given) as texts:
        documents = strictly(texts.items)
        yield from documents if given == ["-"] else (_with_path(one, given[0]) for one in documents)


def as_paths(paths: Paths) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths)


@dataclass(frozen=True, slots=True)
class Texts:
    """`columns` are a table's headers, which are keys of each document's `extra`.

    The texts are in the column at `position`. `copy` fills with the table as `items` are read.
    `are_files` says that a text may be a whole file, and so too long for a table's cell.
    """

    items: Iterator[Document | BadRecord]
    columns: list[str] | None = None
    position: int = 0
    copy: TableCopy | None = None
    are_files: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class TextReader:
    """The options of `read_texts`. With `names`, the files are lists of names, and never one document."""

    format: str | None = None
    encoding: str = "utf-8"
    column: str | None = None
    sheet: str | None = None
    names: bool = False

    def __post_init__(self) -> None:
        codec_named(self.encoding)  # or each file would be rejected for it
        if self.format not in (None, *INPUT_FORMATS):
            raise InputError(
                f"--format {self.format} is unknown. The formats are: {', '.join(INPUT_FORMATS)}."
            )

    @contextmanager
    def open(self, paths: Sequence[str | Path], copy: TableCopy | None = None) -> Iterator[Texts]:
        """Among several files, one that cannot be read is a bad record, so that the rest can go on."""
        if is_one_file(paths):
            with self._open_file(paths[0], copy, is_alone=True) as texts:
                yield texts
        else:
            yield Texts(self._scan_files(self.files(paths)), are_files=True)

    def folder(self, path: str | Path) -> Folder:
        is_table = self.column or self.sheet
        return Folder(path, INPUT_FORMATS[self.format or ("table" if is_table else "document")])

    def files(self, paths: Sequence[str | Path]) -> list[Path | BadRecord]:
        """Every file to read, once each. The list is made first, so that no output gets into it."""
        if not paths or "-" in paths:
            raise InputError("Give files and folders, or else - alone for stdin.")
        found: dict[object, Path | BadRecord] = {}
        for path in paths:
            if not (str(path) and os.path.lexists(path)):
                raise InputError(f"{path} does not exist.")
            for file in self._files_in(path) if Path(path).is_dir() else [Path(path)]:
                found.setdefault(os.path.realpath(file) if isinstance(file, Path) else file, file)
        return list(found.values())

    def _files_in(self, path: str | Path) -> list[Path | BadRecord]:
        folder = self.folder(path)
        files = list(folder)
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in folder.skipped.most_common(_NAMED_KINDS))
        if not files:
            raise InputError(
                f"{path} is a folder with no {' or '.join(folder.suffixes)} file. "
                + f"It has: {skipped}. For a folder of records or tables, pass --format jsonl or table."
                * bool(skipped)
            )
        if skipped:
            notice(f"{path}: only {', '.join(folder.suffixes)} files are read. Skipped: {skipped}.")
        return files

    def _scan_files(self, files: Iterable[Path | BadRecord]) -> Iterator[Document | BadRecord]:
        for file in files:
            if isinstance(file, BadRecord):
                yield file
                continue
            try:
                with self._open_file(file, None, is_alone=False) as texts:
                    yield from (
                        one if isinstance(one, BadRecord) else _with_path(one, file) for one in texts.items
                    )
            except BadRecord as error:
                yield error
            except (InputError, OSError) as error:
                reason = f"it cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
                yield BadRecord(shown_path(file), reason)

    @contextmanager
    def _open_file(self, path: str | Path, copy: TableCopy | None, *, is_alone: bool) -> Iterator[Texts]:
        if suffix_of(path) == ".docx" and self.format in (None, "document", "text") and not self.column:
            yield self._whole(word_text(path), path)
            return
        headers = [self.column] if self.column else [*TEXT_HEADERS, *NAME_HEADERS * self.names]
        header = Header([headers], "Name the column of texts with --column HEADER.")
        opening: AbstractContextManager[Table | Source]
        is_document = (
            not is_alone and suffix_of(path) in DOCUMENT_SUFFIXES and not (self.names or self.column)
        )
        if self.format not in (None, "table") or (self.format is None and is_document):
            # Files from many hands come in several encodings, and those in UTF-8 need no flag.
            opening = open_source(path, encoding=self.encoding, secondary=not is_alone)
        else:
            reader = open_table if self.format else open_table_or_text
            opening = reader(path, header, encoding=self.encoding, sheet=self.sheet, copy=copy)
        with opening as opened:
            if isinstance(opened, Table):
                yield _table_texts(opened, opened.find(headers)[0], copy)
            elif self.column or self.sheet:
                raise InputError(
                    f"--column and --sheet are for tables. If {path} is one, add --format table."
                )
            else:
                yield self._from_source(opened, path, is_alone)

    def _from_source(self, source: Source, path: str | Path, is_alone: bool) -> Texts:
        format = self.format or markup_of(source) or ("jsonl" if holds_json(source) else None)
        if format == "jsonl":
            return Texts(scan_json(source))
        if format == "text" or (format is None and self.names):
            return Texts(scan_plain(source))
        if format is None and is_alone and not _is_plainly_one_document(source, path):
            return Texts(_lines_with_doubts(source))
        markup = format if format in ("html", "markdown") else markup_of(source)
        return self._whole(read_whole(source, markup), path)

    def _whole(self, text: str, path: str | Path) -> Texts:
        if self.names or self.format == "text":
            return Texts(Document(line) for line in text.split("\n") if line.strip())
        return Texts(iter([as_document(text, path)]), are_files=True)


def is_one_file(paths: Sequence[str | Path]) -> bool:
    return len(paths) == 1 and (paths[0] == "-" or not Path(paths[0]).is_dir())


def _is_plainly_one_document(source: Source, path: str | Path) -> bool:
    """A pipe is not kept waiting for the lines that would tell."""
    if path == "-" or not Path(path).is_file():
        return False
    layout = layout_of(source.head(SAMPLE))
    if layout not in (TextLayout.WRAPPED, TextLayout.CHAPTERS):
        return False
    notice(
        f"{source.name} looks like {layout.value}, so it is read as one document. "
        "If each line is a text of its own, pass --format text."
    )
    return True


def _lines_with_doubts(source: Source) -> Iterator[Document | BadRecord]:
    """One text a line, with a notice if the first lines turn out to look like one document."""
    sample: list[str] = []
    lines = scan_plain(source)
    for line in lines:
        yield line
        sample.append(line.text if isinstance(line, Document) else "")
        if len(sample) == SAMPLE:
            break
    if (layout := layout_of(sample)) is not TextLayout.LINES:
        notice(
            f"{source.name} is read as one text a line, but may be {layout.value}. "
            "If so, pass --format document. If not, --format text drops this notice."
        )
    yield from lines


def _with_path(document: Document, path: str | Path) -> Document:
    """A record's own "path" is kept."""
    return replace(document, extra={PATH: shown_path(path), **document.extra})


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
