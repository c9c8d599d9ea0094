"""What `nsp-el link` wrote, read back: JSON Lines, or a table in either of its layouts.

Where a person has changed an id, the name, type and confidence beside it are the old answer's, and are
dropped.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nsp_el.files.answer_columns import (
    SUGGESTED,
    answer_positions,
    is_answer_column,
    is_corrected,
    is_nil,
    is_same_answer,
    join_values,
    runner_up_names,
    split_values,
    suggested_in,
)
from nsp_el.files.cells import is_placeholder
from nsp_el.files.documents import NAME_HEADERS, TEXT_HEADERS, check_span, parse_document
from nsp_el.files.fields import as_offset, as_text, objects_at, unexpected
from nsp_el.files.passages import join_passages
from nsp_el.files.records import holds_json, scan_records
from nsp_el.files.source import BadRecord, open_source, strictly, suffix_of
from nsp_el.files.tables import TABLE_SUFFIXES, Header, Table, open_table, text_table
from nsp_el.records.results import LinkedText, Mention, Span

Linked = str | Path | Iterable[LinkedText]

_LINK_FIRST = "Give a file written by `nsp-el link --input TEXTS --output FILE`."
_HEADER = Header([[name] for name in ("mention", "start", "end", "entity_id")], _LINK_FIRST)
_EACH_MENTION = ("entity_id", "entity_name", "entity_type", "confidence", SUGGESTED)


def read_linked(linked: Linked, *, encoding: str = "utf-8", sheet: str | None = None) -> Iterator[LinkedText]:
    """Stream a linked file, without its candidates. Results that are already in memory pass through."""
    if not isinstance(linked, str | Path):
        yield from linked
    elif suffix_of(linked) in TABLE_SUFFIXES or sheet is not None:
        with open_table(linked, _HEADER, encoding=encoding, sheet=sheet) as table:
            yield from join_passages(_from_table(table))
    else:
        with open_source(linked, encoding=encoding) as source:
            if holds_json(source) or not source.first_line():
                yield from (_from_record(*found) for found in strictly(scan_records(source)))
            else:
                yield from join_passages(_from_table(text_table(source, _HEADER)))


def _from_record(place: str, record: Mapping[str, Any]) -> LinkedText:
    if record.get("mentions") is None:
        raise BadRecord(place, f'the record has no "mentions", so it has not been linked. {_LINK_FIRST}')
    document = parse_document(record, place)
    pairs = zip(document.spans or (), objects_at(record, "mentions", place), strict=True)
    mentions = tuple(_from_fields(document.text, span, fields, place) for span, fields in pairs)
    return LinkedText(document.text, mentions, document.extra)


def _from_fields(text: str, span: Span, fields: Mapping[str, Any], place: str) -> Mention:
    if "entity_id" not in fields:
        raise BadRecord(place, f'the mention at {span[0]} has no "entity_id". {_LINK_FIRST}')
    entity_id, name, type_, confidence = (
        as_text(fields.get(key), key, place).strip() for key in ("entity_id", "name", "type", "confidence")
    )
    suggested = suggested_in(fields)
    if suggested is None or is_same_answer(suggested, entity_id):
        mention = _mention(text, span, entity_id, name, type_, _confidence(confidence, place))
        return replace(mention, full_name=as_text(fields.get("full_name"), "full_name", place) or None)
    names = {one.get("entity_id"): one.get("name") for one in objects_at(fields, "candidates", place)}
    # A name that is no candidate's was typed along with the id.
    typed = "" if name in names.values() else name
    return _corrected(text, span, entity_id, names.get(entity_id) or typed, type_)


def _mention(text: str, span: Span, entity_id: str, name: str, type_: str, confidence: float) -> Mention:
    words = text[span[0] : span[1]]
    if is_nil(entity_id):
        return Mention(*span, words, None, None, type_, confidence)
    return Mention(*span, words, entity_id, name or words, type_, confidence)


def _corrected(text: str, span: Span, entity_id: str, name: str, old_type: str) -> Mention:
    return _mention(text, span, entity_id, name, old_type if is_nil(entity_id) else "", 1.0)


def _confidence(written: str, place: str) -> float:
    if is_placeholder(written):  # a person's correction has none
        return 1.0
    with suppress(ValueError):
        if 0 <= (number := float(written.replace(",", "."))) <= 1:
            return number
    raise unexpected(place, "confidence", "a number from 0 to 1, or empty", written)


def _from_table(table: Table) -> Iterator[LinkedText]:
    """With --row-per-mention, a text goes on for as long as its cells repeat and its spans are new."""
    ours = answer_positions(table.columns)
    if ours.get("outcome", len(table.columns)) < ours["mention"]:  # it may be the user's column of texts
        del ours["outcome"]
    theirs = [at for at in range(len(table.columns)) if at not in ours.values()]
    column = next(
        (table.columns[at] for at in table.find([*TEXT_HEADERS, *NAME_HEADERS]) if at in theirs), None
    )
    pending: LinkedText | None = None
    for place, cells in strictly(table.rows):
        extra = {table.columns[at]: cells[at] for at in theirs}
        row, column = _from_row({name: str(cells[at]) for name, at in ours.items()}, extra, column, place)
        if pending and _continues(pending, row):
            pending = replace(pending, mentions=pending.mentions + row.mentions)
            continue
        if pending:
            yield pending
        pending = row
    if pending:
        yield pending


def _continues(text: LinkedText, row: LinkedText) -> bool:
    if len(row.mentions) != 1 or not text.mentions or row.extra != text.extra:
        return False
    return (row.mentions[0].start, row.mentions[0].end) not in {(m.start, m.end) for m in text.mentions}


def _from_row(
    cells: Mapping[str, str], extra: Mapping[str, Any], likeliest: str | None, place: str
) -> tuple[LinkedText, str | None]:
    """The row's text, and the column that the next row's is `likeliest` to be in."""
    columns = sorted(
        extra, key=lambda name: (name != likeliest, is_answer_column(name), -len(str(extra[name])))
    )
    if not cells["start"].strip():
        return LinkedText(str(extra[columns[0]]) if columns else "", (), extra), likeliest
    count = len(split_values(cells["start"]))
    starts, ends = (
        [as_offset(one, key, place) for one in _values(cells, key, [""] * count, place)]
        for key in ("start", "end")
    )
    spans = list(zip(starts, ends, strict=True))
    # The table does not say which column was linked. It is the one in which the offsets are right.
    found_in = next((name for name in columns if _holds(str(extra[name]), spans, cells["mention"])), None)
    if found_in is None:
        raise BadRecord(
            place,
            f"no column holds {cells['mention'].strip()!r:.60} at its start and end. Keep the texts as they "
            "were linked, or link them again.",
        )
    text = str(extra[found_in])
    words = [text[start:end] for start, end in spans]
    values = {column: _values(cells, column, words, place) for column in _EACH_MENTION if column in cells}
    mentions = (
        _from_cells(
            text, check_span(text, *span, place), {**cells, **{k: v[at] for k, v in values.items()}}, place
        )
        for at, span in enumerate(spans)
    )
    return LinkedText(text, tuple(mentions), extra), found_in


def _from_cells(text: str, span: Span, cells: Mapping[str, str], place: str) -> Mention:
    entity_id, name, type_, confidence = (cells.get(column, "").strip() for column in _EACH_MENTION[:4])
    if is_corrected(cells):
        return _corrected(text, span, entity_id, runner_up_names(cells).get(entity_id, ""), type_)
    return _mention(text, span, entity_id, name, type_, _confidence(confidence, place))


def _holds(text: str, spans: Sequence[Span], mentions: str) -> bool:
    words = [text[start:end] for start, end in spans]
    return mentions.strip() in (join_values(words).strip(), " | ".join(words).strip())


def _values(cells: Mapping[str, str], column: str, words: Sequence[str], place: str) -> Sequence[str]:
    """A cell's value for each mention, of which `words` are the texts."""
    parts = split_values(cells[column]) if len(words) > 1 else [cells[column]]
    if len(parts) == len(words):
        return parts
    # A bar that was not escaped, as when it is typed, is taken to stand where the mention has one.
    sizes = [len(split_values(one)) for one in words]
    if sum(sizes) == len(parts):
        rest = iter(parts)
        return [" | ".join(next(rest) for _ in range(size)) for size in sizes]
    if column == "entity_name":  # the ids say which entities they are
        return words
    raise BadRecord(
        place,
        f'"{column}" has {len(parts)} values for {len(words)} mentions. Mend the cell, or link again with '
        "--row-per-mention or a .jsonl output.",
    )
