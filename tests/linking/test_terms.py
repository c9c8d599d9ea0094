"""Model-written sentences about things that have no proper name, or whose name is not written in full."""

import pytest

from nsp_el import Entity, KnowledgeBase, Linker, Scorer
from nsp_el.defaults import READER

pytestmark = pytest.mark.real_model

MEDICINE = """
    布洛芬片 氯雷他定片 盐酸二甲双胍片 2型糖尿病 二度房室传导阻滞
    癫痫 感冒 甲状腺炎 先天性心脏病 糖尿 肺炎 哮喘 贫血 紫癜 血小板减少性紫癜
"""
COMPANIES = """
    正文 創意 藍天 巨大 台泥 亞泥 台塑 南亞 聯電 仁寶 國巨
    華碩 宏碁 友達 群創 中鋼 長榮 陽明 緯創 光寶科 日月光 台達電
"""


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    scorer = Scorer.for_preset("default", READER, device="cpu")

    def links(names, text):
        """The list has nothing but names."""
        kb = KnowledgeBase(tmp_path_factory.mktemp("kb") / "kb.db", create=True)
        kb.import_entities((name, Entity(name, name)) for name in names.split())
        return {
            one.text: one.entity_id for one in Linker(kb, scorer=scorer).link(text).mentions if one.entity_id
        }

    return links


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("孩子发烧可以吃布洛芬吗？", {"布洛芬": "布洛芬片"}),
        ("医生给我开了二甲双胍，还有氯雷他定。", {"二甲双胍": "盐酸二甲双胍片", "氯雷他定": "氯雷他定片"}),
        (
            "患者有II型糖尿病和Ⅱ度房室传导阻滞。",
            {"II型糖尿病": "2型糖尿病", "Ⅱ度房室传导阻滞": "二度房室传导阻滞"},
        ),
        ("他得的是1型糖尿病。", {}),
        ("癫痫病人也要治感冒。", {"癫痫": "癫痫", "感冒": "感冒"}),
        ("甲状腺位于颈部，心脏病要早查。", {}),
        ("考虑为继发性血小板减少性紫癜。", {"血小板减少性紫癜": "血小板减少性紫癜"}),
        ("肺炎和哮喘都会引起咳嗽。", {"肺炎": "肺炎", "哮喘": "哮喘"}),
    ],
)
def test_a_list_of_terms(links, text, wanted):
    assert links(MEDICINE, text) == wanted


def test_in_a_list_of_companies_an_ordinary_word_is_linked_only_as_a_company(links):
    assert links(COMPANIES, "請先閱讀正文再留言。這個設計很有創意，帶來巨大的影響。") == {}
    assert links(COMPANIES, "正文今年網通訂單回溫，創意第三季獲利創高。") == {"正文": "正文", "創意": "創意"}


def test_a_type_in_the_user_s_own_words_completes_a_description(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("nju", "南京大学", description="位于江苏", type="高校"))
    (mention,) = Linker(kb).link("南京大学的学者建议，尽快修改这部法律。").mentions
    assert (mention.entity_id, mention.candidates[0].description) == ("nju", "位于江苏")
    assert "高校，位于江苏" in mention.candidates[0].prompt[1]
