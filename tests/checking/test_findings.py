"""What `check_kb` finds, and what it leaves alone."""

import pytest

from nsp_el import Entity, InputError, KnowledgeBase, check_kb
from nsp_el.checking import findings
from nsp_el.checking.sheet import SURE
from nsp_el.checking.similar_names import _rounds


def found(kb, **options):
    return {(one.kind, one.entity_id, one.other_id) for one in check_kb(kb, **options)}


def test_a_bare_list_is_deduplicated(kb_of):
    same = {
        "云岚环保科技股份有限公司": "云岚环保",
        "杭州青禾食品有限责任公司": "杭州青禾食品有限公司",
        "国家发展和改革委员会": "国家发改委",
        "深圳市": "深圳",
        "周建国": "周建国先生",
        "红楼梦": "《红楼梦》",
        "宁德时代": "寧德時代",
    }
    others = "省委 省纪委 南昌市 南昌县 李建 李建华 第一人民医院 第二人民医院 山西 陕西"
    kb = kb_of(*same.values(), *others.split(), *same, "中国工商银行", "中国工商银行深圳分行")
    assert found(kb) == {("duplicate", *pair) for pair in same.items()}


def test_each_kind_of_fault(kb_of):
    kb = kb_of(
        Entity("inc", "苹果公司", ("苹果",), "美国科技公司", type="Organization", popularity=9),
        Entity("fruit", "苹果", description="一种水果", type="Food"),
        Entity("1", "张伟", description="医生。"),
        Entity("2", "张伟", description="医生"),
        Entity(
            "3", "张伟", description="足球运动员", parent="club", relations=(("父亲", "1"), ("母亲", "9"))
        ),
    )
    alias, twins, *dangling = sorted(check_kb(kb), key=lambda one: (one.kind == "dangling", one.kind))
    assert (alias.kind, alias.entity_id, alias.other_id) == ("alias", "inc", "fruit")
    assert alias.probability < 0.1
    assert (twins.kind, {twins.entity_id, twins.other_id}) == ("namesakes", {"1", "2"})
    assert [(one.entity_id, one.other_id) for one in dangling] == [("3", "club"), ("3", "9")]


def test_descriptions_decide_between_namesakes(kb_of):
    kb = kb_of(
        Entity("a", "周岚", description="云岚环保的董事长兼总经理", popularity=1),
        Entity("b", "周岚", description="云岚环保的董事长"),
        Entity("c", "周岚", description="省跳水队的运动员"),
    )
    assert found(kb) == {("duplicate", "a", "b")}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"facts": (("股票代码", "600001"),)}, {"facts": (("证券代码", "600002.SH"),)}),
        ({"facts": (("股票代码", "000001.SH"),)}, {"facts": (("股票代码", "000001.SZ"),)}),
        ({"parent": "上海"}, {"parent": "成都"}),
        ({"relations": (("子公司", "b"),)}, {}),
        ({}, {"parent": "a"}),
    ],
)
def test_records_keep_like_names_apart(kb_of, one, other):
    kb = kb_of("上海", "成都", Entity("a", "云岚环保股份有限公司", **one), Entity("b", "云岚环保", **other))
    assert check_kb(kb, min_probability=0.01) == []


def test_like_short_names_are_no_duplicates_if_their_legal_names_differ(kb_of):
    kb = kb_of(
        Entity("a", "云岚科技", ("浙江云岚电工科技股份有限公司",)),
        Entity("b", "云岚电工", ("兰州云岚电工股份有限公司",)),
        Entity("c", "青禾", ("青禾食品有限公司",)),
        Entity("d", "青禾", ("北京青禾影业有限公司",)),
    )
    assert [one.kind for one in check_kb(kb)] == ["namesakes"]
    assert check_kb(kb)[0].probability < 0.1


def test_a_code_joins_names_that_share_nothing_unless_a_crowd_has_it(kb_of):
    crowd = (Entity(f"e{at}", f"{at}号店", facts=(("税号", "999999"),)) for at in range(25))
    kb = kb_of(
        Entity("new", "三六零安全", facts=(("股票代码", "601360.SH"),)),
        Entity("old", "江南嘉捷", facts=(("证券代码", "601360"),)),
        *crowd,
    )
    assert found(kb) == {("duplicate", "new", "old")}


def test_a_name_that_fits_two_entities_never_joins_them(kb_of):
    kb = kb_of(
        Entity("blank", "云岚环保有限公司"),
        *(Entity(code, "云岚环保有限公司", facts=(("税号", code),)) for code in ("111", "222")),
    )
    assert all(one.probability <= 0.5 for one in check_kb(kb, min_probability=0.1))


def test_duplicates_of_one_thing_are_no_rivals(kb_of):
    kb = kb_of("云岚环保科技股份有限公司", "雲嵐環保科技股份有限公司", "云岚环保科技有限公司", "云岚环保")
    assert kb.merge_pairs((one.entity_id, one.other_id) for one in check_kb(kb)) == 3
    assert check_kb(kb) == []


def test_a_crowd_of_twins_takes_a_row_each_and_none_is_sure(kb_of):
    twins = check_kb(kb_of(*(Entity(str(number), "王芳") for number in range(200))))
    assert (len(twins), {one.kind for one in twins}) == (199, {"namesakes"})
    assert max(one.probability for one in twins) < SURE


def test_names_that_differ_in_one_letter_are_always_compared():
    names = sorted(f"{chr(0x4E00 + at)}{chr(0x5E00 + at % 16)}{chr(0x6E00 + at % 16)}" for at in range(160))
    for some in _rounds(names):
        assert len({name[1:] for name in some}) == len(some)


def test_odd_names_and_an_empty_kb(kb_of):
    assert check_kb(kb_of()) == []
    assert found(kb_of("？！", "……", "C", "C++", "长" * 500, "😀", "'; DROP TABLE names; --")) == set()


def test_bad_arguments_and_too_many_names(kb_of, monkeypatch):
    kb = kb_of("甲", "乙")
    with pytest.raises(InputError, match="KnowledgeBase"):
        check_kb(kb.path)
    with pytest.raises(InputError, match="min_probability"):
        check_kb(kb, min_probability=50)
    monkeypatch.setattr(findings, "MAX_NAMES", 1)
    with pytest.raises(InputError, match="2 names"):
        check_kb(KnowledgeBase(kb.path, read_only=True))
