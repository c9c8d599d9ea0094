"""`nsp-el kb discover`: a KB from texts alone."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import brief, print_json, print_table
from nsp_el.cli.kb import kb
from nsp_el.cli.options import (
    command_inputs,
    encoding_option,
    format_option,
    json_option,
    model_options,
    overwrite_option,
)
from nsp_el.errors import InputError
from nsp_el.records.results import Document

if TYPE_CHECKING:
    from nsp_el.growing.discovering import Discovery
    from nsp_el.runs.inputs import TextFile

_SHOWN = 20
_MEASURED_CHARACTERS = 20_000_000


@kb.command()
@click.argument("texts", nargs=-1, metavar="TEXTS...")
@click.option("--input", "-i", "sources", multiple=True, metavar="IN", help="The same as TEXTS. Repeatable.")
@click.option("--kb", "path", type=click.Path(path_type=Path), help="The KB to make, or to extend.")
@click.option(
    "--output",
    "-o",
    metavar="SHEET",
    help="Write a .xlsx or .csv sheet to edit and import, and change no KB.",
)
@overwrite_option
@click.option("--min-count", type=click.IntRange(1), default=1, help="Leave out things with fewer mentions.")
@click.option(
    "--type", "types", multiple=True, help="Add only this type, such as Person. Repeat it for more."
)
@format_option
@encoding_option
@click.option("--column", metavar="HEADER", help="The table's column of texts.  [default: text, 文本, 正文…]")
@click.option("--sheet", help="A workbook's sheet.  [default: the first with that column]")
@click.option("--rejects", type=click.Path(path_type=Path), help="Put bad records in this file, and go on.")
@model_options
@click.option("--profile", type=click.Path(path_type=Path), help="A folder written by `nsp-el fit`.")
@json_option
def discover(
    texts: tuple[str, ...],
    sources: tuple[str, ...],
    path: Path | None,
    output: str | None,
    overwrite: bool,
    rejects: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Group the names in TEXTS into entities, and write those that the KB lacks.

    TEXTS are folders or files, as for `nsp-el link --input`; - is stdin. A missing KB is created. Run again,
    it reads only new texts, and keeps the ids and your edits.
    """
    from nsp_el.files.outputs import RECORD_OUTPUTS, OutputFile
    from nsp_el.growing.discovering import discover_entities
    from nsp_el.runs.inputs import TextFile
    from nsp_el.runs.rejects import Rejects

    if not (texts or sources):
        raise click.UsageError("Give TEXTS: a folder, or one or more files.")
    if output == "-" and as_json:
        raise click.UsageError("--json and --output - would both print. Pass one.")
    reading = {name: options.pop(name) for name in ("format", "encoding", "column", "sheet")}
    file, inputs = TextFile(path=(*sources, *texts), **reading), command_inputs()
    file.refuse_outputs(filter(None, (output, rejects)))
    if output:
        OutputFile(output, overwrite, inputs)
    bad = Rejects(
        OutputFile(rejects, overwrite, [*inputs, output or "-"], RECORD_OUTPUTS) if rejects else None
    )
    progress = sys.stderr.isatty()
    with file.open() as opened, bad.writing():
        found = discover_entities(
            bad.sift(opened.items),
            path,
            output=output,
            overwrite=overwrite,
            progress=progress,
            characters=_characters(file) if progress else None,
            **options,
        )
    if as_json:
        print_json(asdict(found))
    _report(found, path, output, shows_table=not (as_json or output))
    if bad.count:
        click.echo(f"Bad records in {rejects}: {bad.count:,}.", err=True)


def _characters(file: "TextFile") -> int | None:
    """The length of all the texts, where it is quick to tell and they can be read twice."""
    from nsp_el.files.inputs import as_paths

    if not all(Path(path).is_file() or Path(path).is_dir() for path in as_paths(file.path)):
        return None
    total = 0
    try:
        with file.open() as texts:
            for item in texts.items:
                total += len(item.text) if isinstance(item, Document) else 0
                if total > _MEASURED_CHARACTERS:
                    return None
    except InputError:  # the run reports it on getting there
        return None
    return total


def _report(found: "Discovery", path: Path | None, output: str | None, *, shows_table: bool) -> None:
    if shows_table and found.added:
        print_table(
            ("id", "other names", "type", "count", "description"),
            (
                (
                    one.id,
                    brief("、".join(one.aliases), 24),
                    one.type,
                    int(one.popularity),
                    brief(one.description, 24),
                )
                for one in found.added[:_SHOWN]
            ),
        )
    repeated = f" ({found.repeated:,} more had been read before)" if found.repeated else ""
    click.echo(f"Texts read: {found.texts:,}{repeated}.", err=True)
    if output:
        click.echo(
            f"New things in {output}: {len(found.added):,}. Delete the rows that you do not want. Then run:\n"
            f"  nsp-el kb import {output} --kb {path or 'FILE'}",
            err=True,
        )
    else:
        click.echo(
            f"Entities added to {path}: {len(found.added):,}. Updated: {len(found.updated):,}.", err=True
        )
