"""`nsp-el kb add`, `change` and `remove`: one entity at a time."""

from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.kb import (
    count_entities,
    kb,
    own_kb,
    print_result,
    related_ids,
    require_entity,
    split_pairs,
)
from nsp_el.cli.options import combine, json_option, open_kb
from nsp_el.errors import InputError
from nsp_el.records.entity import Entity

if TYPE_CHECKING:
    from nsp_el.kb.store import KnowledgeBase

_REMOVALS = {
    "aliases": "remove_alias",
    "facts": "remove_fact",
    "relations": "remove_relation",
    "examples": "remove_example",
}
field_options = combine(
    click.option("--alias", "aliases", multiple=True, help="Another name. Repeat it for more."),
    click.option("--description", help="A short label that tells this entity from its namesakes."),
    click.option("--summary", help="A longer text."),
    click.option(
        "--fact",
        "facts",
        multiple=True,
        metavar="PREDICATE=VALUE",
        callback=split_pairs,
        help="A fact. Repeat it for more.",
    ),
    click.option("--type", help="A type such as Person, or several joined by |."),
    click.option("--popularity", type=float, help="Larger is better known."),
    click.option("--parent", metavar="ID", help="The entity that this one is part of; empty for none."),
    click.option(
        "--relation",
        "relations",
        multiple=True,
        metavar="RELATION=ID",
        callback=split_pairs,
        help="A relation to another entity. Repeat it for more.",
    ),
    click.option("--example", "examples", multiple=True, help="A sentence that uses it. Repeat it for more."),
)


@kb.command()
@own_kb
@click.option("--id", required=True, help="An id of your choice.")
@click.option("--name", required=True, help="The entity's main name.")
@field_options
@click.option("--replace", is_flag=True, help="Overwrite the entity that has this id.")
@json_option
def add(path: Path, replace: bool, as_json: bool, **fields: Any) -> None:
    """Add one entity. A missing KB is created."""
    from nsp_el.kb.formats.native import to_record
    from nsp_el.kb.store import import_into

    entity = Entity(**_given(fields))
    where = f"{path}" if path.exists() else f"the new KB {path}"
    import_into(path, [(f"Entity {entity.name!r}", entity)], replace=replace)
    with open_kb(path) as store:
        _warn_of_missing(store, entity)
    print_result(to_record(entity), f"Added {entity.name} ({entity.id}) to {where}.", as_json)


@kb.command()
@click.argument("entity_id", metavar="ID")
@own_kb
@click.option("--name", help="The entity's main name.")
@field_options
@click.option("--remove-alias", multiple=True, help="An alias to take away.")
@click.option("--remove-fact", multiple=True, metavar="PREDICATE", help="A fact to take away.")
@click.option("--remove-relation", multiple=True, metavar="RELATION[=ID]", help="A relation to take away.")
@click.option("--remove-example", multiple=True, help="An example to take away.")
@json_option
def change(entity_id: str, path: Path, as_json: bool, **fields: Any) -> None:
    """Change some of an entity's fields. --alias, --fact, --relation and --example add to what it has."""
    from nsp_el.kb.formats.native import to_record
    from nsp_el.kb.store import import_into

    if not _given(fields):
        raise click.UsageError("Say what to change, such as --description TEXT.")
    with open_kb(path) as store:
        old = require_entity(store, entity_id)
        for field, option in _REMOVALS.items():
            kept = _without(old, field, fields.pop(option))
            fields[field] = (*kept, *(item for item in dict.fromkeys(fields[field]) if item not in kept))
        entity = changed(old, **{key: value for key, value in fields.items() if value is not None})
        added = [alias for alias in entity.aliases if alias not in old.aliases]
        import_into(path, (), amend=lambda read: [(f"Entity {entity.name!r}", entity, added)])
        _warn_of_missing(store, entity)
    print_result(to_record(entity), f"Changed {entity.name} ({entity.id}).", as_json)


@kb.command()
@click.argument("entity_id", metavar="ID")
@own_kb
@json_option
def remove(entity_id: str, path: Path, as_json: bool) -> None:
    """Remove one entity. With --json its record is printed, which `kb import` can put back."""
    from nsp_el.kb.formats.native import to_record
    from nsp_el.kb.merges import with_merged

    with open_kb(path) as store:
        entity = with_merged(require_entity(store, entity_id), store.merged_into(entity_id))
        store.remove(entity_id)
        if referrers := {other.id: other for _, other in store.referrers(entity_id)}:
            first = next(iter(referrers.values()))
            click.echo(
                f"Its id is still named by {count_entities(len(referrers))}, such as {first.id}.", err=True
            )
    print_result(to_record(entity), f"Removed {entity.name} ({entity.id}).", as_json)


def _without(entity: Entity, field: str, unwanted: tuple[str, ...]) -> list[Any]:
    """A pair goes by its first part, or by both with = between."""

    def names(item: Any) -> tuple[str, ...]:
        return (item,) if isinstance(item, str) else (item[0], "=".join(item))

    items = getattr(entity, field)
    for name in unwanted:
        if not any(name in names(item) for item in items):
            raise InputError(f"{entity.name} ({entity.id}) has no {name!r} to remove.")
    return [item for item in items if set(unwanted).isdisjoint(names(item))]


def _warn_of_missing(store: "KnowledgeBase", entity: Entity) -> None:
    for relation, other_id in related_ids(entity):
        if other_id not in store:
            click.echo(f"Its {relation} is {other_id!r}, and no entity has that id yet.", err=True)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, ())}
