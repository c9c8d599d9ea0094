"""From a KB to a file that `import_file` reads back unchanged."""

from collections.abc import Iterator
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.outputs import RECORD_OUTPUTS, TABLE_OUTPUTS, OutputFile
from nsp_el.files.writing import write_records, write_table
from nsp_el.kb.formats.native import to_record
from nsp_el.kb.formats.table import to_rows
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity

EXPORT_FORMATS = ("jsonl", "csv", "tsv", "xlsx")


def export_file(
    kb: KnowledgeBase, target: str | Path, *, format: str | None = None, overwrite: bool = False
) -> int:
    """Write every entity of `kb` to `target` in import order, and return their number.

    `format` is jsonl, csv, tsv or xlsx. By default the target's suffix tells it. A file that exists is
    replaced only with `overwrite`, and a KB never.
    """
    if format not in (None, *EXPORT_FORMATS):
        raise InputError(f"Cannot export as {format}. The formats are: {', '.join(EXPORT_FORMATS)}.")
    output = OutputFile(target, overwrite, [kb.path], None if format else (*RECORD_OUTPUTS, *TABLE_OUTPUTS))
    format = format or (output.suffix[1:] if output.suffix in TABLE_OUTPUTS else "jsonl")
    count = 0

    def counted() -> Iterator[Entity]:
        nonlocal count
        for entity in kb.snapshot(merged=True):
            count += 1
            yield entity

    if format == "jsonl":
        write_records(output, map(to_record, counted()))
    else:
        write_table(output, to_rows(counted(), merged=kb.has_merges()), format=format)
    return count
