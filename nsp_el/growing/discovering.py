"""Make a KB from texts alone, or add to one what its texts name and it lacks."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.files.inputs import read_texts
from nsp_el.files.outputs import OutputFile
from nsp_el.growing.groups import NameGroup
from nsp_el.growing.history import History
from nsp_el.growing.missing import SHEET_OUTPUTS, free_id, missing_names, wanted_groups, write_missing
from nsp_el.growing.owners import divide
from nsp_el.growing.reading import NewTexts
from nsp_el.growing.updates import entity_of, updated
from nsp_el.kb.merges import read_merged
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.writing import read_entity, write_entities
from nsp_el.records.entity import Entity
from nsp_el.records.results import Document

Texts = str | os.PathLike[str] | Iterable[str | Document]


@dataclass(frozen=True, slots=True)
class Discovery:
    """The entities that were `added`, commonest first, and the earlier ones that were `updated`.

    An entity's `popularity` is its number of mentions. `texts` counts the texts that were read, and
    `repeated` those that were passed over as read before.
    """

    added: tuple[Entity, ...]
    updated: tuple[Entity, ...]
    texts: int
    repeated: int


def discover_entities(
    texts: Texts,
    kb: KnowledgeBase | str | os.PathLike[str] | None = None,
    *,
    output: str | Path | None = None,
    overwrite: bool = False,
    min_count: int = 1,
    types: Iterable[str] = (),
    progress: bool = False,
    characters: int | None = None,
    **linker_options: Any,
) -> Discovery:
    """Group the names in `texts` into entities, and add to `kb` those that it lacks.

    Args:
        texts: A path, as for `read_texts`, or many texts, as for `Linker.link_many`.
        kb: A KB, or its path. A missing one is created.
        output: Write this sheet for review, as `write_missing` does, and leave `kb` as it is.
        overwrite: Replace `output` if it exists.
        min_count: Leave out a thing with fewer mentions than this, until later texts bring it more.
        types: Add only things of these types.
        progress: Show a bar on a terminal.
        characters: The length of all the texts, if you know it, so that the bar can tell the time left.
        linker_options: For the `Linker`, such as `model`, `scorer` or `profile`.
    """
    if not (kb or output):
        raise InputError(
            "Pass --kb FILE for the KB to make or extend, or --output for a sheet to review first."
        )
    path = kb.path if isinstance(kb, KnowledgeBase) else Path(kb).expanduser().absolute() if kb else None
    if output:
        inputs = [Path(one) for one in (path, texts) if isinstance(one, str | os.PathLike)]
        OutputFile(output, overwrite, inputs, SHEET_OUTPUTS)  # fail now, and not after the work
    elif isinstance(kb, KnowledgeBase) and kb.read_only:
        raise KnowledgeBaseError(f"{kb.path} is read-only. Pass a KB of your own, or the path for a new one.")
    elif path:
        _check_writable(path)
    with ExitStack() as stack:
        empty = Path(stack.enter_context(tempfile.TemporaryDirectory()), "empty.db")
        if path and path.exists():
            known, history = KnowledgeBase(path, read_only=True), History.read(path)
        else:
            known, history = KnowledgeBase(empty, create=True), History(path or empty)
        stack.enter_context(known)
        bar = tqdm(
            desc="Reading",
            total=characters,
            unit=" characters",
            unit_scale=True,
            disable=not progress or None,
        )
        with bar:
            reading = NewTexts(history, bar.update, saves=not output)
            reading.read(
                read_texts(Path(texts)) if isinstance(texts, str | os.PathLike) else texts,
                known,
                linker_options,
            )
            bar.set_description("Grouping")
            owned, new = divide(history.uses, known, history.entities)
        new = wanted_groups(new, min_count, types)
        changed: list[Entity] = []
        if output:
            rows = missing_names(new, known, taken=history.entities)
            write_missing(rows, output, overwrite=overwrite)
            added = [entity_of(row.id, group) for row, group in zip(rows, new, strict=True)]
        else:
            added, changed = _write(history, known, owned, new)
    return Discovery(tuple(added), tuple(changed), reading.texts, reading.repeated)


def _check_writable(path: Path) -> None:
    """The KB is written last, which is too late to find this out."""
    folder = path.resolve().parent
    if not folder.is_dir():
        raise KnowledgeBaseError(f"Cannot create {path}: the folder {folder} does not exist.")
    if not all(os.access(one, os.W_OK) for one in (folder, path) if one.exists()):
        raise KnowledgeBaseError(f"Cannot write {path}: it or its folder is read-only.")


def _write(
    history: History, kb: KnowledgeBase, owned: Mapping[str, NameGroup], new: Sequence[NameGroup]
) -> tuple[list[Entity], list[Entity]]:
    """Add the `new` groups, and update the entities that earlier runs wrote. No other entity is changed."""
    added: dict[str, Entity] = {}
    groups = dict(owned)
    for group in new:
        entity_id = free_id(group.names[0], kb, added, history.entities)
        added[entity_id], groups[entity_id] = entity_of(entity_id, group), group
    for entity_id, group in groups.items():
        for use in group.uses:
            use.entity_id = entity_id
    changed: list[Entity] = []

    def write(connection: sqlite3.Connection) -> list[Entity]:
        records = list(added.values())
        for entity_id, group in owned.items():
            if entity_id in history.entities and (stored := read_entity(connection, entity_id)):
                ids = [entity_id, *(one.id for one in read_merged(connection, entity_id))]
                earlier = [history.entities[one] for one in ids if one in history.entities]
                records.append(found := entity_of(entity_id, group, earlier))
                if (entity := updated(stored, earlier, found)) != stored:
                    changed.append(entity)
        for entities, is_stored in ((added.values(), False), (changed, True)):
            write_entities(connection, ((f"Entity {one.name!r}", one) for one in entities), is_stored)
        return records

    history.save(write)
    return list(added.values()), changed
