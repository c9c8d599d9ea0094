"""Aliases that hold within one document."""

import pytest

from nsp_el import CandidateRecord, Document, DocumentRecord, Entity, KnowledgeBase, Match, MentionRecord
from nsp_el.discourse.document_aliases import add_document_aliases


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("short") / "kb.db", create=True)
    names = "贵州茅台 中国铝业 招商银行 阿里巴巴 迈克尔·乔丹 王小波 长江证券 长江 南京市"
    names += " 中共中央政治局 国务院办公厅 中国铁路通信信号股份有限公司"
    kb.import_entities(("test", Entity(name, name)) for name in names.split())
    kb.add(Entity("600887", "伊利股份"))
    return kb


def inherited(kb, text, *names):
    """The candidates of the last name. Each is a name in the text, with its type after a colon."""
    mentions = []
    for name, _, kind in (one.partition(":") for one in names):
        start = text.rindex(name)
        found = [CandidateRecord(Match(entity, 1.0)) for entity in kb.lookup(name)]
        mentions.append(
            MentionRecord(
                text, (start, start + len(name)), type=kind, name_chance=bool(kind), candidates=found
            )
        )
    add_document_aliases(
        DocumentRecord(Document(text), (0, len(text)), sorted(mentions, key=lambda m: m.span)), kb
    )
    return [(one.entity.id, one.match.how) for one in mentions[-1].candidates if one.match.how]


@pytest.mark.parametrize(
    ("full", "short", "is_short"),
    [
        ("贵州茅台", "茅台", True),
        ("阿里巴巴", "阿里:Organization", True),
        ("阿里巴巴", "阿里:Location", False),
        ("招商银行", "招行", True),
        ("迈克尔·乔丹:Person", "乔丹", True),
        ("王小波:Person", "小波", True),
        ("南京市:Location", "南京", True),
        ("王小波:Person", "王小", False),
        ("中国铝业", "中国", False),
        ("贵州茅台", "贵州", False),
        ("招商银行", "银行", False),
        ("长江证券", "长江:Location", False),
        ("中共中央政治局", "中共:Organization", False),
        ("国务院办公厅", "国务院:Organization", False),
        ("中国铝业", "中", False),
    ],
)
def test_a_name_is_short_for_a_full_one_but_a_place_or_a_trade_is_not(kb, full, short, is_short):
    name = full.partition(":")[0]
    found = inherited(kb, f"{name}来了，{short.partition(':')[0]}也在", full, short)
    assert found == [(name, "short form")] * is_short


@pytest.mark.parametrize(
    "note",
    [
        "（下称“甲方”）",
        "(以下简称：甲方)",
        "（688009）（以下简称「公司」或「甲方」）",
        "（代码688009，简称甲方）",
        "，以下简称“甲方”，",
    ],
)
def test_the_text_defines_a_short_form(kb, note):
    full = "中国铁路通信信号股份有限公司"
    assert inherited(kb, f"{full}{note}中标。甲方表示", full, "甲方") == [(full, "defined in the text")]


@pytest.mark.parametrize(
    ("text", "is_coded"),
    [
        ("伊利（600887）", True),
        ("伊利(600887.SH)", True),
        ("伊利（股票代码：600887）", True),
        ("伊利（600887万元）", False),
        ("蒙牛（600887）", False),
    ],
)
def test_a_code_in_brackets_names_the_entity(kb, text, is_coded):
    assert inherited(kb, text, text[:2]) == [("600887", "code")] * is_coded


@pytest.mark.parametrize(
    ("full", "short", "left"),
    [("长城润达配件有限公司", "长城", []), ("中国国际金融股份有限公司", "中金公司", ["cicc"])],
)
def test_a_defined_name_is_not_a_company_with_another_legal_name(tmp_path, full, short, left):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("cars", "长城汽车股份有限公司", ("长城",)))
    kb.add(Entity("cicc", "中金公司"))
    text = f"{full}（以下简称“{short}”）成立于去年，{short}"
    found = [CandidateRecord(Match(entity, 1.0)) for entity in kb.lookup(short)]
    last = MentionRecord(text, (len(text) - len(short), len(text)), candidates=found)
    add_document_aliases(
        DocumentRecord(Document(text), (0, len(text)), [MentionRecord(text, (0, len(full))), last]), kb
    )
    assert [entity.id for entity in last.entities] == left
