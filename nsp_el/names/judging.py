"""Before a name is matched outright to another spelling, the judge of leftovers must agree."""

from collections.abc import Sequence
from dataclasses import replace

from nsp_el.names.judge import Pair, judge
from nsp_el.names.results import MATCH, REVIEW, MatchedName
from nsp_el.names.shortlist import Shortlist
from nsp_el.text.name_parts import parts_of, place_parts
from nsp_el.text.normalise import normalise

# The judge's log-odds that are needed. It sees no rivals, which are what vouch for a shortened name.
_LEAST, _LEAST_IF_SHORTENED = 0.0, -1.5
# A code, or the user's own labels, know better.
_OVERRULING = ("code", "taught", "very like a taught name", "taught rewording")


def with_leftovers_judged(
    shortlists: Sequence[Shortlist], answers: Sequence[MatchedName]
) -> list[MatchedName]:
    """The `answers`, with each match that may be another thing sent to review."""
    asked: dict[int, tuple[Pair, float]] = {}
    for number, (shortlist, answer) in enumerate(zip(shortlists, answers, strict=True)):
        if answer.outcome == MATCH:
            at = [entity.id for entity in shortlist.entities].index(answer.entity_id or "")
            if shortlist["inexact"][at] and not any(shortlist[name][at] > 0 for name in _OVERRULING):
                asked[number] = (
                    _pair(shortlist, at),
                    _LEAST_IF_SHORTENED if shortlist["subsequence"][at] else _LEAST,
                )
    judged = list(answers)
    verdicts = judge().log_odds(pair for pair, _ in asked.values()).round(4) if asked else ()
    for (number, (_, least)), verdict in zip(asked.items(), verdicts, strict=True):
        if verdict < least:
            judged[number] = replace(judged[number], outcome=REVIEW)
    return judged


def _pair(shortlist: Shortlist, at: int) -> Pair:
    """The entity is spelt with the places that its record bears out.

    An alias stands for the place that it shortens, so 南昌县 is set against 南昌市 and not against 南昌.
    """
    given, listed, entity = shortlist.key, shortlist.keys[at], shortlist.entities[at]
    if entity.id in shortlist.with_parents:
        listed = shortlist.with_parents[entity.id]
    elif shortlist["region confirmed"][at]:
        listed = parts_of(given).region + listed
    elif entity.aliases and given.startswith(listed):
        keys = map(normalise, (entity.name, *entity.aliases))
        listed = next((key for key in keys if key != listed == place_parts(key)[0]), listed)
    return given, listed, entity.type.partition("|")[0]
