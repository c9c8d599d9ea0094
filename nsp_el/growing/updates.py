"""From a group of names to an entity, and how later texts change one without undoing a person's edits."""

from collections.abc import Sequence
from dataclasses import replace

from nsp_el.growing.groups import NameGroup
from nsp_el.records.entity import Entity


def entity_of(entity_id: str, group: NameGroup, earlier: Sequence[Entity] = ()) -> Entity:
    """The entity as the texts give it. It keeps the `earlier` name, unless a longer one has turned up.

    `earlier` is what they gave last time for this entity, and then for any that were merged into it.
    """
    names = group.names
    name = max(names, key=len) if earlier else names[0]
    if earlier and (name in _names(*earlier) or len(name) <= len(earlier[0].name)):
        name = earlier[0].name
    return Entity(
        entity_id,
        name,
        aliases=tuple(other for other in names if other != name),
        description=group.description,
        facts=group.facts,
        type=group.type,
        popularity=float(group.count),
        examples=tuple("".join(parts).strip("…") for parts in group.examples),
    )


def updated(stored: Entity, earlier: Sequence[Entity], found: Entity) -> Entity:
    """Make to the `stored` entity the changes between the `earlier` records and the one now `found`.

    A field that a person has changed stays as it is, and a name that they have removed does not come back.
    """
    last, offered, names = earlier[0], _names(*earlier), _names(found)
    changes = {
        field: getattr(found, field)
        for field in ("name", "description", "facts", "type", "examples")
        if getattr(stored, field) == getattr(last, field)
    }
    counts = [one.popularity for one in earlier]
    popularity = found.popularity if stored.popularity in (*counts, sum(counts)) else stored.popularity
    name = changes.get("name", stored.name)
    # 老周 is withdrawn once the texts have a second person whom it may mean.
    kept = [one for one in _names(stored) if one in names or one not in offered]
    aliases = dict.fromkeys([*kept, *(one for one in names if one not in offered)])
    aliases.pop(name, None)
    return replace(stored, **changes, aliases=tuple(aliases), popularity=popularity)


def _names(*entities: Entity) -> list[str]:
    return [name for entity in entities for name in (entity.name, *entity.aliases)]
