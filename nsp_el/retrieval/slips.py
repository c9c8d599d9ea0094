"""Misspellings, told from near misses: 北京晓米科技 is 北京小米科技, but 徽商银行 is not 招商银行.

A slip sounds like what was meant, or leaves plenty of the name's distinctive part intact. It never turns one
real word, number or region into another.
"""

import re

from rapidfuzz.distance import OSA, Indel, Levenshtein

from nsp_el.retrieval.likeness import Likeness
from nsp_el.retrieval.words import dictionary, distinctive_part
from nsp_el.text.contrasts import negations_of, numbers_of, sides_of
from nsp_el.text.name_parts import NameParts, parts_of, place_parts
from nsp_el.text.sounds import sounds_of

SHORTEST = 3
_ROOMY = 5  # characters; one wrong in fewer makes another name
# A letter says less than a character does: apple is not ample.
_LATIN_SIMILARITY = 0.85
_DIGITS = re.compile(r"\d+")
_PARTICLES = frozenset("的之和与及省市县区")
_FOREIGN = frozenset(
    "阿埃艾爱安昂奥澳巴拜班邦保鲍贝本比彼毕宾波玻伯博勃卜布查茨达大戴黛丹当道得德登迪狄地蒂第丁顿多杜俄厄恩尔耳法凡菲腓费芬佛夫弗福"
    "伏富盖甘冈高戈哥格葛贡古圭哈海汉翰豪赫黑亨胡华霍基吉及加贾嘉杰捷金卡喀凯坎康考柯科可克肯库夸奎昆拉喇腊莱来赖兰朗劳勒乐雷蕾黎"
    "里理利莉丽力立连列烈林琳灵龙隆卢鲁路露伦仑罗洛萝马玛迈麦曼梅门蒙孟米密敏明摩莫默墨姆穆木那纳娜奈南内尼妮涅宁纽努诺欧帕派潘庞"
    "佩彭蓬皮珀普浦齐奇契恰乔切钦琴琼丘让热若撒萨塞赛桑瑟森沙莎山舍什圣施诗史士舒丝斯司思松苏索塔泰坦汤唐特提图土托妥陀瓦万旺威韦"
    "维卫魏温文翁沃乌伍西希锡席夏谢辛欣休修逊雅亚娅扬耶叶伊依易因英尤约泽扎詹芝朱兹佐卓"
)
_CLOSE_SOUNDS = (
    ("b", "p"),
    ("d", "t"),
    ("g", "k"),
    ("l", "n", "r"),
    ("z", "c", "s"),
    ("j", "q", "x"),
    ("", "y"),
)


def slip(key: str, other: str) -> Likeness | None:
    mention, name = parts_of(key), parts_of(other)
    if mention.stem.isascii() and name.stem.isascii():
        return _latin(key, other, mention.stem, name.stem)
    if min(len(mention.stem), len(name.stem)) < SHORTEST or OSA.distance(mention.stem, name.stem) not in (
        1,
        2,
    ):
        return None
    if (mention.branch, mention.group) != (name.branch, name.group) or mention.notes not in ((), name.notes):
        return None
    if (mention.region and name.region and mention.region != name.region) or not _same_place_kind(key, other):
        return None
    if similarity := _transliterated(key, other, mention.stem, name.stem) or _mistyped(mention.stem, name):
        return Likeness(similarity, "spelling", "organisation" if mention.legal_form else "")
    return None


def _latin(key: str, other: str, letters: str, other_letters: str) -> Likeness | None:
    similarity = _closeness(letters, other_letters)
    if min(len(letters), len(other_letters)) < _ROOMY or similarity < _LATIN_SIMILARITY:
        return None
    words, other_words = re.findall(r"[^\W_]+", key), re.findall(r"[^\W_]+", other)
    if numbers_of(key) != numbers_of(other):
        return None
    # Nanjing Normal University is close to Beijing Normal University, but its first word is not.
    if len(words) == len(other_words) and any(
        OSA.distance(*pair) > (len(max(pair, key=len)) > 3) + (len(pair[0]) > 8)
        for pair in zip(words, other_words, strict=True)
    ):
        return None
    return Likeness(min(similarity, 0.94), "spelling")


def _closeness(first: str, second: str) -> float:
    # Indel is kind to a missing character, OSA to two that are swapped.
    return max(Indel.normalized_similarity(first, second), OSA.normalized_similarity(first, second))


def _same_place_kind(key: str, other: str) -> bool:
    suffixes = place_parts(key)[1], place_parts(other)[1]
    return not all(suffixes) or suffixes[0][-1] == suffixes[1][-1]


def _transliterated(key: str, other: str, written: str, meant: str) -> float:
    """A foreign name has no one spelling: 迈克尔·乔登, 泽伦斯基, 欧巴马."""
    is_dotted = "·" in key or "·" in other
    if not is_dotted and not _FOREIGN.issuperset(meant):
        return 0
    edits = Levenshtein.editops(written, meant)
    if len(edits) > 1 and len(meant) < 6:
        return 0
    for edit in edits:
        old, new = written[edit.src_pos : edit.src_pos + 1], meant[edit.dest_pos : edit.dest_pos + 1]
        if edit.tag == "replace":
            if not _sound_alike(old, new) and (len(meant) < 4 or not _sound_close(old, new)):
                return 0
        elif len(meant) < _ROOMY or (old if edit.tag == "delete" else new) not in "尔斯特德克夫姆恩":
            return 0  # These stand for a lone consonant, which translators keep or drop.
    frequency = dictionary().frequency
    if len(meant) < _ROOMY and frequency(written) > 20 and frequency(meant) > 20:  # 冈比亚 and 赞比亚
        return 0
    return (0.9 if len(meant) >= _ROOMY else 0.85 if len(meant) > SHORTEST else 0.75) - 0.08 * (
        len(edits) - 1
    )


def _mistyped(written: str, name: NameParts) -> float:
    meant = name.stem
    if OSA.distance(written, meant) != 1 or min(len(written), len(meant)) < 4:
        return 0
    at = next((at for at, pair in enumerate(zip(written, meant, strict=False)) if pair[0] != pair[1]), None)
    if at is None or _DIGITS.findall(written) != _DIGITS.findall(meant):
        return 0  # One more character at the end makes another thing: 中航光电子, 中央电视台长.
    core = place_parts(name.core)[0]
    distinctive = distinctive_part(core)
    start = meant.find(core[:2])
    is_roomy = len(meant) >= _ROOMY and (len(distinctive) >= _ROOMY or not 0 <= at - start < len(distinctive))
    is_word = _is_in_a_word(written, at)
    if len(written) == len(meant) and written[at + 1 :] == meant[at + 1 :]:
        if written[at].isascii() or meant[at].isascii():
            return 0.85 if _is_inside_latin(written, at) and _is_inside_latin(meant, at) else 0
        if _sound_alike(written[at], meant[at]) and not dictionary().frequency(written):
            return 0.72 if is_word and _is_in_a_word(meant, at) else 0.9 if len(meant) >= _ROOMY else 0.82
    if any(contrast(written) != contrast(meant) for contrast in (numbers_of, sides_of, negations_of)):
        return 0
    if written[:-1] == meant[:-1] and not _is_in_a_word(meant, at):  # 香格里拉岛 and 香格里拉市
        return 0
    if len(written) != len(meant):
        longer = max(written, meant, key=len)
        if at and (longer[at] in _PARTICLES or longer[at] == longer[at - 1]):
            return 0.92
        # Where a character is missing, it is the rest of its word that must be left over.
        is_word = is_word if longer is written else not _is_in_a_word(meant, at) and len(distinctive) < _ROOMY
        is_roomy = is_roomy and at > 0
    # In a region, a wrong character more likely makes a place that our table lacks.
    return 0.85 if is_roomy and not is_word and at >= start else 0


def _is_inside_latin(letters: str, at: int) -> bool:
    return any(at in range(*run.span()) for run in re.finditer(f"[a-z]{{{_ROOMY},}}", letters))


def _is_in_a_word(letters: str, at: int) -> bool:
    """Is the character at `at` part of a longer dictionary word, as jieba cuts the name?"""
    words, start = dictionary(), 0
    for word in words.cut(letters)[0]:
        if start + len(word) > at:
            return len(word) > 1 and words.frequency(word) > 0
        start += len(word)
    return False


def _sound_alike(first: str, second: str) -> bool:
    """The same but for tone, or for what many speakers do not tell apart: z and zh, in and ing."""
    return not sounds_of(first).isdisjoint(sounds_of(second))


def _sound_close(first: str, second: str) -> bool:
    """The same consonant, or the same vowel after a related consonant."""
    return any(
        ours[0] == theirs[0]
        or (ours[1] == theirs[1] and any({ours[0], theirs[0]} <= {*close} for close in _CLOSE_SOUNDS))
        for ours in sounds_of(first)
        for theirs in sounds_of(second)
    )
