"""Records that speak of one entity more than once: repeated ids, and `alias_of`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nsp_el.errors import InputError
from nsp_el.files.source import BadRecord
from nsp_el.kb.formats import NewAliases
from nsp_el.kb.formats.scratch import ScratchMap
from nsp_el.kb.joining import Lookup, with_lists_of, with_names
from nsp_el.kb.merges import merged_of, with_merged
from nsp_el.records.entity import Entity

logger = logging.getLogger(__name__)

REPEATED_IDS = ("error", "skip", "merge")
# Two more rules are for formats. Under FIRST a repeat can only be the same thing, and is just counted.
# Under ONCE an entity that is there under the same name is passed over, so a file can be imported twice.
FIRST, ONCE = "first", "once"
_MAX_LISTED = 1000


class Merger:
    """Lets each id through once, and keeps what must be added to an entity until all are written.

    `stored` reads the KB as it was before the import. `scratch` is an empty map to work in.
    """

    def __init__(self, rule: str, stored: Lookup, scratch: ScratchMap) -> None:
        self._rule, self._stored, self._scratch = rule, stored, scratch
        self._repeats: list[str] = []
        self._counts: Counter[str] = Counter()

    def rows(self, found: Iterable[tuple[str, Entity] | NewAliases]) -> Iterator[tuple[str, Entity]]:
        for item in found:
            if isinstance(item, NewAliases):
                self._scratch.append(item.entity_id, item)
            elif not (first := self._earlier(*item)):
                if self._rule != "error" or not self._repeats:  # or else the import fails anyway
                    yield item
            else:
                place, entity = item
                self._counts["repeats"] += 1
                if len(self._repeats) < _MAX_LISTED:
                    self._repeats.append(f"{place}: duplicate id {entity.id!r}, first used {first}.")
                if self._rule in ("merge", ONCE):
                    self._scratch.append(entity.id, item)
        if self._rule == "error" and self._repeats:
            raise InputError(
                f"{self._listed()}\nNothing was imported. Give each entity an id of its own, or pass "
                "--repeated-ids skip to keep the first of each, or --repeated-ids merge to join them."
            )

    def amendments(self, get: Lookup) -> Iterator[tuple[str, Entity, list[str]]]:
        # An entity is written once, whichever of its ids are given.
        for entity_id in self._scratch.list_keys():
            if (entity := get(entity_id)) and entity.id != entity_id:
                self._scratch.move_list(entity_id, entity.id)
        for entity_id, changes in self._scratch.lists():
            entity = old = get(entity_id)
            added, named = 0, list[str]()
            for change in changes:
                place = change.place if isinstance(change, NewAliases) else change[0]
                if entity is None:
                    raise BadRecord(
                        place,
                        f'"alias_of" is {entity_id!r}, and no entity has that id. '
                        "`nsp-el kb search NAME` finds ids.",
                    )
                if isinstance(change, NewAliases):
                    before, entity = entity, with_names(entity, change.names)
                    named += change.names
                    added += len(entity.aliases) - len(before.aliases)
                elif self._rule == "merge":
                    entity = self._merged(entity, change[1])
                elif change[1].name not in (entity.name, *entity.aliases):
                    raise BadRecord(
                        place, f"duplicate id {entity_id!r}: {entity.name} has it. Give this entity another."
                    )
            self._counts.update(aliases=added, aliased=bool(added))
            if entity is not None and (entity != old or named):
                yield place, entity, named

    def report(self) -> None:
        counts = self._counts
        if counts["repeats"] and self._rule in (FIRST, ONCE):
            logger.warning("Left out %s: repeated.", f"{counts['repeats']:,}")
        elif counts["repeats"]:
            verb = "Merged" if self._rule == "merge" else "Skipped"
            logger.warning("%s\n%s %s with a repeated id.", self._listed(), verb, f"{counts['repeats']:,}")
        if counts["clashes"]:
            logger.warning(
                "%s of them had another description, summary or parent. The first was kept.",
                f"{counts['clashes']:,}",
            )
        if counts["aliases"]:
            logger.warning(
                "Added %s to %s.",
                "1 alias" if counts["aliases"] == 1 else f"{counts['aliases']:,} aliases",
                "1 entity" if counts["aliased"] == 1 else f"{counts['aliased']:,} entities",
            )

    def _earlier(self, place: str, entity: Entity) -> str:
        """Where the id was used before, or nothing."""
        if self._rule in ("skip", "merge", ONCE) and self._stored(entity.id):
            return "in the KB"
        # A file's name need not be valid text.
        if self._scratch.add(entity.id, place.encode(errors="replace")):
            return ""
        return f"at {self._scratch.get(entity.id).decode()}"

    def _merged(self, first: Entity, other: Entity) -> Entity:
        pairs = [(getattr(first, key), getattr(other, key)) for key in ("description", "summary", "parent")]
        self._counts["clashes"] += any(ours and theirs and ours != theirs for ours, theirs in pairs)
        return replace(
            with_merged(with_lists_of(first, other), merged_of(other)),
            description=first.description or other.description,
            summary=first.summary or other.summary,
            parent=first.parent or other.parent,
        )

    def _listed(self) -> str:
        more = self._counts["repeats"] - len(self._repeats)
        return "\n".join([*self._repeats, *([f"And {more:,} more."] if more else [])])
