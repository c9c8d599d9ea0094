import csv
import json

import openpyxl
import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.files.outputs import OutputFile
from nsp_el.files.writing import write_records
from nsp_el.growing.missing import find_missing, write_missing

from .marked_texts import linked

TEXTS = [
    linked("{O:宁德时代新能源科技股份有限公司}扩产。{O:宁德时代}称将供货{O:茅台:600519}。"),
    linked("{O:寧德時代}与{O:伊利股份公司}签约，{O:宁德时代}股价上涨。"),
    linked("{O:=蜜雪冰城}开业。"),
]


def run(*arguments):
    return CliRunner().invoke(main, ["kb", *map(str, arguments)])


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(tmp_path / "my.db", create=True) as kb:
        kb.add(Entity("600519", "贵州茅台"))
        kb.add(Entity("000887", "伊利股份", description="乳品公司"))
        yield kb


@pytest.fixture
def source(tmp_path):
    write_records(OutputFile(tmp_path / "linked.jsonl"), (text.to_dict() for text in TEXTS))
    return tmp_path / "linked.jsonl"


def test_a_missing_name_has_its_variants_counts_examples_and_nearest_entities(kb):
    battery, dairy, _ = find_missing(TEXTS, kb)
    assert (battery.name, battery.variants) == ("宁德时代新能源科技股份有限公司", ("宁德时代", "寧德時代"))
    assert (battery.type, battery.count, battery.texts) == ("Organization", 4, 2)
    assert battery.examples[:2] == ("[宁德时代新能源科技股份有限公司]扩产", "[宁德时代]称将供货茅台")
    assert dairy.nearest[0].entity_id == "000887"


@pytest.mark.parametrize(
    "marked",
    [
        "{P:唐纳德·特朗普}|{P:特朗普}",
        "{P:伊万卡·特朗普}和{P:伊万卡}",
        "{L:榕江县}|{L:榕江}",
        "{L:新疆维吾尔自治区}|{L:新疆}",
        "{O:蜜雪冰城股份有限公司}|{O:蜜雪冰城}",
        "{?:宁德时代新能源科技股份有限公司}|{?:宁德时代}",
        "{O:万科A}|{O:万科}",
        "{O:山西永东化工股份有限公司}|{O:永东股份}",
        "{O:康得新}现为{O:*ST康得}",
        "{O:北京大学}|{O:北大}",
        "{P:普京}|{P:普丁}",
        "{L:伦敦}|{L:英国伦敦}",
        "{P:高桥俊介}来了，{P:高桥}坐下",
        "{P:孙少平}|{P:少平}",
        "{P:田满仓}|{P:满仓}",
        "{P:黛二}|{P:黛二小姐}",
        "{P:周建国}|{P:周建国}来了|{P:周建国}走了|{P:周建国道}",
        "{O:OpenAI}|{O:OPENAI}|{O:Open AI}",
        "{W:《流浪地球》}|{W:流浪地球}",
    ],
)
def test_variants_are_one_name(kb, marked):
    [found] = find_missing(map(linked, marked.split("|")), kb)
    assert found.count == marked.count("{")


@pytest.mark.parametrize(
    "marked",
    [
        "{P:唐纳德·特朗普}|{P:伊万卡·特朗普}",
        "{O:省纪委}和{O:省委}",
        "{O:省纪委}|{O:省委}",
        "{L:中国菲律宾}|{L:菲律宾}",
        "{O:中国金茂}据{O:中金公司}",
        "{O:中国移动咪咕公司}属于{O:中国移动}",
        "{P:李高峰}|记者{P:高峰}",
        "{P:约翰·卡特}|{P:约翰}",
        "牙医{P:张伟}|{P:张伟}开了十年车，是个司机。",
        "家住西安的{P:李强}|哈尔滨市民{P:李强}",
        "{O:华星科技有限公司}位于深圳。|{O:华星科技有限公司}位于沈阳。",
        "{L:北京朝阳区}|{L:长春朝阳区}|{L:朝阳区}",
        "{O:中国人民银行}|{O:央行}",
        "{O:众议院民主党}在{O:众议院}",
        "{O:中国移动通信集团山西有限公司}属于{O:中国移动}",
        "{O:佛山市金银河智能装备股份有限公司}|{O:山河智能装备股份有限公司}",
        "{P:唐纳德·特朗普}|{P:唐纳德}",
        "{P:王明华}和{P:王明}",
        "{L:朝阳区}、{L:朝阳市}和{L:朝阳}",
        "{O:中国商飞}在{L:中国}",
        "{O:南京师范大学}和{O:北京师范大学}",
        "{O:北京师范大学}和{O:北京大学}",
        "{O:国务院办公厅}和{O:国务院}",
        "{O:全国人大常委会}和{O:全国人大}",
        "{O:招商银行深圳分行}和{O:招商银行}",
        "{O:山东黄金集团有限公司}和{O:河南黄金}",
        "{W:流浪地球2}和{W:流浪地球}",
        "{W:李娜（电影）}和{P:李娜}",
    ],
)
def test_different_things_stay_apart(kb, marked):
    assert len(find_missing(map(linked, marked.split("|")), kb)) == marked.count("{")


@pytest.mark.parametrize(("common", "rare", "apart"), [("李明", "李明生", "|"), ("高桥", "高桥俊介", "和")])
def test_a_rare_name_is_not_lost_to_a_common_one_that_it_starts_with(kb, common, rare, apart):
    marked = f"{{P:{common}}}来了。" * 4 + f"{apart}{{P:{rare}}}"
    assert rare in [one.name for one in find_missing(map(linked, marked.split("|")), kb)]


def test_a_new_job_among_the_same_people_makes_no_namesake(kb):
    marked = "县长{P:孙志刚}和{P:何平}|{P:孙志刚}、{P:何平}和{P:林啸}|教授{P:孙志刚}和{P:林啸}"
    found = find_missing(map(linked, marked.split("|")), kb)
    assert {one.name: one.count for one in found} == {"孙志刚": 3, "何平": 2, "林啸": 2}


@pytest.mark.parametrize(
    ("marked", "description"),
    [
        ("{P:王芳}今年三十，在县医院当护士。", "县医院护士"),
        ("这里的校长是{P:吴明}。", "校长"),
        ("{P:吴明}当了十二年教授。", "教授"),
        ("{P:吴明}的哥哥很高，是个医生。", ""),
        ("{L:加沙}危机加剧 {L:巴勒斯坦}总统府发言人{P:鲁代纳}说", "巴勒斯坦总统府发言人"),
        ("{O:青禾生物}是一家研发疫苗的公司，总部位于杭州。", "研发疫苗的公司，位于杭州"),
        ("{O:青禾生物}位于杭州的{O:一分厂}停产。", ""),
        ("{L:中国}是斯洛文尼亚的重要贸易伙伴。", ""),
    ],
)
def test_a_description_is_what_the_text_says_that_the_thing_is(kb, marked, description):
    found = find_missing([linked(marked)], kb)
    first = next((one for one in found if one.type == "Person"), None)
    first = first or next(one for one in found if marked[3:].startswith(one.name))
    assert first.description == description


def test_whom_the_linker_took_a_name_for_is_read_from_its_file(kb, tmp_path):
    text = linked("{P:周建国}和{P:周德明}来了。{P:周主任=周德明}先开口。")
    write_records(OutputFile(tmp_path / "linked.jsonl"), [text.to_dict()])
    found = find_missing(tmp_path / "linked.jsonl", kb)
    assert [(one.name, one.variants) for one in found] == [("周德明", ("周主任",)), ("周建国", ())]


def test_a_character_in_common_does_not_make_an_entity_near(kb):
    kb.add(Entity("500233", "忠县"))
    assert [one.nearest for one in find_missing([linked("{P:唐胜忠}")], kb)] == [()]


def test_a_name_that_the_kb_has_is_listed_only_on_request(kb, caplog):
    kb.add(Entity("new:贵州茅台", "别的"))
    texts = [linked("{W:贵州茅台}是一首诗。")]
    assert find_missing(texts, kb) == []
    assert "--namesakes" in caplog.text
    [found] = find_missing(texts, kb, namesakes=True)
    assert (found.id, found.nearest[0].entity_id) == ("new:贵州茅台:2", "600519")


def test_one_character_of_a_text_is_no_name_to_add(kb):
    assert [one.name for one in find_missing([linked("{L:中}{L:美}会谈"), linked("{W:家}")], kb)] == ["家"]


def test_a_variant_with_a_comma_stays_one_alias(kb, tmp_path):
    write_missing(find_missing([linked("{W:《你好，李焕英》}即{W:你好，李焕英}")], kb), tmp_path / "a.csv")
    assert run("import", tmp_path / "a.csv", "--kb", kb.path).exit_code == 0
    assert kb.lookup("你好，李焕英") and not kb.lookup("你好")


def test_a_linked_name_is_never_missing(kb, caplog):
    texts = [linked("{L:上海:Q8686}和{O:贵州茅台:Q1}"), linked("{L:上海}的{O:三只松鼠}")]
    for store in (
        kb,
        KnowledgeBase.starter(),
    ):  # the starter has 三只松鼠, but is not the KB that was linked to
        assert [one.name for one in find_missing(texts, store)] == ["三只松鼠"]
    assert "lacks 2 of the linked ids" in caplog.text


def test_the_command_prints_a_table_or_json_and_filters(kb, source):
    def names(*flags):
        return [
            one["name"]
            for one in json.loads(run("missing", source, "--kb", kb.path, "--json", *flags).stdout)
        ]

    assert len(names()) == len(names("--type", "organization")) == 3
    assert names("--min-count", 2) == names("--limit", 1) == ["宁德时代新能源科技股份有限公司"]
    assert names("--type", "Person") == []
    assert "伊利股份 (000887)" in run("missing", source, "--kb", kb.path).stdout


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_an_edited_sheet_imports_as_entities_and_aliases(kb, source, tmp_path, suffix, caplog):
    sheet = tmp_path / f"missing.{suffix}"
    assert run("missing", source, "--kb", kb.path, "-o", sheet).exit_code == 0
    if suffix == "xlsx":
        workbook = openpyxl.load_workbook(sheet)
        workbook.active["E2"], workbook.active["F3"] = "电池厂", "000887"
        workbook.save(sheet)
    else:
        lines = sheet.read_text("utf-8-sig").splitlines()
        rows = list(csv.DictReader(lines) if suffix == "csv" else map(json.loads, lines))
        rows[0]["description"], rows[1]["alias_of"] = "电池厂", "000887"
        if suffix == "jsonl":
            write_records(OutputFile(sheet, True), rows)
        else:
            with sheet.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert "--overwrite" in run("missing", source, "--kb", kb.path, "-o", sheet).stderr
    done = run("import", sheet, "--kb", kb.path)
    assert done.exit_code == 0 and "left out" not in caplog.text, done.output
    assert [(one.description, one.type) for one in kb.lookup("宁德时代")] == [("电池厂", "Organization")]
    assert kb.get("000887") == Entity("000887", "伊利股份", ("伊利股份公司",), "乳品公司")
    assert kb.lookup("=蜜雪冰城") and len(kb) == 4
    assert find_missing(source, kb) == []
