"""Profiles and labels that were made before a merge keep working after it."""

import pytest

from nsp_el import (
    Entity,
    GoldMention,
    KnowledgeBase,
    LabelledText,
    Linker,
    NameMatcher,
    evaluate,
    evaluate_names,
    fit,
    learn_names,
)
from nsp_el.fitting.names import _FEWEST_FOR_WEIGHTS

TEXT = "今天宁王发布了年报"


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("kept", "宁德时代新能源科技股份有限公司", description="电池制造商"))
    kb.add(Entity("old", "宁德时代", description="上市公司"))
    return kb


def labelled(text, name, entity_id):
    start = text.index(name)
    return LabelledText(text, (GoldMention(start, start + len(name), entity_id),), complete=False)


def test_a_profile_follows_a_merge_in_silence(kb, tiny_scorer, tmp_path, caplog):
    fit(Linker(kb, scorer=tiny_scorer), [labelled(TEXT, "宁王", "old")], tmp_path / "profile", only="ranking")
    linker = Linker(kb, scorer=tiny_scorer, profile=tmp_path / "profile")
    assert linker.link(TEXT, [(2, 4)]).mentions[0].entity_id == "old"
    kb.merge("kept", "old")
    assert linker.link(TEXT, [(2, 4)]).mentions[0].entity_id == "kept"
    assert "no longer" not in caplog.text


@pytest.mark.parametrize("taught", ["1", "2"])
def test_a_lesson_does_not_stray_to_a_namesake_that_looks_as_its_entity_did(kb, taught):
    kb.import_entities(
        (id, Entity(id, "李娜", description="" if id in (taught, "3") else "歌手")) for id in "123"
    )
    lessons, _ = learn_names(NameMatcher(kb), [("娜姐", taught)])
    kb.merge("1", "2")
    assert NameMatcher(kb, lessons=lessons).match(["娜姐"])[0].entity_id == "1"


def test_old_ids_in_labels_are_right_answers(kb, tiny_scorer, tmp_path):
    kb.merge("kept", "old")
    linker, texts = Linker(kb, scorer=tiny_scorer), [labelled("宁德时代发布了年报", "宁德时代", "old")]
    assert evaluate(linker, texts).measures["candidate_recall"].value == 1
    assert evaluate_names(linker.names, [("宁德时代", "old")]).measures["top_1"].value == 1
    fit(linker, texts, tmp_path / "profile", only="ranking")
    assert Linker(kb, scorer=tiny_scorer, profile=tmp_path / "profile").profile.precedents.priors == {
        "宁德时代": {"kept": 1}
    }


def test_what_was_learnt_of_two_duplicates_adds_up(kb, tiny_scorer, tmp_path):
    texts = [
        labelled(f"{day}天宁王发布了年报", "宁王", id)
        for day, id in zip("今昨前", ("old", "old", "kept"), strict=True)
    ]
    fit(Linker(kb, scorer=tiny_scorer), texts, tmp_path / "profile", only="ranking")
    kb.merge("kept", "old")
    assert Linker(kb, scorer=tiny_scorer, profile=tmp_path / "profile").pipeline.precedents.priors == {
        "宁王": {"kept": 3}
    }


def test_a_table_with_old_ids_fits_the_same_weights(kb):
    kb.merge("kept", "old")
    names = [f"宁德时代{number}厂" for number in range(_FEWEST_FOR_WEIGHTS)]
    old, new = (learn_names(NameMatcher(kb), [(name, id) for name in names])[0] for id in ("old", "kept"))
    assert old.weights and old == new
