"""Each signal's value, on records that are made up so that it can be worked out."""

import math
from dataclasses import replace

import numpy as np
import pytest

from nsp_el import CandidateRecord, Entity, InputError, Match, MentionRecord
from nsp_el.defaults import READER
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.ranking.precedents import NIL, Precedents, place_key
from nsp_el.ranking.table import FIRST, PRECEDENT, REPEATS, RERANKED, SIGNALS, built_in_weights, measure
from nsp_el.ranking.weights import Weights
from nsp_el.scoring.checkpoint import find_checkpoint
from nsp_el.scoring.heads import base_heads, find_heads

EAST, NORTH, NEITHER = np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]])


def types(**chances):
    return np.array([chances.get(name, 0.0) for name in DUEL_TYPES])


@pytest.fixture
def mention():
    company = Entity("a", "苹果", ("苹果公司",), "手机厂商", facts=(("创始人", "乔布斯"),), popularity=100)
    fruit = Entity("b", "苹果", description="水果", popularity=9)
    candidates = [
        CandidateRecord(
            Match(company, 1.0),
            coded=True,
            gloss="手机厂商",
            gloss_vector=EAST,
            name_vector=EAST,
            example_vectors=[NORTH, EAST],
            types=types(Organization=1),
            support=1.5,
            elsewhere=0.4,
            margin=2.0,
            expectedness=0.7,
        ),
        CandidateRecord(
            Match(fruit, 1.0),
            gloss="水果",
            gloss_vector=NORTH,
            name_vector=NORTH,
            example_vectors=[NORTH],
            types=types(Food=1),
            misplaced=True,
            margin=-1.0,
        ),
        CandidateRecord(
            Match(Entity("c", "平果"), 0.75),
            gloss_vector=NEITHER,
            name_vector=NEITHER,
            types=np.full(24, 0.1),
        ),
    ]
    return MentionRecord(
        "苹果公司的乔布斯说苹果是手机",
        (9, 11),
        vector=3 * EAST,
        direction=EAST,
        context=np.array([0.6, 0.8]),
        masked=-NORTH,
        types=types(Organization=0.5, Person=0.25, Other=0.25),
        usual_definition_cosine=0.6,
        usual_use_cosine=0.8,
        name_chance=0.8,
        inside_chance=0.1,
        plain_chance=0.1,
        candidates=candidates,
    )


def measured(mention):
    for stage in (FIRST, PRECEDENT, REPEATS, RERANKED):
        measure(mention, SIGNALS, stage)
    return mention.signals


def test_every_signal_has_its_value(mention):
    usages = {"a": 2 * EAST, "\t苹果": NORTH}
    mention.candidates[0].introduced, mention.candidates[1].contradicted = 0.6, 1.5
    Precedents({"苹果": {"a": 2}}, {"苹果": {"b": 1}}, usages, {place_key(mention): "a"}).recall(mention)
    expected = {
        "types": np.log([5.1, 0.1, 1.1]),
        "vector": [1, 0, 0],
        "context": [0.6, 0.8, 0],
        "defined": [0.4, -0.6, 0],
        "overlap": [math.log(3), 0, 0],  # 手机, and 乔布 and 布斯 at half each
        "characters": [2 / math.sqrt(8), 0, 0],
        "proper": [0.8, 0, 0.32],
        "common": [0.2, 0, 0.1],  # 苹果 is a common word
        "person": [0, 0, 0.025],
        "inside": [0.1] * 3,
        "guessed": [0, 0, 1.5],
        "margin": [2, -1, 0],
        "ordinary": [0.5, -0.25, 0],
        "masked": [0, -1, 0],
        "masked_lm": [0.7, 0, 0],
        "examples": [0.25, -0.25, 0],
        "popularity": np.log(np.array([1.01, 0.1, 0.01]) / 1.01),
        "spelling": [0, 0, -0.25],
        "variant": [0] * 3,
        "distinctive": [0] * 3,
        "blank": [0, 0, 1],
        "named": [1, 0, 0],
        "code": [1, 0, 0],
        "related": [1.5, 0, 0],
        "misplaced": [0, 1, 0],
        "introduced": [0.6, 0, 0],
        "contradicted": [0, 1.5, 0],
        "repeated": [0.4, 0, 0],
        "prior": [math.log(3), -math.log(2), 0],
        "link_prior": np.log([5, 2.5 / 1.5, 5]),
        "usage": [0.2, 0, 0],
        "link_usage": [0.2, 0.8, 0],
        "unanimous": [1, -1, 0],
        "labelled": [1, 0, 0],
    }
    found = measured(mention)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert found[name] == pytest.approx(values), name


@pytest.mark.parametrize(("name", "value"), [("星澜精密仪器公司", 1), ("星澜精密仪", 1 / 3), ("画蛇添足", 0)])
def test_a_long_name_is_distinctive(mention, name, value):
    assert measured(replace(mention, text=name, span=(0, len(name))))["distinctive"][0] == value


@pytest.mark.parametrize("answer", ["a", NIL])
def test_a_label_is_no_evidence_for_itself(mention, answer):
    counts = [{"苹果": {"a": 1}}, {}] if answer else [{}, {"苹果": dict.fromkeys("abc", 1)}]
    precedents = Precedents(*counts, {answer or "\t苹果": EAST}, {place_key(mention): answer})
    precedents.recall(mention, leave_out=answer)
    found = measured(mention)
    assert not any(found[signal.name].any() for signal in SIGNALS if signal.stage == PRECEDENT)


@pytest.mark.parametrize("heads", [*base_heads()[0].values(), *find_heads(find_checkpoint(READER)).values()])
def test_the_first_stage_weighs_only_what_it_measures(heads):
    first, second = built_in_weights(SIGNALS, heads.weights)
    for weights in (first, second):
        weights.check((signal.name for signal in SIGNALS), "The file")
    assert not {signal.name for signal in SIGNALS if signal.stage == RERANKED} & {
        *first.ranking,
        *first.linking,
    }
    assert second.ranking["margin"] > 0.2


def test_a_misspelt_signal_is_an_error():
    with pytest.raises(InputError, match="'margn', which is no signal"):
        Weights({"margn": 1.0}, {}, 0.0).check((signal.name for signal in SIGNALS), "The profile")
