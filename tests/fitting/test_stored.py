"""Frozen profiles with every part, fitted on a frozen tiny model. Commit 55c805b wrote format 1."""

import shutil
from pathlib import Path

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, Scorer, fit
from nsp_el.linking.profile import Profile
from nsp_el.names.labelled import LabelledName

TESTS = Path(__file__).parent.parent


@pytest.fixture
def linker_of(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("ball", "球队", description="体育", type="Organization"))
    kb.add(Entity("stock", "球队", description="股票", type="Other", popularity=5))
    kb.add(Entity("dog", "大狗", description="狗", type="Biological"))
    scorer = Scorer(TESTS / "tasks" / "stored" / "tuned-linker", device="cpu")
    return lambda folder: Linker(kb, scorer=scorer, profile=folder)


def stored(version):
    return TESTS / "fitting" / "stored" / f"format-{version}"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_format_gives_what_it_was_taught_and_saves_whole(linker_of, tmp_path, version):
    Profile.load(stored(version)).save(tmp_path / "again")
    first, again = (
        linker_of(folder).link("球队追大狗很") for folder in (stored(version), tmp_path / "again")
    )
    assert [(m.entity_id, m.type) for m in first.mentions] == [("ball", "Organization"), (None, "宠物")]
    assert again == first


@pytest.mark.parametrize("version", [2, 3])
def test_aliases_places_and_names_are_kept(linker_of, version):
    linker = linker_of(stored(version))
    assert linker.link("足球很小", [(0, 2)]).mentions[0].candidates[0].matched_by == "label"
    assert linker.link("球队追大狗很").mentions[0].candidates[0].signals["labelled"] > 10
    assert [row.entity_id for row in linker.names.match(["炒股", "大狗队"])] == ["stock", None]
    assert set(linker.profile.weights) == {"first", "second"}


def test_format_3_knows_its_entities_cells_and_typed_examples(linker_of):
    linker = linker_of(stored(3))
    rows = linker.names.match(["球队"] * 2, evidence={"来源": ["股吧", "赛场"]})
    assert [row.entity_id for row in rows] == ["stock", "ball"]
    assert set(linker.profile.typed.labels) == {"Organization", "宠物", "栏目"}
    linker.kb.add(Entity("stock", "小猫"), replace=True)
    assert linker.names.match(["炒股"])[0].entity_id is None


@pytest.mark.parametrize("version", [1, 2])
def test_a_fit_adds_to_an_earlier_format(linker_of, tmp_path, version):
    folder = shutil.copytree(stored(version), tmp_path / "profile")
    before = linker_of(folder).link("球队追大狗很")
    fit(linker_of(None), [LabelledName("汪汪", "dog")], folder)
    after = linker_of(folder)
    assert (after.link("球队追大狗很"), after.names.match(["汪汪"])[0].entity_id) == (before, "dog")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_format_follows_a_merge(linker_of, version):
    linker = linker_of(stored(version))
    before = linker.pipeline.precedents.priors["球队"]
    linker.kb.add(Entity("team", "足球队"))
    linker.kb.merge("team", "ball", "stock")
    assert linker.pipeline.precedents.priors["球队"] == {"team": sum(before.values())}
    assert linker.link("球队追大狗很").mentions[0].entity_id == "team"
    assert version == 1 or linker.names.match(["炒股"])[0].entity_id == "team"
