"""Classification among many labels, and cloze, with the real model. The texts are model-written."""

import math

import pytest

from nsp_el import Classifier, ClozeSolver, Scorer

pytestmark = pytest.mark.real_model

TOPICS = "足球 篮球 股票 房产 汽车 手机 电影 音乐 美食 旅游 天气 军事 教育 医疗 农业 法律 宠物 历史 天文 服装"
TEXTS = {
    "足球": "前锋在禁区内被放倒，点球一蹴而就，主队二比一拿下欧冠首胜。",
    "天气": "受冷空气影响，明天北方大部降温八度，局地有大雪。",
    "宠物": "我家的小猫最近总是掉毛，该换哪种猫粮？",
    "天文": "望远镜在银河系中心附近发现了一颗新的脉冲星。",
    "法律": "法院一审判处被告人有期徒刑三年，被告人当庭提出上诉。",
}


@pytest.fixture(scope="module")
def scorer():
    return Scorer.for_preset("default", device="cpu")


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_one_text_finds_its_label_among_twenty_with_no_calibration(scorer, preset):
    """The head refuses every label for the court's verdict, and 房产 least firmly, whatever the text.

    That is the narrowest lead: 0.7 logits, in int8 as in fp32. The others are over 4.
    """
    classifier = Classifier(TOPICS.split(), scorer=scorer, preset=preset)
    for label, choice in zip(TEXTS, classifier.classify_many(TEXTS.values()), strict=True):
        assert choice.label == label
        assert math.log(choice.scores[0].score / choice.scores[1].score) > 0.2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("他做事一向___，从不马虎。", ["一丝不苟", "丢三落四", "粗枝大叶"]),
        ("听到儿子平安的消息，她终于___。", ["如释重负", "的", "火上浇油", "我们"]),
        ("外面下雨了，出门记得带___。", ["伞", "一帆风顺", "经济学"]),
    ],
)
def test_the_filler_that_suits_the_blank_wins_whatever_its_length(scorer, text, options):
    assert ClozeSolver(scorer=scorer).solve(text, options).index == 0
