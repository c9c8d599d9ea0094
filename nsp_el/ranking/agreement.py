"""What the rest of a document says about a mention: its relatives' names, and its own repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from nsp_el.ranking.relatives import Names, Relatives, names_of
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import HAN, normalise

# Characters searched on each side, which keeps the time for a mention the same in a text of any length.
_BEFORE, _AFTER = 2000, 300
_ADJACENT = 3.0  # what a parent counts for directly before the name, where one nearby counts about 1
_JOINT = re.compile(r"(?:下辖|所辖|下属|旗下)?的?[ ·/>-]*$")
_FULL_STOP = re.compile("[。;!?]")
_NOT_A_NAME = (
    "城全本该我各省超都上级州县地两多个的全在等楼股门早夜集菜车闹"  # before 市 or 省, as in 本市 and 超市
)
_DIVISION = re.compile(f"[{HAN}](?![{_NOT_A_NAME}])[{HAN}](市|省|县)$|[{HAN}]州(市)$")
_LONGEST_PARENT = 12
_RERANKED_VOTES = 2  # an answer that the next-sentence head gave is the better informed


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
    weight = _RERANKED_VOTES if mention.reranked else 1
    chances = zip(mention.entities, mention.chances, strict=True)
    return {
        **{entity.id: weight * chance for entity, chance in chances},
        "": weight * (1 - sum(mention.chances)),
        "\t": weight,
    }


def _nearness(names: Names, key: str, before: str, after: str) -> float:
    """From 0 if none of the names is there, to 1.5 just before the mention. `key` is the mention's own."""
    best = 0.0
    for name in names:
        if name in key:
            continue
        if (at := before.rfind(name)) >= 0:
            best = max(best, _across(before[at + len(name) :], key))
        if (at := after.find(name)) >= 0:
            best = max(best, _across(after[:at], key) * (0.4 if _FULL_STOP.search(after, 0, at) else 0.7))
    return best


def _across(gap: str, key: str) -> float:
    """A relative beyond another mention of the same name speaks mostly for that one."""
    return (0.5 + 1 / (1 + len(gap) / 20)) * (0.5 if key in gap else 1)


def _in_another_division(lead: str, candidate: CandidateRecord, relatives: Relatives) -> bool:
    """The text has 开封市 before the name, and the candidate is a place in some other 市."""
    division, entity = _DIVISION.search(lead), candidate.entity
    if not division or "Location" not in (entity.type or "Location"):
        return False
    homes = [one.name for one in relatives.ancestors(entity.parent, entity.id)]
    if not (homes or entity.type):
        return False
    home = normalise(" ".join(homes) or entity.description).replace(normalise(entity.name), " ")
    rank = division[1] or division[2]
    stated = re.search(f"[{HAN}](?![{_NOT_A_NAME}])[{HAN}]{rank}|州{rank}", home)
    return bool(stated) and division[0][:-1] not in home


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
