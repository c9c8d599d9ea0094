"""The names that linked texts have and a KB lacks."""

import logging
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from nsp_el.files.linked import Linked, read_linked
from nsp_el.files.outputs import TABLE_OUTPUTS, OutputFile
from nsp_el.files.writing import write_records, write_table
from nsp_el.growing.grouping import group_uses
from nsp_el.growing.groups import NameGroup
from nsp_el.growing.statements import PERSON
from nsp_el.growing.uses import NameUse, UseReader
from nsp_el.kb.formats.aliases import joined_aliases
from nsp_el.kb.starter import StarterKnowledgeBase
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.names.matcher import NameMatcher
from nsp_el.records.results import Candidate
from nsp_el.text.quoting import quote

logger = logging.getLogger(__name__)

MAX_MISSING = 20_000
# `kb import` reads the first six, and knows that the rest are only for the person who edits the sheet.
SHEET_COLUMNS = (
    *("id", "name", "aliases", "type", "description", "alias_of"),
    *("mention_count", "text_count", "nearest_entities", "seen_in"),
)
SHEET_OUTPUTS = (*TABLE_OUTPUTS, ".jsonl")
_NEAREST = 3
_EXAMPLE_WIDTH = 20  # characters on each side of the name
_NEAR = 0.1  # a chance; under it, a candidate has little but a character in common


@dataclass(frozen=True, slots=True)
class MissingName:
    """One thing that the KB seems to lack, under its fullest `name` and its other `variants`.

    `id` is an id that the KB has free. `type` is the commonest that its mentions were given, `count` is
    their number, and `texts` the number of texts that have one. `examples` quote some, and `nearest` are
    the KB's entities whose names are like it, best first. `description` is what the texts say that it is.
    """

    id: str
    name: str
    variants: tuple[str, ...]
    type: str
    count: int
    texts: int
    examples: tuple[str, ...]
    nearest: tuple[Candidate, ...]
    description: str = ""

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        keys = ("entity_id", "name", "description", "score")
        return {**asdict(self), "nearest": [{key: getattr(one, key) for key in keys} for one in self.nearest]}


def find_missing(
    linked: Linked,
    kb: KnowledgeBase,
    *,
    min_count: int = 1,
    types: Iterable[str] = (),
    namesakes: bool = False,
    limit: int | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> list[MissingName]:
    """The names that were not linked and that `kb` lacks, commonest first. No model is loaded.

    Args:
        linked: A file written by `nsp-el link`, or the results of `Linker.link_many`.
        kb: The KB as it is now. A name that it has gained since the texts were linked is not missing.
        min_count: Leave out a name with fewer mentions than this, its variants' included.
        types: Keep only names of these types.
        namesakes: Also list NIL names that the KB has or that are linked elsewhere, as it may lack a
            namesake.
        limit: Keep only this many. Most of the time goes to each one's nearest entities.
        encoding: The file's encoding.
        sheet: A workbook's sheet.
    """
    reader, texts = UseReader(), read_linked(linked, encoding=encoding, sheet=sheet)
    uses = [use for number, text in enumerate(texts) for use in reader.read(text, number)]
    watch, is_linked_to = Watch(kb.path), _was_linked_to(kb, {use.entity_id for use in uses} - {""})
    lacking = _lacking(uses, kb if is_linked_to else None, namesakes)
    # The people whom the KB has are grouped too, so that their other names are not taken for new people.
    groups = group_uses(use for use in uses if use in lacking or PERSON in use.types)
    groups = [group for group in groups if group.uses[0] in lacking]
    for group in groups:
        group.uses = [use for use in group.uses if use in lacking]
    missing = missing_names(wanted_groups(groups, min_count, types)[:limit], kb, nearest=is_linked_to)
    watch.check()
    return missing


def wanted_groups(groups: Iterable[NameGroup], min_count: int, types: Iterable[str]) -> list[NameGroup]:
    """The `groups` that have at least `min_count` mentions, and one of the `types` if any are given."""
    wanted = {name.casefold() for name in ([types] if isinstance(types, str) else types)}
    return [
        group
        for group in groups
        if group.count >= min_count and (not wanted or wanted & set(group.type.casefold().split("|")))
    ]


def missing_names(
    groups: Sequence[NameGroup], kb: KnowledgeBase, *, nearest: bool = True, taken: Container[str] = ()
) -> list[MissingName]:
    """A row of the sheet for each of the `groups`, with an id that is neither in the KB nor `taken`.

    Without `nearest`, the KB is not searched.
    """
    names = [name for group in groups for name in group.names] if nearest else []
    near = {row.name: row.candidates for row in NameMatcher(kb, max_candidates=_NEAREST).match(names)}
    missing: dict[str, MissingName] = {}
    for group in groups:
        entity_id = free_id(group.names[0], kb, missing, taken)
        candidates = [candidate for name in group.names for candidate in near.get(name, ())]
        missing[entity_id] = _missing_name(entity_id, group, candidates)
    return list(missing.values())


def free_id(name: str, kb: KnowledgeBase, *taken: Container[str]) -> str:
    """An id for a new entity called `name`, which is neither in the KB nor among the `taken`."""
    entity_id, copies = f"new:{name}", 1
    while entity_id in kb or any(entity_id in ids for ids in taken):
        copies += 1
        entity_id = f"new:{name}:{copies}"
    return entity_id


def write_missing(missing: Iterable[MissingName], path: str | Path, *, overwrite: bool = False) -> None:
    """Write the sheet that `import_file` reads once it is edited.

    Args:
        missing: What `find_missing` gave.
        path: A .csv, .tsv or .xlsx file, or .jsonl for the same rows as records.
        overwrite: Replace the file if it exists, with whatever was typed into it.
    """
    output = OutputFile(path, overwrite, suffixes=SHEET_OUTPUTS)
    rows = (
        (
            *(one.id, one.name, joined_aliases(one.variants), one.type, one.description, ""),
            *(one.count, one.texts),
            "；".join(f"{near.entity_id} {near.name} {near.description}".strip() for near in one.nearest),
            " ‖ ".join(one.examples),
        )
        for one in missing
    )
    if output.suffix in TABLE_OUTPUTS:
        write_table(output, [SHEET_COLUMNS, *rows])
    else:
        write_records(output, (dict(zip(SHEET_COLUMNS, row, strict=True)) for row in rows))


def _was_linked_to(kb: KnowledgeBase, linked_ids: set[str]) -> bool:
    """False for the starter KB where it only stands in for a missing --kb, and so says nothing here."""
    if absent := sorted(entity_id for entity_id in linked_ids if entity_id not in kb):
        logger.warning(
            "The KB lacks %s of the linked ids, such as %r. Pass the one that was linked to as --kb.",
            *(f"{len(absent):,}", absent[0]),
        )
    return not (isinstance(kb, StarterKnowledgeBase) and 2 * len(absent) > len(linked_ids))


def _lacking(uses: Sequence[NameUse], kb: KnowledgeBase | None, namesakes: bool) -> set[NameUse]:
    """The unlinked uses of the commonest names that are neither linked elsewhere nor in `kb`."""
    counts: Counter[str] = Counter()
    for use in uses:
        if not use.entity_id:
            counts[use.key] += use.count
    known: set[str] = set()
    if not namesakes:
        known = {use.key for use in uses if use.entity_id and use.key in counts}
        known.update(kb.names.known(list(counts)) if kb else ())
    if known:
        logger.warning(
            "Names left out, since the KB has them: %s. --namesakes lists them.", f"{len(known):,}"
        )
    keys = [key for key, _ in counts.most_common() if key not in known]
    if len(keys) > MAX_MISSING:
        logger.warning("Of %s names, only the commonest %s are listed.", f"{len(keys):,}", f"{MAX_MISSING:,}")
    kept = set(keys[:MAX_MISSING])
    return {use for use in uses if use.key in kept and not use.entity_id}


def _missing_name(entity_id: str, group: NameGroup, near: Iterable[Candidate]) -> MissingName:
    name, *variants = group.names
    best: dict[str, Candidate] = {}
    for candidate in sorted(near, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.entity_id, candidate)
    quoted = (
        quote(before + mention + after, len(before), len(before + mention), _EXAMPLE_WIDTH)
        for before, mention, after in group.examples
    )
    return MissingName(
        id=entity_id,
        name=name,
        variants=tuple(variants),
        type=group.type,
        count=group.count,
        texts=len(group.texts),
        examples=tuple("{}[{}]{}".format(*parts) for parts in quoted),
        nearest=tuple(one for one in best.values() if one.score >= _NEAR)[:_NEAREST],
        description=group.description,
    )
