"""Which of a row's other cells are about its entity, and what they say for and against each candidate."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from nsp_el.names.dossiers import Dossier, Dossiers, pieces_of
from nsp_el.names.properties import FIELDS, PLACES, property_of
from nsp_el.names.rows import NameRow
from nsp_el.names.shortlist import Shortlist
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import normalise

_MOST_CELLS = 2  # that count on either side, so that many columns about one thing do not pile up


class Claim(NamedTuple):
    """A cell as it was `written`, the `property` that it states, and its normalised `value`."""

    property: str
    value: str
    written: str


def properties_of(dossiers: Iterable[Dossier]) -> set[str]:
    """The properties that the KB has for some entities. One that says where they are answers any place."""
    known = set(FIELDS)
    for dossier in dossiers:
        known.update(dossier.facts, PLACES if dossier.is_placed else ())
    return known


def claims_of(row: NameRow, known: Collection[str]) -> list[Claim]:
    """The cells that name one of the `known` properties, or all of them if the caller chose the columns."""
    claims = []
    for header, cell in row.columns:
        name = property_of(header)
        name = name if name in known else property_of(header, row.subjects)
        if (row.is_chosen or name in known) and (value := place_parts(normalise(cell))[0]):
            claims.append(Claim(name, value, cell))
    return claims


def weigh_columns(shortlist: Shortlist, dossiers: Dossiers) -> None:
    """Fill in the signals of the other columns. A note in brackets counts as one of them."""
    row = shortlist.row
    claims = claims_of(row, properties_of(map(dossiers.of, shortlist.entities))) if row.columns else []
    shortlist.evidence = tuple(claim.written for claim in claims)
    cells = list(dict.fromkeys((claim.property, claim.value) for claim in claims))
    if not shortlist["known name"].any():
        cells += [("", place_parts(note)[0]) for note in parts_of(shortlist.key).notes]
    if not cells:
        return
    own = pieces_of(shortlist.key)
    pieces = [pieces_of(cell) for _, cell in cells]
    found = []
    for dossier in map(dossiers.of, shortlist.entities):
        verdicts = [
            _verdict(name, cell, bool(some), dossier)
            for (name, cell), some in zip(cells, pieces, strict=True)
        ]
        loose = {
            piece for some, verdict in zip(pieces, verdicts, strict=True) if verdict <= 0 for piece in some
        }
        overlap = sum(piece in dossier.text for piece in loose - own)
        found.append(
            (min(verdicts.count(1), _MOST_CELLS), overlap**0.5, min(verdicts.count(-1), _MOST_CELLS))
        )
    shortlist["columns agree"], shortlist["columns overlap"], shortlist["columns differ"] = zip(
        *found, strict=True
    )


def weigh_added_region(shortlist: Shortlist, dossiers: Dossiers) -> None:
    """成都电子科技大学 is 电子科技大学, and 杭州电子科技大学 is not. Only the entity's record can tell.

    A company's name is its own wherever it is, so one with a legal form needs no such proof.
    """
    region = parts_of(shortlist.key).region
    if region in ("", "中国"):
        return
    for at in shortlist["holds stem"].nonzero()[0].tolist():
        if region not in (key := shortlist.keys[at]) and not parts_of(key).legal_form:
            is_stated = region in dossiers.of(shortlist.entities[at]).text
            shortlist["region confirmed" if is_stated else "region unconfirmed"][at] = 1


def _verdict(name: str, cell: str, is_words: bool, dossier: Dossier) -> int:
    """1 if the entity bears the cell out, -1 if it says otherwise, and 0 if it is silent."""
    stated = [place_parts(value)[0] for value in dossier.facts.get(name, ())]
    if cell in stated or (
        is_words and (cell in dossier.text or any(len(one) > 1 and one in cell for one in stated))
    ):
        return 1
    if stated:
        return 0 if any(pieces_of(cell) & pieces_of(value) for value in stated) else -1
    return -1 if dossier.regions and is_region(cell) else 0
