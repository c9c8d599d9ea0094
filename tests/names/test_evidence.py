"""What a row's other columns may decide."""

import tracemalloc

import pytest

from nsp_el import Document, Entity, KnowledgeBase
from nsp_el.names.matcher import NameMatcher

CODE, OTHER_CODE = "92420100MA4K000001", "92430100MA4L999999"


@pytest.fixture
def matcher_of(tmp_path):
    def make(*entities):
        kb = KnowledgeBase(tmp_path / "own.db", create=True)
        kb.import_entities((entity.id, entity) for entity in entities)
        return NameMatcher(kb)

    return make


def answer(matcher, name, cells, header="供应商", **options):
    (linked,) = matcher.link([Document(name, ((0, len(name)),), {header: name, **cells})], **options)
    return linked.mentions[0].entity_id, linked.mentions[0].outcome


@pytest.mark.parametrize(
    ("fact", "stated", "header", "same", "other"),
    [
        ("统一社会信用代码", CODE, "统一社会信用代码", CODE.lower(), OTHER_CODE),
        ("统一社会信用代码", CODE, "供应商税号", f" {CODE}", OTHER_CODE),
        ("股票代码", "000858.SZ", "证券代码", 858, "600519"),
        ("Tax ID", "12-3456789", "tax_id", "123456789", "98-7654321"),
        ("批准文号", "H20003263", "批准文号", "H20003263", "H20003264"),
        ("统一编号", "22099131", "統一編號", "22099131", "04541302"),
    ],
)
def test_a_code_that_conflicts_rules_out_the_same_name(matcher_of, fact, stated, header, same, other):
    matcher = matcher_of(Entity("H3", "宏达五金店", facts=((fact, stated),)))
    assert answer(matcher, "宏达五金店", {header: same}) == ("H3", "match")
    assert answer(matcher, "宏达五金店", {header: other})[0] is None


def test_a_code_that_is_the_id_or_stands_beside_the_name_conflicts_too(matcher):
    assert answer(matcher, "贵州茅台酒股份有限公司", {"股票代码": "600519"}) == ("600519", "match")
    assert answer(matcher, "贵州茅台酒股份有限公司", {"股票代码": "000858"})[0] != "600519"
    assert matcher.match(["贵州茅台酒股份有限公司(000858)"])[0].entity_id != "600519"


@pytest.mark.parametrize(
    "cells",
    [
        *({"统一社会信用代码": cell} for cell in ("", "无", "9242**********0001", "9.24201E+17")),
        {"订单编号": OTHER_CODE},
        {"购方税号": OTHER_CODE},
        {"邮政编码": "410000"},
    ],
)
def test_a_cell_that_is_not_the_entitys_code_rules_nothing_out(matcher_of, cells):
    matcher = matcher_of(
        Entity("H3", "宏达五金店", facts=(("统一社会信用代码", CODE), ("邮政编码", "430000")))
    )
    assert answer(matcher, "宏达五金店", cells) == ("H3", "match")


@pytest.mark.parametrize("header", ["城市", "所在城市", "供应商城市", "City"])
def test_a_column_that_names_a_property_decides(matcher, header):
    assert answer(matcher, "宏达五金店", {header: "长沙"}) == ("shop-2", "match")


@pytest.mark.parametrize("header", ["收货城市", "客户城市", "发货地", "备注", "ship_to_city"])
def test_any_other_column_decides_only_when_it_is_chosen(matcher, header):
    assert answer(matcher, "宏达五金店", {header: "长沙"}) == answer(matcher, "宏达五金店", {})
    assert answer(matcher, "宏达五金店", {})[1] == "review"
    assert answer(matcher, "宏达五金店", {header: "长沙"}, evidence=[header])[0] == "shop-2"


def test_any_namesake_can_be_found_by_its_evidence(matcher_of):
    people = [Entity(f"P{n}", "张伟", facts=(("工号", f"A{n:05}"), ("部门", "销售"))) for n in range(2500)]
    matcher = matcher_of(*people, Entity("last", "张伟", facts=(("部门", "法务"),)))
    for n in (0, 1001, 2499):
        assert answer(matcher, "张伟", {"工号": f"A{n:05}"}) == (f"P{n}", "match")
    assert answer(matcher, "张伟", {"部门": "法务"})[0] == "last"
    assert answer(matcher, "张伟", {"部门": "销售"})[1] == "review"


def test_memory_does_not_grow_with_an_entitys_aliases_for_each_row(matcher_of):
    aliases = tuple(f"{chr(0x4E00 + n // 70)}{chr(0x5E00 + n % 70)}贸易有限公司" for n in range(5000))
    matcher = matcher_of(Entity("1", "集团", aliases))
    matcher.match(["先加载贸易"])
    tracemalloc.start()
    found = matcher.match([alias[:4] for alias in aliases[::25]])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert {row.candidates[0].entity_id for row in found} == {"1"}
    assert peak < 50_000_000  # a copy of the entity for each name that reaches it would take ten times this
