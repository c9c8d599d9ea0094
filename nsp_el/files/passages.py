"""A document that is too long for a table's cell takes several rows, and is joined again when it is read."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from nsp_el.files.source import MAX_RECORD
from nsp_el.records.results import LinkedText
from nsp_el.text.cutting import pieces

PASSAGE_START = "passage_start"  # the column that says where in its document a row's text begins


def split_record(record: Mapping[str, Any], size: int) -> Iterator[Mapping[str, Any]]:
    """An output record as passages of about `size` characters, with offsets from each passage's start.

    No mention is cut. A record that is short, or whose mentions are not in the text's order, stays whole.
    """
    text, mentions = record["text"], record["mentions"]
    starts = [mention["start"] for mention in mentions]
    if len(text) <= size or starts != sorted(starts):
        yield record
        return
    start = taken = 0
    for _, end in pieces(text, size):
        inside = []
        while taken < len(mentions) and starts[taken] < end:
            mention, taken = mentions[taken], taken + 1
            end = max(end, mention["end"])
            inside.append({**mention, "start": mention["start"] - start, "end": mention["end"] - start})
        if end > start:
            yield {**record, "text": text[start:end], PASSAGE_START: start, "mentions": inside}
            start = end


def join_passages(rows: Iterable[LinkedText]) -> Iterator[LinkedText]:
    """Undo `split_record`. Where a person has deleted rows, spaces keep the later offsets right."""
    passages: list[LinkedText] = []
    for row in rows:
        if passages and not _follows(passages[-1], row):
            yield _joined(passages)
            passages = []
        if _start_of(row) is None:
            yield row
        else:
            passages.append(row)
    if passages:
        yield _joined(passages)


def _start_of(row: LinkedText) -> int | None:
    written = str(row.extra.get(PASSAGE_START, "")).removesuffix(".0")
    return int(written) if written.isdecimal() and float(written) < MAX_RECORD else None


def _shared(row: LinkedText) -> dict[str, Any]:
    return {key: value for key, value in row.extra.items() if key not in ("text", PASSAGE_START)}


def _follows(earlier: LinkedText, row: LinkedText) -> bool:
    end = (_start_of(earlier) or 0) + len(earlier.text)
    return (_start_of(row) or -1) >= end and _shared(row) == _shared(earlier)


def _joined(passages: list[LinkedText]) -> LinkedText:
    parts, mentions, length = [], [], 0
    for passage in passages:
        start = _start_of(passage) or 0
        parts += [" " * (start - length), passage.text]
        mentions += [replace(one, start=one.start + start, end=one.end + start) for one in passage.mentions]
        length = start + len(passage.text)
    return LinkedText("".join(parts), tuple(mentions), _shared(passages[0]))
