"""The shipped heads, with the real model, on sentences that they were not trained on."""

import json

import pytest

from nsp_el import Scorer
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.detection import adapting
from nsp_el.detection.detector import Detector
from nsp_el.detection.fitting import fit_detection
from nsp_el.detection.weights import DetectionWeights
from nsp_el.scoring.passages import read_passages

pytestmark = pytest.mark.real_model

NAMES = (
    "摩根 大通 特朗普 马云 香港 青岛市 中航光电 山东黄金 大连 美元 广西 南宁 中信证券股份有限公司 苹果 小米"
)
NAMES += " 华为 汇率 解释 贵州茅台 招商银行 南京市 鼓楼区"


@pytest.fixture(scope="module")
def scorer():
    return Scorer.for_preset("default", READER, device="cpu")


@pytest.fixture(scope="module")
def scorers(scorer):
    return {READER: scorer, BASE_MODEL: Scorer.for_preset("default", BASE_MODEL, device="cpu")}


@pytest.fixture(scope="module")
def kb(kb_of):
    return kb_of(*NAMES.split())


def detections(detector, text, layer=6):
    (passage,) = read_passages(detector.scorer, [text], layer)
    return {text[slice(*found.span)]: found for found in detector.find(passage)}


@pytest.mark.parametrize(("model", "layer"), [(READER, 6), (BASE_MODEL, 8), (BASE_MODEL, 10)])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("摩根大通认为，美联储年内不会加息。", ["摩根大通", "美联储"]),
        ("设计师伊万卡·特朗普出席了晚宴。", ["伊万卡·特朗普"]),
        ("司机马云飞今年四十岁。", ["马云飞"]),
        ("银行搬到了青岛市香港中路。", ["青岛市", "香港中路"]),
        ("上海中航光电子有限公司招聘工程师。", ["上海中航光电子有限公司"]),
        ("山东黄金集团召开年度工作会议。", ["山东黄金集团"]),
        ("他从广西南宁来到南京市鼓楼区。", ["广西", "南宁", "南京市", "鼓楼区"]),
        ("大连的出口额是三亿美元。", ["大连", "美元"]),
        ("请解释美元汇率为何上涨。", ["解释", "美元", "汇率"]),
        ("现公布《关于核准中信证券股份有限公司配股的批复》。", ["中信证券股份有限公司"]),
        ("他在读《苹果的秘密》。", ["苹果的秘密"]),
        ("贵州茅台今天提价，经销商说茅台仍然缺货。", ["贵州茅台", "茅台"]),
        ("房贷由招商\n银行发放。", ["招商\n银行"]),
        (" \n", []),
    ],
)
def test_one_choice_among_kb_names_and_detected_names(kb, scorers, model, layer, text, names):
    assert list(detections(Detector(kb, scorer=scorers[model]), text, layer)) == names


def test_names_are_typed_and_words_are_not(kb, scorer):
    found = detections(Detector(kb, scorer=scorer), "工程师赵文博在合肥向国家电网解释了方案。")
    types = {"赵文博": "Person", "合肥": "Location", "国家电网": "Organization", "解释": ""}
    assert {name: one.type for name, one in found.items()} == types
    assert found["赵文博"].name_chance > 0.8 > 0.1 > found["解释"].name_chance


def test_without_unknown_names_fragments_are_still_refused(kb, scorer):
    detector = Detector(kb, scorer=scorer, unknown_names=False)
    assert list(detections(detector, "摩根大通的分析师马云飞看好华为公司。")) == ["华为"]


def test_given_spans_are_told_whole_from_inside(kb, scorer):
    (passage,) = read_passages(scorer, ["司机马云飞今年四十岁。"], 6)
    whole, part, word = Detector(kb, scorer=scorer).name_chances(passage, [(2, 5), (2, 4), (5, 7)])
    assert min(whole[0], part[1]) > 0.8
    assert max(whole[1], part[0], *word) < 0.2


def test_rules_apply_at_a_layer_with_no_head_and_under_weights_fitted_to_them(kb, scorer):
    text = "司机马云飞说，摩根大通很大。"
    released = DetectionWeights.from_dict({"version": 1, "complete": True, "features": {"name=司机": 1.0}})
    by_rules = Detector(kb).detect(text)
    assert Detector(kb, scorer=scorer).detect(text) != by_rules
    assert Detector(kb, scorer=scorer, weights=released).detect(text) == by_rules
    assert [one.span for one in detections(Detector(kb, scorer=scorer), text, 3).values()] == by_rules


def test_fitting_adapts_the_head_only_to_labels_that_mark_unknown_names(kb, scorer, monkeypatch):
    monkeypatch.setattr(adapting, "FEWEST_NAMES", 10)
    monkeypatch.setattr(adapting, "_EPOCHS", 30)
    people = [surname + given for surname in "赵钱孙周吴郑" for given in ("文博", "丽华", "建军")]
    titled = [(f"{person}教授访问了大连。", [(0, 5), (8, 10)]) for person in people]
    weights = fit_detection(kb, titled, scorer=scorer, types=[[["Person"], []]] * len(titled))
    assert weights.head.layer == 6
    reloaded = DetectionWeights.from_dict(json.loads(json.dumps(weights.to_dict())))
    assert reloaded == weights
    assert Detector(kb, scorer=scorer, weights=reloaded).detect("冯志远教授访问了大连。") == [(0, 5), (8, 10)]
    sparse = [*titled, *((f"《第{n}号》", []) for n in range(60))]
    assert fit_detection(kb, sparse, scorer=scorer).head
    only_known = [(text, spans[1:]) for text, spans in titled]
    assert fit_detection(kb, only_known, scorer=scorer, complete=True).head is None
