"""The fields of several records of one thing, joined into one record."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from nsp_el.records.entity import Entity

Lookup = Callable[[str], Entity | None]


def joined(kept: Entity, others: Sequence[Entity], get: Lookup) -> Entity:
    """Give `kept` all that the `others` have. Doing so a second time changes nothing.

    A second parent becomes a relation named "parent". A relation between two of them would point at the
    result itself, so it becomes a fact that holds the other's name. `get` reads the entities above them.
    """
    every = (kept, *others)
    names = {one.id: one.name for one in every}
    entity = replace(kept, relations=())
    for one in every:
        inner = [pair for pair in one.relations if pair[1] in names and pair[1] != one.id]
        facts = (*one.facts, *((relation, names[target]) for relation, target in inner))
        outer = (pair for pair in one.relations if pair not in inner)
        relations = tuple((relation, kept.id if target == one.id else target) for relation, target in outer)
        entity = replace(
            with_lists_of(entity, replace(one, facts=facts, relations=relations)),
            description=_both(entity.description, one.description, "；"),
            summary=_both(entity.summary, one.summary, "\n"),
        )
    parents = [id for id in dict.fromkeys(one.parent for one in every) if id and id not in names]
    parent = next((id for id in parents if not _lies_under(id, names, get)), "")
    more = (("parent", id) for id in parents if id != parent)
    return replace(entity, parent=parent, relations=tuple(dict.fromkeys((*entity.relations, *more))))


def with_lists_of(first: Entity, other: Entity) -> Entity:
    """Give `first` the other's names, types, facts, relations and examples, and the higher popularity."""
    return replace(
        with_names(first, (other.name, *other.aliases)),
        type="|".join(dict.fromkeys(filter(None, f"{first.type}|{other.type}".split("|")))),
        popularity=max(first.popularity, other.popularity),
        facts=tuple(dict.fromkeys((*first.facts, *other.facts))),
        relations=tuple(dict.fromkeys((*first.relations, *other.relations))),
        examples=tuple(dict.fromkeys((*first.examples, *other.examples))),
    )


def with_names(entity: Entity, names: Iterable[str]) -> Entity:
    """Add as aliases those of `names` that the entity lacks."""
    new = (name for name in dict.fromkeys(names) if name != entity.name and name not in entity.aliases)
    return replace(entity, aliases=(*entity.aliases, *new))


def still_in(entity: Entity, record: Entity) -> Entity:
    """The part of a `record` that `entity` still has, so without what a person has since taken away."""
    names, types = (entity.name, *entity.aliases), entity.type.split("|")
    parents = (entity.parent, *(target for relation, target in entity.relations if relation == "parent"))
    return replace(
        record,
        name=record.name if record.name in names else entity.name,
        aliases=tuple(alias for alias in record.aliases if alias in names),
        description=record.description if record.description in entity.description else "",
        summary=record.summary if record.summary in entity.summary else "",
        facts=tuple(fact for fact in record.facts if fact in entity.facts),
        type="|".join(kind for kind in record.type.split("|") if kind in types),
        popularity=min(record.popularity, entity.popularity),
        parent=record.parent if record.parent in parents else "",
        relations=tuple(
            pair for pair in record.relations if pair in entity.relations or pair[1] == entity.id
        ),
        examples=tuple(example for example in record.examples if example in entity.examples),
    )


def _both(text: str, other: str, separator: str) -> str:
    if other in text:
        return text
    return other if text in other else f"{text}{separator}{other}"


def _lies_under(entity_id: str, ids: Collection[str], get: Lookup) -> bool:
    """Whether one of `ids` is above the entity. As their parent, it would then close a cycle."""
    seen = set()
    while entity_id not in seen and (entity := get(entity_id)):
        if entity.id in ids or entity.parent in ids:
            return True
        seen.add(entity_id)
        entity_id = entity.parent
    return False
