import zipfile
from pathlib import Path

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from nsp_el.errors import InputError
from nsp_el.files.inputs import read_texts

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(name, content=None, saved_as="utf-8", **options):
    if content is not None:
        Path(name).write_bytes(content.encode(saved_as))
    (document,) = read_texts(name, **options)
    assert document.extra == {"path": name}
    return document.text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<style>p{font-family:"微软雅黑"}</style><script>a="微信"</script><p>正文', "正文"),
        ("<p><b>宁德</b>时代与&#27604;&#20122;&#36842;<!-- 新浪 -->合作", "宁德时代与比亚迪合作"),
        ("<p>宁德\n   时代 and Bank\nof <i>China</i>\n<i>Ltd</i>", "宁德时代 and Bank of China Ltd"),
        ("<p><b>宁德</b>\n  <b>时代</b></p>", "宁德时代"),
        ("<ul><li>南京<li>大学</ul>中国<br>银行", "南京\n\n大学\n\n中国\n银行"),
        ("<table><tr><td>南京<td>大学<tr><th>甲</th><td></td></table>", "南京 | 大学\n\n甲"),
        ('<nav>微博</nav><p hidden>甲</p><p style="DISPLAY: none">乙</p><img alt="丙">丁', "丁"),
        ("<ruby>李<rt>lǐ</rt>娜<rp>(</rp></ruby>", "李娜"),
        ("<title>建厂_某网</title><h1>建厂</h1>正文", "建厂\n\n正文"),
        ("<title>建厂</title>正文", "建厂\n\n正文"),
        ("<title>建厂_某网</title>财经<h1>建厂</h1>正文", "财经\n\n建厂\n\n正文"),
        (
            '<p role="navigation">微博</p><div id="topNav"><a href=a>南京</a>|<a href=b>大学</a></div>丁',
            "丁",
        ),
        (
            '<div class="has-sidebar"><a href=a>工行</a>同<a href=b>华为</a>昨天签约</div>',
            "工行同华为昨天签约",
        ),
        ("<ul><li><a href=a>工行</a><li><a href=b>华为</a></ul>", "工行\n\n华为"),
        ('<body style="display:none"><p hidden>甲<p>乙<div hidden="until-found">丙', "乙\n\n丙"),
        ("比&shy;亚&#8203;迪", "比亚迪"),
        ("<pre>甲\n乙</pre>", "甲\n乙"),
        pytest.param("<div>" * 3000 + "甲", "甲", id="deep"),
        ("", ""),
    ],
)
def test_a_page_gives_what_a_browser_shows(html, text):
    assert text_of("a.html", html) == text


def test_a_document_with_no_text_is_named(caplog):
    assert text_of("app.html", '<div id="app"></div><script>write("微信")</script>') == ""
    assert "app.html has no text" in caplog.text


def test_a_page_names_its_encoding_and_is_known_under_any_name():
    page = '<!DOCTYPE html>\n<meta charset="{}"><p>朱镕基'
    assert text_of("a.htm", page.format("gb2312"), "gbk") == "朱镕基"
    assert text_of("a.htm", page.format("gb2312")) == "朱镕基"
    assert text_of("a.txt", page.format("utf-8"), "utf-8-sig") == "朱镕基"
    assert text_of("a.htm", "<p>朱镕基", "utf-16", encoding="utf-16") == "朱镕基"
    for label in ("utf-8", "no-such", "base64"):
        with pytest.raises(InputError, match=r"a\.htm, line 2: .*--encoding"):
            text_of("a.htm", page.format(label), "gbk")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (
            "# 建厂\r\n\r\n**宁德**时代同[工行](http://x/微博)\r\n签约。![苹果](a.png)",
            "建厂\n\n宁德时代同工行签约。",
        ),
        ("---\ntitle: '建厂'\ntags: [微博]\n---\n正文", "建厂\n\n正文"),
        ("```js\nshare('微信')\n```\n<style>a{}</style>\n\n    正文。", "正文。"),
        ("据报道[^1]，属实。\n\n[^1]: 新华社", "据报道，属实。\n\n新华社"),
        ("见[[工行]]和[[公司/比亚迪|比亚迪]]![[苹果.png]][[1]](#微博)", "见工行和比亚迪[1]"),
        ("张三\n李四", "张三\n李四"),
        ("| 甲 | 乙 |\n|---|---|\n| 南京 | 大学 |", "甲 | 乙\n\n南京 | 大学"),
        ("是**“工行”**的", "是“工行”的"),
    ],
)
def test_markdown_is_rendered(markdown, text):
    assert text_of("a.md", markdown) == text


def test_word_gives_paragraphs_tables_and_notes_with_changes_accepted():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "页眉"
    paragraph = document.add_paragraph("宁德")
    for xml in (
        f"<w:del {W}><w:r><w:delText>删</w:delText></w:r></w:del>",
        f"<w:ins {W}><w:r><w:t>时代</w:t></w:r></w:ins>",
        f"<w:r {W}><w:rPr><w:vanish/></w:rPr><w:t>隐藏</w:t></w:r>",
        f"<w:r {W}><w:instrText>HYPERLINK</w:instrText></w:r>",
    ):
        paragraph._p.append(parse_xml(xml))
    row = document.add_table(1, 3).rows[0]
    row.cells[0].merge(row.cells[1]).text, row.cells[2].text = "南京", "大学"
    document.add_paragraph("甲\n乙")
    notes = f"<w:footnotes {W}><w:footnote><w:p><w:r><w:t>脚注</w:t></w:r></w:p></w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save("a.docx")
    assert text_of("a.docx") == "宁德时代\n\n南京 | 大学\n\n甲\n乙\n\n脚注"


def test_a_word_file_that_is_damaged_or_too_large_is_refused(monkeypatch):
    docx.Document().save("a.docx")
    with zipfile.ZipFile("parts.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    Path("cut.docx").write_bytes(Path("a.docx").read_bytes()[:2000])
    Path("old.docx").write_bytes(b"\xd0\xcf\x11\xe0")
    for name in ("parts.docx", "cut.docx", "old.docx"):
        with pytest.raises(InputError, match=f"{name}: this is not a Word document"):
            text_of(name)
    monkeypatch.setattr("nsp_el.files.word.MAX_XML", 100)
    with pytest.raises(InputError, match="is limited to"):
        text_of("a.docx")


def test_the_library_reads_records_and_tables_with_their_paths():
    Path("a.jsonl").write_text('{"text": "甲"}\n{"text": "乙", "path": "own"}\n', "utf-8")
    Path("b.csv").write_text("正文\n丙\n", "utf-8")
    found = [(one.text, one.extra["path"]) for one in read_texts(["a.jsonl", Path("b.csv")])]
    assert found == [("甲", "a.jsonl"), ("乙", "own"), ("丙", "b.csv")]
    assert [one.extra["path"] for one in read_texts("a.jsonl")] == ["a.jsonl", "own"]
