"""Read alone the clause of a mention that the one pass has blended with another of the same name."""

import re
from collections.abc import Container

from nsp_el.ranking.descriptions import Describer
from nsp_el.records.document import DocumentRecord, MentionRecord

_CLAUSE_END = re.compile(r"[，。；！？,;!?\n]")
_CLAUSE = 24  # characters of one that are read on each side of a name
_BLENDED = 100  # characters between two mentions that the one pass has mostly read together
_TELLING = 7  # characters beside the name, below which a clause says too little: 苹果太贵了
_DECISIVE = 0.12  # the lead in cosine at which a clause alone speaks for one candidate


def compare_clauses(record: DocumentRecord, done: Container[MentionRecord], describer: Describer) -> None:
    """Add to `introduced` where a mention's own clause speaks for one candidate. `done` are left out."""
    last: dict[str, MentionRecord] = {}
    blended: dict[MentionRecord, None] = {}
    for mention in filter(lambda one: len(one.candidates) > 1, record.mentions):
        if mention.key in last and mention.span[0] - last[mention.key].span[1] < _BLENDED:
            blended |= dict.fromkeys((last[mention.key], mention))
        last[mention.key] = mention
    clauses = {}
    for mention in blended:
        before, after = mention.around(_CLAUSE, _CLAUSE)
        before, after = _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after)[0]
        if mention not in done and len(before + after) >= _TELLING and mention.name not in before + after:
            clauses[mention] = before + mention.name + after, (len(before), len(before + mention.name))
    for mention, direction in zip(clauses, describer.directions(list(clauses.values())), strict=True):
        cosines = [float((direction * one.gloss_vector).sum()) for one in mention.candidates]
        second, best = sorted(cosines)[-2:]
        if best - second > _DECISIVE:
            mention.candidates[cosines.index(best)].introduced += 2 * (best - second - _DECISIVE / 2)
