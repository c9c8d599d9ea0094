"""A report on whole files, and on results that are older than a merge."""

import re
from pathlib import Path

import networkx
import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.reporting.graph import EntityGraph
from nsp_el.reporting.subjects import find_subjects
from nsp_el.reporting.writing import write_report


def test_an_id_that_was_merged_counts_for_the_kept_entity(marked, tmp_path, caplog):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb:
        kb.add(Entity("kept", "王明"))
        kb.add(Entity("old", "老王", relations=(("雇主", "firm"),)))
        kb.add(Entity("firm", "青禾", relations=(("法人", "old"),)))
        kb.merge("kept", "old")
        text = marked("{老王=old}进了{青禾=firm}。{王明=kept}离开{青禾=firm}。{王明=kept}就是{老王=old}。")
        [found] = find_subjects([text], kb)
    assert [(one.entity_id, one.name, one.count, one.own_count) for one in found.subjects] == [
        ("kept", "王明", 4, 4),
        ("firm", "青禾", 2, 2),
    ]
    assert [(e.source, e.relation, e.target, e.count) for e in EntityGraph([found]).edges()] == [
        ("kept", "雇主", "firm", 2),
        ("firm", "法人", "kept", 2),
    ]
    assert not caplog.records


@pytest.mark.parametrize("linked", ["out.jsonl", "out.csv"])
def test_an_edge_names_the_file_that_its_evidence_is_in(in_suppliers_folder, linked):
    Path("书").mkdir()
    Path("书/一.txt").write_text("第一章\n\n苏州华辰食品有限公司开张了。\n", "utf-8")
    sentence = "苏州华辰食品有限公司起诉了深圳市华辰精密机械有限公司。"
    Path("书/二.md").write_text(f"# 第二章\n\n下雨了。{sentence}\n", "utf-8")
    in_suppliers_folder(f"link -i 书 --kb suppliers.db -o {linked}")
    in_suppliers_folder(f"report {linked} --kb suppliers.db -o g.graphml")
    [(_, _, edge)] = networkx.read_graphml("g.graphml").edges(data=True)
    assert (edge["text_id"], edge["evidence"]) == ("书/二.md", sentence)


def test_the_bars_of_one_book_show_who_is_named_most(marked, tmp_path):
    write_report(find_subjects([marked("下雨了。" + "{甲}来了。" * 4 + "{乙}走了。")]), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.findall(r'class="bar".*--size:([\d.]+)', page) == ["1.0", "0.25"]


@pytest.mark.parametrize(
    ("text", "min_count", "advice"),
    [("{甲=}见了{乙=}。", 1, "kb discover"), ("{甲}。{乙}。", 1, "--within"), ("{甲}{乙}", 2, "--min-count")],
)
def test_a_graph_with_no_edges_says_why(marked, tmp_path, caplog, text, min_count, advice):
    write_report(find_subjects([marked(text)]), tmp_path / "g.gexf", min_count=min_count)
    assert advice in caplog.text
