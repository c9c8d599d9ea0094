"""Names that are made of common words, as jieba's dictionary tells. Arguments are keys."""

from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import is_region, parts_of

_EVERYDAY = 1000  # occurrences in jieba's corpus
_OFFICES = tuple("部委局厅院署府办处所行")


def is_everyday_noun(key: str) -> bool:
    """Whether it is a word such as 内陆 or 决议."""
    words = lexicon()
    return words.frequency(key) >= _EVERYDAY and words.tag(key) in ("n", "f", "s") and not is_region(key)


def is_generic(key: str) -> bool:
    """Whether each place may have a body of this name, as with 司法部 and 县人民医院."""
    words, parts = lexicon(), parts_of(key)
    if parts.legal_form or parts.group or parts.region:
        return False
    if words.frequency(key):
        return key.endswith((*_OFFICES, "学", "校"))
    cut = words.cut(key)[0]
    return len(cut) > 1 and all(words.tag(word) in ("n", "vn", "j", "m", "b", "nt") for word in cut)
