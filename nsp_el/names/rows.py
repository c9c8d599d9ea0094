"""What a row says: its name, and the other cells that may be evidence."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.answer_columns import is_answer_column
from nsp_el.names.properties import subject_of
from nsp_el.records.entity import Entity
from nsp_el.records.results import Candidate

_LONGEST_EVIDENCE = 500  # characters of a row
_SHORT_CELL = 64  # characters; such a cell may be a code, so it counts wherever it stands

Columns = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class NameRow:
    """A name with its other (header, cell) `columns`, and the `types` that its entity may have.

    `is_chosen` says that the caller picked those columns as evidence, so that all of them count. `subjects`
    are what the name's own column is about, such as 供应商.
    """

    name: str
    columns: Columns = ()
    types: tuple[str, ...] = ()
    is_chosen: bool = False
    subjects: tuple[str, ...] = ()

    @property
    def admitted(self) -> tuple[str, ...]:
        """The types for the index, in which "" is an entity with no type. That may be of any."""
        return self.types and (*self.types, "")

    def admits(self, entity: Entity) -> bool:
        has = set(entity.type.casefold().split("|")) - {""}
        return not (self.types and has) or any(kind.casefold() in has for kind in self.types)


def cell_text(cell: Any) -> str:
    """A cell without its padding. None and pandas' missing values are empty, and 600519.0 is 600519."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, Real) and not isinstance(cell, int):
        if not math.isfinite(cell):
            return ""
        return str(math.floor(cell) if cell == math.floor(cell) else cell)
    return str(cell)


def row_of(
    name: str, cells: Mapping[Any, Any], *, types: tuple[str, ...] = (), is_chosen: bool = False
) -> NameRow:
    """A name with its row's filled `cells`, other than the name itself and the columns that nsp-el writes."""
    columns, subjects, room = [], [], _LONGEST_EVIDENCE
    for header, value in cells.items():
        if isinstance(value, Mapping | bool) or header == "mention_data" or is_answer_column(str(header)):
            continue
        parts = value if isinstance(value, list | tuple) else [value]
        # Records, such as the candidates in a frame of our results, are not words.
        for cell in (cell_text(part) for part in parts if not isinstance(part, Mapping | Candidate)):
            if cell == name:
                subjects.append(subject_of(str(header)))
            elif cell and (room > 0 or (len(parts) == 1 and len(cell) <= _SHORT_CELL)):
                columns.append((str(header), cell[: max(room, _SHORT_CELL)]))
                room -= len(cell)
    return NameRow(name, tuple(columns), types, is_chosen, tuple(filter(None, subjects)) if columns else ())


def rows_of(names: Iterable[Any], evidence: Any, types: str | Iterable[str] | None) -> list[NameRow]:
    """The arguments of `NameMatcher.match`, checked and lined up."""
    if (
        isinstance(names, str | bytes | Mapping)
        or not isinstance(names, Iterable)
        or hasattr(names, "columns")
    ):
        raise InputError(f'Expected a list or one column of names, such as frame["name"], not {names!r:.60}.')
    cells = list(map(cell_text, names))
    wanted = tuple(filter(None, [types] if isinstance(types, str) else types or ()))
    others = [{}] * len(cells) if evidence is None else _by_row(evidence, len(cells))
    return [row_of(name, row, types=wanted, is_chosen=True) for name, row in zip(cells, others, strict=True)]


def _by_row(evidence: Any, count: int) -> list[Mapping[Any, Any]]:
    """A DataFrame or a dict holds columns. A Series or a list holds each row's cell, or dict of them."""
    whole = isinstance(evidence, Mapping) or hasattr(evidence, "columns")
    rows: list[dict[Any, Any]] = [{} for _ in range(count)]
    for header, column in evidence.items() if whole else [(getattr(evidence, "name", None) or "", evidence)]:
        cells = list(column) if isinstance(column, Iterable) and not isinstance(column, str) else None
        if cells is None or len(cells) != count:
            raise InputError(f"evidence needs one value for each of the {count:,} names, not {column!r:.60}.")
        for row, cell in zip(rows, cells, strict=True):
            row.update(cell if isinstance(cell, Mapping) else {header: cell})
    return list(rows)
