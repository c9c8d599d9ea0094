"""Telling whether an id still means the entity that it did, so that what was learnt follows the entity."""

import logging
import threading
from collections.abc import Iterable, Mapping
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from nsp_el.cache import digest
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

logger = logging.getLogger(__name__)


class Identity(NamedTuple):
    """An entity's `name`, and a digest of the `details` that tell it from its namesakes."""

    name: str
    details: str

    @classmethod
    def of(cls, entity: Entity) -> "Identity":
        facts = sorted(f"{predicate}={value}" for predicate, value in entity.facts)
        return cls(entity.name, digest(entity.description, entity.summary, *facts)[:8])


Identities = Mapping[str, Identity]  # by id


class Learnt(Protocol):
    @property
    def entities(self) -> Identities: ...

    def entity_ids(self) -> set[str]: ...

    def renumbered(self, ids: Mapping[str, str]) -> Self: ...


Part = TypeVar("Part", bound=Learnt)


class Follower(Generic[Part]):
    """Keeps a part of a profile in step with a KB, which may be renumbered while it is in use."""

    def __init__(self, kb: KnowledgeBase, part: Part) -> None:
        self._kb, self._learnt, self._current = kb, part, part
        self._unidentified = part.entity_ids() - part.entities.keys()  # earlier formats kept only the ids
        self._moves: dict[str, str] = {}
        self._watch: Watch | None = None
        self._lock = threading.Lock()

    def current(self) -> Part:
        """The part with today's ids. It is the same object for as long as those stay the same."""
        with self._lock:
            has_ids = self._learnt.entities or self._unidentified
            if has_ids and (self._watch is None or self._watch.has_changed()):
                self._watch = Watch(self._kb.path)
                moves = _moves(self._kb, self._learnt.entities) | _merges(self._kb, self._unidentified)
                if moves != self._moves:
                    self._moves, self._current = moves, self._learnt.renumbered(moves)
                    _report(self._kb, self._learnt.entities, moves)
            return self._current

    def __reduce__(self) -> tuple[type[Self], tuple[KnowledgeBase, Part]]:
        return type(self), (self._kb, self._learnt)


def identify(kb: KnowledgeBase, ids: Iterable[str | None], earlier: Identities) -> dict[str, Identity]:
    """Each id's entity as the KB has it now. One that it lacks keeps its `earlier` identity."""
    found = {
        id: Identity.of(entity) if (entity := kb.get(id)) else earlier.get(id) for id in filter(None, ids)
    }
    return {id: identity for id, identity in sorted(found.items()) if identity}


def read_identities(saved: Mapping[str, Iterable[str]]) -> dict[str, Identity]:
    return {id: Identity(*map(str, pair)) for id, pair in saved.items()}


def _moves(kb: KnowledgeBase, entities: Identities) -> dict[str, str]:
    """The new id of each entity that no longer has its old one.

    An entity that is lost gets an id that nothing has, so its lessons wait for it and reach no other.
    """
    moves = {}
    namesakes: dict[str, dict[str, list[str]]] = {}  # a name's ids, by their details
    for id, was in entities.items():
        now = kb.get(id)
        if now and (Identity.of(now) == was or _was_merged(kb, was, now)):
            if now.id != id:
                moves[id] = now.id
            continue
        if was.name not in namesakes:
            namesakes[was.name] = {}
            for entity in kb.lookup(was.name):
                records = (entity, *kb.merged_into(entity.id))
                bearers = (one for one in records if normalise(one.name) == normalise(was.name))
                for details in {Identity.of(one).details for one in bearers}:
                    namesakes[was.name].setdefault(details, []).append(entity.id)
        twins = namesakes[was.name].get(was.details, [])
        if len(twins) == 1 and twins != [id]:
            moves[id] = twins[0]
        elif now and normalise(was.name) not in map(normalise, (now.name, *now.aliases)):
            moves[id] = f"{id}\t{was.name}\t{was.details}"
    return moves


def _merges(kb: KnowledgeBase, ids: Iterable[str]) -> dict[str, str]:
    return {id: kept for id in ids if (kept := kb.current_id(id)) != id} if kb.has_merges() else {}


def _was_merged(kb: KnowledgeBase, was: Identity, now: Entity) -> bool:
    """A merge changes an entity's details, so its names alone say that it is still the same."""
    records = kb.merged_into(now.id)
    names = (name for one in (now, *records) for name in (one.name, *one.aliases))
    return bool(records) and normalise(was.name) in map(normalise, names)


def _report(kb: KnowledgeBase, entities: Identities, moves: Mapping[str, str]) -> None:
    moves = {id: new for id, new in moves.items() if new != kb.current_id(id)}  # a merge is no surprise
    for ids, outcome in (
        (
            [id for id, new in moves.items() if new in kb],
            "What it learnt follows the entities to their new ids.",
        ),
        (
            [id for id, new in moves.items() if new not in kb],
            "What it learnt of those is not used. If an entity was renamed, add its old name as an alias.",
        ),
    ):
        if ids:
            logger.warning(
                "Ids in the profile that no longer name the same entity in %s: %s, such as %r, once %s. %s",
                *(kb.path.name, f"{len(ids):,}", ids[0].partition("\t")[0], entities[ids[0]].name, outcome),
            )
