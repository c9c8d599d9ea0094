"""What the rest of a document says about a mention: its relatives' names, and its own repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from nsp_el.ranking.relatives import Names, Relatives, names_of
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region
from nsp_el.text.normalise import normalise

# Characters searched on each side, which keeps the time for a mention the same in a text of any length.
_BEFORE, _AFTER = 2000, 300
_ADJACENT = 3.0  # what a parent counts for directly before the name, where one nearby counts about 1
_LATER = 0.5  # what a relative counts for after the mention, beside one before it
_JOINT = re.compile(r"的?[ ·/>-]*$")
_LONGEST_PARENT = 12


def find_relatives(mention: MentionRecord, relatives: Relatives) -> None:
    """Set each candidate's `support` and `misplaced`."""
    key, contested = mention.key, len(mention.candidates) > 1
    lead = _JOINT.sub("", normalise(mention.around(2 * _LONGEST_PARENT, 0)[0]), count=1)
    sides: Sequence[str] = ()
    for candidate in mention.candidates:
        entity = candidate.entity
        line, circle = (
            relatives.line(entity.parent, entity.id),
            relatives.circle(entity.id, contested=contested),
        )
        if line or circle:
            sides = sides or [normalise(side) for side in mention.around(_BEFORE, _AFTER)]
            above = [
                worth * (_ADJACENT if lead.endswith(names) else _nearness(names, key, *sides))
                for names, worth in line
            ]
            others = sorted(worth * _nearness(names, key, *sides) for names, worth in circle)
            candidate.support = sum(above) + sum(others[-2:])
        if not any(
            lead.endswith(names) for names, _ in (*line, *relatives.circle(entity.id, contested=False))
        ):
            candidate.misplaced |= _in_another_division(lead, candidate, relatives) or (
                bool(line) and _under_another_parent(lead, entity, relatives)
            )


def compare_repeats(record: DocumentRecord) -> None:
    """Set each candidate's `elsewhere`, from the `chances` of the name's other mentions."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in (*record.earlier, *record.mentions):
        if mention.candidates:
            votes[mention.key].update(_votes(mention))
    for mention in record.mentions:
        own = _votes(mention) if mention.candidates else {}
        for candidate in mention.candidates:
            chance, nil, count = (
                votes[mention.key][key]
                - own[key]
                + votes[candidate.short_for][key] * bool(candidate.short_for)
                for key in (candidate.entity.id, "", "\t")
            )
            candidate.elsewhere = (chance - nil) / (count + 1)


def _votes(mention: MentionRecord) -> dict[str, float]:
    """For each entity's id, for NIL (""), and in all (a tab)."""
    chances = {entity.id: chance for entity, chance in zip(mention.entities, mention.chances, strict=True)}
    return {**chances, "": 1 - sum(mention.chances), "\t": 1}


def _nearness(names: Names, key: str, before: str, after: str) -> float:
    """From 0 if none of the names is there, to 1.5 just before the mention. `key` is the mention's own."""
    best = 0.0
    for name in names:
        if name in key:
            continue
        if (at := before.rfind(name)) >= 0:
            best = max(best, _across(before[at + len(name) :], key))
        if (at := after.find(name)) >= 0:
            best = max(best, _across(after[:at], key) * _LATER)
    return best


def _across(gap: str, key: str) -> float:
    """A relative beyond another mention of the same name speaks mostly for that one."""
    return (0.5 + 1 / (1 + len(gap) / 20)) * (0.5 if key in gap else 1)


def _in_another_division(lead: str, candidate: CandidateRecord, relatives: Relatives) -> bool:
    """The text has 开封市 before the name, and the candidate is a place in some other 市."""
    division, entity = _division(lead), candidate.entity
    if not division or "Location" not in (entity.type or "Location"):
        return False
    homes = [one.name for one in relatives.ancestors(entity.parent, entity.id)]
    if not (homes or entity.type):
        return False
    home = normalise(" ".join(homes) or entity.description).replace(normalise(entity.name), " ")
    is_stated = any(_division(home[: at + 1]) for at, rank in enumerate(home) if rank == division[-1])
    return is_stated and division[:-1] not in home


def _division(phrase: str) -> str:
    """The province, city or county that a phrase ends with, or "". 本市 and 这座城市 are none."""
    endings = (phrase[-size:] for size in (3, 4, 5)) if phrase.endswith(("省", "市", "县")) else ()
    return next(
        (one for one in endings if is_region(one) or (len(one) > 2 and lexicon().tag(one) == "ns")), ""
    )


def _under_another_parent(lead: str, entity: Entity, relatives: Relatives) -> bool:
    """The words before the name are a KB entity of its kind, higher in the tree, and not above it."""
    kb, depth = relatives.kb, len(relatives.ancestors(entity.parent, entity.id))
    for start in range(max(0, len(lead) - _LONGEST_PARENT), len(lead) - 1):
        name = lead[start:]
        if found := kb.lookup(name, 8) or kb.lookup(f"{name}市", 8) or kb.lookup(f"{name}省", 8):
            return any(
                other.type == entity.type
                and name in names_of(other)
                and len(relatives.ancestors(other.parent, other.id)) < depth
                and kb.children(other.id, 1)
                for other in found
            )
    return False
