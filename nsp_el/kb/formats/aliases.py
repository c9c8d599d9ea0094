"""Several aliases in one cell: where they part, and where a mark belongs to a name."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from nsp_el.files.cells import is_placeholder
from nsp_el.files.records import Record
from nsp_el.files.spool import Spool
from nsp_el.text.normalise import letters_of, normalise

logger = logging.getLogger(__name__)

_BAR = re.compile("[|｜]")
_HAN = "[\u3400-\u9fff]"
_ENCLOSED = "《[^《》]*》|“[^“”]*”|「[^「」]*」|[(（][^()（）]*[)）]"
_SURE_MARK = "[;；│\r\n]"
# These also stand inside names. A plain comma or a slash is one only beside Chinese, unlike in "Apple, Inc."
# or HIV/AIDS.
_WEAK_MARKS = ("、", rf"，|(?<={_HAN}),|,(?=\s*{_HAN})", rf"(?<={_HAN})\s*[/／丨]\s*(?={_HAN})")
_COMMA = _WEAK_MARKS[1]
_ANY_MARK = re.compile("|".join((_SURE_MARK, *_WEAK_MARKS)))
# jieba's tags for pronouns, particles, interjections, adverbs, set phrases and verbs
_SPEECH = ("r", "u", "y", "e", "d", "l", "v")
_SAME_NAME = 0.8  # of rapidfuzz's likeness; set by hand
_SHOWN = 3


class AliasCell(NamedTuple):
    """The `text` under a `header`, which is parted once it is known whether that column uses bars."""

    header: str
    text: str


def with_aliases_parted(records: Iterable[Record | str]) -> Iterator[Record | str]:
    """Replace each `AliasCell` in the records' aliases. A column with a bar anywhere parts only at bars.

    Records stream until one has another mark in a column with no bar so far. The rest then wait on disk.
    """
    barred: set[str] = set()
    kept_whole: list[str] = []
    rest = iter(records)
    for record in rest:
        barred.update(_barred_columns(record))
        if any(cell.header not in barred and _ANY_MARK.search(cell.text) for cell in _cells(record)):
            with closing(Spool[Record | str]()) as waiting:
                waiting.append(record)
                for later in rest:
                    barred.update(_barred_columns(later))
                    waiting.append(later)
                yield from (_parted(one, barred, kept_whole) for one in waiting)
        else:
            yield _parted(record, barred, kept_whole)
    if kept_whole:
        logger.warning(
            "Aliases kept whole, as a mark in them seems to belong to the name: %s, such as %.200s. "
            "To part aliases, put | between them.",
            *(f"{len(kept_whole):,}", " | ".join(kept_whole[:_SHOWN])),
        )


def split_aliases(text: str, name: str, *, barred: bool = False) -> list[str]:
    """The aliases in a cell of the entity called `name`."""
    if barred or _BAR.search(text):
        parts = _BAR.split(text)
    else:
        parts = _split(_SURE_MARK, text)
        for mark in _WEAK_MARKS:
            parts = [piece for part in parts for piece in _split_if_a_list(mark, part, name)]
    return [part.strip() for part in parts if not is_placeholder(part)]


def joined_aliases(aliases: Sequence[str]) -> str:
    """A cell that is read back as just these aliases, whatever else its column holds."""
    joined = "|".join(aliases)
    is_plain = split_aliases(joined, "", barred=True) == list(aliases) and not joined.lstrip().startswith("[")
    if is_plain and (len(aliases) > 1 or not _ANY_MARK.search(joined)):
        return joined
    return json.dumps(aliases, ensure_ascii=False)


def _cells(record: Record | str) -> list[AliasCell]:
    aliases = None if isinstance(record, str) else record[1].get("aliases")
    return [one for one in aliases if isinstance(one, AliasCell)] if isinstance(aliases, list) else []


def _barred_columns(record: Record | str) -> Iterator[str]:
    return (cell.header for cell in _cells(record) if _BAR.search(cell.text))


def _parted(record: Record | str, barred: set[str], kept_whole: list[str]) -> Record | str:
    if isinstance(record, str) or not _cells(record):
        return record
    place, fields = record
    aliases: list[Any] = []
    for one in fields["aliases"]:
        if not isinstance(one, AliasCell):
            aliases.append(one)
            continue
        aliases += (parts := split_aliases(one.text, str(fields.get("name")), barred=one.header in barred))
        kept_whole += [part for part in parts if one.header not in barred and _ANY_MARK.search(part)]
    return place, {**fields, "aliases": aliases}


def _split(mark: str, text: str) -> list[str]:
    """At each `mark` that is outside brackets and quotation marks."""
    parts, start = [], 0
    for found in re.finditer(f"{_ENCLOSED}|({mark})", text):
        if found[1]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _split_if_a_list(mark: str, text: str, name: str) -> list[str]:
    parts = [part for part in _split(mark, text) if not is_placeholder(part)]
    if len(parts) < 2:
        return parts
    own, pieces = letters_of(normalise(name)), [letters_of(normalise(part)) for part in parts]
    is_one_name = _is_spelt_across(own, pieces) or _cuts_the_name_alike(mark, name, pieces)
    # A comma in a title follows a greeting or a clause, which no list of names has: 你好，李焕英.
    if mark == _COMMA and not is_one_name:
        is_one_name = any(_is_speech(piece) for piece in pieces if set(own).isdisjoint(piece))
    return [text] if is_one_name else parts


def _is_spelt_across(own: str, pieces: Sequence[str]) -> bool:
    """农、林、牧、渔业协会 is more like 农林牧渔协会 than any of its pieces is."""
    from rapidfuzz.distance import Indel  # slow to import, and most sources never need it

    whole, *each = (Indel.normalized_similarity(own, text) for text in ("".join(pieces), *pieces))
    return whole >= _SAME_NAME and whole > max(each) and not any(own in piece for piece in pieces)


def _cuts_the_name_alike(mark: str, name: str, pieces: Sequence[str]) -> bool:
    """The entity's own name has the mark too, beside the same words."""
    own = [letters_of(normalise(part)) for part in _split(mark, name)]
    return len(own) > 1 and any(piece in own for piece in pieces)


def _is_speech(piece: str) -> bool:
    """Whether these are all common words, and not only nouns."""
    from nsp_el.text.lexicon import lexicon  # slow to load

    tags = [lexicon().tag(word) for word in lexicon().cut(piece)[0]]
    return any(tag[:1] in _SPEECH and tag != "vn" for tag in tags) and not any(
        tag in ("nr", "ns", "nt", "nz") for tag in tags
    )
