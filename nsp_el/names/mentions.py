"""Whether a name that was met in a text is another way of writing a candidate's name.

A cell is usually meant to be in the KB. A name in a text usually is not, so here the judge of leftovers
leads, and the score by spelling only corrects it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.decision import pool
from nsp_el.names.judge import judge
from nsp_el.names.judging import pair_to_judge
from nsp_el.names.matcher import NameMatcher
from nsp_el.names.rows import NameRow
from nsp_el.names.shortlist import Shortlist
from nsp_el.names.weights import NameWeights
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import parts_of, place_parts

_LEAST_SHARE = 0.1  # of the probability, for a candidate to be judged
# Set by hand, near what a regression on pairs that the judge had not seen gave. All are in log-odds.
_WELL_SPELT, _WORSE_SPELT, _BETTER_SPELT = 2.0, 0.5, 0.2  # a score by spelling, and its weight on each side
_RIVALS = 2.0  # the weight of the log of a spelling's share
_TWO_CHARACTERS = -1.25  # They start many a name that the KB lacks.
_FROM_ELSEWHERE = -2.5  # The mention starts with a place that the entity's record does not have.
_TYPO = 1.0
_SURVIVES_A_TYPO = 5  # characters


class Spelling(NamedTuple):
    """One of an `entity`'s names, as a `key`, and the `log_odds` that a mention is a way of writing it."""

    entity: Entity
    key: str
    log_odds: float


def other_spellings(kb: KnowledgeBase, keys: Sequence[str], namesakes: int = 0) -> list[list[Spelling]]:
    """For each of `keys`, the KB's names that it is more likely than not to be a way of writing.

    `namesakes` raises the most entities that one name may bring.
    """
    if not keys:
        return []
    matcher = NameMatcher(kb)
    return [
        [
            Spelling(shortlist.entities[at], shortlist.keys[at], log_odds)
            for at, log_odds in _log_odds(shortlist, matcher.weights).items()
            if log_odds >= 0
        ]
        for shortlist in matcher.shortlists(list(map(NameRow, keys)), namesakes=namesakes)
    ]


def _log_odds(shortlist: Shortlist, weights: NameWeights) -> dict[int, float]:
    """The log-odds of each likely candidate, by its place in the `shortlist`."""
    if not shortlist.entities:
        return {}
    if shortlist["known name"].any():
        return dict.fromkeys(range(len(shortlist.keys)), math.inf)
    shares, pooled = pool(shortlist, weights.ranking)
    spelt = pooled @ weights.listing - _WELL_SPELT
    # Namesakes add up, and are left for the context to tell apart, unless the mention names a parent.
    spellings = [
        shortlist.with_parents.get(entity.id, key)
        for entity, key in zip(shortlist.entities, shortlist.keys, strict=True)
    ]
    share_of: dict[str, float] = defaultdict(float)
    for spelling, share in zip(spellings, shares.tolist(), strict=True):
        share_of[spelling] += share
    likely = [at for at, spelling in enumerate(spellings) if share_of[spelling] >= _LEAST_SHARE]
    verdicts = judge().log_odds(pair_to_judge(shortlist, at) for at in likely)
    return {
        at: _corrected(verdict, spelt, shortlist, at) + _RIVALS * math.log(share_of[spellings[at]])
        for at, verdict in zip(likely, verdicts.tolist(), strict=True)
    }


def _corrected(verdict: float, spelt: float, shortlist: Shortlist, at: int) -> float:
    listed = shortlist.keys[at]
    own, other = parts_of(shortlist.key), parts_of(listed)
    if (own.notes and other.notes and own.notes != other.notes) or shortlist["regions differ"][at]:
        return -math.inf
    if place_parts(shortlist.key)[0] == place_parts(listed)[0]:
        return verdict  # A long suffix, as in 广西壮族自治区, is no worse spelt than a short one.
    verdict += spelt * (_BETTER_SPELT if spelt > 0 else _WORSE_SPELT)
    if shortlist["region unconfirmed"][at]:
        return verdict + _FROM_ELSEWHERE
    if len(own.stem) == 2 and own.stem in other.stem and own.stem != other.stem and not own.marks:
        return verdict + _TWO_CHARACTERS
    # Two companies' names may differ by a homophone, so the judge says no. The context may still say yes.
    is_typo = shortlist["sounds alike"][at] > 0.99 and len(own.stem) == len(other.stem) >= _SURVIVES_A_TYPO
    return max(verdict, _TYPO) if is_typo else verdict
