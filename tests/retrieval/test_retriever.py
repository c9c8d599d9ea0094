import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.errors import InputError
from nsp_el.retrieval.retriever import Retriever

NAMES = [
    "李宁",
    "台北",
    "迈克尔·乔丹",
    "南京大学",
    "北京小米科技有限公司",
    "iPhone 13",
    "Microsoft",
    "ample",
    "C++",
]
NAMES += ["红楼梦", "红楼梦传", "北京市第四中学"]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    entities = [Entity(name, name) for name in NAMES]
    entities += [Entity(f"z{n}", "张伟", popularity=n // 2) for n in range(100)]
    # More rivals at each end of one name than the shortlist holds.
    entities += [Entity(f"c{n}", f"北京{chr(0x4E00 + n)}海科技有限公司") for n in range(0, 6000, 10)]
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb") / "kb.db", create=True)
    kb.import_entities(("here", entity) for entity in entities)
    return kb


def test_an_exact_match_stands_alone(kb):
    for name, expected in {"臺北": "台北", "紅樓夢": "红楼梦", "ｉＰｈｏｎｅ　１３": "iPhone 13"}.items():
        assert [(m.entity.id, m.similarity) for m in Retriever(kb).retrieve(name)] == [(expected, 1.0)]


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ("迈克尔乔丹", "迈克尔·乔丹"),
        ("麦克尔·乔丹", "迈克尔·乔丹"),
        ("北京晓米科技有限公司", "北京小米科技有限公司"),
        ("北京小米科技公司", "北京小米科技有限公司"),
        ("iphone13", "iPhone 13"),
        ("Micorsoft", "Microsoft"),
        ("《台北》", "台北"),
    ],
)
def test_a_slip_finds_its_name_first(kb, slip, name):
    best = Retriever(kb).retrieve(slip)[0]
    assert best.entity.id == name
    assert 0.8 <= best.similarity < 1
    assert Retriever(kb, fuzzy=False).retrieve(slip) == []


@pytest.mark.parametrize(
    "name", ["李娜", "李宁宁", "北京大学", "iPhone 14", "北京市第八中学", "apple", "C", "C#", "", " ", "！"]
)
def test_another_name_finds_nothing(kb, name):
    assert Retriever(kb).retrieve(name) == []


def test_the_cap_keeps_the_most_popular(kb):
    assert len(Retriever(kb).retrieve("张伟")) == 32
    for name in ("张伟", "张-伟"):
        matches = Retriever(kb, max_candidates=3).retrieve(name)
        assert [match.entity.id for match in matches] == ["z98", "z99", "z96"]
    with pytest.raises(InputError, match="max_candidates"):
        Retriever(kb, max_candidates=0)


def test_a_limit_reaches_every_namesake(kb):
    assert len(Retriever(kb).retrieve("张伟", limit=1000)) == 100
    with pytest.raises(InputError, match="limit"):
        Retriever(kb).retrieve("张伟", limit=0)
