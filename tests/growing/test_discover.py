import json
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase, KnowledgeBaseError, Linker, discover_entities, import_file
from nsp_el.cli.main import main
from nsp_el.growing import reading

from .marked_texts import linked

DENTIST = "杭州的牙医{P:李建明}开了诊所。"
LAWYER = "{P:李建明}是一名律师，常出庭。"
BATTERY = "{O:宁德时代}扩产。"
LEGAL = "{O:宁德时代新能源科技股份有限公司}（以下简称“{O:宁德时代}”）主要从事动力电池研发。"


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(tmp_path / "my.db", create=True) as kb:
        yield kb


@pytest.fixture
def discover(kb, monkeypatch):
    """Runs on marked texts, whose marks stand in for the model's mentions."""
    results = {}

    class MarkedLinker:
        def __init__(self, kb):
            pass

        def link_many(self, documents, progress):
            return (results[document.text] for document in documents)

    def run(*marked, kb=kb, **options):
        def texts():
            for one in marked:
                if isinstance(one, Exception):
                    raise one
                results[linked(one).text] = linked(one)
                yield linked(one).text

        return discover_entities(texts(), kb, **options)

    monkeypatch.setattr(reading, "Linker", MarkedLinker)
    return run


def names(kb):
    return sorted((one.name, *one.aliases) for one in kb)


def test_an_entity_has_its_names_type_count_examples_and_description(discover, kb):
    found = discover(LEGAL, BATTERY)
    assert list(found.added) == list(kb)
    [entity] = kb
    assert (entity.name, entity.aliases) == ("宁德时代新能源科技股份有限公司", ("宁德时代",))
    assert (entity.type, entity.popularity, entity.description) == ("Organization", 3, "主要从事动力电池研发")
    assert "宁德时代扩产" in entity.examples


def test_a_text_is_counted_once_however_often_it_is_given(discover, kb):
    discover(BATTERY, BATTERY)
    before = list(kb)
    again = discover(BATTERY)
    assert (again.texts, again.repeated, again.added, again.updated) == (0, 1, (), ())
    assert list(kb) == before and before[0].popularity == 1


def test_more_texts_bring_a_fuller_name_under_the_same_id_even_in_a_copy(discover, kb, tmp_path):
    [first] = discover(BATTERY).added
    found = discover(BATTERY, LEGAL, kb=shutil.copy(kb.path, tmp_path / "copy.db"))
    [now] = found.updated
    assert not found.added
    assert (now.id, now.name, now.aliases) == (first.id, "宁德时代新能源科技股份有限公司", ("宁德时代",))
    assert now.popularity == 3


def test_edits_outlast_more_texts(discover, kb):
    [first] = discover(LEGAL).added
    edited = replace(first, name="宁王", aliases=("CATL",), description="电池厂", type="Brand", popularity=9)
    kb.add(edited, replace=True)
    for text in (BATTERY, "{O:CATL}和{O:宁德时代}是一家。"):
        assert not discover(text).added
        assert replace(kb.get(first.id), examples=first.examples) == edited


def test_what_was_deleted_or_merged_does_not_come_back(discover, kb):
    discover(BATTERY, "{O:北大荒}丰收。", "{O:农垦总局}开会。")
    kb.remove("new:宁德时代")
    kb.merge("new:北大荒", "new:农垦总局")
    for texts in ((LEGAL, "{O:农垦总局}又开会。"), ("{O:宁德时代新能源科技股份有限公司}和{O:农垦总局}。",)):
        assert not discover(*texts).added
    assert names(kb) == [("北大荒", "农垦总局")] and kb.get("new:农垦总局").popularity == 4


def test_a_rare_name_is_added_once_later_texts_make_it_common_enough(discover, kb):
    assert not discover(BATTERY, min_count=2).added
    assert [one.popularity for one in discover("{O:宁德时代}降价。", min_count=2).added] == [2]


@pytest.mark.parametrize("in_one_run", [True, False])
def test_namesakes_with_different_jobs_stay_apart(discover, kb, in_one_run):
    texts = (DENTIST, LAWYER, "律师{P:李建明}胜诉。")
    for some in [texts] if in_one_run else zip(texts):
        discover(*some)
    assert sorted((one.popularity, one.description) for one in kb) == [(1, "杭州的牙医"), (2, "律师")]


def test_a_person_keeps_every_job_that_the_texts_give(discover, kb):
    discover("市长{P:郑怀远}来了。市长{P:郑怀远}坐下。{P:郑怀远}当过教授。")
    assert [(one.description, one.facts) for one in kb] == [("市长", (("其他身份", "教授"),))]


def test_a_kb_that_an_earlier_release_discovered_is_built_on(discover, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(Path(__file__).with_name("format-2-discovered.sql").read_text("utf-8"))
    found = discover(BATTERY, DENTIST, LEGAL, "牙医{P:李建明}下班了。", kb=tmp_path / "old.db")
    assert (found.repeated, found.added) == (2, ())
    assert [(one.id, one.popularity) for one in found.updated] == [("new:宁德时代", 3)]


def test_a_listed_entity_is_neither_changed_nor_added_again_but_its_namesake_is(discover, kb):
    listed = [Entity("1", "宁德时代"), Entity("2", "李建明", description="牙医"), Entity("3", "比亚迪")]
    kb.import_entities(("list", one) for one in listed)
    legal = LEGAL.replace("{O:宁德时代}", "{O:宁德时代:1}")
    found = discover(legal, DENTIST, LAWYER, "{O:比亚迪}和{O:云岚环保}签约。")
    assert {(one.name, one.description) for one in found.added} == {("李建明", "律师"), ("云岚环保", "")}
    assert list(kb)[:3] == listed


def test_a_short_form_is_an_alias_only_while_it_means_one_person(discover, kb):
    discover("{P:周建国}来了。{P:老周=周建国}坐下，{P:建国=周建国}笑了。")
    assert names(kb) == [("周建国", "老周", "建国")]
    discover("{P:周德明}走了。{P:老周=周德明}没回头。")
    assert names(kb) == [("周建国", "建国"), ("周德明",)]
    assert [one.popularity for one in kb] == [3, 2]


PIECES = """
{P:周建国} 牙医{P:周建国} 律师{P:周建国} {P:周德明} {P:老周=周建国} {P:老周=周德明} {P:老周} {P:建国}
{P:建国=周建国} {P:李高峰} {P:高峰} {P:老高} {P:约翰·卡特} {P:玛丽·卡特} {P:卡特} {P:约翰} {P:普京} {P:普丁}
{L:高峰} {L:北京市} {L:北京} {L:北京朝阳区} {L:长春}{L:朝阳区} {L:北京}{L:朝阳区} {L:朝阳} {O:外交部}
{O:中国外交部} {O:美国外交部} {O:云岚} {O:云岚环保} {O:云岚环保有限公司}（简称{O:云岚}）
{O:云岚}（又名{O:云岚环保有限公司}） {O:云岚环保}位于{L:深圳} {O:云岚环保}位于{L:沈阳}
"""


@pytest.mark.parametrize("seed", range(2))
def test_whatever_the_texts_ids_stay_and_deleted_entities_stay_away(discover, kb, seed):
    chance, deleted = random.Random(seed), set()
    for _ in range(4):
        ids = {one.id for one in kb}
        texts = ["。".join(chance.sample(PIECES.split(), chance.randint(1, 6))) + "。" for _ in range(5)]
        added = {one.id for one in discover(*texts).added}
        assert {one.id for one in kb} == ids | added and not added & (ids | deleted)
        before = list(kb)
        assert not discover().added and [one.id for one in kb] == [one.id for one in before]
        gone, kept, other = chance.sample([one.id for one in before], 3)
        kb.remove(gone)
        kb.merge(kept, other)
        deleted |= {gone, other}


def test_a_sheet_is_for_review_and_changes_no_kb(discover, tmp_path):
    path, sheet = tmp_path / "new.db", tmp_path / "new.csv"
    [found] = discover(LEGAL, kb=path, output=sheet).added
    assert not path.exists()
    import_file(sheet, path)
    with KnowledgeBase(path) as kb:
        assert list(kb) == [replace(found, popularity=0, examples=())]


def test_a_run_that_is_stopped_goes_on_where_it_left_off(discover, kb, monkeypatch):
    monkeypatch.setattr(reading, "_SAVE_EVERY", 1)
    with pytest.raises(OSError):
        discover(BATTERY, OSError())
    assert len(kb) == 0
    found = discover(BATTERY, LEGAL)
    assert (found.texts, found.repeated, found.added[0].popularity) == (1, 1, 3)


def test_a_second_run_at_the_same_time_is_noticed(discover, kb, monkeypatch):
    read = reading.NewTexts.read

    def read_and_be_overtaken(*arguments):
        read(*arguments)
        monkeypatch.setattr(reading.NewTexts, "read", read)
        discover(BATTERY)

    monkeypatch.setattr(reading.NewTexts, "read", read_and_be_overtaken)
    with pytest.raises(KnowledgeBaseError, match="Another `kb discover`"):
        discover(LEGAL)
    assert names(kb) == [("宁德时代",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--kb a.db", "Give TEXTS"),
        ("a.txt", "Pass --kb"),
        ("b.txt --kb a.db", "b.txt"),
        ("a.txt --kb none/a.db", "does not exist"),
        ("a.txt --kb a.txt", "not an nsp-el knowledge base"),
        ("a.txt -o old.csv", "--overwrite"),
        ("a.txt -o a.db", ".xlsx"),
        ("bad.jsonl --kb a.db", "--rejects"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    files = {"a.txt": "北京\n", "old.csv": "id\n", "bad.jsonl": '{"text": \n'}
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    done = CliRunner().invoke(main, ["kb", "discover", *arguments.split()])
    assert done.exit_code and message in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


@pytest.mark.real_model
def test_a_folder_becomes_a_kb_that_links_it(tmp_path):
    (tmp_path / "texts").mkdir()
    chapters = {
        "1.txt": "县委办主任周建国一早就到了省纪委。司机王海生问：“周主任，还去省委吗？”\n建国摇了摇头。",
        "2.md": "# 第二章\n\n周建国回到家，妻子**林秀兰**正在做饭。秀兰说：“王海生来过电话。”",
    }
    for name, text in chapters.items():
        (tmp_path / "texts" / name).write_text(text, "utf-8")
    arguments = ["kb", "discover", str(tmp_path / "texts"), "--kb", str(tmp_path / "new.db"), "--json"]
    added = {one["name"]: one for one in json.loads(CliRunner().invoke(main, arguments).stdout)["added"]}
    assert added.keys() == {"周建国", "王海生", "林秀兰", "省纪委", "省委"} | (
        added.keys() & {"县委办", "县委"}
    )
    assert (added["周建国"]["description"], added["林秀兰"]["aliases"]) == ("县委办主任", ["秀兰"])
    with KnowledgeBase(tmp_path / "new.db") as kb:
        done = []
        [result] = Linker(kb).link_many([chapters["1.txt"]], progress=done.append)
    assert [one.text for one in result.mentions if one.name == "周建国"] == ["周建国", "周主任", "建国"]
    assert sum(done) == len(chapters["1.txt"])
