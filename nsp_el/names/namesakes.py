"""Ask the next-sentence head which of several namesakes a row's other cells are about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nsp_el.names.decision import SURE, pool
from nsp_el.names.dossiers import pieces_of
from nsp_el.names.shortlist import Shortlist
from nsp_el.prompts.describing import compact, short_description, without_mention
from nsp_el.text.normalise import normalise

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

_MOST_ASKED = 8
_TOKENS = 64
_WIDEST_GAP = 4.0  # between margins: at its weight, the head alone never makes a match


def rerank_namesakes(scorer: "Scorer", shortlists: Sequence[Shortlist], ranking: Any) -> None:
    """Spelling cannot part namesakes, and 手机 shares no word with 科技公司. Nothing else is worth a pass."""
    asked = [(one, *found) for one in shortlists if one.evidence and (found := _question(one, ranking))]
    margins = iter(
        scorer.predict([pair for *_, pairs in asked for pair in pairs], max_tokens=_TOKENS) if asked else ()
    )
    for shortlist, places, _ in asked:
        own = np.array([next(margins) for _ in places])
        shortlist["next sentence"] = -_WIDEST_GAP / 2
        shortlist["next sentence"][places] = np.maximum(own - own.max(), -_WIDEST_GAP)
        shortlist.reranked = True


def _question(shortlist: Shortlist, ranking: Any) -> tuple[list[int], list[tuple[str, str]]] | None:
    if len(set(shortlist.keys)) == len(shortlist.keys):
        return None
    shares, _ = pool(shortlist, ranking)
    order = np.argsort(-shares, kind="stable").tolist()
    described = {
        at: description
        for at in order
        if shortlist.keys[at] == shortlist.keys[order[0]]
        and (description := short_description(shortlist.entities[at]))
    }
    name, places = shortlist.row.name, list(described)[:_MOST_ASKED]
    words = [cell for cell in shortlist.evidence if pieces_of(normalise(cell))]
    if shares.max() >= SURE or len(places) < 2 or not words:
        return None
    first = "，".join([name, *words])
    return places, [(first, compact(without_mention(described[at], name))) for at in places]
