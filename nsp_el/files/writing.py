"""Records and tables as bytes: JSON Lines, CSV, TSV and xlsx."""

import codecs
import csv
from collections.abc import Iterable
from typing import IO, Any

from nsp_el.files.cells import Cell, Cells, StyledCell, as_shown, guard
from nsp_el.files.outputs import OutputFile
from nsp_el.files.records import json_line
from nsp_el.files.workbook_writing import dump_workbook


def write_records(output: OutputFile, records: Iterable[Any]) -> None:
    with output.open() as file:
        file.writelines(json_line(record).encode() for record in records)


def write_table(output: OutputFile, rows: Iterable[Cells], *, format: str | None = None) -> None:
    """Write `csv`, `tsv` or `xlsx`, which by default the output's suffix tells. The header comes first."""
    with output.open() as file:
        dump_table(file, rows, format or output.suffix[1:], str(output.path))


def dump_table(
    file: IO[bytes], rows: Iterable[Cells], format: str, name: str, *, title_rows: int = 0
) -> None:
    """No text becomes a formula. `title_rows` stand above the header, and `name` is for messages."""
    if format == "xlsx":
        dump_workbook(file, rows, name, title_rows)
        return
    # Without a BOM, Excel reads the file in the system's code page. With every text quoted, a spreadsheet
    # that expects semicolons cannot split one into a formula.
    text = codecs.getwriter("utf-8-sig")(file)
    writer = csv.writer(text, delimiter="\t" if format == "tsv" else ",", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: Cell | StyledCell) -> Cell:
    shown = as_shown(cell)
    return guard(shown) if isinstance(shown, str) else shown
