import re

import pytest

from nsp_el.records.results import LinkedText, Mention


@pytest.fixture(scope="session")
def marked():
    """Makes a linked text. `{南京}` is linked to the id 南京, `{宁=南京}` too, and `{南京=}` is NIL."""

    def make(written, **extra):
        text, mentions = "", []
        for at, piece in enumerate(re.split("[{}]", written)):
            if at % 2:
                piece, link = piece.rsplit("=", 1) if "=" in piece else (piece, piece)
                span = len(text), len(text) + len(piece)
                mentions.append(Mention(*span, piece, link or None, link or None, "Location", 0.75))
            text += piece
        return LinkedText(text, tuple(mentions), extra)

    return make
