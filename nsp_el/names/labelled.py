"""Names with the right answers: a table with the columns `name` and `entity_id`."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.answer_columns import (
    answer_positions,
    is_corrected,
    is_nil,
    is_same_answer,
    split_values,
    suggested_in,
)
from nsp_el.files.fields import cell_id
from nsp_el.files.records import holds_json
from nsp_el.files.source import BadRecord, open_source, strictly, suffix_of
from nsp_el.files.tables import TABLE_SUFFIXES, Header, Table, open_table
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.results import REVIEW
from nsp_el.names.rows import NameRow, cell_text, row_of

logger = logging.getLogger(__name__)

MAX_NAMES = 200_000
_HEADER = Header([["name", "mention"], ["entity_id"]], "Write NIL as the entity_id of a name that has none.")


@dataclass(frozen=True, slots=True)
class LabelledName:
    """A `name` and its `entity_id`, which is None if the KB lacks it.

    `columns` are the row's other cells by header, and `place` is where it was read.
    """

    name: str
    entity_id: str | None
    columns: Mapping[str, Any] = field(default_factory=dict)
    place: str = field(default="", compare=False)

    def row(self) -> NameRow:
        """Internal: the name and its evidence, as the matcher takes them."""
        return row_of(cell_text(self.name), self.columns)


Labels = str | Path | Iterable[LabelledName | tuple[Any, ...]]


def is_table(path: str | Path, *, encoding: str = "utf-8") -> bool:
    """Whether a labelled file is a table of names, and not records of texts. Excel saves one as .txt too."""
    if suffix_of(path) != ".txt":
        return suffix_of(path) in TABLE_SUFFIXES
    with open_source(path, encoding=encoding) as source:
        return not holds_json(source)


def read_labelled_names(
    path: str | Path, *, encoding: str = "utf-8", sheet: str | None = None
) -> Iterator[LabelledName]:
    """The labelled rows of a CSV, TSV or xlsx file. A row with an empty `entity_id` is not labelled.

    Nor is one that still says `review` beside the answer that nsp-el gave. `encoding` is that of a text file,
    and `sheet` names a workbook's sheet.
    """
    with open_table(path, _HEADER, encoding=encoding, sheet=sheet) as table:
        yield from _checked_only(_table_rows(table), str(path))


def _table_rows(table: Table) -> Iterator[LabelledName | None]:
    """None for a row that awaits review. In our output, the last run's columns are the corrected ones."""
    is_ours = bool(table.find(["mention"]) and table.find(["entity_name"]))
    ours = answer_positions(table.columns)
    name_at = ours["mention"] if is_ours else table.find(["name", "mention"])[0]
    id_at = ours["entity_id"] if is_ours else table.find(["entity_id"])[0]
    for place, cells in strictly(table.rows):
        name, answer = cell_text(cells[name_at]), cell_id(cells[id_at], "entity_id", place)
        answers = {column: str(cells[at]) for column, at in ours.items()} | {"entity_id": answer}
        if len(split_values(answers.get("start", answer))) > 1 and len(split_values(name)) > 1:
            raise BadRecord(place, "the row has several mentions. A labelled table has one name a row.")
        if not (name and answer):
            continue
        if _says_review(answers) and not is_corrected(answers):
            yield None
        else:
            columns = dict(zip(table.columns, cells, strict=True))
            yield LabelledName(name, None if is_nil(answer) else answer, columns, place)


def _says_review(cells: Mapping[str, Any]) -> bool:
    return cell_text(cells.get("outcome")).casefold() == REVIEW


def _checked_only(rows: Iterable[LabelledName | None], source: str) -> Iterator[LabelledName]:
    """A guess that no one has checked is no label, and `fit` would make it a certainty."""
    waiting = 0
    for row in rows:
        if row is None:
            waiting += 1
        else:
            yield row
    if waiting:
        logger.warning(
            "Rows of %s left out, as they still await review: %s. Correct entity_id, "
            'or set outcome to "match" if it is right.',
            *(source, f"{waiting:,}"),
        )


def take_labelled_names(
    labelled: Labels, kb: KnowledgeBase, *, encoding: str = "utf-8"
) -> list[LabelledName]:
    """All of a file or of (name, id[, columns]) rows, so that a bad one is found before any slow work."""
    source = labelled if isinstance(labelled, str | Path) else "The input"
    rows = read_labelled_names(labelled, encoding=encoding) if isinstance(labelled, str | Path) else labelled
    rows = _checked_only(_rows_of_frame(rows), "the frame") if hasattr(rows, "columns") else rows
    names = [one for one in map(_as_labelled, islice(rows, MAX_NAMES + 1)) if one.name]
    if len(names) > MAX_NAMES:
        raise InputError(f"{source} has more than {MAX_NAMES:,} labelled names. Use a sample of it.")
    if not names:
        raise InputError(
            f"{source} has no labelled name. Give each an entity_id or NIL, and no outcome of review."
        )
    if unknown := [one for one in names if one.entity_id is not None and one.entity_id not in kb]:
        first = unknown[0]
        raise InputError(
            f"{first.place or repr(first.name)}: the KB has no entity with the id {first.entity_id!r:.60} "
            f"({len(unknown):,} of {len(names):,} rows have such an id). Check --kb, and that a spreadsheet "
            "has not dropped the zeros of an id such as 001. Write NIL for a name that has no entity."
        )
    if kb.has_merges():
        return [replace(one, entity_id=one.entity_id and kb.current_id(one.entity_id)) for one in names]
    return names


def _rows_of_frame(frame: Any) -> Iterator[LabelledName | None]:
    """A DataFrame is read as a table is, so a row with no `entity_id` is not labelled."""
    if not {"name", "entity_id"} <= set(frame.columns):
        raise InputError(f"Expected the columns name and entity_id, not {list(frame.columns)!r:.200}.")
    for row in frame.to_dict("records"):
        if answer := cell_text(row["entity_id"]):
            is_waiting = _says_review(row) and _is_as_suggested(row, answer)
            yield None if is_waiting else _as_labelled((row["name"], answer, row))


def _is_as_suggested(row: Mapping[str, Any], answer: str) -> bool:
    """A frame of `MatchedName`s has None for NIL, so a NIL in it was typed."""
    if (suggested := suggested_in(row)) is not None:
        return not is_nil(answer) and is_same_answer(suggested, answer)
    return not is_corrected({key: cell_text(cell) for key, cell in row.items()})


def _as_labelled(row: LabelledName | tuple[Any, ...]) -> LabelledName:
    if isinstance(row, LabelledName):
        return row
    if not isinstance(row, tuple | list) or len(row) not in (2, 3):
        raise InputError(f"Expected a LabelledName or (name, entity_id), not {row!r:.60}.")
    answer = cell_text(row[1])
    return LabelledName(cell_text(row[0]), None if is_nil(answer) else answer, *row[2:])
