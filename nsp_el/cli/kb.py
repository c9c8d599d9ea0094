"""`nsp-el kb`: build, change and look into a knowledge base."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import brief, print_json, print_table
from nsp_el.cli.options import encoding_option, json_option, open_kb, overwrite_option
from nsp_el.errors import InputError
from nsp_el.records.entity import Entity

if TYPE_CHECKING:
    from nsp_el.kb.store import KnowledgeBase

_FILE = click.Path(path_type=Path)
_CHILDREN_SHOWN = 40
own_kb = click.option("--kb", "path", type=_FILE, required=True, help="The KB file.")
any_kb = click.option("--kb", "path", type=_FILE, help="A KB file.  [default: the starter KB]")


def split_pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[Any, ...]:
    for value in values:
        if not all(value.partition("=")):
            raise click.BadParameter(f"expected {option.metavar}, found {value!r}.")
    return tuple(tuple(value.split("=", 1)) for value in values)


@click.group()
def kb() -> None:
    """Build, change and search a knowledge base."""


@kb.command()
@own_kb
@json_option
def create(path: Path, as_json: bool) -> None:
    """Make an empty KB. A file that exists is left as it is."""
    from nsp_el.kb.store import KnowledgeBase

    if path.expanduser().exists():
        raise InputError(f"{path} exists, and was left as it is. Choose another name for an empty KB.")
    KnowledgeBase(path, create=True).close()
    print_result({"path": str(path)}, f"Made the empty KB {path}.", as_json)


@kb.command("import")
@click.argument("source")
@own_kb
@click.option(
    "--format",
    help="Such as jsonl, csv, xlsx, names, duel, wikidata, moedict or cedict.  [default: told from SOURCE]",
)
@encoding_option
@click.option("--replace", is_flag=True, help="Overwrite entities whose ids the KB already has.")
@click.option(
    "--repeated-ids",
    type=click.Choice(["error", "skip", "merge"]),
    help="For ids that come again: list them and stop, keep the first, or join them.  [default: error]",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADER",
    callback=split_pairs,
    help="The column or JSON key that holds a field, such as name=公司简称. Repeat it for more.",
)
@click.option("--sheet", help="A workbook's sheet.  [default: the first with a header row]")
@click.option("--extracts", type=_FILE, help="Wikipedia extracts, to give Wikidata's items their summaries.")
@click.option("--type", "types", multiple=True, help="Keep only this type. Repeat it for more.")
@click.option("--min-popularity", type=float, help="Keep only entities at least this popular.")
@json_option
def import_(source: str, path: Path, as_json: bool, **options: Any) -> None:
    """Add all of SOURCE's entities, or none. A missing KB is created.

    SOURCE is a file, which may be compressed, - for stdin, or a WordNet folder.
    """
    from nsp_el.kb.importing import import_file

    count = import_file(source, path, progress=True, **options)
    print_result({"imported": count}, f"Imported {count_entities(count)} into {path}.", as_json)


@kb.command()
@click.argument("entity_id", metavar="ID")
@any_kb
@json_option
def show(entity_id: str, path: Path | None, as_json: bool) -> None:
    """Print one entity."""
    from nsp_el.kb.formats.native import to_record
    from nsp_el.kb.merges import with_merged

    with open_kb(path) as store:
        entity = require_entity(store, entity_id)
        if as_json:
            print_json(to_record(with_merged(entity, store.merged_into(entity.id))))
        else:
            print_table(("", ""), _shown(store, entity), show_header=False)


@kb.command()
@click.argument("query")
@any_kb
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True)
@json_option
def search(query: str, path: Path | None, limit: int, as_json: bool) -> None:
    """Find entities by name or alias: exact matches, then similar names."""
    from nsp_el.kb.formats.native import to_record

    with open_kb(path) as store:
        found = store.search(query, limit=limit)
    if as_json:
        print_json([to_record(entity) for entity in found])
    elif found:
        print_table(
            ("id", "name", "type", "popularity", "description"),
            (
                (e.id, e.name, e.type, f"{e.popularity:.10g}", brief(e.description or e.summary))
                for e in found
            ),
        )
    else:
        click.echo(f"No name is like {query!r}.", err=True)


@kb.command()
@any_kb
@click.option("--dangling", is_flag=True, help="List the relations that point to a missing id instead.")
@json_option
def stats(path: Path | None, dangling: bool, as_json: bool) -> None:
    """Count a KB's entities, names and types."""
    with open_kb(path) as store:
        if dangling:
            header, rows = ("id", "relation", "missing_id"), store.dangling_relations()
            if as_json:
                print_json([dict(zip(header, row, strict=True)) for row in rows])
            else:
                print_table(header, rows)
            return
        counts = store.stats()
    if as_json:
        print_json(counts)
        return
    types = [(f"type {name}", count) for name, count in counts.pop("types").items()]
    print_table(("", ""), [*counts.items(), *types], show_header=False)


@kb.command()
@click.argument("target", metavar="[OUTPUT]", required=False)
@any_kb
@click.option("--output", "-o", help="The same as OUTPUT.  [default: stdout]")
@click.option("--format", help="jsonl, csv, tsv or xlsx.  [default: told from OUTPUT, or else jsonl]")
@overwrite_option
def export(target: str | None, path: Path | None, output: str | None, **options: Any) -> None:
    """Write every entity to a file that `kb import` reads back."""
    from nsp_el.kb.exporting import export_file

    if target and output:
        raise click.UsageError("Give OUTPUT or --output, not both.")
    with open_kb(path) as store:
        count = export_file(store, target or output or "-", **options)
    click.echo(f"Exported {count_entities(count)}.", err=True)


def require_entity(store: "KnowledgeBase", entity_id: str) -> Entity:
    entity = store.get(entity_id)
    if entity is None:
        raise InputError(
            f"{store.path} has no entity with the id {entity_id!r}. `nsp-el kb search NAME` finds ids."
        )
    return entity


def related_ids(entity: Entity) -> list[tuple[str, str]]:
    return [pair for pair in (("parent", entity.parent), *entity.relations) if pair[1]]


def _shown(store: "KnowledgeBase", entity: Entity) -> list[tuple[str, str]]:
    def named(other_id: str) -> str:
        other = store.get(other_id)
        return f"{other.name} ({other_id})" if other else f"{other_id} (not in the KB)"

    children = [named(child.id) for child in store.children(entity.id, _CHILDREN_SHOWN + 1)]
    rows = [
        ("id", entity.id),
        ("former ids", " | ".join(one.id for one in store.merged_into(entity.id))),
        ("name", entity.name),
        ("aliases", " | ".join(entity.aliases)),
        *((field, getattr(entity, field)) for field in ("description", "summary", "type")),
        ("popularity", f"{entity.popularity:.10g}"),
        *entity.facts,
        *((relation, named(other_id)) for relation, other_id in related_ids(entity)),
        ("children", " | ".join(children[:_CHILDREN_SHOWN] + ["…"] * (len(children) > _CHILDREN_SHOWN))),
        *(("example", example) for example in entity.examples),
    ]
    return [row for row in rows if row[1]]


def count_entities(count: int) -> str:
    return "1 entity" if count == 1 else f"{count:,} entities"


def print_result(record: dict[str, Any], message: str, as_json: bool) -> None:
    if as_json:
        print_json(record)
    else:
        click.echo(message, err=True)
