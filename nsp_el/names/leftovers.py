"""What two names do not share, described in features for the judge to weigh. Arguments are keys."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA, Indel, Prefix

from nsp_el.names.quantities import in_units_of
from nsp_el.text.contrasts import NUMBER, numbers_of
from nsp_el.text.name_parts import LEGAL_FORM, is_region, place_parts, split_region
from nsp_el.text.sounds import sounds_of

_TOKEN = re.compile(
    rf"({LEGAL_FORM.pattern})|({NUMBER.pattern})|[a-z]+|-(?![a-z\d ])|[+#、,;/*·()\[\]【】]|[^\W_]"
)
_OPENING, _CLOSING = "([【", ")]】"
_FORM = "§"  # stands for any legal form
_LONGEST = 64  # tokens of a name that are compared


class Token(NamedTuple):
    """A character, a Latin word, a number or a legal form. Tokens are aligned by their `meaning`."""

    meaning: str
    text: str
    in_brackets: bool


@dataclass(frozen=True, slots=True)
class Leftover:
    """A run of tokens that only the given name has (`extra`), or the listed one (`dropped`), or one of each.

    `place` is "start", "inside" or "end", and `before` and `after` are the shared tokens beside it.
    """

    extra: Sequence[Token]
    dropped: Sequence[Token]
    place: str
    before: str
    after: str


def leftovers(given: str, listed: str) -> list[Leftover]:
    """Legal forms and what stands in brackets are leftovers of their own."""
    own, other = _tokens(in_units_of(given, listed)), _tokens(listed)
    blocks = _shared_runs([one.meaning for one in own], [one.meaning for one in other])
    last = max(
        (at for one in blocks for at in range(one.a, one.a + one.size) if not _is_apart(own[at])), default=-1
    )
    found, done, other_done = [], 0, 0
    for block in blocks:
        sides = own[done : block.a], other[other_done : block.b]
        place = "end" if done > last else "inside" if done else "start"
        before, after = (
            "".join(one.meaning for one in own[max(0, at) : at + 1]) for at in (done - 1, block.a)
        )
        for apart in ("", _FORM, "(") if any(sides) else ():
            extra, dropped = ([one for one in side if _is_apart(one) == apart] for side in sides)
            if extra or dropped:
                found.append(Leftover(extra, dropped, place, before, after))
        done, other_done = block.a + block.size, block.b + block.size
    return found


def features(given: str, listed: str, kind: str) -> list[list[str]]:
    """Those of the two names as a whole, and then each leftover's. `kind` is the entity's type or ""."""
    left = leftovers(given, listed)
    own, other = ([one for one in _tokens(key) if not _is_apart(one)] for key in (given, listed))
    main = [one for one in left if not _is_apart((*one.extra, *one.dropped)[0])]
    extra, dropped = (sum(len(getattr(one, side)) for one in main) for side in ("extra", "dropped"))
    shared = len(own) - extra
    shape = " ".join(f"{one.place[0]}{'+' * bool(one.extra)}{'-' * bool(one.dropped)}" for one in main[:4])
    forms = ["".join(one.text for one in _tokens(key) if one.meaning == _FORM) for key in (given, listed)]
    whole = [
        f"type {kind}",
        f"shape {shape}",
        f"shared {min(shared, 9)}",
        f"given {min(len(own), 9)}",
        f"listed {min(len(other), 12)}",
        f"extra {min(extra, 4)}",
        f"dropped {min(dropped, 6)}",
        f"forms {bool(forms[0])} {bool(forms[1])}",
        f"forms {forms[0]} {forms[1]}",
        f"first run {min(_first_run(own, other), 4)} of {min(len(own), 5)}",
        f"dots {'·' in given} {'·' in listed}",
        f"latin {given.isascii()} {listed.isascii()}",
    ]
    for side, tokens in (("given", own), ("listed", other)):
        texts = [one.text for one in tokens]
        whole += [f"{side} {name}" for name in _kinds("".join(texts))]
        whole += [f"{side} ends {''.join(texts[-size:])}" for size in (1, 2)] + [f"{side} starts {texts[:1]}"]
    return [whole, *(list(_leftover_features(one, left)) for one in left)]


def _shared_runs(own: Sequence[str], other: Sequence[str]) -> Sequence[Any]:
    """Longest first, so that 西山 is not taken from 山西西山 in two pieces, unless that shares less."""
    runs = SequenceMatcher(None, own, other, autojunk=False).get_matching_blocks()
    most = Indel.opcodes(own, other).as_matching_blocks()
    return max(runs, most, key=lambda blocks: sum(block.size for block in blocks))


def _leftover_features(one: Leftover, every: Sequence[Leftover]) -> Iterator[str]:
    change = f"{'+' * bool(one.extra)}{'-' * bool(one.dropped)}{_is_apart((*one.extra, *one.dropped)[0])}"
    where = f"{change} {one.place}"
    yield from (where, f"{change} after {one.before}", f"{change} before {one.after}")
    for sign, tokens, opposite in (("+", one.extra, "dropped"), ("-", one.dropped, "extra")):
        if not tokens:
            continue
        text = "".join(token.text for token in tokens)
        elsewhere = {
            token.meaning for other in every if other is not one for token in getattr(other, opposite)
        }
        unmoved = [token for token in tokens if token.meaning not in elsewhere]
        if len(unmoved) < len(tokens):
            yield f"{sign} moved, but for {min(len(unmoved), 2)}"
        if not unmoved:
            continue
        yield from (f"{sign}{where} {trait}" for trait in (min(len(tokens), 6), *_kinds(text)))
        yield from (f"{sign} is {text}", f"{sign}{where} is {text}", f"is {text}")
        yield from (f"{sign} ends {text[-1]}", f"{sign} ends {text[-2:]}", f"{sign} starts {text[0]}")
        yield from (f"{sign} has {token.text}" for token in unmoved[:8])
        yield from (f"{sign} has {kind}" for kind, _ in groupby(map(_class, unmoved)))
        yield from (f"{sign} joins {one.before}{text[0]}", f"{sign} joins {text[-1]}{one.after}")
    if one.extra and one.dropped:
        texts = ["".join(token.text for token in tokens) for tokens in (one.extra, one.dropped)]
        yield f"swap {' '.join(sorted(texts))}"
        yield f"swap {_likeness(*texts)}"


@functools.lru_cache(maxsize=1 << 12)
def _tokens(key: str) -> tuple[Token, ...]:
    tokens, depth = [], 0
    for found in _TOKEN.finditer(key):
        text = found[0]
        if text in _OPENING or text in _CLOSING:
            depth = max(0, depth + (1 if text in _OPENING else -1))
        elif text != "·":
            meaning = _FORM if found[1] else numbers_of(text)[0] if found[2] else text
            tokens.append(Token(meaning, text.strip(" ,.") or text, depth > 0))
    return tuple(tokens[:_LONGEST])


def _first_run(own: Sequence[Token], other: Sequence[Token]) -> int:
    """How many tokens the given name starts with that start the listed one too, after any region."""
    first, whole = ("".join(one.text for one in tokens) for tokens in (own, other))
    return max(Prefix.similarity(first, one) for one in (whole, split_region(whole)[1]))


def _is_apart(token: Token) -> str:
    return "(" if token.in_brackets else _FORM * (token.meaning == _FORM)


def _class(token: Token) -> str:
    if token.meaning[0].isdigit():
        return "a code" if len(token.text) > 3 else "digits" if token.text.isdigit() else "a numeral"
    if token.text.isascii() and token.text.isalpha():
        return f"letters {min(len(token.text), 4)}"
    return "a character" if token.text.isalnum() else "a sign"


def _kinds(text: str) -> Iterator[str]:
    """What a piece of text is, as far as the table of regions can tell."""
    if is_region(text):
        yield "a region"
    elif any(is_region(text[:size]) for size in (2, 3)):
        yield "starts with a region"
    if place_parts(text)[1]:
        yield "a place"


def _likeness(extra: str, dropped: str) -> str:
    if extra.isascii() and dropped.isascii():
        return f"spelt {min(OSA.distance(extra, dropped), 3)} of {min(len(dropped) // 2, 5)}"
    if len(extra) != len(dropped):
        return "unlike"
    pairs = [(sounds_of(a), sounds_of(b)) for a, b in zip(extra, dropped, strict=True)]
    if all(ours & theirs for ours, theirs in pairs):
        return "sounds the same"
    for name, part in (("starts", 0), ("rhymes", 1)):
        if all({one[part] for one in ours} & {one[part] for one in theirs} for ours, theirs in pairs):
            return f"{name} the same"
    return "unlike"
