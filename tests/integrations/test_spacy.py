import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from nsp_el import Entity, KnowledgeBase
from nsp_el.errors import InputError, NspElError
from nsp_el.linking.profile import Profile


@pytest.fixture
def make_nlp(tiny_model):
    def make(**config):
        nlp = spacy.blank("zh")
        nlp.add_pipe("nsp_el", config={"model": str(tiny_model), "device": "cpu", **config})
        return nlp

    return make


def entities(doc):
    return [(ent.start_char, ent.end_char, ent.label_, ent.kb_id_) for ent in doc.ents]


def test_spacy_finds_the_component_without_an_import():
    code = "import spacy, sys; spacy.blank('zh').add_pipe('nsp_el'); print('jieba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_detected_entities_equal_the_linkers_in_one_stream(make_nlp, monkeypatch):
    nlp, texts = make_nlp(), ["👨‍👩‍👧  李娜夺得法网冠军", "", "我读了《无此书名》和红楼梦"]
    linker, calls = nlp.get_pipe("nsp_el").linker, []
    results, link_many = list(linker.link_many(texts)), linker.link_many
    monkeypatch.setattr(linker, "link_many", lambda documents: calls.append(1) or link_many(documents))
    docs = list(nlp.pipe(texts))
    assert len(calls) == 1
    assert [entities(doc) for doc in docs] == [
        [(m.start, m.end, m.type.partition("|")[0], m.entity_id or "NIL") for m in result.mentions]
        for result in results
    ]
    assert docs[2].ents[0].kb_id_ == "NIL"
    [restored] = (
        DocBin().from_bytes(DocBin(docs=docs[:1], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    )
    assert entities(restored) == entities(docs[0])
    assert restored.ents[0]._.nsp_el["confidence"] == results[0].mentions[0].confidence


def test_an_earlier_ner_keeps_its_spans_and_labels(make_nlp):
    nlp = make_nlp(labels_discard=["DATE"])
    doc = nlp.make_doc("今天李娜在北京吃苹果")
    doc.ents = [Span(doc, 0, 2, "DATE"), Span(doc, 2, 4, "PERSON", span_id="rule-1")]
    [mention] = nlp.get_pipe("nsp_el").linker.link(doc.text, [(2, 4)]).mentions
    assert entities(nlp(doc)) == [(0, 2, "DATE", "NIL"), (2, 4, "PERSON", mention.entity_id or "NIL")]
    assert (doc.ents[1].id_, doc.ents[1]._.nsp_el["text"], doc.ents[0]._.nsp_el) == ("rule-1", "李娜", None)
    assert [ent.text for ent in make_nlp(source="detect")(doc).ents] == ["李娜", "北京", "苹果"]


def test_an_earlier_ner_that_found_nothing_is_believed(make_nlp):
    nlp = make_nlp()
    doc = nlp.make_doc("李娜夺冠")
    doc.ents = []
    assert nlp(doc).ents == ()


def test_mentions_grow_to_token_boundaries_and_none_is_lost(make_nlp):
    nlp = make_nlp()
    doc = nlp(Doc(nlp.vocab, words=["李娜在北京", "吃苹", "果"], spaces=[False] * 3))
    assert [(ent.text, ent._.nsp_el["text"]) for ent in doc.ents] == [
        ("李娜在北京", "李娜"),
        ("吃苹果", "苹果"),
    ]
    assert [record["text"] for record in doc._.nsp_el] == ["李娜", "北京", "苹果"]


def test_a_saved_pipeline_carries_its_kb_and_profile(make_nlp, tmp_path):
    with KnowledgeBase(tmp_path / "my.db", create=True) as kb:
        kb.add(Entity("007", "华辰精密", description="螺栓供应商", type="Organization"))
    Profile().save(tmp_path / "profile")
    nlp, text = make_nlp(kb=str(kb.path), profile=str(tmp_path / "profile")), "华辰精密发布年报"
    expected = nlp(text)._.nsp_el
    assert expected[0]["candidates"][0]["entity_id"] == "007"
    assert pickle.loads(pickle.dumps(nlp))(text)._.nsp_el == expected
    nlp.to_disk(tmp_path / "saved")
    kb.path.unlink()
    shutil.rmtree(tmp_path / "profile")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    assert spacy.load(moved)(text)._.nsp_el == expected


def test_a_kb_that_is_given_on_loading_replaces_the_saved_one(make_nlp, tmp_path):
    for name in ("old", "new"):
        with KnowledgeBase(tmp_path / f"{name}.db", create=True) as kb:
            kb.add(Entity(name, "华辰精密"))
    make_nlp(kb=str(tmp_path / "old.db")).to_disk(tmp_path / "saved")
    nlp = spacy.load(tmp_path / "saved", config={"components.nsp_el.kb": str(tmp_path / "new.db")})
    assert [entity.id for entity in nlp.get_pipe("nsp_el").linker.kb] == ["new"]


def test_a_folder_that_cannot_be_written_is_named(make_nlp, tmp_path):
    KnowledgeBase(tmp_path / "my.db", create=True).close()
    (tmp_path / "saved").write_text("no folder can be made here, even by root")
    with pytest.raises(NspElError, match=r"Cannot write .*saved.*permissions"):
        make_nlp(kb=str(tmp_path / "my.db")).get_pipe("nsp_el").to_disk(tmp_path / "saved" / "nsp_el")


def test_a_wrong_source_is_refused(make_nlp):
    with pytest.raises(InputError, match="auto, detect, ents"):
        make_nlp(source="ner")
