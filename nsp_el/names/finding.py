"""Gather each name's candidates: by the name itself, by a code, by its parts, and by what was taught."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nsp_el.files.answer_columns import RUNNERS_UP
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.alignment import AS_DIGITS
from nsp_el.names.codes import by_code_alone, by_codes
from nsp_el.names.crowds import KEPT, Crowd
from nsp_el.names.dossiers import Dossiers
from nsp_el.names.evidence import claims_of, weigh_added_region, weigh_columns
from nsp_el.names.identifiers import Identifiers
from nsp_el.names.lessons import Lesson
from nsp_el.names.properties import PLACES
from nsp_el.names.rows import NameRow
from nsp_el.names.shortlist import Shortlist
from nsp_el.names.spelling import SPELLING_SIGNALS, compare
from nsp_el.names.teaching import Teacher
from nsp_el.records.entity import Entity, spelt_otherwise
from nsp_el.text.contrasts import numbers_of
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import letters_of, normalise

_LONGEST_NAME = 200  # characters; a longer cell is matched only exactly
_CLOSE = 0.6  # of the index's best score; spellings below it all but never win
_VARIANTS = 8
_HOPELESS = 6.0  # log-odds behind the best spelling, past which no entity is read
_SPELT_NUMBER = re.compile("[零〇一二三四五六七八九]{3,}")  # 三〇一医院 shares nothing rare with 301医院
_SPELT = slice(len(SPELLING_SIGNALS))

Reached = list[tuple[Entity, str]]  # each entity with the key that led to it


@dataclass(slots=True)
class _Search:
    """A name that the KB does not know as it stands. `others` were reached by a code or a lesson."""

    row: NameRow
    key: str
    keys: list[str]
    codes: dict[str, float] = field(default_factory=dict)
    neighbours: list[tuple[Lesson, float]] = field(default_factory=list)
    others: Reached = field(default_factory=list)
    spelt: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def variants(self) -> list[Lesson]:
        """The nearest taught names, which are compared as if they were aliases."""
        return [lesson for lesson, _ in self.neighbours if lesson.entity_id][:_VARIANTS]

    def spellings(self) -> Iterable[str]:
        return dict.fromkeys(
            [*self.keys, *(key for _, key in self.others), *(one.key for one in self.variants)]
        )

    def prune(self) -> None:
        keys = sorted(self.keys, key=lambda key: -self.scores[key])
        least = self.scores[keys[0]] - _HOPELESS if keys else 0
        self.keys = [key for at, key in enumerate(keys) if at <= RUNNERS_UP or self.scores[key] > least]


class Finder:
    """Remembers what it reads from the KB, so it serves one batch and the next sees any edit.

    A name gets up to `limit` spellings, and each of those up to `namesakes` entities.
    """

    def __init__(self, kb: KnowledgeBase, teacher: Teacher, ranking: Any, limit: int, namesakes: int) -> None:
        self._kb, self._teacher, self._ranking = kb, teacher, ranking
        self._limit, self._namesakes = limit, namesakes
        self._dossiers = Dossiers(kb)
        self._entities: dict[str, Entity | None] = {}

    def shortlists(self, rows: Sequence[NameRow], *, prune: bool = True) -> list[Shortlist]:
        """With `prune`, the entities of hopeless spellings are read only if other signals may save them."""
        keys = [normalise(row.name) for row in rows]
        exact = self._named([(row, [key]) for row, key in zip(rows, keys, strict=True)])
        cored = self._kb.names.with_each_core(core for key in keys for core in _cores(key))
        found = [self._look_up(*each, cored) for each in zip(rows, keys, exact, strict=True)]
        self._search([one for one in found if isinstance(one, _Search)])
        found = [self._add_others(one) if isinstance(one, _Search) else one for one in found]
        searches = [one for one in found if isinstance(one, _Search)]
        wanted = [(one, key) for one in searches for key in one.spellings()]
        values = compare([(one.key, key) for one, key in wanted], self._kb.names)
        scores = np.einsum("ps,s->p", values, self._ranking[_SPELT]).round(6).tolist()
        for (search, key), spelt, score in zip(wanted, values, scores, strict=True):
            search.spelt[key], search.scores[key] = spelt, score
        for search in searches:
            if prune and not (search.row.columns or search.neighbours):
                search.prune()
        read = map(self._read, searches, self._named([(one.row, one.keys) for one in searches]))
        shortlists = [next(read) if isinstance(one, _Search) else one for one in found]
        self._respell_within_parents(shortlists)
        for shortlist in shortlists:
            if shortlist.entities:
                weigh_columns(shortlist, self._dossiers)
                weigh_added_region(shortlist, self._dossiers)
                Identifiers(self._kb, self._dossiers, shortlist.row, shortlist.key).weigh(shortlist)
                shortlist["popularity"] = _popularity(shortlist.entities)
                if shortlist.key in self._teacher.by_key:
                    self._teacher.weigh_taught(shortlist)
        return shortlists

    def _look_up(
        self, row: NameRow, key: str, exact: Reached, by_core: dict[str, list[str]]
    ) -> Shortlist | _Search:
        lessons = self._teacher.by_key.get(key, ())
        known = [*exact, *self._taught_entities(lessons, row)]
        if not 0 < len(key) <= _LONGEST_NAME or self._may_be_right(known, row, key):
            return self._known(row, key, known)
        letters = letters_of(key)
        cored = sorted({other for core in _cores(key) for other in by_core[core]})
        # Punctuation is varied freely, but 1.5 is not 15.
        respelt = [one for one in cored if letters_of(one) == letters and numbers_of(one) == numbers_of(key)]
        if respelt and self._may_be_right(same := self._named([(row, respelt)])[0], row, key):
            return self._known(row, key, same)
        return _Search(row, key, cored[: self._limit])

    def _may_be_right(self, reached: Reached, row: NameRow, key: str) -> bool:
        """If not, the name is searched for like any other, since the KB may have its entity under another."""
        lessons = self._teacher.by_key.get(key, ())
        rejected = {id for lesson in lessons if not lesson.cells for id in lesson.rejected}
        rejected -= {lesson.entity_id for lesson in lessons}
        left = [entity for entity, _ in reached if entity.id not in rejected]
        if not left or any(lesson.cells for lesson in lessons):
            return bool(left)
        return not Identifiers(self._kb, self._dossiers, row, key).rule_out(left)

    def _search(self, searches: Sequence[_Search]) -> None:
        """Add the spellings that share parts with each name."""
        by_types: dict[Any, list[tuple[_Search, str]]] = defaultdict(list)
        for search in searches:
            # Among a thousand 人民医院, the row's city says which to look at.
            placed = [place + search.key for place in _places(search.row) if place not in search.key]
            in_digits = _SPELT_NUMBER.sub(lambda found: found[0].translate(AS_DIGITS), search.key)
            keys = dict.fromkeys([search.key, in_digits, *placed])
            by_types[search.row.admitted] += [(search, key) for key in keys]
        for types, asked in by_types.items():
            found = self._kb.names.search_many(
                [key for _, key in asked], self._limit, types=types, within=_CLOSE
            )
            for (search, _), hits in zip(asked, found, strict=True):
                search.keys = list(dict.fromkeys([*search.keys, *(key for key, _ in hits)]))

    def _add_others(self, search: _Search) -> Shortlist | _Search:
        row, key = search.row, search.key
        # 6204 may be the id of one entity and in the name of another.
        is_a_name = key in self._teacher.by_key or any(key in other for other in search.keys)
        if not is_a_name and (by_code := by_code_alone(self._kb, row, key)):
            return by_code
        coded = by_codes(self._kb, row, key)
        search.codes = {entity.id: value for entity, value in coded}
        search.neighbours = self._teacher.neighbours(key)
        search.others = [(entity, normalise(entity.name)) for entity, _ in coded]
        search.others += self._taught_entities([lesson for lesson, _ in search.neighbours], row)
        return search

    def _named(self, wanted: Sequence[tuple[NameRow, list[str]]]) -> list[Reached]:
        """The entities of each row's keys, in one query for each kind of row."""
        kinds = [
            (row.admitted, max(KEPT + 1, self._namesakes) if row.columns else self._namesakes)
            for row, _ in wanted
        ]
        keys = defaultdict(set)
        for kind, (_, some) in zip(kinds, wanted, strict=True):
            keys[kind].update(some)
        found = {
            kind: self._kb.names.entities_of(some, kind[1], types=kind[0]) for kind, some in keys.items()
        }
        named = [
            {key: found[kind][key] for key in some} for kind, (_, some) in zip(kinds, wanted, strict=True)
        ]
        crowded = defaultdict(list)
        for (row, _), entities in zip(wanted, named, strict=True):
            for key in entities:
                if row.columns and len(entities[key]) > KEPT:
                    crowded[key, row.admitted].append((row, entities))
        for (key, types), rows in crowded.items():  # one crowd at a time is in memory
            crowd = Crowd(self._kb.names.entities(key, None, types=types), self._dossiers)
            for row, entities in rows:
                entities[key] = crowd.narrow(row)
        return [[(entity, key) for key, some in entities.items() for entity in some] for entities in named]

    def _known(self, row: NameRow, key: str, reached: Reached) -> Shortlist:
        shortlist = Shortlist.blank(row, key, _each_once(reached))
        shortlist["known name"] = 1
        shortlist["variant spelling"] = spelt_otherwise(row.name.strip(), shortlist.entities)
        if row.columns and len(shortlist.entities) > 1:
            codes = {entity.id: value for entity, value in by_codes(self._kb, row, "")}
            shortlist["code"] = [codes.get(entity.id, 0) for entity in shortlist.entities]
        return shortlist

    def _taught_entities(self, lessons: Iterable[Lesson], row: NameRow) -> Reached:
        """A lesson whose entity has left the KB is passed over."""
        found = []
        for id, listed in dict.fromkeys((lesson.entity_id, lesson.listed) for lesson in lessons):
            if id is not None:
                if id not in self._entities:
                    self._entities[id] = self._kb.get(id)
                if (entity := self._entities[id]) and row.admits(entity):
                    found.append((entity, listed))
        return found

    def _read(self, search: _Search, named: Reached) -> Shortlist:
        scores = search.scores
        reached = _each_once(sorted([*named, *search.others], key=lambda pair: -scores[pair[1]]))
        shortlist = Shortlist.blank(search.row, search.key, reached)
        if not reached:
            return shortlist
        shortlist.values[:, _SPELT] = [search.spelt[key] for key in shortlist.keys]
        shortlist["inexact"] = 1
        if search.codes:
            shortlist["code"] = codes = np.array([search.codes.get(one.id, 0) for one in shortlist.entities])
            shortlist["code differs"] = (codes == 0) & bool(parts_of(search.key).codes)
        if self._teacher.by_key:
            self._teacher.weigh_similar(shortlist, search.neighbours)
            best = {
                one.entity_id: scores[one.key]
                for one in sorted(search.variants, key=lambda one: scores[one.key])
            }
            gains = [best.get(entity.id, -math.inf) - scores[key] for entity, key in reached]
            shortlist["spelt like a taught name"] = np.maximum(gains, 0)
        return shortlist

    def _respell_within_parents(self, shortlists: Sequence[Shortlist]) -> None:
        """To 长春朝阳区, the 朝阳区 in 长春市 is spelt with its parent, and the other is not."""
        places, pairs = [], []
        for shortlist in shortlists:
            for at, (entity, key) in enumerate(zip(shortlist.entities, shortlist.keys, strict=True)):
                if entity.parent and shortlist["inexact"][at]:
                    rest = shortlist.key.replace(place_parts(key)[0], "", 1)
                    above = [name for name in self._dossiers.lineage(entity) if place_parts(name)[0] in rest]
                    if above:
                        places.append((shortlist, at))
                        shortlist.with_parents[entity.id] = spelling = "".join([*reversed(above), key])
                        pairs.append((shortlist.key, spelling))
        for (shortlist, at), spelt in zip(places, compare(pairs, self._kb.names), strict=True):
            shortlist.values[at, _SPELT] = spelt


def _cores(key: str) -> tuple[str, ...]:
    return (letters_of(key), parts_of(key).core) if 0 < len(key) <= _LONGEST_NAME else ()


def _places(row: NameRow) -> list[str]:
    cells = (place_parts(normalise(claim.written)) for claim in claims_of(row, PLACES))
    return [place for place, suffix in cells if suffix or is_region(place)][:2]


def _each_once(reached: Reached) -> Reached:
    first: dict[str, tuple[Entity, str]] = {}
    for entity, key in reached:
        first.setdefault(entity.id, (entity, key))
    return list(first.values())


def _popularity(entities: Sequence[Entity]) -> list[float]:
    """Against the most popular, and never so far behind that popularity alone makes a match."""
    logs = [math.log1p(max(0.0, entity.popularity)) / 2 for entity in entities]
    most = max(logs)
    return [max(value - most, -1.5) for value in logs]
