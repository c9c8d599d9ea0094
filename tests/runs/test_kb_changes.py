"""One output never rests on two states of the KB in silence."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from nsp_el import Entity, KnowledgeBase, LinkedText


@pytest.fixture
def link_while_edited(link, monkeypatch):
    Path("in.txt").write_text("一\n二\n三\n四\n", "utf-8")

    def link_many(documents):
        for document in documents:
            with KnowledgeBase("kb.db") as kb:
                if document.text == "三" and "new" not in kb:
                    kb.add(Entity("new", "梨"))
            yield LinkedText(document.text, ())

    monkeypatch.setattr("nsp_el.cli.link.open_linker", lambda *_, **__: SimpleNamespace(link_many=link_many))
    return lambda flags="": link(f"-i in.txt -o out.jsonl {flags}")


def written():
    return len(Path("out.jsonl").read_bytes().splitlines())


@pytest.mark.parametrize("remedy", ["--overwrite", "--resume-anyway"])
def test_an_edit_stops_the_run_until_the_user_chooses(link_while_edited, remedy):
    stopped = link_while_edited()
    assert (stopped.exit_code, written()) == (1, 2)
    assert "changed during the run, after record 2" in stopped.stderr
    assert (link_while_edited().exit_code, written()) == (1, 2)
    assert (link_while_edited(remedy).exit_code, written()) == (0, 4)


def test_a_run_that_was_told_to_go_on_says_where_the_kb_changed(link_while_edited, caplog):
    assert (link_while_edited("--resume-anyway").exit_code, written()) == (0, 4)
    assert "after record 2" in caplog.text
