"""The page's drawing of the graph."""

import random
import shutil
from itertools import combinations

import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.reporting.drawing import draw
from nsp_el.reporting.graph import EntityGraph
from nsp_el.reporting.subjects import find_subjects
from nsp_el.reporting.writing import write_report

SHAPES = {
    "a pair": [(0, 1)],
    "a chain": [(0, 1), (1, 2), (2, 3)],
    "a star": [(0, other) for other in range(1, 130)],
    "lone pairs": [(one, one + 1) for one in range(0, 140, 2)],
    "a clique": list(combinations(range(20), 2)),
}


def sentences(pairs, name="名{}".format):
    return "".join(f"{{{name(one)}}}见了{{{name(other)}}}。" for one, other in pairs)


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_never_overlap_and_each_has_a_line(marked, shape):
    text = marked(sentences(SHAPES[shape], lambda number: f"{number}号" + "很长的名字" * (number % 4)))
    drawing = draw(EntityGraph(find_subjects([text])))
    assert len(drawing.labels) == min(100, len(set().union(*SHAPES[shape])))
    for one in drawing.labels:
        assert one.neighbours and one.width / 2 <= one.x <= drawing.width - one.width / 2
        assert one.height / 2 <= one.y <= drawing.height - one.height / 2
    for one, other in combinations(drawing.labels, 2):
        assert abs(one.x - other.x) * 2 > one.width + other.width or abs(one.y - other.y) * 2 > (
            one.height + other.height
        )


def test_namesakes_are_told_apart_and_a_relation_points_its_own_way(marked, tmp_path):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb:
        kb.add(Entity("1", "王明", description="牙医"))
        kb.add(Entity("2", "王明", description="教练", relations=(("雇主", "3"),)))
        kb.add(Entity("3", "青禾"))
        texts = list(find_subjects([marked("{青禾=3}的{王明=2}。{青禾=3}的{王明=1}。", path="书/一.md")], kb))
    assert {label.words for label in draw(EntityGraph(texts)).labels} == {"青禾", "王明·牙医", "王明·教练"}
    for name in ("a.html", "b.html"):
        write_report(texts, tmp_path / name)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "王明 —雇主→ 青禾" in page and "<small>书/一.md</small>" in page
    assert page == (tmp_path / "b.html").read_text("utf-8")


def test_a_graph_with_no_edge_is_not_drawn(marked):
    assert draw(EntityGraph(find_subjects([marked("{甲}来了。{乙}走了。")]))) is None


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser_the_words_fit_their_boxes_and_pointing_shows_the_neighbours(marked, tmp_path):
    from playwright.sync_api import sync_playwright

    chance = random.Random(0)
    names = [f"{chance.choice(['WWW Media', 'illi', '苏州华辰食品有限公司', '王'])}{n}" for n in range(1000)]
    pairs = [(number, chance.randrange(number // 10 + 1)) for number in range(1, 1000)]
    write_report(find_subjects([marked(sentences(pairs, names.__getitem__))]), tmp_path / "r.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_context(offline=True).new_page()
        page.set_content((tmp_path / "r.html").read_text("utf-8"))
        boxes, words = (
            page.eval_on_selector_all(f".node {tag}", "all => all.map(one => one.getBoundingClientRect())")
            for tag in ("rect", "text")
        )
        page.hover("#n5")
        lit = page.eval_on_selector_all(
            "svg g", "all => all.filter(one => getComputedStyle(one).opacity == 1).map(one => one.id)"
        )
    assert len(boxes) == 100
    for box, inner in zip(boxes, words, strict=True):
        assert box["left"] < inner["left"] < inner["right"] < box["right"] and inner["height"] >= 11
    assert "n5" in lit and 1 < len(lit) < 30 and lit.count("") == len(lit) // 2


def test_a_repeated_list_does_not_crowd_out_the_pairs_that_sentences_are_about(marked):
    pairs = [(number, (number + step) % 30) for number in range(30) for step in (1, 2)]
    roster = "、".join(f"{{城{number}}}" for number in range(15)) + "有雨。"
    drawing = draw(EntityGraph(find_subjects([marked(sentences(pairs) + roster * 3)])))
    assert sum(line.edges[0].source.startswith("名") for line in drawing.lines) == len(pairs)
