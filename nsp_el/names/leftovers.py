"""Align two names, and give what they do not share. Arguments are keys."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from nsp_el.names.quantities import in_units_of
from nsp_el.text.contrasts import NUMBER, numbers_of
from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import LEGAL_FORM

_TOKEN = re.compile(
    rf"({LEGAL_FORM.pattern})|({NUMBER.pattern})|[a-z]+|-(?![a-z\d ])|[+#、,;/*·()\[\]【】]|[^\W_]"
)
_OPENING, _CLOSING = "([【", ")]】"
FORM, NOTE = "§", "("  # the parts that are set apart: any legal form, and what stands in brackets
_LONGEST = 64  # tokens of a name that are compared


class Token(NamedTuple):
    """A character, a Latin word, a number or a legal form. Tokens are aligned by their `meaning`.

    `part` is FORM, NOTE, or "" for the name proper. `word` is the dictionary's word that holds the token, or
    the token itself, and `start` is where that word starts.
    """

    meaning: str
    text: str
    part: str
    word: str
    start: int


@dataclass(frozen=True, slots=True)
class Leftover:
    """A run of tokens that only the given name has (`extra`), or the listed one (`dropped`), or one of each.

    `place` is "start", "inside" or "end", and `before` and `after` are the shared tokens beside it.
    """

    extra: Sequence[Token]
    dropped: Sequence[Token]
    part: str
    place: str
    before: str
    after: str


def leftovers(given: str, listed: str) -> list[Leftover]:
    """Legal forms and what stands in brackets are leftovers of their own."""
    own, other = tokens_of(in_units_of(given, listed)), tokens_of(listed)
    blocks = _shared_runs([one.meaning for one in own], [one.meaning for one in other])
    last = max(
        (at for one in blocks for at in range(one.a, one.a + one.size) if not own[at].part), default=-1
    )
    found, done, other_done = [], 0, 0
    for block in blocks:
        sides = own[done : block.a], other[other_done : block.b]
        place = "end" if done > last else "inside" if done else "start"
        before, after = (
            "".join(one.meaning for one in own[max(0, at) : at + 1]) for at in (done - 1, block.a)
        )
        for part in ("", FORM, NOTE) if any(sides) else ():
            extra, dropped = ([one for one in side if one.part == part] for side in sides)
            if extra or dropped:
                found.append(Leftover(extra, dropped, part, place, before, after))
        done, other_done = block.a + block.size, block.b + block.size
    return found


@functools.lru_cache(maxsize=1 << 12)
def tokens_of(key: str) -> tuple[Token, ...]:
    words: list[tuple[str, int]] = []
    for word in lexicon().known_words(key):
        words += [(word, len(words))] * len(word)
    tokens, depth = [], 0
    for found in _TOKEN.finditer(key):
        text = found[0]
        if text in _OPENING or text in _CLOSING:
            depth = max(0, depth + (1 if text in _OPENING else -1))
        elif text != "·":
            meaning = FORM if found[1] else numbers_of(text)[0] if found[2] else text
            part = NOTE if depth else FORM * bool(found[1])
            tokens.append(Token(meaning, text.strip(" ,.") or text, part, *words[found.start()]))
    return tuple(tokens[:_LONGEST])


def text_of(tokens: Sequence[Token]) -> str:
    return "".join([token.text for token in tokens])


def _shared_runs(own: Sequence[str], other: Sequence[str]) -> Sequence[Any]:
    """Longest first, so that 西山 is not taken from 山西西山 in two pieces, unless that shares less."""
    runs = SequenceMatcher(None, own, other, autojunk=False).get_matching_blocks()
    most = Indel.opcodes(own, other).as_matching_blocks()
    return max(runs, most, key=lambda blocks: sum(block.size for block in blocks))
