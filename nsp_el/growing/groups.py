"""The uses of names that are taken for one thing, and what they add up to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest

from nsp_el.growing.statements import BODIES, ORGANISATION, PERSON, PLACE
from nsp_el.growing.uses import EXAMPLES, NameUse
from nsp_el.text.name_parts import is_region, parts_of

_MOST_FACTS = 20


@dataclass(slots=True, eq=False)
class NameGroup:
    """The `uses` of one thing's names, those of its fullest name first. An emptied group is false.

    `passing` are uses that mean the thing in their own text, but whose name is not its alone, such as 老王.
    """

    uses: list[NameUse]
    passing: list[NameUse] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.uses)

    @property
    def key(self) -> str:
        return self.uses[0].key

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(use.key for use in self.uses))

    @property
    def names(self) -> list[str]:
        """Every spelling of its names. Each name's commonest spelling comes before its others."""
        spellings: dict[str, Counter[str]] = {}
        for use in self.uses:
            spellings.setdefault(use.key, Counter()).update(use.spellings)
        return [name for counts in spellings.values() for name, _ in counts.most_common()]

    @property
    def count(self) -> int:
        return sum(use.count for use in (*self.uses, *self.passing))

    @property
    def texts(self) -> set[int]:
        return {use.text for use in (*self.uses, *self.passing)}

    @property
    def type(self) -> str:
        if parts_of(self.key).legal_form:  # which says more than a guess made with no sentence
            return ORGANISATION
        types: Counter[str] = Counter()
        for use in self.uses:
            if use.key == self.key:  # a short name's type is more often wrong
                types.update(use.types)
        return types.most_common(1)[0][0]

    @property
    def is_person(self) -> bool:
        return self.is_among(PERSON)

    @property
    def is_place(self) -> bool:
        return self.is_among(PLACE) or (is_region(self.key) and not self.is_person)

    @property
    def is_body(self) -> bool:
        return self.is_among(*BODIES) and not is_region(self.key)

    @property
    def roles(self) -> list[str]:
        return _best_first(role for use in self.uses for role in use.roles)

    @property
    def homes(self) -> list[str]:
        return _best_first(home for use in self.uses for home in use.homes)

    @property
    def description(self) -> str:
        """What the texts most often say that it is, and where it is from. Empty if they say neither."""
        role, home = (next(iter(statements), "") for statements in (self.roles, self.homes))
        where = f"{'来自' if self.is_person else '位于'}{home}" if home not in role else ""
        return "，".join(filter(None, (role, where)))

    @property
    def facts(self) -> tuple[tuple[str, str], ...]:
        """A person's other jobs and homes, without which the linker would take those for a namesake's."""
        if not self.is_person:
            return ()
        description = self.description
        stated = {"其他身份": self.roles, "其他住地": self.homes}
        others = {name: [one for one in some if one not in description] for name, some in stated.items()}
        return tuple((name, "、".join(some[:_MOST_FACTS])) for name, some in others.items() if some)

    @property
    def examples(self) -> list[tuple[str, ...]]:
        """Each name's first example comes before any second one, so that a wrong grouping shows."""
        by_key: dict[str, list[tuple[str, ...]]] = {}
        for use in self.uses:
            by_key.setdefault(use.key, []).extend(map(tuple, use.examples))
        in_turn = (example for row in zip_longest(*by_key.values()) for example in row if example)
        return list(dict.fromkeys(in_turn))[:EXAMPLES]

    def is_among(self, *types: str) -> bool:
        return any(one in types for one in self.type.split("|"))

    def absorb(self, other: "NameGroup") -> None:
        """Take over all of the `other` group's names."""
        self.uses += other.uses
        self.passing += other.passing
        other.uses, other.passing = [], []


def stem_of(key: str) -> str:
    """A name without its marks, notes and legal form. A stock's name keeps 股份 as a trace of the last."""
    stem = parts_of(key).stem
    return stem.removesuffix("股份") if len(stem) > 3 else stem


def settle(short: NameGroup, meant: Mapping[int, NameGroup], elsewhere: NameGroup | None) -> NameGroup | None:
    """Give each use of `short` to the group that it means: `meant` by its text, or else `elsewhere`.

    Its names become aliases only if every use means the same group, which is then returned.
    """
    fulls = {meant[use.text] for use in short.uses if use.text in meant}
    unsettled = [use for use in short.uses if use.text not in meant]
    if unsettled and elsewhere and len(fulls) <= 1:
        fulls, unsettled = fulls | {elsewhere}, []
    if len(fulls) == 1 and not unsettled and (full := fulls.pop()):
        full.absorb(short)
        return full
    for use in short.uses:
        if use.text in meant:
            meant[use.text].passing.append(use)
    short.uses = [use for use in short.uses if use.text not in meant]
    return None


def _best_first(statements: Iterable[str]) -> list[str]:
    """Order statements by how many bear them out. 书记 bears out 县委书记, which says more."""
    counts = Counter(statements)
    support = {one: sum(counts[one[at:]] for at in range(len(one))) for one in counts}
    return sorted(counts, key=lambda one: -support[one])
