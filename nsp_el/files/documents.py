"""Texts to link: our input records, DuEL's texts, or plain text with one text a line."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from nsp_el.files.fields import as_offset, as_text, objects_at, require_keys, unexpected
from nsp_el.files.records import holds_json, scan_records
from nsp_el.files.source import BadRecord, Source, open_source, strictly
from nsp_el.records.results import Document, Span

TEXT_HEADERS = ("text", "文本", "正文", "内容", "內容", "句子", "content", "sentence")
NAME_HEADERS = ("name", "名称", "名稱", "名字", "姓名")


def read_documents(path: str | Path, *, encoding: str = "utf-8") -> Iterator[Document]:
    with open_source(path, encoding=encoding) as source:
        yield from strictly(scan_json(source) if holds_json(source) else scan_plain(source))


def scan_plain(source: Source) -> Iterator[Document | BadRecord]:
    """An empty line is an empty text, so that line N of the output belongs to line N of the input."""
    for number, line in source.lines():
        yield source.undecodable(number, line) or Document(line.rstrip("\r\n"))


def scan_json(source: Source, *, required: Sequence[str] = ()) -> Iterator[Document | BadRecord]:
    """`required` names the keys that a record must have besides its text."""
    for item in scan_records(source):
        if isinstance(item, BadRecord):
            yield item
            continue
        place, record = item
        try:
            require_keys(record, required, place)
            yield parse_document(record, place)
        except BadRecord as error:
            yield BadRecord(place, error.reason, record)


def parse_document(record: Mapping[str, Any], place: str) -> Document:
    """Spans come from `mentions`, or else DuEL's `mention_data`, in the order given. They may overlap."""
    require_keys(record, ["text"], place)
    text = record["text"]
    if not isinstance(text, str):
        raise unexpected(place, "text", "a string", text)
    extra = {key: value for key, value in record.items() if key not in ("text", "mentions")}
    key = mentions_key(record)
    if key is None:
        return Document(text, None, extra)
    parse = _own_span if key == "mentions" else _duel_span
    return Document(text, tuple(parse(text, item, place) for item in objects_at(record, key, place)), extra)


def mentions_key(record: Mapping[str, Any]) -> str | None:
    return next((key for key in ("mentions", "mention_data") if record.get(key) is not None), None)


def check_span(text: str, start: int, end: int, place: str, expected: str | None = None) -> Span:
    if not 0 <= start < end <= len(text):
        problem = "is empty or reversed" if end <= start else f"is outside its text of {len(text)} characters"
    elif expected is not None and text[start:end] != expected:
        problem = f"holds {text[start:end]!r:.60}, not {expected!r:.60}"
    else:
        return start, end
    raise BadRecord(
        place,
        f"the span {start}:{end} {problem}. Offsets count code points from 0, and the end is exclusive.",
    )


def _own_span(text: str, mention: Mapping[str, Any], place: str) -> Span:
    start, end = (as_offset(mention.get(key), key, place) for key in ("start", "end"))
    return check_span(text, start, end, place, as_text(mention.get("text"), "text", place) or None)


def _duel_span(text: str, mention: Mapping[str, Any], place: str) -> Span:
    name = as_text(mention.get("mention"), "mention", place)
    if not name:
        raise unexpected(place, "mention", "the mention's text", mention.get("mention"))
    start = as_offset(mention.get("offset"), "offset", place)
    return check_span(text, start, start + len(name), place, name)
