"""Relatives and repeats. The tiny model knows nothing, so what is right here comes from the document."""

import re

import pytest

from nsp_el import Document, Entity, KnowledgeBase, Linker, Signal

PLACES = {
    "js": ("江苏省", ""),
    "fj": ("福建省", ""),
    "nj": ("南京市", "js"),
    "xz": ("徐州市", "js"),
    "wx": ("无锡市", "js"),
    "fz": ("福州市", "fj"),
    "g-nj": ("鼓楼区", "nj"),
    "g-xz": ("鼓楼区", "xz"),
    "g-fz": ("鼓楼区", "fz"),
    "yl": ("云龙区", "xz"),
    "bh": ("滨湖区", "wx"),
    "loop": ("回环镇", "loop"),
    "lost": ("无主镇", "nowhere"),
}


@pytest.fixture(scope="module")
def linker(tiny_scorer, tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("places") / "kb.db", create=True)
    kb.import_entities(("test", Entity(key, name, parent=parent)) for key, (name, parent) in PLACES.items())
    return Linker(kb, scorer=tiny_scorer)


def records(linker, text, name="鼓楼区"):
    (record,) = linker.records([Document(text, tuple(found.span() for found in re.finditer(name, text)))])
    return record.mentions


def best(mention, signal):
    return mention.entities[mention.signals[signal].argmax()].id


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("新店开在徐州市鼓楼区。", ["g-xz"]),
        ("福州的鼓楼区很热闹。", ["g-fz"]),
        ("福建省鼓楼区", ["g-fz"]),
        ("徐州昨天下雨。" + "雨很大。" * 100 + "鼓楼区有积水。", ["g-xz"]),
        ("江苏省鼓楼区是南京的老城区。", ["g-nj"]),
        ("鼓楼区和云龙区都停电了。", ["g-xz"]),
        ("从南京市鼓楼区搬到福州市鼓楼区。", ["g-nj", "g-fz"]),
        ("他先去了南京，逛了鼓楼区；随后到徐州，又去了鼓楼区。", ["g-nj", "g-xz"]),
    ],
)
def test_a_district_is_told_by_its_relatives(linker, text, expected):
    assert [best(mention, "related") for mention in records(linker, text)] == expected


@pytest.mark.parametrize(
    ("text", "misplaced"),
    [
        ("会议在无锡市鼓楼区举行", [1, 1, 1]),
        ("会议在无锡的鼓楼区举行", [1, 1, 1]),
        ("会议在开封市鼓楼区举行", [1, 1, 1]),  # the KB lacks 开封市
        ("会议在江苏省鼓楼区举行", [0, 0, 1]),
        ("会议在本市鼓楼区举行", [0, 0, 0]),
        ("这座城市的鼓楼区", [0, 0, 0]),
        ("滨湖区鼓楼区", [0, 0, 0]),  # a list of two districts
    ],
)
def test_a_name_under_another_parent_is_misplaced(linker, text, misplaced):
    (mention,) = records(linker, text)
    assert list(mention.signals["misplaced"]) == misplaced
    assert not all(misplaced) or sum(mention.chances) < 0.1


def test_an_entity_with_no_description_is_described_by_its_relatives(linker):
    assert records(linker, "在鼓楼区")[0].candidates[0].description == "属于江苏省南京市"


def test_a_cycle_or_a_missing_parent_does_no_harm(linker):
    mentions = records(linker, "回环镇和无主镇", "..镇")
    assert [(m.entities[0].id, m.candidates[0].support) for m in mentions] == [("loop", 0), ("lost", 0)]


def test_a_repeated_name_tends_to_keep_its_entity(linker):
    def first_is_fuzhou(mention):
        return [entity.id == "g-fz" and mention.span[0] == 0 for entity in mention.entities]

    told = Linker(linker.kb, scorer=linker.scorer, signals=[Signal("first", first_is_fuzhou, 30, 30)])
    (alone,), (_, repeat) = records(told, "在鼓楼区"), records(told, "鼓楼区很好。他住鼓楼区。")
    assert not alone.signals["repeated"].any()
    assert repeat.signals["repeated"] == pytest.approx([0, 0, 0.5], abs=1e-3)
