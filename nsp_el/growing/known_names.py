"""Names that the starter KB has for one thing, such as 普京 and 普丁, which no likeness would join."""

from collections import defaultdict
from collections.abc import Sequence

from nsp_el.growing.common_words import is_generic
from nsp_el.growing.groups import NameGroup, settle
from nsp_el.growing.statements import BODIES, PERSON, PLACE
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.text.introductions import regions_in
from nsp_el.text.normalise import normalise


def join_known_names(groups: Sequence[NameGroup]) -> None:
    """Join the `groups`, which are longest first, that the starter KB has as one entity of their kind."""
    bearers: dict[Entity, list[NameGroup]] = defaultdict(list)
    with KnowledgeBase.starter() as starter:
        known = starter.names.existing([key for group in groups for key in group.keys])
        for group in groups:
            found = {one for key in group.keys if key in known for one in starter.names.entities(key, None)}
            if len(fitting := [one for one in found if _is_of_its_kind(one, group)]) == 1:
                bearers[fitting[0]].append(group)
    for entity, (full, *shorts) in bearers.items():
        is_regional = any(regions_in(normalise(name)) for name in (entity.name, *entity.aliases))
        for short in shorts:
            # The starter's 央行 is China's. A text's may be another country's.
            is_local = is_regional and short.is_body and is_generic(short.key)
            settle(short, dict.fromkeys(full.texts, full), elsewhere=None if is_local else full)


def _is_of_its_kind(entity: Entity, group: NameGroup) -> bool:
    kinds = (PERSON,) if group.is_person else (PLACE,) if group.is_place else BODIES if group.is_body else ()
    return not set(entity.type.split("|")).isdisjoint(kinds)
