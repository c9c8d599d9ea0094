"""A row's identifying codes against each candidate's. One that conflicts rules the candidate out."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from nsp_el.files.cells import is_placeholder
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.codes import STRONG
from nsp_el.names.dossiers import Dossiers
from nsp_el.names.properties import CREDIT_CODE, STOCK_CODE, is_identifier, property_of
from nsp_el.names.rows import NameRow
from nsp_el.names.shortlist import Shortlist
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import code_of, parts_of
from nsp_el.text.normalise import letters_of, normalise

# The codes that can be told without a header, as an id or beside a name must be.
_SHAPES = {
    CREDIT_CODE: re.compile(r"9[123]\d{6}[0-9a-z]{10}"),
    STOCK_CODE: re.compile(r"(?:00[0-3]|200|30[0-2]|43\d|60[0135]|68[89]|8[378]\d|900|920)\d{3}"),
}
_CODE = re.compile(r".*\d.*|[a-z.]+")  # not words such as 未上市
_DAMAGED = re.compile(r".*(?:\*|xxx).*|[\d.,]+e\+\d+|\d{15}0{3,}")  # masked, or rounded by a spreadsheet
_SHORTEST_PART = 9  # an old tax number or an organisation's code lies inside its credit code
_MOST_ALIASES = 20


class Agreement(Enum):
    SAME = auto()
    CONFLICT = auto()
    DOUBT = auto()


class Identifiers:
    """The identifying codes of one row, whose normalised name is `key`."""

    def __init__(self, kb: KnowledgeBase, dossiers: Dossiers, row: NameRow, key: str) -> None:
        self._kb, self._dossiers = kb, dossiers
        self._given: dict[str, list[str]] = {}
        for header, cell in row.columns:
            for name in filter(is_identifier, {property_of(header), property_of(header, row.subjects)}):
                self._add(name, codes_in([normalise(cell)]))
        for code in parts_of(key).codes:
            for name, shape in _SHAPES.items():
                self._add(name, [code] if shape.fullmatch(code) else [])

    def rule_out(self, entities: Iterable[Entity]) -> bool:
        """Whether every one of `entities` has a conflicting code."""
        return bool(self._given) and all(Agreement.CONFLICT in self._compare(entity) for entity in entities)

    def weigh(self, shortlist: Shortlist) -> None:
        if not self._given:
            return
        found = list(map(self._compare, shortlist.entities))
        # The row's very name belongs to something else, so a person has to see any answer but a perfect one.
        is_odd = any(
            Agreement.CONFLICT in one
            for one, key in zip(found, shortlist.keys, strict=True)
            if key == shortlist.key
        )
        for at, agreements in enumerate(found):
            if Agreement.CONFLICT in agreements:
                shortlist["code conflicts"][at] = 1
                continue
            if is_same := Agreement.SAME in agreements:
                shortlist["code"][at] = STRONG
            is_perfect = is_same and shortlist.keys[at] == shortlist.key
            shortlist["code unconfirmed"][at] = Agreement.DOUBT in agreements or (is_odd and not is_perfect)

    def _add(self, name: str, codes: Sequence[str]) -> None:
        if codes:
            self._given.setdefault(name, []).extend(codes)

    def _compare(self, entity: Entity) -> set[Agreement]:
        facts, found = self._dossiers.of(entity).facts, set()
        for name, given in self._given.items():
            if stated := codes_in(facts.get(name, ())):
                found.add(_agreement(name, given, stated))
            elif shape := _SHAPES.get(name):
                # `kb import` takes such a column for the id, and its header is then lost.
                written = codes_in(map(normalise, (entity.id, *entity.aliases[:_MOST_ALIASES])))
                if stated := [code for code in written if shape.fullmatch(code_of(code))]:
                    found.add(self._agreement_with_id(name, given, stated))
        return found

    def _agreement_with_id(self, name: str, given: Sequence[str], stated: Sequence[str]) -> Agreement:
        """Six digits may be anyone's numbering. They are stock codes if the row's is another entity's."""
        agreement = _agreement(name, given, stated)
        if agreement is Agreement.CONFLICT and name == STOCK_CODE and all(map(str.isdigit, stated)):
            is_taken = any(self._kb.names.coded(code_of(code).zfill(6)) for code in given)
            return agreement if is_taken else Agreement.DOUBT
        return agreement


def codes_in(values: Iterable[str]) -> list[str]:
    """The codes in normalised cells or facts, without those that cannot be compared."""
    parts = (part.strip() for value in values for part in re.split("[,;、|]|(?<=\\w{5})/(?=\\w{5})", value))
    return [
        part
        for part in parts
        if _CODE.fullmatch(part) and not (_DAMAGED.fullmatch(part) or is_placeholder(part))
    ]


def bare_code(code: str) -> str:
    """Without its exchange and punctuation, or the zeros that a spreadsheet drops."""
    return letters_of(code_of(code) or code).lstrip("0")


def _agreement(name: str, given: Sequence[str], stated: Sequence[str]) -> Agreement:
    pairs = [sorted((bare_code(one), bare_code(other)), key=len) for one in given for other in stated]
    for short, long in pairs:
        if short == long or (name == CREDIT_CODE and len(short) >= _SHORTEST_PART and short in long):
            return Agreement.SAME
    if name == STOCK_CODE and all(
        {_market(a), _market(b)} == {"mainland", "other"} for a in given for b in stated
    ):
        return Agreement.DOUBT  # one company may be listed in both
    return Agreement.CONFLICT


def _market(code: str) -> str:
    """Empty for a short number, which may be a mainland code that has lost its zeros."""
    if len(code_of(code)) == 6:
        return "mainland"
    return "" if code.isdigit() and not code.startswith("0") else "other"
