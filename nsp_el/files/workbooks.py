"""The cells of an xlsx workbook, as a person sees them in a spreadsheet."""

import datetime
import math
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from nsp_el.errors import InputError, import_extra
from nsp_el.files.cells import Cell, CellStyle, StyledCell, text_formula
from nsp_el.files.source import require_file

_DAMAGED = (zipfile.BadZipFile, zlib.error, SyntaxError, KeyError)  # XML errors are SyntaxErrors
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^]]*]|(.)')
_LOOKS = ("font", "fill", "border", "alignment")
_BLANK = StyledCell("", None, CellStyle("General"))


class UnsavedFormula(str):
    """An empty cell that holds a formula which no spreadsheet has worked out, as scripts write them."""


@contextmanager
def open_sheets(path: str | Path, title: str | None) -> Iterator[list["Sheet"]]:
    """The sheet with this title, or else all of them, the hidden ones last."""
    require_file(path)
    openpyxl = import_extra("openpyxl", "xlsx")
    with Path(path).open("rb") as file:
        with _readable(path), zipfile.ZipFile(file) as archive:
            # XlsxWriter saves 0 for each formula, and asks with this for them to be worked out.
            is_stale = "xl/workbook.xml" in archive.namelist() and (
                b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            )
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(workbook):
            sheets = sorted(workbook.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            if title is not None and not (sheets := [sheet for sheet in sheets if sheet.title == title]):
                raise InputError(
                    f"{path} has no sheet {title!r}. Its sheets are: {', '.join(workbook.sheetnames)}."
                )
            yield [Sheet(sheet, path, is_stale) for sheet in sheets]


@contextmanager
def _readable(path: str | Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGED as error:
        raise InputError(f"{path} is not a readable xlsx workbook. Save it again as .xlsx or CSV.") from error


class Sheet:
    def __init__(self, worksheet: Any, path: str | Path, is_stale: bool) -> None:
        self.title: str = worksheet.title
        self._worksheet, self._path, self._is_stale = worksheet, path, is_stale
        self._styles: dict[int, CellStyle] = {}
        worksheet.reset_dimensions()  # many programs record the sheet's size wrongly

    def top(self, count: int) -> list[list[Cell]]:
        """The first rows, without the cost of finding merged cells and formulas."""
        with _readable(self._path):
            return [[_shown(cell) for cell in cells] for cells in islice(self._worksheet.iter_rows(), count)]

    def rows(self) -> Iterator[tuple[str, list[StyledCell]]]:
        """Each row with its place. Every cell of a merged range has the range's value."""
        with _readable(self._path):
            merges, formulas = self._survey()
            open_merges: list[tuple[range, int, StyledCell]] = []
            for number, stored in enumerate(self._worksheet.iter_rows(), 1):
                cells = [self._styled(cell) for cell in stored]
                for column, text in formulas.pop(number, ()):
                    _put(cells, column, _BLANK._replace(shown=text, value=str(text)))
                open_merges = [merge for merge in open_merges if merge[1] >= number]
                filled = sum(cell.shown != "" for cell in cells)
                for columns, last_row in merges.pop(number, ()):
                    is_caption = len(columns) > 1 and filled == 1  # a title or a note across the table
                    if columns[0] < len(cells) and not is_caption:
                        open_merges.append((columns, last_row, cells[columns[0]]))
                for columns, _, value in open_merges if filled else ():
                    for column in columns:
                        _put(cells, column, value)
                yield f"{self._path}, sheet {self.title}, row {number}", cells

    def _styled(self, cell: Any) -> StyledCell:
        number = getattr(cell, "_style_id", None)
        if number is None:
            return _BLANK
        if number not in self._styles:
            try:
                looks = {name: getattr(cell, name) for name in _LOOKS}
            except IndexError:  # some programs write no table of fonts
                looks = {}
            self._styles[number] = CellStyle(cell.number_format or "General", looks)
        shown = _shown(cell)
        is_text = isinstance(cell.value, str) or shown == "#NUM!"
        return StyledCell(shown, shown if is_text else cell.value, self._styles[number])

    def _survey(self) -> tuple[dict[int, list[tuple[range, int]]], dict[int, list[tuple[int, Cell]]]]:
        """By row: merged ranges as (columns, last row), and formulas with no value as (column, stand-in).

        openpyxl gives neither while it streams values, so they are read from the sheet's XML.
        """
        from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

        merges: dict[int, list[tuple[range, int]]] = defaultdict(list)
        formulas: dict[int, list[tuple[int, Cell]]] = defaultdict(list)
        with self._worksheet._get_source() as xml:
            for _, element in iterparse(xml):
                if element.tag == f"{_MAIN}mergeCell":
                    left, top, right, bottom = range_boundaries(element.attrib["ref"])
                    if top and bottom and left and right:
                        merges[top].append((range(left - 1, right), bottom))
                elif element.tag == f"{_MAIN}row":
                    for cell in element.iterfind(f"{_MAIN}c[@r][{_MAIN}f]"):
                        saved = cell.findtext(f"{_MAIN}v")
                        is_empty_text = saved == "" and cell.get("t") == "str"
                        if (not saved and not is_empty_text) or (saved == "0" and self._is_stale):
                            row, column = coordinate_to_tuple(cell.attrib["r"])
                            text = text_formula(f"={cell.findtext(f'{_MAIN}f')}")
                            formulas[row].append((column - 1, UnsavedFormula() if text is None else text))
                    element.clear()
        return merges, formulas


def _put(cells: list[StyledCell], column: int, value: StyledCell) -> None:
    cells += [_BLANK] * (column + 1 - len(cells))
    cells[column] = value


def _shown(cell: Any) -> Cell:
    """7 in the format 000 is the id 007."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return _ESCAPES.sub(_unescape, value)
    if isinstance(value, float) and not math.isfinite(value):
        return "#NUM!"
    if isinstance(value, int | float):
        return _padded(value, cell.number_format or "") or (int(value) if value == int(value) else value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def _unescape(match: re.Match[str]) -> str:
    """Excel writes a character that XML cannot hold as its UTF-16 code, such as _x000D_ for a CR."""
    return bytes.fromhex(re.sub("[_x]", "", match[0])).decode("utf-16-be", "replace")


def _padded(number: float, number_format: str) -> str | None:
    """The number as a format with leading zeros shows it, or None for any other format."""
    parts = _code_format(number_format)
    if parts is None or number < 0:
        return None
    decimals = parts[parts.index(".") :].count("0") if "." in parts else 0
    if round(number, decimals) != number:
        return None
    digits = f"{number:.{decimals}f}".replace(".", "") if decimals else str(int(number))
    places = parts.count("0")
    digits = digits.zfill(places)
    spare = len(digits) - places  # these go where the first 0 stands
    fill = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return "".join(next(fill) if part == "0" else part.removeprefix("\\") for part in parts).strip()


@lru_cache(maxsize=256)
def _code_format(number_format: str) -> list[str] | None:
    """The parts of a format for codes, such as `000000_ ` or `"SH"000000`: zeros, a point, and \\text."""
    parts = []
    for quoted, escaped, mark in _FORMAT_PART.findall(number_format):
        if mark == ";":  # the other sections are for negative numbers, zero and text
            break
        if mark in ("0", "."):
            parts.append(mark)
        elif mark and mark not in " -()/":
            return None
        else:
            parts.append(f"\\{quoted}{escaped}{mark}")
    whole = parts[: parts.index(".")] if "." in parts else parts
    return parts if whole.count("0") > 1 else None
