"""Tell how plain text is laid out, and join the lines of paragraphs that were wrapped at a margin."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import pairwise

from nsp_el.text.normalise import HAN, simplify

SAMPLE = 200  # the lines that are judged, not counting blank ones
_WIDEST_MARGIN = 250  # columns, of which a Chinese character takes two
_FULL = 0.8  # of the margin
_PROSE = 0.75  # of the characters, in lines that end a sentence
# The log-odds that a line break gives for wrapping, if it falls inside a word and if it does not.
_INSIDE_WORD, _BETWEEN_WORDS = 3.5, -0.5
_EVEN_MARGIN, _SURE = 4.0, 5.0  # log-odds too

_CLOSERS = "”’」』）)】》\"'"
_SENTENCE_END = re.compile(f"[。！？!?.…：:；;][{_CLOSERS}]*\\s*\\Z|[”」]\\s*\\Z")
_FULL_STOP = re.compile(r"。|[a-z]{2}\.(\s|\Z)")
_CHAPTER = re.compile(
    r"\s*第\s*[\d〇零一二两兩三四五六七八九十百千]+\s*[章回节節卷](\s.{0,40}|[^。，]{0,20})\s*"
)
_ITEM = re.compile(
    r"[-*•·●■◆]\s|\d{1,3}[.、）)](?!\d)|[（(][\d一二三四五六七八九十]{1,3}[）)]|[一二三四五六七八九十]{1,3}、"
)
_HANGING_MARK = re.compile(r" *([-*+•]|\d{1,3}[.)]) +")
_ACROSS_BREAK = re.compile(f"([{HAN}]{{1,4}})\n([{HAN}]{{1,4}})")


class TextLayout(Enum):
    """What the first lines of a file look like."""

    LINES = "one text a line"
    PARAGRAPHS = "the paragraphs of one document"
    CHAPTERS = "a book with chapters"
    MAYBE_WRAPPED = "one document whose lines break inside sentences"
    WRAPPED = "a document whose lines break inside sentences"


def layout_of(lines: Iterable[str]) -> TextLayout:
    """Judge a file by its first lines. Names and headlines have no full stops, so they are lines."""
    sample = _single_spaced(given := [line.rstrip() for line in lines])
    filled = [line for line in sample if line]
    body = [line for line in filled if not _CHAPTER.fullmatch(line)]
    if len(filled) < 2 or not any(map(_FULL_STOP.search, filled)):
        is_contents = len(body) < len(filled) / 2 and len(filled) >= SAMPLE // 2
        return TextLayout.PARAGRAPHS if is_contents else TextLayout.LINES
    wrapping = _wrapping(sample)
    if wrapping is TextLayout.WRAPPED:
        return wrapping
    # Characters are counted and not lines, since headings are many but short.
    is_prose = sum(len(line) for line in body if ends_sentence(line)) >= _PROSE * sum(map(len, body))
    if is_prose and len(body) < len(filled):
        return TextLayout.CHAPTERS
    has_title = not ends_sentence(filled[0])
    marked = sum(map(_indent_mark, filled)) + given.count("")
    is_article = is_prose and (has_title or marked >= len(filled) / 2)
    return wrapping or (TextLayout.PARAGRAPHS if is_article else TextLayout.LINES)


def unwrapped(text: str) -> str:
    """A document's text with each wrapped paragraph on one line. Any other text comes back as it is."""
    return "".join(map(_unwrapped_part, _parts(text)))


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-20:]))


def join_lines(lines: Sequence[str]) -> str:
    """Lines as one. A break becomes a space, except beside a Chinese character or punctuation mark."""
    joined = list(lines[:1])
    for line in lines[1:]:
        before, after = joined.pop().rstrip(" \t"), line.lstrip(" \t")
        is_tight = any(_width(edge) == 2 for edge in (before[-1:], after[:1]))
        joined += [before, "" if is_tight else " ", after]
    return "".join(joined)


def _parts(text: str) -> list[str]:
    """Long texts are judged part by part, since a preface or a table of contents has a layout of its own."""
    lines = text.split("\n")
    parts, start = [], 0
    for at in range(len(lines) - SAMPLE // 2):
        if at - start >= 2 * SAMPLE and ends_sentence(lines[at]):
            parts.append("\n".join(lines[start : at + 1]) + "\n")
            start = at + 1
    return [*parts, "\n".join(lines[start:])]


def _unwrapped_part(text: str) -> str:
    given = [line.rstrip() for line in text.split("\n")]
    lines = _single_spaced(given)
    if not _FULL_STOP.search(text) or _wrapping(lines) is not TextLayout.WRAPPED:
        return text
    margin, is_even = _margin(lines)
    paragraphs = [[lines[0]]]
    for line, following in pairwise(lines):
        is_full = _width(line) >= _FULL * margin
        # Where the margin is ragged, a short line may be wrapped too, unless it looks like a heading.
        is_inside = len(paragraphs[-1]) > 1 or _width(line) >= margin / 2 or "，" in line
        is_wrapped = not ends_sentence(line) and (is_full or (is_inside and not is_even))
        if is_wrapped and _may_continue(line, following):
            paragraphs[-1].append(following.lstrip())
        else:
            paragraphs.append([following])
    gap = "\n\n" if len(lines) < len(given) - 2 else "\n"
    return gap.join(map(join_lines, paragraphs)).rstrip("\n") + "\n" * text.endswith("\n")


def _wrapping(lines: Sequence[str]) -> TextLayout | None:
    """Weigh the look of the lines with their words, which only wrapping cuts in two."""
    breaks = _breaks(lines)
    margin, is_even = _margin(lines)
    if not breaks or margin > _WIDEST_MARGIN:
        return None
    has_inner_stops = sum(bool(_FULL_STOP.search(line)) for line in lines) >= len(breaks) / 8
    odds = _odds_from_words(breaks)
    if has_inner_stops and _has_wrapped_paragraphs(lines):
        return TextLayout.WRAPPED if odds > -_SURE else TextLayout.MAYBE_WRAPPED
    # An even margin alone is weaker, since texts that were cut to a length have one too.
    odds += _EVEN_MARGIN * (has_inner_stops and is_even)
    return TextLayout.WRAPPED if odds > _SURE else TextLayout.MAYBE_WRAPPED if odds > 0 else None


def _breaks(lines: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of lines between which a sentence may go on."""
    return [pair for pair in pairwise(lines) if not ends_sentence(pair[0]) and _may_continue(*pair)]


def _may_continue(line: str, following: str) -> bool:
    if not (line and following) or _CHAPTER.fullmatch(line) or _CHAPTER.fullmatch(following):
        return False
    is_indented = _indent_mark(following) and _indent(line) < _indent(following) != _hanging_indent(line)
    return not is_indented and not _ITEM.match(following.lstrip()) and "\t" not in line.strip()


def _margin(lines: Sequence[str]) -> tuple[int, bool]:
    """The width of a full line, and whether nearly every line that stops inside a sentence is that wide."""
    widths = sorted(_width(line) for line, _ in _breaks(lines))
    margin = widths[len(widths) * 3 // 4] if widths else 0
    full = sum(_FULL * margin <= width <= margin / _FULL for width in widths)
    too_wide = sum(_width(line) > margin / _FULL for line in lines)
    return margin, full >= max(2, 0.75 * len(widths)) and too_wide <= len(lines) / 10


def _has_wrapped_paragraphs(lines: Sequence[str]) -> bool:
    """Whether blank lines or indents mark out paragraphs that end a sentence only after several lines."""
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        if not line or _indent_mark(line):
            paragraphs.append([])
        paragraphs[-1] += filter(None, [line])
    long = [paragraph for paragraph in paragraphs if len(paragraph) > 1]
    inner = [line for paragraph in long for line in paragraph[:-1]]
    is_marked = sum(map(bool, paragraphs)) > 1 or any(map(_indent_mark, lines))
    are_finished = sum(ends_sentence(paragraph[-1]) for paragraph in long) >= 0.75 * len(long)
    return is_marked and are_finished and sum(map(ends_sentence, inner)) <= len(inner) / 3


def _odds_from_words(breaks: Sequence[tuple[str, str]]) -> float:
    """The log-odds that the breaks are wrapping, from how many of them fall inside a dictionary's word."""
    odds = 0.0
    for line, following in breaks:
        if following.startswith(("，", "。", "、", "；")):
            odds += _INSIDE_WORD
        elif around := _ACROSS_BREAK.search(simplify(f"{line[-4:]}\n{following.lstrip()[:4]}")):
            odds += _INSIDE_WORD if _cuts_a_word(*around.groups()) else _BETWEEN_WORDS
    return odds


def _cuts_a_word(before: str, after: str) -> bool:
    from nsp_el.text.lexicon import lexicon  # slow to load, and most files never need it

    words, _ = lexicon().cut(before + after)
    start = 0
    for word in words:
        if start < len(before) < start + len(word):
            return lexicon().frequency(word) > 0
        start += len(word)
    return False


def _single_spaced(lines: list[str]) -> list[str]:
    """Text from a PDF or a word processor often has a blank line after every line."""
    if any(line and following for line, following in pairwise(lines)):
        return lines
    return [line for before, line in pairwise(["", *lines]) if line or not before]


def _indent(line: str) -> int:
    return _width(line[: len(line) - len(line.lstrip())].replace("\t", "    "))


def _hanging_indent(line: str) -> int | None:
    """The column at which a list item's text begins, and so its later lines."""
    mark = _HANGING_MARK.match(line)
    return _width(mark[0]) if mark else None


def _indent_mark(line: str) -> bool:
    return _indent(line) >= 2


def _width(text: str) -> int:
    """Columns on a terminal. A very long line is measured only until it is past any margin."""
    return sum(1 + (unicodedata.east_asian_width(one) in "WFA" and not one.isascii()) for one in text[:400])
