"""Which files in a folder are read, and in what order."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from nsp_el.files.source import BadRecord, suffix_of

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
DOCUMENT_SUFFIXES = (".txt", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES, ".docx")
# Hidden files, Word's lock files, and what macOS adds to a zip archive.
_HIDDEN = (".", "~$", "__MACOSX")
# The start of a page that `report` or `eval` wrote, which people save beside their texts.
_OWN_PAGE = re.compile(rb'(?s)<!doctype html>\s*<html lang="en">.*?<title>(Entities in |nsp-el evaluation)')


class Folder:
    """The files under `path` that have one of `suffixes`, in the order of their names, with 2 before 10.

    What cannot be listed is given as a `BadRecord`. `skipped` counts the visible files that were left out.
    """

    def __init__(self, path: str | Path, suffixes: Collection[str] = DOCUMENT_SUFFIXES) -> None:
        self.path, self.suffixes = Path(path), suffixes
        self.skipped: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Path | BadRecord]:
        self.skipped.clear()
        return self._walk(self.path)

    def would_read(self, path: str | Path) -> bool:
        """Whether a file of this name would be one of the folder's inputs, once it exists."""
        file, folder = Path(path).resolve(), self.path.resolve()
        if not file.is_relative_to(folder) or suffix_of(file) not in self.suffixes:
            return False
        return not any(part.startswith(_HIDDEN) for part in file.relative_to(folder).parts)

    def _walk(self, folder: Path) -> Iterator[Path | BadRecord]:
        try:
            names = {path.name for path in folder.iterdir()}
        except OSError as error:
            yield BadRecord(shown_path(folder), f"this folder cannot be read: {error.strerror}.")
            return
        for name in sorted((name for name in names if not name.startswith(_HIDDEN)), key=_natural_order):
            path = folder / name
            if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is denied)
                if suffix_of(path) not in self.suffixes:
                    self.skipped[suffix_of(path) or "with no suffix"] += 1
                elif _is_own_page(path):
                    self.skipped["written by nsp-el"] += 1
                elif os.path.exists(path) and not path.is_file():  # noqa: PTH110 (as above)
                    self.skipped["pipe or device"] += 1
                else:
                    yield path
            elif path.is_symlink():  # following it could lead in a circle
                self.skipped["linked folder"] += 1
            elif not _is_part_of_saved_page(name, names):
                yield from self._walk(path)


def shown_path(path: str | Path) -> str:
    """A path as results carry it: with forward slashes, and escapes for bytes that are not UTF-8."""
    return Path(path).as_posix().encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def _natural_order(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def _is_part_of_saved_page(name: str, siblings: Collection[str]) -> bool:
    """A browser saves `news.html` with its frames and advertisements in `news_files`."""
    page = re.fullmatch(r"(.+)[_.]files", name)
    return page is not None and any(page[1] + suffix in siblings for suffix in HTML_SUFFIXES)


def _is_own_page(path: Path) -> bool:
    try:
        if path.suffix not in HTML_SUFFIXES or not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(_OWN_PAGE.match(file.read(1000)))
    except OSError:  # reading it as a document will report this
        return False
