"""`nsp-el bench`: the paper's tasks, from their official files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from nsp_el.cli.display import print_json, print_table
from nsp_el.cli.options import Decorator, combine, json_option, model_options, overwrite_option
from nsp_el.evaluation.suites.english import ENGLISH
from nsp_el.evaluation.suites.entry import Entry
from nsp_el.evaluation.suites.fewclue import FEWCLUE

ENGLISH_MODEL = "google-bert/bert-base-cased"


def _suite_options(suite: Sequence[Entry]) -> Decorator:
    return combine(
        click.option("--data", required=True, type=click.Path(path_type=Path), help="The suite's folder."),
        click.option(
            "--task",
            "tasks",
            multiple=True,
            type=click.Choice(["all", *(entry.name for entry in suite)], case_sensitive=False),
            help="Repeat it for more.  [default: all]",
        ),
        click.option("--limit", type=click.IntRange(1), help="Score a seeded sample of this size."),
        click.option("--seed", default=0, show_default=True, help="The sample's seed."),
        click.option(
            "--predictions",
            type=click.Path(file_okay=False, path_type=Path),
            help="Write each task's answers to this folder, in FewCLUE's submission format.",
        ),
        overwrite_option,
        model_options,
        json_option,
    )


@click.group()
def bench() -> None:
    """Run the paper's benchmarks."""


@bench.command()
@_suite_options(FEWCLUE)
@click.option("--split", default="test_public", show_default=True, help="test is the leaderboard's file.")
def fewclue(**options: Any) -> None:
    """FewCLUE's nine Chinese tasks, zero-shot.

    A row with no label gets a prediction, but is not scored. The classification tasks calibrate on the
    sample's own texts, so a small --limit lowers their scores.
    """
    _run(FEWCLUE, **options)


@bench.command()
@_suite_options(ENGLISH)
def english(model: str | None, **options: Any) -> None:
    """The English tasks, zero-shot. Here --model defaults to google-bert/bert-base-cased."""
    _run(ENGLISH, model=model or ENGLISH_MODEL, split="test", **options)


def _run(
    suite: Sequence[Entry],
    *,
    data: Path,
    tasks: tuple[str, ...],
    split: str,
    limit: int | None,
    seed: int,
    predictions: Path | None,
    overwrite: bool,
    model: str | None,
    device: str,
    preset: str,
    as_json: bool,
) -> None:
    from nsp_el.evaluation.suites.runner import TaskData, run_task, submission_output, summarise
    from nsp_el.scoring.scorer import Scorer

    entries = [entry for entry in suite if not tasks or "all" in tasks or entry.name in tasks]
    loaded = [TaskData.load(entry, data, split, limit=limit, seed=seed) for entry in entries]
    outputs = [
        submission_output(entry, predictions, overwrite=overwrite) if predictions else None
        for entry in entries
    ]
    scorer = Scorer.for_preset(preset, model, device=device)
    results = [
        run_task(task, scorer, preset, predictions=output)
        for task, output in zip(loaded, outputs, strict=True)
    ]
    summary = summarise(results)
    if as_json:
        print_json(results[0] if len(results) == 1 else summary)
        return
    click.echo(f"{scorer.checkpoint.name}, preset {preset}\n")
    mean = [("mean", "", summary["n"], _percent(summary["score"]))] if len(results) > 1 else []
    headers = ("task", "metric", "n", "score", "95% interval", "paper", "seconds", "note")
    print_table(headers, [*map(_row, results), *mean])


def _row(result: dict[str, Any]) -> tuple[Any, ...]:
    notes = [f"stand-in: {result['stand_in']}"] if result["stand_in"] else []
    notes += [f"{result['unlabelled']} unlabelled rows not scored"] if result["unlabelled"] else []
    return (
        result["task"],
        result["metric"],
        result["n"],
        _percent(result["score"]),
        " to ".join(map(_percent, result["interval"] or ())),
        _percent(result["published"]),
        result["seconds"],
        "; ".join(notes),
    )


def _percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"
