"""The pairs of entities that are worth comparing, with the signals that say whether each is one thing."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from nsp_el.checking.details import Details, are_kept_apart, codes_of, types_differ
from nsp_el.checking.signals import (
    SAME_CODE,
    Signals,
    bounded,
    legal_names_differ,
    of_one_name,
    of_similar_names,
)
from nsp_el.checking.similar_names import Candidates, similar_names
from nsp_el.errors import KnowledgeBaseError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.maths import logit
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise

_SAMPLE = 20_000  # entities, whose descriptions tell which words are common
_NEIGHBOURS = 20  # of the entities that share a name or a code, each is compared with so many
_NEGLIGIBLE = 0.01  # a probability by spelling


@dataclass(frozen=True, slots=True)
class Pair:
    """`entity` and `other` were brought together by `name` and `other_name`, or by a code.

    `is_apart` means that their records rule out that they are one thing.
    """

    entity: Entity
    other: Entity
    name: str
    other_name: str
    signals: Signals
    is_apart: bool


Choice = list[Pair]  # one entity, by one of its names or codes, with each that it may be


class Pairs:
    """Holds the KB's names and codes in memory, and reads entities as it needs them."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._read = kb, functools.lru_cache(maxsize=1 << 12)(kb.get)
        self._named: dict[str, list[str]] = defaultdict(list)
        self._coded: dict[str, list[str]] = defaultdict(list)
        for entity in kb:
            for key in filter(None, _keys(entity)):
                self._named[key].append(entity.id)
            for name, codes in codes_of(entity).items():
                for code in sorted(codes):
                    self._coded[f"{name} {code}"].append(entity.id)
        self._details = Details(islice(kb, 0, None, 1 + len(kb) // _SAMPLE))

    def choices(self, *, progress: bool = False) -> Iterator[Choice]:
        """The surest kinds come first, so that what is known to be one thing is no rival to itself later."""
        yield from self._by_code()
        yield from self._by_name()
        yield from self._by_similar_name(progress)

    def _by_code(self) -> Iterator[Choice]:
        for code, ids in self._coded.items():
            if len(ids) <= _NEIGHBOURS:  # a code that a crowd has is a stand-in, such as 999999
                for entity, others in self._neighbours(ids):
                    yield [self._pair(entity, other, code, code, {SAME_CODE: 1.0}) for other in others]

    def _by_name(self) -> Iterator[Choice]:
        for key, ids in self._named.items():
            for entity, others in self._neighbours(ids, key):
                yield [self._namesakes(entity, other, key, len(others)) for other in others]

    def _namesakes(self, entity: Entity, other: Entity, key: str, rivals: int) -> Pair:
        name, other_name = _spelling(entity, key), _spelling(other, key)
        signals = of_one_name(entity, name, other, other_name) | {"share": -math.log(rivals)}
        pair = self._pair(entity, other, name, other_name, signals)
        if not pair.is_apart:  # a KB lists namesakes on purpose, and then describes them to tell them apart
            signals["namesakes differ"] = signals["details differ"]
        return pair

    def _by_similar_name(self, progress: bool) -> Iterator[Choice]:
        for batch in similar_names(self._named, progress=progress):
            choices = [choice for key, found in batch for choice in self._similar(key, found)]
            pairs = [pair for choice in choices for pair in choice]
            asked = [(normalise(one.name), normalise(one.other_name), _type_of(one)) for one in pairs]
            for pair, signals in zip(pairs, of_similar_names(asked, self._kb.names), strict=True):
                pair.signals.update(signals)
            yield from choices

    def _similar(self, key: str, found: Candidates) -> Iterator[Choice]:
        """An entity's own longer name is not listed, but keeps its share of the probability."""
        listed = sum(one.score for one in found)
        likely = {one.entity_id: one.score / listed for one in found if one.score >= _NEGLIGIBLE}
        for entity in map(self._entity, self._named[key][:_NEIGHBOURS] if likely else ()):
            choice, name = [], _spelling(entity, key)
            for other_key, share in likely.items():
                ids = [] if other_key in _keys(entity) else self._named[other_key]
                for other in map(self._entity, ids[:_NEIGHBOURS]):
                    if key in _keys(other):  # they were compared by that name
                        continue
                    other_name = _spelling(other, other_key)
                    are_legal = all(parts_of(one).legal_form for one in (key, other_key))
                    signals = {
                        "legal names differ": not are_legal and legal_names_differ(entity, other),
                        "matcher": bounded(logit(listed)),
                        "share": math.log(share / len(ids)),
                        "by an alias": name != entity.name or other_name != other.name,
                    }
                    choice.append(self._pair(entity, other, name, other_name, signals))
            if choice := [pair for pair in choice if not pair.is_apart]:
                yield choice

    def _neighbours(self, ids: Sequence[str], key: str = "") -> Iterator[tuple[Entity, list[Entity]]]:
        """Each entity with those before it, or in a crowd with the first and the nearest before it.

        Those that are called `key` come first, and then those that say most, among which the others choose.
        """

        def order(one: Entity) -> tuple[object, ...]:
            is_called = normalise(one.name) == key
            return (
                is_called,
                bool(codes_of(one)),
                one.parent,
                one.description,
                one.summary,
                one.facts,
                one.type,
            )

        entities = sorted(map(self._entity, ids), key=order, reverse=True) if len(ids) > 1 else []
        for at, entity in enumerate(entities[1:], 1):
            yield entity, [entities[0], *entities[max(1, at - _NEIGHBOURS) : at]]

    def _pair(self, one: Entity, other: Entity, name: str, other_name: str, signals: Signals) -> Pair:
        if not (is_apart := are_kept_apart(self._kb, one, other)):
            signals["details agree"], signals["details differ"] = self._details.compare(one, other)
            signals["types differ"] = types_differ(one, other)
        return Pair(one, other, name, other_name, signals, is_apart)

    def _entity(self, entity_id: str) -> Entity:
        if not (entity := self._read(entity_id)):
            raise KnowledgeBaseError(f"{self._kb.path} was changed meanwhile. Check it when that is done.")
        return entity


@functools.lru_cache(maxsize=1 << 12)
def _keys(entity: Entity) -> dict[str, str]:
    """Each normalised name with its first spelling."""
    keys: dict[str, str] = {}
    for name in (entity.name, *entity.aliases):
        keys.setdefault(normalise(name), name)
    return keys


def _spelling(entity: Entity, key: str) -> str:
    return _keys(entity).get(key, key)


def _type_of(pair: Pair) -> str:
    return (pair.other.type or pair.entity.type).partition("|")[0].capitalize()
