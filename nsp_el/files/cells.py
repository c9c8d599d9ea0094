"""Rules for a table's cells and headers, shared by reading and writing."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Cell = str | int | float

# Leading apostrophes count too, so that `unguard` can undo `guard` exactly.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?%?")
_TEXT_FORMULA = re.compile(r'\s*="((?:[^"]|"")*)"\s*')

SPREADSHEET_ERRORS = frozenset(
    ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!")
)
_PLACEHOLDERS = {
    *("无", "無", "暂无", "暫無", "没有", "沒有", "不详", "不詳", "未知", "(空)", "（空）", "(空白)"),
    *("无。", "暂无。", "暂无数据", "暂无信息", "暂无简介", "暂无描述"),
    *("nan", "NaN", "NaT", "<NA>", "NA", "N/A", "n/a", "null", "NULL", "(null)", "None", "none", "\\N"),
}


@dataclass(frozen=True, slots=True, eq=False)
class CellStyle:
    """How a workbook shows a cell. `looks` are openpyxl's font, fill, border and alignment, by name."""

    number_format: str
    looks: Mapping[str, Any] = field(default_factory=dict)


class StyledCell(NamedTuple):
    """A workbook's cell: as it is `shown`, and the date, number or text that it stores."""

    shown: Cell
    value: Any
    style: CellStyle


Cells = Sequence[Cell | StyledCell]


def as_shown(cell: Cell | StyledCell) -> Cell:
    return cell.shown if isinstance(cell, StyledCell) else cell


def is_placeholder(text: str) -> bool:
    """Whether this is what people, pandas, R, databases or spreadsheets write in place of nothing."""
    text = text.strip()
    return text in _PLACEHOLDERS or text in SPREADSHEET_ERRORS or not text.strip("-－—–/／")


def text_formula(text: str) -> str | None:
    """`="007"` is how many systems export 007, so that Excel keeps its zeros."""
    match = _TEXT_FORMULA.fullmatch(text)
    return match[1].replace('""', '"') if match else None


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _is_risky(text) else text


def unguard(text: str) -> str:
    """A CSV cell's text, without our apostrophe or another program's `="…"`."""
    if text.startswith('="') and (inner := text_formula(text)) is not None:
        return inner
    return text[1:] if text.startswith("'") and _is_risky(text) else text


def _is_risky(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text.lstrip("'"))


def header_key(header: str) -> str:
    """`Entity ID`, `entity_id` and `ＥＮＴＩＴＹ－ＩＤ*` are one header."""
    return re.sub(r"[\s_\-*:\ufeff\u200b]", "", unicodedata.normalize("NFKC", header).casefold())


def unique_headers(headers: Iterable[str]) -> list[str]:
    """Name blank headers by their position, and number repeated ones."""
    unique: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = stem = header.strip() or f"column_{position}"
        copies = 1
        while name in unique:
            copies += 1
            name = f"{stem}_{copies}"
        unique[name] = None
    return list(unique)
