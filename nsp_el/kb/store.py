"""The knowledge base as callers see it."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Self

from nsp_el.errors import InputError, KnowledgeBaseError
from nsp_el.kb.added_aliases import AliasKeeper, mark_added
from nsp_el.kb.connections import KbFile, create_file
from nsp_el.kb.merge_keeper import MergeKeeper
from nsp_el.kb.merges import KEPT_FOR, MERGED_INTO, merge_pairs, read_current, read_merged, with_merged
from nsp_el.kb.name_index import NameIndex
from nsp_el.kb.schema import COLUMNS, HAS_MERGES, PARENT, from_row
from nsp_el.kb.writing import delete_entities, write_entities
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

Rows = Iterable[tuple[str, Entity]]  # each with its place in the source, for errors to name
Amended = Iterable[tuple[str, Entity, Sequence[str]]]  # each with the aliases that a person added too
Amendment = Callable[[Callable[[str], Entity | None]], Amended]

_PAGE = 500
_SHORTEST_SEARCHED_CODE = 4  # a shorter id is mostly a row number
_POINTING = "FROM relations JOIN entities ON number = entity WHERE"
_CHILDREN = f"SELECT {COLUMNS} {_POINTING} target = ? AND relation = ? ORDER BY entity LIMIT ?"
_REFERRERS = f"SELECT relation, {COLUMNS} {_POINTING} target = ? ORDER BY relation, entity LIMIT ?"
_DANGLING = f"""
SELECT id, relation, target {_POINTING} NOT EXISTS (SELECT 1 FROM entities AS other WHERE other.id = target)
ORDER BY +entity, relation, target
"""


class KnowledgeBase:
    """Entities in the SQLite file at `path`, read on demand. `create` makes the file if it is missing.

    With `read_only` it is never changed, even if it has an earlier format.
    One object serves any number of threads, survives a fork and can be pickled. Every read sees all
    changes committed so far, by any process.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, create: bool = False, read_only: bool = False
    ) -> None:
        if create and read_only:
            raise InputError("A knowledge base cannot be both created and read-only.")
        self.path = _absolute(path)
        self.read_only = read_only
        if create:
            create_file(self.path)
        self._file = KbFile(self.path, read_only=read_only)
        self.names = NameIndex(self._file)

    @classmethod
    def starter(cls) -> "KnowledgeBase":
        """The mostly model-written KB that ships with the package. It is read-only."""
        from nsp_el.kb.starter import StarterKnowledgeBase

        return StarterKnowledgeBase()

    def get(self, entity_id: str) -> Entity | None:
        """The entity whose id is `entity_id`, or the one that it was merged into, or None."""
        rows = self._file.query(f"SELECT {COLUMNS} FROM entities WHERE id = ?", [entity_id])
        rows = rows or self._query_merges(KEPT_FOR, entity_id)
        return from_row(rows[0]) if rows else None

    def current_id(self, entity_id: str) -> str:
        """The id of the entity that `entity_id` was merged into. Any other id comes back as it is."""
        return entity.id if (entity := self.get(entity_id)) else entity_id

    def merged_into(self, entity_id: str) -> list[Entity]:
        """The records that were merged into the entity `entity_id`, as they were, with their old ids."""
        return list(map(from_row, self._query_merges(MERGED_INTO, entity_id)))

    def lookup(self, name: str, limit: int | None = None) -> list[Entity]:
        """Up to `limit` entities with this `name` or alias: most popular first, then in import order.

        Names are compared once normalised, and failing that without their spaces and punctuation.
        """
        _check_limit(limit or 0)
        key = normalise(name)
        return self.names.entities(key, limit) or self.names.ranked_entities(
            [(other, 1.0) for other in self.names.spellings(key)], limit
        )

    def search(self, query: str, limit: int = 10) -> list[Entity]:
        """Up to `limit` entities: exact matches, then those with `query` as their code or a name like it."""
        from nsp_el.names.searching import similar_keys  # It is built on this module.

        _check_limit(limit)
        if not (key := normalise(query)):
            return []
        found = self.lookup(query, limit)
        if len(key) >= _SHORTEST_SEARCHED_CODE:
            found += self.names.coded(key)
        found += self.names.ranked_entities(similar_keys(self.names, key), limit)
        return list({entity.id: entity for entity in found}.values())[:limit]

    def children(self, entity_id: str, limit: int | None = None) -> list[Entity]:
        """Up to `limit` of the entities whose parent is `entity_id`, in import order."""
        _check_limit(limit or 0)
        rows = self._file.query(
            _CHILDREN, [self.current_id(entity_id), PARENT, -1 if limit is None else limit]
        )
        return [from_row(row) for row in rows]

    def ancestors(self, entity_id: str) -> list[Entity]:
        """The parent of `entity_id`, its parent and so on. The chain ends at a missing id, or at a cycle."""
        chain: dict[str, Entity] = {}
        next_id = self.current_id(entity_id)
        while next_id and next_id not in chain and (entity := self.get(next_id)):
            chain[next_id] = entity
            next_id = entity.parent
        return list(chain.values())[1:]

    def referrers(self, entity_id: str, limit: int | None = None) -> list[tuple[str, Entity]]:
        """Up to `limit` (relation, entity) pairs that point at `entity_id`; a child's is "parent"."""
        _check_limit(limit or 0)
        rows = self._file.query(_REFERRERS, [self.current_id(entity_id), -1 if limit is None else limit])
        return [(row[0] or "parent", from_row(row[1:])) for row in rows]

    def dangling_relations(self) -> list[tuple[str, str, str]]:
        """(source id, relation, missing id) for each parent or relation whose entity the KB lacks."""
        rows = self._file.query(_DANGLING)
        return [(source, relation or "parent", target) for source, relation, target in rows]

    def stats(self) -> dict[str, Any]:
        """Counts of entities, of distinct names and of entities by type, with the file's version and size."""
        types: dict[str, int] = {}
        for joined, count in self._file.query("SELECT type, count(*) FROM entities GROUP BY type"):
            for name in filter(None, joined.split("|")):
                types[name] = types.get(name, 0) + count
        return {
            "path": str(self.path),
            "format_version": self._file.query("PRAGMA user_version")[0][0],
            "bytes": self.path.stat().st_size,
            "entities": len(self),
            "names": len(self.names),
            "types": dict(sorted(types.items(), key=lambda item: (-item[1], item[0]))),
        }

    def add(self, entity: Entity, *, replace: bool = False) -> None:
        """Add one `entity`. With `replace`, it takes the place of the one that has its id."""
        self.import_entities([(f"Entity {entity.name!r}", entity)], replace=replace)

    def remove(self, entity_id: str) -> None:
        """Delete the entity `entity_id`. Relations to it are kept, and dangle until that id is back."""
        self._check_changeable()
        if entity_id not in self:
            raise InputError(f"{self.path} has no entity with the id {entity_id!r}.")
        if (kept_id := self.current_id(entity_id)) != entity_id:
            raise InputError(f"{entity_id!r} was merged into {kept_id!r}. To remove that one, give its id.")
        with self._file.transaction() as connection:
            delete_entities(connection, [entity_id])

    def merge(self, kept_id: str, *other_ids: str) -> Entity:
        """Merge the entities `other_ids` into the entity `kept_id`, and return the result.

        It gains all that they had, relations to them point at it, and their ids lead to it from now on.
        """
        if not other_ids or kept_id in other_ids:
            raise InputError("To merge, give the id to keep, and then one or more other ids.")
        self.merge_pairs((kept_id, other_id) for other_id in other_ids)
        kept = self.get(kept_id)
        assert kept
        return kept

    def merge_pairs(self, pairs: Iterable[tuple[str, str]]) -> int:
        """`merge` all the (kept id, other id) `pairs` in order, or none. Count the entities that went.

        A pair that is one entity already is passed over.
        """
        self._check_changeable()
        with self._file.transaction() as connection:
            return merge_pairs(connection, pairs)

    def import_entities(self, rows: Rows, *, replace: bool = False) -> int:
        """Add all the (place, entity) `rows` or none, and count them. `replace` is as for `add`."""
        self._check_changeable()
        with self._file.transaction() as connection:
            count = (merges := MergeKeeper(connection, replace=replace)).write(rows)
        merges.report()
        return count

    def snapshot(self, *, merged: bool = False) -> Iterator[Entity]:
        """Entities in import order, all as they were when the first was read, whatever changes meanwhile.

        With `merged`, each carries the records that were merged into it, for an export to keep.
        """
        with self._file.snapshot() as connection:
            merged = merged and bool(connection.execute(HAS_MERGES).fetchall())
            for entity in map(
                from_row, connection.execute(f"SELECT {COLUMNS} FROM entities ORDER BY number")
            ):
                yield with_merged(entity, read_merged(connection, entity.id)) if merged else entity

    def has_merges(self) -> bool:
        """Whether any id leads to an entity that it was merged into."""
        return bool(self._query_merges("SELECT 1 FROM merged LIMIT 1"))

    def upgrade(self) -> bool:
        """Bring a file of an earlier format up to date, as any change would. False if it was already."""
        if self._file.is_current():
            return False
        self._check_changeable()
        with self._file.transaction():
            return True

    def close(self) -> None:
        """Let go of the file. A later call opens it again."""
        self._file.close()

    def _check_changeable(self) -> None:
        if self.read_only:
            raise KnowledgeBaseError(f"{self.path} was opened read-only. Open it without read_only=True.")

    def _query_merges(self, sql: str, *parameters: str) -> list[Any]:
        return self._file.query(sql, parameters) if self._file.query(HAS_MERGES) else []

    def __len__(self) -> int:
        return self._file.query("SELECT count(*) FROM entities")[0][0]

    def __bool__(self) -> bool:
        """True even when empty, so that `kb or default` never swaps a caller's KB for another."""
        return True

    def __contains__(self, entity_id: str) -> bool:
        """True of an id that was merged into another entity too, since `get` finds it."""
        is_own = self._file.query("SELECT 1 FROM entities WHERE id = ?", [entity_id])
        return bool(is_own or self._query_merges(KEPT_FOR, entity_id))

    def __iter__(self) -> Iterator[Entity]:
        """Entities in import order, a page at a time, so that the loop may change the KB."""
        sql = f"SELECT number, {COLUMNS} FROM entities WHERE number > ? ORDER BY number LIMIT {_PAGE}"
        last = 0
        while rows := self._file.query(sql, [last]):
            yield from (from_row(row[1:]) for row in rows)
            last = rows[-1][0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self.read_only)

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.path)!r})"


def import_into(
    path: str | os.PathLike[str], rows: Rows, *, replace: bool = False, amend: Amendment | None = None
) -> int:
    """`import_entities` on the KB at `path`. If there is none, one appears only when the import succeeds.

    An entity that is replaced keeps the aliases that a person added, and what was merged into it. `amend` is
    called once `rows` are written, in the same transaction, with a function that reads an entity by its id.
    The rows that it gives replace the entities with their ids, and are not counted.
    """
    counts: list[int] = []
    reports: list[Callable[[], None]] = []

    def write(connection: sqlite3.Connection) -> None:
        aliases, merges = AliasKeeper(connection), MergeKeeper(connection, replace=replace, restore=replace)
        reports.extend((aliases.report, merges.report))
        counts.append(merges.write(aliases.rows(rows) if replace else rows))
        write_entities(connection, aliases.renamed_rows(), replace=True)
        if amend:
            amended = amend(partial(read_current, connection))
            MergeKeeper(connection, replace=True).write(marked(connection, amended))

    def marked(connection: sqlite3.Connection, amended: Amended) -> Rows:
        for place, entity, added in amended:
            mark_added(connection, entity.id, added)
            yield place, entity

    if not create_file(_absolute(path), write):
        with closing(KbFile(_absolute(path))) as file, file.transaction() as connection:
            write(connection)
    for report in reports:
        report()
    return counts[0]


def copy_file(kb: KnowledgeBase, target: Path) -> None:
    """Copy a KB over `target`. Unlike a copy of the bytes, it is whole even while the KB is being edited."""
    from nsp_el.files.outputs import create_like, explained  # reading a KB needs nothing of `files`

    with explained(target):
        create_like(target, kb.path)
    with kb._file.snapshot() as original, explained(target), closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _reopen(path: Path, read_only: bool) -> KnowledgeBase:
    return KnowledgeBase(path, read_only=read_only)


def _check_limit(limit: int) -> None:
    if limit < 0:
        raise InputError(f"limit must be 0 or more, not {limit}.")
