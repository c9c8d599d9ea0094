import textwrap

import pytest

from nsp_el.files.wrapping import TextLayout, layout_of, unwrapped

PARAGRAPHS = [
    "昨天上午，宁德时代新能源科技股份有限公司同中国工商银行在合肥签约，双方将在南京大学设立联合实验室，"
    "研究动力电池的回收技术。首期投资十二亿元，预计明年年底建成。",
    "该公司表示，比亚迪也将参与这个项目，并且负责其中两条生产线的设计。安徽省政府承诺提供土地和配套设施。",
]
RAGGED = (
    "宁德时代在合肥建厂\n\n　　新华社北京8月8日电　昨天，宁德\n时代新能源科技股份有限公司同中国工商\n"
    "银行签约，双方将在南京\n大学设立实验室。\n\n　　该公司表示，比亚迪也将参与。"
)


@pytest.mark.parametrize("width", [14, 17, 25, 36])
@pytest.mark.parametrize(("indent", "gap"), [("　　", "\n"), ("", "\n\n"), ("    ", "\n\n"), ("", "\n")])
def test_wrapping_is_undone(width, indent, gap):
    text = gap.join(textwrap.fill(one, width, initial_indent=indent) for one in PARAGRAPHS)
    assert layout_of(text.split("\n")) is TextLayout.WRAPPED
    assert unwrapped(text).replace("。\n", "。") == gap.join(indent + one for one in PARAGRAPHS).replace(
        "。\n", "。"
    )


def test_a_ragged_margin_keeps_its_title_and_paragraphs():
    title, first, second = unwrapped(RAGGED).split("\n\n")
    assert (title, second) == ("宁德时代在合肥建厂", "　　该公司表示，比亚迪也将参与。")
    assert "宁德时代新能源科技股份有限公司同中国工商银行签约，双方将在南京大学" in first


def test_a_blank_line_after_every_line():
    text = "\n\n".join(line for one in PARAGRAPHS for line in textwrap.wrap(one, 17))
    assert unwrapped(text) == "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize("mark", ["- ", "  * ", "12. "])
def test_a_list_item_hangs_from_its_mark(mark):
    items = (
        textwrap.fill(one, 25, initial_indent=mark, subsequent_indent=" " * len(mark)) for one in PARAGRAPHS
    )
    assert unwrapped("\n\n".join(items)) == "\n\n".join(mark + one for one in PARAGRAPHS)


def test_english_words_keep_their_space():
    text = "Title\n\nShares of the Bank of\nChina rose on Monday, as\ndid those of its rivals.\n"
    assert (
        unwrapped(text)
        == "Title\n\nShares of the Bank of China rose on Monday, as did those of its rivals.\n"
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["南京", "大学", "中国工商", "银行"],
        ["宁德时代在合肥建厂", "比亚迪发布新款轿车", "", "工商银行下调了利率", "李娜为何选择退役？"],
        PARAGRAPHS * 3,
        ["很好用。", "物流太慢了，等了一个星期才到，客服也不理人", "一般", "还会再买。", "不推荐"],
    ],
)
def test_separate_texts_are_left_alone(lines):
    assert layout_of(lines) is TextLayout.LINES
    assert unwrapped("\n".join(lines)) == "\n".join(lines)


def test_paragraphs_are_in_doubt_and_chapters_are_not():
    assert layout_of(["建厂", *PARAGRAPHS]) is TextLayout.PARAGRAPHS
    assert layout_of([f"　　{one}" for one in PARAGRAPHS]) is TextLayout.PARAGRAPHS
    assert (
        layout_of(["建厂", "签约", PARAGRAPHS[0], "展望", PARAGRAPHS[1], "记者 某某"])
        is TextLayout.PARAGRAPHS
    )
    assert layout_of(["目录", *(f"第{number}章 签约" for number in range(199))]) is TextLayout.PARAGRAPHS
    assert layout_of(["第一章 签约", *PARAGRAPHS]) is TextLayout.CHAPTERS
    assert layout_of(["第三节比赛开始后，李娜连得四分。", *PARAGRAPHS]) is TextLayout.LINES


def test_each_part_of_a_long_text_is_judged_alone():
    contents = "".join(f"人物{number}\n" for number in range(450)) + "完。\n"
    text = unwrapped(contents + "\n".join([textwrap.fill(PARAGRAPHS[0], 17)] * 200))
    assert text == contents + "\n".join([PARAGRAPHS[0]] * 200)
