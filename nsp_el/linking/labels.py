"""Labels come as texts with mentions, or as a table of names. `fit` and `evaluate` take either."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

from nsp_el.files.labelled import LabelledText, take_labelled
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.labelled import LabelledName, is_table, take_labelled_names


def take_labels(
    labelled: str | Path | Iterable[Any], kb: KnowledgeBase, *, encoding: str = "utf-8"
) -> tuple[list[LabelledText], list[LabelledName]]:
    """The texts and the names, of which one is empty."""
    if isinstance(labelled, str | Path):
        are_names = is_table(labelled, encoding=encoding)
    else:
        first = list(islice(rest := iter(labelled), 1))
        are_names, labelled = any(isinstance(one, LabelledName | tuple) for one in first), chain(first, rest)
    if are_names:
        return [], take_labelled_names(labelled, kb, encoding=encoding)
    return take_labelled(labelled, encoding=encoding), []
