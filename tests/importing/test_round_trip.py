import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_el.errors import InputError
from nsp_el.kb.exporting import export_file
from nsp_el.kb.importing import import_file
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

AWKWARD = [
    *"苹臺𠮷a07=+-@'\"[],;|、， \t\r\n\0\u2028\ufeff",
    '["',
    "[]",
    "\r\n",
    "｜",
    "无",
    "nan",
    '="1"',
    "_x000D_",
]
texts = st.text(max_size=8) | st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
# An import trims ids, names, aliases and types.
trimmed = texts.map(str.strip)
# In a table, '007 is 007, and an id that looks like a spreadsheet's damage is refused.
ids = trimmed.filter(lambda text: not re.fullmatch(r"'\d+X?|#.+|[\d.]+[eE]\+\d+", text))
entities = st.builds(
    Entity,
    id=ids.filter(bool),
    name=trimmed.filter(normalise),
    aliases=st.lists(trimmed.filter(bool), max_size=3).map(tuple),
    description=texts,
    summary=texts,
    facts=st.lists(st.tuples(texts, texts), max_size=2).map(tuple),
    type=trimmed,
    popularity=st.floats(allow_nan=False, allow_infinity=False),
    parent=ids,
    relations=st.lists(st.tuples(trimmed.filter(bool), trimmed.filter(bool)), max_size=2).map(tuple),
    examples=st.lists(trimmed.filter(bool), max_size=2).map(tuple),
)


def round_trip(folder, name, written):
    with KnowledgeBase(folder / "first.db", create=True) as kb:
        kb.import_entities(("test", entity) for entity in written)
        assert export_file(kb, folder / name) == len(written)
    import_file(folder / name, folder / "second.db")
    with KnowledgeBase(folder / "second.db") as kb:
        return list(kb)


@pytest.mark.parametrize("name", ["kb.jsonl", "kb.csv", "kb.tsv.gz"])
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(entities, min_size=1, max_size=8, unique_by=lambda entity: entity.id))
def test_export_round_trips(tmp_path_factory, name, written):
    assert round_trip(tmp_path_factory.mktemp("trip"), name, written) == written


@pytest.mark.parametrize("name", ["kb.csv", "kb.xlsx"])
def test_long_and_formula_like_text_round_trips(tmp_path, name):
    summary = "长" * (200_000 if name == "kb.csv" else 2_000)
    written = [Entity("007", "=1+1", ("你好，李焕英",), "-x", summary, (("a", "b"),), "A|B", 0.5)]
    written += [
        Entity("1E+5", "#N/A", ("无",), "None", "a\r\n_x0041_", parent="007", relations=(("股东", "007"),)),
        Entity("id", "name", examples=("甲|乙", "丙")),
    ]
    assert round_trip(tmp_path, name, written) == written


def test_export_never_writes_over_the_kb(tmp_path):
    with KnowledgeBase(tmp_path / "kb.db", create=True) as kb, pytest.raises(InputError, match="also uses"):
        export_file(kb, tmp_path / "kb.db")
