"""The entries here are model-written, in the two dictionaries' formats."""

import json

import pytest

from nsp_el.errors import InputError
from nsp_el.records.entity import Entity


def entry(title, *definitions, pinyin=""):
    definitions = [{"def": one} if isinstance(one, str) else one for one in definitions]
    return {"heteronyms": [{"definitions": definitions, "pinyin": pinyin}], "radical": "一", "title": title}


def moedict(imported, *entries):
    return {entity.id: entity for entity in imported(json.dumps(entries, indent=1), "dict-revised.json")}


def test_a_moedict_sense_is_an_entity(imported):
    first = {
        "def": "裝東西的布包。",
        "type": "名",
        "example": ["如：「背起包袱」、「他解開了包袱。」"],
        "quote": ["《某書》第一回：「天色已晚。他提著包袱進了店。」"],
        "synonyms": "包裹,行李",
    }
    second = "比喻負擔。如：「放下心裡的包袱。」清．某人〈某詩〉：「半生包袱重。」也作「包覆」。"
    assert list(moedict(imported, entry("包袱", first, second, pinyin="（語音）bāo fu")).values()) == [
        Entity(
            "moe:包袱:bāofu:1",
            "包袱",
            description="裝東西的布包。",
            facts=(("近义词", "包裹、行李"),),
            type="noun",
            popularity=1,
            examples=("背起包袱", "他解開了包袱。", "他提著包袱進了店。"),
        ),
        Entity(
            "moe:包袱:bāofu:2",
            "包袱",
            ("包覆",),
            "比喻負擔。",
            popularity=0.5,
            examples=("放下心裡的包袱。", "半生包袱重。"),
        ),
    ]


def test_the_number_of_a_variant_is_no_part_of_a_name(imported):
    found = moedict(
        imported,
        entry("閒", "空暇。也作「閑（01）」。"),
        entry("閒暇", "沒有事的時候。也作「閑(02)暇」。"),
        entry("間暇", "「閒暇」（01）的異體字。"),
    )
    assert [entity.aliases for entity in found.values()] == [("閑",), ("間暇", "閑暇")]


def test_moedict_cross_references(imported, caplog):
    found = moedict(
        imported,
        entry("輪船", {"def": "用機器推動的船。", "link": ["簡稱為「火輪」。"]}),
        entry("汽船", "參見「輪船」條。"),
        entry("輪舩", "「汽船」的異體字。"),
        entry("輪", "車上會轉的圓盤。", "輪船的簡稱。"),
        entry("舵輪", "船的部件之一。參見「輪船」條。"),
        entry("甲乙", "參見「乙甲」條。"),
        entry("乙甲", "參見「甲乙」條。"),
        entry("{[8e50]}", "一個字。"),
    )
    assert found["moe:輪船::1"].aliases == ("汽船", "輪舩", "火輪")
    assert found["moe:輪::2"].description == "輪船的簡稱。用機器推動的船。"
    assert found["moe:輪::2"].relations == (("全称", "moe:輪船::1"),)
    assert found["moe:舵輪::1"].relations == (("参见", "moe:輪船::1"),)
    assert [entity.name for entity in found.values()] == ["輪船", "輪", "輪", "舵輪", "甲乙", "乙甲"]
    assert "Left out 1: a headword with a character that Unicode lacks" in caplog.text


def test_moedict_long_and_numbered_definitions(imported):
    story = "從前有個人天天守在樹下，" * 6 + "終究一無所獲。"
    found = moedict(
        imported,
        entry("守株", story + "後比喻不知變通。"),
        entry("匹", "量詞：(1)計算馬。如：「一匹馬」。(2)計算布。"),
    )
    assert [(entity.description, entity.summary, entity.examples) for entity in found.values()] == [
        ("後比喻不知變通。", story + "後比喻不知變通。", ()),
        ("量詞：計算馬。", "", ("一匹馬",)),
        ("量詞：計算布。", "", ()),
    ]


CEDICT = """# CC-CEDICT
#! version=1
北京大學 北京大学 [Bei3 jing1 Da4 xue2] /Peking University, in 海淀區|海淀区[Hai3 dian4 Qu1]/
北大 北大 [Bei3 da4] /Peking University (abbr. for 北京大學|北京大学[Bei3 jing1 Da4 xue2])/
花 花 [Hua1] /surname Hua/
花 花 [hua1] /flower; blossom/CL:朵[duo3],個|个[ge4]/to spend/Taiwan pr. [hua2]/abbr. for 花生[hua1 sheng1]/
花生 花生 [hua1 sheng1] /peanut/also written 華生|华生/
蘤 花 [hua1] /old variant of 花[hua1]/
落花生 落花生 [luo4 hua1 sheng1] /see 花生[hua1 sheng1]/
"""


@pytest.mark.parametrize("name", ["cedict_ts.u8", "cedict_1_0_ts_utf-8_mdbg.txt"])
def test_cedict(imported, name):
    university, flower, spend, short, surname, peanut = imported(CEDICT.replace("\n", "\r\n"), name)
    assert university == Entity(
        "cedict:北京大學:Bei3jing1da4xue2:1",
        "北京大学",
        ("北京大學", "北大"),
        "Peking University, in 海淀区",
        type="proper noun",
        popularity=1,
    )
    assert (flower.id, flower.description, flower.type) == ("cedict:花:hua1:1", "flower; blossom", "noun")
    assert (flower.facts, flower.aliases) == ((("量词", "朵、个"),), ("蘤",))
    assert (spend.description, spend.type, spend.facts) == ("to spend", "verb", ())
    assert (short.description, short.relations) == ("peanut", (("全称", peanut.id),))
    assert flower.popularity > spend.popularity > short.popularity > surname.popularity
    assert peanut.aliases == ("落花生", "华生", "華生")


def test_both_versions_of_cedict_give_one_id(imported):
    old, new = (f"綠茶 绿茶 {pinyin} /green tea/\n" for pinyin in ("[lu:4 cha2]", "[[lu:4cha2]]"))
    assert [entity.id for text in (old, new) for entity in imported(text, "a.txt")] == [
        "cedict:綠茶:lv4cha2:1"
    ] * 2


def test_a_broken_entry_names_its_line(imported):
    with pytest.raises(InputError, match="line 10: expected an entry"):
        imported(CEDICT + "花 花 [hua1] /flow", "cedict.txt")
    with pytest.raises(InputError, match=r'line 2: .*"heteronyms"'):
        imported([entry("甲", "第一。"), {"title": "乙"}])
