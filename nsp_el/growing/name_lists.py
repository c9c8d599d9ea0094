"""A list of names to fetch: one a line, or a column of a table such as the sheet of missing names."""

from collections.abc import Iterator
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.cells import is_placeholder
from nsp_el.files.documents import NAME_HEADERS
from nsp_el.files.records import holds_json
from nsp_el.files.source import strictly
from nsp_el.files.tables import Header, Table, open_table, open_table_or_text
from nsp_el.kb.formats.names import read_names


def read_name_list(
    path: str | Path, *, column: str | None = None, sheet: str | None = None, encoding: str = "utf-8"
) -> Iterator[str]:
    headers = [column] if column else NAME_HEADERS
    header = Header([headers], "Name the column of names with --column HEADER.")
    with (open_table if column else open_table_or_text)(
        path, header, encoding=encoding, sheet=sheet
    ) as opened:
        if isinstance(opened, Table):
            at = opened.find(headers)[0]
            names = (str(cells[at]) for _, cells in strictly(opened.rows))
            yield from (name for name in names if not is_placeholder(name))
        elif holds_json(opened):
            raise InputError(f"{opened.name} is JSON, not a list of names. For texts, use --texts.")
        else:
            yield from (found[1].name for found in read_names(opened) if not isinstance(found, str))
