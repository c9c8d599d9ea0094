"""The entities that a candidate is related to, looked up once for a batch of texts."""

from functools import cache

from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import place_parts
from nsp_el.text.normalise import normalise

# How much a relative that the text names speaks for an entity. Each step further up counts this much again.
_STEP_UP = 0.6
_RELATION, _CHILD, _SIBLING = 0.7, 0.7, 0.5
_MOST = 64  # of each kind. A parent with more children than this makes them no neighbours.

Names = tuple[str, ...]


class Relatives:
    """It remembers what it read, so it must not outlive a batch: the KB may change."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb
        self.ancestors, self.get = cache(self._ancestors), cache(kb.get)
        self.line, self.circle = cache(self._line), cache(self._circle)
        self._children = cache(lambda entity_id: kb.children(entity_id, _MOST + 1))

    def named(self, entity: Entity) -> list[tuple[str, str]]:
        """(relation, name) pairs, where the relation "" is to one of the two nearest ancestors."""
        above = [("", one.name) for one in self.ancestors(entity.parent, entity.id)[:2]]
        targets = [(relation, self.get(target)) for relation, target in entity.relations[:_MOST]]
        return above + [(relation, target.name) for relation, target in targets if target]

    def _ancestors(self, parent: str, own_id: str) -> list[Entity]:
        first = self.get(parent) if parent else None
        chain = [first, *self.kb.ancestors(parent)] if first else []
        return [one for one in chain if one.id != own_id]

    def _line(self, parent: str, own_id: str) -> list[tuple[Names, float]]:
        """Each ancestor's names, with how much it counts."""
        return [(names_of(one), _STEP_UP**steps) for steps, one in enumerate(self.ancestors(parent, own_id))]

    def _circle(self, own_id: str, *, contested: bool) -> list[tuple[Names, float]]:
        """The same for other relatives. Neighbours are sought only when there are namesakes to tell apart."""
        if not (entity := self.get(own_id)):  # a caller's retriever may have entities of its own
            return []
        others = [(self.get(target), _RELATION) for _, target in entity.relations[:_MOST]]
        if contested:
            others += [(one, _CHILD) for _, one in self.kb.referrers(own_id, _MOST)]
            if entity.parent and len(children := self._children(entity.parent)) <= _MOST:
                others += [(one, _SIBLING) for one in children if one.id not in (own_id, entity.parent)]
        return [(names_of(one), strength) for one, strength in others if one]


def names_of(entity: Entity) -> Names:
    """Normalised, and with a place's short name. One character would be found everywhere."""
    keys = [normalise(name) for name in (entity.name, *entity.aliases)]
    return tuple({key for key in (*keys, place_parts(keys[0])[0]) if len(key) > 1})
