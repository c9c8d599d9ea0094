"""From signals to chances, and from chances to one of three outcomes."""

import math
import re
from itertools import compress
from typing import Any

import numpy as np

from nsp_el.files.answer_columns import RUNNERS_UP
from nsp_el.names.conflicts import DECISIVE
from nsp_el.names.results import MATCH, NO_MATCH, REVIEW, MatchedName
from nsp_el.names.shortlist import Shortlist
from nsp_el.names.weights import COLUMN_OF, NameWeights
from nsp_el.prompts.describing import short_description
from nsp_el.records.results import Candidate
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise

# The confidence from which an answer needs no review. A wrong match does more harm than a missed one.
SURE, _SURELY_NIL = 0.95, 0.9
_NEGLIGIBLE = 0.002  # a share of the chance, below which a later candidate is left out
_TELLING_CORE = 4  # characters
_ALWAYS_REVIEWED = (*DECISIVE, "region unconfirmed", "code unconfirmed")
_SIGNALS = (*COLUMN_OF, "rivals")
_HOW = {
    "taught": "taught",
    "code": "code",
    "spelt like a taught name": "like a taught name",
    "abbreviation": "abbreviation",
    "subsequence": "shortened",
}


def pool(shortlist: Shortlist, ranking: Any) -> tuple[Any, Any]:
    """Each candidate's share of the chance, and the signals' values averaged by those shares.

    The signal "lead" is the best spelling's share. Namesakes add up in it: they are no reason to answer NIL.
    """
    scores = shortlist.values @ ranking
    shares = np.exp(scores - scores.max())
    shares /= shares.sum()
    best = shortlist.keys[shares.argmax()]
    lead = sum(share for share, key in zip(shares.tolist(), shortlist.keys, strict=True) if key == best)
    shortlist["lead"] = lead * shortlist["inexact"]
    return shares, shares @ shortlist.values


def decide(
    shortlist: Shortlist, weights: NameWeights, *, limit: int, nil_threshold: float, min_confidence: float
) -> MatchedName:
    name = shortlist.row.name
    if not shortlist.entities:
        return MatchedName(name, None, None, None, NO_MATCH, 1.0)
    shares, pooled = pool(shortlist, weights.ranking)
    listed = 1 / (1 + math.exp(min(-pooled @ weights.listing, 50)))
    order = np.argsort(-shares.round(9), kind="stable")[: max(1 + RUNNERS_UP, (shares > _NEGLIGIBLE).sum())][
        :limit
    ]
    # With what the rivals take, a candidate's contributions add up to its log-odds against NIL.
    contributions = np.empty((len(order), len(_SIGNALS)))
    contributions[:, :-1] = (shortlist.values[order] - pooled) * weights.ranking + pooled * weights.listing
    contributions[:, -1] = shares @ np.log(shares + 1e-300)
    candidates = tuple(
        _candidate(shortlist, at, round(listed * share, 6), values)
        for at, share, values in zip(
            order.tolist(), shares[order].tolist(), contributions.round(3).tolist(), strict=True
        )
    )
    best, entity = candidates[0], shortlist.entities[order[0]]
    if listed >= nil_threshold and best.score >= min_confidence and not shortlist["code conflicts"][order[0]]:
        is_sure = best.score >= SURE and not any(shortlist[name][order[0]] for name in _ALWAYS_REVIEWED)
        outcome = MATCH if is_sure and not _is_one_clause(shortlist.key, shortlist.keys[order[0]]) else REVIEW
        return MatchedName(name, entity.id, entity.name, entity.type, outcome, best.score, candidates)
    is_sure = 1 - listed >= _SURELY_NIL and not _but_for_its_region(shortlist, order.tolist())
    return MatchedName(
        name, None, None, None, NO_MATCH if is_sure else REVIEW, round(1 - listed, 6), candidates
    )


def _is_one_clause(key: str, listed: str) -> bool:
    """你好 is only what stands before a mark in 你好，李焕英. A legal form after one is no second clause."""
    clauses = [clause.strip() for clause in re.split("[,、/]", listed)]
    return key in clauses and parts_of(listed).stem != parts_of(key).stem


def _but_for_its_region(shortlist: Shortlist, shown: list[int]) -> bool:
    """Whether just one candidate holds all but the region: 上海华山医院 may be 复旦大学附属华山医院."""
    parts = parts_of(shortlist.key)
    if not parts.region or len(parts.core) < _TELLING_CORE:
        return False
    holders = [at for at, key in enumerate(shortlist.keys) if parts.core in key]
    if len(holders) != 1 or holders[0] not in shown:
        return False
    return not (shortlist["rejected"][holders[0]] or shortlist["code conflicts"][holders[0]])


def _candidate(shortlist: Shortlist, at: int, score: float, contributions: list[float]) -> Candidate:
    entity, key, values = shortlist.entities[at], shortlist.keys[at], shortlist.values[at]
    matched = entity.name
    if entity.aliases and key != matched:
        names = (matched, *entity.aliases)
        matched = key if key in names else next((name for name in names if normalise(name) == key), matched)
    if key == shortlist.key:
        how = "exact"
    else:
        how = next((how for signal, how in _HOW.items() if values[COLUMN_OF[signal]] > 0), None) or (
            "spelling" if values[COLUMN_OF["known name"]] else "shared parts"
        )
    return Candidate(
        entity.id,
        entity.name,
        short_description(entity),
        score,
        signals=dict(compress(zip(_SIGNALS, contributions, strict=True), contributions)),
        matched_name=matched,
        matched_by=how,
    )
