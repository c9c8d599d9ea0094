"""One thing that a mention can mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nsp_el.text.normalise import normalise


@dataclass(frozen=True, slots=True)
class Entity:
    """One thing in a KB, with a unique `id`, a `name` and other names in `aliases`.

    `description` is a short sense label, `summary` a longer text, and `facts` are (predicate, value) pairs.
    `popularity` favours it over its namesakes, and may be in any unit.
    `type` holds one type name, or several joined by `|`. `parent` is the id of the entity that this one is
    part of, and `relations` are other (relation, entity id) pairs. `examples` are sentences that use one of
    its names in this sense.
    """

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    summary: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    type: str = ""
    popularity: float = 0.0
    parent: str = ""
    relations: tuple[tuple[str, str], ...] = ()
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Match:
    """An `entity` that was retrieved for a name.

    `similarity` is 1.0 for an exact match of the normalised name, and less for any other. `name` is the
    entity's name or alias that matched, and `how` says in a word or two in what way.
    """

    entity: Entity
    similarity: float
    name: str = field(default="", compare=False)
    how: str = field(default="", compare=False)


def spelt_otherwise(name: str, entities: Sequence[Entity]) -> list[bool]:
    """Which of the `entities` have `name` only once it is normalised, while another has it as it is written.

    台燿 and 台耀 have one key, and are two companies.
    """
    has_it = [name == entity.name or name in entity.aliases for entity in entities]
    if all(has_it) or not any(has_it):
        return [False] * len(entities)
    key = normalise(name)
    return [
        not has and key in map(normalise, (entity.name, *entity.aliases))
        for entity, has in zip(entities, has_it, strict=True)
    ]
