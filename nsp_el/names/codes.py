"""Entities by their codes: a code alone, one beside the name, or one in another column."""

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.properties import CREDIT_CODE, STOCK_CODE, UNNAMED_CODES, is_identifier, property_of
from nsp_el.names.rows import NameRow
from nsp_el.names.shortlist import Shortlist
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import code_of, parts_of
from nsp_el.text.normalise import normalise

# The values of the signal "code".
STRONG, _BESIDE_THE_NAME, _PLAIN, _WEAK = 2.0, 1.5, 1.0, 0.25
_SURE_DIGITS = 4  # a shorter number may be anything
_COLUMN_DIGITS = 5
_STOCK_DIGITS = 6
_ROW_NUMBERS = ("编号", "号码", "序号", "id", "no")  # headers that as often number the rows


def by_code_alone(kb: KnowledgeBase, row: NameRow, key: str) -> Shortlist | None:
    by_id = [entity for entity in [kb.get(row.name)] if entity and row.admits(entity)]
    found = by_id or _coded(kb, code_of(key), row, key)
    is_sure = bool(found) and not (key.isdigit() and len(key) < _SURE_DIGITS)
    if not found and key.isdigit() and len(key) < _STOCK_DIGITS:  # A spreadsheet has dropped its zeros.
        found = _coded(kb, key.zfill(_STOCK_DIGITS), row)
    if not found:
        return None
    shortlist = Shortlist.blank(row, key, [(entity, normalise(entity.name)) for entity in found])
    shortlist["code"] = STRONG if is_sure else _WEAK
    return shortlist


def by_codes(kb: KnowledgeBase, row: NameRow, key: str) -> list[tuple[Entity, float]]:
    """The entities of the codes in `key` and in the other cells, each with the value of its signal."""
    found = []
    for header, cell in row.columns:
        name = property_of(header, row.subjects)
        is_headed = is_identifier(name) or (name in UNNAMED_CODES and name not in _ROW_NUMBERS)
        if len(cell) < (2 if is_headed else _COLUMN_DIGITS):
            continue
        is_own = row.is_chosen or name in (*UNNAMED_CODES, STOCK_CODE, CREDIT_CODE)
        written = normalise(cell)
        for entity in _coded(kb, code_of(written), row, written) if is_own or is_headed else ():
            # The buyer's or the order's code is no evidence, unless the KB has that very property.
            if is_own or {name, property_of(header)} & {property_of(fact) for fact, _ in entity.facts}:
                found.append((entity, STRONG if is_headed else _PLAIN))
    codes = [(code_of(key), _PLAIN), *((code, _BESIDE_THE_NAME) for code in parts_of(key).codes)]
    return found + [(entity, value) for code, value in codes for entity in _coded(kb, code, row, key)]


def _coded(kb: KnowledgeBase, code: str, row: NameRow, written: str = "") -> list[Entity]:
    return kb.names.coded(code, types=row.admitted, written=written) if code else []
