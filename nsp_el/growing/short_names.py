"""Short names join their full ones: 榕江 joins 榕江县, and 工信部 joins 工业和信息化部."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from nsp_el.growing.common_words import is_generic
from nsp_el.growing.groups import NameGroup, settle, stem_of
from nsp_el.growing.statements import ORGANISATION
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.judge import judge
from nsp_el.names.matcher import NameMatcher
from nsp_el.records.entity import Entity
from nsp_el.text.introductions import are_apart, regions_in
from nsp_el.text.name_parts import is_subsequence, parts_of, place_parts

_RIVALS = 4  # full names that are weighed for one short name
_SURE = 0.8  # the matcher's chance, for two names that share no text
# The judge's log-odds that are needed. A text that has both names vouches for a doubtful pair. A company's
# legal name is seldom used twice, so a name that is like it is seldom another thing's.
_ALIKE, _ALIKE_IN_ONE_TEXT, _LIKE_A_LEGAL_NAME = 0.0, -1.0, -3.0
_LEAD = 2.0  # the log-odds by which one full name puts another out of the running
_BRAND, _TRADE = 3, 2  # characters. A name longer than a brand has its trade already.
_DEPARTMENT = re.compile(".(?:[厅室局司处部院所会系队馆站]|中心|中学|小学)$")
_LEVEL = re.compile("^(?:中共)?(?:中央|国家|全国|[省市县区镇乡村州])?")

Rival = tuple[str, NameGroup, set[int], float]


def join_defined_names(groups: Sequence[NameGroup]) -> None:
    """Join each name to the one that a text gives it for, as in 长飞光纤（以下简称“长飞”）."""
    owners = {key: group for group in groups for key in group.keys}
    for group in reversed(groups):  # the shortest first, so that a chain of them ends up whole
        meant = {use.text: owners[use.stands_for] for use in group.uses if use.stands_for in owners}
        meant = {text: full for text, full in meant.items() if full is not group}
        if not meant:
            continue
        keys, full = group.keys, next(iter(meant.values()))
        settle(group, meant, elsewhere=None if is_generic(group.key) else full)
        if not group:
            owners.update(dict.fromkeys(keys, full))


def join_placed_places(groups: Sequence[NameGroup]) -> None:
    """Join a place that is written after its region, as in 英国伦敦, to the place."""
    places = {key: group for group in groups if group.is_place for key in group.keys}
    placed: dict[NameGroup, list[tuple[NameGroup, str]]] = defaultdict(list)
    for key, group in places.items():
        region, rest = _split_off_region(key)
        if key == group.key and region and rest in places and not are_apart(region, rest):
            placed[places[rest]].append((group, region))
    for place, some in placed.items():
        # 北京朝阳区 and 长春朝阳区 are two places.
        if place and not any(are_apart(region, other) for _, region in some for _, other in some):
            for group, _ in some:
                place.absorb(group)


def join_short_places(groups: Sequence[NameGroup]) -> None:
    """Join each place that lacks its suffix to the one that has it."""
    owners: dict[str, list[NameGroup]] = defaultdict(list)
    places = [group for group in groups if group.is_place]
    for group in places:
        short, suffix = place_parts(group.key)
        if suffix:
            owners[short].append(group)
    for group in places:
        if group and len(full := owners.get(group.key, [])) == 1 and full[0]:
            full[0].absorb(group)


def join_short_bodies(groups: Sequence[NameGroup]) -> None:
    """Match each name against the organisations' longer ones, which are held in a KB of their own."""
    # A short name's type is often wrong, so only the types that rule it out are trusted.
    groups = [one for one in groups if not (one.is_person or one.is_place or one.is_among("Work"))]
    listed: list[tuple[str, NameGroup, set[int]]] = []  # by id: a key, its group, and that group's texts
    with tempfile.TemporaryDirectory() as folder, KnowledgeBase(Path(folder, "names.db"), create=True) as kb:
        matcher = NameMatcher(kb, max_candidates=_RIVALS)
        for _, same_length in groupby(groups, lambda group: len(stem_of(group.key))):
            shorts, first = list(same_length), len(listed)
            for short, row in zip(shorts, matcher.match([one.key for one in shorts]), strict=True):
                keys, is_body, texts = short.keys, short.is_body, short.texts
                rivals: list[Rival] = [(*listed[int(one.entity_id)], one.score) for one in row.candidates]
                if full := _join_one(short, rivals):
                    known = next(rival[2] for rival in rivals if rival[1] is full)
                    known |= texts
                    listed += [(key, full, known) for key in keys]
                elif short and is_body:
                    listed += [(key, short, texts) for key in short.keys]
            kb.import_entities(
                (listed[n][0], Entity(str(n), listed[n][0])) for n in range(first, len(listed))
            )


def _split_off_region(key: str) -> tuple[str, str]:
    """The country, province or city that a name starts with, and the rest. The first may be empty."""
    region = next((one for one in regions_in(key)[:1] if key.startswith(one)), "")
    return region, key[len(region) :].lstrip("省市·") if region else key


def _join_one(short: NameGroup, rivals: Sequence[Rival]) -> NameGroup | None:
    """Join `short` to the rivals that it is short for. Return the one that took all of it, if any did."""
    texts, apart = short.texts, {key for use in short.uses for key in use.listed_with}
    ruled_out = {full for key, full, _, _ in rivals if key in apart}
    rivals = [one for one in rivals if one[1] not in ruled_out and _may_shorten(short.key, one[0])]
    chances: dict[NameGroup, float] = defaultdict(float)
    for _, full, _, chance in rivals:
        chances[full] += chance
    verdicts = judge().log_odds((short.key, key, ORGANISATION) for key, _, _, _ in rivals)
    fulls: dict[NameGroup, set[int]] = {}
    elsewhere = None
    for (key, full, known, _), verdict in zip(rivals, verdicts, strict=True):
        shared = texts & known
        is_cut_to_fit = shared and parts_of(short.key).marks  # as 康得新 is in *ST康得
        least = (
            _LIKE_A_LEGAL_NAME if "有限" in key or is_cut_to_fit else _ALIKE_IN_ONE_TEXT if shared else _ALIKE
        )
        if verdict >= (least if shared else max(least, max(verdicts) - _LEAD)):
            fulls[full] = shared
            # 司法部 is 美国司法部 only in a text that has both.
            is_local = key.endswith(short.key) and is_generic(short.key)
            if not is_local and (shared or chances[full] >= _SURE):
                elsewhere = full
    meant = dict(_only_one_each(fulls))
    return settle(short, meant, elsewhere=elsewhere if len(fulls) == 1 else None)


def _only_one_each(fulls: Mapping[NameGroup, set[int]]) -> Iterator[tuple[int, NameGroup]]:
    for full, texts in fulls.items():
        others = set().union(*(known for other, known in fulls.items() if other is not full))
        yield from ((text, full) for text in texts - others)


def _may_shorten(short: str, full: str) -> bool:
    """The matcher chooses among things that exist. Here the short name may be a thing of its own.

    A name that leaves out the middle of another must keep a trace of its first telling word. 省委 has none of
    省纪委's, nor 中国银行 of 中国人民银行's.
    """
    own, other, stem, full_stem = parts_of(short), parts_of(full), stem_of(short), stem_of(full)
    if own.branch != other.branch or not is_subsequence(stem, full_stem):
        return False
    head, _, tail = full_stem.partition(stem)
    is_placed = not head or bool(_split_off_region(head)[0])
    if "有限" in own.legal_form:  # a legal name leaves out no more than its region
        return full_stem.endswith(stem) and is_placed
    if "股份" in full:  # which a subsidiary seldom is
        return f"({short}" not in full
    if _DEPARTMENT.search(tail) or regions_in(tail) or f"({short}" in full:
        return False  # 国务院 only owns 国务院办公厅, as 家乐福 does 家乐福中国
    if (own.marks or stem != own.stem) and other.group:
        return False  # a stock, and the group that holds it
    if "有限" in other.legal_form:
        return True
    if stem in full_stem:  # Only a region may go before it, and only a trade or 集团 after it: 日本日产汽车.
        return is_placed and len(tail.removesuffix("集团")) <= (_TRADE if len(stem) <= _BRAND else 0)
    if own.legal_form and not (other.legal_form or other.group):
        return False
    return len(full_stem) - len(stem) > 1 and _LEVEL.sub("", other.core)[:1] in stem
