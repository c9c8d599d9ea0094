"""A report as files: a table, JSON Lines, a page, or a graph."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.outputs import PAGE_OUTPUTS, RECORD_OUTPUTS, TABLE_OUTPUTS, OutputFile, explained
from nsp_el.files.records import json_line
from nsp_el.files.writing import dump_table
from nsp_el.reporting.graph import EntityGraph
from nsp_el.reporting.graph_files import GRAPH_OUTPUTS, dump_graph, edge_rows, node_rows
from nsp_el.reporting.overview import Overview
from nsp_el.reporting.records import COLUMNS, TextSubjects

logger = logging.getLogger(__name__)

_SUFFIXES = (*PAGE_OUTPUTS, *TABLE_OUTPUTS, *filter(None, RECORD_OUTPUTS), *GRAPH_OUTPUTS)


def write_report(
    texts: Iterable[TextSubjects],
    *outputs: str | Path,
    nodes: str | Path | None = None,
    edges: str | Path | None = None,
    title: str = "the texts",
    top: int = 25,
    within: str = "sentence",
    min_count: int = 1,
    overwrite: bool = False,
) -> int:
    """Write what `find_subjects` gave, reading it once, and return the number of texts.

    Args:
        texts: The texts with their entities.
        outputs: Pages (.html), graphs (.graphml, .gexf), and at most one table (.csv, .tsv, .xlsx) or file of
            JSON Lines (.jsonl, or - for stdout).
        nodes: A table (.csv, .tsv, .xlsx) for the graph's nodes, with the headers of Neo4j's importer.
        edges: The same for its edges.
        title: What the page calls the texts.
        top: The number of entities in the page's chart.
        within: As for `EntityGraph`.
        min_count: As for `EntityGraph`.
        overwrite: Replace a file that exists. A KB, or the linked file itself, is never replaced.
    """
    checked = [OutputFile(path, overwrite, suffixes=_SUFFIXES) for path in outputs]
    pages = [output for output in checked if output.suffix in PAGE_OUTPUTS]
    graphs = [output for output in checked if output.suffix in GRAPH_OUTPUTS]
    tables = [output for output in checked if output not in (*pages, *graphs)]
    graph_tables = [
        (OutputFile(path, overwrite, suffixes=TABLE_OUTPUTS), rows_of)
        for path, rows_of in ((nodes, node_rows), (edges, edge_rows))
        if path is not None
    ]
    checked += [output for output, _ in graph_tables]
    _check(checked, tables)
    overview, graph, count = Overview(), EntityGraph(within=within, min_count=min_count), 0

    def counted() -> Iterator[TextSubjects]:
        nonlocal count
        for text in texts:
            count += 1
            if pages:
                overview.add(text)
            if pages or graphs or graph_tables:
                graph.add(text)
            yield text

    # Every file is opened before the slow work, and none appears unless all were written.
    with ExitStack() as stack:
        files = {output: stack.enter_context(output.open()) for output in checked}

        def write(output: OutputFile, rows: Iterable[Sequence[Any]]) -> None:
            with explained(output.path):
                dump_table(files[output], rows, output.suffix[1:] or "csv", str(output.path))

        if not tables:
            for _ in counted():
                pass
        elif tables[0].suffix in TABLE_OUTPUTS:
            write(
                tables[0], chain([COLUMNS], (list(row.values()) for text in counted() for row in text.rows()))
            )
        else:
            with explained(tables[0].path):
                files[tables[0]].writelines(json_line(text.to_dict()).encode() for text in counted())
        for output, rows_of in graph_tables:
            write(output, rows_of(graph))
        for output in graphs:
            with explained(output.path):
                dump_graph(files[output], graph, output.suffix)
        for output in pages:
            from nsp_el.reporting.page import render_page

            with explained(output.path):
                files[output].write(
                    render_page(overview, graph, title=title, top=top).encode(errors="replace")
                )
    if (graphs or edges) and not any(graph.edges()):
        logger.warning("The graph has no edges. %s", _why_no_edges(graph))
    return count


def _why_no_edges(graph: EntityGraph) -> str:
    if not graph.nodes():
        return "It has only the names that were linked to a KB; `nsp-el kb discover` makes one from texts."
    if graph.min_count > 1:
        return f"No two entities co-occur {graph.min_count} times. Lower --min-count (min_count= in Python)."
    return f"No {graph.within} names two of its entities. --within and --kb may give it more."


def _check(outputs: Sequence[OutputFile], tables: Sequence[OutputFile]) -> None:
    if not outputs:
        raise InputError("Give a file to write the report to: a page, a table or a graph.")
    if len(tables) > 1:
        raise InputError(
            "A report has one table of its texts. For the graph's tables, pass --nodes and --edges "
            "(nodes= and edges= in Python)."
        )
    paths = [Path(output.path).resolve() for output in outputs]
    for output, path in zip(outputs, paths, strict=True):
        if paths.count(path) > 1:
            raise InputError(f"{output.path} is given for two outputs. Give each a name of its own.")
