"""A pandas DataFrame, read as its CSV file would be. pandas itself is never imported."""

import json
from collections.abc import Iterator
from typing import Any

from nsp_el.files.cells import Cell, unique_headers
from nsp_el.files.tables import Row, Table
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.columns import Columns
from nsp_el.kb.formats.table import kb_header, read_rows


def read_frame(frame: Any, columns: Columns) -> Iterator[Found | NewAliases]:
    """An index that has a name counts as a column."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    headers, header = unique_headers(map(str, frame.columns)), kb_header(columns)
    if not header.matches(headers):
        raise header.missing("The DataFrame", [headers])
    return read_rows(Table(headers, _rows(frame)), columns)


def _rows(frame: Any) -> Iterator[Row]:
    values, gaps = (one.itertuples(index=False, name=None) for one in (frame, frame.isna()))
    for number, (row, missing) in enumerate(zip(values, gaps, strict=True)):
        cells = ["" if is_missing else _cell(value) for value, is_missing in zip(row, missing, strict=True)]
        if any(cell != "" for cell in cells):
            yield f"The DataFrame's row {number} (counted from 0)", cells


def _cell(value: Any) -> Cell:
    value = value.tolist() if hasattr(value, "tolist") else value  # numpy's arrays and numbers
    if isinstance(value, list | tuple | dict | set):
        return json.dumps(value, ensure_ascii=False, default=_listed) if value else ""
    if isinstance(value, float):  # left a number, so that an id which has lost digits is refused
        return int(value) if value.is_integer() else value
    return str(value)


def _listed(value: Any) -> Any:
    if isinstance(value, set):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)
