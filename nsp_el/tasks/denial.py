"""Does one text deny what another says? BERT's vectors for 在家 and 不在家 are nearly the same."""

import re

from nsp_el.text.normalise import HAN, normalise

_REACH = 3  # words after a negator, where each Chinese character is a word
_CLAUSES = re.compile(r"[^\w\s']")
# These hold a negator and deny nothing.
_LOOKALIKES = "不错|不仅|不但|不断|不过|不管|不论|无论|非常|非洲|除非|未来|not only"
_WORDS = re.compile(rf"{_LOOKALIKES}|没有|[{HAN}]|[^\W{HAN}]+(?:'t)?")
_NEGATOR = re.compile(r"[不没无未非]|没有|not?|never|cannot|\w+n't")
_FUNCTION_WORDS = {*"的了是", "a", "an", "the", "to", "of", "in", "be"}


def denies(second: str, first: str) -> bool:
    """Is a word that stands plainly in `first` negated in `second`?"""
    said, denied = _words(first)
    return bool(_words(second)[1] & (said - denied - _FUNCTION_WORDS))


def _words(text: str) -> tuple[set[str], set[str]]:
    """All the words, and those within a negator's reach in their clause."""
    said: set[str] = set()
    denied: set[str] = set()
    for clause in _CLAUSES.split(normalise(text)):
        words = _WORDS.findall(clause)
        said.update(words)
        for at, word in enumerate(words):
            if _NEGATOR.fullmatch(word):
                denied.update(words[at + 1 : at + 1 + _REACH])
    return said, denied
