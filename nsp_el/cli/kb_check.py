"""`nsp-el kb check` and `merge`: find a KB's duplicates and other faults, and join the duplicates."""

from dataclasses import asdict
from pathlib import Path

import click

from nsp_el.cli.display import brief, print_json, print_table
from nsp_el.cli.kb import any_kb, count_entities, kb, own_kb, print_result
from nsp_el.cli.options import command_inputs, encoding_option, json_option, open_kb, overwrite_option

_SHOWN = 20  # of each kind


@kb.command()
@any_kb
@click.option("--output", "-o", metavar="SHEET", help="Write a .xlsx or .csv sheet to review for `kb merge`.")
@overwrite_option
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.5,
    show_default=True,
    help="Leave out duplicates that are less likely than this.",
)
@json_option
def check(
    path: Path | None, output: str | None, overwrite: bool, min_probability: float, as_json: bool
) -> None:
    """List likely duplicates and other faults. Nothing is changed.

    \b
    duplicate  two entities that seem to be one thing
    namesakes  two with one name, and nothing to tell them apart
    alias      an alias of one entity that is another's name
    dangling   a parent or relation whose id no entity has
    """
    from nsp_el.checking.findings import DANGLING, KINDS, check_kb
    from nsp_el.checking.sheet import SURE, write_findings
    from nsp_el.files.outputs import TABLE_OUTPUTS, OutputFile
    from nsp_el.kb.store import KnowledgeBase

    if output:
        OutputFile(output, overwrite, command_inputs(), TABLE_OUTPUTS)  # fail now, and not after the work
    with KnowledgeBase(path, read_only=True) if path else KnowledgeBase.starter() as store:
        found = check_kb(store, min_probability=min_probability, progress=True)
        if output:
            write_findings(found, store, output, overwrite=overwrite)
    by_kind = {kind: some for kind in KINDS if (some := [one for one in found if one.kind == kind])}
    if as_json:
        print_json(list(map(asdict, found)))
    elif found and not output:
        print_table(
            ("kind", "id", "name", "other id", "other name", "probability", "reason"),
            (
                (
                    *(kind, one.entity_id, brief(one.name), one.other_id, brief(one.other_name)),
                    *("" if kind == DANGLING else f"{one.probability:.2f}", brief(one.reason, 80)),
                )
                for kind, some in by_kind.items()
                for one in some[:_SHOWN]
            ),
        )
    counts = ", ".join(f"{kind} {len(some):,}" for kind, some in by_kind.items())
    click.echo(f"Findings: {counts}." if found else "Nothing wrong was found.", err=True)
    if found and output:
        sure = sum(one.probability >= SURE for one in found)
        click.echo(
            f'In {output}, put yes under "merge" for each pair that is one thing. Rows that say yes already, '
            f"and which you should read too: {sure:,}. Then run:\n"
            f"  nsp-el kb merge {output} --kb {path or 'FILE'}",
            err=True,
        )
    elif found and not as_json:
        is_cut = any(len(some) > _SHOWN for some in by_kind.values())
        shown = f"These are the first {_SHOWN} of each kind. " * is_cut
        click.echo(f"{shown}--output review.xlsx writes a sheet for `kb merge`.", err=True)


@kb.command()
@click.argument("ids", metavar="KEPT_ID OTHER_ID... | SHEET", nargs=-1, required=True)
@own_kb
@encoding_option
@click.option("--sheet", help="A workbook's sheet.  [default: the first with a header row]")
@json_option
def merge(ids: tuple[str, ...], path: Path, encoding: str, sheet: str | None, as_json: bool) -> None:
    """Merge entities into KEPT_ID, or the pairs that say yes in a SHEET from `kb check`.

    The entity that is kept gains the others' names, facts and relations, and their ids lead to it.
    """
    from nsp_el.checking.sheet import merge_reviewed
    from nsp_el.kb.formats.native import to_record
    from nsp_el.kb.merges import with_merged

    with open_kb(path) as store:
        if len(ids) > 1:
            before, kept = len(store), store.merge(*ids)
            record = to_record(with_merged(kept, store.merged_into(kept.id)))
            message = f"Merged {count_entities(before - len(store))} into {kept.name} ({kept.id})."
        elif ids[0] in store and not Path(ids[0]).is_file():
            raise click.UsageError(f"Give the ids to merge into {ids[0]} after it.")
        else:
            count = merge_reviewed(ids[0], store, encoding=encoding, sheet=sheet)
            record = {"merged": count}
            message = f"Merged {count_entities(count)} into others. {path} now has {len(store):,}."
    print_result(record, message, as_json)
