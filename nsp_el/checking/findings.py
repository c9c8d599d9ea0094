"""What is wrong in a KB."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nsp_el.checking.details import can_be_told_apart
from nsp_el.checking.duplicates import Groups
from nsp_el.checking.pairs import Choice, Pair, Pairs
from nsp_el.checking.signals import NAME_IS_ALIAS, SAME_CODE, SIMILAR_NAME
from nsp_el.errors import InputError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import letters_of, normalise
from nsp_el.text.person_names import is_full_name, is_title

DUPLICATE, NAMESAKES, ALIAS, DANGLING = KINDS = ("duplicate", "namesakes", "alias", "dangling")
MAX_NAMES = 1_000_000
_LIKELY = 0.5


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault in a KB. `pandas.DataFrame(findings)` has a column for each field.

    `kind` is "duplicate", "namesakes" (which nothing tells apart), "alias" (of one entity, and the name of
    the other) or "dangling" (a relation to the missing `other_id`, whose `other_name` is empty).
    `entity_id` and `name` are those of the entity to keep if the two are merged. `probability` is that they
    are one thing, and `reason` says what was found.
    """

    kind: str
    entity_id: str
    name: str
    other_id: str
    other_name: str
    probability: float
    reason: str


def check_kb(kb: KnowledgeBase, *, min_probability: float = _LIKELY, progress: bool = False) -> list[Finding]:
    """List what is wrong in a KB, by kind and likeliest first. Nothing is changed, and no model is loaded.

    Args:
        kb: A KB of up to a million names.
        min_probability: Leave out duplicates that are less likely than this. Other kinds are always listed.
        progress: Show a bar on a terminal.
    """
    if not isinstance(kb, KnowledgeBase):
        raise InputError(f"Expected a KnowledgeBase, not {kb!r:.60}. Use check_kb(KnowledgeBase(path)).")
    if not 0 < min_probability <= 1:
        raise InputError(f"min_probability must be over 0 and at most 1, not {min_probability!r}.")
    if (count := len(kb.names)) > MAX_NAMES:
        raise InputError(
            f"{kb.path} has {count:,} names, and a check can compare {MAX_NAMES:,}. "
            "Import a part of it into another KB, as with --type, and check that."
        )
    watch = Watch(kb.path)
    found = findings_in(Pairs(kb).choices(progress=progress), Groups(kb), min_probability)
    for entity_id, relation, missing_id in kb.dangling_relations():
        name = entity.name if (entity := kb.get(entity_id)) else ""
        reason = f"its {relation} is {missing_id}, and no entity has that id"
        found.append(Finding(DANGLING, entity_id, name, missing_id, "", 0.0, reason))
    watch.check()
    return sorted(found, key=lambda one: (KINDS.index(one.kind), -one.probability))


def findings_in(choices: Iterable[Choice], groups: Groups, min_probability: float = _LIKELY) -> list[Finding]:
    """One finding for a pair of entities, however many names bring them together: the first, or a surer."""
    found: dict[frozenset[str], Finding] = {}
    for choice in choices:
        for finding in _findings(choice, groups, min_probability):
            ids = frozenset((finding.entity_id, finding.other_id))
            if ids not in found or finding.probability > found[ids].probability:
                found[ids] = finding
    return list(found.values())


def _findings(choice: Choice, groups: Groups, min_probability: float) -> Iterator[Finding]:
    """Of the pairs in one group only the best is listed, so that a hundred twins do not take 5,000 rows."""
    scored = zip(choice, groups.probabilities(choice), strict=True)
    ranked = sorted(scored, key=lambda item: (-item[1], -groups.log_odds(item[0])))
    seen_groups, has_twin = set(), False
    for pair, probability in ranked:
        group = groups.group_id(pair.other)
        is_new = group not in seen_groups and group != groups.group_id(pair.entity)
        seen_groups.add(group)
        is_named_alike = not (SIMILAR_NAME in pair.signals or SAME_CODE in pair.signals)
        is_twin = (
            is_named_alike and pair.name == pair.other_name and not can_be_told_apart(pair.entity, pair.other)
        )
        if NAME_IS_ALIAS in pair.signals:
            yield _finding(ALIAS, pair, probability)
        elif is_twin and is_new and not has_twin:
            has_twin = True
            yield _finding(NAMESAKES, pair, probability)
        elif is_new and probability >= min_probability:
            yield _finding(DUPLICATE, pair, probability)
    if ranked[0][1] >= _LIKELY:
        groups.join(ranked[0][0])


def _finding(kind: str, pair: Pair, probability: float) -> Finding:
    kept, other = sorted((pair.other, pair.entity), key=_claim_to_stay, reverse=True)
    return Finding(kind, kept.id, kept.name, other.id, other.name, round(probability, 3), _reason(kind, pair))


def _claim_to_stay(entity: Entity) -> tuple[Any, ...]:
    """The more popular, or else the one with the fuller name, in its plainest spelling and with no title."""
    key = normalise(entity.name)
    has_title = any(is_full_name(key[:at]) and is_title(key[at:]) for at in (2, 3, 4))
    return entity.popularity, not has_title, len(letters_of(key)), -len(key), entity.name == key


def _reason(kind: str, pair: Pair) -> str:
    if kind == ALIAS:
        bearer = pair.entity if pair.name != pair.entity.name else pair.other
        return f"{pair.name} is an alias of {bearer.name}, and the other's name"
    if kind == NAMESAKES:
        return f"both are called {pair.name}, and nothing tells them apart"
    if SAME_CODE in pair.signals:
        return f"both have the {pair.name}"
    if pair.name == pair.other_name:
        return f"both are called {pair.name}"
    return f"{pair.name} may be {pair.other_name}"
