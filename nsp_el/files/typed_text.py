"""The date or the amount that a CSV's cell stands for, with a format that shows it as it was written."""

import re
from datetime import datetime
from functools import cache

from nsp_el.files.cells import Cell, CellStyle, StyledCell, is_placeholder

_NUMBER = re.compile(r"([¥￥$€£]?)(-?(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+))(?:\.([0-9]+))?(%?)")
_DATE = re.compile(
    r"([12][0-9]{3})([-/年])([0-9]{1,2})([-/月])([0-9]{1,2})(日?)"
    r"(?: ([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?)?"
)
_LONGEST_WHOLE_NUMBER = 10  # digits; a longer run is a phone, account or identity number
_EXACT_DIGITS = 15
_FIRST_YEAR = 1901  # a spreadsheet counts days from 1900, and miscounts that year


def typed(text: str) -> Cell | StyledCell | None:
    """None for words, and for digits that a number would not keep, such as 007. A placeholder stays text."""
    if is_placeholder(text):
        return text
    if found := _NUMBER.fullmatch(text):
        return _number(text, *found.groups(""))
    if found := _DATE.fullmatch(text):
        return _date(text, *found.groups(""))
    return None


def _number(text: str, currency: str, whole: str, decimals: str, percent: str) -> StyledCell | None:
    digits = whole.lstrip("-").replace(",", "") + decimals
    is_plain = not (currency or decimals or "," in whole)
    if len(digits) > (_LONGEST_WHOLE_NUMBER if is_plain else _EXACT_DIGITS):
        return None
    value = float(f"{whole.replace(',', '')}.{decimals}0{'e-2' if percent else ''}")
    pattern = ("#,##0" if "," in whole else "0") + (decimals and "." + "0" * len(decimals))
    return StyledCell(text, value, _style(_quoted(currency) + pattern + percent))


def _date(
    text: str, year: str, after_year: str, month: str, after_month: str, day: str, after_day: str, *time: str
) -> StyledCell | None:
    try:
        value = datetime(*(int(part or 0) for part in (year, month, day, *time)))  # type: ignore[arg-type]
    except ValueError:
        return None
    is_padded = (len(month + day) == 4 and after_year == "-") or "0" in (month[0], day[0])
    month, day = ("mm", "dd") if is_padded else ("m", "d")
    pattern = f"yyyy{_quoted(after_year)}{month}{_quoted(after_month)}{day}{_quoted(after_day)}"
    if time[0]:
        pattern += f" {'h' * len(time[0])}:mm{time[2] and ':ss'}"
    return StyledCell(text, value, _style(pattern)) if value.year >= _FIRST_YEAR else None


def _quoted(mark: str) -> str:
    return mark if mark in "-/" else f'"{mark}"'


@cache
def _style(number_format: str) -> CellStyle:
    return CellStyle(number_format)
