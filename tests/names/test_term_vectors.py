"""After `kb prepare`, a wording that shares no character with its term reaches it for review."""

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, prepare_vectors
from nsp_el.cache import cache_dir

pytestmark = pytest.mark.real_model

TERMS = ("腹泻", "失眠", "骨折", "高血压", "近视", "龋齿", "哮喘")


@pytest.fixture
def linker(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    entities = [Entity(name, name, type="Disease&Symptom") for name in TERMS]
    entities.append(Entity("firm", "云岚科技有限公司", type="Organization"))
    kb.import_entities((one.id, one) for one in entities)
    return Linker(kb)


def test_a_term_is_suggested_and_never_matched(linker):
    names = ["拉肚子", "会议纪要", "骨折", "澄岳电子股份公司", ""]
    before = linker.names.match(names)
    prepare_vectors(linker)
    found, *others = linker.names.match(names)
    assert (before[0].outcome, found.outcome, found.entity_id) == ("no match", "review", None)
    assert (found.candidates[0].entity_id, found.candidates[0].matched_by) == ("腹泻", "meaning")
    assert others == before[1:]
    assert linker.link("拉肚子", [(0, 3)]).mentions[0].candidates[0].entity_id == "腹泻"
    assert linker.names.match(["拉肚子"], types="Organization")[0].outcome == "no match"


def test_the_vectors_are_private_and_a_removed_term_is_not_suggested(linker):
    prepare_vectors(linker)
    assert {path.stat().st_mode & 0o777 for path in cache_dir().glob("terms-*")} == {0o600}
    linker.kb.remove("腹泻")
    assert "腹泻" not in [one.entity_id for one in linker.names.match(["拉肚子"])[0].candidates]
