"""The clues to which person another name means: the title, nearness, and who speaks."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from nsp_el.discourse.cast import Person
from nsp_el.records.document import MentionRecord
from nsp_el.records.results import Span
from nsp_el.text.introductions import job_word
from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import simplify
from nsp_el.text.person_names import (
    FAMILIAR,
    FOREIGN,
    GIVEN,
    TITLED,
    NameForm,
    age_of,
    jobs_called,
    sex_of,
    words,
)

_FAR = 20_000  # characters, beyond which all distances are alike
_PARAGRAPH = 200  # characters of one in which a speaker is looked for
_SENIOR = re.compile("长|书记|主任|主席|总|教授|老板|掌柜|经理|将|政委")
_INDEFINITE = re.compile(r"(?:(?<![这那])[位个名]|[男女]子|[市村居]民)$")  # 一位王先生
_DUBBING = re.compile("(?:[叫称喊唤]呼?[他她]|[他她]叫)(?:[作做为]|一声)?[“「]?$")  # 大家都叫他张工
_SAME_CLAUSE = re.compile(r"[\w、]*")
_OPEN_QUOTE = re.compile("[“「][^”」]*$")
_SUBJECT_AFTER = "\n”」。！？，,"


def clues(mention: MentionRecord, person: Person, form: NameForm, places: Sequence[Span]) -> dict[str, float]:
    """What speaks for or against the `person`, who is surely named at the sorted `places`."""
    found = {form.kind: 1.0, **_title_clues(person, form), **_place_clues(mention, places)}
    if form.kind in (TITLED, FAMILIAR):  # anyone of the surname may be meant
        found |= _stranger_clues(mention, person)
        found["surname_distance"] = found["distance"]
        found["surname_seldom_named"] = 1 / person.count
    return found | (_speech_clues(mention, places) if form.kind != GIVEN else {})


def _title_clues(person: Person, form: NameForm) -> dict[str, float]:
    sex, is_senior = math.tanh(person.sex / 1.5), any(map(_SENIOR.search, person.jobs))
    age = age_of(form.title) * math.tanh(person.age + is_senior / 2)
    found = {"age_fits": max(0.0, age), "age_differs": max(0.0, -age)}
    if jobs := jobs_called(form.title):
        holds = _holds(person, jobs)
        nearby = sum(any(job in one for job in jobs) for one in person.sentences)
        return found | {
            "job_fits": holds,
            "job_nearby": (not holds) * min(1.0, nearby / math.sqrt(1 + len(person.sentences))),
            "office_differs": bool(person.jobs) and not holds and len(jobs) == 1,
            "no_deputy": holds and form.title[0] == "副" and not _holds(person, {form.title}),
        }
    if form.title == "老" or (form.kind == FOREIGN and not form.title):
        found["blunt_to_a_woman"] = max(0.0, -sex)
    fit = sex * sex_of(form.title)
    return found | {
        "sex_fits": max(0.0, fit),
        "sex_differs": max(0.0, -fit),
        "wife": form.kind == TITLED and form.title in words("wife"),
    }


def _holds(person: Person, jobs: frozenset[str] | set[str]) -> bool:
    return any(job in held for job in jobs for held in person.jobs)


def _stranger_clues(mention: MentionRecord, person: Person) -> dict[str, float]:
    """Someone new is introduced, as in 一位王先生, 司机老刘 and 传达室的老刘."""
    before = simplify(mention.around(8, 0)[0])
    job = job_word(before)
    tags = (
        [lexicon().tag(word) for word in lexicon().cut(before[:-1])[0][-2:]] if before.endswith("的") else []
    )
    return {
        "introduced": bool(_INDEFINITE.search(before) or (job and not _holds(person, {job}))),
        "from_a_workplace": bool(tags) and tags[-1][:1] in ("n", "j", "") and "v" not in tags,
    }


def _place_clues(mention: MentionRecord, places: Sequence[Span]) -> dict[str, float]:
    (start, end), text = mention.span, mention.text
    index = bisect_left(places, mention.span)
    behind = start - places[index - 1][1] if index else _FAR
    ahead = places[index][0] - end if index < len(places) else _FAR
    before = text[start - behind : start] if behind < 100 else "\n"
    after = text[end : end + ahead] if ahead < 100 else "\n"
    return {
        "distance": math.log1p(min(behind, 2 * ahead, _FAR) / 100),
        "not_yet_named": not index,
        "dubbed": behind < _PARAGRAPH and bool(_DUBBING.search(simplify(mention.around(6, 0)[0]))),
        "same_clause": any(map(_SAME_CLAUSE.fullmatch, (before, after))),
    }


def _speech_clues(mention: MentionRecord, places: Sequence[Span]) -> dict[str, float]:
    """A name in speech is not the speaker's own. It is often that of whoever spoke before, or answers."""
    text, start = mention.text, mention.span[0]
    if not _is_spoken(text, start):
        return {}
    found = {}
    for first, last in places[
        slice(*(bisect_left(places, (start + at,)) for at in (-_PARAGRAPH, _PARAGRAPH)))
    ]:
        if (not first or text[first - 1] in _SUBJECT_AFTER or text[first - 1].isspace()) and not _is_spoken(
            text, first
        ):
            between = text[last:start] if first < start else text[start:first]
            breaks = len(re.findall(r"\n\s*", between))
            if breaks < 2:
                found["speaks_next_to_it" if breaks else "speaker"] = 1.0
    return found


def _is_spoken(text: str, offset: int) -> bool:
    return bool(_OPEN_QUOTE.search(text[max(0, offset - _PARAGRAPH) : offset].rpartition("\n")[2]))
