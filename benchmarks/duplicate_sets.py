"""Lists of entities with known duplicates, for duplicates.py and duplicate_weights.py."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

import name_fields

from nsp_el import Entity, KnowledgeBase
from nsp_el.files.tables import read_table
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise

NODES = Path(__file__).with_name("nodes")


@dataclass(frozen=True)
class Listing:
    """`same` gives, for the id of each duplicate, the id that it duplicates.

    A list that `is_unclean` had duplicates before any was added, and they are not marked.
    """

    title: str
    entities: list
    same: dict = field(default_factory=dict)
    is_unclean: bool = False

    def kb(self, folder):
        kb = KnowledgeBase(Path(folder, f"{self.title}.db"), create=True)
        if not len(kb):
            kb.import_entities((one.id, one) for one in self.entities)
        return kb

    def thing(self, entity_id):
        return self.same.get(entity_id, entity_id)

    def pairs(self):
        things = defaultdict(list)
        for one in self.entities:
            things[self.thing(one.id)].append(one.id)
        return {frozenset(pair) for ids in things.values() for pair in combinations(ids, 2)}


def with_a_tenth(title, names, others, seed):
    """`names` maps ids to names. Of the (name, id) `others`, as many as a tenth of them become entities."""
    chosen = random.Random(seed).sample(others, min(len(others), len(names) // 10))
    added = {f"added-{number}": pair for number, pair in enumerate(chosen)}
    entities = [
        Entity(id, name) for id, name in (*names.items(), *((id, one[0]) for id, one in added.items()))
    ]
    return Listing(f"{title}-{seed}", entities, {id: one[1] for id, one in added.items()})


def companies(data, seed, half=None):
    """Legal names and stock names. With `half`, which is 0 or 1, the stock names are from that half only."""
    rows = [row for _, row in read_table(data / "linking" / "finance" / "kb.csv")]
    legal = {row["公司全称"]: row["股票代码"] for row in rows if row["公司全称"]}  # A and B shares have one
    stock = [(row["证券简称"], legal[row["公司全称"]]) for row in rows if row["公司全称"]]
    stock = stock if half is None else stock[half::2]
    return with_a_tenth("companies", {id: name for name, id in legal.items()}, stock, seed)


def with_sisters(listing, count, seed):
    """Add other companies of the same groups, each named by a company's brand and another one's trade."""
    chance = random.Random(seed)
    cores = [parts_of(normalise(one.name)).core for one in listing.entities if one.id not in listing.same]
    trades = [core[-2:] for core in cores if len(core) >= 4]
    brands = chance.sample([core for core in cores if len(core) >= 2], count)
    names = [
        (core if len(core) < 4 else core[:2]) + trade
        for core in brands
        if (trade := chance.choice(trades)) not in core
    ]
    return replace(
        listing,
        entities=[*listing.entities, *(Entity(f"sister-{at}", name) for at, name in enumerate(names))],
    )


def taiwan(data, seed):
    rows = [row for _, row in read_table(data / "linking" / "taiwan" / "kb.csv")]
    legal = {
        row["id"]: name
        for row in rows
        for name in row["aliases"].split("|")
        if parts_of(normalise(name)).legal_form
    }
    return with_a_tenth(
        "taiwan", legal, [(row["name"], row["id"]) for row in rows if row["id"] in legal], seed
    )


def public(data, title, part, seed, size=2500):
    """`size` neighbouring entities of a set under names/, with some names that were matched to them."""
    found = name_fields.public(data, title, part)
    ids = list(found.entities)
    start = random.Random(seed).randrange(len(ids) - size)
    names = {id: found.entities[id] for id in ids[start : start + size]}
    rows = [(name, id) for name, id in dict(found.rows).items() if names.get(id, name) != name]
    return replace(with_a_tenth(title, names, rows, seed), is_unclean=title == "abbreviations")


def starter(seed):
    """The starter KB's names and types, where an alias of a tenth of the entities is an entity of its own."""
    entities = list(KnowledgeBase.starter())
    counts = Counter(name for one in entities for name in (one.name, *one.aliases))
    kept = {one.id: one for one in entities if counts[one.name] == 1}
    aliases = [(name, id) for id, one in kept.items() for name in one.aliases if counts[name] == 1]
    listing = with_a_tenth("starter", {id: one.name for id, one in kept.items()}, aliases, seed)
    return replace(
        listing, entities=[replace(one, type=kept[listing.thing(one.id)].type) for one in listing.entities]
    )


def nodes(name):
    """A model-written table of a graph's nodes, as a large language model would have extracted them."""
    rows = [row for _, row in read_table(NODES / f"{name}.tsv")]
    entities = [
        Entity(row["id"], row["title"], description=row["description"], type=row["type"]) for row in rows
    ]
    return Listing(
        f"nodes-{name}", entities, {row["id"]: row["same_as"] for row in rows if row["same_as"] != "-"}
    )


def generated(data, seed, size=1500):
    """Customers, goods, people and firms, with variants and typos made by rule. A branch is no duplicate."""
    listings = {}
    for found in name_fields.generated(data, 400, random.Random(seed)):
        rows = [(name, id) for name, id in dict(found.rows).items() if id and name != found.entities[id]]
        ids = list(dict.fromkeys([*(id for _, id in rows), *found.entities]))[:size]
        listing = with_a_tenth(found.title, {id: found.entities[id] for id in ids}, rows, seed)
        branches = {one.id for one in listing.entities if re.search("分公司|办事处", one.name)}
        same = {id: other for id, other in listing.same.items() if id not in branches}
        listings[found.title] = replace(listing, same=same, is_unclean=found.title == "mistyped")
    del listings["addresses"]  # a street number after a township makes another thing
    return list(listings.values())
