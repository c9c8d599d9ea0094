"""Which of a labelled row's other cells a lesson needs, to tell its answer from the name's others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.dossiers import Dossiers, pieces_of
from nsp_el.names.evidence import claims_of, properties_of
from nsp_el.names.identifiers import Identifiers
from nsp_el.names.lessons import cell_digest
from nsp_el.names.properties import property_of
from nsp_el.names.rows import NameRow
from nsp_el.text.normalise import normalise

Answered = tuple[NameRow, str | None]

_NAMESAKES = 32  # whose properties are looked at


def deciding_cells(
    kb: KnowledgeBase, key: str, rows: Sequence[Answered], earlier: Collection[str | None]
) -> list[tuple[str, ...]]:
    """The digests to keep for each of the `rows` that have the normalised name `key`.

    Cells that state a property in the KB come first. Other words are added only where those leave two
    answers for one row, and numbers only where words do too. `earlier` are the answers taught before.
    """
    answers = {answer for _, answer in rows}
    if not any(row.columns for row, _ in rows):
        return [()] * len(rows)
    namesakes, dossiers = kb.names.entities(key, _NAMESAKES), Dossiers(kb)
    chosen = {id: entity for id in answers if id and (entity := kb.get(id))}
    overrules_a_code = any(
        Identifiers(kb, dossiers, row, key).rule_out([chosen[id]]) for row, id in rows if id in chosen
    )
    if len(answers) == 1 and len(namesakes) < 2 and not overrules_a_code:
        return [()] * len(rows)
    known = properties_of(map(dossiers.of, [*namesakes, *chosen.values()]))
    values = defaultdict(set)
    for row, _ in rows:
        for header, cell in row.columns:
            values[property_of(header)].add(cell)
    # An earlier lesson's row is gone, so which columns differ from it cannot be known.
    is_disputed = len(namesakes) > 1 and not answers.issuperset(earlier)

    def kept(is_wanted: Callable[[str], bool]) -> list[tuple[str, ...]]:
        found = []
        for row, _ in rows:
            cells = {claim.written for claim in claims_of(replace(row, is_chosen=False), known)}
            for header, cell in row.columns:
                varies = len(values[property_of(header)]) > 1 or is_disputed
                cells.update([cell] if varies and is_wanted(cell) else [])
            found.append(tuple(sorted(cell_digest(key, cell) for cell in cells)))
        return found

    def clashes(cells: Sequence[tuple[str, ...]]) -> int:
        pairs = set(zip(cells, (answer for _, answer in rows), strict=True))
        return len(pairs) - len(set(cells)) + (is_disputed and () in cells)

    # `min` keeps the first of equals, which is the one with the fewest cells.
    tiers = (
        lambda cell: False,
        lambda cell: bool(pieces_of(normalise(cell))) or cell.isalpha(),
        lambda cell: True,
    )
    return min(map(kept, tiers), key=clashes)
