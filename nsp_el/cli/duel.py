"""`nsp-el duel`: predict, score and tabulate on DuEL 2.0's files."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import print_json, print_table
from nsp_el.cli.options import encoding_option, json_option, linker_options, open_linker
from nsp_el.cli.runs import report, run_options, take_run
from nsp_el.errors import KnowledgeBaseError
from nsp_el.records.results import Document

if TYPE_CHECKING:
    from nsp_el.linking.linker import Linker


@click.group()
def duel() -> None:
    """Predict and score in the format of the DuEL 2.0 benchmark."""


@duel.command()
@click.argument("source", metavar="IN")
@linker_options
@click.option("--output", "-o", default="-", metavar="OUT", help="The submission file.  [default: stdout]")
@encoding_option
@run_options
def predict(
    source: str,
    kb: Path | None,
    output: str,
    encoding: str,
    **options: Any,
) -> None:
    """Link the mentions in IN and write the official submission format. --kb is required."""
    from nsp_el.evaluation.duel import to_submission
    from nsp_el.files.documents import scan_json
    from nsp_el.files.source import open_source, suffix_of
    from nsp_el.files.tables import TABLE_SUFFIXES
    from nsp_el.runs.inputs import TextFile, Texts
    from nsp_el.runs.settings import linker_settings

    _check_kb(kb)
    if suffix_of(output) in TABLE_SUFFIXES:
        raise click.UsageError("A submission is JSON Lines. For a table, use `nsp-el link`.")
    batch = take_run(options, output, kb)

    def process(documents: Iterator[Document]) -> Iterable[dict[str, Any]]:
        return map(to_submission, open_linker(kb, **options).link_many(documents))

    with open_source(source, encoding=encoding) as opened:
        outcome = batch.run(
            Texts(scan_json(opened, required=["text_id"])),
            process,
            lambda: {**linker_settings(kb, options), "the command": "duel predict"},
            total=TextFile(path=source, format="jsonl", encoding=encoding).count(),
            progress=True,
        )
    report(outcome, batch)


@duel.command()
@click.argument("gold")
@click.argument("predicted")
@encoding_option
@json_option
def score(gold: str, predicted: str, encoding: str, as_json: bool) -> None:
    """Score PREDICTED against GOLD as Baidu's evaluation script does.

    This gives micro precision, recall and F1. A mention is known by its text_id, text, mention and
    offset. A NIL is right only with one of the gold types. A prediction for no gold mention, or a
    second one for the same mention, is wrong, and one for a text that GOLD lacks is passed over.
    """
    from nsp_el.evaluation.duel import score_files

    result = asdict(score_files(gold, predicted, encoding=encoding))
    if as_json:
        print_json(result)
    else:
        print_table(list(result), [[f"{v:.4f}" if isinstance(v, float) else v for v in result.values()]])


@duel.command()
@click.argument("labelled")
@click.option("--kb", type=click.Path(path_type=Path), required=True, help="The imported KB.")
@click.option("--model", help="A Hugging Face name or a folder, as for `link`.")
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:N or mps.")
@click.option("--limit", type=click.IntRange(min=1), help="Use a random sample of this many texts.")
@click.option("--seed", default=0, show_default=True, help="The sample's seed.")
@encoding_option
@json_option
def table(
    labelled: str, kb: Path, limit: int | None, seed: int, encoding: str, as_json: bool, **options: Any
) -> None:
    """The paper's table on LABELLED: linking and typing accuracy, with one- and two-stage prompts.

    The gold label chooses each mention's task, so NIL is never decided and these cannot be compared with F1.
    On the whole dev set, which is about 600,000 pairs and calls for a GPU, the paper has these for Google's
    BERT: 60.77 and 66.99 for linking, and 24.08 and 31.18 for typing.
    """
    from nsp_el.evaluation.duel import STAGES, paper_table, sample_labelled

    _check_kb(kb)
    texts = sample_labelled(labelled, limit=limit, seed=seed, encoding=encoding)
    scorer = open_linker(kb, preset="paper", **options).scorer

    def linker_for(prompt: str) -> "Linker":
        return open_linker(kb, preset="paper", prompt=prompt, scorer=scorer)

    accuracies = paper_table(texts, linker_for, progress=True)
    if as_json:
        print_json(accuracies)
        return
    print_table(
        ("accuracy, %", "mentions", "one-stage", "two-stage"),
        (
            (task, row["n"], *(f"{100 * row[stage]:.2f}" if row["n"] else "-" for stage in STAGES))
            for task, row in accuracies.items()
        ),
    )


def _check_kb(kb: Path | None) -> None:
    """The starter KB would give ids that mean nothing to DuEL, and kb.json has to be imported once."""
    from nsp_el.files.source import suffix_of
    from nsp_el.kb.store import KnowledgeBase

    if kb is None:
        raise click.UsageError("Pass --kb FILE. Make it once with: nsp-el kb import kb.json --kb duel.db")
    try:
        KnowledgeBase(kb).close()
    except KnowledgeBaseError as error:
        if not kb.is_file() or suffix_of(kb) not in (".json", ".jsonl"):
            raise
        raw, imported = shlex.quote(str(kb)), shlex.quote(str(kb.with_name("duel.db")))
        raise KnowledgeBaseError(
            f"{kb} has to be imported once. Run: nsp-el kb import {raw} --kb {imported}\n"
            f"Then pass --kb {imported} here."
        ) from error
