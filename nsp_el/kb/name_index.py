"""Questions about a KB's names, each answered by a few index seeks. Arguments are normalised already."""

import functools
from collections.abc import Collection, Iterable, Sequence

import orjson

from nsp_el.kb.connections import KbFile
from nsp_el.kb.schema import COLUMNS, HAS_TYPE, from_row
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import code_of, on_other_exchanges
from nsp_el.text.normalise import letters_of, normalise

LONGEST_FOUND_NAME = 128
_FIRST_LOOK = 10  # characters; enough to settle nearly every offset in one seek
_LAST_CHARACTER = "\U0010ffff"
_ENTITIES_OF_A_CODE = 128
_KEYS_OF_A_CORE = 256

_OF_KEY = "SELECT entity FROM names WHERE key = {} ORDER BY popularity DESC, entity LIMIT ?3"
_TYPED_OF_KEY = f"""
SELECT entity FROM names JOIN entities ON number = entity WHERE key = {{}} AND {HAS_TYPE}
ORDER BY names.popularity DESC, entity LIMIT ?3
"""
_IN_ORDER = "ORDER BY popularity DESC, number"
_ENTITIES = f"SELECT {COLUMNS} FROM entities WHERE number IN ({{}}) {_IN_ORDER}"
# Each entity comes once, with all the keys that found it: one with thousands of aliases may have many.
_ENTITIES_OF = f"""
SELECT found_by, {COLUMNS} FROM (
    SELECT number AS found, json_group_array(text) AS found_by FROM (SELECT value AS text FROM json_each(?1))
    CROSS JOIN entities WHERE number IN ({{}}) GROUP BY number
) CROSS JOIN entities ON number = found {_IN_ORDER}
"""
_CODED = f"""
SELECT {COLUMNS} FROM entities WHERE number IN (
    SELECT number FROM entities WHERE id IN (?1, upper(?1), ?3, upper(?3))
    UNION ALL SELECT * FROM (SELECT entity FROM names WHERE key IN (?1, ?3) LIMIT {_ENTITIES_OF_A_CODE})
    UNION ALL SELECT * FROM (SELECT entity FROM codes WHERE code = ?3 LIMIT {_ENTITIES_OF_A_CODE})
) AND (?2 IS NULL OR {HAS_TYPE}) {_IN_ORDER}
"""
# Without LIMIT, SQLite would flatten the query and run each seek twice.
_PRECEDING = """
SELECT * FROM (
    SELECT bound.key, (
        SELECT {0} FROM {1} WHERE {0} BETWEEN substr(value, 1, 2) AND value ORDER BY {0} DESC LIMIT 1
    ) AS name FROM json_each(?) AS bound LIMIT -1
) WHERE name IS NOT NULL
"""
_EXISTING = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM names WHERE key = value)"
_FORMS = "SELECT letters, forms.key FROM json_each(?1) CROSS JOIN forms ON letters = value"
_CORES = f"""
{_FORMS} UNION ALL SELECT * FROM (
    SELECT core, cores.key FROM json_each(?1) CROSS JOIN cores ON core = value LIMIT {_KEYS_OF_A_CORE}
)
"""
_EACH_CORE = f"""
{_FORMS} UNION ALL SELECT value, cores.key FROM json_each(?1) CROSS JOIN cores ON core = value
AND cores.key IN (SELECT key FROM cores WHERE core = value LIMIT {_KEYS_OF_A_CORE})
"""
_SAMPLE = """
SELECT name FROM entities WHERE number IN (
    SELECT (SELECT min(number) FROM entities WHERE number > value * (SELECT max(number) FROM entities) / ?2)
    FROM json_each(?1)
)
"""
_STARTING = "SELECT key FROM forms WHERE letters BETWEEN ? AND ? LIMIT ?"


class NameIndex:
    """What retrieval, detection and the matching of names ask of a KB.

    `types`, where a call takes it, keeps only entities of those types, whatever their case. The type ""
    stands for an entity that has none.
    """

    def __init__(self, file: KbFile) -> None:
        self._query = functools.partial(file.query, names=True)

    def __len__(self) -> int:
        """The number of distinct keys."""
        return self._query("SELECT key_count FROM index_state")[0][0]

    def entities(self, key: str, limit: int | None, *, types: Collection[str] = ()) -> list[Entity]:
        """The entities with this name, most popular first, then in the order they were added."""
        sql = _ENTITIES.format((_TYPED_OF_KEY if types else _OF_KEY).format("?1"))
        return [from_row(row) for row in self._query(sql, [key, _types(types), _limit(limit)])]

    def entities_of(
        self, keys: Iterable[str], limit: int | None, *, types: Collection[str] = ()
    ) -> dict[str, list[Entity]]:
        """`entities` for each of `keys`, in one query."""
        found: dict[str, list[Entity]] = {key: [] for key in keys}
        sql = _ENTITIES_OF.format((_TYPED_OF_KEY if types else _OF_KEY).format("text"))
        for row in self._query(sql, [_json(found), _types(types), _limit(limit)]) if found else ():
            entity = from_row(row[1:])
            for key in orjson.loads(row[0]):
                found[key].append(entity)
        return found

    def ranked_entities(self, keys: Iterable[tuple[str, float]], limit: int | None) -> list[Entity]:
        """The entities of (key, similarity) pairs given best first, by similarity and then popularity."""
        found: dict[str, tuple[Entity, float]] = {}
        previous = None
        for key, similarity in keys:
            if limit is not None and len(found) >= limit and similarity != previous:
                break
            previous = similarity
            for entity in self.entities(key, limit):
                found.setdefault(entity.id, (entity, similarity))
        ranked = sorted(found.values(), key=lambda item: (-item[1], -item[0].popularity))
        return [entity for entity, _ in ranked[:limit]]

    def coded(self, key: str, *, types: Collection[str] = (), written: str = "") -> list[Entity]:
        """The entities that have this code as their id, as a name, or in a fact such as 股票代码.

        Those are left out that have it on another exchange than `key` does, or the text it was `written` in.
        """
        code = code_of(key)
        found = [from_row(row) for row in self._query(_CODED, [key, _types(types), code])] if code else []
        return [one for one in found if not on_other_exchanges(written or key, _codes_of(one))]

    def spellings(self, key: str) -> list[str]:
        """The keys that differ from `key` in nothing but spaces and punctuation, with itself if it is one."""
        letters = letters_of(key)
        return [other for _, other in self._query(_FORMS, [_json([letters])]) if letters_of(other) == letters]

    def with_core(self, cores: Iterable[str]) -> list[tuple[str, str]]:
        """(core, key) for the keys whose letters are one of `cores`, or are so once stripped.

        Stripped, a company has no region or legal form, a place no suffix, and any name no notes or marks.
        """
        return self._query(_CORES, [_json(cores)])

    def with_each_core(self, cores: Iterable[str]) -> dict[str, list[str]]:
        """`with_core` for each of `cores` on its own, in one query."""
        found: dict[str, list[str]] = {core: [] for core in cores}
        for core, key in self._query(_EACH_CORE, [_json(found)]) if found else ():
            found[core].append(key)
        return found

    def search(self, key: str, limit: int = 64, *, types: Collection[str] = ()) -> list[tuple[str, float]]:
        """The `limit` keys that share most with `key`, best first, with scores from 0 to 1.

        Each shared character and pair counts by its rarity in the KB, and a long key is marked down.
        """
        return self.search_many([key], limit, types=types)[0]

    def search_many(
        self, keys: Sequence[str], limit: int = 64, *, types: Collection[str] = (), within: float = 0.0
    ) -> list[list[tuple[str, float]]]:
        """`search` for each of `keys`, in about half the time.

        Past the first few, a key is left out if it has less than `within` of the best score.
        """
        from nsp_el.kb import name_search  # imports numpy, which exact lookups never need

        return name_search.closest_keys(self._query, keys, limit, _types(types), within)

    def sample(self, size: int) -> list[str]:
        """Up to `size` entities' names as they are written, from evenly spaced places in the KB."""
        return [name for (name,) in self._query(_SAMPLE, [orjson.dumps(list(range(size))).decode(), size])]

    def counts(self, grams: Iterable[int]) -> list[int]:
        """How many keys hold each character or pair, given as `grams.gram_of` numbers them."""
        from nsp_el.kb import name_search

        return name_search.counts_of(self._query, grams)

    def starting(self, letters: str, limit: int) -> list[str]:
        """The first `limit` keys whose letters start with these."""
        return [key for (key,) in self._query(_STARTING, [letters, letters + _LAST_CHARACTER, limit])]

    def occurrences(self, text: str) -> list[tuple[int, int]]:
        """Every span of two or more characters that is a name, overlapping or not."""
        return self._spans(text, _PRECEDING.format("key", "names"))

    def loose_occurrences(self, letters: str) -> list[tuple[int, int, str]]:
        """(start, end, key) wherever two or more of a text's letters are a key's, less any market marks."""
        spans = self._spans(letters, _PRECEDING.format("letters", "forms"))
        keys: dict[str, list[str]] = {letters[start:end]: [] for start, end in spans}
        for form, key in self._query(_FORMS, [_json(keys)]) if keys else ():
            keys[form].append(key)
        return [(start, end, key) for start, end in spans for key in keys[letters[start:end]]]

    def existing(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` that are names."""
        return {key for (key,) in self._query(_EXISTING, [_json(keys)])} if keys else set()

    def known(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` that are names, or have `spellings` that are."""
        forms = self._query(_FORMS, [_json(set(map(letters_of, keys)))]) if keys else ()
        spelt = {letters for letters, other in forms if letters_of(other) == letters}
        return self.existing(keys) | {key for key in keys if letters_of(key) in spelt}

    def _spans(self, text: str, sql: str) -> list[tuple[int, int]]:
        """The sorted index serves as a trie. The last name that sorts before the text at some offset is the
        longest name there, or else shows how long one can be. Each round asks that for all offsets at once.
        """
        found = []
        starts: Sequence[int] = range(len(text) - 1)
        bounds = [text[start : start + _FIRST_LOOK] + _LAST_CHARACTER for start in starts]
        first_round = True
        while bounds:
            shorter = []
            for index, name in self._query(sql, [_json(bounds)]):
                start = starts[index]
                if len(name) <= LONGEST_FOUND_NAME and text.startswith(name, start):
                    found.append((start, start + len(name)))
                    length = len(name) - 1
                else:
                    length = 2
                    while length < len(name) and text.startswith(name[: length + 1], start):
                        length += 1
                    if first_round and length >= _FIRST_LOOK:
                        length = LONGEST_FOUND_NAME
                if length > 1:
                    shorter.append((start, length))
            starts = [start for start, _ in shorter]
            bounds = [text[start : start + length] for start, length in shorter]
            first_round = False
        return found


def _json(texts: Iterable[str]) -> str:
    return orjson.dumps(list(texts)).decode()


def _types(types: Collection[str]) -> str | None:
    # SQLite's lower() knows only ASCII, and so does that of bytes.
    names = [types] if isinstance(types, str) and types else types
    return _json(f"|{name.encode(errors='replace').lower().decode()}|" for name in names) if names else None


def _limit(limit: int | None) -> int:
    return -1 if limit is None else limit


def _codes_of(entity: Entity) -> str:
    return normalise(" | ".join([entity.id, *entity.aliases, *(value for _, value in entity.facts)]))
