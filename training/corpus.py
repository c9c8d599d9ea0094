"""The unlabelled corpus, and the things whose uses were mined from it. README.md describes the files."""

import bz2
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

END_OF_DOCUMENT = "\f"
_SENTENCE_END = re.compile("[。！？\n\f]")


@dataclass(frozen=True)
class Use:
    """A name in a text, as the words on each side of it."""

    left: str
    right: str


class Corpus:
    """`things` have one meaning each, `families` are words with several, and `tagged` has names marked."""

    def __init__(self, folder: Path) -> None:
        self.text = _unpacked(folder, "corpus").decode("utf-16-be")
        mined = pickle.loads(_unpacked(folder, "mined"))
        self.things: list[dict[str, Any]] = mined["things"]
        self.families: list[dict[str, Any]] = mined["families"]
        self.tagged: list[tuple[str, list[tuple[int, int, str | None]]]] = mined["tagged"]

    def passage(self, chance: random.Random, size: int) -> str:
        """Whole sentences from a random place, as many as fit in `size` characters."""
        while True:
            before = _SENTENCE_END.search(self.text, chance.randrange(len(self.text) - 2 * size))
            start = before.end() if before else 0
            text = self.text[start : start + size].partition(END_OF_DOCUMENT)
            ends = [found.end() for found in _SENTENCE_END.finditer(text[0])]
            kept = (text[0] if text[1] else text[0][: max(ends, default=0)]).strip()
            if len(kept) >= 10:
                return kept

    def use(self, thing: dict[str, Any], chance: random.Random, reach: int) -> Use:
        """One of a thing's mined places, with at most `reach` characters of its sentence on each side."""
        start, size = chance.choice(np.frombuffer(thing["uses"], np.int32).reshape(-1, 2).tolist())
        left, right = self.text[max(0, start - reach) : start], self.text[start + size : start + size + reach]
        end = _SENTENCE_END.search(right)
        return Use(_SENTENCE_END.split(left)[-1], right[: end.end()].rstrip() if end else right)


def _unpacked(folder: Path, kind: str) -> bytes:
    parts = sorted(folder.glob(f"{kind}-*.bz2"))
    if not parts:
        raise SystemExit(f"{folder} has no {kind}-00.bz2. See training/README.md for what it must hold.")
    with ThreadPoolExecutor() as pool:
        return b"".join(pool.map(lambda part: bz2.decompress(part.read_bytes()), parts))
