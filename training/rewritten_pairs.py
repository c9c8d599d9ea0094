"""Pairs in which a listed name is misspelt, or given a legal form, a mark or a note."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import read_table
from nsp_el.text.sounds import sounds_of
from training.name_pairs import NamePair

COMMON = 300  # a word's count in jieba's dictionary
_NOTES = ("演员", "歌手", "电影", "小说", "旧", "原")
_MIDDLE_NAMES = ("威廉", "约瑟夫", "玛丽", "爱德华", "伊万诺维奇", "亨利", "安妮", "弗朗西斯", "j", "d")
_FORMS = ("股份有限公司", "有限公司", "公司", "有限责任公司")
_MARKS = ("*st{}", "st{}", "xd{}", "dr{}", "{}-ky", "{}*-ky", "{}-dr", "{}-u", "{}-w", "{}a", "{}b", "{}退")


def rewritten_pairs(types: Mapping[str, str]) -> Iterator[NamePair]:
    """`types` has each listed name's type."""
    chance = random.Random(0)
    homophones: dict[str, list[str]] = defaultdict(list)
    for _, characters in read_table("sounds.tsv"):
        common = [one for one in characters if lexicon().frequency(one) > 200]
        for character in characters:
            homophones[character] += [one for one in common if one != character]
    spelt = sorted({one for key in types if "·" in key for one in key if sounds_of(one)})
    for listed, kind in types.items():
        made = [*_misspelt(listed, kind, homophones, chance), *_decorated(listed, kind, chance)]
        made += [*_mistyped(listed, chance), *_misread(listed, chance)]
        made = [one for one in made if one[0] != one[1]]
        for given, other, is_same in chance.sample(made, min(len(made), 1 + (kind == "Organization"))):
            yield NamePair(given, other, kind, is_same, "rewritten")
        if kind == "Person" and listed.count("·") == 1:
            yield from (NamePair(*pair, kind, True, "rewritten") for pair in _foreign(listed, spelt, chance))
        short, suffix = place_parts(listed)
        if suffix == "市" and is_region(short):  # A county that is named like its city is another place.
            yield NamePair(
                chance.choice((short, listed)), short + chance.choice("县县区"), kind, False, "rewritten"
            )
            yield NamePair(short, listed, kind, True, "rewritten")
        if "自治" in suffix:
            for plain in (suffix[-1].replace("区", "省"), suffix[-3:]):
                yield NamePair(short + plain, listed, kind, True, "rewritten")


def _misspelt(
    listed: str, kind: str, homophones: Mapping[str, list[str]], chance: random.Random
) -> Iterator[tuple[str, str, bool]]:
    """A long name survives a homophone. A short one, or one with a word changed, is another name."""
    stem = parts_of(listed).stem
    if not stem or not listed.startswith(stem):
        return
    at = chance.randrange(len(stem))
    if others := homophones.get(stem[at]):
        given = listed[:at] + chance.choice(others) + listed[at + 1 :]
        if len(stem) > 3 and not lexicon().frequency(given) and (kind != "Person" or len(stem) > 4):
            yield given, listed, True
    if (
        len(stem) > 6
        and at
        and not stem[at].isascii()
        and any(len(word) > 2 and stem[at] in word[1:-1] for word in lexicon().known_words(stem))
    ):
        yield listed[:at] + listed[at + 1 :], listed, True


def _foreign(listed: str, characters: Sequence[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """A foreigner's full name with a middle name, or spelt with another of these `characters`."""
    if chance.random() < 0.4:
        yield listed, listed.replace("·", f"·{chance.choice(_MIDDLE_NAMES)}·")
    at = chance.randrange(len(listed))
    starts = {(initial, final[:1] in "iu") for initial, final in sounds_of(listed[at])}
    others = [
        one
        for one in characters
        if one != listed[at]
        and any((initial, final[:1] in "iu") in starts for initial, final in sounds_of(one))
    ]
    if others and len(listed) > 5:
        yield listed[:at] + chance.choice(others) + listed[at + 1 :], listed


def _misread(listed: str, chance: random.Random) -> Iterator[tuple[str, str, bool]]:
    """A rare character inside a common word of a long name, as a scanner leaves it."""
    words = [word for word in lexicon().known_words(listed) if len(word) > 1]
    common = [word for word in words if lexicon().frequency(word) >= COMMON and not is_region(word)]
    rare = chr(chance.randrange(0x4E00, 0x9FA5))
    if len(listed) > 5 and common and not lexicon().frequency(rare) and chance.random() < 0.5:
        word = chance.choice(common)
        yield listed.replace(word, word.replace(chance.choice(word), rare, 1), 1), listed, True


def _mistyped(listed: str, chance: random.Random) -> Iterator[tuple[str, str, bool]]:
    """A long Latin word with a letter lost, doubled or swapped."""
    if word := re.search("[a-z]{7,}", listed):
        at = chance.randrange(word.start() + 1, word.end() - 2)
        for typed in (listed[at + 1], listed[at] + listed[at : at + 2], listed[at + 1] + listed[at]):
            yield listed[:at] + typed + listed[at + 2 :], listed, True


def _decorated(listed: str, kind: str, chance: random.Random) -> Iterator[tuple[str, str, bool]]:
    parts = parts_of(listed)
    if parts.stem == listed and chance.random() < 0.15:
        note, other = chance.sample((f"{chance.randrange(1900, 2020)}年", *_NOTES), 2)
        is_same = chance.random() < 0.6
        yield listed if is_same else f"{listed}({other})", f"{listed}({note})", is_same
    if kind != "Organization" or not parts.legal_form or parts.notes or parts.branch:
        return
    yield parts.stem + chance.choice(("", "公司")), listed, True
    if parts.region and len(parts.core) > 3:
        yield parts.core + chance.choice(("", "公司", parts.legal_form)), listed, True
    short = parts.core[: chance.choice((2, 4))]
    if not is_region(short) and lexicon().frequency(short) < COMMON:
        marked, other = (mark.format(short) for mark in chance.sample(_MARKS, 2))
        yield chance.choice(((short, marked, True), (marked, short, True), (marked, other, True)))
        yield short + chance.choice(_FORMS), short, True
