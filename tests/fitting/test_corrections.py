"""Corrections stick, and a fit loses nothing."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsp_el import Entity, GoldMention, InputError, KnowledgeBase, LabelledText, Linker, Signal, fit
from nsp_el.cli.main import main
from nsp_el.linking.profile import Profile
from nsp_el.ranking.weights import Weights

TEXT = "今天伊利发布了年报"


@pytest.fixture
def kb(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("001", "伊利股份", description="乳制品公司", type="Organization"))
    kb.add(Entity("fruit", "苹果", description="水果", type="Food"))
    kb.add(Entity("company", "苹果", description="公司", type="Organization"))
    kb.add(Entity("song", "成都", description="歌曲", type="Work"))
    return kb


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "profile"


@pytest.fixture
def teach(kb, tiny_scorer, folder):
    """Fit, adding to the profile so far unless `fresh`, and give a linker with the result."""

    def teach(*texts, fresh=False, **options):
        profile = folder if folder.exists() and not fresh else None
        teach.notes = fit(Linker(kb, scorer=tiny_scorer, profile=profile), texts, folder, **options).notes
        return Linker(kb, scorer=tiny_scorer, profile=folder)

    return teach


def one(text, start, end, answer, **more):
    return LabelledText(text, (GoldMention(start, end, answer, **more),), complete=False)


def many():
    mentions = (GoldMention(0, 2, "company"), GoldMention(3, 5, None, ("Location",)))
    return [LabelledText(f"苹果在成都开了{n}家店", mentions) for n in range(12)]


def test_one_label_teaches_an_alias(teach):
    linker = teach(one(TEXT, 2, 4, "001"))
    assert ("伊利", "001") in [(m.text, m.entity_id) for m in linker.link(TEXT).mentions]
    assert [c.entity_id for c in linker.link("他在伊利工作", [(2, 4)]).mentions[0].candidates] == ["001"]
    linker.kb.remove("001")
    assert linker.link(TEXT, [(2, 4)]).mentions[0].candidates == ()


def test_a_nil_counts_only_against_what_it_rejected(teach, kb):
    linker = teach(one("他去成都出差", 2, 4, None))
    assert linker.link("他去成都出差", [(2, 4)]).mentions[0].entity_id is None
    kb.add(Entity("city", "成都", description="四川省省会"))
    (record,) = linker.records([one("他去成都出差", 2, 4, None).document()])
    (mention,) = record.mentions
    learnt = ("prior", "link_prior", "usage", "link_usage", "unanimous", "labelled")
    assert [any(mention.signals[name][at] for name in learnt) for at in (0, 1)] == [True, False]
    assert mention.entities[mention.chances.argmax()].id == "city"


def test_a_nil_rejects_only_the_candidates_that_its_record_lists(teach, folder):
    teach(one("他买了苹果", 3, 5, None, candidates=("fruit",)))
    assert Profile.load(folder).precedents.rejected == {"苹果": {"fruit": 1}}


def test_what_was_marked_as_no_name_is_not_detected_there_again(teach):
    linker = teach(LabelledText("唱一首成都给你听", (), complete=False, not_names=((3, 5),)), only="ranking")
    assert "成都" not in [mention.text for mention in linker.link("唱一首成都给你听").mentions]
    (elsewhere,) = [mention for mention in linker.link("他很喜欢 成都").mentions if mention.text == "成都"]
    assert elsewhere.candidates[0].signals["unanimous"] < 0


def test_a_label_counts_once_and_a_later_one_replaces_it(teach, folder):
    for answer in ("fruit", "fruit", None, "company"):
        linker = teach(one("他买了苹果", 3, 5, answer))
        assert linker.link("他买了苹果", [(3, 5)]).mentions[0].entity_id == answer
    assert Profile.load(folder).precedents.priors == {"苹果": {"company": 1}}


def test_a_few_more_labels_keep_what_was_fitted(teach, folder):
    teach(*many())
    before = Profile.load(folder)
    teach(one(TEXT, 2, 4, "001"), one("他吃苹果", 2, 4, "fruit"))
    after = Profile.load(folder)
    assert after.weights == before.weights != {}
    assert after.precedents.priors == {"苹果": {"company": 12, "fruit": 1}, "伊利": {"001": 1}}
    assert after.typed.labels == [*before.typed.labels, *after.typed.labels[-2:]]


def test_fitting_one_part_into_a_profile_keeps_the_others(teach, folder, kb, tiny_scorer):
    teach(*many())
    before = Profile.load(folder)
    teach(*many(), only="detection", fresh=True)
    after = Profile.load(folder)
    assert (after.weights, after.precedents.priors) == (before.weights, before.precedents.priors)
    fit(Linker(kb, scorer=tiny_scorer, preset="fast"), many(), folder, only="typing")
    assert (Profile.load(folder).weights, Profile.load(folder).height) == (before.weights, before.height)


@pytest.mark.parametrize(("answer", "message"), [("1", "'1' is '001' in the KB"), ("Q7", "Pass the KB that")])
def test_ids_that_the_kb_lacks_are_refused(teach, folder, answer, message):
    with pytest.raises(InputError, match=message):
        teach(one("伊利股份涨了", 0, 4, answer))
    assert not folder.exists()


def test_a_few_unknown_ids_are_reported(teach):
    teach(*many(), one("伊利股份涨了", 0, 4, "gone"), only="ranking")
    assert "1 of 13 linked labels have an id that kb.db lacks, such as 'gone'" in teach.notes[0]


def test_a_callers_signal_is_fitted_and_must_come_with_the_profile(kb, tiny_scorer, folder):
    own = [Signal("firm", lambda mention: [e.type == "Organization" for e in mention.entities], 0.0, 0.0)]
    fit(Linker(kb, scorer=tiny_scorer, signals=own), many(), folder, only="ranking")
    assert Profile.load(folder).weights["first"].ranking["firm"] > 0
    with pytest.raises(InputError, match="'firm', which is no signal"):
        Linker(kb, scorer=tiny_scorer, profile=folder)


def test_a_table_of_names_is_fitted_and_evaluated(kb, tiny_model, tmp_path, folder):
    table = tmp_path / "names.csv"
    table.write_text("name,entity_id\n大草原奶,001\n无此公司,NIL\n", "utf-8")
    options = [table, "--kb", kb.path, "--model", tiny_model]
    assert CliRunner().invoke(main, list(map(str, ["fit", *options, "--output", folder]))).exit_code == 0
    result = CliRunner().invoke(main, list(map(str, ["eval", *options, "--profile", folder, "--json"])))
    assert json.loads(result.stdout)["entity_or_nil"]["value"] == 1


def test_format_1_keeps_its_weights_and_gains_those_that_it_never_saw(kb, tiny_scorer, folder):
    shutil.copytree(Path(__file__).parent / "profile-format-1", folder)
    old = replace(Profile.load(folder), fingerprint=tiny_scorer.checkpoint.fingerprint, types=None)
    old = replace(old, precedents=replace(old.precedents, usages={}))
    linker, built_in = (Linker(kb, scorer=tiny_scorer, profile=profile) for profile in (old, None))
    assert linker.pipeline.ranker.second == Weights({"margin": 0.5}, {"types": 1.5}, -1.0).over(
        built_in.pipeline.ranker.second
    )
    assert linker.pipeline.ranker.second.ranking["related"] > 0
    assert linker.link("他吃苹果", [(2, 4)]).mentions[0].reranked
