"""Candidates for a name: exact matches, or failing those, the same name written another way."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace

from nsp_el.errors import InputError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.records.entity import Match as Match
from nsp_el.retrieval.likeness import Likeness, similarity_to
from nsp_el.retrieval.short_forms import may_be_short, short_form
from nsp_el.retrieval.slips import SHORTEST, slip
from nsp_el.retrieval.variants import cores_to_try, rival_of_exact, variant
from nsp_el.retrieval.words import is_organisation
from nsp_el.text.name_parts import code_of, parts_of
from nsp_el.text.normalise import letters_of, normalise

_POSSIBLY = 0.7  # the least similarity that is returned
_PROBABLY = 0.85
_SURELY = 0.95
_BEHIND = 0.15  # A guess this far behind the best one is dropped.
_FEW = 4  # A shortened name that fits more entities than this means none of them in particular.
_HOLDING = 150  # keys that are looked at for a short form
_CLOSEST = 12  # keys that are looked at for a slip
_LONGEST = 256  # characters; a longer text is retrieved only by an exact match


@dataclass(frozen=True, slots=True)
class Retriever:
    """Finds the entities of `kb` that a name may mean, closest first and then most popular first.

    It gives at most `max_candidates`. Without `fuzzy`, it gives only exact matches of the normalised name.
    """

    kb: KnowledgeBase
    _: KW_ONLY
    max_candidates: int = 32
    fuzzy: bool = True

    def __post_init__(self) -> None:
        _check_limit("max_candidates", self.max_candidates)

    def retrieve(self, name: str, limit: int | None = None) -> list[Match]:
        """The matches for `name`. `limit` takes the place of `max_candidates`, to reach every namesake."""
        limit = self.max_candidates if limit is None else _check_limit("limit", limit)
        return _best(self._matches(normalise(name), limit))[:limit]

    def _matches(self, key: str, limit: int) -> list[Match]:
        names = self.kb.names
        exact = [_match(entity, key, 1.0) for entity in names.entities(key, limit)]
        if not self.fuzzy or not key or len(key) > _LONGEST or len(exact) == limit:
            return exact
        if exact:
            rivals = [other for _, other in names.with_core([letters_of(key)]) if other != key]
            return exact + self._judged(key, rivals, rival_of_exact, limit)
        found = self._judged(key, (other for _, other in names.with_core(cores_to_try(key))), variant, limit)
        if coded := self._by_code(key, found):
            return coded
        if any(match.similarity >= _SURELY for match in found):
            return found
        parts = parts_of(key)
        short = key if "·" in key else parts.stem
        searched = names.search(parts.stem + parts.branch, _CLOSEST) if len(parts.stem) >= SHORTEST else []
        closest = [other for other, _ in searched]
        if may_be_short(short) and not parts.branch and not parts.group:
            holding = names.holding(set(letters_of(short)), _HOLDING) or closest
            found += self._judged(key, holding, lambda _, other: short_form(short, other), limit)
        if len({match.entity.id for match in found if match.how != "suffix"}) > _FEW:
            found = [match for match in found if match.how == "suffix" or match.similarity > 0.9]
        loose = [match for match in found if match.how == "abbreviation" and match.similarity < _PROBABLY]
        if len({match.entity.id for match in loose}) > 1:  # 中国队 leaves out the word that tells teams apart
            found = [match for match in found if match not in loose]
        if not any(match.similarity >= _PROBABLY for match in found):
            found += self._judged(key, closest, variant if parts.branch else slip, limit)
        if found:
            least = max(match.similarity for match in found) - _BEHIND
            return [match for match in found if match.similarity >= least]
        if parts.branch:
            found = [
                replace(match, similarity=round(match.similarity - 0.12, 4), how="branch")
                for match in self._matches(parts.stem, limit)
                if match.similarity >= _PROBABLY and is_organisation(match.entity) is not False
            ]
        return found

    def _judged(
        self, key: str, others: Iterable[str], compare: Callable[[str, str], Likeness | None], limit: int
    ) -> list[Match]:
        alike = {other: likeness for other in dict.fromkeys(others) if (likeness := compare(key, other))}
        return [
            _match(entity, other, similarity, alike[other].how)
            for other, entities in self.kb.names.entities_of(alike, limit).items()
            for entity in entities
            if (similarity := round(similarity_to(entity, key, alike[other]), 4)) >= _POSSIBLY
        ]

    def _by_code(self, key: str, by_name: list[Match]) -> list[Match]:
        """An id may be a mere row number, so it counts alone only if it looks like a code."""
        if code := code_of(key):
            return [
                Match(entity, _POSSIBLY if entity.id == key and key.isdigit() else _SURELY, code, "code")
                for entity in (self.kb.names.coded(key) if len(code) > 3 else ())
                if entity.id.lower() != key or (len(key) > 5 and any(map(str.isdigit, key)))
            ]
        parts, named = parts_of(key), {match.entity.id for match in by_name}
        return [
            Match(entity, 0.99 if entity.id in named else _SURELY, code, "code")
            for code in parts.codes
            for entity in self.kb.names.coded(code, written=key)
            if entity.id in named or not set(parts.core).isdisjoint(normalise(entity.name))
        ]


def _match(entity: Entity, key: str, similarity: float, how: str = "") -> Match:
    name = entity.name
    if entity.aliases and name != key:
        name = next((other for other in (name, *entity.aliases) if normalise(other) == key), name)
    return Match(entity, similarity, name, how or ("name" if name == entity.name else "alias"))


def _best(matches: list[Match]) -> list[Match]:
    """Each entity's closest match, in order."""
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.similarity, -match.entity.popularity)):
        best.setdefault(match.entity.id, match)
    return list(best.values())


def _check_limit(argument: str, limit: int) -> int:
    if not isinstance(limit, int) or limit < 1:
        raise InputError(f"{argument} must be a whole number from 1, not {limit!r}.")
    return limit
