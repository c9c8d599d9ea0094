"""From a mention's chances to its answer."""

from functools import partial

from nsp_el.records.document import MentionRecord
from nsp_el.records.results import Candidate, Mention

_SHOWN = 200  # characters of a candidate's description


def decide(mention: MentionRecord, nil_threshold: float, min_confidence: float) -> Mention:
    """Link the best candidate, unless the KB probably lacks the entity or the link is too doubtful."""
    answer = partial(
        Mention, *mention.span, mention.name, reranked=mention.reranked, full_name=mention.full_name
    )
    if not mention.candidates:
        # NIL is then the only answer to be had, so the doubt that is left is about the type.
        return answer(None, None, mention.type, mention.type_chance)
    # The sort is stable, so a tie goes to the more popular entity.
    order = sorted(range(len(mention.candidates)), key=lambda index: -mention.chances[index])
    candidates = tuple(_candidate(mention, index) for index in order)
    best, chance, in_kb = (
        mention.entities[order[0]],
        candidates[0].score,
        min(1.0, float(sum(mention.chances))),
    )
    if in_kb + 1e-9 < nil_threshold or chance < min_confidence:
        return answer(None, None, mention.type, 1 - in_kb, candidates)
    return answer(best.id, best.name, best.type or mention.type, chance, candidates)


def _candidate(mention: MentionRecord, index: int) -> Candidate:
    found = mention.candidates[index]
    parts = {name: round(float(values[index]), 4) for name, values in mention.contributions.items()}
    return Candidate(
        found.entity.id,
        found.entity.name,
        found.description[:_SHOWN],
        float(mention.chances[index]),
        found.prompt,
        {name: part for name, part in parts.items() if part},
        found.match.name or found.entity.name,
        found.match.how or ("name" if found.match.similarity == 1 else "spelling"),
    )
