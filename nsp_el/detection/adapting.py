"""Adapt a head to a user's labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from nsp_el.detection.head import NameHead
from nsp_el.detection.tags import NAME_TYPES, Tagging
from nsp_el.detection.training import NameLabel, tagged_segments, train
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.passage import Passage
from nsp_el.records.results import Span
from nsp_el.scoring.passages import read_passages
from nsp_el.text.normalise import normalise

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

FEWEST_NAMES = 100
# Labels that mark only a KB's names would teach the head that no other name is one, and it would then
# let fragments of those through. So most of the names that it is sure of, and the KB lacks, must be marked.
_SURE, _MARKED_SHARE = 0.9, 0.7
_EPOCHS, _RATE = 8, 1e-3
_FOLDS = 3
_TEXTS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class MarkedText:
    """`marks` has the types that each labelled span may have."""

    text: str
    marks: Mapping[Span, tuple[str, ...]]


def adapt(
    head: NameHead, scorer: "Scorer", kb: KnowledgeBase, texts: Sequence[MarkedText], *, complete: bool
) -> tuple[NameHead | None, list[Tagging]]:
    """The adapted head, or None if the labels cannot teach it, and a tagging of each text.

    Each tagging comes from a head that never saw its text, so weights fitted to them trust it no more than
    it deserves on new texts.
    """
    passages = list(_read(scorer, texts, head.layer))
    taggings = [head.tag(passage) for passage in passages]
    if not complete or len(texts) < _FOLDS or not _names_are_marked(kb, texts, taggings):
        return None, taggings
    by_text = [
        list(tagged_segments(passage, _labels(kb, text)))
        for passage, text in zip(passages, texts, strict=True)
    ]

    def trained(held_out: int | None) -> NameHead:
        examples = [one for at, part in enumerate(by_text) if at % _FOLDS != held_out for one in part]
        if not examples:
            return head
        return NameHead.of(
            head.fingerprint, head.layer, train(examples, epochs=_EPOCHS, rate=_RATE, start=head.arrays)
        )

    heads = [trained(fold) for fold in range(_FOLDS)]
    return trained(None), [heads[at % _FOLDS].tag(passage) for at, passage in enumerate(passages)]


def _read(scorer: "Scorer", texts: Sequence[MarkedText], layer: int) -> Iterator[Passage]:
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        for passage in read_passages(scorer, [text.text for text in texts[at : at + _TEXTS_AT_ONCE]], layer):
            yield replace(passage, vectors=passage.vectors.astype(np.float16))


def _names_are_marked(kb: KnowledgeBase, texts: Sequence[MarkedText], taggings: Sequence[Tagging]) -> bool:
    names = []
    for text, tagging in zip(texts, taggings, strict=True):
        covered = {offset for span in text.marks for offset in range(*span)}
        names += [
            (normalise(text.text[start:end]), not covered.isdisjoint(range(start, end)))
            for (start, end), _, _ in tagging.names(_SURE)
        ]
    known = kb.names.existing({name for name, _ in names})
    marked = [is_marked for name, is_marked in names if name not in known]
    return len(marked) >= FEWEST_NAMES and sum(marked) >= _MARKED_SHARE * len(marked)


def _labels(kb: KnowledgeBase, text: MarkedText) -> Iterator[NameLabel]:
    """A KB name that is not typed as a name may be an ordinary word, which the KB finds without the head."""
    keys = {span: normalise(text.text[slice(*span)]) for span in text.marks}
    known = kb.names.existing(set(keys.values()))
    for span, types in text.marks.items():
        name_types = [name for name in types if name in NAME_TYPES]
        yield NameLabel(span, name_types, optional=not name_types and keys[span] in known)
