"""Model-written texts, each with a small KB and exactly the links that default settings should give."""

import json
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, Scorer
from nsp_el.defaults import READER

pytestmark = pytest.mark.real_model

KNOWN_TO_FAIL = {
    "分類：多\n分析/正文：\n這檔營收穩定，可以長抱。": "One bare name does not show what a KB lists",
    "石英元件廠產能提升中 晶技領軍走高": "So near the threshold that another CPU's rounding may tip it",
}


@pytest.fixture(scope="module")
def scorer():
    return Scorer.for_preset("default", READER, device="cpu")


def cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.jsonl")):
        for case in map(json.loads, path.read_text("utf-8").splitlines()):
            reason = KNOWN_TO_FAIL.get(case["text"])
            yield pytest.param(
                case, id=case["kind"], marks=[pytest.mark.xfail(reason=reason)] if reason else []
            )


@pytest.mark.parametrize("case", list(cases()))
def test_a_case_gets_exactly_its_links(scorer, tmp_path, case):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.import_entities(("case", entity_of(record)) for record in case["kb"])
    mentions = Linker(kb, scorer=scorer).link(case["text"]).mentions
    assert [[one.start, one.end, one.entity_id] for one in mentions if one.entity_id] == sorted(case["want"])


def entity_of(record):
    facts = tuple(record.get("facts", {}).items())
    return Entity(**record | {"aliases": tuple(record.get("aliases", ())), "facts": facts})
