"""Which uses of names mean one thing. `kb discover` and `kb missing` share this.

In doubt, different names stay apart, since a wrong alias makes wrong links.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from nsp_el.growing.groups import NameGroup, stem_of
from nsp_el.growing.known_names import join_known_names
from nsp_el.growing.namesakes import split_namesakes
from nsp_el.growing.other_names import join_other_names
from nsp_el.growing.run_ons import join_run_ons
from nsp_el.growing.short_names import (
    join_defined_names,
    join_placed_places,
    join_short_bodies,
    join_short_places,
)
from nsp_el.growing.uses import NameUse
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import letters_of


def group_uses(uses: Iterable[NameUse]) -> list[NameGroup]:
    """One group for each thing, commonest first. A use such as 老王 that means no one for sure is in none."""
    groups = _by_stem(uses)
    for join in (
        join_defined_names,
        join_placed_places,
        join_short_places,
        join_known_names,
        join_short_bodies,
        join_run_ons,
    ):
        join(groups)
        groups = list(filter(None, groups))
    groups = split_namesakes(groups)
    join_other_names(groups)
    return sorted(filter(None, groups), key=lambda group: (-group.count, -len(group.texts), -len(group.key)))


def _by_stem(uses: Iterable[NameUse]) -> list[NameGroup]:
    """Join the names that differ only in spacing, marks, codes or a legal form. The longest come first."""
    by_key: dict[str, NameGroup] = defaultdict(lambda: NameGroup([]))
    counts: Counter[str] = Counter()
    for use in uses:
        by_key[use.key].uses.append(use)
        counts[use.key] += use.count
    by_stem: dict[tuple[object, ...], NameGroup] = {}
    for key in sorted(by_key, key=lambda key: (-len(letters_of(key)), -len(key), -counts[key])):
        group, parts = by_key[key], parts_of(key)
        # A note in brackets on a company says who it is; on anything else, which of several namesakes.
        notes = () if group.is_body else parts.notes
        # 李宁 is not 李宁公司, nor 长城 长城公司.
        kind = group.is_person, group.is_place
        by_stem.setdefault((stem_of(key) or key, parts.branch, kind, *notes), NameGroup([])).absorb(group)
    return sorted(by_stem.values(), key=lambda group: -len(stem_of(group.key)))
