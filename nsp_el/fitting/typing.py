"""Learn the typing head."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.entity_types.examples import Example
from nsp_el.entity_types.head import TypedVectors, TypeHead
from nsp_el.entity_types.vectors import example_vectors
from nsp_el.files.labelled import LabelledText
from nsp_el.kb.store import KnowledgeBase
from nsp_el.linking.linker import Linker

MAX_CHARACTERS = 250_000  # of context read in all: about three minutes on two cores
_MOST_KEPT = 3000  # vectors, of 1.5 KB each
_CONTEXT = 126  # characters that a mention costs at most


def learn_types(
    linker: Linker, texts: Sequence[LabelledText], *, seed: int
) -> tuple[tuple[TypeHead, TypedVectors] | None, str]:
    """The head and its examples, if the labels and the profile's allow one, and a line on what was done."""
    earlier = linker.profile.typed
    if linker.profile.types and not earlier:
        return None, (
            "typing: skipped, as the profile's types were saved without their examples, and would be lost. "
            "To replace them, fit all the labels with --only typing --overwrite"
        )
    nil_types = (
        kind for text in texts for gold in text.mentions if not gold.entity_id for kind in gold.types
    )
    own = not DUEL_TYPES.keys() >= {*nil_types, *(earlier.labels if earlier else ())}
    examples = list(_sample(linker.kb, random.Random(seed).sample(texts, len(texts)), own=own))
    labels = [*(earlier.labels if earlier else ()), *(example.type for example in examples)]
    if not examples or len(set(labels)) < 2:
        return None, "typing: skipped, as the labels hold fewer than two types"
    vectors, _ = example_vectors(linker.scorer, examples, linker.pipeline.layer, "Reading typed mentions")
    if earlier:
        vectors = np.concatenate([earlier.vectors, vectors])
        # A mention that is labelled again has the same vector, and its later label stands.
        latest = sorted({one.tobytes(): at for at, one in enumerate(vectors.astype(np.float16))}.values())
        vectors, labels = vectors[latest], [labels[at] for at in latest]
    kept = _kept(vectors, labels, seed)
    note = f"typing: fitted on {len(labels):,} mentions of {len(set(labels))} types"
    if own:
        return (TypeHead.fit(vectors, labels), kept), f"{note}, which replace DuEL's"
    return (linker.pipeline.mention_types.corrected(vectors, labels), kept), note


def _kept(vectors: Any, labels: Sequence[str], seed: int) -> TypedVectors:
    """Past the limit, the commonest types give way."""
    seen: Counter[str] = Counter()
    ranks = {}
    for at in random.Random(seed).sample(range(len(labels)), len(labels)):
        seen[labels[at]] += 1
        ranks[at] = seen[labels[at]]
    chosen = sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_KEPT])
    return TypedVectors(vectors[chosen].astype(np.float16), [labels[at] for at in chosen])


def _sample(kb: KnowledgeBase, texts: Sequence[LabelledText], *, own: bool) -> Iterator[Example]:
    """A linked mention with no type of its own has its entity's."""
    room = MAX_CHARACTERS
    for text in texts:
        cost = 0
        for gold in text.mentions:
            entity = kb.get(gold.entity_id) if gold.entity_id else None
            kinds = gold.types or (entity.type.split("|") if entity else ())
            if kind := next((kind for kind in kinds if kind and (own or kind in DUEL_TYPES)), None):
                yield Example(kind, text.text, (gold.start, gold.end))
                cost = min(len(text.text), cost + _CONTEXT)
                if cost > room:
                    return
        room -= cost
