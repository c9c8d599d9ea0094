"""A template filled with each label, and the frame that all the fillings share."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from nsp_el.scoring.reading import Floats, Ids, Reading, single
from nsp_el.scoring.tokenizer import Tokenizer

MASKS = 4  # in the label's place, whatever its length


class Findings(NamedTuple):
    """A survey's `scores` [text, label], and the `vectors` [text, feature] of its blanked readings."""

    scores: Any
    vectors: Floats


class LabelPrompts:
    """`filled` differ only where the label and its description stand: `words`, between `lead` and `tail`."""

    def __init__(self, filled: Sequence[Ids], max_tokens: int) -> None:
        spare = min(map(len, filled)) - 1  # a prompt keeps at least one token of its own
        start = min(_shared_start(filled), spare)
        shared_end = min(_shared_start([ids[::-1] for ids in filled]), spare - start)
        self.filled = filled
        self.lead, self.tail = filled[0][:start], filled[0][len(filled[0]) - shared_end :]
        self.words = [ids[start : len(ids) - shared_end] for ids in filled]
        self.room = max_tokens - 3 - max(map(len, filled))  # for a text, beside any of the prompts
        self._after_masks = min(self.room, max_tokens - 2 - start - MASKS)

    def blanked(self, tokenizer: Tokenizer, ids: Ids, *, predict: bool = False) -> Reading:
        """The template with masks for the label, then as much of `ids` as fits.

        Its spans are the masks and what follows them.
        """
        start, end = len(self.lead), len(self.lead) + MASKS
        whole = [*self.lead, *[tokenizer.mask] * MASKS, *[*self.tail, *ids][: self._after_masks]]
        spans = [(start, end), (end, len(whole))]
        return single(tokenizer, whole, spans=spans, masks=range(start, end) if predict else ())


def _shared_start(prompts: Sequence[Ids]) -> int:
    columns = zip(*prompts, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
