"""An input file or stdin, decompressed and decoded, with its line numbers."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from nsp_el.errors import InputError

T = TypeVar("T")

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_RECORD = 64_000_000  # characters
CHUNK = 65_536
COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_MAGIC = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh[1-9](1AY|\x17rE)", ".xz": rb"\xfd7zXZ"}
_DAMAGED = (EOFError, OSError, zlib.error, lzma.LZMAError)
SQLITE_MAGIC = b"SQLite format 3\0"
_AS_TEXT = "Save it as plain text in UTF-8"
_OTHER_FILES = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file. Save a table as .xlsx or CSV, a text as .docx",
    re.escape(SQLITE_MAGIC): "a database, not a text file. `nsp-el kb export --kb FILE` writes a KB as text",
    rb"PAR1\x15|ARROW1\0": "a Parquet or Arrow file. Save it as CSV or JSON Lines, with pandas for one",
    rb"%PDF-\d": "a PDF. Take out its text first, with pdftotext for one",
    rb"\{\\rtf1": f"an RTF document. {_AS_TEXT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture. Turn it into text first, with an OCR program",
    rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]": "an archive. Unpack it first",
}
# What a zip file is, by its suffix.
_ZIP_FILES = {
    **dict.fromkeys(WORKBOOK_SUFFIXES, "a workbook, and text is needed here, such as JSON Lines"),
    **dict.fromkeys((".docx", ".odt", ".wps", ".pptx", ".epub", ".pages"), f"a document. {_AS_TEXT}"),
    **dict.fromkeys((".ods", ".xlsb", ".et", ".numbers"), "a kind of workbook. Save it as .xlsx or CSV"),
}
_ANY_ZIP_FILE = "a zip archive or a workbook. Unpack an archive; name a workbook .xlsx"
# GB18030 takes any Big5 without an error, and turns about a third of it into private-use characters.
_BIG5_READ_AS_GB = re.compile("[\ue000-\ue765]")
# Read as UTF-8, UTF-16 has a NUL beside each ASCII character, line ends included.
_UTF16_START = re.compile("\0|.\0.\0")
SURROGATE = re.compile("[\ud800-\udfff]")
_replaced: ContextVar[tuple[Path, ...]] = ContextVar("replaced", default=())


class BadRecord(InputError):
    """One record is unusable. `scan_*` readers yield it and go on; `read_*` readers raise it."""

    def __init__(self, place: str, reason: str, raw: Any = None) -> None:
        super().__init__(place, reason, raw)
        self.place, self.reason, self.raw = place, reason, raw

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


def strictly(items: Iterable[T | BadRecord]) -> Iterator[T]:
    for item in items:
        if isinstance(item, BadRecord):
            raise item
        yield item


@lru_cache(maxsize=256)
def notice(message: str) -> None:
    """Warn of something in a file once, even if the file is read twice: to count, and to work."""
    logging.getLogger(__name__).warning("%s", message)


def suffix_of(path: str | Path) -> str:
    """The suffix that tells the format: `.csv` for `KB.CSV.gz`."""
    lowered = Path(Path(path).name.lower())
    return (Path(lowered.stem) if lowered.suffix in COMPRESSORS else lowered).suffix


class Source:
    """Text that can be looked at (`head`) before it is read, even from a pipe."""

    def __init__(self, path: str | Path, stream: io.TextIOWrapper) -> None:
        self.name = "stdin" if str(path) == "-" else str(path)
        self.suffix = suffix_of(path)
        self._stream = stream
        self._ahead: deque[str] = deque()

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def head(self, count: int = 1) -> list[str]:
        """The first lines, up to the `count`th that is not blank. A very long line comes in pieces."""
        filled = sum(bool(line.strip()) for line in self._ahead)
        while filled < count and (line := self._read(self._stream.readline, CHUNK)):
            self._ahead.append(line if self._ahead else line.removeprefix("\ufeff"))
            filled += bool(self._ahead[-1].strip())
        return list(self._ahead)

    def first_line(self) -> str:
        return next((line.strip() for line in self.head() if line.strip()), "")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their endings. Only CR and LF end a line, so U+2028 stays in its text."""
        self.head()
        number = 0
        while line := self._next_line():
            number += 1
            if len(line) >= MAX_RECORD:
                raise self.too_long(number)
            yield number, line

    def chunk(self, size: int) -> str:
        """More text, or nothing at the end."""
        return self._ahead.popleft() if self._ahead else self._read(self._stream.read, size)

    def too_long(self, line: int) -> InputError:
        return InputError(f"{self.place(line)}: a record is limited to {MAX_RECORD:,} characters.")

    def undecodable(self, line: int, text: str) -> BadRecord | None:
        """The error for text that is not in the stated encoding."""
        if (not text.isascii() and SURROGATE.search(text)) or _UTF16_START.match(text):
            return BadRecord(self.place(line), self.encoding_advice(), text)
        return None

    def encoding_advice(self) -> str:
        return (
            f"this is not {self._stream.encoding} text. Save it as UTF-8, or pass --encoding: "
            "cp950 if it is Traditional Chinese (big5), gb18030 only if it is Simplified (GBK), "
            "utf-16 for Excel's Unicode text."
        )

    def _next_line(self) -> str:
        line = ""
        while self._ahead and not line.endswith(("\n", "\r")):
            line += self._ahead.popleft()
        return line if line.endswith(("\n", "\r")) else line + self._read(self._stream.readline, MAX_RECORD)

    def _read(self, read: Callable[[int], str], size: int) -> str:
        try:
            return read(size)
        except UnicodeError as error:
            raise InputError(f"{self.name}: {self.encoding_advice()}") from error
        except _DAMAGED as error:
            raise InputError(f"{self.name} is damaged or cut short ({error}). Fetch it again.") from error


class _Metered(io.RawIOBase):
    """Reports the bytes read, and leaves the stream under it open."""

    def __init__(self, stream: Any, advance: Callable[[int], Any] | None) -> None:
        self._stream, self._advance = stream, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto1(buffer)
        if self._advance:
            self._advance(count)
        return count


@contextmanager
def being_replaced(path: Path) -> Iterator[None]:
    """Inside this, `path` cannot be opened as an input, as a lazy reader would that feeds its writer."""
    token = _replaced.set((*_replaced.get(), path))
    try:
        yield
    finally:
        _replaced.reset(token)


def require_file(path: str | Path) -> None:
    if not Path(path).exists():
        raise InputError(f"{path} does not exist.")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name one of the files in it.")
    if any(output.exists() and output.samefile(path) for output in _replaced.get()):
        raise InputError(f"Cannot write {path}: it is an input too. Choose another name.")


def codec_named(encoding: str) -> str:
    try:
        codec = codecs.lookup(encoding).name
        "".encode(codec)  # base64 and the like are codecs too
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8, gb18030, cp950 or utf-16.") from error
    return codec


@contextmanager
def open_source(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    advance: Callable[[int], Any] | None = None,
    secondary: bool = False,
) -> Iterator[Source]:
    """Open a file, or stdin for `-`. `advance` is told how many more stored bytes have been read.

    A `secondary` file shares its command's --encoding with the main one, and may be UTF-8 all the same.
    """
    codec = codec_named(encoding)
    with ExitStack() as stack:
        if str(path) != "-":
            require_file(path)
        stored = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        binary = io.BufferedReader(_Metered(stored, advance), CHUNK)
        start = binary.peek(CHUNK)
        for suffix, pattern in _MAGIC.items():
            if re.match(pattern, start):
                binary = stack.enter_context(COMPRESSORS[suffix](binary))
                with suppress(*_DAMAGED):  # reading will report it
                    start = binary.peek(CHUNK)
                break
        if secondary and _decodes(start, "utf-8") and b"\0" not in start:
            codec = "utf-8"
        _refuse_other_than_text(path, start, codec)
        # Bad bytes are kept as surrogates, so that the error can name their line.
        yield Source(path, io.TextIOWrapper(binary, encoding=codec, errors="surrogateescape", newline=""))


def _refuse_other_than_text(path: str | Path, start: bytes, codec: str) -> None:
    name = "stdin" if str(path) == "-" else path
    if start.startswith(b"PK\x03\x04"):
        raise InputError(f"{name} is {_ZIP_FILES.get(suffix_of(path), _ANY_ZIP_FILE)}.")
    for magic, what in _OTHER_FILES.items():
        if re.match(magic, start):
            raise InputError(f"{name} is {what}.")
    is_garbled = codec == "gb18030" and _BIG5_READ_AS_GB.search(start.decode(codec, "ignore"))
    if is_garbled and _decodes(start, "cp950"):
        raise InputError(
            f"{name} seems to be Big5, which {codec} garbles. Pass --encoding cp950, or save it as UTF-8."
        )


def _decodes(start: bytes, codec: str) -> bool:
    try:
        codecs.getincrementaldecoder(codec)().decode(start)
    except UnicodeError:
        return False
    return True
