"""Names that follow the country in view."""

import re

import pytest

from nsp_el import Document, Entity, KnowledgeBase, Linker


def records(linker, text, name):
    (record,) = linker.records([Document(text, tuple(found.span() for found in re.finditer(name, text)))])
    return record.mentions


@pytest.mark.parametrize(
    ("text", "misplaced"),
    [
        ("以色列国防部表示", [1, 1, 0]),
        ("据白俄罗斯国防部消息", [1, 1, 0]),
        ("俄罗斯的国防部", [1, 0, 0]),
        ("中国国防部表示", [0, 1, 0]),
        ("谈到以色列时，国防部表示", [0, 0, 0]),
        ("在北京国防部门前", [0, 0, 0]),
    ],
)
def test_a_ministry_after_another_countrys_name_is_misplaced(tiny_scorer, tmp_path, text, misplaced):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    for number, description in enumerate(["中华人民共和国的部门", "俄罗斯的部门", "主管军事的部门"]):
        kb.add(Entity(str(number), "国防部", description=description))
    (mention,) = records(Linker(kb, scorer=tiny_scorer), text, "国防部")
    assert list(mention.signals["misplaced"]) == misplaced


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("日本通胀超过目标。央行宣布加息。", ["boj"]),
        ("中国物价平稳。在日本，央行再次加息。", ["boj"]),
        ("土耳其里拉再创新低，央行紧急加息。", []),
        ("台灣房價居高不下，央行再度升息。", []),
        ("央行行长会见了日本客人。", ["pboc"]),
        ("日本加息之后，人民币承压，央行出手了。", ["pboc"]),
        ("上海的银行降了利率，此前央行已经降息。", ["pboc"]),
    ],
)
def test_the_central_bank_is_that_of_the_country_in_view(tiny_scorer, tmp_path, text, left):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("pboc", "中国人民银行", ("央行",)))
    kb.add(Entity("boj", "日本银行", ("日本央行",)))
    (mention,) = records(Linker(kb, scorer=tiny_scorer), text, "央行")
    assert [one.entity.id for one in mention.candidates if not one.misplaced] == left


def test_a_foreign_ministry_that_speaks_of_a_country_is_not_its_own(tiny_scorer, tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("mfa", "中华人民共和国外交部", ("外交部",)))
    linker = Linker(kb, scorer=tiny_scorer)
    texts = ["日本开始排海，外交部表示反对。", "日本外交部开了会。外交部随后表态。"]
    assert [records(linker, text, "外交部")[-1].candidates[0].misplaced for text in texts] == [False, True]
