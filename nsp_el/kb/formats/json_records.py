"""JSON records with one entity each: our own, or anybody's whose keys can be told or are named."""

from collections.abc import Iterator

from nsp_el.errors import InputError
from nsp_el.files.cells import header_key
from nsp_el.files.records import Record
from nsp_el.files.source import BadRecord
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.columns import Positions, assign, gather, parse_gathered, report_unused
from nsp_el.kb.formats.origin import Origin

_MAX_SHAPES = 1000


def recognises(origin: Origin) -> bool:
    return origin.is_json


def read(origin: Origin) -> Iterator[Found | NewAliases]:
    return parse_gathered(_gathered(origin))


def _gathered(origin: Origin) -> Iterator[Record]:
    """Keys are told as a table's headers are, unless the records have our own `id` and `name`."""
    columns, guess = list(origin.columns), None
    shapes: dict[tuple[str, ...], Positions | None] = {}  # None where the keys are the fields' own names
    unused: dict[str, None] = {}
    unseen = {header_key(header): header for _, header in columns}
    for place, record in origin.records():
        keys = tuple(record)
        if keys not in shapes:
            if guess is None:
                guess = not ("name" in record and ("id" in record or "alias_of" in record))
            positions = assign(keys, columns, guess=guess)
            if not shapes and not ("name" in positions and positions.keys() & {"id", "alias_of"}):
                raise BadRecord(
                    place,
                    f'an entity needs "id" and "name". This one has: {", ".join(keys) or "none"}. '
                    "Name the keys with --column id=KEY --column name=KEY; one key can be both.",
                )
            if guess:  # or a record that lacks its id would be given another key's value
                fresh = ({"id", "name"} & positions.keys()) - dict(columns).keys()
                columns += [(field, keys[positions[field][0]]) for field in fresh]
            taken = {at for found in positions.values() for at in found}
            unused.update({key: None for at, key in enumerate(keys) if at not in taken})
            for key in keys:
                unseen.pop(header_key(key), None)
            if len(shapes) >= _MAX_SHAPES:
                shapes.popitem()
            is_ours = all([keys[at] for at in found] == [field] for field, found in positions.items())
            shapes[keys] = None if is_ours and not columns else positions
        mapped = shapes[keys]
        if not mapped and isinstance(aliases := record.get("aliases"), str):
            record |= gather(["aliases"], [aliases], {"aliases": [0]}, place)
        yield place, gather(keys, list(record.values()), mapped, place) if mapped else record
    if unseen and shapes:
        raise InputError(
            f"--column: no record of {origin.text.name} has the key {', '.join(unseen.values())}."
        )
    report_unused("Keys", unused)
