"""What every route shares."""

import math
import time
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from nsp_el.cache import digest
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.kb.starter import StarterKnowledgeBase
from nsp_el.linking.linker import Linker
from nsp_el.records.entity import Entity
from nsp_el.server.answers import entity_record
from nsp_el.server.batching import Batcher
from nsp_el.server.settings import Access, Limits

_STATS_SECONDS = 30
_CHILDREN = 200


class Service:
    def __init__(self, linker: Linker, limits: Limits, access: Access, types: Iterable[str]) -> None:
        self.linker, self.kb, self.limits, self.access = linker, linker.kb, limits, access
        is_starter = isinstance(self.kb, StarterKnowledgeBase)
        self.kb_name = "starter KB" if is_starter else self.kb.path.name
        self.kb_key = "starter" if is_starter else digest(bytes(self.kb.path.resolve()))
        self.types = tuple(types)
        self.batcher = Batcher(limits.queue)
        self._stats: dict[str, Any] = {}
        self._counted_at = -math.inf

    def stats(self) -> dict[str, Any]:
        """Counting reads the whole KB, which is too much for each key that a person types."""
        if time.monotonic() - self._counted_at > _STATS_SECONDS:
            self._stats, self._counted_at = self.kb.stats(), time.monotonic()
        return self._stats

    def entity(self, entity_id: str) -> Entity:
        if (entity := self.kb.get(entity_id)) is None:
            raise HTTPException(404, f"The KB has no entity with the id {entity_id!r:.80}.")
        return entity

    def describe(self, entity_id: str) -> dict[str, Any]:
        """An `EntityAnswer`."""
        entity = self.entity(entity_id)
        children = self.kb.children(entity_id, _CHILDREN + 1)
        relatives = map(self.kb.get, [entity.parent, *(other for _, other in entity.relations)])
        return entity_record(
            entity,
            children=[child.id for child in children[:_CHILDREN]],
            more_children=len(children) > _CHILDREN,
            names={one.id: one.name for one in (*relatives, *children[:_CHILDREN]) if one},
        )

    def search(self, query: str, limit: int) -> list[Entity]:
        """By name, and then by id."""
        found, by_id = self.kb.search(query, limit), self.kb.get(query.strip())
        if by_id is None or by_id in found:
            return found
        return [*found[: limit - 1], by_id]


def type_names(entity: Entity) -> list[str]:
    return [name for name in entity.type.split("|") if name]


def named_type(name: str) -> dict[str, str]:
    return {"id": name, "name": f"{name} {DUEL_TYPES.get(name, '')}".strip()}


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
