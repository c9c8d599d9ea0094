"""The clues to which person another name means: the title, nearness, and who speaks."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from nsp_el.discourse.cast import Person
from nsp_el.records.document import MentionRecord
from nsp_el.records.results import Span
from nsp_el.text.introductions import job_word
from nsp_el.text.normalise import simplify
from nsp_el.text.person_names import FAMILIAR, TITLED, NameForm, jobs_called, sex_of, words

_FAR = 5000  # characters, beyond which all distances are alike
_SENIOR = re.compile("长|书记|主任|主席|总|教授|老板|掌柜|经理|将|政委")
_STRANGER = re.compile(r"(?:[位个名]|\w的)$")  # 一位王先生, 传达室的老刘
_SAME_SENTENCE = re.compile("[^。！？!?；：“”「」\n]*")
# What stands between a speaker's name and a name in their speech, when the speaker comes first or last.
_SPEAKER_FIRST = re.compile("[^。！？\n：“”「」]{0,24}(?:：|。?[“「]|：[“「])[^：\n”」]{0,50}")
_SPEAKER_LAST = re.compile("[^“”「」\n]{0,60}[”」]")


def clues(mention: MentionRecord, person: Person, form: NameForm, places: Sequence[Span]) -> dict[str, float]:
    """What speaks for or against the `person`, who is surely named at the sorted `places`."""
    found = {form.kind: 1.0, **_title_clues(person, form), **_place_clues(mention, places)}
    if form.kind in (TITLED, FAMILIAR):
        before = simplify(mention.around(8, 0)[0])
        job = job_word(before)
        found["stranger"] = bool(_STRANGER.search(before) or (job and not _holds(person, {job})))
        found["surname_distance"] = found["distance"]
        found["surname_not_yet_named"] = found["not_yet_named"]
    return found


def _title_clues(person: Person, form: NameForm) -> dict[str, float]:
    sex, is_senior = math.tanh(person.sex / 1.5), any(map(_SENIOR.search, person.jobs))
    if form.kind == FAMILIAR:
        age = {"老": 1, "小": -1}.get(form.title, 0)
        return {"age_fits_job": age * is_senior, "old_and_a_woman": max(0, age) * max(0.0, -sex)}
    if jobs := jobs_called(form.title):
        holds = _holds(person, jobs)
        return {
            "job_fits": holds,
            "job_differs": bool(person.jobs) and not holds,
            "job_nearby": not holds and any(job in one for job in jobs for one in person.sentences),
        }
    fit = sex * sex_of(form.title)
    return {
        "sex_fits": max(0.0, fit),
        "sex_differs": max(0.0, -fit),
        "wife": form.title in words("wife"),
        "polite_to_a_senior": bool(form.title) and is_senior,
    }


def _holds(person: Person, jobs: frozenset[str] | set[str]) -> bool:
    return any(job in held for job in jobs for held in person.jobs)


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
        "same_sentence": any(map(_SAME_SENTENCE.fullmatch, (before, after))),
        "speaker": bool(_SPEAKER_FIRST.fullmatch(before) or _SPEAKER_LAST.fullmatch(after)),
    }
