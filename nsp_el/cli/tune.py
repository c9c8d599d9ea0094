"""`nsp-el tune`: NSP-tuning, for classification or for linking."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import print_json, print_table
from nsp_el.cli.options import encoding_option, json_option, model_options, open_linker
from nsp_el.cli.task_options import chosen_labels, label_options, labelled_rows
from nsp_el.tuning.settings import ABLATIONS, TuningSettings

if TYPE_CHECKING:
    from nsp_el.tuning.trainer import TuningReport

_LIGHT = {"top_layers": 4, "negatives": 3}


@click.command()
@click.argument("train")
@click.option(
    "--output", "-o", required=True, type=click.Path(path_type=Path), help="The new model's folder."
)
@click.option("--dev", help="Examples that choose the best epoch.  [default: a fifth of TRAIN]")
@click.option("--kb", type=click.Path(path_type=Path), help="Tune for linking against this KB.")
@label_options
@click.option("--template", help="With {label}, and optionally {description}.")
@click.option("--order", type=click.Choice(["prefix", "suffix"]), help="[default: prefix]")
@click.option("--profile", type=click.Path(path_type=Path), help="Take the wording from `classify --save`.")
@click.option("--max-tokens", type=int, help="For a text and its prompt.  [default: 128]")
@click.option("--epochs", default=10, show_default=True)
@click.option("--batch-size", default=8, show_default=True, help="Texts or mentions in a step.")
@click.option("--learning-rate", type=float, help="[default: 1e-5, or 5e-5 with --top-layers]")
@click.option("--negatives", type=int, help="Wrong candidates to draw for each text.  [default: all]")
@click.option("--top-layers", type=int, help="Train only this many layers.  [default: every weight]")
@click.option("--light", is_flag=True, help="For a CPU: --top-layers 4 --negatives 3, unless they are given.")
@click.option("--ablation", type=click.Choice(ABLATIONS), help="One of the paper's ablations.")
@click.option("--seed", default=0, show_default=True)
@click.option("--overwrite", is_flag=True, help="Start again, over an earlier run's model or state.")
@model_options
@encoding_option
@json_option
def tune(train: str, dev: str | None, kb: Path | None, light: bool, as_json: bool, **options: Any) -> None:
    """Tune the model on TRAIN: texts with a label each or, with --kb, labelled mentions.

    A run that was stopped goes on where it left off when you run the same command again.

    Labels stand in the prompt, so they should be words, not numbers. The folder remembers them and the
    template, and a tuned classifier uses the next-sentence head alone. With --kb, the base is the
    reader, and a mention whose entity is not retrieved is left out.

    All the pairs are held in memory, at about 3 KB each, and --top-layers keeps up to 1 GB of the
    frozen layers' output. On a CPU, the same seed and number of threads give the same weights.
    """
    names = ("epochs", "batch_size", "learning_rate", "negatives", "top_layers", "ablation", "seed")
    given = {name: value for name in names if (value := options.pop(name)) is not None}
    run = {name: options.pop(name) for name in ("output", "overwrite")}
    run["settings"] = TuningSettings(**{**(_LIGHT if light else {}), **given})
    report = _for_linking(train, dev, kb, run, **options) if kb else _for_labels(train, dev, run, **options)
    if as_json:
        print_json(asdict(report))
    else:
        notes = {0: "before tuning", report.best_epoch: "kept"}
        rows = [(n, f"{accuracy:.1%}", notes.get(n, "")) for n, accuracy in enumerate(report.dev_accuracy)]
        print_table(("epoch", "dev accuracy", ""), rows)
    click.echo(f"Saved. Use it with --model {run['output']}.", err=True)


def _for_labels(
    train: str,
    dev: str | None,
    run: dict[str, Any],
    *,
    labels: tuple[str, ...],
    labels_file: str | None,
    encoding: str,
    **options: Any,
) -> "TuningReport":
    from nsp_el.tasks.classify import Classifier
    from nsp_el.tuning.tune import tune_classifier

    rows, dev_rows = (labelled_rows(path, ["text"], encoding) if path else [] for path in (train, dev))
    names = chosen_labels(labels, labels_file, encoding)
    if not options["profile"]:
        names = sorted({row.label() or "" for row in rows}) if names is None else names
        options["max_tokens"] = 128 if options["max_tokens"] is None else options["max_tokens"]
    classifier = Classifier(names, **options)
    examples, held_out = (
        [(row.text(), row.label_among(classifier.labels)) for row in some] for some in (rows, dev_rows)
    )
    return tune_classifier(classifier, examples, dev=held_out or None, **run)


def _for_linking(
    train: str, dev: str | None, kb: Path, run: dict[str, Any], *, encoding: str, **options: Any
) -> "TuningReport":
    from nsp_el.files.labelled import read_labelled
    from nsp_el.tuning.tune import tune_linker

    shared = {name: options.pop(name) for name in ("model", "device", "preset")}
    if unused := [f"--{name.replace('_', '-')}" for name, value in options.items() if value]:
        raise click.UsageError(f"{', '.join(unused)}: for classification only, not with --kb.")
    examples = list(read_labelled(train, encoding=encoding))
    held_out = list(read_labelled(dev, encoding=encoding)) if dev else None
    return tune_linker(open_linker(kb, **shared), examples, dev=held_out, **run)
