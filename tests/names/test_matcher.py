import math
import pickle
import random

import numpy as np
import pytest

from nsp_el import Document, Entity, InputError, Linker
from nsp_el.names.conflicts import CONFLICTS, conflicts
from nsp_el.names.matcher import NameMatcher


def answer(matcher, name, **cells):
    [found] = matcher.match([name], evidence=[cells])
    return found.entity_id, found.outcome


def test_messy_names_find_their_entity(matcher):
    wanted = {
        "贵州茅台": "600519",
        "五粮液": "000858",
        "万科A": "000002",
        "海康威视（杭州）": "002415",
        "格力电器有限公司": "000651",
        "中國工商銀行北京分行": "601398",
        "宁德时代（已核对）": "300750",
        "新能源宁德时代科技公司": "300750",
        "北大第3医院": "pku3",
        "贵州茅台(600519.SH)": "600519",
        "长春朝阳区": "chaoyang-c",
        "李娜（歌手）": "singer",
    }
    assert {one.name: one.entity_id for one in matcher.match(list(wanted))} == wanted


def test_an_exact_unique_name_matches_whatever_its_row_says(matcher):
    for name in ("北大", " 北京 大學 ", "《北京大学》"):
        assert answer(matcher, name, 城市="上海", 类型="医院") == ("pku", "match")
    assert [(c.matched_name, c.matched_by) for c in matcher.match(["北大"])[0].candidates] == [
        ("北大", "exact")
    ]


@pytest.mark.parametrize(
    "name", ["北京大学第六医院", "右肾切除术", "非霍奇金淋巴瘤", "15%利多卡因", "南京大学", "李娜"]
)
def test_a_name_that_may_be_another_is_never_matched_unseen(matcher, name):
    [found] = matcher.match([name])
    assert found.outcome != "match" and found.candidates


@pytest.mark.parametrize(
    ("given", "listed", "wanted"),
    [
        ("第三医院", "第3医院", []),
        ("ii型", "1型", ["numbers differ"]),
        ("医院", "第二医院", ["number not given"]),
        ("茅台600519", "茅台", []),
        ("左肾", "双肾", ["sides differ"]),
        ("左肾", "单侧肾", []),
        ("急性胃炎", "慢性胃炎", ["sides differ"]),
        ("无糖可乐2l", "可乐", ["negation differs", "number not listed"]),
    ],
)
def test_conflicts(given, listed, wanted):
    assert [name for name, found in zip(CONFLICTS, conflicts(given, listed), strict=True) if found] == wanted


def test_an_unlisted_name_is_nil_and_keeps_its_candidates(matcher):
    [found] = matcher.match(["南京星桥电子股份有限公司"])
    assert (found.entity_id, found.outcome) == (None, "no match")
    scores = [one.score for one in found.candidates]
    assert scores and scores == sorted(scores, reverse=True)


def test_codes(matcher):
    assert answer(matcher, "600519") == answer(matcher, "SH600519") == ("600519", "match")
    assert answer(matcher, 858.0) == ("000858", "review")  # a spreadsheet dropped the zeros
    assert answer(matcher, "12") == ("12", "review")
    assert answer(matcher, "6204")[1] != "match"  # one entity's id, and in another's name
    assert answer(matcher, "贵州茅台(000858)")[1] != "match"
    assert answer(matcher, "宏达五金店", 代码="830001") == ("shop-2", "match")


def test_other_columns_part_namesakes(matcher):
    assert answer(matcher, "李娜", 职业="歌手")[0] == answer(matcher, "李娜", 工号=17)[0] == "singer"
    assert (
        answer(matcher, "李娜", 行号=17)
        == answer(matcher, "李娜", entity_id="singer")
        == ("tennis", "review")
    )
    assert answer(matcher, "李娜", runner_up_1_name_2="流行歌手") == ("tennis", "review")
    assert answer(matcher, "宏达五金店", 城市="长沙") == ("shop-2", "match")
    assert answer(matcher, "宏达五金店", 联系人="李娜") == ("shop-1", "match")
    assert answer(matcher, "朝阳区", 市="长春市") == ("chaoyang-c", "match")


def test_the_model_is_asked_only_about_namesakes_that_the_columns_leave_in_doubt(kb, tiny_scorer):
    rows = [
        ("李娜", {"备注": "法网冠军"}),
        ("李娜", {"金额": 12.5}),
        ("李娜", {"项目": "网球"}),
        ("北大", {"备注": "法网"}),
    ]
    linked = NameMatcher(kb, scorer=tiny_scorer).link(
        [Document(name, ((0, 2),), extra) for name, extra in rows], evidence=["备注", "金额", "项目"]
    )
    assert [one.mentions[0].reranked for one in linked] == [True, False, False, False]


@pytest.mark.real_model
def test_the_model_knows_what_no_word_shows(kb):
    kb.add(Entity("fruit", "苹果", description="蔷薇科的一种水果"))
    kb.add(Entity("firm", "苹果", description="美国的科技公司"))
    found = Linker(kb).names.match(["苹果", "苹果"], evidence=["手机和笔记本电脑", "香蕉、橘子和梨"])
    assert [one.entity_id for one in found] == ["firm", "fruit"]


def test_a_type_comes_before_the_cap(kb):
    kb.import_entities((str(n), Entity(f"p{n}", "长城", type="Work", popularity=9)) for n in range(60))
    kb.add(Entity("car", "长城", type="Brand"))
    exact, near = NameMatcher(kb, max_candidates=4).match(["长城", "长城牌"], types="brand")
    assert (exact.entity_id, exact.outcome, near.candidates[0].entity_id) == ("car", "match", "car")


def test_a_pandas_column_gives_a_frame(matcher):
    pd = pytest.importorskip("pandas")
    sheet = pd.DataFrame(
        {"name": ["宏达五金店", None, np.nan, pd.NA, " ", 600519.0], "城市": ["长沙", *[None] * 5]}
    )
    sheet.index += 10
    frame = pd.DataFrame(matcher.match(sheet["name"], evidence=sheet), index=sheet.index)
    assert frame["entity_id"].fillna("").tolist() == ["shop-2", "", "", "", "", "600519"]
    assert frame["outcome"].tolist() == ["match", *["no match"] * 4, "match"]
    assert matcher.match(sheet["name"], evidence=sheet["城市"])[0].entity_id == "shop-2"
    with pytest.raises(InputError, match="one column"):
        matcher.match(sheet)


def test_mistakes(kb, matcher):
    for call, message in [
        (lambda: matcher.match("北大"), "a list or one column"),
        (lambda: matcher.match(["北大"], evidence={"城市": ["北京", "上海"]}), "each of the 1 names"),
        (lambda: NameMatcher("kb.db"), "Expected a KnowledgeBase"),
        (lambda: NameMatcher(kb, min_confidence=2), "from 0 to 1"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_thresholds(kb):
    assert answer(NameMatcher(kb, min_confidence=0.9), "朝阳区") == (None, "review")
    assert answer(NameMatcher(kb, nil_threshold=0), "南京大学")[0] == "pku"


def test_signals_add_up_to_the_log_odds_against_nil(kb):
    [found] = NameMatcher(kb, nil_threshold=1).match(["中国银行"])
    for one in found.candidates[:2]:
        assert sum(one.signals.values()) == pytest.approx(math.log(one.score / found.confidence), abs=0.02)


def test_any_cell_has_an_answer_that_does_not_depend_on_its_batch(matcher):
    chance = random.Random(0)
    pieces = [*"北京大学银行()（）*-. 1二aB\0\ud800𠀀'%", "有限公司", "分公司", "600519", "ST", "长" * 90]
    names = ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(150)]
    together = matcher.match(names, evidence=names[::-1])
    assert together == [matcher.match([a], evidence=[b])[0] for a, b in zip(names, names[::-1], strict=True)]
    assert all(0 <= one.confidence <= 1 for one in together)


def test_identical_cells_are_worked_out_once_and_edits_are_seen(kb, matcher):
    first, second = matcher.match(["星桥电子", " 星桥电子"])
    assert first is second and first.entity_id is None
    kb.add(Entity("new", "南京星桥电子有限公司"))
    assert (
        answer(pickle.loads(pickle.dumps(matcher)), "星桥电子")[0] == answer(matcher, "星桥电子")[0] == "new"
    )
