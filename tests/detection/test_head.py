"""The head's arithmetic, against brute force, and its training."""

import itertools

import numpy as np
import pytest

from nsp_el.detection.head import CLUES, NameHead, _quiet_product, inputs
from nsp_el.detection.tags import FIRST, INNER, LAST, NAME_TYPES, ONLY, TAGS, Tagging, tag_chances
from nsp_el.detection.training import NameLabel, loss_slope, tagged_segments, train
from nsp_el.records.passage import Passage


def passage_of(text, segments=None):
    """A token for each character, whose vector depends on the character alone."""
    starts = np.array([at for at, character in enumerate(text) if not character.isspace()], int)
    vectors = np.array([np.random.default_rng(ord(text[at])).standard_normal(16) for at in starts], "f4")
    return Passage(text, 1, starts, starts + 1, vectors, segments or ((0, len(starts)),))


def taggings(length):
    """Every well-formed tagging, with its names."""
    if not length:
        yield [], []
        return
    for tags, names in taggings(length - 1):
        yield [*tags, 0], names
    for size, kind in itertools.product(range(1, length + 1), range(len(NAME_TYPES))):
        name = [ONLY[kind]] if size == 1 else [FIRST[kind], *[INNER[kind]] * (size - 2), LAST[kind]]
        for tags, names in taggings(length - size):
            yield [*tags, *name], [*names, (length - size, length)]


def test_every_spans_chances_equal_a_sum_over_all_taggings():
    scores = np.random.default_rng(0).standard_normal((6, TAGS)) * 2
    segments = ((0, 4), (4, 6))
    tagging = Tagging(passage_of("一二三四五六", segments), tag_chances(scores, segments))
    paths = [(np.exp(scores[range(4), tags].sum()), names) for tags, names in taggings(4)]

    def chance(test):
        return sum(weight for weight, names in paths if any(map(test, names))) / sum(w for w, _ in paths)

    listed = {span: found for span, _, found in tagging.names(0.05)}
    for span in itertools.combinations(range(5), 2):
        whole = chance(lambda name, span=span: name == span)
        assert tagging.whole(span)[1] == pytest.approx(whole)
        assert listed.get(span) == (pytest.approx(whole) if whole >= 0.05 else None)
        inside = chance(lambda name, span=span: name != span and name[0] <= span[0] < span[1] <= name[1])
        assert tagging.inside(span) == pytest.approx(inside)
        assert tagging.joined(span[1]) == pytest.approx(chance(lambda n, at=span[1]: n[0] < at < n[1]))
    assert tagging.whole((3, 5))[1] == tagging.inside((3, 5)) == 0


def test_extreme_scores_that_no_tagging_fits_still_give_chances():
    scores = np.full((126, TAGS), -1e4)
    scores[:, LAST[0]] = 1e4
    assert tag_chances(scores, [(0, 126)]).sum(1) == pytest.approx(1)


def test_the_tiled_product_is_the_product():
    random = np.random.default_rng(0)
    rows, weights = random.standard_normal((13, 20), "f4"), random.standard_normal((20, 70), "f4")
    assert _quiet_product(rows, weights) == pytest.approx(rows @ weights, abs=1e-4)


def test_the_head_is_told_of_spaces_lines_and_capitals():
    clues = inputs(passage_of("a B\n三"))[:, -CLUES:] > 0
    assert clues.astype(int).tolist() == [[0, 0, 0, 0, 1], [1, 0, 1, 1, 0], [0, 1, 0, 0, 0]]


def test_the_slope_is_that_of_the_labels_log_probability():
    random, segments = np.random.default_rng(0), ((0, 3), (3, 5))
    parts = tagged_segments(passage_of("李娜夺冠了", segments), [NameLabel((0, 2), ["Person"])])
    scores, step = random.standard_normal((2, 5, TAGS))

    def loss(scores):
        totals = [sum(np.exp(scores[range(a, b), t].sum()) for t, _ in taggings(b - a)) for a, b in segments]
        return np.log(totals).sum() - scores[range(5), [FIRST[0], LAST[0], 0, 0, 0]].sum()

    slope = loss_slope(scores, segments, np.concatenate([part.allowed for part in parts]))
    assert (loss(scores + step * 1e-6) - loss(scores)) / 1e-6 == pytest.approx((slope * step).sum(), rel=0.01)


def test_a_trained_head_finds_its_names_and_survives_json():
    passage = passage_of("李娜在杭州夺冠")
    examples = list(
        tagged_segments(passage, [NameLabel((0, 2), ["Person"]), NameLabel((3, 5), ["Location"])])
    )
    head = NameHead.of("a-model", 1, train(examples * 8, epochs=80, rate=0.01))
    assert NameHead.from_dict(head.to_dict()) == head
    assert [name[:2] for name in head.tag(passage).names(0.5)] == [((0, 2), "Person"), ((3, 5), "Location")]


def test_an_optional_label_is_a_whole_name_or_none():
    (part,) = tagged_segments(passage_of("看高清版"), [NameLabel((1, 4), optional=True)])
    assert [names for tags, names in taggings(4) if part.allowed[range(4), tags].all()] == [[]] + [
        [(1, 4)]
    ] * 5
