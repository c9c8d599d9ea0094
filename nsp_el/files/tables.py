"""CSV, TSV and xlsx tables as people save them: any separator, titles above the header, empty rows."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.cells import Cell, Cells, StyledCell, as_shown, header_key, unguard, unique_headers
from nsp_el.files.source import (
    MAX_RECORD,
    WORKBOOK_SUFFIXES,
    BadRecord,
    Source,
    notice,
    open_source,
    strictly,
    suffix_of,
)
from nsp_el.files.table_copy import RowKind, TableCopy
from nsp_el.files.workbooks import UnsavedFormula, open_sheets

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
HEADER_WITHIN = 50  # rows
_SEPARATORS = ",\t;|，"
_STRAY_QUOTE = 'a quotation mark is out of place. Put the cell in quotes, and double each " inside it.'

Row = tuple[str, list[Cell]]
_StoredRow = tuple[str, Cells]


@dataclass(frozen=True, slots=True)
class Header:
    """The header is the first row that has one name from each group in `needs`.

    `uses` names other columns that the caller reads if they are there.
    """

    needs: Sequence[Sequence[str]]
    advice: str = ""
    uses: Sequence[str] = ()

    def matches(self, cells: Sequence[Cell]) -> bool:
        keys = {header_key(str(cell)) for cell in cells} - {""}
        return bool(keys) and all(keys & set(map(header_key, names)) for names in self.needs)

    def missing(self, name: str, rows: Iterable[Sequence[Cell]]) -> InputError:
        filled = ([str(cell) for cell in row if cell != ""] for row in rows)
        widest: list[str] = max(filled, key=len, default=[])
        found = ", ".join(widest)
        wanted = " and ".join(f'"{names[0]}"' for names in self.needs) or "names"
        seen = f"The likeliest row is: {found:.200}." if found else "The table is empty."
        return InputError(f"{name} has no header row with {wanted}. {seen} {self.advice}".strip())


@dataclass(frozen=True, slots=True)
class Table:
    """Each row has one cell for each of `columns`. Only a workbook has cells that are numbers.

    With `local_numbers`, a number in a text cell may have a decimal comma: a spreadsheet separates cells
    with semicolons in just those countries, and a workbook's text is as somebody typed it.
    """

    columns: list[str]
    rows: Iterator[Row | BadRecord]
    local_numbers: bool = False

    def find(self, names: Iterable[str]) -> list[int]:
        """The positions of the columns with these names, in the order of the names."""
        keys = [header_key(column) for column in self.columns]
        return [at for name in map(header_key, names) for at, key in enumerate(keys) if key == name]


def read_table(
    path: str | Path, *, columns: Sequence[str] = (), encoding: str = "utf-8", sheet: str | None = None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by its headers, with its place. The `columns` must be there, and keep the spelling given."""
    with open_table(path, Header([[name] for name in columns]), encoding=encoding, sheet=sheet) as table:
        spelling = {table.find([name])[0]: name for name in columns}
        keys = [spelling.get(at, column) for at, column in enumerate(table.columns)]
        for place, cells in strictly(table.rows):
            yield place, dict(zip(keys, map(str, cells), strict=True))


@contextmanager
def open_table(
    path: str | Path,
    header: Header,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    copy: TableCopy | None = None,
) -> Iterator[Table]:
    """`copy` is given every row as it is read, those that are passed over too."""
    if suffix_of(path) in WORKBOOK_SUFFIXES:
        with open_workbook(path, header, sheet, copy) as table:
            yield table
    elif sheet is not None:
        raise InputError(f"--sheet is for xlsx files, and {path} is not one.")
    else:
        with open_source(path, encoding=encoding) as source:
            yield text_table(source, header, copy)


@contextmanager
def open_table_or_text(
    path: str | Path,
    header: Header,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    copy: TableCopy | None = None,
) -> Iterator[Table | Source]:
    """A table, told by its suffix or by a header with tabs, as Excel saves one in a .txt file."""
    if sheet is not None or suffix_of(path) in TABLE_SUFFIXES:
        with open_table(path, header, encoding=encoding, sheet=sheet, copy=copy) as table:
            yield table
        return
    with open_source(path, encoding=encoding) as source:
        first = next((line for line in source.head() if line.strip()), "")
        # Excel pads a title to the table's width, so it has tabs too. Stdin is not kept waiting for more.
        lines = source.head(HEADER_WITHIN) if "\t" in first and str(path) != "-" else [first]
        is_table = any("\t" in line and header.matches(line.split("\t")) for line in lines)
        yield text_table(source, header, copy) if is_table else source


def text_table(source: Source, header: Header, copy: TableCopy | None = None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    found = find_header(source, header)
    lines = source.head(HEADER_WITHIN)
    if found is None:
        for number, line in enumerate(lines, 1):
            if error := source.undecodable(number, line):
                raise error
        raise header.missing(source.name, (_split(line, mark) for line in lines for mark in _SEPARATORS[:3]))
    line_number, separator, spaced = found
    for number, line in enumerate(lines[: line_number - 1], 1):
        if copy and not line.startswith("sep="):  # which tells Excel the separator, and is no row
            copy.add("other", [] if source.undecodable(number, line) else _split(line, separator))
    rows = _text_rows(source, line_number, separator, spaced)
    return _table(rows, "Quote a cell that holds the separator.", copy, local_numbers=separator == ";")


def find_header(source: Source, header: Header) -> tuple[int, str, bool] | None:
    """The header's line number, the separator that splits it best, and whether spaces follow that."""
    separators = "\t" + _SEPARATORS if source.suffix == ".tsv" else _SEPARATORS
    for number, line in enumerate(source.head(HEADER_WITHIN), 1):
        fitting = [mark for mark in separators if header.matches(_split(line, mark))]
        if fitting:
            best = max(fitting, key=lambda mark: len(_split(line, mark)))
            return number, best, f"{best} " in line
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _text_rows(source: Source, first: int, separator: str, spaced: bool) -> Iterator[Row | BadRecord]:
    """After a stray quotation mark, the lines that it took into its cell are read again as rows."""
    unread = islice(source.lines(), first - 1, None)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def next_line() -> str | None:
        if (numbered := again.popleft() if again else next(unread, None)) is None:
            return None
        taken.append(numbered)
        return numbered[1] if len(taken) > 1 else numbered[1].removeprefix("\ufeff")  # as in joined files

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(iter(next_line, None), delimiter=separator, skipinitialspace=spaced, strict=True)

    reader, width = new_reader(), 0
    while True:
        taken.clear()
        is_reread = bool(again)
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = new_reader()
            # Scripts write TSV without quoting.
            cells = taken[0][1].rstrip("\r\n").split("\t") if separator == "\t" else None
        number, raw = taken[0][0], "".join(line for _, line in taken)
        # A short row among those lines is more likely a piece of the broken cell.
        if cells is None or (is_reread and len(cells) < width and raw.strip()):
            yield BadRecord(source.place(number), _STRAY_QUOTE, raw)
            continue
        width = width or len(cells)
        if len(taken) > 2 and width > 1 and all(line.count(separator) == width - 1 for _, line in taken):
            notice(
                f"{source.place(number)}: a quoted cell runs on to line {taken[-1][0]}, over lines that look "
                'like rows. If they are, put that cell in quotes, and double each " inside it.'
            )
        row: Row = source.place(number), [unguard(cell) for cell in cells]
        yield source.undecodable(number, raw) or row


def _table(
    rows: Iterator[_StoredRow | BadRecord], advice: str, copy: TableCopy | None, *, local_numbers: bool
) -> Table:
    """Take the first row as the header, and fit the others to it. `advice` is for a row that is too long."""
    start, stored_headers = next(strictly(rows))
    headers = _shown(stored_headers)
    columns = unique_headers(map(str, headers))
    keys = _filled_keys(headers)
    # In a single column, the header's word may well be a value.
    titles = {str(title).strip().casefold() for title in headers} - {""} if len(keys) > 1 else set()

    def keep(kind: RowKind, cells: Cells = ()) -> None:
        if copy:
            copy.add(kind, cells[: len(columns)])

    def fitted() -> Iterator[Row | BadRecord]:
        for row in rows:
            if isinstance(row, BadRecord):
                keep("other")
                yield row
                continue
            place, cells = row[0], _shown(row[1])
            first = next((cell for cell in cells if cell != ""), "")
            if str(first).strip().casefold() in titles and sorted(found := _filled_keys(cells)) == sorted(
                keys
            ):
                if found != keys:
                    reason = "the header is repeated in another order. Give each table a file of its own."
                    raise BadRecord(place, reason, cells)
                notice(f"{start}: this header is repeated further down. Those rows were skipped.")
                keep("header", row[1])
            elif _has_content(cells[len(columns) :]):
                keep("other")
                yield BadRecord(
                    place, f"the row has more cells than the header's {len(columns)}. {advice}", cells
                )
            elif _has_content(cells):
                keep("record", row[1])
                yield place, [*cells, *[""] * len(columns)][: len(columns)]
            else:
                keep("other")

    keep("header", stored_headers)
    return Table(columns, fitted(), local_numbers)


def _shown(cells: Cells) -> list[Cell]:
    return list(map(as_shown, cells))


def _filled_keys(cells: Sequence[Cell]) -> list[str]:
    return [key for cell in cells if (key := header_key(str(cell)))]


def _has_content(cells: Sequence[Cell]) -> bool:
    return any(str(cell).strip() for cell in cells)


@contextmanager
def open_workbook(
    path: str | Path, header: Header, sheet: str | None, copy: TableCopy | None = None
) -> Iterator[Table]:
    """The table on the first sheet that has the header."""
    with open_sheets(path, sheet) as sheets:
        seen: list[list[Cell]] = []
        fitting = []
        for one in sheets:
            top = one.top(HEADER_WITHIN)
            seen += top
            if (at := next((at for at, cells in enumerate(top) if header.matches(cells)), None)) is not None:
                fitting.append((one, at))
        if not fitting:
            raise header.missing(str(path), seen)
        (chosen, at), *others = fitting
        if others:
            notice(
                f"{path}: only the sheet {chosen.title} is read. These have the header too: "
                f"{', '.join(other.title for other, _ in others)}. To read one, pass --sheet NAME."
            )
        rows = chosen.rows()
        for _, cells in islice(rows, at):
            if copy:
                copy.add("other", cells)
        yield _table(_saved_rows(rows, header), "Give each column a header.", copy, local_numbers=True)


def _saved_rows(
    rows: Iterator[tuple[str, list[StyledCell]]], header: Header
) -> Iterator[_StoredRow | BadRecord]:
    """A formula with no saved value spoils its row if the caller reads its column, and is else empty."""
    place, cells = next(rows)
    yield place, cells
    headers = _shown(cells)
    used = set(map(header_key, chain(header.uses, *header.needs)))
    noticed = set()
    for place, cells in rows:
        reason = None
        for title, cell in zip(headers, cells, strict=False):
            if isinstance(cell.shown, UnsavedFormula):
                problem = (
                    f"the formula under {title} has no saved value. "
                    "Open the workbook in a spreadsheet, recalculate it and save it."
                )
                if header_key(str(title)) in used:
                    reason = problem
                elif title not in noticed:
                    noticed.add(title)
                    notice(f"{place}: {problem} Until then such cells are read as empty.")
        yield BadRecord(place, reason, _shown(cells)) if reason else (place, cells)
