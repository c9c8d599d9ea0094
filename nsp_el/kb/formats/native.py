"""Our own KB record, in both directions."""

import ast
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

from nsp_el.files.cells import is_placeholder
from nsp_el.files.fields import as_text, cell_id, unexpected
from nsp_el.files.records import parse_json
from nsp_el.files.source import BadRecord
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.aliases import split_aliases
from nsp_el.kb.merges import merged_of, with_merged
from nsp_el.records.entity import Entity

FIELDS = tuple(field.name for field in fields(Entity))
_WRITTEN_IF_SET = ("parent", "relations", "examples")

_LIST_START = re.compile(r"""\s*\[\s*["'\]]""")
_NO_NUMBER = ("n/a", "#n/a", "na", "nan", "null", "none")
_PAIRS = {
    "facts": 'a list of [predicate, value] pairs, such as [["导演", "李安"]]',
    "relations": 'a list of [relation, id] pairs, such as [["股东", "600887"]]',
}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def parse_record(record: Mapping[str, Any], place: str) -> Found | NewAliases:
    """An entity, or with `alias_of`, more names for the entity that has that id."""
    if "alias_of" in record and (entity_id := _id(record, "alias_of", place)):
        names = (*_strings(record.get("name"), "name", place), *parse_aliases(record.get("aliases"), place))
        if not names:
            raise BadRecord(place, '"name" is missing or empty. With "alias_of", it is the alias to add.')
        return NewAliases(place, entity_id, names)
    entity = parse_entity(record, place)
    return place, with_merged(entity, _merged(record["merged"], place)) if record.get("merged") else entity


def parse_entity(record: Mapping[str, Any], place: str) -> Entity:
    entity_id, name = _id(record, "id", place), as_text(record.get("name"), "name", place).strip()
    if not entity_id or not name:
        raise BadRecord(
            place,
            f'"{"name" if entity_id else "id"}" is missing or empty. An entity needs both "id" and "name".',
        )
    return Entity(
        id=entity_id,
        name=name,
        aliases=parse_aliases(record.get("aliases"), place, name),
        description=as_text(record.get("description"), "description", place),
        summary=as_text(record.get("summary"), "summary", place),
        facts=parse_pairs(record.get("facts"), "facts", place),
        type=_types(record.get("type"), place),
        popularity=_popularity(record.get("popularity"), place),
        parent=_id(record, "parent", place) if "parent" in record else "",
        relations=_relations(record["relations"], place) if record.get("relations") else (),
        examples=parse_examples(record["examples"], place) if record.get("examples") else (),
    )


def to_record(entity: Entity) -> dict[str, Any]:
    values = ((field, getattr(entity, field)) for field in FIELDS)
    record = {field: value for field, value in values if value or field not in _WRITTEN_IF_SET}
    return record | {"merged": list(map(to_record, merged))} if (merged := merged_of(entity)) else record


def parse_aliases(value: Any, place: str, name: str = "") -> tuple[str, ...]:
    """A list, or one string as typed into a cell of the entity called `name`."""
    if isinstance(value, str) and (value := written_list(text := value)) is None:
        value = split_aliases(text, name)
    return _strings(value, "aliases", place)


def parse_examples(value: Any, place: str) -> tuple[str, ...]:
    """A list, or one string with a bar or a line break between its sentences."""
    if isinstance(value, str) and (value := written_list(text := value)) is None:
        value = [part for part in re.split(r"[|｜\r\n]", text) if not is_placeholder(part)]
    return _strings(value, "examples", place)


def written_list(text: str) -> list[Any] | None:
    value = _written_value(text) if _LIST_START.match(text) else None
    return value if isinstance(value, list) else None


def _written_value(text: str) -> Any:
    """A value as JSON or Python prints it, which is how pandas saves one in a cell. Otherwise None."""
    for parse in (parse_json, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text.strip())
    return None


def parse_pairs(value: Any, key: str, place: str) -> tuple[tuple[str, str], ...]:
    """`[[name, value], …]`, `{name: value}`, or DuEL's `[{"predicate", "object"}, …]`, or their text."""
    if not value or (isinstance(value, str) and is_placeholder(value)):
        return ()
    wrong = _PAIRS[key]
    parsed = _written_value(value) if isinstance(value, str) else value
    if not isinstance(parsed, dict | list | tuple):
        raise unexpected(place, key, wrong, value)
    items: Iterable[Any] = parsed.items() if isinstance(parsed, dict) else parsed
    pairs = []
    for pair in items:
        if isinstance(pair, dict) and "predicate" in pair:
            pair = pair["predicate"], pair.get("object")
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise unexpected(place, key, wrong, pair)
        for one in pair[1] if isinstance(pair[1], list) else [pair[1]]:
            pairs.append((as_text(pair[0], key, place), as_text(one, key, place)))
    return tuple(pairs)


def _merged(value: Any, place: str) -> list[Entity]:
    """The records that an export lists under "merged". Another source's column of that name is left out."""
    records = _written_value(value) if isinstance(value, str) else value
    if not isinstance(records, list):
        return []
    return [parse_entity(record, place) for record in records if isinstance(record, dict)]


def _types(value: Any, place: str) -> str:
    return "|".join(_strings((isinstance(value, str) and written_list(value)) or value, "type", place))


def _relations(value: Any, place: str) -> tuple[tuple[str, str], ...]:
    pairs = [(name.strip(), other.strip()) for name, other in parse_pairs(value, "relations", place)]
    if not all(name for name, _ in pairs):
        raise unexpected(place, "relations", _PAIRS["relations"], value)
    return tuple(pair for pair in pairs if pair[1])


def _id(record: Mapping[str, Any], key: str, place: str) -> str:
    value = record.get(key)
    if isinstance(value, float):  # a long one has lost digits
        cell_id(value, key, place)
    return as_text(value, key, place).strip()


def _strings(value: Any, key: str, place: str) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple([text for item in items if (text := as_text(item, key, place).strip())])


def _popularity(value: Any, place: str) -> float:
    if type(value) is float:
        return value
    text = unicodedata.normalize("NFKC", as_text(value, "popularity", place)).strip()
    if is_placeholder(text) or text.casefold() in _NO_NUMBER:
        return 0.0
    try:
        return float(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
    except ValueError:
        raise unexpected(place, "popularity", "a plain number such as 1200 or 0.5, or empty", value) from None
