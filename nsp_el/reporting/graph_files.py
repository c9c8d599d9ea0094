"""A graph as GraphML, as GEXF, and as the node and edge tables of Neo4j's importer.

networkx builds a whole GEXF file in memory, and gives parallel edges in GraphML the same id. These templates
write one edge at a time.
"""

from collections.abc import Iterator
from typing import IO

from nsp_el.files.cells import Cells
from nsp_el.reporting.graph import EntityGraph, GraphEdge, GraphNode, edge_attributes, node_attributes

_GRAPHML = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
{% for element, types in declared.items() %}
{% for name, type in types.items() %}
  <key id="{{ element }}_{{ name }}" for="{{ element }}" attr.name="{{ name }}" attr.type="{{ type }}"/>
{% endfor %}
{% endfor %}
  <graph edgedefault="undirected">
{% for node, attributes in nodes %}
    <node id="{{ node.id }}">
{% for name, value in attributes.items() if value != "" %}
      <data key="node_{{ name }}">{{ value }}</data>
{% endfor %}
    </node>
{% endfor %}
{% for edge, attributes in edges %}
    <edge id="e{{ loop.index }}" source="{{ edge.source }}" target="{{ edge.target }}">
{% for name, value in attributes.items() if value != "" %}
      <data key="edge_{{ name }}">{{ value }}</data>
{% endfor %}
    </edge>
{% endfor %}
  </graph>
</graphml>
"""
# Version 1.2 is the one that both Gephi and networkx read by default. Labels and weights are built into it.
_GEXF = """\
{% macro values(attributes) %}
      <attvalues>
{% for name, value in attributes.items() if value != "" and name not in ("label", "weight") %}
        <attvalue for="{{ name }}" value="{{ value }}"/>
{% endfor %}
      </attvalues>
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<graph defaultedgetype="undirected" mode="static">
{% for element, types in declared.items() %}
  <attributes class="{{ element }}" mode="static">
{% for name, type in types.items() if name not in ("label", "weight") %}
    <attribute id="{{ name }}" title="{{ name }}" type="{{ type }}"/>
{% endfor %}
  </attributes>
{% endfor %}
  <nodes>
{% for node, attributes in nodes %}
    <node id="{{ node.id }}" label="{{ attributes.label }}">
{{ values(attributes) }}
    </node>
{% endfor %}
  </nodes>
  <edges>
{% for edge, attributes in edges %}
    <edge id="e{{ loop.index }}" source="{{ edge.source }}" target="{{ edge.target }}" \
weight="{{ attributes.weight }}">
{{ values(attributes) }}
    </edge>
{% endfor %}
  </edges>
</graph>
</gexf>
"""
_TEMPLATES = {".graphml": _GRAPHML, ".gexf": _GEXF}
GRAPH_OUTPUTS = tuple(_TEMPLATES)

_XML_TYPES = {str: "string", int: "long", float: "double"}


def dump_graph(file: IO[bytes], graph: EntityGraph, suffix: str) -> None:
    """Write the graph in the format that `suffix` names. An attribute that is empty is left out."""
    import jinja2

    examples = {
        "node": node_attributes(GraphNode("", "", "", "")),
        "edge": edge_attributes(GraphEdge("", "", "")),
    }
    pieces = jinja2.Template(_TEMPLATES[suffix], autoescape=True, trim_blocks=True).generate(
        declared={
            element: {name: _XML_TYPES[type(value)] for name, value in example.items()}
            for element, example in examples.items()
        },
        nodes=((node, node_attributes(node)) for node in graph.nodes()),
        edges=((edge, edge_attributes(edge)) for edge in graph.edges()),
    )
    file.writelines(piece.encode() for piece in pieces)


def node_rows(graph: EntityGraph) -> Iterator[Cells]:
    """The node table, header first. Every node has the label Entity, and one for each of its types."""
    yield "id:ID", "name", "type", "description", "mentions:long", "texts:long", ":LABEL"
    for node in graph.nodes():
        types = (name.replace(";", "_").strip() for name in node.type.split("|"))  # a semicolon parts labels
        labels = ";".join(dict.fromkeys(("Entity", *filter(None, types))))
        yield node.id, node.name, node.type, node.description, node.mentions, node.texts, labels


def edge_rows(graph: EntityGraph) -> Iterator[Cells]:
    """The edge table, header first."""
    yield (
        *("source:START_ID", "target:END_ID", "relation:TYPE", "count:long", "texts:long"),
        *("strength:double", "evidence", "text_number:long", "text_id"),
    )
    for edge in graph.edges():
        yield (
            *(edge.source, edge.target, edge.relation, edge.count, edge.texts),
            *(edge.strength, edge.evidence, edge.text_number, edge.text_id),
        )
