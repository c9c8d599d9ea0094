"""The detector's slips on a document's people are mended from its other mentions of them."""

import re

import pytest

from nsp_el import Document, DocumentRecord, MentionRecord
from nsp_el.discourse.cast import Cast
from nsp_el.discourse.name_spans import add_names, drop_titles, propose_names


def mended(marked):
    """The names after mending, where the detector found those in brackets."""
    text = re.sub(r"[\[\]]", "", marked)
    marks = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(mark.start() - 2 * index, mark.end() - 2 * index - 2) for index, mark in marks]
    mentions = [MentionRecord(text, span, type="Person") for span in spans]
    record, cast = DocumentRecord(Document(text), (0, len(text)), mentions), Cast()
    drop_titles(record)
    cast.add_people(record)
    add_names(record, propose_names(record, cast), cast)
    return [mention.name for mention in record.mentions]


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("[郭向前]来了。[郭]向前走了。", ["郭向前"] * 2),
        ("[周建国]来了，[周建国]坐下。[周建]国走了。", ["周建国"] * 3),
        ("[周建国]来了。[周建国说]好。", ["周建国"] * 2),
        ("[德米特里·沃尔科夫伯爵]来了。", ["德米特里·沃尔科夫"]),
        ("[李建]来了，[李建]坐下，[李建]喝茶。[李建华]走了。", ["李建"] * 3 + ["李建华"]),
        ("[高兴]来了。大家都很高兴。", ["高兴"]),
    ],
)
def test_a_full_name_is_found_whole_wherever_it_stands(marked, names):
    assert mended(marked) == names
