"""Options and steps that classify, match, cloze, coref and tune share."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import brief, print_table
from nsp_el.cli.options import (
    Decorator,
    combine,
    command_inputs,
    encoding_option,
    json_option,
    model_options,
    overwrite_option,
)

if TYPE_CHECKING:
    from nsp_el.files.outputs import OutputFile
    from nsp_el.tasks.examples import Row

_SHOWN = 3  # answers in a table's row


def split_list(values: Iterable[str]) -> list[str]:
    """One value is a list with commas. Repeated values are taken whole, so that they may hold commas."""
    given = list(values)
    return (
        [part.strip() for part in re.split("[,，]", given[0]) if part.strip()] if len(given) == 1 else given
    )


label_options = combine(
    click.option("--labels", "--label", multiple=True, help="Labels with commas between, or repeat it."),
    click.option("--labels-file", type=click.Path(), help="One label a line, or labels with descriptions."),
)


def chosen_labels(
    labels: tuple[str, ...], file: str | None, encoding: str
) -> list[str] | dict[str, str] | None:
    from nsp_el.tasks.examples import read_labels

    if labels and file:
        raise click.UsageError("Give --labels or --labels-file, not both.")
    return read_labels(file, encoding=encoding) if file else split_list(labels) if labels else None


def task_options(slots: str, orders: Sequence[str] = ("prefix", "suffix")) -> Decorator:
    return combine(
        click.option("--input", "-i", "source", metavar="IN", help="A file of samples; - is stdin."),
        click.option("--output", "-o", default="-", metavar="OUT", help="JSON Lines.  [default: stdout]"),
        click.option(
            "--template", "templates", multiple=True, help=f"With {slots}. Repeat it to try several."
        ),
        click.option("--order", type=click.Choice([*orders, "best"]), help="best tries both on --dev."),
        click.option("--dev", type=click.Path(), help="Labelled samples to fit on."),
        click.option("--save", type=click.Path(file_okay=False, path_type=Path), help="Save a profile here."),
        click.option("--profile", type=click.Path(path_type=Path), help="A folder written by --save."),
        click.option("--max-tokens", type=int, help="For a pair.  [default: 256, or 128 with --preset fast]"),
        overwrite_option,
        model_options,
        encoding_option,
        json_option,
    )


mapping_options = combine(
    click.option("--labels", "--label", multiple=True, help="Least matching first.  [default: false,true]"),
    click.option(
        "--mapping",
        type=click.Choice(["thresholds", "batch", "set"]),
        help="Judge each sample alone, or rank it in a batch or in the whole input.  [default: thresholds]",
    ),
    click.option("--batch-size", type=int, help="Samples to rank together; implies --mapping batch."),
    click.option(
        "--proportions", metavar="A,B", help="How common each label is.  [default: --dev's, or equal]"
    ),
)


def labelled_rows(path: str, fields: Sequence[str], encoding: str) -> list["Row"]:
    from nsp_el.tasks.examples import read_labelled_rows

    rows, skipped = read_labelled_rows(path, fields, encoding=encoding)
    if skipped:
        click.echo(f"Rows of {path} left out because they have no label: {skipped:,}.", err=True)
    return rows


@dataclass(frozen=True, kw_only=True)
class TaskRun:
    """The values of `task_options`, and what every task command does with them."""

    source: str | None
    output: str
    templates: tuple[str, ...]
    order: str | None
    dev: str | None
    save: Path | None
    profile: Path | None
    max_tokens: int | None
    overwrite: bool
    model: str | None
    device: str
    preset: str
    encoding: str
    as_json: bool

    def __post_init__(self) -> None:
        from nsp_el.tasks.profile import profile_output

        if not self.dev and (len(self.templates) > 1 or self.order == "best"):
            raise click.UsageError("Choosing among templates or orders needs --dev.")
        self._output()  # fail now, and not after the model has run
        if self.save and self.save.is_dir():
            profile_output(self.save, str(click.get_current_context().command.name), overwrite=self.overwrite)

    def _output(self) -> "OutputFile":
        from nsp_el.files.outputs import RECORD_OUTPUTS, OutputFile

        return OutputFile(self.output, self.overwrite, command_inputs(), RECORD_OUTPUTS)

    def options(self) -> Any:
        """The keyword arguments of a task's class."""
        return {
            "template": self.templates[0] if self.templates else None,
            "order": None if self.order == "best" else self.order,
            **{name: getattr(self, name) for name in ("profile", "max_tokens", "model", "device", "preset")},
        }

    def rows(self, record: Mapping[str, Any] | None, fields: Sequence[str]) -> Iterator["Row"] | None:
        """The sample on the command line, or those of --input. A bad start fails before the model loads."""
        from nsp_el.files.source import SURROGATE
        from nsp_el.tasks.examples import Row, read_rows

        if record and self.source:
            raise click.UsageError("Give a sample or --input FILE, but not both.")
        if record:
            if SURROGATE.search("".join(value for value in record.values() if isinstance(value, str))):
                raise click.UsageError("The text is not in this terminal's encoding. Use --input.")
            return iter([Row("the command line", record)])
        if self.source:
            rows = read_rows(self.source, fields, encoding=self.encoding)
            return chain(list(islice(rows, 1)), rows)
        if not (self.dev or self.save):
            raise click.UsageError("Give a sample, or --input FILE.")
        return None

    def dev_rows(self, fields: Sequence[str]) -> list["Row"]:
        return labelled_rows(self.dev, fields, self.encoding) if self.dev else []

    def fit(self, task: Any, dev: Sequence[tuple[Any, str]]) -> None:
        if dev:
            orders = task.orders if self.order == "best" else ()
            for trial in task.fit(dev, templates=self.templates, orders=orders):
                click.echo(f"Dev accuracy {trial.accuracy:.1%}: {trial.template} ({trial.order})", err=True)

    def finish(
        self, task: Any, rows: Iterable["Row"] | None, work: Callable[[Iterable["Row"]], Iterable[Any]]
    ) -> None:
        """Save the profile, if one is asked for, and write one record for each row, in order."""
        from tqdm import tqdm

        from nsp_el.files.writing import write_records

        originals, inputs = tee(rows or ())
        on_screen = self.output == "-" and sys.stdout.isatty()
        counted = tqdm(inputs, unit=" samples", leave=False, disable=None if self.source else True)
        answered = zip(() if rows is None else work(counted), originals, strict=True)
        if self.save:  # after `work` has begun, since calibration is part of the profile
            task.save(self.save, overwrite=self.overwrite)
            click.echo(f"Saved. Use it with --profile {self.save}.", err=True)
        if self.output == "-" and not self.as_json and (on_screen or not self.source):
            _show(answered)
        elif rows is not None:
            write_records(self._output(), (_record(row, result) for result, row in answered))


def _record(row: "Row", result: Any) -> dict[str, Any]:
    """Other keys pass through, and a label that the row came with is kept as "gold"."""
    gold = {"gold": row.record["label"]} if "label" in row.record else {}
    return {**gold, **row.record, **result.to_dict()}


def _show(answered: Iterable[tuple[Any, "Row"]]) -> None:
    lines: list[tuple[str, ...]] = []
    for result, row in answered:
        sample = brief(str(row.find("text") or row.find("first") or ""))
        if ranked := getattr(result, "scores", None):
            others = "  ".join(f"{other.label} {other.score:.2f}" for other in ranked[1:_SHOWN])
            lines.append((sample, result.label, f"{ranked[0].score:.2f}", others))
        else:
            lines.append((sample, result.label, f"{result.score:.2f}"))
    if lines:
        print_table(("text", "label", "score", "next best")[: max(map(len, lines))], lines)
