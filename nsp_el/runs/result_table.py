"""Result records as the rows of a table."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from nsp_el.files.answer_columns import LINK_COLUMNS, NIL, REVIEW_COLUMNS, RUNNERS_UP, SUGGESTED, join_values
from nsp_el.files.cells import Cell, Cells, as_shown, unique_headers
from nsp_el.files.passages import split_record
from nsp_el.files.table_copy import RowKind
from nsp_el.names.results import REVIEW

# Gives the output records afresh on each call, since a table needs several passes over them.
Records = Callable[[], Iterator[Mapping[str, Any]]]

# The characters in a row's text. A workbook's cell holds 32,767, even that of the joined names.
_PASSAGE = 10_000
_PASSAGE_PER_MENTION = 500  # each mention's row repeats it


def stored_records(results: Path, *, are_files: bool, row_per_mention: bool) -> Records:
    """The records that a run wrote, one for each row of text. A long file's record becomes several."""
    size = _PASSAGE_PER_MENTION if row_per_mention else _PASSAGE

    def records() -> Iterator[Mapping[str, Any]]:
        with results.open("rb") as lines:
            for record in map(json.loads, lines):
                yield from split_record(record, size) if are_files else [record]

    return records


def record_rows(results: Records) -> Iterator[tuple[RowKind, Cells]]:
    """An input that was no table, as one: a column for each key of its records."""
    keys = {key: None for record in results() for key in record if key != "mentions"}
    yield "header", list(keys) or ["text"]
    for record in results():
        yield "record", [_as_cell(record.get(key)) for key in keys]


def result_rows(
    results: Records, given: Iterable[tuple[RowKind, Cells]], *, row_per_mention: bool
) -> Iterator[Cells]:
    """The `given` rows with our columns added. A text's mentions share its row, or each has a copy of it."""
    has_names = any("outcome" in one for record in results() for one in record["mentions"])
    added = [*LINK_COLUMNS, *REVIEW_COLUMNS * has_names, SUGGESTED]
    records, rest = results(), iter(given)
    top = []
    for row in rest:
        top.append(row)
        if row[0] == "header":
            break
    width = len(top[-1][1])
    for kind, own in chain(top, rest):
        found: Sequence[Sequence[Cell]] = []
        if kind == "header":
            headers = [str(as_shown(cell)) for cell in own]
            found = [unique_headers([*headers, *added])[len(own) :]]
        elif kind == "record":
            mentions = map(_mention_cells, next(records)["mentions"])
            found = [[cells.get(column, "") for column in added] for cells in mentions]
            if len(found) > 1 and not row_per_mention:
                found = [[join_values(values) for values in zip(*found, strict=True)]]
        for cells in found or [[""] * (len(added) + min(0, width - len(own)))]:  # a title may be wider
            yield [*own, *[""] * (width - len(own)), *cells]


def _mention_cells(mention: Mapping[str, Any]) -> dict[str, Cell]:
    entity_id = mention["entity_id"] or NIL
    place = mention["text"], mention["start"], mention["end"]
    answer = entity_id, mention["name"] or "", mention["type"], round(mention["confidence"], 3)
    return {
        **dict(zip(LINK_COLUMNS, (*place, *answer), strict=True)),
        **dict(zip(REVIEW_COLUMNS, _review_cells(mention), strict=False)),
        SUGGESTED: entity_id,
    }


def _review_cells(mention: Mapping[str, Any]) -> Iterator[Cell]:
    yield mention.get("outcome", "")
    for candidate in runners_up(mention):
        yield from (candidate["entity_id"], candidate["name"], round(candidate["score"], 3))


def runners_up(mention: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """What a person might choose in place of a doubtful answer."""
    others = [one for one in mention["candidates"] if one["entity_id"] != mention["entity_id"]]
    return others[:RUNNERS_UP] if mention.get("outcome") == REVIEW else []


def _as_cell(value: Any) -> Cell:
    if value is None:
        return ""
    # A spreadsheet keeps 15 digits of a number, so a longer id goes in as text.
    if isinstance(value, str | float) or (type(value) is int and abs(value) < 10**15):
        return value
    return json.dumps(value, ensure_ascii=False)
