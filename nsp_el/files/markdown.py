"""The text of a Markdown file, with a blank line between paragraphs."""

import re
from html import escape

from nsp_el.files.web_pages import html_text
from nsp_el.files.wrapping import ends_sentence

_FRONT_MATTER = re.compile(r"(?s)\A(---|\+\+\+) *\n(\w[\w-]* *[:=].*?)\n\1 *(?:\n|\Z)")
_FRONT_TITLE = re.compile(r"""(?m)^title *[:=] *["']?(.+?)["']? *$""")
# CommonMark leaves these marks in the text where Chinese punctuation stands just inside them.
_UNPAIRED_EMPHASIS = re.compile(r"\*\*(?=\S)(.+?)(?<=\S)\*\*")
# Footnotes and wiki links are not CommonMark, which would take `[^1]: 新华社` for an address and drop it.
_NOTE_MARK_OR_EMBED = re.compile(r"(?m)^\[\^[^\][\s]+\]: *|\[\^[^\][\s]+\](?!\()|!\[\[[^\][\n]+\]\]")
_WIKI_LINK = re.compile(r"\[\[(?:[^\][|\n]+\|)?([^\][|\n]+)\]\](?!\()")


def markdown_text(markdown: str) -> str:
    """The rendered text, without addresses, pictures, fenced code, or any front matter but the title."""
    from markdown_it import MarkdownIt

    title = None
    if front := _FRONT_MATTER.match(markdown):
        title, markdown = _FRONT_TITLE.search(front[2]), markdown[front.end() :]
    markdown = _WIKI_LINK.sub(r"\1", _NOTE_MARK_OR_EMBED.sub("", markdown))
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
