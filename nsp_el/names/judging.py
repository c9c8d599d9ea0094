"""Put a name's best candidates to the judge of leftovers, which tells another spelling from another thing."""

from collections.abc import Sequence
from dataclasses import replace

from nsp_el.names.judge import Pair, judge
from nsp_el.names.results import MATCH, REVIEW, MatchedName
from nsp_el.names.shortlist import Shortlist
from nsp_el.text.name_parts import parts_of, place_parts
from nsp_el.text.normalise import normalise

# The judge's log-odds that a cell needs. It sees no rivals, which are what vouch for a shortened name.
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
                    pair_to_judge(shortlist, at),
                    _LEAST_IF_SHORTENED if shortlist["subsequence"][at] else _LEAST,
                )
    judged = list(answers)
    verdicts = judge().log_odds(pair for pair, _ in asked.values()).round(4) if asked else ()
    for (number, (_, least)), verdict in zip(asked.items(), verdicts, strict=True):
        if verdict < least:
            judged[number] = replace(judged[number], outcome=REVIEW)
    return judged


def pair_to_judge(shortlist: Shortlist, at: int) -> Pair:
    """The entity is spelt with the places that its record bears out.

    A short name stands for the full one, so what is added to it is set against that: 南昌县 against 南昌市
    and not 南昌, and 山东黄金集团 against the legal name of 山东黄金.
    """
    given, listed, entity = shortlist.key, shortlist.keys[at], shortlist.entities[at]
    if entity.id in shortlist.with_parents:
        listed = shortlist.with_parents[entity.id]
    elif shortlist["region confirmed"][at]:
        listed = parts_of(given).region + listed
    elif entity.aliases and listed in given:
        keys = [key for key in map(normalise, (entity.name, *entity.aliases)) if key != listed]
        is_formal = parts_of(given).group or "有限" in parts_of(given).legal_form
        fuller = (
            key
            for key in keys
            if place_parts(key)[0] == listed or (is_formal and listed in key and parts_of(key).legal_form)
        )
        listed = next(fuller, listed)
    return given, listed, entity.type.partition("|")[0]
