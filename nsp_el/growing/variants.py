"""Which of the missing names are one thing's: 宁德时代, 寧德時代 and 宁德时代新能源科技股份有限公司."""

import re
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.matcher import NameMatcher
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import letters_of

_PEOPLE, _PLACES, _BODIES = {"Person"}, {"Location"}, {"Organization", "Brand", "Website"}
_DEPARTMENT = re.compile(".(?:[厅室局司处部院所会系队馆站]|中心|中学|小学)$")  # 国务院 is not 国务院办公厅
_WHOLE_NAME = re.compile("..(?:大学|学院|医院|中学|有限公司)$")  # 北京大学 is not 北京师范大学
_SURE = 0.8  # less than the matcher asks of a match, since a person reads the sheet before it is imported


@dataclass(slots=True, eq=False)
class NameUses:
    """The mentions of one normalised name. `texts` are the numbers of the texts that have any."""

    key: str
    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    texts: "array[int]" = field(default_factory=lambda: array("I"))
    examples: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def count(self) -> int:
        return self.spellings.total()

    @property
    def is_body(self) -> bool:
        return bool(parts_of(self.key).legal_form) or (self.is_among(_BODIES) and not is_region(self.key))

    def is_among(self, types: set[str]) -> bool:
        return not types.isdisjoint(self.types.most_common(1)[0][0].split("|"))


Group = list[NameUses]


def group_variants(names: Iterable[NameUses]) -> list[Group]:
    """Each group has its fullest name first. In doubt, names stay apart: a wrong alias makes wrong links."""
    by_stem: dict[tuple[str, ...], Group] = defaultdict(list)
    for one in sorted(names, key=lambda one: (-len(letters_of(one.key)), -len(one.key), -one.count)):
        parts = parts_of(one.key)
        # A note in brackets on a company says who it is; on anything else, which of several namesakes.
        notes = () if one.is_body else parts.notes
        by_stem[parts.stem or one.key, parts.branch, *notes].append(one)
    groups = _join_short_names(list(by_stem.values()))
    # A short form's type is often wrong, so only the types that rule it out are trusted.
    _join_short_forms([group for group in groups if group[0].is_body or _may_be_short_form(group[0])])
    return [group for group in groups if group]


def _join_short_names(groups: list[Group]) -> list[Group]:
    """A place without its suffix, or a foreign name's part, joins the one full name that has it."""
    owners: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        first = group[0]
        short, suffix = place_parts(first.key)
        if suffix and (first.is_among(_PLACES) or is_region(first.key)):
            owners[short].append(group)
        elif "·" in first.key and first.is_among(_PEOPLE):
            pieces = first.key.split("·")
            for piece in {pieces[0], pieces[-1]}:
                owners[piece].append(group)
    for group in groups:
        full = [other for other in owners.get(group[0].key, ()) if other]
        if len(full) != 1:
            continue
        if full[0][0].is_among(_PEOPLE):
            # A first name, or a surname that is also someone else's, needs the full name in its text.
            joins = _share_a_text(group, full[0]) or (
                full[0][0].key.endswith(f"·{group[0].key}") and group[0].is_among(_PEOPLE)
            )
        else:
            joins = group[0].is_among(_PLACES) or is_region(group[0].key)
        if joins:
            full[0] += group
            group.clear()
    return [group for group in groups if group]


def _join_short_forms(groups: Sequence[Group]) -> None:
    """Match each organisation's name against the longer ones, held in a KB of their own."""
    with tempfile.TemporaryDirectory() as folder, KnowledgeBase(Path(folder, "names.db"), create=True) as kb:
        matcher = NameMatcher(kb, max_candidates=1)
        lengths = [len(letters_of(group[0].key)) for group in groups]
        for _, same_length in groupby(range(len(groups)), lengths.__getitem__):
            numbers = list(same_length)
            for number, row in zip(numbers, matcher.match([groups[n][0].name for n in numbers]), strict=True):
                if row.entity_id is None:
                    continue
                short, full = groups[number], groups[int(row.entity_id)]
                if _is_short_for(short, full, sure=row.confidence >= _SURE):
                    full += short
                    short.clear()
            kb.import_entities(
                (groups[n][0].name, Entity(str(n), groups[n][0].name))
                for n in numbers
                if groups[n] and groups[n][0].is_body
            )


def _may_be_short_form(one: NameUses) -> bool:
    return not (one.is_among({*_PEOPLE, *_PLACES, "Work"}) or is_region(one.key))


def _is_short_for(short: Group, full: Group, *, sure: bool) -> bool:
    """The matcher chooses among things that exist. Here the short name may be a thing of its own."""
    one, other = parts_of(short[0].key), parts_of(full[0].key)
    letters = iter(other.stem)
    if one.branch or other.branch or not all(letter in letters for letter in one.stem):
        return False
    _, inside, tail = other.stem.partition(one.stem)
    if _DEPARTMENT.search(tail) or (not inside and _WHOLE_NAME.search(short[0].key)):
        return False
    # 京东 in 京东物流 is its owner as often as its short form, unless the texts always have both.
    if tail and not other.legal_form and tail not in ("集团", "股份", "控股"):
        return texts_of(short) <= texts_of(full)
    return sure or _share_a_text(short, full)


def texts_of(group: Iterable[NameUses]) -> set[int]:
    return {number for one in group for number in one.texts}


def _share_a_text(one: Group, other: Group) -> bool:
    return not texts_of(one).isdisjoint(texts_of(other))
