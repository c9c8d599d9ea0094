import json

import pytest

from nsp_el.errors import InputError
from nsp_el.files.documents import parse_document, read_documents
from nsp_el.files.labelled import GoldMention, read_labelled
from nsp_el.files.outputs import OutputFile
from nsp_el.files.writing import write_table
from nsp_el.records.results import Document


def write(tmp_path, *records):
    path = tmp_path / "in.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


@pytest.mark.parametrize(
    "first", ["[转载]苹果", "{text}", "[SEP]", "2024", '"引号"', " \u3000苹果", "苹果\0"]
)
def test_plain_text_keeps_every_line(tmp_path, first):
    path = tmp_path / "in.txt"
    path.write_bytes(f"\ufeff{first}\r\n\r\n甲\u2028乙 \r\n".encode())
    assert list(read_documents(path)) == [Document(first), Document(""), Document("甲\u2028乙 ")]


def test_json_is_recognised_under_any_name(tmp_path):
    path = write(tmp_path, {"text": "苹果", "id": 7}).rename(tmp_path / "in.txt")
    assert list(read_documents(path)) == [Document("苹果", None, {"id": 7})]


def test_no_mentions_asks_for_detection_and_an_empty_list_does_not():
    assert parse_document({"text": "苹果", "mentions": None}, "here").spans is None
    assert parse_document({"text": "苹果", "mentions": []}, "here").spans == ()


def test_duel_spans_may_overlap():
    mentions = [{"mention": "南京市", "offset": "1"}, {"mention": "市长", "offset": 3}]
    document = parse_document({"text_id": "9", "text": "𠮷南京市长", "mention_data": mentions}, "here")
    assert document.spans == ((1, 4), (3, 5))
    assert document.extra == {"text_id": "9", "mention_data": mentions}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"content": "苹果"}, 'no "text". Its keys are: content'),
        ({"text": None}, '"text" must be a string'),
        ({"text": "苹果", "mentions": [{"start": 0, "end": 3}]}, "0:3 is outside its text"),
        ({"text": "苹果", "mentions": [{"start": -1, "end": 2}]}, "outside its text"),
        ({"text": "苹果", "mentions": [{"start": 1, "end": 1}]}, "empty or reversed"),
        ({"text": "苹果", "mentions": [{"start": True, "end": 2}]}, '"start" must be a whole number'),
        ({"text": "苹果", "mentions": [{"start": 0.5, "end": 2}]}, '"start" must be a whole number'),
        ({"text": "苹果", "mentions": ["苹果"]}, "a list of objects"),
        ({"text": "😀苹果好", "mentions": [{"start": 2, "end": 4, "text": "苹果"}]}, "holds '果好'"),
        ({"text": "买苹果", "mention_data": [{"mention": "苹果", "offset": "0"}]}, "holds '买苹'"),
    ],
)
def test_a_bad_record_names_its_line(tmp_path, record, message):
    with pytest.raises(InputError, match=rf"in\.jsonl, line 2: .*{message}"):
        list(read_documents(write(tmp_path, {"text": ""}, record)))


def test_duel_labels(tmp_path):
    answers = ["007", 12, "NIL", "NIL_Work", "NIL_Work|NIL_Other", "NILE"]
    record = {
        "text": "苹果",
        "mention_data": [{"mention": "苹果", "offset": "0", "kb_id": a} for a in answers],
    }
    (text,) = read_labelled(write(tmp_path, record))
    assert [(gold.entity_id, gold.types) for gold in text.mentions] == [
        ("007", ()),
        ("12", ()),
        (None, ()),
        (None, ("Work",)),
        (None, ("Work", "Other")),
        ("NILE", ()),
    ]


def test_our_own_labels_win_over_passed_through_duel_ones(tmp_path):
    mentions = [
        {"start": 0, "end": 2, "entity_id": "a"},
        {"start": 0, "end": 1, "entity_id": None, "type": "股票"},
    ]
    record = {"text": "苹果", "mention_data": [{"mention": "苹果", "offset": "0"}], "mentions": mentions}
    (text,) = read_labelled(write(tmp_path, record))
    assert text.mentions == (GoldMention(0, 2, "a"), GoldMention(0, 1, None, ("股票",)))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "no labels"),
        ({"mentions": [], "not_names": [0, 2]}, "pairs"),
        ({"mentions": [], "not_names": [[0, 3]]}, "outside its text"),
        ({"mentions": [{"start": 0, "end": 2}]}, "null for NIL"),
        ({"mention_data": [{"mention": "苹果", "offset": "0"}]}, "kb_id"),
    ],
)
def test_a_missing_label_is_not_taken_for_nil(tmp_path, labels, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        list(read_labelled(write(tmp_path, {"text": "苹果", **labels})))


def test_the_public_sets_read(shared_data):
    counts = {"linking/short-text": 304, "linking/companies": 400, "typing": 1000, "detection": 3377}
    for folder, count in counts.items():
        assert sum(len(text.mentions) for text in read_labelled(shared_data / folder / "dev.json")) == count


def test_a_label_keeps_its_place_and_what_it_rejected(tmp_path):
    nil = {"start": 0, "end": 2, "entity_id": None}
    mentions = [
        {**nil, "candidates": [{"entity_id": "007", "score": 0.4}, 8]},
        {**nil, "candidates": []},
        nil,
    ]
    path = write(tmp_path, {"text": "苹果手机", "mentions": mentions, "not_names": [[2, 4]]})
    (text,) = read_labelled(path)
    assert [gold.candidates for gold in text.mentions] == [("007", "8"), (), None]
    assert {text.place, text.mentions[0].place} == {f"{path}, line 1"}
    assert text.not_names == ((2, 4),)


def test_a_workbook_is_not_told_to_become_one(tmp_path):
    path = tmp_path / "labels.xlsx"
    write_table(OutputFile(path, overwrite=True), [["text"], ["苹果"]], format="xlsx")
    with pytest.raises(InputError, match='"name" and "entity_id"'):
        list(read_labelled(path))
    with pytest.raises(InputError, match="is a workbook, and text is needed"):
        list(read_documents(path))
