"""Namesakes that a text tells apart, and strangers with a known name, with the real model."""

import re

import pytest

from nsp_el import Entity, KnowledgeBase, Linker

MARK = re.compile(r"\[(\w+)\|([\w-]+)\]")
ENTITIES = [
    ("doctor", "张伟", "市第一医院心内科医生", "Person"),
    ("teacher", "张伟", "实验中学数学教师", "Person"),
    ("runner", "刘翔", "中国田径运动员，110米栏奥运冠军", "Person"),
    ("grower", "周海波", "种植大户，山东寿光人", "Person"),
    ("son", "田满仓", "田守仁的长子", "Person"),
    ("fruit", "苹果", "一种常见的水果", "Food"),
    ("maker", "苹果", "美国科技公司，生产手机和电脑", "Organization"),
    ("lion", "狮王", "台湾的清洁用品公司", "Organization"),
]


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("namesakes") / "kb.db", create=True)
    kb.import_entities(
        ("test", Entity(key, name, description=words, type=kind)) for key, name, words, kind in ENTITIES
    )
    return Linker(kb)


@pytest.mark.parametrize(
    "marked",
    [
        "医生[张伟|doctor]和教师[张伟|teacher]住在同一个小区。",
        "教师[张伟|teacher]走了。[张伟|teacher]从不迟到。医生[张伟|doctor]在值班，[张伟|doctor]一夜没睡。",
        "[苹果|maker]发布了新款手机。发布会后，他削了一个[苹果|fruit]吃。",
        "[苹果|maker]发布了新款手机。很多人想买，可是[苹果|maker]太贵了。",
        "出租车司机[刘翔|-]捡到一个钱包。[刘翔|-]说这是应该的。",
        "田径运动员[刘翔|runner]来到小区，和保安[刘翔|-]合了影。",
        "田径运动员[刘翔|runner]来到小区。[刘翔|runner]是他小时候的老师。",
        "奥运冠军[刘翔|runner]出席了开幕式。",
        "家住云南昆明的[周海波|-]今年种了十亩地。",
        "山东的菜农[周海波|grower]今年种了十个大棚。",
        "司机[田满仓|son]回家看望父亲田守仁。",
        "日本的[狮王|-]推出了新款牙膏。",
        "进入日本的[狮王|lion]推出了新款牙膏。",
    ],
)
def test_a_name_follows_what_the_text_states_of_it(linker, marked):
    wanted = [(name, None if meant == "-" else meant) for name, meant in MARK.findall(marked)]
    mentions = linker.link(MARK.sub(r"\1", marked)).mentions
    assert [(one.text, one.entity_id) for one in mentions if one.text == wanted[0][0]] == wanted
