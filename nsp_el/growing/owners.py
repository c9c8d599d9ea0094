"""Which groups of names are entities that a KB has or once had, and which are new."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import count

from nsp_el.growing.grouping import group_uses
from nsp_el.growing.groups import NameGroup, stem_of
from nsp_el.growing.namesakes import MOST_BEARERS
from nsp_el.growing.uses import NameUse
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.text.introductions import home_in, job_word
from nsp_el.text.normalise import normalise


def divide(
    uses: Sequence[NameUse], kb: KnowledgeBase, discovered: Mapping[str, Entity]
) -> tuple[dict[str, NameGroup], list[NameGroup]]:
    """The group of each entity that the `uses` name, by its id, and the groups of new things.

    `discovered` has the entities that earlier runs wrote. A use that has an entity's id keeps it.
    """
    current = {entity_id: kb.current_id(entity_id) for entity_id in {use.entity_id for use in uses}}
    for use in uses:
        use.entity_id = current[use.entity_id]
    ours = set(map(kb.current_id, discovered))
    owned: dict[str, NameGroup] = {}
    new = []
    for group in group_uses([*uses, *_uses_in_kb(uses, kb, discovered)]):
        owners, main = _owners_by_key(group), _main_owner(group, ours)
        for use in filter(lambda use: use.count, group.uses):
            if owner := use.entity_id or owners.get(use.key, main):
                owned.setdefault(owner, NameGroup([])).uses.append(use)
        if main:
            owned.setdefault(main, NameGroup([])).passing += group.passing
        else:
            group.uses = [use for use in group.uses if use.key not in owners]
            new.append(group)
    return {entity_id: group for entity_id, group in owned.items() if group}, new


def _uses_in_kb(
    uses: Sequence[NameUse], kb: KnowledgeBase, discovered: Mapping[str, Entity]
) -> Iterator[NameUse]:
    """A use with no mentions for each entity that a person gave one of the names, as if a text described it.

    A name that was not linked is then that entity's, unless its texts give it another job or home.
    """
    types = {use.key: use.types for use in uses if not use.entity_id}
    numbers = count(-1, -1)  # no text has a negative one
    for key in sorted(kb.names.known(list(types))):
        for entity in kb.lookup(key, MOST_BEARERS):
            records = filter(None, (discovered.get(one.id) for one in (entity, *kb.merged_into(entity.id))))
            if key not in (normalise(name) for one in records for name in (one.name, *one.aliases)):
                jobs = tuple(filter(job_word, re.split(r"\W", normalise(entity.description))))
                homes = tuple(filter(None, [home_in(entity.description)]))
                yield NameUse(key, next(numbers), {}, types[key], jobs, homes, entity_id=entity.id)


def _owners_by_key(group: NameGroup) -> dict[str, str]:
    counts = Counter((use.key, use.entity_id) for use in group.uses if use.entity_id)
    return dict(pair for pair, _ in reversed(counts.most_common()))


def _main_owner(group: NameGroup, ours: Container[str]) -> str:
    """The entity of the group's fullest name, or else of another that is surely the same thing's.

    The linker has already declined to give the fullest name to a listed entity that has only a part of it.
    """
    keys, stem = set(group.keys), stem_of(group.key)
    counts: Counter[tuple[bool, str]] = Counter()
    for use in filter(lambda use: use.entity_id, group.uses):
        if use.entity_id in ours or use.stands_for in keys or stem_of(use.key) == stem:
            counts[use.key == group.key, use.entity_id] += use.count
    return max(counts, key=lambda pair: (pair[0], counts[pair]), default=(False, ""))[1]
