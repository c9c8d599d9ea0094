"""All that the KB says of an entity, laid out for comparing with a row's cells."""

import re
from dataclasses import dataclass

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.properties import PLACES, property_of
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import is_region
from nsp_el.text.normalise import HAN, normalise

# Two characters or a Latin word. Numbers and dates say nothing unless a fact has their column's header.
_PIECES = re.compile(f"(?=([{HAN}]{{2}}))|([a-z]{{3,}})")
_SUMMARY = 500  # characters
_MOST_RELATIONS, _MOST_ALIASES = 20, 200


@dataclass(frozen=True, slots=True)
class Dossier:
    """One normalised `text`, and the `facts` and relations by property. It lies in the `regions`."""

    text: str
    facts: dict[str, list[str]]
    regions: frozenset[str]
    is_placed: bool


class Dossiers:
    """Remembers the entities that it has read, so it serves one batch."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._dossiers: dict[str, Dossier] = {}
        self._lineages: dict[str, list[str]] = {}

    def of(self, entity: Entity) -> Dossier:
        if entity.id not in self._dossiers:
            self._dossiers[entity.id] = self.read(entity)
        return self._dossiers[entity.id]

    def read(self, entity: Entity) -> Dossier:
        """`of`, without remembering it."""
        related = ((relation, self._kb.get(id)) for relation, id in entity.relations[:_MOST_RELATIONS])
        types = [word for kind in entity.type.split("|") for word in (kind, DUEL_TYPES.get(kind)) if word]
        facts: dict[str, list[str]] = {}
        for predicate, value in (*entity.facts, *((relation, one.name) for relation, one in related if one)):
            facts.setdefault(property_of(predicate), []).append(normalise(value))
        values = [*self.lineage(entity), *(value for some in facts.values() for value in some)]
        names = (entity.name, *entity.aliases[:_MOST_ALIASES])
        prose = (*names, *types, entity.description, entity.summary[:_SUMMARY])
        return Dossier(
            "|".join([normalise("|".join(prose)), *values]),
            facts,
            frozenset(filter(is_region, self.lineage(entity))),
            bool(entity.parent) or not PLACES.isdisjoint(facts),
        )

    def lineage(self, entity: Entity) -> list[str]:
        """The normalised names of what the entity is part of, nearest first."""
        if entity.parent and entity.parent not in self._lineages:
            self._lineages[entity.parent] = [normalise(one.name) for one in self._kb.ancestors(entity.id)]
        return self._lineages.get(entity.parent, [])


def pieces_of(text: str) -> set[str]:
    return {pair or word for pair, word in _PIECES.findall(text)}
