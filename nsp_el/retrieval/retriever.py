"""Candidates for a mention: exact matches, or failing those, the same name written another way."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace

from nsp_el.errors import InputError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.judge import judge
from nsp_el.names.mentions import other_spellings
from nsp_el.records.entity import Entity
from nsp_el.records.entity import Match as Match
from nsp_el.retrieval.differences import difference
from nsp_el.text.name_parts import code_of, parts_of
from nsp_el.text.normalise import letters_of, normalise, read_table

_POSSIBLY, _PROBABLY, _SURELY, _BUT_FOR_PUNCTUATION = 0.7, 0.86, 0.95, 0.99  # similarities
_SPREAD = 2.0  # log-odds, for three quarters of the way from possibly to the top
_INITIALS = list(read_table("initials.tsv"))
_INITIAL = 0.88  # the most similarity that one character can have
_BRANCH = 0.12  # taken off the head office's similarity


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
        return self.retrieve_many([name], limit)[0]

    def retrieve_many(self, names: Iterable[str], limit: int | None = None) -> list[list[Match]]:
        """`retrieve` for each of `names`, with the same `limit`, in about half the time."""
        limit = self.max_candidates if limit is None else _check_limit("limit", limit)
        keys = list(map(normalise, names))
        found = {
            key: [_match(entity, key, 1.0) for entity in entities]
            for key, entities in self.kb.names.entities_of(keys, limit).items()
        }
        if self.fuzzy:
            unknown = [key for key, exact in found.items() if not exact and len(letters_of(key)) > 1]
            for key, exact in found.items():
                exact += self._rivals(key, limit) if exact else self._by_initial(key, limit)
            for key, spellings in zip(unknown, other_spellings(self.kb, unknown, limit), strict=True):
                similar = [
                    _match(entity, other, _similarity(log_odds), difference(key, other))
                    for entity, other, log_odds in spellings
                ]
                found[key] = self._by_code(key, similar) or similar or self._head_office(key, limit)
        return [_best(found[key])[:limit] for key in keys]

    def _rivals(self, key: str, limit: int) -> list[Match]:
        """Spellings that compete with an exact name, as the city 南京市 does with a song called 南京."""
        cored = () if key.isascii() else self.kb.names.with_core([letters_of(key)])
        others = [
            other
            for _, other in cored
            if other != key and not (parts_of(other).legal_form or parts_of(other).group)
        ]
        reached = [
            (one, other) for other, some in self.kb.names.entities_of(others, limit).items() for one in some
        ]
        verdicts = judge().log_odds((key, other, one.type) for one, other in reached) if reached else ()
        return [
            _match(entity, other, similarity, difference(key, other))
            for (entity, other), verdict in zip(reached, verdicts, strict=True)
            if (similarity := _similarity(verdict)) >= _PROBABLY
        ]

    def _by_initial(self, key: str, limit: int) -> list[Match]:
        """One character shares too little with any name to be judged, so a table says which it stands for."""
        return [
            replace(match, similarity=min(match.similarity, _INITIAL), how="abbreviation")
            for initials, names in (_INITIALS if len(key) == 1 else ())
            if key in initials
            for matches in self.retrieve_many(names.split(), limit)
            for match in matches
            if match.similarity >= _SURELY
        ]

    def _head_office(self, key: str, limit: int) -> list[Match]:
        """A text that names a branch is about its head office too, if the KB lacks the branch."""
        parts = parts_of(key)
        return [
            replace(match, similarity=round(match.similarity - _BRANCH, 4), how="branch")
            for match in (self.retrieve(parts.stem, limit) if parts.branch else ())
            if match.similarity - _BRANCH >= _POSSIBLY and match.entity.type not in ("Location", "Person")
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
            Match(entity, _BUT_FOR_PUNCTUATION if entity.id in named else _SURELY, code, "code")
            for code in parts.codes
            for entity in self.kb.names.coded(code, written=key)
            if entity.id in named or not set(parts.core).isdisjoint(normalise(entity.name))
        ]


def _similarity(log_odds: float) -> float:
    """Log-odds on the scale of `Match.similarity`."""
    return round(_POSSIBLY + (_BUT_FOR_PUNCTUATION - _POSSIBLY) * math.tanh(log_odds / _SPREAD), 2)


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
