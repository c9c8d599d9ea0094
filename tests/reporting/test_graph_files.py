"""The graph's files, read back by networkx and pandas."""

import json
import re
from pathlib import Path

import networkx
import pandas
import pytest
from click.testing import CliRunner

from nsp_el import Entity, KnowledgeBase
from nsp_el.cli.main import main
from nsp_el.records.results import LinkedText, Mention
from nsp_el.reporting.graph import EntityGraph
from nsp_el.reporting.subjects import find_subjects
from nsp_el.reporting.writing import write_report

READERS = {"g.graphml": networkx.read_graphml, "g.gexf": networkx.read_gexf}


def run(line):
    return CliRunner().invoke(main, ["report", "linked.jsonl", *line.split()], catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, marked):
    monkeypatch.chdir(tmp_path)
    with KnowledgeBase("kb.db", create=True) as kb:
        kb.add(Entity("007", "华辰", description="机械厂\n在苏州", type="Brand|Organization"))
        kb.add(Entity("2", "青禾", relations=(("股东", "007"), ("客户", "007"))))
        kb.add(Entity("3", "王明", type="Person"))
    texts = [
        marked("{华辰=007}入股{青禾=2}。{王明=3}离开{华辰=007}。", id="a"),
        marked("{王明=3}告{华辰=007}。"),
    ]
    Path("linked.jsonl").write_text("".join(f"{json.dumps(text.to_dict())}\n" for text in texts))


@pytest.mark.parametrize("name", [*READERS, "g.graphml.gz"])
def test_networkx_reads_what_the_library_gives(name):
    assert run(f"--kb kb.db -o {name}").exit_code == 0
    graph = READERS[name.removesuffix(".gz")](name)
    assert not graph.is_directed()
    assert graph.nodes["007"] == {
        **{"label": "华辰", "name": "华辰", "type": "Brand|Organization", "description": "机械厂 在苏州"},
        **{"mentions": 3, "texts": 2},
    }
    assert [(e["relation"], e["from"], e["evidence"]) for e in graph["007"]["2"].values()] == [
        ("股东", "2", "华辰入股青禾。"),
        ("客户", "2", "华辰入股青禾。"),
    ]
    in_memory = EntityGraph(find_subjects("linked.jsonl", KnowledgeBase("kb.db"))).to_networkx()
    [read], [made] = graph["3"]["007"].values(), in_memory["3"]["007"].values()
    assert (read["weight"], read["count"], read["texts"], read["text_id"]) == (2.0, 2, 2, "a")
    assert {key: read.get(key, "") for key in made} == made
    assert (len(graph), graph.size()) == (len(in_memory), in_memory.size()) == (3, 3)


@pytest.mark.parametrize("name", READERS)
def test_an_edge_has_an_id_of_its_own_and_some_weight_and_the_file_never_varies(marked, name):
    texts = list(find_subjects([marked("{华辰=007}。{青禾=2}。")], KnowledgeBase("kb.db")))
    write_report(texts, name)
    write_report(texts, f"again-{name}")
    assert [(e["count"], e["weight"]) for *_, e in READERS[name](name).edges(data=True)] == [(0, 1.0)] * 2
    assert re.findall('<edge id="(.*?)"', Path(name).read_text("utf-8")) == ["e1", "e2"]
    assert Path(name).read_bytes() == Path(f"again-{name}").read_bytes()


@pytest.mark.parametrize("name", READERS)
def test_texts_with_no_links_give_an_empty_graph(marked, name):
    write_report(find_subjects([marked("{昆山=}")]), name)
    assert len(READERS[name](name)) == 0


@pytest.mark.parametrize(("suffix", "read"), [("csv", pandas.read_csv), ("xlsx", pandas.read_excel)])
def test_the_tables_have_neo4js_headers_and_pandas_reads_them(suffix, read):
    assert run(f"--kb kb.db --nodes n.{suffix} --edges e.{suffix}").exit_code == 0
    nodes, edges = read(f"n.{suffix}", dtype={"id:ID": str}), read(f"e.{suffix}", dtype=str)
    assert nodes[["id:ID", "mentions:long", ":LABEL"]].values.tolist() == [
        ["007", 3, "Entity;Brand;Organization"],
        ["3", 2, "Entity;Person"],
        ["2", 1, "Entity;Location"],
    ]
    assert edges[["source:START_ID", "relation:TYPE", "target:END_ID", "count:long"]].values.tolist() == [
        ["2", "股东", "007", "1"],
        ["2", "客户", "007", "1"],
        ["007", "co_occurs", "3", "2"],
    ]
    assert edges["evidence"][2] == "王明离开华辰。"


def test_any_text_stays_text_in_every_format():
    names = [
        "=cmd|' /C calc'",
        '<b>&amp;"]]>{{7*7}}\\',
        "a\x00",
        "a\x1b",
        "b\nc",
        "b c",
        "\ud83d\uffff",
        "😀𠮷",
    ]
    text, mentions = "", []
    for name in names:
        mentions.append(Mention(len(text), len(text) + len(name), name, name, name, f"{name};", 1.0))
        text += f"{name}\x0b"
    texts = find_subjects([LinkedText(text, tuple(mentions), {"id": names[1], "path": names[1]})])
    write_report(texts, *READERS, "r.html", nodes="n.csv", edges="e.csv")
    ids = [*names[:2], "a␀", "a␛", "b␊c", "b c", "��", "😀𠮷"]
    for name, read in READERS.items():
        graph = read(name)
        assert set(graph) == set(ids) and graph.size() == 28
        assert graph.nodes[names[1]]["label"] == graph.edges[ids[:2]]["text_id"] == names[1]
        assert graph.edges[ids[:2]]["evidence"].startswith(f"{names[0]}␋{names[1]}␋a␀")
    nodes, edges = pandas.read_csv("n.csv"), pandas.read_csv("e.csv")
    assert set(nodes["id:ID"]) == {*edges["source:START_ID"], *edges["target:END_ID"]}
    assert set(nodes["id:ID"]) == {f"'{names[0]}", *ids[1:]} and edges["evidence"][0].startswith("'=")
    assert [len(Path(name).read_text("utf-8").splitlines()) for name in ("n.csv", "e.csv")] == [9, 29]
    assert "<b>&" not in Path("r.html").read_text("utf-8")


def test_one_reading_writes_every_output():
    done = run("-o r.html -o r.csv -o g.gexf -o g.graphml --edges e.tsv --within paragraph --min-count 2")
    assert done.exit_code == 0 and "named in one paragraph" in Path("r.html").read_text("utf-8")
    assert [set(one) for one in networkx.read_gexf("g.gexf").edges] == [{"007", "3"}]
    assert len(pandas.read_csv("e.tsv", sep="\t")) == 1 and len(pandas.read_csv("r.csv")) == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o g.gexf --nodes mine.csv", "--overwrite"),
        ("-o g.gexf --edges linked.jsonl --overwrite", "also uses that file"),
        ("-o g.gexf --edges e.json", "must end in one of .csv"),
        ("--nodes g.csv --edges ./g.csv", "two outputs"),
        ("-o g.csv -o g.tsv", "--nodes and --edges"),
    ],
)
def test_outputs_that_cannot_be_written_are_refused_before_any_is(line, message):
    Path("mine.csv").write_text("mine")
    done = run(line)
    assert done.exit_code == 1 and message in done.stderr
    assert not list(Path().glob("g.*")) and Path("mine.csv").read_text() == "mine"
