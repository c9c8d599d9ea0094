"""What a KB's records say, apart from their names, about whether two entities are one thing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from nsp_el.duel_types import OTHER
from nsp_el.files.cells import is_placeholder
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.properties import is_identifier, property_of
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import code_of, on_other_exchanges
from nsp_el.text.normalise import HAN, letters_of, normalise

_PIECE = re.compile(f"(?=([{HAN}]{{2}}))|([^\\W_{HAN}]+)")  # two characters, or a word or number
_READ = 1000  # characters of a description
_LITTLE = 2.0  # rare pieces; so little in common, or so little difference, is half the evidence that it seems


class Details:
    """Compares descriptions, facts and relations. What many of the `sample` say counts for little."""

    def __init__(self, sample: Iterable[Entity]) -> None:
        self._counts: Counter[str] = Counter()
        self._size = 0
        for entity in sample:
            self._counts.update(_pieces(entity, entity))
            self._size += 1

    def compare(self, one: Entity, other: Entity) -> tuple[float, float]:
        """How much of the shorter record the longer has too, and how much it lacks, each from 0 to 1.

        So 歌手 does not differ from 著名歌手, and an entity with no details differs from none.
        """
        pieces, other_pieces = _pieces(one, other), _pieces(other, one)
        shared, least = self._weight(pieces & other_pieces), min(map(self._weight, (pieces, other_pieces)))
        return shared / (least + _LITTLE), (least - shared) / (least + _LITTLE)

    def _weight(self, pieces: set[str]) -> float:
        """1 for each piece that only one entity has, and near 0 for each that all have."""
        most = math.log(self._size + 2)
        return math.fsum(1 - math.log(self._counts[piece] or 1) / most for piece in pieces)


def can_be_told_apart(one: Entity, other: Entity) -> bool:
    """Whether a linker has anything to choose between two namesakes by."""
    return types_differ(one, other) or _told(one) != _told(other)


def are_kept_apart(kb: KnowledgeBase, one: Entity, other: Entity) -> bool:
    """Whether their parents or identifying codes differ, or one is related to the other."""
    if one.parent and other.parent and one.parent != other.parent:
        return True
    codes, other_codes = codes_of(one), codes_of(other)
    for name in codes.keys() & other_codes.keys():
        written = ("|".join(_stated(entity)[name]) for entity in (one, other))
        if codes[name].isdisjoint(other_codes[name]) or on_other_exchanges(*written):
            return True
    return _points_at(kb, one, other) or _points_at(kb, other, one)


def types_differ(one: Entity, other: Entity) -> bool:
    """Case does not count, and the type Other says nothing."""
    own, others = (set(entity.type.casefold().split("|")) - {"", OTHER.casefold()} for entity in (one, other))
    return bool(own and others) and own.isdisjoint(others)


def codes_of(entity: Entity) -> dict[str, set[str]]:
    """The values of the facts that only one thing can have, such as a stock code, by property."""
    codes = defaultdict(set)
    for name, values in _stated(entity).items():
        for part in re.split("[,;、|]", "|".join(values)) if is_identifier(name) else ():
            if code := code_of(part.strip()).lstrip("0"):
                codes[name].add(code)
    return dict(codes)


def _points_at(kb: KnowledgeBase, one: Entity, other: Entity) -> bool:
    if any(target == other.id for _, target in one.relations):
        return True
    return bool(one.parent) and one.parent != other.parent and other in kb.ancestors(one.id)


def _stated(entity: Entity) -> dict[str, set[str]]:
    stated = defaultdict(set)
    for predicate, value in (*entity.facts, *entity.relations):
        if not is_placeholder(str(value)):
            stated[property_of(str(predicate))].add(normalise(str(value)))
    return stated


def _told(entity: Entity) -> tuple[object, ...]:
    texts = (letters_of(normalise(text)) for text in (entity.description, entity.summary))
    return (*texts, _stated(entity), entity.parent, set(entity.examples))


def _pieces(entity: Entity, beside: Entity) -> set[str]:
    """Both entities' names are left out: a description repeats its own, and may well name a relative."""
    text = normalise(f"{entity.description} {entity.summary}"[:_READ])
    for name in sorted((entity.name, beside.name), key=len, reverse=True):
        text = text.replace(normalise(name) or " ", " ")
    pieces = {pair or word for pair, word in _PIECE.findall(text)} or set(letters_of(text))
    return pieces | {f"{name}={value}" for name, values in _stated(entity).items() for value in values}
