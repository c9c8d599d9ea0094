"""Reconciliation queries, answered by the matcher of names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.matcher import NameMatcher
from nsp_el.names.results import MATCH, MatchedName
from nsp_el.names.rows import NameRow, cell_text, row_of
from nsp_el.prompts.describing import short_description
from nsp_el.records.entity import Entity
from nsp_el.server.bodies import MAX_NAME
from nsp_el.server.service import named_type, type_names

ID_PROPERTY = "id"
_MOST_IDS = 100


class ReconciledCell(BaseModel):
    """A property's value that has been matched to an entity already."""

    id: str
    name: str = ""


Value = str | bool | int | float | ReconciledCell


class Property(BaseModel):
    pid: str
    v: Value | list[Value | None] | None = None  # one blank cell must not fail its whole batch

    @property
    def words(self) -> list[str]:
        values = self.v if isinstance(self.v, list) else [self.v]
        words = (
            self._word(value) if isinstance(value, ReconciledCell) else cell_text(value) for value in values
        )
        return [word.strip() for word in words if word.strip()]

    def _word(self, cell: ReconciledCell) -> str:
        return cell.id if self.pid == ID_PROPERTY else cell.name


class Query(BaseModel):
    query: str | int | float | None = None
    type: str | list[str] | None = None
    type_strict: str | None = None
    limit: int = Field(10, ge=1)
    properties: list[Property] = []

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.type] if isinstance(self.type, str) else self.type or ()))

    def row(self) -> NameRow:
        name = cell_text(self.query)
        cells: dict[str, list[str]] = {}
        for one in self.properties:
            cells.setdefault(one.pid, []).extend(one.words if one.pid != ID_PROPERTY else ())
        return row_of(name, cells, types=self.types, is_chosen=True)

    def admits(self, entity: Entity) -> bool:
        """The matcher has seen to "any". An entity with no type may be of all."""
        has = {name.casefold() for name in type_names(entity)}
        return self.type_strict != "all" or not has or all(name.casefold() in has for name in self.types)


def reconcile_all(matcher: NameMatcher, queries: Sequence[Query]) -> list[list[dict[str, Any]]]:
    """Each query's candidates, best first.

    OpenRefine selects the first type that it guesses, and sends it as one that an entity "should" have. The
    rest of a mixed column would be lost, so such a name is also matched with no type.
    """
    rows = [query.row() for query in queries]
    loose = [
        replace(row, types=()) if query.type_strict == "should" else row
        for query, row in zip(queries, rows, strict=True)
    ]
    found = matcher.match_rows([*rows, *loose])
    return [_result(matcher.kb, *each) for each in zip(queries, found, found[len(rows) :], strict=False)]


def summarise(entity: Entity) -> dict[str, str]:
    return {"id": entity.id, "name": entity.name, "description": short_description(entity)[:MAX_NAME]}


def _result(kb: KnowledgeBase, query: Query, typed: MatchedName, loose: MatchedName) -> list[dict[str, Any]]:
    ids = [word for one in query.properties if one.pid == ID_PROPERTY for word in one.words]
    if named := next(filter(None, map(kb.get, ids[:_MOST_IDS])), None):
        return [_candidate(named, 1.0, True)]
    if _is_known(typed):
        loose = typed
    candidates = {one.entity_id: one for one in (*loose.candidates, *typed.candidates)}
    # With two answers, one of the type and a closer one of another, a person has to choose.
    agreed = len({typed.entity_id, loose.entity_id} - {None}) == 1
    agreed |= _is_known(loose) and typed.outcome != MATCH  # A mere likeness does not unseat an exact name.
    matched = {one.entity_id for one in (typed, loose) if agreed and one.outcome == MATCH}
    result = []
    for one in sorted(candidates.values(), key=lambda one: -one.score):
        if (entity := kb.get(one.entity_id)) and query.admits(entity):
            features = [{"id": name, "value": value} for name, value in one.signals.items()]
            result.append({**_candidate(entity, one.score, entity.id in matched), "features": features})
    return result[: query.limit]


def _is_known(found: MatchedName) -> bool:
    return bool(found.entity_id) and found.candidates[0].matched_by in ("exact", "taught")


def _candidate(entity: Entity, chance: float, matched: bool) -> dict[str, Any]:
    types = [named_type(name) for name in type_names(entity)]
    return {**summarise(entity), "type": types, "score": round(100 * chance, 1), "match": matched}
