"""Short names that a text defines, with the real model."""

import pytest

from nsp_el import Entity, KnowledgeBase, Linker
from nsp_el.linking.windows import WINDOW


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("defined") / "kb.db", create=True)
    kb.add(Entity("nanjing", "南京大学", ("南大",), description="位于南京的大学", type="Organization"))
    kb.add(Entity("nanchang", "南昌大学", description="位于南昌的大学", type="Organization"))
    kb.add(Entity("who", "世界卫生组织", description="联合国的卫生机构", type="Organization"))
    return Linker(kb)


@pytest.mark.parametrize("gap", ["", "……\n" * (WINDOW // 3)], ids=["one window", "a later window"])
@pytest.mark.parametrize(
    ("definition", "short", "meant"),
    [
        ("南昌大学（下称“南大”）", "南大", "nanchang"),
        ("南宁大学（以下简称“南大”）", "南大", None),
        ("南昌大学（以下简称“NCU”）", "NCU", "nanchang"),
        ("世界卫生组织（WHO）", "WHO", "who"),
    ],
)
def test_a_defined_name_keeps_its_meaning(linker, gap, definition, short, meant):
    mentions = linker.link(f"{definition}今年扩招。\n{gap}{short}表示，名额面向中西部。").mentions
    assert [one.entity_id for one in mentions if one.text == short] == [meant, meant]


def test_a_name_that_is_defined_again_takes_the_new_meaning(linker):
    text = "南昌大学（简称“南大”）扩招，南大很忙。\n南京大学（简称“南大”）校庆，南大很热闹。"
    found = [one.entity_id for one in linker.link(text).mentions if one.text == "南大"]
    assert found == ["nanchang", "nanchang", "nanjing", "nanjing"]
