"""Pairs of names that only happen to resemble each other.

Most names in a text are not in the KB, so the judge must see many of these.
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import jieba

from nsp_el import Entity, KnowledgeBase
from nsp_el.detection.examples import written
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, is_subsequence, parts_of, place_parts
from nsp_el.text.normalise import normalise
from nsp_el.text.sounds import sounds_of
from training.name_pairs import NamePair, are_alike

_PROPER = ("Person", "Location", "Organization", "Natural&Geography")
_NAME_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz", "j")  # jieba's
_WORDS, _NAMES, _NEIGHBOURS = 30_000, 6000, 2
_UNLIKE_SHARE = 0.1  # of the pairs that share little, which are many and easy


def unrelated_pairs(pairs: Sequence[NamePair]) -> Iterator[NamePair]:
    """Dictionary words, names in texts and other entries, each beside the names that a search gives."""
    chance, types = random.Random(0), {one.listed: one.type for one in pairs}
    meanings = defaultdict(set)
    for one in filter(lambda one: one.is_same, pairs):
        meanings[one.given].add(one.listed)
        meanings[one.listed] |= {one.given, one.listed}
    words = [word for word in dictionary_words(chance) if word not in types]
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


def dictionary_words(chance: random.Random) -> list[str]:
    """A sample of jieba's dictionary that favours common words and names."""
    words = lexicon()
    with jieba.Tokenizer().get_dict_file() as file:
        every = [
            word for word in normalise(" ".join(file.read().decode().split()[::3])).split() if len(word) > 1
        ]
    weights = [words.frequency(word) ** 0.3 * (1 + (words.tag(word) in _NAME_TAGS)) for word in every]
    return list(dict.fromkeys(chance.choices(every, weights, k=_WORDS)))


def _may_be_the_same(word: str, listed: str, kind: str) -> bool:
    tag = lexicon().tag(word)
    if place_parts(word)[0] == place_parts(listed)[0] or parts_of(word).core == parts_of(listed).core:
        return True
    if tag not in ("", *_NAME_TAGS):
        return False
    if listed in word and is_region(word.removesuffix(listed)):
        return True
    if is_subsequence(word, listed):
        is_a_place = is_region(word) or (tag == "ns" and kind == "Organization")
        return not is_a_place and (
            word not in listed or "·" in listed or parts_of(listed).core.startswith(word)
        )
    return len(word) == len(listed) > 2 and all(
        ours == theirs or sounds_of(ours) & sounds_of(theirs)
        for ours, theirs in zip(word, listed, strict=True)
    )
