import itertools
import json

import numpy as np
import pytest

from nsp_el import Classifier, ClozeSolver, CorefResolver, Gap, Matcher, Reference, Scorer
from nsp_el.errors import InputError, ModelError
from nsp_el.tasks.prototypes import Prototypes

LABELS = ["体育", "财经", "科技"]
TEXTS = ["李娜夺得冠军", "", "股市大涨" * 200, "新款 iPhone 发布[SEP]{label}"]
PAIRS = [("今天下雨", "今天有雨"), ("今天下雨", "股市大涨"), ("", "空"), ("长" * 900, "短" * 900)]
PRESETS = ["paper", "default", "fast", "thorough"]


class Spy:
    """The scorer, keeping what it is asked to read."""

    def __init__(self, scorer):
        self._scorer, self.readings = scorer, []

    def __getattr__(self, name):
        return getattr(self._scorer, name)

    def read(self, readings, layers=()):
        self.readings += readings
        return self._scorer.read(readings, layers)

    def margins(self, readings):
        self.readings += readings
        return self._scorer.margins(readings)

    def spelt(self, reading):
        words = {index: word for word, index in self.tokenizer.vocabulary.items()}
        return "".join(words[index] for index in reading.ids)


@pytest.fixture
def spy(tiny_scorer):
    return Spy(tiny_scorer)


def chances(choice):
    return {score.label: score.score for score in choice.scores}


@pytest.mark.parametrize("order", ["prefix", "suffix"])
def test_the_papers_classifier_takes_the_best_margin(tiny_scorer, order):
    classifier = Classifier(
        LABELS, scorer=tiny_scorer, preset="paper", template="这是{label}新闻", order=order
    )
    pairs = [(f"这是{label}新闻", TEXTS[0]) for label in LABELS]
    weights = np.exp(tiny_scorer.predict(pairs if order == "prefix" else [pair[::-1] for pair in pairs]))
    choice = classifier.classify(TEXTS[0])
    assert chances(choice) == pytest.approx(dict(zip(LABELS, weights / weights.sum(), strict=True)), abs=1e-5)
    assert choice.label == choice.scores[0].label == LABELS[choice.index] == LABELS[weights.argmax()]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("labels", [LABELS, [f"第{number}类" for number in range(90)]], ids=["few", "many"])
def test_a_texts_result_does_not_depend_on_its_neighbours(tiny_scorer, preset, labels):
    classifier = Classifier(labels, scorer=tiny_scorer, preset=preset, max_tokens=48)
    for text, together in zip(TEXTS, classifier.classify_many(TEXTS), strict=True):
        assert chances(together) == pytest.approx(chances(classifier.classify(text)), abs=1e-3)
        assert sum(chances(together).values()) == pytest.approx(1)
        assert len(together.scores) == len(labels)


def test_classification_is_lazy(tiny_scorer):
    assert next(Classifier(LABELS, scorer=tiny_scorer).classify_many(itertools.repeat("好"))).label in LABELS


@pytest.mark.parametrize(
    ("template", "prompt"), [("是{label}", "是体育，球赛"), ("{description}即{label}", "球赛即体育")]
)
def test_descriptions_join_the_prompt_and_slots_in_text_stay_text(spy, template, prompt):
    Classifier({"体育": "球赛", "{description}": ""}, scorer=spy, preset="paper", template=template).classify(
        "好"
    )
    assert spy.spelt(spy.readings[0]) == f"[CLS]{prompt}[SEP]好[SEP]"
    assert "{d##e##s" in spy.spelt(spy.readings[1])


def test_the_best_template_and_order_are_chosen_and_saved(tiny_scorer, tmp_path):
    options = {"scorer": tiny_scorer, "preset": "paper"}
    texts = [chr(0x4E00 + 37 * number) * (1 + number % 5) for number in range(30)]
    teacher = Classifier(LABELS, template="{label}类", order="suffix", **options)
    dev = [(text, teacher.classify(text).label) for text in texts]
    classifier = Classifier(LABELS, **options)
    best, *others = classifier.fit(dev, templates=["这是{label}", "{label}类"], orders=classifier.orders)
    assert (best.template, best.order, best.accuracy, len(others)) == ("{label}类", "suffix", 1, 3)
    classifier.save(tmp_path)
    assert Classifier(profile=tmp_path, **options).classify("好") == teacher.classify("好")


def test_a_profile_refuses_what_it_was_not_fitted_with(tiny_scorer, make_tiny_bert, tmp_path):
    Matcher(scorer=tiny_scorer).save(tmp_path)
    with pytest.raises(ModelError, match="another model"):
        Matcher(scorer=Scorer(make_tiny_bert(seed=1), device="cpu"), profile=tmp_path)
    for options, message in (
        ({"preset": "paper"}, "--preset default"),
        ({"relation": "entails"}, "relation"),
    ):
        with pytest.raises(InputError, match=message):
            Matcher(scorer=tiny_scorer, profile=tmp_path, **options)
    with pytest.raises(InputError, match=r"no .*coref\.json"):
        CorefResolver(scorer=tiny_scorer, profile=tmp_path)
    for content, message in (("{", "damaged"), ('{"format_version": 99}', "format 99")):
        (tmp_path / "match.json").write_text(content)
        with pytest.raises(InputError, match=message):
            Matcher(scorer=tiny_scorer, profile=tmp_path)


def test_the_papers_matcher_gives_the_margin_and_never_cuts_its_template(spy):
    matcher = Matcher(scorer=spy, preset="paper", template="{text}也就是", order="reversed", max_tokens=32)
    assert matcher.match("甲", "乙").score == pytest.approx(spy.predict([("乙也就是", "甲")])[0], abs=1e-5)
    matcher.match(*PAIRS[-1])
    assert spy.spelt(spy.readings[-1]) == f"[CLS]{'短' * 13}也就是[SEP]{'长' * 13}[SEP]"


@pytest.mark.parametrize("relation", ["similar", "entails", "keywords", "follows"])
def test_saved_thresholds_judge_one_pair_as_the_dev_set_was_cut(tiny_scorer, tmp_path, relation):
    matcher = Matcher(["低", "中", "高"], relation=relation, scorer=tiny_scorer)
    scores = list(matcher.scores(PAIRS))
    gold = [["低", "低", "中", "高"][sorted(scores).index(score)] for score in scores]
    assert matcher.fit(list(zip(PAIRS, gold, strict=True)))[0].accuracy == 1
    matcher.save(tmp_path)
    loaded = Matcher(scorer=tiny_scorer, profile=tmp_path)
    assert [loaded.match(*pair).label for pair in PAIRS] == gold
    assert [verdict.label for verdict in loaded.match_many(PAIRS, mapping="set")] == gold


@pytest.mark.parametrize(
    ("order", "spelt", "positions"),
    [
        ("prefix", "[CLS]很大[SEP]雨下得了[SEP]", [0, 7, 8, 3, 4, 5, 6, 9, 10]),
        ("suffix", "[CLS]雨下得了[SEP]很大[SEP]", [0, 1, 2, 3, 6, 7, 4, 5, 8]),
    ],
)
def test_an_option_takes_the_blanks_position_ids(spy, order, spelt, positions):
    ClozeSolver(scorer=spy, preset="paper", order=order).solve("雨下得___了", ["很大", "不怎么大"])
    assert (spy.spelt(spy.readings[0]), list(spy.readings[0].positions)) == (spelt, positions)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_blank_and_a_pronoun_survive_in_a_long_text(spy, preset):
    options, filler = {"scorer": spy, "preset": preset, "max_tokens": 512}, "长" * 3000
    choice = ClozeSolver(**options).solve(f"{filler}前#idiom#后{filler}", ["一", "二" * 900, "\u200b"])
    assert len(choice.scores) == 3
    assert "前后" in spy.spelt(spy.readings[0])
    assert all(max(reading.positions) < 512 for reading in spy.readings)
    spy.readings.clear()
    choice = CorefResolver(**options).resolve(f"张三{filler}狗咬了它{filler}", "它", ["张三", "狗"])
    assert set(chances(choice)) == {"张三", "狗"}
    assert "狗咬了它" in spy.spelt(spy.readings[0])
    assert spy.spelt(spy.readings[0]).endswith("上文中它是指[SEP]张三[SEP]")
    assert all(len(reading.ids) <= 512 for reading in spy.readings)


def test_coreference_compares_the_pronoun_with_the_nearest_noun_before_it(spy):
    list(CorefResolver(scorer=spy).scores([Reference("狗，狗追它，狗咬它", "它", "狗", 4)]))
    assert [reading.spans[:2] for reading in spy.readings if reading.spans] == [[(5, 6), (3, 4)]]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Classifier([]), "list of labels is empty"),
        (lambda: Classifier(["体育"]), "only '体育'"),
        (lambda: Classifier("体育,财经"), "must be a list"),
        (lambda: Classifier(["体育", " "]), "must be some text"),
        (lambda: Classifier(LABELS, template="这是新闻"), r"no \{label\} slot"),
        (lambda: Classifier(LABELS, template="{label}{text}"), r"unknown slot \{text\}"),
        (lambda: Classifier(LABELS, order="middle"), "Unknown order"),
        (lambda: Matcher(relation="rhymes"), "Unknown relation"),
        (lambda: CorefResolver(template="{text}是指"), r"no \{pronoun\} slot"),
        (lambda: Gap("没有空", LABELS), "no blank"),
        (lambda: Gap("__和[MASK]", LABELS), "2 blanks"),
        (lambda: Gap("___", []), "list of options is empty"),
        (lambda: Reference("狗叫了", "它", "狗"), "not in the text"),
        (lambda: Reference("狗咬它", "它", "狗", -1), "does not have '它' at -1"),
    ],
)
def test_mistakes_are_named_before_a_model_loads(action, message):
    with pytest.raises(InputError, match=message):
        action()


MANY = [f"第{number}类" for number in range(90)]


def test_many_labels_cost_far_fewer_tokens(tiny_scorer):
    def tokens(preset):
        before = tiny_scorer.tokens_read
        Classifier(MANY, scorer=tiny_scorer, preset=preset).classify(TEXTS[2])
        return tiny_scorer.tokens_read - before

    assert tokens("paper") > 5 * tokens("default") > 5 * tokens("fast")


@pytest.mark.parametrize(
    ("preset", "length", "pairs"),
    [("default", 5, 16), ("default", 100, 6), ("default", 900, 4), ("fast", 900, 2)],
)
def test_among_many_labels_a_shorter_text_gets_more_exact_pairs(spy, preset, length, pairs):
    classifier = Classifier(MANY, scorer=spy, preset=preset)
    classifier.classify("先")
    spy.readings.clear()
    classifier.classify("长" * length)
    survey, *exact = spy.readings
    assert spy.spelt(survey).startswith("[CLS]这是关于第[MASK][MASK][MASK][MASK]类的内容：长")
    assert [len(reading.heads) for reading in exact] == [1] * pairs


@pytest.mark.parametrize(
    "labels", [["很好", "很差"], MANY, [f"{'长' * 400}{number}" for number in range(17)]]
)
def test_a_survey_stays_within_the_models_reach(spy, labels):
    choice = Classifier(labels, scorer=spy, template="是{label}", max_tokens=512).classify("长" * 900)
    assert sum(chances(choice).values()) == pytest.approx(1)
    assert max(max(reading.positions) for reading in spy.readings) < 512


def test_a_calibration_that_names_no_survey_keeps_the_margin_survey(spy, tmp_path):
    settings = {
        "template": "这是{label}",
        "order": "prefix",
        "max_tokens": 256,
        "labels": [[label, ""] for label in MANY],
        "bias": [-99.0 * (number == 7) for number in range(len(MANY))],
    }
    model = {"model": "tiny", "fingerprint": spy.checkpoint.fingerprint, "preset": "default"}
    (tmp_path / "classify.json").write_text(json.dumps({"version": 1, **model, "settings": settings}))
    classifier = Classifier(scorer=spy, profile=tmp_path)
    choice = classifier.classify("好")
    assert choice.label == MANY[7]
    assert sum(len(reading.heads) for reading in spy.readings) == len(MANY) + 6
    with pytest.raises(InputError, match="--overwrite"):
        classifier.save(tmp_path)
    classifier.save(tmp_path, overwrite=True)
    assert Classifier(scorer=spy, profile=tmp_path).classify("好") == choice


@pytest.mark.parametrize("labels", [LABELS, MANY], ids=["few", "many"])
def test_calibration_spreads_the_answers_and_is_saved(tiny_scorer, tmp_path, labels):
    texts = [chr(0x4E00 + 37 * number) + "新闻" for number in range(40)]
    classifier = Classifier(labels, scorer=tiny_scorer)
    plain = list(classifier.classify_many(texts))
    calibrated = list(classifier.classify_many(iter(texts), calibrate=True))

    def favouritism(choices):
        return np.mean([[np.log(chances(choice)[label]) for label in labels] for choice in choices], 0).std()

    assert favouritism(calibrated) < favouritism(plain)
    classifier.save(tmp_path)
    alone = Classifier(scorer=tiny_scorer, profile=tmp_path).classify(texts[0])
    assert chances(alone) == pytest.approx(chances(calibrated[0]), abs=1e-3)
    assert list(classifier.classify_many([], calibrate=True)) == []


@pytest.mark.parametrize("texts", [["好"], ["好"] * 5, ["", " "], ["好", "坏"]])
def test_calibrating_on_next_to_nothing_still_gives_chances(tiny_scorer, texts):
    for choice in Classifier(LABELS, scorer=tiny_scorer).classify_many(texts, calibrate=True):
        assert sum(chances(choice).values()) == pytest.approx(1)


def test_copies_of_a_text_add_nothing_to_the_prototypes(tiny_scorer):
    def centre(texts):
        classifier = Classifier(LABELS, scorer=tiny_scorer)
        list(classifier.classify_many(texts, calibrate=True))
        return Prototypes.from_dict(classifier.settings()["prototypes"], len(LABELS)).centre

    assert centre(TEXTS + TEXTS[:1] * 9) == pytest.approx(centre(TEXTS), abs=1e-4)


@pytest.mark.parametrize("labels", [LABELS, MANY[:17]], ids=["few", "many"])
def test_a_difference_between_refusals_counts_less_than_one_between_acceptances(spy, labels):
    classifier = Classifier(labels, scorer=spy)
    best = classifier.classify("好").label

    def lead(level, gap):
        def margins(readings):
            if len(readings[0].heads) > 1:  # the survey
                return Spy.margins(spy, readings)
            return np.array(
                [level + gap * (f"于{best}的" in spy.spelt(one).replace("##", "")) for one in readings]
            )

        spy.margins = margins
        first, second, *_ = classifier.classify("好").scores
        return np.log(first.score / second.score)

    assert lead(20, 12) - lead(20, 10) == pytest.approx(2, abs=1e-3)
    assert lead(-200, 102) - lead(-200, 100) == pytest.approx(0.6, abs=1e-3)
