"""JSON objects, streamed from JSON Lines, a JSON array or indented JSON."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from nsp_el.files.source import CHUNK, MAX_RECORD, SURROGATE, BadRecord, Source, open_source, strictly

Record = tuple[str, dict[str, Any]]

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_DEPTH = 254  # orjson writes no deeper, and Python's own recursion ends not far beyond
_JSON_START = re.compile(r'(\[\s*)?\{\s*("|$)|\[\s*\]?$')
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_GAP = re.compile(r"[\s,\ufeff]*")


def _constant(name: str) -> None:
    """pandas writes NaN for a missing value, which is null here."""
    if name != "NaN":
        raise ValueError(f"{name} is not a JSON number")


def _finite(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise ValueError(f"{digits:.20} is too large for a number; put it in quotes")
    return number


_DECODER = json.JSONDecoder(strict=False, parse_constant=_constant, parse_float=_finite)


def parse_json(text: str) -> Any:
    """One value under the rules for a file's records, as in a table's cell. Raises `ValueError`."""
    try:
        value = _DECODER.decode(text)
        if not _is_too_deep(value, text):
            return value
    except RecursionError:
        pass
    raise ValueError("nested too deeply")


def _is_too_deep(value: Any, text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    try:
        orjson.dumps(value)  # many times quicker than the walk below, which every Wikidata item would need
    except orjson.JSONEncodeError:
        level = [value]
        for _ in range(MAX_DEPTH):
            inner = (one.values() if isinstance(one, dict) else one for one in level)
            level = [one for values in inner for one in values if isinstance(one, dict | list)]
        return bool(level)
    return False


def read_records(path: str | Path, *, encoding: str = "utf-8", secondary: bool = False) -> Iterator[Record]:
    """Each object with its place, such as `kb.jsonl, line 7`. The file may be compressed; `-` is stdin."""
    with open_source(path, encoding=encoding, secondary=secondary) as source:
        yield from strictly(scan_records(source))


def holds_json(source: Source) -> bool:
    """A text such as `[转载]…` or `{text}` starts with a bracket, but not as a JSON record does."""
    return source.suffix in JSON_SUFFIXES or bool(_JSON_START.match(source.first_line()))


def scan_records(source: Source) -> Iterator[Record | BadRecord]:
    first = source.first_line()
    return _scan_stream(source) if first.startswith("[") or first == "{" else _scan_lines(source)


def _scan_lines(source: Source) -> Iterator[Record | BadRecord]:
    for number, line in source.lines():
        # Joined files have a BOM inside, and lines picked out of an array end in a comma.
        text = line.removeprefix("\ufeff").strip().removesuffix(",")
        if not text:
            continue
        try:
            value = _DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            reason = f"this is not valid JSON ({_describe(error)}). Each line must be one whole object."
            yield source.undecodable(number, line) or BadRecord(source.place(number), reason, line)
        else:
            yield _checked(source, number, source.place(number), value, text)


def _scan_stream(source: Source) -> Iterator[Record | BadRecord]:
    """Values that span or share lines. After broken syntax the next one cannot be found, so that raises."""
    buffer, at, line, count, in_array = "", 0, 1, 0, False

    def read_more() -> bool:
        nonlocal buffer, at
        if len(buffer) - at >= MAX_RECORD:
            raise source.too_long(line)
        more = source.chunk(max(CHUNK, len(buffer) - at))
        if more:
            buffer, at = buffer[at:] + more, 0
        return bool(more)

    while True:
        gap = _GAP.match(buffer, at)
        assert gap
        at, line = gap.end(), line + gap.group().count("\n")
        if at == len(buffer):
            if not read_more():
                break
        elif buffer[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
        else:
            try:
                value, end = _DECODER.raw_decode(buffer, at)
            except (ValueError, RecursionError) as error:
                if _wants_more(error, buffer) and read_more():
                    continue
                line += buffer.count("\n", at, getattr(error, "pos", at))
                reason = f"this is not valid JSON ({_describe(error)})."
                failure = source.undecodable(line, buffer[at:]) or BadRecord(source.place(line), reason)
                raise failure from error
            count += 1
            text = buffer[at:end]
            yield _checked(source, line, f"{source.place(line)} (record {count})", value, text)
            at, line = end, line + text.count("\n")
    if in_array:
        raise BadRecord(source.place(line), "the file ends before its array's closing ], so it is cut short.")


def _wants_more(error: Exception, buffer: str) -> bool:
    """Whether the error may only mean that the buffer ends inside a value."""
    longest_token = len("\\ud83d\\ude00")
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(buffer) - longest_token
    )


def _describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at {error.doc[error.pos : error.pos + 20]!r}"
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)


def _checked(source: Source, line: int, place: str, value: Any, text: str) -> Record | BadRecord:
    if error := source.undecodable(line, text):
        return error
    if not isinstance(value, dict):
        return BadRecord(place, f"expected an object in braces, found {text[:40]}", text)
    if _is_too_deep(value, text):
        return BadRecord(place, f"the record is nested more than {MAX_DEPTH} levels deep.", text)
    if _ESCAPED_SURROGATE.search(text) and SURROGATE.search(json.dumps(value, ensure_ascii=False)):
        return BadRecord(place, "a \\u escape is half of a character, as in a cut emoji. Remove it.", text)
    return place, value


def json_line(record: Any) -> str:
    """One line of JSON Lines. The escapes keep it one line even for `str.splitlines`."""
    try:
        text = json.dumps(record, ensure_ascii=False, allow_nan=False)
    except ValueError:  # JSON has no NaN or Infinity, so they become null
        text = json.dumps(json.loads(json.dumps(record), parse_constant=lambda _: None), ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
