"""The forms of a person's name: 周建国 may be 建国, 老周 or 周主任, and 约翰·卡特 may be 卡特.

Every argument is a key, as `normalise` gives it.
"""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass

from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import HAN, read_table

# The kinds of form: a given name, a word of a foreign name, a surname with a title, a surname after
# 老, 小, 大 or 阿, and a pet name made of a given name's last character, as 小芳, 芳芳 and 芳姐 are.
GIVEN, FOREIGN, TITLED, FAMILIAR, PET = "given", "foreign", "titled", "familiar", "pet"

_CHINESE = re.compile(f"[{HAN}]{{2,4}}")
_FOREIGN_WORD = re.compile(r"[^· ]{2,}")
_UNDOTTED = re.compile(f"[{HAN}]{{3,6}}")
_LONGEST_TITLE = 5
_PET_PATTERNS = ("小{0}", "阿{0}", "{0}{0}", "{0}儿", "{0}子")
_PET_TITLES = ("哥", "哥哥", "姐", "姐姐", "妹", "妹妹", "叔", "姨", "爷", "少")
_MODIFIERS = "副老大小二三四五六七八九"  # before a title, as in 副局长, 老书记 and 三叔


@dataclass(frozen=True, slots=True)
class NameForm:
    """One way to read a name as short for a full one. `title` is what is added to it, such as 局长 or 老."""

    kind: str
    title: str = ""


@functools.lru_cache(maxsize=1 << 12)
def split_name(key: str) -> tuple[str, str] | None:
    """A Chinese full name's surname and given name, or None if `key` is not shaped like one."""
    if _CHINESE.fullmatch(key) and not (len(key) > 2 and key[:2] in words("Japanese surname")):
        for size in (2, 1):
            if key[:size] in words("surname") and 1 <= len(key) - size <= 2:
                return key[:size], key[size:]
    return None


def is_full_name(key: str) -> bool:
    """Whether `key` is shaped like a full name, Chinese or foreign, and not like 王局长 or 老王.

    Many ordinary words have that shape too, so ask this only of what is known to name a person.
    """
    return bool(_foreign_words(key) or split_name(key)) and not is_surname_form(key)


def is_surname_form(key: str) -> bool:
    """Whether `key` is a surname with a title or a prefix, and so could mean anyone of that surname."""
    if key[:1] in words("prefix") and key[1:] in words("surname"):
        return True
    return any(key[:size] in words("surname") and is_title(key[size:]) for size in (1, 2))


def form_of(key: str, full_name: str) -> NameForm | None:
    """How `key` could be another name of the person called `full_name`, or None if it could not."""
    if form := untitled_forms(full_name).get(key):
        return form
    if "某" in key:  # 李某 is someone whose name the text withholds
        return None
    surname = (split_name(full_name) or ("",))[0]
    if surname and key != full_name and key.startswith(surname) and is_title(key[len(surname) :]):
        return NameForm(TITLED, key[len(surname) :])
    for part, form in untitled_forms(full_name).items():
        if form.kind in (GIVEN, FOREIGN) and key.startswith(part) and is_title(key[len(part) :]):
            return NameForm(form.kind, key[len(part) :])
    return None


@functools.lru_cache(maxsize=1 << 12)
def untitled_forms(full_name: str) -> dict[str, NameForm]:
    """Every other name that `full_name` gives without a title after it. Do not change the result."""
    if foreign := _foreign_words(full_name):
        # A Russian is politely called by the first two of three.
        patronymic = ["·".join(foreign[:2])] if len(foreign) > 2 else []
        return dict.fromkeys(foreign + patronymic, NameForm(FOREIGN))
    if not (parts := split_name(full_name)):
        return dict.fromkeys(_japanese_words(full_name), NameForm(FOREIGN))
    surname, given = parts
    forms = {pattern.format(given[-1]): NameForm(PET) for pattern in _PET_PATTERNS}
    forms |= {given[-1] + title: NameForm(PET, title) for title in _PET_TITLES}
    forms |= {prefix + surname: NameForm(FAMILIAR, prefix) for prefix in words("prefix")}
    if len(surname) > 1:  # 欧阳 is a name by itself, as 王 is not
        forms[surname] = NameForm(FAMILIAR)
    if len(given) > 1:
        forms[given] = NameForm(GIVEN)
    forms.pop(full_name, None)
    return forms


def is_title(word: str) -> bool:
    """Whether `word` can follow a surname, as 局长, 副局长, 总 and 女士 can."""
    return _plain_title(word) in _titles() or bool(jobs_called(word))


def titles_at(text: str, offset: int) -> list[str]:
    """The titles that start at `offset` of a normalised `text`, longest first."""
    found = (text[offset : offset + size] for size in range(min(_LONGEST_TITLE, len(text) - offset), 0, -1))
    return list(filter(is_title, found))


def title_after(following: str) -> str:
    """The title that the text `following` a name starts with, or "". 总 there is mostly the word "always"."""
    return next(
        (title for title in titles_at(following, 0) if len(title) > 1 or title in "哥姐叔婶嫂姨兄"), ""
    )


def jobs_called(title: str) -> frozenset[str]:
    """The jobs whose holders are called by `title`: a 教师 or 教授 is 老师. Empty if it tells no job."""
    title = _plain_title(title)
    if title in _titles() or title in words("no job"):
        return _jobs_by_title().get(title, frozenset())
    shortest = 2 if title.endswith("长") else 3
    is_job = title in words("trade") or (
        len(title) >= shortest and title[-1] in "长师员官" and lexicon().tag(title) == "n"
    )
    return frozenset([title] if is_job else [])


def sex_of(title: str) -> int:
    """1 for a man's title, -1 for a woman's, and 0 for any other."""
    title = _plain_title(title)
    return (title in words("man")) - (title in words("woman") or title in words("wife"))


def age_of(title: str) -> int:
    """1 for a title of the old, -1 for one of the young, and 0 for any other."""
    title = _plain_title(title)
    return (title in words("old")) - (title in words("young"))


def sex_by_name(full_name: str) -> int:
    """1 if the given name looks like a man's, -1 if like a woman's, and 0 if it does not tell."""
    parts = split_name(full_name)
    given = set(parts[1] if parts else full_name.partition("·")[0])
    return -1 if given & words("in women's names") else int(bool(given & words("in men's names")))


@functools.cache
def words(heading: str) -> frozenset[str]:
    """The words under one heading of people.tsv."""
    rows = (row for name, row in read_table("people.tsv") if name == heading)
    return frozenset(word for row in rows for word in row.split()) - {"|"}


def _foreign_words(key: str) -> list[str]:
    """The words of a name in several parts, without its initials."""
    return _FOREIGN_WORD.findall(key) if "·" in key or (" " in key and key.isascii()) else []


def _japanese_words(key: str) -> list[str]:
    """Each way to part a name such as 长谷川由美子, which has no dot, into a surname and a given name."""
    if not _UNDOTTED.fullmatch(key):
        return []
    sizes = [size for size in (2, 3) if 0 < len(key) - size <= 3]
    if any(is_title(key[size:]) for size in sizes if len(key) - size > 1):
        return []
    listed = [size for size in sizes if key[:size] in words("Japanese surname")]
    likely = [size for size in sizes if key[size - 1] in words("Japanese ending") and not split_name(key[:2])]
    return [part for size in listed or likely for part in (key[:size], key[size:]) if len(part) > 1]


def _plain_title(word: str) -> str:
    """A title without its modifier. 大队 and 小工 are other words, so a job of one character takes none."""
    rest = word[1:]
    if word in _titles() or not rest or word[0] not in _MODIFIERS:
        return word
    is_kin = any(rest in words(heading) for heading in ("man", "woman", "wife")) and rest not in "君郎公氏"
    return rest if len(rest) > 1 or is_kin or word == "副总" else word


@functools.cache
def _titles() -> frozenset[str]:
    return frozenset(_jobs_by_title()).union(*map(words, ("man", "woman", "wife", "anyone")))


@functools.cache
def _jobs_by_title() -> dict[str, frozenset[str]]:
    jobs = defaultdict(frozenset, {title: frozenset([title]) for title in words("office")})
    for heading, row in read_table("people.tsv"):
        if heading == "job":
            for title in row.partition("|")[0].split():
                jobs[title] |= {job for job in row.split() if len(job) > 1}
    return dict(jobs)
