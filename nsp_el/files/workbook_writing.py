"""Rows as an xlsx workbook of one sheet, written in flat memory."""

import errno
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from itertools import chain, islice, zip_longest
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from nsp_el.errors import InputError, import_extra
from nsp_el.files.cells import Cell, Cells, CellStyle, StyledCell, as_shown

XLSX_ROWS, XLSX_CHARACTERS = 1_048_576, 32_767
_MEASURED_ROWS, _WIDEST = 100, 50
_ID_HEADER = re.compile(r"id|parent|alias_of|entity_id(_\d+)?")
_ID_STYLE = CellStyle("@")  # so that an id which is typed there keeps its zeros
# XML cannot hold most control characters. One stands in for one, so offsets stay right.
_XML_SAFE = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - set(b"\t\n\r"), "\ufffd")
# XML would read a bare CR as LF, and Excel reads _x0041_ as A.
_XML_ESCAPED = re.compile(r"\r|_(?=x[0-9A-Fa-f]{4})")


def dump_workbook(file: IO[bytes], rows: Iterable[Cells], name: str, title_rows: int) -> None:
    openpyxl = import_extra("openpyxl", "xlsx")
    from lxml.etree import SerialisationError
    from openpyxl.writer.excel import ExcelWriter

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    rows = iter(rows)
    top = list(islice(rows, title_rows + _MEASURED_ROWS))
    sheet.freeze_panes = f"A{title_rows + 2}"
    for at, column in enumerate(zip_longest(*top[title_rows:], fillvalue=""), 1):
        sheet.column_dimensions[openpyxl.utils.get_column_letter(at)].width = min(
            _WIDEST, max(map(_width, column))
        )
    header = top[title_rows] if len(top) > title_rows else ()
    id_columns = {at for at, cell in enumerate(header) if _ID_HEADER.fullmatch(str(as_shown(cell)))}
    cells = _CellMaker(sheet)
    try:
        for number, row in enumerate(chain(top, rows), 1):
            if number > XLSX_ROWS or any(len(str(as_shown(cell))) > XLSX_CHARACTERS for cell in row):
                raise InputError(
                    f"{name}, row {number}: a sheet holds {XLSX_ROWS:,} rows and a cell {XLSX_CHARACTERS:,} "
                    "characters. Write .csv or .jsonl instead."
                )
            sheet.append([cells.make(cell, at in id_columns) for at, cell in enumerate(row)])
        # `Workbook.save` leaves its archive open after an error, and Python then prints a traceback.
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(workbook, archive).write_data()
    except SerialisationError as error:  # how lxml, which openpyxl writes through, reports a full disk
        _abandon(sheet)
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code)) from error
    except BaseException:
        _abandon(sheet)
        raise


class _CellMaker:
    def __init__(self, sheet: Any) -> None:
        from openpyxl.cell import WriteOnlyCell

        self._new = lambda value: WriteOnlyCell(sheet, value)
        self._styles: dict[CellStyle, Any] = {}

    def make(self, cell: Cell | StyledCell, is_id: bool) -> Any:
        """Text is always stored as text, so none becomes a formula."""
        style: CellStyle | None
        if isinstance(cell, StyledCell):
            value, style = cell.value, cell.style
        else:
            value, style = cell, _ID_STYLE if is_id and isinstance(cell, str) else None
        if style is None and not (isinstance(value, str) and value):
            return None if value == "" else value
        if isinstance(value, str):
            made = self._new(_XML_ESCAPED.sub(_escape, value.translate(_XML_SAFE)))
            made.data_type = "s"
        else:
            made = self._new(value)
        if style:
            made._style = copy(self._registered(style))
        return made

    def _registered(self, style: CellStyle) -> Any:
        """Setting a font or a fill hashes all its fields, which is too slow to do for each cell."""
        if style not in self._styles:
            model = self._new(None)
            model.number_format = style.number_format
            for attribute, value in style.looks.items():
                setattr(model, attribute, copy(value))
            self._styles[style] = model._style
        return self._styles[style]


def _abandon(sheet: Any) -> None:
    """End openpyxl's writers and delete its temporary file now, while their errors can still be caught."""
    writer = sheet._writer
    for step in (sheet._rows and sheet._rows.close, writer and writer.close, writer and writer.cleanup):
        with suppress(Exception):
            if step:
                step()


def _width(cell: Cell | StyledCell) -> int:
    """A Chinese character is two letters wide, and a number's format adds marks."""
    is_formatted = isinstance(cell, StyledCell) and not isinstance(cell.value, str | None)
    return (
        2 + 6 * is_formatted + sum(1 if letter.isascii() else 2 for letter in str(as_shown(cell))[:_WIDEST])
    )


def _escape(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
