"""`nsp-el kb missing`: the names that a linked file has and the KB lacks."""

from pathlib import Path
from typing import Any

import click

from nsp_el.cli.display import brief, print_json, print_table
from nsp_el.cli.kb import any_kb, kb
from nsp_el.cli.options import command_inputs, encoding_option, json_option, overwrite_option

_SHOWN = 50


@kb.command()
@click.argument("linked")
@any_kb
@click.option("--output", "-o", metavar="SHEET", help="Write a .xlsx or .csv sheet to edit and import.")
@overwrite_option
@click.option("--min-count", type=click.IntRange(1), default=1, help="Leave out names with fewer mentions.")
@click.option("--type", "types", multiple=True, help="Keep only this type. Repeat it for more.")
@click.option("--limit", type=click.IntRange(1), help=f"Keep this many.  [default: all; {_SHOWN} on screen]")
@click.option("--namesakes", is_flag=True, help="Also list NIL names that the KB has for something else.")
@encoding_option
@click.option("--sheet", help="LINKED's sheet, if it is a workbook.  [default: the first with links]")
@json_option
def missing(
    linked: str,
    path: Path | None,
    output: str | None,
    overwrite: bool,
    limit: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """List the names that LINKED has and the KB lacks, commonest first.

    LINKED is an output of `nsp-el link`, as JSON Lines or a table; - is stdin.
    """
    from nsp_el.files.outputs import OutputFile
    from nsp_el.growing.missing import SHEET_OUTPUTS, find_missing, write_missing
    from nsp_el.kb.store import KnowledgeBase

    if output:
        OutputFile(output, overwrite, command_inputs(), SHEET_OUTPUTS)  # fail now, and not after the work
    with KnowledgeBase(path, read_only=True) if path else KnowledgeBase.starter() as store:
        limit = limit or (None if output or as_json else _SHOWN)
        found = find_missing(linked, store, limit=limit, **options)
    if as_json:
        print_json([one.to_dict() for one in found])
    if output:
        write_missing(found, output, overwrite=overwrite)
        click.echo(
            f"Names in {output}: {len(found):,}. Delete the rows that you do not want. For another name of "
            "an entity that you have, put its id under alias_of. Then run:\n"
            f"  nsp-el kb import {output} --kb {path or 'FILE'}",
            err=True,
        )
    elif not found:
        click.echo("No name is missing.", err=True)
    elif not as_json:
        print_table(
            ("name", "variants", "type", "count", "texts", "nearest", "example"),
            (
                (
                    *(one.name, brief("、".join(one.variants), 20), one.type, one.count, one.texts),
                    "".join(f"{near.name} ({near.entity_id})" for near in one.nearest[:1]),
                    one.examples[0],
                )
                for one in found
            ),
        )
        shown = f"These are the commonest {limit:,}. " if len(found) == limit else ""
        click.echo(f"{shown}--output missing.xlsx writes a sheet to edit.", err=True)
