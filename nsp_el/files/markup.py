"""The text of an HTML page or a Markdown file, with a blank line between paragraphs."""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from nsp_el.files.wrapping import ends_sentence, join_lines

_NOT_TEXT = {
    *("script", "style", "template", "noscript", "title", "nav", "select", "textarea", "button"),
    *("svg", "canvas", "iframe", "object", "audio", "video", "xml", "rt", "rp", "annotation"),
}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_NOT_SHOWN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SOURCE_BREAK = "\r"  # stands for a line break in the page's source, which a browser does not show
_CELL = "\x1f"  # stands for the start of a table's cell
_SPACES = re.compile("[ \t\xa0]+")
_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+) *\n(\w[\w-]* *[:=].*?)\n\1 *(?:\n|\Z)")
_FRONT_TITLE = re.compile(r"""(?m)^title *[:=] *["']?(.+?)["']? *$""")
# CommonMark leaves these marks in the text where Chinese punctuation stands just inside them.
_UNPAIRED_EMPHASIS = re.compile(r"\*\*(?=\S)(.+?)(?<=\S)\*\*")
# The encodings that browsers really use for these labels.
_WIDER_ENCODINGS = {"gb2312": "gb18030", "gbk": "gb18030", "x-gbk": "gb18030", "big5": "cp950"}


def html_text(html: str) -> str:
    """What a browser shows, without menus and controls. The title comes first, unless the body repeats it."""
    from bs4 import BeautifulSoup

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it has advice for pages that look like XML or like an address
        page = BeautifulSoup(html, "html.parser")
    paragraphs = _tidy("".join(_shown(page)).split("\0"))
    titles = (one for one in page.find_all("title", limit=1) if not one.find_parent("svg"))
    title = " ".join("".join(one.get_text() for one in titles).split())
    is_repeated = not title or (paragraphs and title.startswith(paragraphs[0]))
    return "\n\n".join(paragraphs if is_repeated else [title, *paragraphs])


def declared_encoding(html: str) -> str | None:
    """The encoding that a page names in its `meta` tag."""
    from bs4.dammit import EncodingDetector

    name = EncodingDetector.find_declared_encoding(html[:4096].encode("ascii", "replace"), is_html=True)
    return _WIDER_ENCODINGS.get(name or "", name)


def markdown_text(markdown: str) -> str:
    """The rendered text, without addresses, pictures, fenced code, or any front matter but the title."""
    from html import escape

    from markdown_it import MarkdownIt

    title = None
    if front := _FRONT_MATTER.match(markdown):
        title, markdown = _FRONT_TITLE.search(front[2]), markdown[front.end() :]
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # Chinese writers indent paragraphs, which CommonMark would take for code.
    parser.disable("code")
    tokens = [token for token in parser.parse(markdown) if not (token.type == "fence" and token.info.strip())]
    for token in tokens:
        # In prose a line break is only wrapping, but elsewhere each line may be a name of its own.
        words = "".join(child.content for child in token.children or () if child.type == "text")
        is_prose = ends_sentence(words)
        for child in token.children or ():
            if child.type == "softbreak" and not is_prose:
                child.type = "hardbreak"
    html = _UNPAIRED_EMPHASIS.sub(r"\1", parser.renderer.render(tokens, parser.options, {}))
    return html_text(f"<title>{escape(title[1])}</title>{html}" if title else html)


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
        elif isinstance(node, Tag) and not _is_hidden(node):
            if node.name in _BLOCKS:
                yield "\0"
                waiting.append(("\0", False))
            yield {"br": "\n", "td": _CELL, "th": _CELL}.get(node.name, "")
            waiting += [(child, keeps_lines or node.name == "pre") for child in reversed(node.contents)]


def _is_hidden(tag: Any) -> bool:
    return tag.name in _NOT_TEXT or tag.has_attr("hidden") or bool(_NOT_SHOWN.search(tag.get("style") or ""))


def _tidy(paragraphs: Iterable[str]) -> list[str]:
    tidied = ("\n".join(map(_tidy_line, paragraph.split("\n"))).strip("\n") for paragraph in paragraphs)
    return [paragraph for paragraph in tidied if paragraph.strip()]


def _tidy_line(line: str) -> str:
    cells = (
        join_lines([part for part in cell.split(_SOURCE_BREAK) if part.strip(" ")]).strip(" ")
        for cell in _SPACES.sub(" ", line).split(_CELL)
    )
    return " | ".join(filter(None, cells))
