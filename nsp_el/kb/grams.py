"""Posting lists: for each gram, the keys that hold it.

A gram is one or two neighbouring letters of a key, or three in ASCII, where fewer say too little. It is
stored as one integer, with 21 bits for each code point. A list holds keys' numbers in ascending order, and a
number's low bits are its key's length, so that a search can weigh a key without reading it.
"""

import math
import sqlite3
from collections.abc import Iterator, Sequence

import numpy as np
import numpy.typing as npt

Numbers = npt.NDArray[np.uint32]

LENGTH_BITS = 5
LONGEST = (1 << LENGTH_BITS) - 1
MOST_LETTERS = 128  # of one key; the rest of a longer one has no grams
# A commoner gram keeps only its count. No search could afford its list, and every edit would rewrite it.
LONGEST_LIST = 1 << 16
FEWEST = 4  # results of a search that are kept however far behind they are
_STORED = np.dtype("<u4")
_APPEND = f"""
INSERT INTO grams VALUES (?, ?, ?) ON CONFLICT (gram) DO UPDATE SET
    count = count + excluded.count,
    numbers = CASE WHEN count + excluded.count <= {LONGEST_LIST}
        THEN CAST(numbers || excluded.numbers AS BLOB) END
"""


def gram_of(letters: str) -> int:
    gram = 0
    for letter in letters:
        gram = gram << 21 | ord(letter)
    return gram


def grams_in(letters: str) -> dict[int, str]:
    """Each distinct gram, with its text."""
    letters = letters[:MOST_LETTERS]
    grams: dict[int, str] = {}
    pair = last = 0
    for end, letter in enumerate(letters, 1):
        grams[code := ord(letter)] = letter
        if end > 2 and (triple := letters[end - 3 : end]).isascii():
            grams[pair << 21 | code] = triple
        if end > 1:
            grams[pair := last << 21 | code] = letters[end - 2 : end]
        last = code
    return grams


def rarity(count: int, keys: int) -> float:
    """The inverse document frequency of a gram that `count` of `keys` hold."""
    return math.log((keys + 1) / (count + 0.5))


def add_keys(connection: sqlite3.Connection, letters: Sequence[str], numbers: Sequence[int]) -> None:
    """File keys whose numbers ascend from above any that is stored."""
    rows = (
        (gram, len(new) // 4, new if len(new) <= 4 * LONGEST_LIST else None)
        for gram, new in _lists(letters, numbers)
    )
    connection.executemany(_APPEND, rows)


def remove_keys(connection: sqlite3.Connection, letters: Sequence[str], numbers: Sequence[int]) -> None:
    for gram, gone in _lists(letters, numbers):
        stored = connection.execute("SELECT count, numbers FROM grams WHERE gram = ?", [gram]).fetchone()
        if stored is None or (count := stored[0] - len(gone) // 4) <= 0:
            connection.execute("DELETE FROM grams WHERE gram = ?", [gram])
        else:
            kept = stored[1] and np.setdiff1d(_read(stored[1]), _read(gone), assume_unique=True).tobytes()
            connection.execute("UPDATE grams SET count = ?, numbers = ? WHERE gram = ?", [count, kept, gram])


def heaviest(
    lists: Sequence[bytes],
    weights: Sequence[float],
    by_length: npt.NDArray[np.float64],
    limit: int | None,
    least: float = 0.0,
) -> dict[int, float]:
    """The best numbers first, each with the summed weights of its lists. `by_length` scales those to rank.

    Past the first few, a number is left out if it has less than `least` of the best one's weight.
    """
    # One sort of plain integers, with each list's index in the low bits, is far quicker than an argsort.
    tagged = _read(b"".join(lists)).astype(np.int64)
    if not len(tagged):
        return {}
    tagged <<= 9
    tagged |= np.arange(len(lists)).repeat([len(numbers) // 4 for numbers in lists])
    tagged.sort()
    totals = np.array(weights).take(tagged & 511).cumsum()
    tagged >>= 9
    is_last = np.ones(len(tagged), bool)
    np.not_equal(tagged[1:], tagged[:-1], out=is_last[:-1])
    lasts = is_last.nonzero()[0]
    numbers, sums = tagged.take(lasts), totals.take(lasts)
    sums[1:] -= sums[:-1].copy()
    # Whole numbers with the position in the low bits break ties the same way on every machine.
    ranks = (sums * (by_length * -4096).take(numbers & LONGEST)).astype(np.int64)
    ranks <<= 24
    ranks |= np.arange(len(ranks))
    if limit is not None and limit < len(ranks):
        ranks.partition(limit)
        ranks = ranks[:limit]
    ranks.sort()
    ranks = ranks[: max(2 * FEWEST, ranks.searchsorted(int(ranks[0] * least)))] if least else ranks
    ranks &= (1 << 24) - 1
    return dict(zip(numbers.take(ranks).tolist(), sums.take(ranks).tolist(), strict=True))


def _read(stored: bytes) -> Numbers:
    return np.frombuffer(stored, _STORED)


def _lists(letters: Sequence[str], numbers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """`grams_in` for many keys at once, turned about: each gram in order, with its keys' numbers."""
    letters = [text[:MOST_LETTERS] for text in letters]
    codes = np.frombuffer(("\0".join(letters) + "\0").encode("utf-32-le"), _STORED).astype(np.int64)
    owners = np.array(numbers, _STORED).repeat([len(text) + 1 for text in letters])
    is_letter = codes > 0
    is_ascii = is_letter & (codes < 128)
    pairs = codes[:-1] << 21 | codes[1:]
    for grams, whole in (
        (codes, is_letter),
        (pairs, is_letter[:-1] & is_letter[1:]),
        (pairs[:-1] << 21 | codes[2:], is_ascii[:-2] & is_ascii[1:-1] & is_ascii[2:]),
    ):
        places = whole.nonzero()[0]
        if not len(places):
            continue
        places = places[grams[places].argsort(kind="stable")]
        grams, holders = grams[places], owners[places]
        distinct = np.r_[True, (grams[1:] != grams[:-1]) | (holders[1:] != holders[:-1])]
        grams, stored = grams[distinct], holders[distinct].tobytes()
        starts = np.r_[True, grams[1:] != grams[:-1]].nonzero()[0]
        bounds = [*(4 * starts).tolist(), len(stored)]
        for index, gram in enumerate(grams[starts].tolist()):
            yield gram, stored[bounds[index] : bounds[index + 1]]
