"""`nsp-el classify`, `match`, `cloze` and `coref`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.task_options import (
    TaskRun,
    chosen_labels,
    label_options,
    mapping_options,
    split_list,
    task_options,
)

if TYPE_CHECKING:
    from nsp_el.tasks.examples import Row

_FILES = """
    --input and --dev are JSON Lines, a JSON array or a table, where | separates a cell's items. A record's
    fields may also have FewCLUE's names, or Chinese ones such as 文本, 句子1 and 选项. Its other keys pass
    through, and its own "label" is kept as "gold". --dev needs that label, and leaves out rows without one.

    A long text loses its end, or what is farthest from its blank or pronoun. The limits are 5,000 labels or
    options, and 50 keywords. A label's prompt may take half of --max-tokens, and an option a quarter.
    """


@click.command(epilog=_FILES)
@click.argument("text", required=False)
@label_options
@click.option(
    "--calibrate",
    is_flag=True,
    help="Read all of --input first, to even out the labels and learn what their texts look like.",
)
@task_options("{label}, and optionally {description}")
def classify(
    text: str | None, labels: tuple[str, ...], labels_file: str | None, calibrate: bool, **options: Any
) -> None:
    """Give TEXT, or each text of --input, one of your labels.

    A record has a "text", and --input may also be one text a line. The default template is
    这是关于{label}的内容. --labels-file has one label a line, with an optional tab and description, or is a
    table or JSON with "label" and "description". A description follows the filled template, unless that
    has {description}.
    """
    from nsp_el.tasks.classify import Classifier

    run = TaskRun(**options)
    rows, dev = run.rows(None if text is None else {"text": text}, ["text"]), run.dev_rows(["text"])
    if calibrate and not run.source:
        raise click.UsageError("--calibrate learns from the texts of --input.")
    classifier = Classifier(chosen_labels(labels, labels_file, run.encoding), **run.options())
    run.fit(classifier, [(row.text(), row.label_among(classifier.labels)) for row in dev])
    run.finish(
        classifier,
        rows,
        lambda some: classifier.classify_many((row.text() for row in some), calibrate=calibrate),
    )


@click.command(epilog=_FILES)
@click.argument("first", required=False)
@click.argument("second", required=False)
@click.option(
    "--relation",
    type=click.Choice(["similar", "entails", "keywords", "follows"]),
    help="SECOND restates FIRST, is implied by it, is its keywords, or comes next.  [default: similar]",
)
@mapping_options
@task_options("{text}, around the first segment", ("given", "reversed"))
def match(first: str | None, second: str | None, relation: str | None, **options: Any) -> None:
    """Say how well FIRST and SECOND match, or each pair of --input.

    A record has a "first" and a "second". More than two --labels need --dev, or another --mapping. With
    --dev, numbers and usual words such as contradiction, neutral and entailment put themselves in
    order.
    """
    from nsp_el.tasks.match import Matcher

    if first is not None and second is None:
        raise click.UsageError("Give two texts, FIRST and SECOND.")
    scale, mapping = _contrast_options(options)
    run, fields = TaskRun(**options), ["first", "second"]
    rows, dev = (
        run.rows(None if first is None else {"first": first, "second": second}, fields),
        run.dev_rows(fields),
    )
    matcher = Matcher(relation=relation, **_with_dev_labels(scale, dev, run), **run.options())
    run.fit(matcher, [(row.pair(), row.label_among(matcher.labels)) for row in dev])
    run.finish(matcher, rows, lambda some: matcher.match_many((row.pair() for row in some), **mapping))


@click.command(epilog=_FILES)
@click.argument("text", required=False)
@click.option("--options", "--option", "fillers", multiple=True, help="With commas between, or repeat it.")
@click.option("--blank", help="What marks the blank.  [default: ___, [MASK] or #idiom#]")
@task_options("{text}")
def cloze(text: str | None, fillers: tuple[str, ...], blank: str | None, **options: Any) -> None:
    """Choose the option that fills the blank in TEXT, or in each text of --input.

    A record has a "text" with exactly one blank, and its "options". In --dev, the label is the right
    option or its index from 0. The weights were chosen on four-character idioms, and among options of
    mixed length, a single character is somewhat favoured.
    """
    from nsp_el.tasks.cloze import ClozeSolver

    if text is None and fillers:
        raise click.UsageError('--options is for one TEXT. In a file, give each record "options".')
    run, fields = TaskRun(**options), ["text", "options"]
    rows = run.rows(None if text is None else {"text": text, "options": split_list(fillers)}, fields)
    dev = [(row.gap(blank), row.answer(row.texts("options"))) for row in run.dev_rows(fields)]
    solver = ClozeSolver(**run.options())
    run.fit(solver, dev)
    run.finish(solver, rows, lambda some: solver.solve_many(row.gap(blank) for row in some))


@click.command(epilog=_FILES)
@click.argument("text", required=False)
@click.option("--pronoun", help="The word to resolve.")
@click.option("--pronoun-start", type=int, help="Its offset.  [default: its last occurrence]")
@click.option(
    "--candidates", "--candidate", multiple=True, help="Nouns to choose among, with commas between."
)
@click.option("--noun", help="One noun, to say whether the pronoun means it.")
@mapping_options
@task_options("{text} and {pronoun}")
def coref(
    text: str | None,
    pronoun: str | None,
    pronoun_start: int | None,
    candidates: tuple[str, ...],
    noun: str | None,
    **options: Any,
) -> None:
    """Say what a pronoun means in TEXT, or in each text of --input.

    A record has a "text", a "pronoun", and either "candidates" to choose among or a "noun" to judge true or
    false. A file's first record decides which.
    """
    from nsp_el.tasks.coref import CorefResolver

    given = {"pronoun": pronoun, "pronoun_start": pronoun_start, "noun": noun}
    record: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    record |= {"candidates": split_list(candidates)} if candidates else {}
    if text is None and record:
        raise click.UsageError(
            "--pronoun, --noun and --candidates are for one TEXT. In a file, they are keys."
        )
    if text is not None and (pronoun is None or (noun is None) == (not candidates)):
        raise click.UsageError("Give --pronoun, and either --candidates or --noun.")
    scale, mapping = _contrast_options(options)
    run = TaskRun(**options)
    rows = run.rows(None if text is None else {"text": text, **record}, ["text", "pronoun"])
    dev = run.dev_rows(["text", "pronoun", "noun"])
    resolver = CorefResolver(**_with_dev_labels(scale, dev, run), **run.options())
    run.fit(resolver, [(row.reference(), row.label_among(resolver.labels)) for row in dev])

    def work(some: Iterable["Row"]) -> Iterator[Any]:
        """The first row tells whether the file has candidates to choose among, or nouns to check."""
        remaining = iter(some)
        for first in remaining:
            if first.find("options") in (None, ""):
                yield from resolver.check_many(
                    (row.reference() for row in chain([first], remaining)), **mapping
                )
            else:
                yield from resolver.resolve_many(row.references() for row in chain([first], remaining))

    run.finish(resolver, rows, work)


def _contrast_options(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Take `mapping_options` out of `options`: the judge's arguments, and those of its mapping."""
    labels, mapping, size, shares = map(options.pop, ("labels", "mapping", "batch_size", "proportions"))
    if size is not None and mapping not in (None, "batch"):
        raise click.UsageError("--batch-size is for --mapping batch.")
    try:
        proportions = None if shares is None else [float(share) for share in split_list([shares])]
    except ValueError:
        raise click.BadParameter("expected numbers, such as 3,1.", param_hint="--proportions") from None
    how = {"mapping": mapping or "thresholds"} if size is None else {"mapping": "batch", "batch_size": size}
    return {"labels": split_list(labels) if labels else None, "proportions": proportions}, how


def _with_dev_labels(scale: dict[str, Any], dev: list["Row"], run: TaskRun) -> dict[str, Any]:
    from nsp_el.tasks.labels import natural_order

    if scale["labels"] is None and dev and not run.profile:
        return {**scale, "labels": natural_order({row.label() or "" for row in dev})}
    return scale
