"""A DataFrame is imported as its CSV file would be, and a KB can start empty."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from nsp_el import Entity, InputError, KnowledgeBase, Linker, export_file, import_file
from nsp_el.cli.main import main


def test_a_frame_gives_what_its_file_does(imported, tmp_path):
    frame = pd.DataFrame(
        {
            "代码": [11, 1101, 7],
            "名称": ["北京市", "东城区", "1984"],
            "别名": ["北京、京", None, "无"],
            "上级": [np.nan, 11, np.nan],
            "热度": pd.array([1.5, None, 3], dtype="Float64"),
            "行业": ["", "政府", pd.NA],
        }
    )
    frame.to_csv(tmp_path / "frame.csv", index=False)
    found = imported(frame, columns={"facts": "行业"})
    assert found == imported(tmp_path / "frame.csv", columns={"facts": "行业"})
    assert found[1] == Entity("1101", "东城区", facts=(("行业", "政府"),), parent="11")
    assert imported(frame.set_index("代码"))[0] == Entity("11", "北京市", ("北京", "京"), popularity=1.5)


def test_cells_may_hold_lists_arrays_and_dicts(imported):
    row = {"id": "007", "title": "苹果", "aliases": np.array(["Apple, Inc.", "苹果、公司"])}
    row |= {"entity_type": ["Brand", "Organization"], "facts": {"成立": np.int64(1976)}}
    (entity,) = imported(pd.DataFrame([row, {}]))
    assert entity == Entity(
        "007", "苹果", ("Apple, Inc.", "苹果、公司"), facts=(("成立", "1976"),), type="Brand|Organization"
    )


def test_an_export_that_pandas_has_read_comes_back_whole(imported, tmp_path):
    kb = KnowledgeBase(tmp_path / "kb.db", create=True)
    kb.add(Entity("a", "李娜", ("娜姐",), facts=(("生于", "武汉"),), relations=(("丈夫", "b"),)))
    kb.add(Entity("b", "姜山", parent="a"))
    export_file(kb, tmp_path / "kb.jsonl")
    assert imported(pd.read_json(tmp_path / "kb.jsonl", lines=True)) == list(kb)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (pd.DataFrame({"name": ["甲"]}), {}, "--column id="),
        (pd.DataFrame({"id": [1, 2], "name": ["甲", None]}), {}, "row 1 .*name"),
        (pd.DataFrame({"id": [9.1e17], "name": ["甲"]}), {}, "dropped digits"),
        (pd.DataFrame({"id": [1], "name": ["甲"]}), {"sheet": "one"}, "for files"),
        (pd.Series(["甲"]), {}, "DataFrame"),
    ],
)
def test_a_bad_frame_is_named_and_makes_no_kb(tmp_path, source, options, message):
    with pytest.raises(InputError, match=message):
        import_file(source, tmp_path / "kb.db", **options)
    assert not (tmp_path / "kb.db").exists()


def test_an_empty_kb_can_be_linked_to_and_is_never_made_over_a_file(tmp_path, tiny_scorer):
    command = ["kb", "create", "--kb", str(tmp_path / "kb.db")]
    assert CliRunner().invoke(main, command).exit_code == 0
    kb = KnowledgeBase(tmp_path / "kb.db")
    assert Linker(kb, scorer=tiny_scorer).link("苹果发布了手机", [(0, 2)]).mentions[0].entity_id is None
    kb.add(Entity("1", "苹果"))
    assert "left as it is" in CliRunner().invoke(main, command).output
    assert len(kb) == 1
