"""jieba, kept apart from the host program's: its own tokenizer, dictionary and cache file."""

import functools
import marshal
import math
import re
import sys
import warnings
from pathlib import Path

from nsp_el.cache import build_once, digest
from nsp_el.text.normalise import RULES_VERSION, normalise

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba's source has invalid escapes and imports pkg_resources
    import jieba

# jieba's HMM takes quadratic time on an unbroken run, so long runs are cut up first.
_PIECE = re.compile(r".{1,400}(?:\W|$)|.{1,400}", re.DOTALL)


class _Tokenizer(jieba.Tokenizer):
    """Cuts as jieba does, but finds words and the best path through them in one loop, twice as fast."""

    def get_DAG(self, sentence: str) -> None:
        return None

    def calc(self, sentence: str, dag: None, route: dict[int, tuple[float, int]]) -> None:
        frequency_of, log, size = self.FREQ.get, math.log, len(sentence)
        log_total = log(self.total)
        route[size] = (0.0, 0)
        for start in range(size - 1, -1, -1):
            best = None
            end = start + 1
            while end <= size and (frequency := frequency_of(sentence[start:end])) is not None:
                if frequency:
                    score = log(frequency) - log_total + route[end][0]
                    if best is None or score >= best[0]:
                        best = score, end - 1
                end += 1
            route[start] = best or (route[start + 1][0] - log_total, start)


class Lexicon:
    """jieba's dictionary with normalised words, so that it cuts normalised text."""

    def __init__(self) -> None:
        key = digest(jieba.__version__, str(RULES_VERSION), sys.implementation.cache_tag)
        self._tokenizer = tokenizer = _Tokenizer()
        # Filled in directly: `initialize` would log through jieba's logger, and reads its cache 4x slower.
        cached = build_once(f"jieba-{key}.marshal", _build).read_bytes()
        tokenizer.FREQ, tokenizer.total, self._tags = marshal.loads(cached)
        tokenizer.initialized = True

    def cut(self, text: str) -> tuple[list[str], set[int]]:
        """The words of `text`, which join up to `text`, and the offsets inside those that the HMM guessed."""
        words = [word for piece in _PIECE.findall(text) for word in self._tokenizer.cut(piece)]
        inside_guesses: set[int] = set()
        start = 0
        for word in words:
            if len(word) > 1 and not self.frequency(word):
                inside_guesses.update(range(start + 1, start + len(word)))
            start += len(word)
        return words, inside_guesses

    def known_words(self, name: str) -> list[str]:
        """`name` cut into the dictionary's words and single characters, with no guess at unknown words."""
        route: dict[int, tuple[float, int]] = {}
        self._tokenizer.calc(name, None, route)
        words, start = [], 0
        while start < len(name):
            words.append(name[start : route[start][1] + 1])
            start += len(words[-1])
        return words

    def frequency(self, word: str) -> int:
        """The word's count in jieba's dictionary, or 0."""
        return self._tokenizer.FREQ.get(word, 0)

    def tag(self, word: str) -> str:
        """Part of speech in jieba's dictionary, or ''. (jieba.posseg, which guesses, is slow.)"""
        return self._tags.get(word, "")


@functools.cache
def lexicon() -> Lexicon:
    """The one lexicon of this process. Nothing changes it, so all detectors share it."""
    return Lexicon()


def _build(path: Path) -> None:
    frequencies: dict[str, int] = {}
    tags: dict[str, str] = {}
    total = 0
    with jieba.Tokenizer().get_dict_file() as file:
        fields = file.read().decode().split()
    words = normalise(" ".join(fields[::3])).split(" ")
    for word, count, tag in zip(words, map(int, fields[1::3]), fields[2::3], strict=True):
        total += count
        if count > frequencies.get(word, 0):
            frequencies[word], tags[word] = count, sys.intern(tag)
        for length in range(1, len(word)):
            frequencies.setdefault(word[:length], 0)  # jieba finds words through their prefixes
    path.write_bytes(marshal.dumps((frequencies, total, tags)))
