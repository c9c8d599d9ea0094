"""The names that linked texts have and a KB lacks."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from nsp_el.files.linked import Linked, read_linked
from nsp_el.files.outputs import TABLE_OUTPUTS, OutputFile
from nsp_el.files.writing import write_records, write_table
from nsp_el.growing.variants import NameUses, group_variants, texts_of
from nsp_el.kb.formats.aliases import joined_aliases
from nsp_el.kb.starter import StarterKnowledgeBase
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.names.matcher import NameMatcher
from nsp_el.records.results import Candidate, LinkedText
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise
from nsp_el.text.quoting import quote

logger = logging.getLogger(__name__)

MAX_MISSING = 20_000
# `kb import` reads the first six, and knows that the rest are only for the person who edits the sheet.
SHEET_COLUMNS = (
    *("id", "name", "aliases", "type", "description", "alias_of"),
    *("mention_count", "text_count", "nearest_entities", "seen_in"),
)
SHEET_OUTPUTS = (*TABLE_OUTPUTS, ".jsonl")
_EXAMPLES = _NEAREST = 3
_NEAR = 0.1  # a chance; under it, a candidate has little but a character in common


@dataclass(frozen=True, slots=True)
class MissingName:
    """One thing that the KB seems to lack, under its fullest `name` and its other `variants`.

    `id` is an id that the KB has free. `type` is the commonest that its mentions were given, `count` is
    their number, and `texts` the number of texts that have one. `examples` quote some, and `nearest` are
    the KB's entities whose names are like it, best first.
    """

    id: str
    name: str
    variants: tuple[str, ...]
    type: str
    count: int
    texts: int
    examples: tuple[str, ...]
    nearest: tuple[Candidate, ...]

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
    uses, linked_ids = _names_in(read_linked(linked, encoding=encoding, sheet=sheet))
    watch, is_linked_to = Watch(kb.path), _was_linked_to(kb, set(linked_ids.values()))
    listed = set() if namesakes or not is_linked_to else kb.names.known([one.key for one in uses])
    lacking = [one for one in uses if namesakes or not (one.key in linked_ids or one.key in listed)]
    if known := len(uses) - len(lacking):
        logger.warning("Names left out, since the KB has them: %s. --namesakes lists them.", f"{known:,}")
    lacking.sort(key=lambda one: -one.count)
    if len(lacking) > MAX_MISSING:
        logger.warning(
            "Of %s names, only the commonest %s are listed.", f"{len(lacking):,}", f"{MAX_MISSING:,}"
        )
    wanted = {name.casefold() for name in ([types] if isinstance(types, str) else types)}
    groups = [
        group
        for group in group_variants(lacking[:MAX_MISSING])
        if _count_of(group) >= min_count
        and (not wanted or wanted & set(_type_of(group).casefold().split("|")))
    ]
    groups = sorted(groups, key=lambda group: (-_count_of(group), -len(texts_of(group))))[:limit]
    names = [one.name for group in groups for one in group] if is_linked_to else []
    nearest = {row.name: row.candidates for row in NameMatcher(kb, max_candidates=_NEAREST).match(names)}
    missing = [
        _missing_name(group, kb, [near for one in group for near in nearest.get(one.name, ())])
        for group in groups
    ]
    watch.check()
    return missing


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
            *(one.id, one.name, joined_aliases(one.variants), one.type, "", "", one.count, one.texts),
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


def _names_in(texts: Iterable[LinkedText]) -> tuple[list[NameUses], dict[str, str]]:
    """The uses of each NIL name, and an id for each normalised name that was linked."""
    uses: dict[str, NameUses] = {}
    linked_ids: dict[str, str] = {}
    for number, text in enumerate(texts):
        for mention in text.mentions:
            key = normalise(mention.text)
            if mention.entity_id is not None:
                linked_ids[key] = mention.entity_id
                continue
            # As an alias, the 中 of 中美 would match everywhere.
            if not key or (len(key) < 2 and len(text.text.strip()) > 1):
                continue
            one = uses.get(key) or uses.setdefault(key, NameUses(key))
            one.spellings[" ".join(mention.text.split())] += 1
            one.types[mention.type] += 1
            if not one.texts or one.texts[-1] != number:
                one.texts.append(number)
                if len(one.examples) < _EXAMPLES:
                    one.examples.append("{}[{}]{}".format(*quote(text.text, mention.start, mention.end, 20)))
    return list(uses.values()), linked_ids


def _count_of(group: Sequence[NameUses]) -> int:
    return sum(one.count for one in group)


def _type_of(group: Sequence[NameUses]) -> str:
    if parts_of(group[0].key).legal_form:  # which says more than a guess made with no sentence
        return "Organization"
    return sum((one.types for one in group), Counter[str]()).most_common(1)[0][0]


def _missing_name(group: Sequence[NameUses], kb: KnowledgeBase, near: Iterable[Candidate]) -> MissingName:
    name, *variants = (spelling for one in group for spelling, _ in one.spellings.most_common())
    entity_id, copies = f"new:{name}", 1
    while entity_id in kb:
        copies += 1
        entity_id = f"new:{name}:{copies}"
    best: dict[str, Candidate] = {}
    for candidate in sorted(near, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.entity_id, candidate)
    # Each variant's first example comes before any second one, so that a wrong grouping shows.
    examples = (quoted for at in range(_EXAMPLES) for one in group for quoted in one.examples[at : at + 1])
    return MissingName(
        id=entity_id,
        name=name,
        variants=tuple(variants),
        type=_type_of(group),
        count=_count_of(group),
        texts=len(texts_of(group)),
        examples=tuple(dict.fromkeys(examples))[:_EXAMPLES],
        nearest=tuple(one for one in best.values() if one.score >= _NEAR)[:_NEAREST],
    )
