"""Pairs in which a few more characters nearly always make another thing."""

import random
import re
from collections.abc import Iterator, Mapping
from itertools import chain

from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import parts_of
from training.name_pairs import NamePair
from training.rewritten_pairs import COMMON
from training.unrelated_pairs import dictionary_words

_TERMS = ("Disease&Symptom", "Diagnosis&Treatment")
_ADDED_WORDS, _LETTERED = 3000, 300
_BRANCHES, _SIGNS = ("分公司", "分公司", "支公司", "办事处", "分厂"), ("", "+", "+", "-", "++", "#")

Made = Iterator[tuple[str, str, str]]  # the given name, the listed one, and its type


def lengthened_pairs(types: Mapping[str, str]) -> Iterator[NamePair]:
    """`types` has each listed name's type."""
    chance = random.Random(0)
    words = dictionary_words(chance)
    names = [word for word in words if lexicon().tag(word) in ("nr", "nrt", "nz") and len(word) < 4]
    made = chain(
        _with_a_word(types, words, names, chance),
        _branches(types, words, names, chance),
        _with_a_sign(types, chance),
        _broken_brands(types),
        _with_a_qualifier(types, words, chance),
        _with_a_letter(words, chance),
    )
    return (NamePair(*one, False, "lengthened") for one in made)


def _with_a_word(types: Mapping[str, str], words: list[str], names: list[str], chance: random.Random) -> Made:
    """Another name before it, or a noun after it."""
    nouns = [word for word in words if lexicon().tag(word) == "n" and len(word) == 2]
    for listed in chance.sample([key for key in types if len(key) < 7], _ADDED_WORDS):
        name, noun = chance.choice(names), chance.choice(nouns)
        joint = "·" * (types[listed] == "Person")
        yield chance.choice((name + joint + listed, listed + noun, listed + noun[-1])), listed, types[listed]


def _branches(types: Mapping[str, str], words: list[str], names: list[str], chance: random.Random) -> Made:
    """A company's branch, or a sister body with a place or a name inside."""
    regions = [word for word in words if lexicon().tag(word) == "ns" and len(word) == 2]
    for listed in (key for key, kind in types.items() if kind == "Organization" and chance.random() < 0.25):
        parts, place = lexicon().known_words(listed), chance.choice(regions)
        if parts_of(listed).legal_form:
            yield listed + place + chance.choice(_BRANCHES), listed, "Organization"
        elif len(parts) > 1:
            parts.insert(chance.randrange(1, len(parts)), chance.choice((place, chance.choice(names))))
            yield "".join(parts), listed, "Organization"


def _with_a_sign(types: Mapping[str, str], chance: random.Random) -> Made:
    for listed, kind in types.items():
        if (latin := re.search(r"[a-z][a-z\d]*(?![ -~])", listed)) and chance.random() < 0.3:
            before, after = listed[: latin.end()], listed[latin.end() :]
            sign, other = chance.sample(_SIGNS, 2)
            yield before + sign + after, before + other + after, kind


def _broken_brands(types: Mapping[str, str]) -> Made:
    """An abbreviation keeps a brand whole: 中曼石油 is not 中石油."""
    for listed, kind in types.items():
        if kind == "Organization" and len(listed) == 4 and lexicon().frequency(listed[:2]) < COMMON:
            yield listed[0] + listed[2:], listed, kind


def _with_a_qualifier(types: Mapping[str, str], words: list[str], chance: random.Random) -> Made:
    """先天性心脏病 is one kind of 心脏病."""
    qualifiers = [one for one in words if len(one) < 4 and (one[-1] in "性型式" or lexicon().tag(one) == "b")]
    for listed, kind in types.items():
        if kind in _TERMS and len(listed) < 9:
            yield listed, chance.choice(qualifiers) + listed, kind


def _with_a_letter(words: list[str], chance: random.Random) -> Made:
    """After a stock's name a letter is a class of shares. After a common noun it picks out one kind."""
    common = [
        one for one in words if lexicon().tag(one) in ("n", "nz") and lexicon().frequency(one) >= COMMON
    ]
    for word in chance.sample(common, _LETTERED):
        given, listed = chance.sample((word, word + chance.choice("aabbchx")), 2)
        yield given, listed, chance.choice(("Medicine", "Food", "Other"))
