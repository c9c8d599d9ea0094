"""A table as its owner laid it out, kept so that it can be written again with more columns."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from nsp_el.files.cells import Cell, Cells, CellStyle, StyledCell
from nsp_el.files.spool import Spool
from nsp_el.files.typed_text import typed

# A "record" is a row that the reader passes on. Titles, blank rows and bad records are "other".
RowKind = Literal["header", "record", "other"]


class TableCopy:
    """A table's reader adds every row, from the first. `title_rows` of them stand above the header."""

    def __init__(self) -> None:
        self.title_rows = 0
        self._rows: Spool[tuple[RowKind, list[Any]]] = Spool()
        # Numbered, since a style is too large to store with each cell.
        self._styles: dict[CellStyle, int] = {}
        self._has_header = False
        self._blanks = 0

    def add(self, kind: RowKind, cells: Cells) -> None:
        self._has_header |= kind == "header"
        self.title_rows += not self._has_header
        if not cells:  # Those at the end are dropped: a sheet may have a million that are only formatted.
            self._blanks += 1
            return
        for _ in range(self._blanks):
            self._rows.append(("other", []))
        self._blanks = 0
        self._rows.append((kind, [self._packed(cell) for cell in cells]))

    def rows(self) -> Iterator[tuple[RowKind, Cells]]:
        styles = list(self._styles)
        for kind, cells in self._rows:
            yield kind, [StyledCell(c[0], c[1], styles[c[2]]) if isinstance(c, tuple) else c for c in cells]

    def typed_rows(self, keep_as_text: Sequence[int]) -> Iterator[tuple[RowKind, Cells]]:
        """`rows`, for a workbook: a CSV's column in which each cell is a date or an amount holds those."""
        texts = set(keep_as_text)
        for kind, cells in self._rows:
            for at, cell in enumerate(cells if kind == "record" else ()):
                if at not in texts and (not isinstance(cell, str) or typed(cell) is None):
                    texts.add(at)
        for kind, row in self.rows():
            if kind == "record":
                row = [cell if at in texts else typed(str(cell)) or "" for at, cell in enumerate(row)]
            yield kind, row

    def close(self) -> None:
        self._rows.close()

    def _packed(self, cell: Cell | StyledCell) -> Any:
        if not isinstance(cell, StyledCell):
            return cell
        return cell.shown, cell.value, self._styles.setdefault(cell.style, len(self._styles))
