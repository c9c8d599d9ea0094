"""What each text shows of each name in it. Grouping needs nothing else, so the texts can then be let go."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nsp_el.duel_types import OTHER
from nsp_el.growing.common_words import is_everyday_noun
from nsp_el.growing.statements import BODIES, PERSON, PLACE, stated_at
from nsp_el.records.results import LinkedText, Mention
from nsp_el.text.name_parts import is_region, parts_of
from nsp_el.text.normalise import normalise
from nsp_el.text.quoting import quote

EXAMPLES = 3

_EXAMPLE_WIDTH = 40  # characters on each side of the name
_MOST_STATEMENTS = 8
_DEFINES = re.compile(
    r"[”」\"》]?[,( ]*"
    r"(?:以?下文?)?(?:简称|[下又亦别俗人]?称|[又原本笔艺化]名|曾用名|英文名|[绰外]号)[为叫]?[: ]*[“「\"《]?"
)
_LISTS = re.compile("[、和与及]|以及")
_TELLS_NAMESAKES = "同名|重名|[另两二][一外]?[个位名]叫?{0}|也叫{0}|此{0}非"


@dataclass(slots=True, eq=False)
class NameUse:
    """The mentions of one name in the text whose number is `text`.

    `key` is the normalised name, and `spellings` and `types` count its mentions. `roles` say what the thing
    is or does, such as a job, and `homes` say where it is from. `examples` are what stands before a mention,
    in it and after it. `stands_for` is the key of a name that the text gives this one as another name of, and
    `listed_with` are those of its neighbours in a list, which are other things. `full_name` is the key of the
    person whom the linker took these mentions for another name of. `entity_id` is its entity's, once it has
    one.
    """

    key: str
    text: int
    spellings: dict[str, int]
    types: dict[str, int]
    roles: Sequence[str] = ()
    homes: Sequence[str] = ()
    examples: Sequence[Sequence[str]] = ()
    stands_for: str = ""
    listed_with: Sequence[str] = ()
    full_name: str = ""
    entity_id: str = ""

    @property
    def count(self) -> int:
        return sum(self.spellings.values())


class UseReader:
    """Reads the uses in one text after another, and keeps only a name's first few examples."""

    def __init__(self) -> None:
        self._quoted: Counter[str] = Counter()

    def read(self, linked: LinkedText, number: int) -> Iterator[NameUse]:
        for use in _uses_in(linked, number):
            # A use that states something may turn out to be a namesake's, which needs examples of its own.
            if self._quoted[use.key] >= EXAMPLES and not (use.roles or use.homes):
                use.examples = ()
            self._quoted[use.key] += len(use.examples)
            yield use


def _uses_in(linked: LinkedText, number: int) -> Iterator[NameUse]:
    text, mentions = linked.text, _names_in(linked)
    keys = {mention.text: normalise(mention.text) for mention in mentions}
    stands_for: dict[str, str] = {}
    listed_with: dict[str, set[str]] = defaultdict(set)
    for one, other in pairwise(mentions):
        if _is_defined_as(text, one, other):
            stands_for.setdefault(keys[other.text], keys[one.text])
        elif _LISTS.fullmatch(text, one.end, other.start):
            listed_with[keys[one.text]].add(keys[other.text])
            listed_with[keys[other.text]].add(keys[one.text])
    places: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    linked_to = {keys[mention.text]: mention.entity_id for mention in mentions if mention.entity_id}
    for at, mention in enumerate(mentions):
        key = keys[mention.text]
        entity_id = mention.entity_id or (None if mention.full_name else linked_to.get(key))
        places[key, normalise(mention.full_name or ""), entity_id or ""].append(at)
    for (key, full_name, entity_id), all_places in places.items():
        for bearer in _by_bearer(text, [(mentions[at], *stated_at(text, mentions, at)) for at in all_places]):
            own, roles, homes = zip(*bearer, strict=True)
            # A sentence that says what the thing is makes the best example.
            telling = sorted(bearer, key=lambda found: not (found[1] or found[2]))[:EXAMPLES]
            yield NameUse(
                key,
                number,
                dict(Counter(" ".join(mention.text.split()) for mention in own)),
                dict(Counter(mention.type for mention in own)),
                _commonest(roles),
                _commonest(homes),
                tuple(quote(text, one.start, one.end, _EXAMPLE_WIDTH) for one, _, _ in telling),
                stands_for.get(key, ""),
                tuple(sorted(listed_with.get(key, ()))),
                full_name,
                entity_id,
            )


def _names_in(linked: LinkedText) -> list[Mention]:
    """The mentions in order, without those that are no name to list."""
    people = Counter(mention.text for mention in linked.mentions if mention.type == PERSON)
    is_one_name = len(linked.mentions) == 1 and linked.mentions[0].text == linked.text.strip()

    def is_name(mention: Mention) -> bool:
        key = normalise(mention.text)
        if not key or is_one_name or mention.entity_id or mention.full_name:
            return bool(key)
        # People, firms and works may well be named by an everyday word.
        is_word = mention.type in (PLACE, OTHER) and is_everyday_noun(key)
        # As an alias, the 中 of 中美 would match everywhere.
        return len(key) > 1 and not is_word and not _is_cut_short(linked.text, mention, people)

    return sorted(filter(is_name, linked.mentions), key=lambda mention: mention.start)


def _is_cut_short(text: str, mention: Mention, people: Counter[str]) -> bool:
    """Whether the detector cut a commoner person's name short here."""
    return mention.type == PERSON and people[text[mention.start : mention.end + 1]] > people[mention.text]


def _is_defined_as(text: str, full: Mention, short: Mention) -> bool:
    """Whether the text gives `short` as another name, in words or in brackets: 联邦贸易委员会（FTC）."""
    if not 0 < short.start - full.end < 16:
        return False
    gap, key = normalise(text[full.end : short.start]), normalise(short.text)
    if _DEFINES.fullmatch(gap):
        return True
    if gap.strip('“「"') != "(" or normalise(text[short.end : short.end + 2]).lstrip('”」"')[:1] != ")":
        return False
    if key.isascii() != full.text.isascii():
        return not is_region(key) and (full.type == PERSON) == (short.type == PERSON)
    is_shorter = 2 * len(key) < len(full.text) and not parts_of(key).legal_form
    return is_shorter and full.type in BODIES and short.type != PERSON and not is_region(key)


Stated = tuple[Mention, str, str]  # a mention, with the role and the home that are stated there


def _by_bearer(text: str, found: list[Stated]) -> list[list[Stated]]:
    """One text means one person by a name, unless it says that there are two.

    Each mention then goes with the last that stated a job or a home.
    """
    stating = [mention for mention, role, home in found if mention.type == PERSON and (role or home)]
    if len(stating) < 2:
        return [found]
    tells = re.compile(_TELLS_NAMESAKES.format(re.escape(normalise(stating[0].text))))
    if not any(tells.search(normalise("".join(quote(text, one.start, one.end)))) for one, _, _ in found):
        return [found]
    bearers: list[list[Stated]] = [[]]
    current, stated = bearers[0], dict[str, list[Stated]]()
    for one in found:
        if statement := one[1] or one[2]:
            same = next((other for said, other in stated.items() if said.endswith(statement)), None)
            if same is None and stated:
                bearers.append([])
            current = stated[statement] = same or bearers[-1]
        current.append(one)
    return bearers


def _commonest(statements: Iterable[str]) -> tuple[str, ...]:
    return tuple(one for one, _ in Counter(filter(None, statements)).most_common(_MOST_STATEMENTS))
