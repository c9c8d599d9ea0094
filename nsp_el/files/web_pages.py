"""The text of an HTML page, with a blank line between paragraphs."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any

from nsp_el.files.wrapping import join_lines

_NOT_TEXT = {
    *("script", "style", "template", "noscript", "title", "nav", "select", "textarea", "button"),
    *("svg", "canvas", "iframe", "object", "audio", "video", "xml", "rt", "rp", "annotation"),
}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_MAY_BE_UNCLOSED = {"p", "li", "dd", "dt", "tr", "td", "th"}
_MENU_ROLES = {"navigation", "menu", "menubar", "search"}
# What pages call the parts around their content, in a tag, a class or an id.
_SURROUNDINGS = re.compile("nav|menu|crumb|header|footer|side", re.IGNORECASE)
_LINKED_SHARE = 0.75  # of a menu's letters
# Soft hyphens and zero-width spaces, which would split a name unseen.
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_NOT_SHOWN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SOURCE_BREAK = "\r"  # stands for a line break in the page's source, which a browser does not show
_CELL = "\x1f"  # stands for the start of a table's cell
_SPACES = re.compile("[ \t\xa0]+")
# The encodings that browsers really use for these labels.
_WIDER_ENCODINGS = {"gb2312": "gb18030", "gbk": "gb18030", "x-gbk": "gb18030", "big5": "cp950"}


def html_text(html: str) -> str:
    """What a browser shows, without menus and controls. The title comes first, unless the body repeats it."""
    from bs4 import BeautifulSoup

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it has advice for pages that look like XML or like an address
        page = BeautifulSoup(html, "html.parser")
    paragraphs = _tidy(_INVISIBLE.sub("", "".join(_shown(page))).split("\0"))
    titles = (one for one in page.find_all("title", limit=1) if not one.find_parent("svg"))
    title = " ".join("".join(one.get_text() for one in titles).split())
    headings = {" ".join(one.get_text().split()) for one in page.find_all("h1")}.intersection(paragraphs)
    is_repeated = not title or title.startswith((*paragraphs[:1], *headings))
    return "\n\n".join(paragraphs if is_repeated else [title, *paragraphs])


def declared_encoding(html: str) -> str | None:
    """The encoding that a page names in its `meta` tag."""
    from bs4.dammit import EncodingDetector

    name = EncodingDetector.find_declared_encoding(html[:4096].encode("ascii", "replace"), is_html=True)
    return _WIDER_ENCODINGS.get(name or "", name)


def _shown(page: Any) -> Iterator[str]:
    """The page's strings, with a NUL at each paragraph's end. Unclosed tags nest too deeply to recurse."""
    from bs4 import NavigableString, Tag

    waiting: list[tuple[Any, bool]] = [(page, False)]
    while waiting:
        node, keeps_lines = waiting.pop()
        if type(node) is str:
            yield node
        elif type(node) is NavigableString:  # comments and the like are its subclasses
            yield str(node) if keeps_lines else node.replace("\n", _SOURCE_BREAK)
        elif isinstance(node, Tag) and (_is_hidden(node) or _is_menu(node)):
            waiting += [(child, keeps_lines) for child in reversed(_after_omitted_end(node))]
        elif isinstance(node, Tag):
            if node.name in _BLOCKS:
                yield "\0"
                waiting.append(("\0", False))
            yield {"br": "\n", "td": _CELL, "th": _CELL}.get(node.name, "")
            waiting += [(child, keeps_lines or node.name == "pre") for child in reversed(node.contents)]


def _is_hidden(tag: Any) -> bool:
    if tag.name in ("html", "body"):  # some pages hide these until their scripts have run
        return False
    is_marked = tag.get("hidden") not in (None, "until-found")
    return tag.name in _NOT_TEXT or is_marked or bool(_NOT_SHOWN.search(tag.get("style") or ""))


def _is_menu(tag: Any) -> bool:
    """Whether it has a menu's role, or is named like one and is mostly links.

    A name alone proves nothing, since an article may lie in `<div class="has-sidebar">`.
    """
    if tag.get("role") in _MENU_ROLES:
        return True
    names = " ".join([tag.name, tag.get("id") or "", *tag.get("class", ())])
    if tag.name not in _BLOCKS or tag.name == "body" or not _SURROUNDINGS.search(names):
        return False
    links = tag.find_all("a", href=True)
    if len(links) < 2 or tag.find(["h1", "main", "article"]):
        return False
    return sum(map(_count_letters, links)) > _LINKED_SHARE * _count_letters(tag)


def _count_letters(tag: Any) -> int:
    return sum(map(str.isalnum, tag.get_text()))


def _after_omitted_end(tag: Any) -> list[Any]:
    """The parser puts the second paragraph of `<p>…<p>…` inside the first, and it may not be hidden."""
    if tag.name not in _MAY_BE_UNCLOSED:
        return []
    return list(dropwhile(lambda child: child.name != tag.name, tag.contents))


def _tidy(paragraphs: Iterable[str]) -> list[str]:
    tidied = ("\n".join(map(_tidy_line, paragraph.split("\n"))).strip("\n") for paragraph in paragraphs)
    return [paragraph for paragraph in tidied if paragraph.strip()]


def _tidy_line(line: str) -> str:
    cells = (
        join_lines([part for part in cell.split(_SOURCE_BREAK) if part.strip(" ")]).strip(" ")
        for cell in _SPACES.sub(" ", line).split(_CELL)
    )
    return " | ".join(filter(None, cells))
