"""Ask the next-sentence head which of several namesakes a row's other cells are about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nsp_el.names.decision import SURE, pool
from nsp_el.names.dossiers import pieces_of
from nsp_el.names.shortlist import Shortlist
from nsp_el.prompts.describing import compact, short_description, without_mention
from nsp_el.prompts.templates import standard_prompt
from nsp_el.text.normalise import normalise

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

_MOST_ASKED = 8
_CELL_TOKENS, _GLOSS_TOKENS = 32, 20
_WIDEST_GAP = 4.0  # between margins: at its weight, the head alone never makes a match


def rerank_namesakes(scorer: "Scorer", shortlists: Sequence[Shortlist], ranking: Any) -> None:
    """Spelling cannot part namesakes, and 手机 shares no word with 科技公司. Nothing else is worth a pass."""
    asked = [(one, *found) for one in shortlists if one.evidence and (found := _question(one, ranking))]
    if not asked:
        return
    # Imported here, since matching with no model needs no tokenizer.
    from nsp_el.prompts.phrasing import Budget, Phraser
    from nsp_el.scoring.reading import fan

    prompt = standard_prompt(chinese=scorer.knows_chinese)
    phraser, readings = Phraser(scorer, prompt, Budget(_CELL_TOKENS, _GLOSS_TOKENS)), []
    for shortlist, _, text, glosses in asked:
        question = phraser.ask(text, (0, len(shortlist.row.name)), glosses)
        options = [option.ids for option in question.options]
        readings.append(fan(scorer.tokenizer, question.first.ids, options, lead=question.lead.ids))
    for (shortlist, places, *_), output in zip(asked, scorer.read(readings), strict=True):
        own = output.margins
        shortlist["next sentence"] = -_WIDEST_GAP / 2
        shortlist["next sentence"][places] = np.maximum(own - own.max(), -_WIDEST_GAP)
        shortlist.reranked = True


def _question(shortlist: Shortlist, ranking: Any) -> tuple[list[int], str, list[str]] | None:
    """The places of the namesakes to ask about, the row as a text, and their glosses."""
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
    return places, "，".join([name, *words]), [compact(without_mention(described[at], name)) for at in places]
