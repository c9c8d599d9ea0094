"""Keys that share a name's rare characters and pairs, read from the posting lists."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from nsp_el.kb import grams
from nsp_el.kb.schema import HAS_TYPE
from nsp_el.text.normalise import letters_of

Query = Callable[[str, Sequence[Any]], list[Any]]

# The rarest lists are read, up to this many postings, so the time does not grow with the KB.
POSTINGS = 4000
_BATCH = 256  # names whose lists are in memory together
_RARE_TYPE = 500  # entities; so few are all compared, since the rarest lists could miss every one
_SHORT_LIST = 256
_MAY_CATCH_UP = 0.9  # the unread grams may lift a key a little
_PAIR_WEIGHT = 0.25  # its characters have counted already
_BY_LENGTH = (np.arange(grams.LONGEST + 1) + 6.0) ** -0.5
_LENGTH_SCALES = _BY_LENGTH.tolist()
_COUNTS = """
SELECT gram, count, length(numbers), CASE WHEN count <= ?2 THEN numbers END
FROM json_each(?1) CROSS JOIN grams ON gram = value
UNION ALL SELECT 0, key_count, NULL, NULL FROM index_state
"""
# One row of JSON costs far less than a row for each.
_COUNTS_ALONE = """
SELECT json_group_array(coalesce((SELECT count FROM grams WHERE gram = value), 0)) FROM json_each(?)
"""
_LISTS = "SELECT gram, numbers FROM json_each(?) CROSS JOIN grams ON gram = value WHERE length(numbers)"
_KEYS = "SELECT number, keys.key FROM json_each(?1) CROSS JOIN keys ON number = value"
_TYPED_KEYS = f"""{_KEYS} WHERE EXISTS (
    SELECT 1 FROM names JOIN entities ON entities.number = entity WHERE names.key = keys.key AND {HAS_TYPE}
)"""
# The index on `type` is skipped through, a distinct value at a time. Nothing comes of over ?1 entities.
_KEYS_OF_RARE_TYPES = f"""
WITH RECURSIVE kinds (type) AS (
    SELECT min(type) FROM entities UNION ALL
    SELECT (SELECT min(type) FROM entities WHERE type > kinds.type) FROM kinds WHERE type IS NOT NULL
), few AS (
    SELECT number FROM entities
    WHERE type IN (SELECT type FROM kinds WHERE {HAS_TYPE.replace("entities", "kinds")}) LIMIT ?1 + 1
)
SELECT DISTINCT names.key FROM few CROSS JOIN names ON entity = number WHERE (SELECT count(*) FROM few) <= ?1
"""


class _Postings:
    """The counts of some grams, and the lists of those asked for. Short lists come with the counts."""

    def __init__(self, query: Query, wanted: Iterable[int]) -> None:
        rows = query(_COUNTS, [_json(wanted), _SHORT_LIST])
        self.counts: dict[int, int] = {row[0]: row[1] for row in rows}
        self.key_count = self.counts.pop(0)
        self.lists: dict[int, bytes] = {row[0]: row[3] for row in rows if row[3]}
        self._listed = {row[0] for row in rows if row[2]}
        self._query = query

    def rarest(self, wanted: Iterable[int], postings: int) -> list[int]:
        """The rarest grams that have so many postings between them, and at least one."""
        chosen: list[int] = []
        for gram in sorted(filter(self._listed.__contains__, wanted), key=self.counts.__getitem__):
            postings -= self.counts[gram]
            if postings < 0 and chosen:
                break
            chosen.append(gram)
        return chosen

    def heaviest(
        self, read: list[int], weights: dict[int, float], limit: int | None, least: float
    ) -> dict[int, float]:
        lists = [self.lists[gram] for gram in read]
        return grams.heaviest(lists, [weights[gram] for gram in read], _BY_LENGTH, limit, least)

    def read(self, wanted: Iterable[int]) -> None:
        if missing := set(wanted).difference(self.lists):
            self.lists.update(dict.fromkeys(missing, b""))  # Another process may have just removed one.
            self.lists.update(self._query(_LISTS, [_json(missing)]))


def closest_keys(
    query: Query, keys: Sequence[str], limit: int, types: str | None, within: float
) -> list[list[tuple[str, float]]]:
    """See `NameIndex.search`. `types` is the parameter of `HAS_TYPE`."""
    size = 16 if types else _BATCH  # With types, every number is kept until enough have passed.
    batches = (keys[start : start + size] for start in range(0, len(keys), size))
    return [found for batch in batches for found in _closest_keys(query, batch, limit, types, within)]


def _closest_keys(
    query: Query, keys: Sequence[str], limit: int, types: str | None, within: float
) -> list[list[tuple[str, float]]]:
    held = [grams.grams_in(letters_of(key)) for key in keys]
    postings = _Postings(query, set().union(*held))
    weights = {
        gram: grams.rarity(count, postings.key_count) * (1 if gram < 1 << 21 else _PAIR_WEIGHT)
        for gram, count in postings.counts.items()
    }
    unknown = grams.rarity(0, postings.key_count) * _PAIR_WEIGHT
    if types and (few := query(_KEYS_OF_RARE_TYPES, [_RARE_TYPE, types])):
        stored = {
            at << grams.LENGTH_BITS | min(len(key), grams.LONGEST): key for at, (key,) in enumerate(few)
        }
        chosen: list[list[int]] = [[]] * len(keys)
        ranked = [dict.fromkeys(stored, 0.0)] * len(keys)
    else:
        chosen = [postings.rarest(texts, POSTINGS) for texts in held]
        postings.read(gram for read in chosen for gram in read)
        cap, least = (None, 0.0) if types else (limit, within * _MAY_CATCH_UP)
        ranked = [postings.heaviest(read, weights, cap, least) for read in chosen]
        stored = _stored_keys(query, ranked, limit, types)
    results = []
    for key, texts, read, sums in zip(keys, held, chosen, ranked, strict=True):
        # The commoner grams are looked for in the few keys that the rarer ones chose.
        unread = [
            (text, weights[gram]) for gram, text in texts.items() if gram in weights and gram not in read
        ]
        whole = (
            sum([weights.get(gram, unknown) for gram in texts]) * _LENGTH_SCALES[min(len(key), grams.LONGEST)]
        )
        found = []
        for number, total in sums.items():
            if other := stored.get(number):
                for text, weight in unread:
                    if text in other:
                        total += weight
                score = total * _LENGTH_SCALES[number & grams.LONGEST] / whole
                found.append((-2.0 if other == key else score * -1e6 // 1 / 1e6, other))
        found.sort()
        hits = [(other, -score if score > -1 else 1.0) for score, other in found[:limit] if score]
        least = within * hits[0][1] if hits else 0
        results.append([hit for at, hit in enumerate(hits) if at < grams.FEWEST or hit[1] >= least])
    return results


def counts_of(query: Query, wanted: Iterable[int]) -> list[int]:
    """See `NameIndex.counts`."""
    return orjson.loads(query(_COUNTS_ALONE, [orjson.dumps(list(wanted)).decode()])[0][0])


def _stored_keys(
    query: Query, ranked: list[dict[int, float]], wanted: int, types: str | None
) -> dict[int, str]:
    """From each ranking, the first `wanted` or so of the keys that name an entity of the types."""
    if not types:
        return dict(query(_KEYS, [_json(set().union(*ranked))]))
    stored: dict[int, str] = {}
    for numbers in map(list, ranked):
        start, size, found = 0, wanted, 0
        while start < len(numbers) and found < wanted:
            stored.update(rows := query(_TYPED_KEYS, [_json(numbers[start : start + size]), types]))
            start, size, found = start + size, 2 * size, found + len(rows)
    return stored


def _json(values: Iterable[int]) -> str:
    """In order, so that SQLite reads each page once."""
    return orjson.dumps(sorted(values)).decode()
