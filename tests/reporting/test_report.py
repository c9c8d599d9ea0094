import csv
import gzip
import json
import re

import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.errors import InputError
from nsp_el.files.linked import read_linked
from nsp_el.records.results import Document, LinkedText, Mention
from nsp_el.reporting.overview import Overview, closest_pairs
from nsp_el.reporting.salience import BODY, CREDIT, HEADLINE, LEAD, weigh
from nsp_el.reporting.subjects import find_subjects
from nsp_el.reporting.writing import write_report
from nsp_el.runs.batch import BatchRun
from nsp_el.runs.inputs import Texts


def linked(marked, **extra):
    """`{南京}` is linked to the id 南京, and `{?南京}` is NIL."""
    text, mentions = "", []
    for at, piece in enumerate(re.split("[{}]", marked)):
        name = piece.removeprefix("?") if at % 2 else piece
        if at % 2:
            link = name if name == piece else None
            mentions.append(Mention(len(text), len(text) + len(name), name, link, link, "Location", 0.75))
        text += name
    return LinkedText(text, tuple(mentions), extra)


TEXTS = [
    linked("{南京}迎来大雪\n{新华社}电（记者{?王明}）{南京}和{苏州}停课。{上海}、{?昆山}照常。", id="a"),
    linked("今天没有新闻。", id="b"),
    linked("{苏州}与{南京}通车。", id="c"),
    linked("{上海}", id="d"),
    linked("{上海}", id="d"),
]


def run(*arguments, **options):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], **options)


def write_as_link_does(path, texts=TEXTS, **options):
    documents = Texts(iter([Document(text.text, None, text.extra) for text in texts]))
    answers = iter(texts)
    BatchRun(output=path, **options).run(
        documents, lambda some: (next(answers).to_dict() for _ in some), dict
    )
    return path


@pytest.fixture
def kb(tmp_path):
    parents = {"南京": "江苏", "苏州": "江苏", "江苏": "华东", "上海": "华东", "华东": "江苏", "新华社": ""}
    with KnowledgeBase(tmp_path / "places.db", create=True) as kb:
        kb.import_entities((name, Entity(name, name, parent=parent)) for name, parent in parents.items())
        yield kb


@pytest.mark.parametrize(
    ("marked", "weights"),
    [
        ("{甲}夺冠\n{乙}祝贺。{丙}也来了。", [HEADLINE, LEAD, BODY]),
        ("{甲}夺冠\r\n\r\n{乙}祝贺。", [HEADLINE, LEAD]),
        ("【{甲}发布年报】{乙}称增长。{丙}不同意。（{新京报}）", [HEADLINE, LEAD, BODY, CREDIT]),
        ("【一线调研】{甲}的豌豆\n{央视网}消息（{新闻联播}）：{乙}丰收。", [HEADLINE, CREDIT, CREDIT, LEAD]),
        ("{新华社}{北京}8月8日电（记者{王明}、{李华}）{北京}下雨。", [CREDIT] * 4 + [LEAD]),
        ("{中新网}6月23日电 {甲}开业。\n责任编辑：{王明}\n来源：{新京报}", [CREDIT, LEAD, CREDIT, CREDIT]),
        ("（{中央社}記者{王明}台北8日電）{甲}開幕。", [CREDIT, CREDIT, LEAD]),
        ("{甲}开幕。{新华社}记者 {王明} 摄", [LEAD, CREDIT, CREDIT]),
        ("{甲}涨价\n文/{王明}\n{乙}跟进。", [HEADLINE, CREDIT, LEAD]),
        ("本报{合肥}5月13日电记者{王明}报道：{甲}开幕。", [CREDIT, CREDIT, LEAD]),
        ("据{路透社}报道，{甲}辞职。", [CREDIT, LEAD]),
        # The same words, where the name is what the text is about.
        ("{外交部}批评记者的不实报道。", [LEAD]),
        ("{新华社}记者{王明}获奖。", [LEAD, LEAD]),
        ("【{外交部}发言人答记者问】{甲}表示欢迎。", [HEADLINE, LEAD]),
        ("{华能国电}，一家电厂，发布消息：{甲}辞职。", [LEAD, LEAD]),
        ("数据显示{甲}的报道有误。收入来源：{乙}和{丙}。", [LEAD, BODY, BODY]),
    ],
)
def test_a_mention_weighs_by_where_it_stands(marked, weights):
    text = linked(marked)
    assert weigh(text.text, [(m.start, m.end) for m in text.mentions]) == weights


def test_salience_is_a_share_of_all_names_and_a_byline_has_none():
    first = next(find_subjects(TEXTS))
    assert (first.id, first.title, first.unlinked) == ("a", "南京迎来大雪", ("昆山",))
    found = [(one.name, one.count, one.salience) for one in first.subjects]
    assert found == [("南京", 2, 5 / 9), ("苏州", 1, 2 / 9), ("上海", 1, 1 / 9), ("新华社", 1, 0)]


def test_a_title_beside_the_text_counts_as_its_headline():
    [text] = find_subjects([linked("{苏州}停课。{南京}也是。", 标题="南京停课")])
    assert (text.title, [one.name for one in text.subjects]) == ("南京停课", ["南京", "苏州"])


def test_other_types_and_unsure_links_can_be_left_out(kb):
    kb.add(Entity("上海", "上海申花", type="Brand|Organization"), replace=True)
    [team] = next(find_subjects(TEXTS, kb, types=["organization"])).subjects
    assert (team.name, team.salience) == ("上海申花", 1 / 9)
    assert [text.subjects for text in find_subjects(TEXTS, min_confidence=0.8)] == [()] * 5


def test_rolling_up_counts_each_mention_once_for_each_ancestor_even_in_a_cycle(kb):
    text = list(find_subjects(TEXTS, kb, roll_up=True))[2]
    found = {one.name: (one.count, one.own_count, one.salience) for one in text.subjects}
    assert found == {"江苏": (2, 0, 1), "华东": (2, 0, 1), "苏州": (1, 1, 0.5), "南京": (1, 1, 0.5)}
    assert [one.name for one in text.leading(5)] == ["江苏", "苏州", "南京"]
    with pytest.raises(InputError, match="--kb"):
        find_subjects(TEXTS, roll_up=True)


def test_ids_that_the_kb_lacks_are_reported(kb, caplog):
    kb.remove("上海")
    assert list(find_subjects(TEXTS, kb))[3].subjects[0].name == "上海"
    assert "lacks 1 of the linked ids" in caplog.text


def test_pairs_leave_out_credits_and_an_entitys_own_parents(kb):
    overview = Overview()
    for text in find_subjects(TEXTS, kb, roll_up=True):
        overview.add(text)
    totals = overview.leading(10)
    pairs = {
        frozenset((a.first.name, b.first.name)): rest
        for a, b, *rest in closest_pairs(totals, overview.together(totals))
    }
    assert pairs == {frozenset(("南京", "苏州")): [2, 1.0]}
    assert [(one.first.name, one.texts, one.leads) for one in totals[2:4]] == [("上海", 3, 2), ("南京", 2, 2)]
    assert +overview.credited == {"新华社": 1}


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("row_per_mention", [False, True])
def test_every_output_of_link_reads_back_the_same(tmp_path, name, row_per_mention):
    path = write_as_link_does(tmp_path / name, row_per_mention=row_per_mention and "jsonl" not in name)
    assert [(one.text, one.mentions) for one in read_linked(path)] == [
        (one.text, one.mentions) for one in TEXTS
    ]


def test_a_table_may_be_rearranged_and_corrected(tmp_path):
    (tmp_path / "a.csv").write_text("entity_id;end;start;mention;正文\n001;3;1;南京;在南京\n", "utf-8")
    [found] = read_linked(tmp_path / "a.csv")
    assert (found.text, found.mentions) == ("在南京", (Mention(1, 3, "南京", "001", "南京", "", 1.0),))
    (tmp_path / "a.csv").write_text("entity_id;end;start;mention;正文\nnil;3;1;南京;在南京\n", "utf-8")
    assert next(read_linked(tmp_path / "a.csv")).mentions[0].entity_id is None


@pytest.mark.parametrize(("header", "first"), [("正文", "无事"), ("消息", "2026-03-01")])
def test_a_table_that_pandas_saved_keeps_its_texts_without_mentions(tmp_path, header, first):
    rows = "2026-03-01,无事,,,,,\n2026-03-02,在南京,南京,1.0,3.0,Q1,nan\n2026-03-03,下雨,,,,,\n"
    (tmp_path / "a.csv").write_text(f"日期,{header},mention,start,end,entity_id,confidence\n{rows}", "utf-8")
    assert [(one.text, one.mentions) for one in read_linked(tmp_path / "a.csv")] == [
        (first, ()),  # until a mention shows the column, only a known header can
        ("在南京", (Mention(1, 3, "南京", "Q1", "南京", "", 1.0),)),
        ("下雨", ()),
    ]


def test_a_table_whose_input_had_our_columns_is_read_by_ours(tmp_path):
    texts = [linked("{?昆山}和{A | B}", entity_id="theirs", start="2020", note="很长的一段备注，比正文还长")]
    [found] = read_linked(write_as_link_does(tmp_path / "a.csv", texts, row_per_mention=True))
    assert (found.text, found.mentions) == (texts[0].text, texts[0].mentions)
    [found] = read_linked(write_as_link_does(tmp_path / "b.csv", texts))
    assert (found.text, found.mentions) == (texts[0].text, texts[0].mentions)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "南京"}', "line 1.*has not been linked"),
        ("a.csv", "text,mention,start,end,entity_id\n合计,,3,9,", "line 2: the span 3:9 is outside"),
        ("a.csv", "text,mention,start,end,entity_id,confidence\n南京,南京,0,2,1,90", "line 2.*from 0 to 1"),
        ("a.jsonl", '{"text": "南京", "mentions": [{"start": 0, "end": 2}]}', 'line 1.*no "entity_id"'),
        ("a.txt", "南京下雪了", "nsp-el link --input"),
        ("a.csv", "text,mention,start,end,entity_id\n在南京,南京,0,2,n", "line 2.*no column holds"),
    ],
)
def test_a_file_that_cannot_be_used_says_why_and_leaves_no_report(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    done = run(tmp_path / name, "-o", tmp_path / "out.csv", "-o", tmp_path / "out.html")
    assert done.exit_code == 1 and re.search(message, done.stderr)
    assert not list(tmp_path.glob("out.*"))


def test_the_command_writes_a_table_and_a_page_from_one_reading(tmp_path, kb):
    stdin = gzip.compress(write_as_link_does(tmp_path / "a.jsonl").read_bytes())
    done = run("-", "--kb", kb.path, "-o", tmp_path / "r.csv", "-o", tmp_path / "r.html", input=stdin)
    assert done.exit_code == 0, done.output
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        rows = [
            (row["text_id"], row["entity_id"], row["count"], row["salience"]) for row in csv.DictReader(file)
        ]
    assert rows[0] == ("a", "南京", "2", "0.5556") and rows[4] == ("b", "", "0", "0.0") and len(rows) == 9
    assert "南京 + 苏州" in (tmp_path / "r.html").read_text("utf-8")


def test_the_command_prints_a_table_or_json_and_never_writes_over_its_input(tmp_path):
    path = write_as_link_does(tmp_path / "a.jsonl")
    assert "南京×2 56%" in run(path).stdout
    records = [json.loads(line) for line in run(path, "--json").stdout.splitlines()]
    assert [len(record["entities"]) for record in records] == [4, 0, 2, 1, 1]
    assert "also uses that file" in run(path, "-o", path).stderr
    assert "must end in one of .html" in run(path, "-o", tmp_path / "a.pdf").stderr


@pytest.mark.parametrize("texts", [[], [linked("{?昆山}")], [linked('<i>{<script>"}和{甲}</i>')] * 2])
def test_the_page_keeps_text_as_text_and_needs_nothing_else(tmp_path, texts):
    assert write_report(find_subjects(texts), tmp_path / "r.html", title="<i>") == len(texts)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert not re.search("<script|<i>|src=|href=", page)
    assert ("No text is about" in page) == (len(texts) < 2)


def test_the_page_says_in_words_what_its_totals_leave_out(tmp_path):
    write_report(find_subjects(TEXTS, types=["Location"], min_confidence=0.5), tmp_path / "r.html")
    (note,) = re.findall('role="note">(.*?)</p>', (tmp_path / "r.html").read_text("utf-8"), re.DOTALL)
    assert all(words in note for words in ("byline", "any type but Location", "under 50% confidence"))
