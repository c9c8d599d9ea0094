"""Tune the model under a classifier or a linker, on the very pairs that it will later score."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from nsp_el.files.labelled import LabelledText
from nsp_el.kb.label_ids import with_current_ids
from nsp_el.tasks.classify import Classifier
from nsp_el.tuning.batches import Group
from nsp_el.tuning.heads import carry_heads
from nsp_el.tuning.settings import TuningSettings
from nsp_el.tuning.trainer import TuningReport, train

if TYPE_CHECKING:
    from nsp_el.linking.linker import Linker


def tune_classifier(
    classifier: Classifier,
    examples: Iterable[tuple[str, str]],
    output: str | Path,
    *,
    dev: Iterable[tuple[str, str]] | None = None,
    settings: TuningSettings | None = None,
    overwrite: bool = False,
) -> TuningReport:
    """Learn from (text, label) examples. The saved model remembers its labels and template.

    Args:
        classifier: Gives the base model, the labels and the wording. It is not changed.
        examples: (text, label) examples.
        output: A new or empty folder for the model, or that of an unfinished run to go on with.
        dev: Examples that choose the epoch. By default, a seeded fifth of `examples`.
        settings: By default the paper's.
        overwrite: Start again, over an earlier run's model or state.
    """

    def groups(labelled: Iterable[tuple[str, str]]) -> list[Group]:
        return [Group(*group) for group in classifier.training_pairs(labelled)]

    # A tuned classifier uses margins alone.
    task = {
        key: value for key, value in classifier.settings().items() if key not in ("evidence", "prototypes")
    }
    return train(
        classifier.scorer,
        groups(examples),
        None if dev is None else groups(dev),
        output,
        task={"name": classifier.name, **task},
        settings=settings or TuningSettings(),
        overwrite=overwrite,
    )


def tune_linker(
    linker: "Linker",
    examples: Iterable[LabelledText],
    output: str | Path,
    *,
    dev: Iterable[LabelledText] | None = None,
    settings: TuningSettings | None = None,
    overwrite: bool = False,
) -> TuningReport:
    """Learn from each labelled mention that has candidates. For a NIL mention, all of them are wrong.

    The saved model carries heads of its own, made from those of the base.

    Args:
        linker: Gives the base model, the candidates and the prompts. It is not changed.
        examples: Texts with their gold mentions.
        output: A new or empty folder for the model, or that of an unfinished run to go on with.
        dev: Examples that choose the epoch. By default, a seeded fifth of `examples`.
        settings: By default the paper's.
        overwrite: Start again, over an earlier run's model or state.
    """

    def groups(labelled: Iterable[LabelledText]) -> list[Group]:
        return [Group(*group) for group in linker.training_pairs(with_current_ids(linker.kb, labelled))]

    return train(
        linker.scorer,
        groups(examples),
        None if dev is None else groups(dev),
        output,
        task={"name": "link"},
        complete=lambda folder: carry_heads(linker.scorer, folder),
        settings=settings or TuningSettings(),
        overwrite=overwrite,
    )
