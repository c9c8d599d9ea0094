"""A file that is one document: plain text, Markdown, HTML or Word."""

import re
from contextlib import suppress
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.folders import HTML_SUFFIXES, MARKDOWN_SUFFIXES, shown_path
from nsp_el.files.markdown import markdown_text
from nsp_el.files.source import CHUNK, MAX_RECORD, SURROGATE, BadRecord, Source, notice, open_source
from nsp_el.files.web_pages import declared_encoding, html_text
from nsp_el.files.wrapping import unwrapped
from nsp_el.records.results import Document

PATH = "path"  # the key of `extra` that says which file a document came from
MAX_MARKUP = 16_000_000  # characters, since a parsed page takes many times its size in memory
_HTML_START = re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype\s+html|html[\s>])", re.IGNORECASE)


def markup_of(source: Source) -> str | None:
    """Either "html" or "markdown", told by the file's suffix or by a page's first line."""
    if source.suffix in HTML_SUFFIXES:
        return "html"
    if source.suffix in MARKDOWN_SUFFIXES:
        return "markdown"
    return "html" if _HTML_START.match(source.first_line()) else None


def read_whole(source: Source, markup: str | None) -> str:
    """All the text of an open file, without its markup, and with LF for every line end."""
    text = _read_all(source, MAX_MARKUP if markup else MAX_RECORD)
    if markup == "html" and SURROGATE.search(text) and Path(source.name).is_file():
        # A page names its own encoding. That is tried second, as an editor may have saved it in another.
        with suppress(InputError), open_source(source.name, encoding=declared_encoding(text) or "") as again:
            text = _read_all(again, MAX_MARKUP)
    bad = SURROGATE.search(text) or re.search("\0.\0", text[:1000])
    if bad:
        line = text.count("\n", 0, bad.start()) + 1
        raise BadRecord(source.place(line), source.encoding_advice())
    if markup:
        text = text.replace("\0", "")
        return html_text(text) if markup == "html" else markdown_text(text)
    return text


def as_document(text: str, path: str | Path) -> Document:
    if not text.strip():
        notice(
            f"{shown_path(path)} has no text. Pictures, and what a page's scripts would write, are not read."
        )
    return Document(unwrapped(text).rstrip(), None, {} if str(path) == "-" else {PATH: shown_path(path)})


def _read_all(source: Source, limit: int) -> str:
    source.head()  # which drops a byte order mark
    chunks, size = [], 0
    while chunk := source.chunk(CHUNK):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise BadRecord(
                source.name,
                f"a document of this kind is limited to {limit:,} characters. Split the file, or pass "
                "--format text if each line is a text.",
            )
    return "".join(chunks).replace("\r\n", "\n").replace("\r", "\n")
