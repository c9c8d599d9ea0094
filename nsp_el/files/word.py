"""The text of a Word document, with a blank line between paragraphs."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nsp_el.files.folders import shown_path
from nsp_el.files.source import BadRecord, require_file

MAX_XML, MAX_UNPACKED = 100_000_000, 1_000_000_000  # bytes, all of which python-docx holds in memory
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Tracked deletions, pronunciation guides, tab stops, and the second copy that Word keeps of each text box.
_NOT_TEXT = {
    *(f"{_W}{name}" for name in ("del", "moveFrom", "rt", "pPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def word_text(path: str | Path) -> str:
    """Paragraphs, tables and text boxes in order, and then notes. Tracked changes count as accepted."""
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml import parse_xml

    require_file(path)
    try:
        with Path(path).open("rb") as file:
            _check_size(file, path)
            document = docx.Document(file)
        notes = (
            parse_xml(relation.target_part.blob)
            for kind in ("/footnotes", "/endnotes")
            for relation in document.part.rels.values()
            if relation.reltype.endswith(kind)
        )
        text = "".join(piece for root in (document.element, *notes) for piece in _shown(root))
    except BadRecord:  # which is a ValueError too
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OpcError),
        *(KeyError, ValueError, AttributeError, SyntaxError),  # a part is missing, or its XML is wrong
    ) as error:
        raise BadRecord(
            shown_path(path),
            "this is not a Word document that can be read. It may be damaged, have a password, or be an old "
            ".doc under another name. Open it in Word, and save it as .docx with no password.",
        ) from error
    return "\n\n".join(paragraph.rstrip() for paragraph in text.split("\0") if paragraph.strip())


def _check_size(file: Any, path: str | Path) -> None:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if xml > MAX_XML or sum(member.file_size for member in members) > MAX_UNPACKED:
        raise BadRecord(
            shown_path(path),
            f"a Word document is limited to {MAX_XML // 10**6} MB of XML, and {MAX_UNPACKED // 10**6:,} MB "
            "with its pictures. Save it as plain text.",
        )


def _shown(element: Any) -> Iterator[str]:
    """The element's strings, with a NUL wherever a paragraph ends. A table's row is one paragraph."""
    if element.tag == f"{_W}t":
        yield element.text or ""
    elif element.tag in _CHARACTERS:
        yield _CHARACTERS[element.tag]
    elif element.tag == f"{_W}tr":
        cells = ("".join(_shown(cell)).strip("\0").replace("\0\0", "\0") for cell in element)
        yield " | ".join(cell for cell in cells if cell.strip()) + "\0"
    elif element.tag not in _NOT_TEXT and not _is_hidden(element):
        edge = "\0" * (element.tag == f"{_W}p")
        yield edge
        for child in element:
            yield from _shown(child)
        yield edge


def _is_hidden(element: Any) -> bool:
    mark = element.find(f"{_W}rPr/{_W}vanish") if element.tag == f"{_W}r" else None
    return mark is not None and mark.get(f"{_W}val") not in ("0", "false", "off")
