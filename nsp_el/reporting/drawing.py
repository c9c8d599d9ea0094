"""The main part of a graph, as labels and lines for the page to draw."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import networkx
import numpy as np

from nsp_el.reporting.graph import CO_OCCURS, EntityGraph, GraphEdge, GraphNode
from nsp_el.reporting.layout import lay_out

DRAWN_NODES = 100
_FURTHER_EDGES = 50
_SMALLEST_FONT, _LARGEST_FONT = 12, 19
_LONGEST_LABEL = 11  # in Chinese characters


@dataclass(frozen=True, slots=True)
class NodeLabel:
    """A node's box, centred on `x` and `y`. `neighbours` are the positions of the labels joined to it."""

    node: GraphNode
    words: str
    font: float
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    neighbours: tuple[int, ...] = ()

    def border_towards(self, other: "NodeLabel") -> tuple[float, float]:
        """Where a line to `other` leaves the box. A line that shows through a box is thus not its own."""
        across, down = other.x - self.x, other.y - self.y
        share = 1 / max(abs(across) / (self.width / 2 - 2), abs(down) / (self.height / 2 - 2))
        return round(self.x + share * across, 1), round(self.y + share * down, 1)


@dataclass(frozen=True, slots=True)
class EdgeLine:
    """The line between the labels at two positions. It stands for all the `edges` between their nodes."""

    one: int
    other: int
    edges: tuple[GraphEdge, ...]
    thickness: float

    @property
    def is_relation(self) -> bool:
        return self.edges[0].relation != CO_OCCURS


@dataclass(frozen=True, slots=True)
class Drawing:
    """Labels, and lines with the strongest first. `edges` is how many the whole graph has."""

    width: float
    height: float
    labels: list[NodeLabel]
    lines: list[EdgeLine]
    edges: int


def draw(graph: EntityGraph) -> Drawing | None:
    """Lay out the most mentioned entities with their strongest edges. A graph with no edge gives None."""
    nodes, total = _main_nodes(graph)
    if not nodes:
        return None
    position = {node.id: at for at, node in enumerate(nodes)}
    whole = networkx.Graph()
    for edge in graph.edges():
        if edge.source in position and edge.target in position:
            one, other = position[edge.source], position[edge.target]
            earlier = whole.get_edge_data(one, other, {}).get("edges", ())
            # The KB's relation only doubles what the texts show, or every place would hang from its country.
            weight = edge.strength * (1 if edge.relation == CO_OCCURS else 2)
            whole.add_edge(one, other, weight=weight, edges=(*earlier, edge))
    pairs = _strongest(whole)
    most = max(whole.edges[pair]["edges"][0].count for pair in pairs)
    lines = []
    for pair in pairs:
        edges = whole.edges[pair]["edges"]
        lines.append(EdgeLine(*pair, edges, round(1 + 4 * _scaled(edges[0].count, most), 1)))
    labels = _labels(nodes)
    sizes = np.array([(label.width, label.height) for label in labels])
    centres = lay_out(sizes, pairs)
    centres -= (centres - sizes / 2).min(0) - 4
    drawn = networkx.Graph(pairs)
    labels = [
        replace(label, x=round(x, 1), y=round(y, 1), neighbours=tuple(drawn[at]))
        for at, (label, (x, y)) in enumerate(zip(labels, centres.tolist(), strict=True))
    ]
    width, height = np.ceil((centres + sizes / 2).max(0) + 4).tolist()
    return Drawing(width, height, labels, lines, total)


def _main_nodes(graph: EntityGraph) -> tuple[list[GraphNode], int]:
    """The most mentioned nodes that are joined to another of them, and the number of all edges.

    Nodes are taken from the most mentioned down, each with its most mentioned neighbour.
    """
    nodes = graph.nodes()
    rank = {node.id: at for at, node in enumerate(nodes)}
    first_neighbour: dict[int, int] = {}
    total = 0
    for edge in graph.edges():
        total += 1
        one, other = rank[edge.source], rank[edge.target]
        first_neighbour[one] = min(other, first_neighbour.get(one, other))
        first_neighbour[other] = min(one, first_neighbour.get(other, one))
    chosen: set[int] = set()
    for pair in sorted(first_neighbour.items()):
        if len(chosen.union(pair)) <= DRAWN_NODES:
            chosen.update(pair)
    return [nodes[at] for at in sorted(chosen)], total


def _strongest(whole: networkx.Graph) -> list[tuple[int, int]]:
    """The pairs to draw, the strongest first. With all of them a large graph would be a tangle.

    They are a spanning forest, so that what is connected looks it, and then the strongest of the rest.
    """
    ordered = sorted(whole.edges, key=lambda pair: -whole.edges[pair]["weight"])
    forest = networkx.maximum_spanning_tree(whole)
    rest = [pair for pair in ordered if not forest.has_edge(*pair)][:_FURTHER_EDGES]
    return [pair for pair in ordered if forest.has_edge(*pair) or pair in rest]


def _labels(nodes: Sequence[GraphNode]) -> list[NodeLabel]:
    """A label's font grows with its mentions. Namesakes get their descriptions, or else their ids."""
    names = Counter(node.name for node in nodes)
    labels = []
    for node in nodes:
        words = _shortened(
            f"{node.name}·{node.description or node.id}" if names[node.name] > 1 else node.name
        )
        share = _scaled(node.mentions, nodes[0].mentions)
        font = round(_SMALLEST_FONT + (_LARGEST_FONT - _SMALLEST_FONT) * share)
        labels.append(NodeLabel(node, words, font, round(font * (_length(words) + 1), 1), font + 9))
    return labels


def _scaled(count: int, most: int) -> float:
    """From 0 for a count of 1, to 1 for the `most`. Where all counts are small, none comes near 1."""
    return math.sqrt(max(count - 1, 0) / max(most - 1, 9))


def _shortened(words: str) -> str:
    words = words[: 2 * _LONGEST_LABEL]
    while _length(words) > _LONGEST_LABEL:
        words = f"{words[:-2]}…"
    return words


def _length(words: str) -> float:
    """The rough width in ems. The page fits the words to it, whatever the reader's font."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" or letter == "…" for letter in words)
    return wide + 0.54 * (len(words) - wide) + 0.14 * sum(map(str.isupper, words))
