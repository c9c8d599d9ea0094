"""The learned detector: a small network from a passage's token vectors to tags."""

import base64
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy

from nsp_el.detection.tags import TAGS, Tagging, tag_chances
from nsp_el.records.passage import Passage
from nsp_el.records.results import Span
from nsp_el.scoring.heads import Heads

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

WIDTH = 128
CLUES = 5
_CLUE_SIZE = 4.0  # a clue is one input among hundreds, and would otherwise be learnt too slowly
_TILE_ROWS, _TILE_COLUMNS = 8, 32


def array_shapes(hidden: int) -> dict[str, tuple[int, ...]]:
    """Three layers: each token alone, each with its two neighbours, and the tags' scores."""
    layers = {"token": (hidden + CLUES, WIDTH), "window": (3 * WIDTH, WIDTH), "tags": (WIDTH, TAGS)}
    return {**layers, **{f"{name}.bias": shape[1:] for name, shape in layers.items()}}


@dataclass(frozen=True)
class NameHead:
    """For the vectors of one `layer` of the model with this `fingerprint`. `data` is fp16 safetensors."""

    fingerprint: str
    layer: int
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, fingerprint: str, layer: int, arrays: Mapping[str, Any]) -> Self:
        halves = {name: array.astype(np.float16) for name, array in arrays.items()}
        return cls(fingerprint, layer, safetensors.numpy.save(halves))

    @functools.cached_property
    def arrays(self) -> dict[str, Any]:
        return {name: array.astype(np.float32) for name, array in safetensors.numpy.load(self.data).items()}

    def probabilities(self, passage: Passage) -> Any:
        """[token, tag]."""
        if not passage.segments:
            return np.zeros((0, TAGS))
        scores = tag_scores(self.arrays, inputs(passage), passage.segments, _quiet_product)
        return tag_chances(scores, passage.segments)

    def tag(self, passage: Passage) -> Tagging:
        return Tagging(passage, self.probabilities(passage))

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.fingerprint, "layer": self.layer, "data": base64.b64encode(self.data).decode()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Raises ValueError if `data` is damaged."""
        try:
            head = cls(str(data["model"]), int(data["layer"]), base64.b64decode(data["data"], validate=True))
            shapes = {name: array.shape for name, array in head.arrays.items() if np.isfinite(array).all()}
            if shapes != array_shapes(shapes["token"][0] - CLUES):
                raise ValueError("the head's arrays have the wrong shapes")
        except (LookupError, TypeError, safetensors.SafetensorError) as error:
            raise ValueError("the head cannot be read") from error
        return head


def own_head(scorer: "Scorer", layer: int | None = None) -> NameHead | None:
    """The head that came with the model, for `layer` or else for the default preset."""
    heads = (one for one in scorer.heads.values() if layer in (None, one.layer))
    return next((_head_in(one, scorer.checkpoint.fingerprint) for one in heads), None)


@functools.lru_cache(maxsize=4)
def _head_in(heads: Heads, fingerprint: str) -> NameHead | None:
    return NameHead.of(fingerprint, heads.layer, arrays) if (arrays := heads.part("names")) else None


def inputs(passage: Passage) -> Any:
    """Each token's vector, and clues to what the tokenizer threw away: white space and capitals."""
    text, starts, ends = passage.text, passage.starts, passage.ends
    scaled = np.zeros((len(starts), CLUES), passage.vectors.dtype)
    previous = np.concatenate([[0], ends])[:-1]
    for at in np.flatnonzero(previous < starts).tolist():
        gap = text[previous[at] : starts[at]]
        line = "\n" in gap or "\r" in gap
        scaled[at, :2] = gap.isspace() and not line, line
    for at, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        if not "一" <= (token := text[start:end]) <= "鿿":
            scaled[at, 2:] = token[:1].isupper(), token.isupper(), token.islower()
    scaled *= _CLUE_SIZE
    return np.hstack([passage.vectors, scaled])


def tag_scores(
    arrays: Mapping[str, Any], tokens: Any, segments: Sequence[Span], product: Callable[[Any, Any], Any]
) -> Any:
    """[token, tag]. It takes numpy's arrays when linking, and torch's when training."""
    alone = (product(tokens, arrays["token"]) + arrays["token.bias"]).clip(min=0)
    rows = np.arange(len(alone))
    windows = alone[np.stack([np.roll(rows, 1), rows, np.roll(rows, -1)], 1)]
    windows[[start for start, _ in segments], 0] = windows[[end - 1 for _, end in segments], 2] = 0
    together = (product(windows.reshape(len(rows), -1), arrays["window"]) + arrays["window.bias"]).clip(min=0)
    return product(alone + together, arrays["tags"]) + arrays["tags.bias"]


def _quiet_product(rows: Any, weights: Any) -> Any:
    """`rows @ weights` in tiles too small for BLAS to wake threads that would spin on the model's cores."""
    count, size = rows.shape
    padded = np.zeros((count + -count % _TILE_ROWS, size), np.float32)
    padded[:count] = rows
    tiles = padded.reshape(-1, _TILE_ROWS, size)
    columns = [
        tiles @ weights[:, at : at + _TILE_COLUMNS] for at in range(0, weights.shape[1], _TILE_COLUMNS)
    ]
    return np.concatenate(columns, 2).reshape(len(padded), -1)[:count]
