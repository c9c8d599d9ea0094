"""Pairs of similar names that mean one thing or two: model-written ones, and the starter KB's."""

import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from nsp_el import KnowledgeBase
from nsp_el.text.name_parts import place_parts
from nsp_el.text.normalise import letters_of, normalise
from training.written import FOLDER

_HELD_OUT_ONE_IN = 6
_NEIGHBOURS, _DIVISIONS_SHARE = 3, 0.25


class NamePair(NamedTuple):
    """Two keys. `field` says where the pair comes from."""

    given: str
    listed: str
    type: str
    is_same: bool
    field: str

    @property
    def is_held_out(self) -> bool:
        """The judge never sees these, so that they can measure it and fit the weights around it."""
        return zlib.crc32(self.listed.encode()) % _HELD_OUT_ONE_IN == 0


def written_pairs() -> Iterator[NamePair]:
    """Each line is a name, its type, other ways of writing it, and names of other things, parted by tabs."""
    for path in sorted(FOLDER.glob("pairs-*.txt")):
        for line in path.read_text("utf-8").splitlines():
            listed, kind, *groups = line.split("\t")
            for names, is_same in zip(groups, (True, False), strict=True):
                for given in filter(None, map(normalise, names.split("|"))):
                    if given != normalise(listed):
                        yield NamePair(given, normalise(listed), kind, is_same, path.stem)


def implied_pairs(pairs: Sequence[NamePair]) -> Iterator[NamePair]:
    """Each pair the other way round, or with another way of writing the listed name."""
    chance, variants = random.Random(0), defaultdict(list)
    for pair in pairs:
        if pair.is_same:
            variants[pair.listed].append(pair.given)
    for pair in pairs:
        others = [pair.listed, *(one for one in variants[pair.listed] if one != pair.given)]
        other = chance.choice(others)
        given, listed = (
            (other, pair.given) if other == pair.listed or chance.random() < 0.3 else (pair.given, other)
        )
        if are_alike(given, listed):
            yield pair._replace(given=given, listed=listed)


def starter_pairs() -> Iterator[NamePair]:
    """An entity's names mean one thing, and the KB keeps them apart from their nearest neighbours."""
    kb, chance = KnowledgeBase.starter(), random.Random(0)
    # Counties are two fifths of the KB, and all of one pattern.
    entities = [one for one in kb if not one.id.startswith("cn-") or chance.random() < _DIVISIONS_SHARE]
    for entity in entities:
        keys = list(dict.fromkeys(map(normalise, (entity.name, *entity.aliases))))
        short, suffix = place_parts(keys[0])
        if suffix and entity.type == "Location" and short not in keys and not kb.lookup(short, 1):
            keys.append(short)
        for key in keys[1:]:
            for given, listed in ((key, keys[0]), (keys[0], key)):
                if are_alike(given, listed) and (len(given) < len(listed) or chance.random() < 0.5):
                    yield NamePair(given, listed, entity.type, True, "starter")
        given = chance.choice(keys)
        near = kb.names.entities_of((key for key, _ in kb.names.search(given, _NEIGHBOURS + 1)), 4)
        for listed, others in near.items():
            if (
                listed not in keys
                and are_alike(given, listed)
                and entity.id not in {one.id for one in others}
            ):
                yield NamePair(given, listed, others[0].type, False, "starter")


def are_alike(given: str, listed: str) -> bool:
    first, second = letters_of(given), letters_of(listed)
    shared = LCSseq.similarity(first, second)
    return first != second and shared >= 2 and shared >= 0.6 * min(len(first), len(second))
