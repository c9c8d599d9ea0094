"""Which entities the graph joins, and on what evidence."""

import tracemalloc

import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.errors import InputError
from nsp_el.records.results import LinkedText, Mention
from nsp_el.reporting.graph import EntityGraph, GraphEdge
from nsp_el.reporting.subjects import find_subjects


def counts(texts, kb=None, within="sentence", min_count=1, **options):
    graph = EntityGraph(find_subjects(texts, kb, **options), within=within, min_count=min_count)
    return {edge.source + edge.target: edge.count for edge in graph.edges()}


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb:
        kb.add(Entity("A", "南京", parent="P", relations=(("邻市", "B"), ("别称", "A"), ("邻市", "gone"))))
        kb.add(Entity("B", "苏州", parent="P"))
        kb.add(Entity("C", "杭州", parent="Q"))
        kb.add(Entity("P", "江苏", type="Province", relations=(("省会", "A"),)))
        kb.add(Entity("Q", "浙江", type="Province"))
        yield kb


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("{A}见了{B}。{C}没来。{B}又见了{A}和{A}。", {"AB": 2}),
        ("“{A}来了！”{B}对{C}说。", {"BC": 1}),
        ("{A}夺冠\r\n{B}祝贺{C}", {"BC": 1}),
        ("{A} met {B}. {C} paid 3.5 to {D}.", {"AB": 1, "CD": 1}),
        ("{Yahoo!=A}请来{J. K. 罗琳=B}和{C}。", {"AB": 1, "AC": 1, "BC": 1}),
        ("{A}与{某人=}、{阿甲=A}。", {}),
        ("{A}报道\n{B}8月8日电（记者{C}）{D}和{E}停课。", {"DE": 1}),
        ("{A}" + "，走" * 150 + "{B}与{C}。", {"BC": 1}),
    ],
)
def test_entities_co_occur_once_in_each_sentence_that_names_both(marked, text, pairs):
    assert counts([marked(text)]) == pairs


def test_a_name_inside_another_makes_no_pair_with_it():
    spans = ((0, 4, "A"), (0, 2, "B"), (5, 7, "C"))
    text = "南京大学在江苏。"
    mentions = tuple(Mention(start, end, text[start:end], key, key, "", 1.0) for start, end, key in spans)
    assert counts([LinkedText(text, mentions)]) == {"AC": 1, "BC": 1}


def test_the_unit_may_be_a_paragraph_and_rare_pairs_may_be_left_out(marked):
    texts = [marked("{A}来了。{B}走了。\n{C}不知道。"), marked("{A}笑了。{B}和{C}也笑了。")]
    assert counts(texts) == {"BC": 1}
    assert counts(texts, within="paragraph") == {"AB": 2, "AC": 1, "BC": 1}
    assert counts(texts, within="paragraph", min_count=2) == {"AB": 2}
    with pytest.raises(InputError, match="'sentence' or 'paragraph'"):
        EntityGraph(within="book")


def test_the_evidence_is_the_first_sentence_with_the_fewest_names(marked):
    texts = [
        marked("{A}、{B}、{C}出席。"),
        marked("下雨了。 他说：“{B}收购了{A}。”后来{A}起诉{B}。", path="news/2.txt"),
    ]
    edge, *_ = EntityGraph(find_subjects(texts)).edges()
    assert edge == GraphEdge("A", "B", "co_occurs", 3, 2, 2.5, "他说：“B收购了A。”", 2, "news/2.txt")


def test_a_long_sentence_is_cut_around_both_names(marked):
    [edge] = EntityGraph(find_subjects([marked("前" * 300 + "{A}和{B}" + "后" * 300)])).edges()
    assert edge.evidence == f"…{'前' * 20}A和B{'后' * 20}…"


def test_a_relation_keeps_its_direction_and_takes_its_pairs_count(marked, kb):
    graph = EntityGraph(find_subjects([marked("{B}连着{A}。{P}很大。{C}和{B}。")], kb), min_count=2)
    assert {(e.source, e.relation, e.target): (e.count, e.evidence) for e in graph.edges()} == {
        ("A", "邻市", "B"): (1, "B连着A。"),
        ("A", "parent", "P"): (0, ""),
        ("B", "parent", "P"): (0, ""),
        ("P", "省会", "A"): (0, ""),
    }
    assert [(node.name, node.mentions) for node in graph.nodes()][:2] == [("苏州", 2), ("南京", 1)]
    assert graph.to_networkx().number_of_edges("A", "P") == 2


def test_rolled_up_parents_co_occur_through_their_children_but_not_with_them(marked, kb):
    assert counts([marked("{A}和{C}。{B}和{C}。")], kb, roll_up=True, types=["Province"]) == {"PQ": 2}
    assert counts([marked("{A}和{B}。{P}的{B}。")], kb, roll_up=True) == {"AB": 1, "AP": 0, "PA": 0, "BP": 1}


def test_filters_take_away_edges_with_their_nodes(marked, kb):
    assert counts([marked("{A}、{P}和{Q}。")], kb, types=["Province"]) == {"PQ": 1}
    assert counts([marked("{A}、{P}和{Q}。")], min_confidence=0.9) == {}


def test_a_roster_gives_pairs_in_proportion_to_its_length_and_holds_none_in_memory(marked):
    [text] = find_subjects([marked("、".join(f"{{人{number}}}" for number in range(400)))])
    tracemalloc.start()
    edges = sum(1 for _ in EntityGraph([text]).edges())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 7_000 < edges <= 8_000 and peak < 50 * edges
