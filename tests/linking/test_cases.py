"""Model-written texts, each with a small KB and exactly the links that default settings should give."""

import json
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, Scorer
from nsp_el.defaults import READER

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def scorer():
    return Scorer.for_preset("default", READER, device="cpu")


@pytest.mark.parametrize(("name", "allowed"), [("articles", 0), ("reported", 3)])
def test_the_cases_get_exactly_their_links(scorer, tmp_path, name, allowed):
    """Another CPU's int8 rounding may tip the few cases near a threshold, so they share a bound."""
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    wrong = []
    for number, case in enumerate(map(json.loads, lines)):
        kb = KnowledgeBase(tmp_path / f"{number}.db", create=True)
        kb.import_entities(
            ("case", Entity(**{**one, "aliases": tuple(one["aliases"])})) for one in case["kb"]
        )
        mentions = Linker(kb, scorer=scorer).link(case["text"]).mentions
        if (found := [[m.start, m.end, m.entity_id] for m in mentions if m.entity_id]) != sorted(
            case["want"]
        ):
            wrong.append((case["kind"], case["text"], found))
    assert lines and len(wrong) <= allowed, wrong
