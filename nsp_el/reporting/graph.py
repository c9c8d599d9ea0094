"""The texts' entities as a graph, whose edges are co-occurrences and the KB's relations."""

import re
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from nsp_el.errors import InputError
from nsp_el.reporting.cooccurrence import UNIT_ENDS, cooccurrences
from nsp_el.reporting.records import TextSubjects

if TYPE_CHECKING:
    import networkx

CO_OCCURS = "co_occurs"

# XML cannot hold most control characters, and Neo4j's importer refuses a line break. Unicode has a picture
# for each control character, so ids that differ only in these stay apart.
_UNWRITABLE = {code: 0x2400 + code for code in range(32)} | dict.fromkeys(
    (*range(0xD800, 0xE000), 0xFFFE, 0xFFFF), 0xFFFD
)
_LINE_BREAKS = re.compile(r"[\t\n\r\x85\u2028\u2029]+")

_SCHEMA = """
CREATE TABLE pairs (
  one, other, count, texts, strength, last_text, last_start, entities, evidence, text_number, text_id
);
CREATE UNIQUE INDEX pair ON pairs (one, other);
"""
# A pair counts once in a sentence, however often it is named there.
# A sentence with few names says more about two of them than a list does, so it takes over as the evidence.
_COUNT_PAIR = """
INSERT INTO pairs VALUES (?, ?, 1, 1, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (one, other) DO UPDATE SET
  count = count + 1,
  texts = texts + (last_text != excluded.last_text),
  strength = strength + excluded.strength,
  last_text = excluded.last_text,
  last_start = excluded.last_start,
  entities = min(entities, excluded.entities),
  evidence = iif(excluded.entities < entities, excluded.evidence, evidence),
  text_number = iif(excluded.entities < entities, excluded.text_number, text_number),
  text_id = iif(excluded.entities < entities, excluded.text_id, text_id)
WHERE (last_text, last_start) != (excluded.last_text, excluded.last_start)
"""
_COUNTS = "count, texts, round(strength, 4), evidence, text_number, text_id FROM pairs"


@dataclass(slots=True)
class GraphNode:
    """An entity, with its `id`, `name`, `type` and `description`, and its `mentions` in so many `texts`."""

    id: str
    name: str
    type: str
    description: str
    mentions: int = 0
    texts: int = 0


@dataclass(frozen=True, slots=True)
class GraphEdge:
    """The `relation` of the entity `source` to `target`. If the KB has none between them, it is "co_occurs".

    `count` is the number of sentences that name both, in so many `texts`. In `strength`, a sentence with n
    entities counts 1 / (n - 1), so a list counts little. `evidence` is one of the sentences, from the text
    with `text_number` and `text_id`. A relation that no sentence shows has a count of 0 and no evidence.
    """

    source: str
    target: str
    relation: str
    count: int = 0
    texts: int = 0
    strength: float = 0.0
    evidence: str = ""
    text_number: int = 0
    text_id: str = ""


class EntityGraph:
    """The entities that `texts` name, with the KB's relations among them and their co-occurrences.

    Memory grows with the number of entities. The pairs are counted in a temporary file.

    Args:
        texts: What `find_subjects` gave. With a KB it gives the relations too.
        within: Two entities co-occur when they are in one "sentence", or in one "paragraph".
        min_count: Leave out a pair that co-occurs less often, unless the KB relates the two.
    """

    def __init__(
        self, texts: Iterable[TextSubjects] = (), *, within: str = "sentence", min_count: int = 1
    ) -> None:
        if within not in UNIT_ENDS:
            raise InputError(f"within must be {' or '.join(map(repr, UNIT_ENDS))}, not {within!r}.")
        self.within, self.min_count = within, min_count
        self._nodes: dict[str, GraphNode] = {}
        self._relations: dict[str, tuple[tuple[str, str], ...]] = {}
        self._texts = 0
        # With no name, SQLite makes a temporary file and deletes it on closing.
        self._pairs = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._pairs.close)
        self._pairs.executescript(_SCHEMA)
        for text in texts:
            self.add(text)

    def add(self, text: TextSubjects) -> None:
        """Count one more `text`. Names that it has only in a byline or source are left out."""
        self._texts += 1
        for subject in text.subjects:
            if not subject.salience:
                continue
            key = _as_id(subject.entity_id)
            if key not in self._nodes:
                name, type_, description = map(_one_line, (subject.name, subject.type, subject.description))
                self._nodes[key] = GraphNode(key, name, type_, description)
                self._relations[key] = subject.relations
            self._nodes[key].mentions += subject.count
            self._nodes[key].texts += 1
        place = text.number, _one_line(text.id)
        rows = (
            (*sorted(map(_as_id, ids)), 1 / (named - 1), self._texts, start, named, _one_line(words), *place)
            for *ids, start, named, words in cooccurrences(text, self.within)
        )
        self._pairs.executemany(_COUNT_PAIR, rows)

    def nodes(self) -> list[GraphNode]:
        """The entities, the most mentioned first, as dataclasses with the fields of the node table."""
        return sorted(self._nodes.values(), key=lambda node: -node.mentions)

    def edges(self) -> Iterator[GraphEdge]:
        """The KB's relations, and then the other pairs, as dataclasses with the fields of the edge table."""
        related = set()
        for source, relations in self._relations.items():
            for relation, target in dict.fromkeys((_one_line(name), _as_id(key)) for name, key in relations):
                if target in self._nodes and target != source:
                    related.add(pair := (min(source, target), max(source, target)))
                    counts = self._pairs.execute(f"SELECT {_COUNTS} WHERE one = ? AND other = ?", pair)
                    yield GraphEdge(source, target, relation, *(counts.fetchone() or ()))
        rows = self._pairs.execute(f"SELECT one, other, {_COUNTS} WHERE count >= ?", [self.min_count])
        for one, other, *counts in rows:
            if (one, other) not in related:
                yield GraphEdge(one, other, CO_OCCURS, *counts)

    def to_networkx(self) -> "networkx.MultiGraph":
        """An undirected `networkx.MultiGraph`, with the attributes that a GraphML file has."""
        import networkx

        graph = networkx.MultiGraph()
        graph.add_nodes_from((node.id, node_attributes(node)) for node in self.nodes())
        graph.add_edges_from((edge.source, edge.target, edge_attributes(edge)) for edge in self.edges())
        return graph


def node_attributes(node: GraphNode) -> dict[str, Any]:
    """A node's attributes in a graph file. Gephi shows `label`."""
    attributes = {"label": node.name, **asdict(node)}
    del attributes["id"]
    return attributes


def edge_attributes(edge: GraphEdge) -> dict[str, Any]:
    """An edge's attributes in a graph file.

    Co-occurrence has no direction, and networkx reads no graph that mixes both kinds of edge. So the graph is
    undirected, and `from` keeps the direction of a relation. Gephi may drop an edge whose weight is 0.
    """
    return {
        "weight": float(max(edge.count, 1)),
        "relation": edge.relation,
        "from": "" if edge.relation == CO_OCCURS else edge.source,
        "count": edge.count,
        "texts": edge.texts,
        "strength": edge.strength,
        "evidence": edge.evidence,
        "text_number": edge.text_number,
        "text_id": edge.text_id,
    }


def _as_id(entity_id: str) -> str:
    return entity_id if entity_id.isprintable() else entity_id.translate(_UNWRITABLE)


def _one_line(text: str) -> str:
    return text if text.isprintable() else _LINE_BREAKS.sub(" ", text).translate(_UNWRITABLE)
