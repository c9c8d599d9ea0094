"""`nsp-el eval`."""

from pathlib import Path
from typing import Any

import click

from nsp_el.cli.display import print_json, print_table
from nsp_el.cli.options import (
    command_inputs,
    encoding_option,
    json_option,
    linker_options,
    open_kb,
    open_linker,
    overwrite_option,
)


@click.command("eval")
@click.argument("labelled")
@linker_options
@click.option(
    "--examples", type=click.IntRange(0), default=5, show_default=True, help="Shown for each error."
)
@click.option("--html", type=click.Path(path_type=Path), help="Also write a report to this file.")
@overwrite_option
@encoding_option
@json_option
def evaluate(
    labelled: str,
    kb: Path | None,
    examples: int,
    html: Path | None,
    overwrite: bool,
    encoding: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure the linker on LABELLED beside a plain baseline, and sort its errors by cause.

    LABELLED is texts with their mentions, or a table with the columns name and entity_id.
    """
    from nsp_el.evaluation import evaluate as library
    from nsp_el.evaluation.names import evaluate_names
    from nsp_el.evaluation.report import example_table, html_page, html_report, summary_tables
    from nsp_el.files.outputs import PAGE_OUTPUTS, OutputFile
    from nsp_el.linking.labels import take_labels

    output = html and OutputFile(html, overwrite, command_inputs(), PAGE_OUTPUTS)
    texts, names = take_labels(labelled, open_kb(kb), encoding=encoding)
    linker = open_linker(kb, **options)
    if names:
        matched = evaluate_names(linker.names, names)
        record, tables = matched.to_dict(examples=examples), matched.tables(examples=examples)
        page = html_page(tables)
    else:
        evaluation = library.evaluate(linker, texts)
        record, page = evaluation.to_dict(examples=examples), html_report(evaluation, examples=examples)
        tables = [*summary_tables(evaluation), example_table(evaluation, examples=examples)]
    if output:
        with output.open() as file:
            file.write(page.encode())
    if as_json:
        print_json(record)
        return
    for headers, rows in tables:
        if rows:
            print_table(headers, rows)
            click.echo()
