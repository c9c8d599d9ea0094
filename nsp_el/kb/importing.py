"""From a file of entities to a KB, with filters and progress."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.kb.formats import Found, NewAliases
from nsp_el.kb.formats.columns import Columns, check_columns
from nsp_el.kb.formats.frames import read_frame
from nsp_el.kb.formats.merging import REPEATED_IDS, Merger
from nsp_el.kb.formats.origin import Origin
from nsp_el.kb.formats.registry import choose_format
from nsp_el.kb.formats.scratch import ScratchMap
from nsp_el.kb.store import KnowledgeBase, import_into
from nsp_el.records.entity import Entity

logger = logging.getLogger(__name__)

_DANGLING_SHOWN = 10


def import_file(
    source: Any,
    kb_path: str | Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
    columns: Mapping[str, str] | Columns = (),
    sheet: str | None = None,
    extracts: str | Path | None = None,
    types: Collection[str] = (),
    min_popularity: float | None = None,
    progress: bool = False,
    repeated_ids: str | None = None,
) -> int:
    """Add every entity in `source` to the KB at `kb_path`, or none, and return how many were written.

    `source` is a path, or a pandas DataFrame, which is read as its CSV file would be. A missing KB is
    created. `format` is told from the source unless it is given, and `encoding` is the source's. `columns`
    maps fields to a table's headers or to JSON keys, and `sheet` chooses a workbook's sheet. `extracts` is a
    file of Wikipedia extracts, which give Wikidata's items their summaries.
    `types` and `min_popularity` choose which entities are kept. `progress` shows a bar on a terminal.

    `replace` overwrites entities whose ids the KB has. `repeated_ids` is "error", "skip" or "merge", for an
    id that comes twice or, without `replace`, that the KB has. What was left out, and any relation to a
    missing id, is logged as a warning.
    """
    from tqdm import tqdm  # slow to import, and the commands that only read a KB import this module

    if repeated_ids not in (None, *REPEATED_IDS):
        raise InputError(
            f"--repeated-ids {repeated_ids} is unknown. The choices are: {', '.join(REPEATED_IDS)}."
        )
    is_frame = hasattr(source, "itertuples")
    if is_frame and (format or sheet or extracts):
        raise InputError("format, sheet and extracts are for files. Leave them out for a DataFrame.")
    if not is_frame and not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a file's path or a pandas DataFrame, not {source!r:.60}.")
    pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
    check_columns(pairs)
    left_out: Counter[str] = Counter()
    with ExitStack() as stack:
        size = Path(source).stat().st_size if not is_frame and Path(source).is_file() else None
        bar = stack.enter_context(
            tqdm(desc="Importing", total=size, unit="B", unit_scale=True, disable=None if progress else True)
        )
        found: Iterable[Found | NewAliases]
        if is_frame:
            found, rule, is_streamed = read_frame(source, pairs), "error", False
        else:
            origin = Origin(source, encoding, pairs, sheet, extracts, bar.update)
            chosen = choose_format(stack.enter_context(closing(origin)), format)
            found, rule, is_streamed = chosen.read(origin), chosen.repeated_ids, chosen.streamed
        if not is_streamed:
            bar.total, bar.unit = None, " entities"
            found = _counted(found, bar.update)
        scratch = stack.enter_context(ScratchMap())
        merger = Merger(repeated_ids or rule, _stored(kb_path, replace, stack), scratch)
        rows = merger.rows(_kept(found, types, min_popularity, left_out))
        count = import_into(kb_path, rows, replace=replace, amend=merger.amendments)
    for reason, number in left_out.most_common():
        logger.warning("Left out %s: %s.", f"{number:,}", reason)
    merger.report()
    _report_dangling(kb_path)
    return count


def _stored(kb_path: str | Path, replace: bool, stack: ExitStack) -> Callable[[str], Entity | None]:
    """Reads the entities that the import must not overwrite."""
    if replace or not Path(kb_path).expanduser().exists():
        return lambda entity_id: None
    opened = cache(lambda: stack.enter_context(KnowledgeBase(kb_path)))
    return lambda entity_id: opened().get(entity_id)


def _counted(
    found: Iterable[Found | NewAliases], advance: Callable[[int], object]
) -> Iterator[Found | NewAliases]:
    for item in found:
        advance(1)
        yield item


def _report_dangling(kb_path: str | Path) -> None:
    with KnowledgeBase(kb_path) as kb:
        dangling = kb.dangling_relations()
    if dangling:
        logger.warning(
            "%s to a missing id, which will count once an entity has that id: %s%s",
            "1 relation points" if len(dangling) == 1 else f"{len(dangling):,} relations point",
            "; ".join(f"{name} of {start} is {end}" for start, name, end in dangling[:_DANGLING_SHOWN]),
            "; … `nsp-el kb stats --dangling` lists them." if len(dangling) > _DANGLING_SHOWN else ".",
        )


def _kept(
    found: Iterable[Found | NewAliases],
    types: Collection[str],
    min_popularity: float | None,
    left_out: Counter[str],
) -> Iterator[tuple[str, Entity] | NewAliases]:
    wanted = {name.casefold() for name in types}
    for item in found:
        if isinstance(item, str):
            left_out[item] += 1
        elif isinstance(item, NewAliases):
            yield item
        elif wanted and wanted.isdisjoint(item[1].type.casefold().split("|")):
            left_out[f"not of the type {' or '.join(types)}"] += 1
        elif min_popularity is not None and item[1].popularity < min_popularity:
            left_out[f"popularity under {min_popularity:g}"] += 1
        else:
            yield item
