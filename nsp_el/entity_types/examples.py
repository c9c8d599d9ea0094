"""Typed examples: the built-in, model-written ones, and a user's own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import orjson

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.errors import InputError
from nsp_el.files.source import BadRecord, open_source
from nsp_el.records.results import Span

OwnTypes = Mapping[str, Sequence[str]] | Sequence[str] | str | Path

MAX_OWN_EXAMPLES = 20_000
_TYPED = re.compile(r"\[([^|\]]+)\|([^\]]+)\]")
_MARKED = re.compile(r"\[([^\]]+)\]")


@dataclass(frozen=True, slots=True)
class Example:
    """`text[span]` is of this type. A built-in example may also say what it is, in `description`."""

    type: str
    text: str
    span: Span
    description: str = ""


def source(name: str) -> str:
    return resources.files(__package__).joinpath(f"{name}.txt").read_text("utf-8")


def mention_examples(*, chinese: bool) -> list[Example]:
    if not chinese:
        return _type_names()
    return [example for line in source("mentions").splitlines() for example in typed_mentions(line)]


def description_examples(*, chinese: bool) -> list[Example]:
    if not chinese:
        return _type_names()
    rows = (line.split("\t") for line in source("descriptions").splitlines())
    return [Example(kind, name, (0, len(name)), description) for kind, name, description in rows]


def own_examples(types: OwnTypes) -> list[Example]:
    """Each type's name, and its examples: bare names, or sentences with the name in [square brackets]."""
    types = read_types(types) if isinstance(types, str | Path) else _checked(types, "types")
    return [_marked(kind, text) for kind, texts in types.items() for text in (kind, *texts)]


def read_types(path: str | Path, *, encoding: str = "utf-8") -> Mapping[str, Sequence[str]]:
    """Each type's examples, from a JSON file."""
    lines = []
    with open_source(path, encoding=encoding, secondary=True) as source:
        for number, line in source.lines():
            if undecodable := source.undecodable(number, line):
                raise undecodable
            lines.append(line)
    try:
        return _checked(orjson.loads("".join(lines)), str(path))
    except orjson.JSONDecodeError as error:
        raise BadRecord(f"{path}, line {error.lineno}", f"not JSON ({error.msg}). Mend it.") from error


def _checked(types: Any, place: str) -> Mapping[str, Sequence[str]]:
    if _is_texts(types):
        types = dict.fromkeys(types, ())
    if not (
        isinstance(types, Mapping) and len(types) > 1 and all(map(_is_texts, [list(types), *types.values()]))
    ):
        raise BadRecord(
            place, 'expected two or more types with examples, as in {"药品": ["阿司匹林"], "疾病": ["感冒"]}.'
        )
    if sum(map(len, types.values())) > MAX_OWN_EXAMPLES:
        raise InputError(
            f"{place} has more than {MAX_OWN_EXAMPLES:,} examples. Use `nsp-el fit` for so many."
        )
    return types


def _is_texts(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) and item.strip() for item in value)


def _marked(kind: str, text: str) -> Example:
    if mark := _MARKED.search(text):
        return Example(kind, _MARKED.sub(r"\1", text, count=1), (mark.start(), mark.end() - 2))
    return Example(kind, text, (0, len(text)))


def typed_mentions(line: str) -> Iterator[Example]:
    """The examples in a line such as `[李娜|Person]夺冠`."""
    text = _TYPED.sub(r"\1", line)
    for mark in _TYPED.finditer(line):
        start = len(_TYPED.sub(r"\1", line[: mark.start()]))
        yield Example(mark[2], text, (start, start + len(mark[1])))


def _type_names() -> list[Example]:
    """All that a model without Chinese has to go on."""
    return [Example(kind, kind, (0, len(kind)), f"a kind of {kind}") for kind in DUEL_TYPES]
