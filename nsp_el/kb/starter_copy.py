"""Copy the starter KB into a user's own, where their entities come first."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.kb.starter import read_source, starter_sources
from nsp_el.kb.store import KnowledgeBase, import_into
from nsp_el.records.entity import Entity

_PLACE_TYPES = {"Location", "Natural&Geography"}
# One list calls 宝马 a brand and another an organisation.
_ALIKE_TYPES = (_PLACE_TYPES, {"Organization", "Brand", "Website", "Software"})


@dataclasses.dataclass(frozen=True, slots=True)
class StarterCopy:
    """What `copy_starter` did with each starter entity.

    `added` counts the new ones, and `unchanged` those that the KB already had just so. `replaced` and `kept`
    are the ids under which the KB had something else, which was overwritten or left alone. `namesakes` are
    (starter id, own id) pairs: the first was left out, because the second seems to be the same thing.
    """

    added: int
    unchanged: int
    replaced: tuple[str, ...]
    kept: tuple[str, ...]
    namesakes: tuple[tuple[str, str], ...]


def copy_starter(
    kb_path: str | os.PathLike[str], *, places: bool = False, replace: bool = False, namesakes: bool = False
) -> StarterCopy:
    """Add the starter KB's entities to the KB at `kb_path`, all or none. A missing KB is created.

    `places` copies only countries, divisions, cities, landmarks and natural features. An entity whose id the
    KB already has is overwritten only with `replace`. One that shares a name with one of the KB's own
    entities, and is not plainly of another type, would take that entity's links, so it is copied only with
    `namesakes`. The children of an entity that is left out go to its parent.
    """
    wanted = {entity.id: entity for entity in _starter_entities(places)}
    stored: dict[str, Entity] = {}
    twins: dict[str, str] = {}
    strangers: set[str] = set()  # ids that the KB uses for something else
    if Path(kb_path).expanduser().exists():
        starter_ids = {entity.id for entity in _starter_entities(places=False)} if places else wanted.keys()
        with KnowledgeBase(kb_path, read_only=True) as kb:
            for entity in wanted.values():
                bearers = [other for name in (entity.name, *entity.aliases) for other in kb.lookup(name)]
                own = [other for other in bearers if other.id not in starter_ids and _alike(entity, other)]
                if old := kb.get(entity.id):
                    stored[entity.id] = old
                    if old not in bearers and not replace:
                        strangers.add(entity.id)
                elif own and not namesakes:
                    twins[entity.id] = own[0].id

    absent = twins.keys() | strangers
    copies = [_without(absent, entity, wanted) for entity in wanted.values() if entity.id not in twins]
    new = [entity for entity in copies if entity.id not in stored]
    differing = [entity for entity in copies if stored.get(entity.id, entity) != entity]
    written = new + differing if replace else new
    import_into(kb_path, ((f"The starter's {entity.name}", entity) for entity in written), replace=replace)
    ids = tuple(entity.id for entity in differing)
    return StarterCopy(
        added=len(new),
        unchanged=len(stored) - len(differing),
        replaced=ids if replace else (),
        kept=() if replace else ids,
        namesakes=tuple(twins.items()),
    )


def _starter_entities(places: bool) -> Iterator[Entity]:
    for source in starter_sources():
        for _, entity in read_source(source):
            # Outside the tables of places, a parent tells the Yangtze from a snowflake.
            is_place = source.name.startswith("places-") or (entity.type in _PLACE_TYPES and entity.parent)
            if is_place or not places:
                yield entity


def _alike(starter: Entity, own: Entity) -> bool:
    """A type that is not one of DuEL's says nothing either way."""
    known = DUEL_TYPES.keys() & own.type.split("|")
    alike = next((group for group in _ALIKE_TYPES if starter.type in group), {starter.type})
    return not known or not known.isdisjoint(alike)


def _without(absent: set[str], entity: Entity, wanted: Mapping[str, Entity]) -> Entity:
    """`entity`, pointing at none of the `absent` ids."""
    parent = entity.parent
    while parent in absent:
        parent = wanted[parent].parent
    relations = tuple(pair for pair in entity.relations if pair[1] not in absent)
    return dataclasses.replace(entity, parent=parent, relations=relations)
