"""`nsp-el report`: which entities each linked text is about."""

from itertools import islice
from pathlib import Path
from typing import Any

import click

from nsp_el.cli.display import print_table
from nsp_el.cli.options import command_inputs, encoding_option, json_option, overwrite_option

_SHOWN_ENTITIES = 5
_TEXTS_A_TABLE = 200


@click.command()
@click.argument("linked")
@click.option("--kb", type=click.Path(path_type=Path), help="The KB, for descriptions and relations.")
@click.option(
    "--output",
    "-o",
    "outputs",
    multiple=True,
    metavar="OUT",
    help="An .html page, .graphml or .gexf graph, or .csv, .tsv, .xlsx or .jsonl table. Repeat it for more.",
)
@click.option("--nodes", metavar="TABLE", help="Write the graph's nodes, for Neo4j's importer or pandas.")
@click.option("--edges", metavar="TABLE", help="Write the graph's edges, in the same way.")
@click.option(
    "--within",
    type=click.Choice(["sentence", "paragraph"]),
    default="sentence",
    show_default=True,
    help="The graph joins two entities that are named within one of these.",
)
@click.option(
    "--min-count",
    type=click.IntRange(1),
    default=1,
    help="Leave out the edge of a pair that co-occurs less often, unless the KB relates the two.",
)
@click.option(
    "--roll-up",
    is_flag=True,
    help="Count each mention for its entity's parents too, from --kb or else the starter KB.",
)
@click.option("--type", "types", multiple=True, help="Keep only this type. Repeat it for more.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave out less sure links.")
@click.option("--top", type=click.IntRange(1), default=25, show_default=True, help="Entities in the chart.")
@overwrite_option
@encoding_option
@click.option("--sheet", help="A workbook's sheet.  [default: the first with links]")
@json_option
def report(
    linked: str,
    kb: Path | None,
    outputs: tuple[str, ...],
    nodes: str | None,
    edges: str | None,
    within: str,
    min_count: int,
    top: int,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Say which entities each text is about, and draw or export their graph.

    LINKED is an output of `nsp-el link`, as JSON Lines or a table; - is stdin.
    """
    from nsp_el.files.outputs import refuse_inputs
    from nsp_el.kb.store import KnowledgeBase
    from nsp_el.reporting.subjects import find_subjects
    from nsp_el.reporting.writing import write_report

    written = list(filter(None, (*outputs, nodes, edges)))
    for output in (*written, "-"):
        refuse_inputs(output, command_inputs())
    store = (
        KnowledgeBase(kb, read_only=True) if kb else KnowledgeBase.starter() if options["roll_up"] else None
    )
    texts = find_subjects(linked, store, **options)
    if written or as_json:
        title = "the texts" if linked == "-" else Path(linked).name
        count = write_report(
            texts,
            *outputs,
            *["-"] * as_json,
            nodes=nodes,
            edges=edges,
            title=title,
            top=top,
            within=within,
            min_count=min_count,
            overwrite=overwrite,
        )
        if written:
            click.echo(f"Wrote {', '.join(written)}, on {count:,} text{'s' * (count != 1)}.", err=True)
        return
    shown = 0
    while some := list(islice(texts, _TEXTS_A_TABLE)):
        rows = []
        for text in some:
            subjects = text.leading(_SHOWN_ENTITIES)
            about = "  ".join(f"{one.name}×{one.count} {one.salience:.0%}" for one in subjects)
            rows.append((text.id or text.number, text.title, about))
        print_table(("text", "title", "entity×count salience"), rows)
        shown += len(some)
    if not shown:
        click.echo(f"{linked} has no texts.", err=True)
