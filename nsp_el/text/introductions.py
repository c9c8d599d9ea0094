"""What a sentence states about a person as it names them: a job, and a home.

A `text` is as it was written, and a `span` is the name's place in it. The results are normalised.
"""

import functools
import re

from nsp_el.text.lexicon import lexicon
from nsp_el.text.name_parts import place_parts
from nsp_el.text.normalise import HAN, normalise, read_table
from nsp_el.text.person_names import words

_REACH = 32  # characters that are read on each side of the name
_CLAUSE_BEFORE = re.compile(r"[\w·]*$")
# The clauses that follow a name and may describe it: 是一名牙医, or (女,32岁,牙医).
_PREDICATE = re.compile(
    r",?(?:[现原曾时]|目前|如今|现在|以前|原来|本来)?[也就还则]?"
    r"(?:是|系|作为|(?:在\w{2,12}?)?(?:担任|出任|任|当上?[了过])|在\w{2,12}?[当做])"
    r"(?:一?[名位个])?([\w·]+)"
)
_APPOSITION = re.compile(
    r"[,(](?:(?:[男女]|\w族|(?:今年|现年)?\d+岁|\w{2,8}人),)*(?:一[名位个])?(\w+)[,.。;)]"
)
_TELLING = re.compile("(?:告诉|告知|通知|提醒|问)$")  # in 告诉记者王菲到了, the job is the hearer's
_SURE_ENDINGS, _NOUN_ENDINGS = "员师", "长家手医工匠官商"
_LONGEST_JOB = 5
# jieba's tags for the words that cannot be part of a job's description, such as 了, 和, 他 and 对.
_FUNCTION_TAGS = ("u", "p", "c", "r", "d", "t", "m", "q", "f", "y")
_FREQUENT = 1000  # uses in jieba's corpus. It gives those tags to rare nouns too, such as 诊所.
_DIVISIONS = f"[{HAN}]{{2,12}}?"
_HOME_BEFORE = re.compile(
    f"(?:来自|家住|住在|家在|老家在|出生[于在]|生于|祖籍|籍贯)({_DIVISIONS})的\\w{{0,8}}$"
    f"|([{HAN}]{{2,12}}?)的?(?:人|籍\\w{{0,6}}|市民|村民|居民|小伙|姑娘|男子|女子|老人)$"
)
_HOME_AFTER = re.compile(
    r"(?:^|[,(;。 ])(?:来自|家住|住在|家在|现居|老家[在是]?|出生[于在地]|生于|祖籍|籍贯|国籍)[: ]?(\w{2,12})"
    r"|(?:^是|[,(;。 ])(?:是|系)?(\w{2,12}?)人氏?(?=[,.。;) ]|$)"
)
_OWN_GOVERNMENTS = ("香港", "澳门", "台湾")
_SETTLEMENT = re.compile(f"[{HAN}]{{2,}}[县镇乡村]")


def stated_job(text: str, span: tuple[int, int]) -> str:
    """The job that stands before the name or is said of it, with its workplace: 县委办主任. Or else ""."""
    before, after = _sides(text, span)
    clause = found[0] if (found := _CLAUSE_BEFORE.search(before)) else ""
    if (job := job_word(clause)) and not _TELLING.search(clause.removesuffix(job)):
        return _noun_phrase(clause)
    if (found := _PREDICATE.match(after)) and job_word(found[1]):
        return found[1]
    if (found := _APPOSITION.match(after)) and job_word(found[1]) and _noun_phrase(found[1]) == found[1]:
        return found[1]
    return ""


def job_word(phrase: str) -> str:
    """The job that a normalised `phrase` ends with, as 牙医 in 社区诊所的牙医. Or else ""."""
    endings = [phrase[-size:] for size in range(min(_LONGEST_JOB, len(phrase)), 1, -1)]
    for ending in endings:
        if ending in words("no job"):
            return ""
        if ending in words("job") or ending in words("office") or ending in words("trade"):
            return ending
        if ending[-1] in _SURE_ENDINGS + _NOUN_ENDINGS and lexicon().tag(ending) == "n":
            return ending
    # The dictionary lacks many jobs that are a word and a suffix, such as 快递员.
    if len(phrase) > 2 and phrase[-1] in _SURE_ENDINGS and lexicon().frequency(phrase[-3:-1]):
        return phrase[-3:]
    return ""


def stated_home(text: str, span: tuple[int, int]) -> str:
    """Where the person is said to live or to be from: 杭州 in 家住杭州的李娜 or 李娜是杭州人. Or else ""."""
    before, after = _sides(text, span)
    found = _HOME_BEFORE.search(before)
    return (_place(found[1] or found[2]) if found else "") or _home_after(after.partition("。")[0])


def stated_country(text: str, span: tuple[int, int]) -> str:
    """The country that is said of any name, as 韩国 in 韩国的三星推出新机 and 英国厨师约翰. Or else "".

    Not in 进入韩国的三星 or 韩国的三星用户, where it is said of something else.
    """
    before, after = _sides(text, span)
    clause = found[0] if (found := _CLAUSE_BEFORE.search(before)) else ""
    if not (country := leading_country(clause)):
        return ""
    rest, next_word = clause.removeprefix(country), lexicon().cut(after[:6] or " ")[0][0]
    is_head = not lexicon().tag(next_word).startswith(("n", "vn", "uj"))
    return country if (rest == "的" and is_head) or (rest == job_word(rest) not in ("", "大使")) else ""


def leading_country(key: str) -> str:
    """The country that a normalised phrase starts with, as 英国 in 英国物理学家. Or else ""."""
    found = _region_pattern().match(key)
    return found[0] if found and countries_in(found[0]) == [found[0]] else ""


def countries_in(key: str) -> list[str]:
    """The country of each region that a normalised text names. 香港, 澳门 and 台湾 count apart."""
    lines = map(_enclosing, regions_in(key))
    return [next((one for one in line if one in _OWN_GOVERNMENTS), line[-1]) for line in lines]


def home_in(description: str) -> str:
    """The home that a description of a person gives, as 湖北武汉 in 网球运动员，湖北武汉人. Or else ""."""
    return _home_after(" " + re.sub(r"(?<=[\d年月日])(?=出?生于)", ",", normalise(description)))


def regions_in(key: str) -> list[str]:
    """The countries, provinces and prefectures that a normalised text names, without their suffixes."""
    return _region_pattern().findall(key.replace("中华人民共和国", "中国"))


def are_apart(place: str, other: str) -> bool:
    """Whether two normalised phrases name different places. 杭州 is apart from 宁波, but not from 浙江.

    False if either names no known region, unless both name a county or a village and share no name.
    """
    own, others = _narrowest(place), _narrowest(other)
    if own and others:
        return not any(a in _enclosing(b) or b in _enclosing(a) for a in own for b in others)
    if _SETTLEMENT.fullmatch(place) and _SETTLEMENT.fullmatch(other) and place[-1] == other[-1]:
        return place[-3:] != other[-3:]
    return False


def _sides(text: str, span: tuple[int, int]) -> tuple[str, str]:
    """The rest of the name's line on each side. A line break would otherwise be normalised to a space."""
    start, end = span
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    name = text[start:end] or "\n"  # what lies beyond another mention is said of that one
    before, after = before.rpartition(name)[2], after.partition(name)[0]
    return normalise(before.rpartition("\n")[2]), normalise(after.partition("\n")[0])


def _noun_phrase(clause: str) -> str:
    """The end of a clause, from its last verb or function word. 的 stays, as does the 办 of 县委办."""
    job = job_word(clause)
    kept: list[str] = []
    for word in reversed(lexicon().cut(clause.removesuffix(job))[0]):
        tag = lexicon().tag(word)
        # A verb directly before the job often describes it, as in 装修工人.
        is_verb = tag == "v" and (len(word) == 1 or bool(kept))
        is_frequent = lexicon().frequency(word) >= _FREQUENT
        if is_frequent and word not in ("的", "办") and (is_verb or tag.startswith(_FUNCTION_TAGS)):
            break
        kept.insert(0, word)
    return "".join(kept).lstrip("的") + job


def _home_after(after: str) -> str:
    places = (_place(found[1] or found[2]) for found in _HOME_AFTER.finditer(after))
    return next(filter(None, places), "")


def _place(phrase: str) -> str:
    """The part of a phrase that names a place, or ""."""
    if regions := list(_region_pattern().finditer(phrase)):
        rest = phrase[regions[0].start() :]
        if place_parts(rest)[1] or _SETTLEMENT.fullmatch(rest):
            return rest
        return phrase[regions[0].start() : regions[-1].end()] if len(phrase) - regions[-1].end() < 4 else ""
    return phrase if _SETTLEMENT.fullmatch(phrase) and len(phrase) <= 6 else ""


def _narrowest(phrase: str) -> set[str]:
    regions = set(regions_in(phrase))
    return regions - {above for region in regions for above in _enclosing(region)[1:]}


def _enclosing(region: str) -> tuple[str, ...]:
    """The region itself, and those that it lies in."""
    return _regions()[region]


@functools.cache
def _regions() -> dict[str, tuple[str, ...]]:
    regions: dict[str, tuple[str, ...]] = {}
    for _, row in read_table("regions.tsv"):
        province = row.split()[0]
        for name in row.split():
            # A row starts with its province, except that Hong Kong, Macao and Taiwan share one.
            province = name if name in ("澳门", "台湾") else province
            regions[name] = (name, "中国") if name == province else (name, province, "中国")
    for name in (name for _, row in read_table("countries.tsv") for name in row.split()):
        regions[name] = (name,)
    return regions


@functools.cache
def _region_pattern() -> re.Pattern[str]:
    return re.compile("|".join(sorted(_regions(), key=len, reverse=True)))
