"""The sheet in which a person reviews a check's findings, and merging the pairs that it confirms."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from nsp_el.checking.findings import DANGLING, Finding
from nsp_el.files.cells import Cell, is_placeholder
from nsp_el.files.fields import cell_id
from nsp_el.files.outputs import TABLE_OUTPUTS, OutputFile
from nsp_el.files.source import BadRecord, strictly
from nsp_el.files.tables import Header, open_table
from nsp_el.files.writing import write_table
from nsp_el.kb.store import KnowledgeBase
from nsp_el.prompts.describing import short_description
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import letters_of, normalise

logger = logging.getLogger(__name__)

SURE = 0.95  # the probability from which a row says yes before anyone has read it
_COLUMNS = (
    *("merge", "name", "other_name", "probability", "kind", "reason"),
    *("description", "other_description", "entity_id", "other_id"),
)
_READ = ("merge", "entity_id", "other_id", "name", "other_name")
_HEADER = Header(
    [[name] for name in _READ[:3]], "`nsp-el kb check --output SHEET` writes such a sheet.", uses=_READ
)
_YES = {"yes", "y", "true", "1", "1.0", "是", "合并", "√", "✓", "✔"}
# A cross means no in China and yes in some other countries, so it is neither.
_NO = {"no", "n", "false", "0", "0.0", "否", "不", "不是", "不合并"}


def write_findings(
    findings: Iterable[Finding], kb: KnowledgeBase, path: str | Path, *, overwrite: bool = False
) -> None:
    """Write the sheet that `merge_reviewed` reads. Its column "merge" says yes from a probability of 0.95.

    Args:
        findings: What `check_kb` gave.
        kb: The KB that was checked, for the entities' descriptions.
        path: A .csv, .tsv or .xlsx file.
        overwrite: Replace the file if it exists, with whatever was typed into it.
    """

    def row(one: Finding) -> tuple[Cell, ...]:
        return (
            *("yes" if one.probability >= SURE else "", one.name, one.other_name),
            *("" if one.kind == DANGLING else one.probability, one.kind, one.reason),
            *(_described(kb.get(one.entity_id)), _described(kb.get(one.other_id))),
            *(one.entity_id, one.other_id),
        )

    write_table(OutputFile(path, overwrite, suffixes=TABLE_OUTPUTS), [_COLUMNS, *map(row, findings)])


def merge_reviewed(
    path: str | Path, kb: KnowledgeBase, *, encoding: str = "utf-8", sheet: str | None = None
) -> int:
    """Merge all the pairs that a sheet confirms, or none, and count the entities that went.

    Args:
        path: A table with the columns "merge" (yes, no or empty), "entity_id" (to keep) and "other_id".
        kb: The KB that was checked. A pair that is one entity already is passed over.
        encoding: The file's encoding.
        sheet: A workbook's sheet.
    """
    pairs, refused, unanswered = [], [], 0
    for place, row in _rows(path, encoding, sheet):
        answer = normalise(str(row["merge"]))
        if answer in _YES:
            pairs.append(_confirmed(kb, row, place))
        elif answer in _NO:
            refused.append((place, str(row["entity_id"]).strip(), str(row["other_id"]).strip()))
        elif is_placeholder(str(row["merge"])):
            unanswered += 1
        else:
            raise BadRecord(place, f'"merge" must be yes, no or empty; found {row["merge"]!r:.40}.')
    _refuse_contradictions(kb, pairs, refused)
    count = kb.merge_pairs(pairs) if pairs else 0
    if unanswered:
        logger.warning('Rows with nothing under "merge", which were left as they are: %s.', f"{unanswered:,}")
    return count


def _described(entity: Entity | None) -> str:
    return " · ".join(filter(None, (entity.type, short_description(entity)))) if entity else ""


def _rows(path: str | Path, encoding: str, sheet: str | None) -> Iterator[tuple[str, dict[str, Cell]]]:
    with open_table(path, _HEADER, encoding=encoding, sheet=sheet) as table:
        positions = {name: found[0] for name in _READ if (found := table.find([name]))}
        for place, cells in strictly(table.rows):
            yield place, {name: cells[at] for name, at in positions.items()}


def _confirmed(kb: KnowledgeBase, row: dict[str, Cell], place: str) -> tuple[str, str]:
    """The names guard against another KB's sheet, and against a spreadsheet that has made 7 of the id 007."""
    entities = []
    for column in ("entity_id", "other_id"):
        entity_id = cell_id(row[column], column, place)
        if not (entity := kb.get(str(row[column])) or kb.get(entity_id)):
            hint = " If it has lost its leading zeros, use an .xlsx sheet." * entity_id.isdecimal()
            raise BadRecord(place, f"{kb.path.name} has no id {entity_id!r}, so nothing was merged.{hint}")
        entities.append(entity)
    borne = {_letters(name) for one in entities for name in (one.name, *one.aliases)}
    for name in (str(row.get(column, "")) for column in ("name", "other_name")):
        if name.strip() and _letters(name) not in borne:
            raise BadRecord(
                place,
                f"neither {entities[0].id} ({entities[0].name}) nor {entities[1].id} ({entities[1].name}) is "
                f"called {name}, so nothing was merged. Mend the id, or empty the name if the id is right.",
            )
    return entities[0].id, entities[1].id


def _letters(name: str) -> str:
    return letters_of(normalise(name))


def _refuse_contradictions(
    kb: KnowledgeBase, pairs: list[tuple[str, str]], refused: list[tuple[str, str, str]]
) -> None:
    if not (pairs and refused):
        return
    from networkx.utils import UnionFind  # slow to import

    groups = UnionFind()
    for pair in pairs:
        groups.union(*pair)
    for place, *ids in refused:
        one, other = map(kb.current_id, ids)
        if one != other and groups[one] == groups[other]:
            raise BadRecord(
                place,
                f"this row keeps {one} apart from {other}, but other rows would make them one entity, so "
                "nothing was merged. Change one of those rows, or this one.",
            )
