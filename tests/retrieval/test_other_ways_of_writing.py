"""Model-written names: each kind that should be retrieved, and the near misses that should not."""

import pytest

from nsp_el import Entity, KnowledgeBase
from nsp_el.retrieval.retriever import Retriever

SURE, POSSIBLE = 0.9, 0.7  # A sure match is not marked down as a guess, and passes on to its short forms.
LISTED = {
    "601398": ("工商银行", "中国工商银行股份有限公司"),
    "601288": ("农业银行", "中国农业银行股份有限公司"),
    "600036": ("招商银行", "招商银行股份有限公司"),
    "000002": ("万科A", "万科企业股份有限公司"),
    "600518": ("*ST康美", "康美药业股份有限公司"),
    "600401": ("退市海润", "海润光伏科技股份有限公司"),
    "600519": ("贵州茅台", "贵州茅台酒股份有限公司"),
    "600547": ("山东黄金", "山东黄金矿业股份有限公司"),
    "601318": ("中国平安", "中国平安保险(集团)股份有限公司"),
    "603619": ("中曼石油", "中曼石油天然气集团股份有限公司"),
    "002179": ("中航光电", "中航光电科技股份有限公司"),
    "601600": ("中国铝业", "中国铝业股份有限公司"),
    "601169": ("北京银行", "北京银行股份有限公司"),
}
PLAIN = """
    北京师范大学 北京大学 清华大学出版社 国家发展和改革委员会 中国证券监督管理委员会 中国科学院
    中国人民银行 南京市第一医院 宁德时代新能源科技股份有限公司 星澜（苏州）精密仪器有限公司
    中国建设银行股份有限公司上海市分行 中华人民共和国刑法 南京市 朝阳市 广西壮族自治区 延边朝鲜族自治州
    长阳土家族自治县 景德镇市 鼓楼区 杭州 维生素A 《三体》 王伟（1968年） 唐纳德·特朗普
    迈克尔·杰弗里·乔丹 泽连斯基 奥巴马 赞比亚 阿里巴巴 哈利·波特与魔法石 张家庄村委会 左侧卵巢切除术
    厦门光莆电子股份有限公司 东北制药股份有限公司 今天国际股份有限公司 香格里拉市
"""
NEAR_MISSES = """
    中行 光电子 东北 今天 香格里拉岛
"""
OTHERS = [
    Entity("apple", "Apple Inc.", facts=(("股票代码", "AAPL"),)),
    Entity("bnu", "Beijing Normal University"),
    Entity("fruit", "苹果", type="Food"),
    Entity("brand", "苹果", description="美国科技公司"),
    Entity("song", "南京", description="李志演唱的歌曲"),
    Entity("sy", "沈阳市", aliases=("沈阳",)),
    Entity("2020", "某条目"),
    *(Entity(f"zx{trade}", f"中信{trade}股份有限公司") for trade in ("银行", "证券", "重工", "出版", "金属")),
]


@pytest.fixture(scope="module")
def retriever(tmp_path_factory):
    listed = [
        Entity(id, name, (legal,), "A股上市公司", type="Organization") for id, (name, legal) in LISTED.items()
    ]
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb") / "kb.db", create=True)
    kb.import_entities(("here", one) for one in [*listed, *OTHERS, *(Entity(n, n) for n in PLAIN.split())])
    return Retriever(kb)


@pytest.mark.parametrize(
    ("written", "entity_id", "how", "least"),
    [
        ("招商\n银行", "600036", "spelling", SURE),
        ("星澜苏州精密仪器有限公司", "星澜（苏州）精密仪器有限公司", "spelling", SURE),
        ("三体", "《三体》", "spelling", SURE),
        ("王伟", "王伟（1968年）", "note", SURE),
        ("工商银行股份有限公司", "601398", "legal form", SURE),
        ("贵州茅台股份有限公司", "600519", "legal form", SURE),
        ("中国平安集团", "601318", "legal form", POSSIBLE),
        ("Apple", "apple", "legal form", SURE),
        ("中国工商银行", "601398", "legal form", SURE),
        ("星澜精密仪器有限公司", "星澜（苏州）精密仪器有限公司", "region", POSSIBLE),
        ("人民银行", "中国人民银行", "region", POSSIBLE),
        ("南京第一医院", "南京市第一医院", "region", SURE),
        ("万科", "000002", "market mark", SURE),
        ("康美", "600518", "market mark", SURE),
        ("ST康美", "600518", "market mark", SURE),
        ("*ST海润", "600401", "market mark", SURE),
        ("康美退", "600518", "market mark", SURE),
        ("XD贵州茅台", "600519", "market mark", SURE),
        ("贵州茅台（600519.SH）", "600519", "code", SURE),
        ("SH600519", "600519", "code", SURE),
        ("AAPL", "apple", "code", SURE),
        ("广西", "广西壮族自治区", "suffix", SURE),
        ("广西省", "广西壮族自治区", "suffix", POSSIBLE),
        ("延边州", "延边朝鲜族自治州", "suffix", SURE),
        ("长阳县", "长阳土家族自治县", "suffix", POSSIBLE),
        ("景德镇", "景德镇市", "suffix", SURE),
        ("杭州市", "杭州", "suffix", SURE),
        ("工行", "601398", "abbreviation", POSSIBLE),
        ("北师大", "北京师范大学", "abbreviation", POSSIBLE),
        ("北大", "北京大学", "abbreviation", POSSIBLE),
        ("中科院", "中国科学院", "abbreviation", POSSIBLE),
        ("国家发改委", "国家发展和改革委员会", "abbreviation", POSSIBLE),
        ("发改委", "国家发展和改革委员会", "abbreviation", POSSIBLE),
        ("证监会", "中国证券监督管理委员会", "abbreviation", POSSIBLE),
        ("宁德时代", "宁德时代新能源科技股份有限公司", "short name", POSSIBLE),
        ("茅台", "600519", "region", POSSIBLE),
        ("特朗普", "唐纳德·特朗普", "surname", POSSIBLE),
        ("迈克尔·乔丹", "迈克尔·杰弗里·乔丹", "short name", POSSIBLE),
        ("招商银行深圳分行", "600036", "branch", POSSIBLE),
        ("工行北京分行", "601398", "branch", POSSIBLE),
        ("建设银行上海分行", "中国建设银行股份有限公司上海市分行", "region", POSSIBLE),
        ("泽伦斯基", "泽连斯基", "spelling", POSSIBLE),
        ("奥巴玛", "奥巴马", "spelling", POSSIBLE),
        ("阿里巴芭", "阿里巴巴", "spelling", POSSIBLE),
        ("北京师犯大学", "北京师范大学", "spelling", POSSIBLE),
        ("北京师范大孛", "北京师范大学", "spelling", POSSIBLE),
        ("哈利波特和魔法石", "哈利·波特与魔法石", "spelling", POSSIBLE),
        ("中华人民和国刑法", "中华人民共和国刑法", "spelling", POSSIBLE),
        ("Bejing Normal University", "bnu", "spelling", POSSIBLE),
    ],
)
def test_another_way_of_writing_retrieves_the_entity_alone(retriever, written, entity_id, how, least):
    (match,) = retriever.retrieve(written)
    assert (match.entity.id, match.how) == (entity_id, how)
    assert least <= match.similarity < 1


@pytest.mark.parametrize("name", [*NEAR_MISSES.split(), "Nanjing Normal University"])
def test_a_near_miss_retrieves_nothing(retriever, name):
    assert retriever.retrieve(name) == []


def test_another_company_s_abbreviation_is_at_most_a_weak_guess(retriever):
    assert all(match.similarity < 0.82 for match in retriever.retrieve("中石油"))


def test_a_match_says_which_name_matched(retriever):
    found = [retriever.retrieve(name)[0] for name in ("工商銀行", "中国工商银行股份有限公司", "中国工商银行")]
    assert [(match.name, match.how) for match in found] == [
        ("工商银行", "name"),
        ("中国工商银行股份有限公司", "alias"),
        ("中国工商银行股份有限公司", "legal form"),
    ]


def test_a_namesake_does_not_hide_a_city(retriever):
    assert [(m.entity.id, m.how) for m in retriever.retrieve("南京")] == [
        ("song", "name"),
        ("南京市", "suffix"),
    ]


def test_a_short_name_that_fits_several_is_less_sure_of_each(tmp_path):
    kb = KnowledgeBase(tmp_path / "group.db", create=True)
    kb.add(Entity("科技", "澄岳达科技", type="Organization"))
    (alone,) = Retriever(kb).retrieve("澄岳达")
    for trade in ("电子", "重工", "医药"):
        kb.add(Entity(trade, f"澄岳达{trade}", type="Organization"))
    assert all(match.similarity < alone.similarity - 0.1 for match in Retriever(kb).retrieve("澄岳达"))


def test_a_company_is_among_the_namesakes_that_its_legal_form_retrieves(retriever):
    assert "brand" in [match.entity.id for match in retriever.retrieve("苹果公司")]


def test_a_batch_gives_what_each_name_does_alone(retriever):
    names = ["工行", "南京", "", "工行", "招商银行深圳分行", "AAPL", "今天"]
    assert retriever.retrieve_many(names) == list(map(retriever.retrieve, names))


def test_a_country_is_retrieved_by_its_one_character_name():
    retriever = Retriever(KnowledgeBase.starter())
    assert [match.entity.name for match in retriever.retrieve("美")] == ["美国"]
    assert {match.entity.name for match in retriever.retrieve("伊")} == {"伊朗", "伊拉克"}
    assert retriever.retrieve("桌") == []


def test_a_place_written_with_its_parent_does_not_retrieve_its_namesake(tmp_path):
    kb = KnowledgeBase(tmp_path / "places.db", create=True)
    for city in ("乐山市", "枣庄市"):
        kb.add(Entity(city, city))
        kb.add(Entity(f"{city}区", "市中区", parent=city))
    assert [match.entity.id for match in Retriever(kb).retrieve("乐山市市中区")] == ["乐山市区"]
