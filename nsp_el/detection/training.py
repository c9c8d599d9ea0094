"""Train the head as a conditional random field, from labels that may leave some tags open."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from nsp_el.detection.head import CLUES, array_shapes, inputs, tag_scores
from nsp_el.detection.tags import FIRST, INNER, LAST, NAME_TYPES, ONLY, TAGS, tag_chances
from nsp_el.records.passage import Passage
from nsp_el.records.results import Span

_BATCH_TOKENS = 600
_DROPOUT = 0.4
_DECAY = 0.1  # towards zero, or towards the head that is being adapted


@dataclass(frozen=True, slots=True)
class NameLabel:
    """A name of one of `types`, or of any. If `optional`, it is that whole name or no name at all.

    If `open`, nothing is known about the span: it may hold any names.
    """

    span: Span
    types: Sequence[str] = ()
    optional: bool = False
    open: bool = False


@dataclass(frozen=True, slots=True)
class TaggedSegment:
    """One segment: its tokens' inputs, and the tags that each may have."""

    tokens: Any
    allowed: Any


def tagged_segments(passage: Passage, labels: Iterable[NameLabel]) -> Iterator[TaggedSegment]:
    """Tokens that no label touches are outside any name. Of overlapping labels the longest counts."""
    if not passage.segments:
        return
    allowed = np.zeros((len(passage.starts), TAGS), bool)
    allowed[:, 0] = True
    taken = np.zeros(len(allowed), bool)
    cuts = np.zeros(len(allowed), bool)
    cuts[[start for start, _ in passage.segments]] = True
    for label in sorted(labels, key=lambda label: (label.open, label.span[0] - label.span[1])):
        tokens = passage.tokens(label.span)
        if taken[tokens].any():
            continue
        taken[tokens] = True
        if label.open or cuts[tokens][1:].any():
            allowed[tokens] = True
            continue
        types = [NAME_TYPES.index(name) for name in label.types or NAME_TYPES]
        rows = allowed[tokens]
        rows[:, 0] = label.optional
        places = [ONLY] if len(rows) == 1 else [FIRST, *[INNER] * (len(rows) - 2), LAST]
        for row, place in zip(rows, places, strict=True):
            row[place[types]] = True
    vectors = inputs(passage).astype(np.float16)
    for start, end in passage.segments:
        yield TaggedSegment(vectors[start:end], allowed[start:end])


def train(
    examples: Sequence[TaggedSegment], *, epochs: int, rate: float, start: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """A head's arrays, from `start` or from nothing. The same examples give the same head."""
    import torch

    random = np.random.default_rng(0)
    shapes = array_shapes(examples[0].tokens.shape[1] - CLUES)
    # What is trained is the change, so that weight decay leads back to `start`.
    anchor = {name: torch.tensor(start[name] if start else 0.0) for name in shapes}
    changes = {
        name: torch.tensor(
            random.standard_normal(shape, np.float32) * (0 if start else 0.03)
        ).requires_grad_()
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(changes.values(), betas=(0.9, 0.99), weight_decay=_DECAY, fused=True)
    batches = [batch for _ in range(epochs) for batch in _batches(examples, random)]
    # Drawing a fresh mask for every input would take longer than the rest of a step.
    masks = (random.random((4096, shapes["token"][0])) >= _DROPOUT).astype(np.float32) / (1 - _DROPOUT)
    masks[:, -CLUES:] = 1
    for step, batch in enumerate(batches, 1):
        tokens = np.concatenate([one.tokens for one in batch], dtype=np.float32)
        tokens *= masks[random.integers(len(masks), size=len(tokens))]
        segments = list(pairwise(accumulate((len(one.tokens) for one in batch), initial=0)))
        with torch.enable_grad():
            arrays = {name: anchor[name] + change for name, change in changes.items()}
            scores = tag_scores(arrays, torch.from_numpy(tokens), segments, torch.matmul)
        allowed = np.concatenate([one.allowed for one in batch])
        scores.backward(
            torch.from_numpy(loss_slope(scores.detach().numpy(), segments, allowed) / _BATCH_TOKENS)
        )
        optimiser.param_groups[0]["lr"] = rate * min(step / 20, 1 - (step - 1) / len(batches))
        optimiser.step()
        optimiser.zero_grad()
    return {name: (anchor[name] + change).detach().numpy() for name, change in changes.items()}


def loss_slope(scores: Any, segments: Sequence[Span], allowed: Any) -> Any:
    """The loss is minus the log of the probability that the tagging is one which the labels allow.

    In a conditional random field its slope is each tag's probability, less that given the labels.
    """
    slope = tag_chances(scores, segments) - tag_chances(scores, segments, allowed)
    return slope.round(6).astype(np.float32)  # tiny values would become denormal, and many times slower


def _batches(examples: Sequence[TaggedSegment], random: np.random.Generator) -> list[list[TaggedSegment]]:
    """Segments of about one length go together, since a batch takes as many steps as its longest."""
    lengths = np.array([len(one.tokens) for one in examples])
    batches: list[list[TaggedSegment]] = []
    filled = _BATCH_TOKENS
    for index in np.argsort(lengths * random.uniform(0.7, 1.3, len(examples))):
        if filled >= _BATCH_TOKENS:
            batches.append([])
            filled = 0
        batches[-1].append(examples[index])
        filled += lengths[index]
    return [batches[index] for index in random.permutation(len(batches))]
