"""The parts of a company's or a place's name. Every argument is a key, as `normalise` gives it.

A KB's index holds what `parts_of`, `place_parts` and `code_of` give, so a change to their results needs a new
INDEX_VERSION in kb/schema.py.
"""

import functools
import re
from dataclasses import dataclass

from nsp_el.text.normalise import HAN, letters_of, read_table

_PEOPLES = (
    "蒙古|回|藏|维吾尔|苗|彝|壮|布依|朝鲜|满|侗|瑶|白|土家|哈尼|哈萨克|傣|黎|傈僳|佤|畲|拉祜|水|东乡|纳西|景颇|柯尔克孜|土|"
    "达斡尔|仫佬|羌|布朗|撒拉|毛南|仡佬|锡伯|普米|塔吉克|怒|鄂温克|保安|裕固|独龙|鄂伦春|各"
)
_PLACE = re.compile(
    f"([{HAN}]{{2,}}?)((?:(?:{_PEOPLES})族|维吾尔|哈萨克|柯尔克孜|蒙古|锡伯|塔吉克)*(?:自治[区州县旗]|(?<=族)[乡区镇])"
    "|特别行政区|特区|地区|林区|新区|街道|[省市县区盟旗镇乡])"
)
LEGAL_FORM = re.compile(
    "(?:股份)?有限(?:责任)?公司|股份公司|总公司|(?<![分子支])公司|(?:有限|普通)?合伙企业|株式会社"
    r"|(?:[ ,]+(?:co|corp|corporation|company|inc|incorporated|ltd|limited|llc|plc|gmbh|ag)\b\.?)+$"
    r"|(?:股份有限|有限责任|有限)$"
)
_BRANCH = (
    "(?:分公司|支公司|分行|支行|分理处|营业部|营业厅|办事处|代表处|分店|分厂|分院|分校|分所|分局|分中心)"
)
_ENDS_IN_BRANCH = re.compile(f"{_BRANCH}$")
_HEAD_OFFICE = re.compile(
    ".{2,}?(?:公司|银行|证券|保险|集团|大学|医院|事务所)(?:股份)?(?:有限)?(?:责任)?(?:公司)?"
)
_BRACKETS = re.compile(r" ?[(\[【〔]([^()\[\]【】〔〕]*)[)\]】〕]")
_MARK_BEFORE = re.compile(f"(s?\\* ?st|s?st|x[dr]|dr) ?(?=[{HAN}] ?[{HAN}])")
_MARK_AFTER = re.compile(f"(?<=[{HAN} ][{HAN}]) ?(?:([abh])股?|-(u?w?d?|s?w?|[brs]))$")
_TAIWAN_MARK = re.compile(r"(?<=\w\w)\*?-(ky|dr|创)创?$")
# A stock that is being delisted, as in 退市海润 and 雏鹰退. The exceptions make words: 减退, 衰退.
_DELISTED = re.compile(f"退市([{HAN}]{{2}})|([{HAN}]{{2}}(?<![减衰消清撤倒进后辞病早劝击隐败]))退")
_EXCHANGE = "sh|sz|bj|hk|ss|tw|us|nq"
_LISTED_CODE = re.compile(rf"(?:{_EXCHANGE})[.:]? ?(\d{{4,6}})|(\d{{4,6}})[. ]?(?:{_EXCHANGE})")
_CODE = re.compile(r"[a-z0-9][a-z0-9.\-/:_]{0,39}")
_LONG_CODE = rf"(?:(?:{_EXCHANGE})[.:]?)?\d{{5,}}(?:\.?(?:{_EXCHANGE}))?|\d{{4}}\.(?:hk|tw)|\d[0-9a-z]{{17}}"
_CODE_LABEL = f"[{HAN}a-z]{{0,8}}(?:代码|编码|编号|代号|: ?)"
_CODE_NOTE = re.compile(f"(?:{_CODE_LABEL})?[: ]*({_LONG_CODE})|{_CODE_LABEL}[: ]*({_CODE.pattern})")
_CODE_AT_AN_END = re.compile(f"^({_LONG_CODE})[ :_-]*(?=[{HAN}*]|st)|(?<=[{HAN}ab)])[ :_-]*({_LONG_CODE})$")
_SUBDIVISION = re.compile(f"([{HAN}]{{2,3}}?)[市县](?![场政民])")
# Most names are only a core, and one search tells so.
_HAS_PARTS = re.compile(r"[ -~【〔退]|公司|有限|合伙|会社|集团|" + _BRANCH)


@dataclass(frozen=True, slots=True)
class NameParts:
    """`stem` is the name's letters without its marks, codes, notes, branch and legal form.

    `core` is the stem without its `region` and without 集团, which `group` records.
    """

    stem: str
    core: str
    region: str = ""
    group: bool = False
    legal_form: str = ""
    branch: str = ""
    notes: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1 << 14)
def parts_of(key: str) -> NameParts:
    """Take a name apart. No part is taken that would leave less than a name."""
    if is_plain(key):
        region, core = split_region(stem := letters_of(key))
        return NameParts(stem, core, region)
    name, inner_region, notes, codes = _without_brackets(key)
    if found := _CODE_AT_AN_END.search(name):
        codes.append(code_of(found[1] or found[2]))
        name = name[: found.start()] + name[found.end() :]
    name, marks = split_marks(name)
    name, branch = _split_branch(name)
    legal_form = ""
    if (found := LEGAL_FORM.search(name, 2)) and not name[found.end() :].strip(" .,"):
        name, legal_form = name[: found.start()], letters_of(found[0])
        if legal_form == "公司" and name.endswith("股份"):
            name, legal_form = name[:-2], "股份公司"
    stem = letters_of(name)
    region, core = split_region(letters_of(name.replace(f"({inner_region})", "")) or stem)
    if group := "集团" in core[2:] or (core.startswith("集团") and bool(region)):
        core = core.replace("集团", "")
        if len(core) < 2:
            region, core = "", stem.replace("集团", "") or stem
    region = place_parts(inner_region)[0] or region
    return NameParts(stem, core, region, group, legal_form, branch, tuple(notes), marks, tuple(codes))


def is_plain(key: str) -> bool:
    """True if the name has no part but a region and a core. Much quicker than `parts_of`."""
    return not _HAS_PARTS.search(key)


def is_subsequence(key: str, full: str) -> bool:
    """Whether `full` has every character of `key`, in order, as it has an abbreviation's."""
    rest = iter(full)
    return key[:1] in full and all(character in rest for character in key)  # The first test is for speed.


def place_parts(key: str) -> tuple[str, str]:
    """A place's short name and its administrative suffix, which is empty for any other name."""
    found = _PLACE.fullmatch(key) if key[-1:] in "省市县区盟旗镇乡州道" else None
    return (found[1], found[2]) if found else (key, "")


def is_region(key: str) -> bool:
    """Is this a province, a prefecture or a large country, with or without its suffix?"""
    return key in _regions() or place_parts(key)[0] in _regions()


def split_region(letters: str) -> tuple[str, str]:
    """The narrowest region that a name starts with, without its suffix, and the rest of the name."""
    region, rest = "", letters
    while not (region and is_region(rest)):
        if size := next((size for size in (4, 3, 2) if rest[:size] in _regions()), 0):
            if region and rest[size : size + 1] not in ("市", "省") and len(rest) - size < 4:
                break  # In 江苏长江电子 or 北京中山医院, the second is part of the core.
            end = size + len(_suffix_at(rest, size))
        elif found := _SUBDIVISION.match(rest):
            size, end = found.end(1), found.end()
        else:
            break
        if len(rest) - end < 2 or is_region(rest):
            break
        region, rest = rest[:size], rest[end:]
    return region, rest


def split_marks(key: str) -> tuple[str, tuple[str, ...]]:
    """A stock's name without a market's marks, as in *ST康美, 万科A, 臻鼎-KY and 雏鹰退, and those marks."""
    if found := _DELISTED.fullmatch(key):
        return found[1] or found[2], ("退",)
    marks = []
    if found := _MARK_BEFORE.match(key):
        marks.append(found[1].replace(" ", ""))
        key = key[found.end() :]
    if found := _TAIWAN_MARK.search(key):
        marks.append(found[1])
        key = key[: found.start()]
    if (found := _MARK_AFTER.search(key)) and (mark := found[1] or found[2]):
        marks.append(mark)
        key = key[: found.start()]
    return key, tuple(marks)


def code_of(key: str) -> str:
    """A code without its exchange, so that 600519.SH is sh600519 is 600519. Empty if `key` cannot be one."""
    if found := _LISTED_CODE.fullmatch(key):
        return found[1] or found[2]
    return key if _CODE.fullmatch(key) else ""


def on_other_exchanges(key: str, other: str) -> bool:
    """Whether two texts put the same digits on different exchanges: 000001.SH is not 000001.SZ."""
    own, others = _listings(key), _listings(other)
    return any(own[digits].isdisjoint(others[digits]) for digits in own.keys() & others.keys())


def _listings(text: str) -> dict[str, set[str]]:
    listings: dict[str, set[str]] = {}
    for found in _LISTED_CODE.finditer(text):
        exchange = re.sub("[^a-z]", "", found[0]).replace("ss", "sh")  # Yahoo's name for Shanghai
        listings.setdefault((found[1] or found[2]).lstrip("0"), set()).add(exchange)
    return listings


def _without_brackets(key: str) -> tuple[str, str, list[str], list[str]]:
    """The name, a region in brackets, the notes and the codes. A region and (集团) stay in the name."""
    region = ""
    notes: list[str] = []
    codes: list[str] = []

    def sort(found: re.Match[str]) -> str:
        nonlocal region
        inside = found[1].strip()
        if inside in ("集团", "控股"):
            return inside
        if is_region(inside):
            region = inside
            return f"({inside})"
        coded = [_CODE_NOTE.fullmatch(part.strip()) for part in re.split("[,;/、]", inside)]
        if any(coded):
            codes.extend(code_of(code[1] or code[2]) for code in coded if code)
        elif found.start() and LEGAL_FORM.search(key, found.end()) and len(inside) <= 4:
            region = inside  # A company's name has nothing else in brackets.
            return f"({inside})"
        elif inside:
            notes.append(inside)
        return ""

    name = _BRACKETS.sub(sort, key).strip()
    return (name, region, notes, codes) if any(map(str.isalnum, name)) else (key, "", [], [])


def _split_branch(name: str) -> tuple[str, str]:
    if not (ending := _ENDS_IN_BRANCH.search(name)):
        return name, ""
    if (head := _HEAD_OFFICE.match(name, 0, ending.start())) and not is_region(head[0]):
        return head[0], letters_of(name[head.end() :])
    for start in range(2, ending.start() - 1):
        if any(name[start : start + size] in _regions() for size in (2, 3, 4)):
            return (name, "") if is_region(name[:start]) else (name[:start], letters_of(name[start:]))
    return name, ""


def _suffix_at(letters: str, start: int) -> str:
    found = _PLACE.match(letters)
    return found[2] if found and found.end(1) == start and found[2] not in "区镇乡盟旗" else ""


@functools.cache
def _regions() -> frozenset[str]:
    return frozenset(name for _, names in read_table("regions.tsv") for name in names.split())
