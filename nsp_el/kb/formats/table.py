"""A KB as a table, with one entity a row, in both directions."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from nsp_el.files.cells import SPREADSHEET_ERRORS, Cell, is_placeholder
from nsp_el.files.fields import cell_id
from nsp_el.files.records import Record
from nsp_el.files.source import WORKBOOK_SUFFIXES, BadRecord, strictly, suffix_of
from nsp_el.files.tables import Header, Table, open_workbook, text_table
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.aliases import joined_aliases
from nsp_el.kb.formats.columns import (
    HEADERS,
    Columns,
    Positions,
    assign,
    gather,
    parse_gathered,
    report_unused,
)
from nsp_el.kb.formats.native import FIELDS, parse_examples, to_record
from nsp_el.kb.formats.origin import Origin
from nsp_el.records.entity import Entity

_OPTIONAL_TEXTS = ("description", "summary", "type", "parent", "alias_of")


def is_workbook(origin: Origin) -> bool:
    return suffix_of(origin.path) in WORKBOOK_SUFFIXES


def read_workbook(origin: Origin) -> Iterator[Found | NewAliases]:
    with open_workbook(origin.path, kb_header(origin.columns), origin.sheet) as table:
        yield from read_rows(table, origin.columns)


def read_text(origin: Origin) -> Iterator[Found | NewAliases]:
    return read_rows(text_table(origin.text, kb_header(origin.columns)), origin.columns)


def read_rows(table: Table, columns: Columns) -> Iterator[Found | NewAliases]:
    return parse_gathered(_read(table, columns))


def kb_header(columns: Columns) -> Header:
    """What marks the header row: the id, the name, and every column that the user named."""
    given = {"id" if field == "alias_of" else field for field, _ in columns}
    needs = {"id": [*HEADERS["id"], "alias_of"], "name": HEADERS["name"]}
    return Header(
        [*(names for field, names in needs.items() if field not in given), *([name] for _, name in columns)],
        "Name the columns with --column id=HEADER --column name=HEADER; one column can be both.",
        uses=list(chain(*HEADERS.values())),
    )


def _read(table: Table, columns: Columns) -> Iterator[Record | str]:
    positions = assign(table.columns, columns)
    taken = {at for found in positions.values() for at in found}
    others = [at for at in range(len(table.columns)) if at not in taken]
    unused: dict[str, None] = {}
    # In our own export a text means what it says: a dictionary's gloss can be "None".
    is_export = tuple(table.columns) in (FIELDS, (*FIELDS, "merged"))
    heading = [(at, table.columns[at].casefold()) for key in ("id", "name") for at in positions.get(key, ())]
    for place, cells in strictly(table.rows):
        texts = [str(cell) for cell in cells]
        if not is_export and all(texts[at].strip().casefold() == title for at, title in heading):
            yield "a repeated header"
            continue
        if not is_export:
            _clear_placeholders(texts, positions, place)
        _mend_ids(texts, cells, positions, place)
        record = gather(table.columns, texts, positions, place)
        if table.local_numbers and any(isinstance(cells[at], str) for at in positions.get("popularity", ())):
            record["popularity"] = _with_decimal_point(record["popularity"].strip(), place)
        if others:
            unused.update({table.columns[at]: None for at in others if texts[at]})
        yield place, record
    report_unused("Columns", unused)


def _clear_placeholders(texts: list[str], positions: Positions, place: str) -> None:
    for field in _OPTIONAL_TEXTS:
        for at in positions.get(field, ()):
            if is_placeholder(texts[at]) and not (field in ("parent", "alias_of") and texts[at] == "NA"):
                texts[at] = ""  # NA is also Namibia and North America
    for at in positions.get("name", ()):
        if texts[at].strip() in SPREADSHEET_ERRORS:
            raise BadRecord(place, f'"name" is {texts[at]}, which a failed formula has left. Mend the cell.')


def _mend_ids(texts: list[str], cells: Sequence[Cell], positions: Positions, place: str) -> None:
    """Undo what spreadsheets and pandas do to ids, or refuse what cannot be undone."""
    for field in ("id", "parent", "alias_of"):
        for at in positions.get(field, ()):
            texts[at] = texts[at] and cell_id(cells[at], field, place)
    if "parent" in positions and any(texts[at].isdecimal() for at in positions.get("id", ())):
        for at in positions["parent"]:  # pandas writes 11 as 11.0 in a column with empty cells
            texts[at] = re.sub(r"^(\d+)\.0$", r"\1", texts[at])


def _with_decimal_point(number: str, place: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
        raise BadRecord(
            place,
            f"the popularity {number} may be thousands or a fraction. "
            "Write it without a thousands mark, or with a fourth decimal.",
        )
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.\s]\d{3})+),(\d+)", number)
    return "".join(filter(str.isdecimal, match[1])) + f".{match[2]}" if match else number


def to_rows(entities: Iterable[Entity], *, merged: bool = False) -> Iterator[Sequence[Cell]]:
    """The header, and then a row for each entity that is read back unchanged.

    With `merged`, a last column holds the records that were merged into it.
    """
    yield (*FIELDS, "merged") if merged else FIELDS
    for entity in entities:
        record = {field: getattr(entity, field) for field in FIELDS}
        record["aliases"], examples = joined_aliases(entity.aliases), "|".join(entity.examples)
        is_plain = parse_examples(examples, entity.id) == entity.examples
        record["examples"] = examples if is_plain else _json(entity.examples)
        for field in ("facts", "relations"):
            record[field] = _json(record[field]) if record[field] else ""
        if merged:
            record["merged"] = _json(records) if (records := to_record(entity).get("merged")) else ""
        yield list(record.values())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
