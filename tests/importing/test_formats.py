from pathlib import Path

import pytest

from nsp_el.errors import InputError
from nsp_el.kb.importing import import_file
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity

APPLE = Entity("007", "苹果", ("Apple", "苹果公司"), "科技公司", type="Organization", popularity=1200)


def test_our_records(imported):
    full = {"id": "007", "name": "苹果", "aliases": ["Apple", "苹果公司"], "description": "科技公司"}
    sparse = {"id": 8, "name": 1984, "aliases": None, "facts": {"作者": "奥威尔"}, "type": ["Work", "Other"]}
    assert imported([{**full, "type": "Organization", "popularity": "1,200"}, sparse]) == [
        APPLE,
        Entity("8", "1984", facts=(("作者", "奥威尔"),), type="Work|Other"),
    ]


@pytest.mark.parametrize("types", ["Brand|Organization", ["Brand", "Organization"]])
def test_both_versions_of_duel(imported, types):
    data = [
        {"predicate": p, "object": o} for p, o in [("摘要", "长文"), ("总部", "加州"), ("义项描述", "公司")]
    ]
    assert imported(
        [{"subject_id": "1", "subject": "苹果", "alias": ["", "apple"], "type": types, "data": data}]
    ) == [Entity("1", "苹果", ("apple",), "公司", "长文", (("总部", "加州"),), "Brand|Organization")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "kb.csv",
            "ID,Name,Aliases,Description,Type,Popularity\n007,苹果,Apple|苹果公司,科技公司,Organization,1200",
        ),
        (
            "kb.csv",
            "\ufeff公司名单\r\n序号;编号;名称;别名;描述;类型;热度\r\n;;\r\n"
            "1; 007;苹果 ;Apple、苹果公司;科技公司;Organization;1200\r\n",
        ),
        (
            "kb.txt",
            "編號\t名稱\t別名\t描述\t類型\t熱度\n007\t苹果\tApple,苹果公司\t科技公司\tOrganization\t1,200\n",
        ),
        (
            "kb",
            "id,name,aliases,desc,type,popularity\n"
            "007,苹果,\"['Apple', '苹果公司']\",科技公司,Organization,1.2e3\n",
        ),
    ],
)
def test_tables(imported, name, text):
    assert imported(text, name) == [APPLE]


def test_popularity_as_spreadsheets_write_it(imported):
    found = imported(
        "id;name;popularity\n1;甲;35,5\n2;乙;N/A\n3;丙;0.125\n4;丁;1.200,5\n5;戊;１．５\n", "kb.csv"
    )
    assert [entity.popularity for entity in found] == [35.5, 0, 0.125, 1200.5, 1.5]


def test_mapped_columns(imported, caplog):
    text = '股票,名称,叫法,英文,行业,备注\n1,苹果公司,苹果,"Apple, Inc.",电子,无\n'
    columns = [("id", "股票"), ("name", "叫法"), ("aliases", "名称"), ("aliases", "英文"), ("facts", "行业")]
    assert imported(text, "kb.csv", columns=columns) == [
        Entity("1", "苹果", ("苹果公司", "Apple, Inc."), facts=(("行业", "电子"),))
    ]
    assert "Columns left out: 备注" in caplog.text


def test_the_name_can_serve_as_the_id(imported):
    with pytest.raises(InputError, match=r"名称, 别名.*--column id=HEADER"):
        imported("名称,别名\n苹果,Apple\n", "kb.csv")
    assert imported("名称,别名\n苹果,Apple\n", "kb.csv", columns={"id": "名称"}) == [
        Entity("苹果", "苹果", ("Apple",))
    ]


@pytest.mark.parametrize("empty", ["无", "暂无", "--", "nan", "#N/A", "/", " NULL ", "none", "暂无简介"])
def test_a_placeholder_is_an_empty_cell(imported, empty):
    text = (
        f"id,name,aliases,desc,type,parent,行业\n1,无,国酒｜{empty}｜茅台"
        + f",{empty}" * 4
        + f"\n2,乙,{empty}"
    )
    assert imported(text, "kb.csv", columns={"facts": "行业"}) == [
        Entity("1", "无", ("国酒", "茅台")),
        Entity("2", "乙"),
    ]


def test_a_slash_parts_only_chinese_aliases(imported):
    assert imported("id,name,aliases\n1,甲,茅台 / 国酒；AC/DC\n", "kb.csv")[0].aliases == (
        "茅台",
        "国酒",
        "AC/DC",
    )


def test_ids_and_headers_as_exports_leave_them(imported):
    text = 'id,name,别名1,别名2,parent\n="000001",甲,A,B,\nid,name\n\'000002,乙,,,="000001"\n3,丙,,,3.0\n'
    assert imported(text, "kb.csv") == [
        Entity("000001", "甲", ("A", "B")),
        Entity("000002", "乙", parent="000001"),
        Entity("3", "丙", parent="3"),
    ]


@pytest.mark.parametrize(
    ("record", "entity"),
    [
        ({"id": 1, "type": "Work", "aliases": ["A"]}, Entity("1", "甲", ("A",), type="Work")),
        ({"id": 1, "description": "书", "labels": ["x"]}, Entity("1", "甲", description="书")),
        ({"id": "w1", "text": "一本书"}, Entity("w1", "甲", summary="一本书")),
        ({"编号": "007", "别名": "A、B"}, Entity("007", "甲", ("A", "B"))),
    ],
)
def test_a_json_kb_with_titles_keeps_its_ids(imported, record, entity):
    assert imported([{"title": "甲", **record}]) == [entity]


def test_records_that_may_be_extracts_or_a_kb_get_a_notice(imported, caplog):
    records = [{"id": 1, "title": "甲", "text": "一本书"}]
    assert imported(records)[0].id == "甲"
    assert "pass --format jsonl" in caplog.text
    assert imported(records, format="jsonl") == [Entity("1", "甲", summary="一本书")]


def test_mapped_keys(imported, caplog):
    records = [{"sym": "007", "name": "苹果", "en": ["Apple"], "行业": ["电子"], "股东": 8, "x": 1}]
    columns = {"id": "sym", "aliases": "en", "facts": "行业", "relations": "股东"}
    assert imported(records, columns=columns) == [
        Entity("007", "苹果", ("Apple",), facts=(("行业", "电子"),), relations=(("股东", "8"),))
    ]
    assert "Keys left out: x." in caplog.text


def test_relations_may_point_forwards_in_circles_or_nowhere(imported, caplog):
    text = 'id,name,上级代码,股东,例句\n1,甲,2,2|9,"甲来了，很好。|又是甲"\n2,乙,1,,\n'
    assert imported(text, "kb.csv", columns={"relations": "股东"}) == [
        Entity(
            "1",
            "甲",
            parent="2",
            relations=(("股东", "2"), ("股东", "9")),
            examples=("甲来了，很好。", "又是甲"),
        ),
        Entity("2", "乙", parent="1"),
    ]
    assert "1 relation points to a missing id" in caplog.text
    assert "股东 of 1 is 9" in caplog.text


def test_a_list_of_names(imported):
    assert imported("[k]queen\r\n\r\n 苹果\r\na,b\r\n苹果\r\n", "names.txt") == [
        Entity(name, name) for name in ("[k]queen", "苹果", "a,b")
    ]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("kb.csv", "id,name\n1,甲\n\n1,乙\n", {}, "line 4: duplicate id '1'.*line 2"),
        ("kb.csv", "id,name\n1,甲\n2,\n", {}, 'line 3: "name" is missing'),
        ("kb.csv", "id,name,popularity\n1,甲,很高\n", {}, 'line 2: "popularity" must be a plain number'),
        ("kb.csv", "id;name;popularity\n1;甲;1.200\n", {}, "line 2: .*thousands or a fraction"),
        ("kb.csv", "id,name,popularity\n1,甲,inf\n", {}, "line 2: popularity"),
        ("kb.csv", "id,name\n", {"columns": {"nmae": "x"}}, "'nmae' is not a field"),
        ("kb.json", '{"subject_id": "1"}', {}, 'line 1: "subject" is missing'),
        ("kb.json", '{"id": "1", "name": "甲", "facts": ["x"]}', {}, 'line 1: "facts" must be'),
        ("kb.json", '{"text": "苹果"}', {}, "line 1: .*This one has: text"),
        ("kb.json", '{"id": "1", "name": "甲"}', {"sheet": "x"}, "--sheet is for xlsx"),
        ("kb.csv", "id,name\n9.11101E+17,甲\n", {}, "line 2: .*dropped digits"),
        ("kb.json", '{"id": 9.11101e+17, "name": "甲"}', {}, "line 1: .*dropped digits"),
        ("kb.csv", "id,name\n#REF!,甲\n", {}, "line 2: .*failed formula"),
        ("kb.csv", "id,name\n1,#N/A\n", {}, "line 2: .*failed formula"),
        pytest.param("kb.csv", "id,name,facts\n1,甲," + "[" * 9999, {}, 'line 2: "facts" must', id="deep"),
        ("kb.csv", "id,name,relations\n1,甲,股东\n", {}, 'line 2: "relations" must be'),
        ("kb.json", '{"id": "1", "name": "甲"}', {"columns": {"type": "kind"}}, "has the key kind"),
        ("kb.json", '{"id": 1, "title": "甲"}\n{"code": 2, "title": "乙"}', {}, 'line 2: "id" is missing'),
        ("kb.json", "{}", {"format": "xml"}, "The formats are"),
        ("kb.json", "\n", {}, "is empty"),
    ],
)
def test_a_failed_import_names_the_place_and_leaves_no_kb(imported, tmp_path, name, text, options, message):
    with pytest.raises(InputError, match=message):
        imported(text, name, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_broken_line_leaves_an_existing_kb_as_it_was(tmp_path):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb:
        kb.add(APPLE)
        (tmp_path / "more.jsonl").write_text('{"id": "007", "name": "new"}\n{"id"\n')
        with pytest.raises(InputError, match="line 2"):
            import_file(tmp_path / "more.jsonl", kb.path, replace=True)
        assert list(kb) == [APPLE]


WORDNET = {
    "data.noun": '  1 licence\n01 17 n 01 bank 1 000 | sloping land; "a river bank"\n'
    "02 14 n 02 Big_Bank 0 bank a 000 | a lender\n",
    "index.noun": "bank n 2 0 2 0 02 01\nbig_bank n 1 0 1 0 02\n",
    "data.adj": "03 00 a 01 front(a) 2 000 | ahead\n04 00 s 01 fore(p) 0 001 & 03 a 0000 | at the bow\n",
    "index.adj": "fore a 1 1 & 1 1 04\n",
    "cntlist.rev": "fore%5:00:00:front(a):02 1 7\n",
}


def test_wordnet(imported, tmp_path, caplog):
    folder = tmp_path / "dict"
    folder.mkdir()
    for name in [*WORDNET, "data.verb", "index.verb", "data.adv", "index.adv"]:
        (folder / name).write_text(WORDNET.get(name, ""))
    lender, slope, big, fore = imported(folder)
    assert (lender.id, slope.id, fore.id) == ("bank%1:14:10::", "bank%1:17:01::", "fore%5:00:00:front:02")
    assert (slope.description, slope.summary) == ("sloping land", 'bank: sloping land; "a river bank"')
    assert (big.name, big.type, fore.name, fore.type) == ("Big Bank", "noun", "fore", "adjective")
    assert 8 > fore.popularity > 7 > lender.popularity > slope.popularity
    assert "index.adj lacks 1 of the synsets" in caplog.text
    assert "index.noun" not in caplog.text
    with pytest.raises(InputError, match=r"is a folder\. Import the files in it"):
        imported(Path(__file__).parent)


def test_real_files(imported, shared_data):
    assert len(imported(shared_data / "formats/duel1-kb.json")) == 1201
    assert len(imported(shared_data / "linking/companies/kb.csv")) == 327
    places = {entity.id: entity for entity in imported(shared_data / "places/divisions.csv")}
    assert (places["320106"].name, places[places["320106"].parent].name) == ("鼓楼区", "南京市")
