"""Pairs of names that need no writer: a listed name misspelt or decorated, and dictionary words beside it.

Most names in a text are not in the KB, so the judge must see many that only happen to resemble an entry.
"""

import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import jieba

from nsp_el import Entity, KnowledgeBase
from nsp_el.detection.examples import written
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import normalise, read_table
from nsp_el.text.sounds import sounds_of
from training.name_pairs import NamePair, are_alike

_PROPER = ("Person", "Location", "Organization", "Natural&Geography")
_TERMS = ("Disease&Symptom", "Diagnosis&Treatment")
_NAME_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz", "j")  # jieba's
_WORDS, _NAMES, _LENGTHENED, _LETTERED, _NEIGHBOURS = 30_000, 6000, 3000, 300, 2
_COMMON = 300  # a word's count in jieba's dictionary
_UNLIKE_SHARE = 0.1  # of the pairs that share little, which are many and easy
_NOTES = ("演员", "歌手", "电影", "小说", "旧", "原")
_MIDDLE_NAMES = ("威廉", "约瑟夫", "玛丽", "爱德华", "伊万诺维奇", "亨利", "安妮", "弗朗西斯", "j", "d")
_BRANCHES, _SIGNS = ("分公司", "分公司", "支公司", "办事处", "分厂"), ("", "+", "+", "-", "++", "#")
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


def unrelated_pairs(pairs: Sequence[NamePair]) -> Iterator[NamePair]:
    """Dictionary words, names in texts and other entries, each beside the names that a search gives."""
    chance, types = random.Random(0), {one.listed: one.type for one in pairs}
    meanings = defaultdict(set)
    for one in filter(lambda one: one.is_same, pairs):
        meanings[one.given].add(one.listed)
        meanings[one.listed] |= {one.given, one.listed}
    words = [word for word in _dictionary_words(_WORDS, chance) if word not in types]
    names = chance.sample(sorted(meanings), _NAMES)
    marked = (normalise(text[slice(*one.span)]) for text, labels in written() for one in labels)
    met = sorted(set(marked) - types.keys() - meanings.keys())
    with tempfile.TemporaryDirectory() as folder, KnowledgeBase(Path(folder, "kb.db"), create=True) as kb:
        kb.import_entities((key, Entity(key, key)) for key, kind in types.items() if kind in _PROPER)
        for field, drawn in (("dictionary", words), ("other entries", names), ("names in texts", met)):
            for given, found in zip(drawn, kb.names.search_many(drawn, _NEIGHBOURS), strict=True):
                for listed, _ in found:
                    if (
                        (are_alike(given, listed) or chance.random() < _UNLIKE_SHARE)
                        and (meanings[given] | {given}).isdisjoint(meanings[listed] | {listed})
                        and not _may_be_the_same(given, listed, types[listed])
                    ):
                        yield NamePair(given, listed, types[listed], False, field)


def lengthened_pairs(types: Mapping[str, str]) -> Iterator[NamePair]:
    """With another name, a noun, a branch or a sign added, a name nearly always means another thing."""
    chance, tag = random.Random(0), lexicon().tag
    words = _dictionary_words(_WORDS, chance)
    names = [word for word in words if tag(word) in ("nr", "nrt", "nz") and len(word) < 4]
    nouns = [word for word in words if tag(word) == "n" and len(word) == 2]
    for listed in chance.sample([key for key in types if len(key) < 7], _LENGTHENED):
        name, noun = chance.choice(names), chance.choice(nouns)
        joint = "·" * (types[listed] == "Person")
        given = chance.choice((name + joint + listed, listed + noun, listed + noun[-1]))
        yield NamePair(given, listed, types[listed], False, "lengthened")
    regions = [word for word in words if tag(word) == "ns" and len(word) == 2]
    for listed in (key for key, kind in types.items() if kind == "Organization" and chance.random() < 0.25):
        parts, place = lexicon().known_words(listed), chance.choice(regions)
        if parts_of(listed).legal_form:
            yield NamePair(
                listed + place + chance.choice(_BRANCHES), listed, "Organization", False, "lengthened"
            )
        elif len(parts) > 1:
            parts.insert(chance.randrange(1, len(parts)), chance.choice((place, chance.choice(names))))
            yield NamePair("".join(parts), listed, "Organization", False, "lengthened")
    for listed, kind in types.items():
        if (latin := re.search(r"[a-z][a-z\d]*(?![ -~])", listed)) and chance.random() < 0.3:
            given, other = (
                listed[: latin.end()] + sign + listed[latin.end() :] for sign in chance.sample(_SIGNS, 2)
            )
            yield NamePair(given, other, kind, False, "lengthened")
    for listed, kind in types.items():  # An abbreviation keeps a brand whole: 中曼石油 is not 中石油.
        if kind == "Organization" and len(listed) == 4 and lexicon().frequency(listed[:2]) < _COMMON:
            yield NamePair(listed[0] + listed[2:], listed, kind, False, "lengthened")
    qualifiers = [word for word in words if len(word) < 4 and (word[-1] in "性型式" or tag(word) == "b")]
    for listed, kind in types.items():  # 先天性心脏病 is one kind of 心脏病.
        if kind in _TERMS and len(listed) < 9:
            yield NamePair(listed, chance.choice(qualifiers) + listed, kind, False, "lengthened")
    # After a stock's name a letter is a class of shares. After a common noun it picks out one kind.
    common = [word for word in words if tag(word) in ("n", "nz") and lexicon().frequency(word) >= _COMMON]
    for word in chance.sample(common, _LETTERED):
        given, listed = chance.sample((word, word + chance.choice("aabbchx")), 2)
        yield NamePair(given, listed, chance.choice(("Medicine", "Food", "Other")), False, "lengthened")


def _dictionary_words(count: int, chance: random.Random) -> list[str]:
    words = lexicon()
    with jieba.Tokenizer().get_dict_file() as file:
        every = [
            word for word in normalise(" ".join(file.read().decode().split()[::3])).split() if len(word) > 1
        ]
    weights = [words.frequency(word) ** 0.3 * (1 + (words.tag(word) in _NAME_TAGS)) for word in every]
    return list(dict.fromkeys(chance.choices(every, weights, k=count)))


def _may_be_the_same(word: str, listed: str, kind: str) -> bool:
    tag, rest = lexicon().tag(word), iter(listed)
    if place_parts(word)[0] == place_parts(listed)[0] or parts_of(word).core == parts_of(listed).core:
        return True
    if tag not in ("", *_NAME_TAGS):
        return False
    if listed in word and is_region(word.removesuffix(listed)):
        return True
    if all(character in rest for character in word):
        is_a_place = is_region(word) or (tag == "ns" and kind == "Organization")
        return not is_a_place and (
            word not in listed or "·" in listed or parts_of(listed).core.startswith(word)
        )
    return len(word) == len(listed) > 2 and all(
        ours == theirs or sounds_of(ours) & sounds_of(theirs)
        for ours, theirs in zip(word, listed, strict=True)
    )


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
    common = [word for word in words if lexicon().frequency(word) >= _COMMON and not is_region(word)]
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
    if not is_region(short) and lexicon().frequency(short) < _COMMON:
        marked, other = (mark.format(short) for mark in chance.sample(_MARKS, 2))
        yield chance.choice(((short, marked, True), (marked, short, True), (marked, other, True)))
        yield short + chance.choice(_FORMS), short, True
