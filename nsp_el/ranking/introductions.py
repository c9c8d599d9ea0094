"""Compare the words that introduce a name, as in 牙医李娜 and 来自大连的陈静, with each of its candidates.

The one pass blends the mentions of a name that it reads together, so it cannot tell these apart by itself.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from nsp_el.ranking.clauses import compare_clauses
from nsp_el.ranking.descriptions import Describer
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.text.introductions import (
    are_apart,
    home_in,
    job_word,
    leading_country,
    stated_country,
    stated_home,
    stated_job,
)
from nsp_el.text.normalise import HAN, normalise
from nsp_el.text.person_names import words

_CARRIED = 600  # characters for which an introduction holds for the name's next mentions
# A name with this many mentions in so many characters before it is no stranger's, whatever job it now has.
_FAMILIAR_MENTIONS, _FAMILIAR_CHARACTERS = 8, 20_000
_ATTRIBUTE = re.compile(r"[\w、]{2,}$")
_CLAUSE = 24  # characters that are read before a name
_ANOTHER = re.compile("(?:另(?:外的?)?一[位个名]|也叫|同名的)$")
_PAIRS = re.compile(f"(?=([{HAN}]{{2}}))")
_CLAUSES = re.compile(r"\W+|[兼和及]")
_RECORD = 400  # characters of an entity's words that are read
# Cosines of a stated job with a description. In news that names the starter KB's people, a job below the
# second is nearly always a namesake's.
_SAME_JOB, _OTHER_JOB = 0.36, 0.24


@dataclass(frozen=True, slots=True)
class Introduction:
    """What the text states at the offset `start`: a `job`, a `home`, and the `words` before the name.

    `is_new` says that it may be of someone whom the text has not named before.
    """

    start: int
    job: str
    home: str
    words: str
    is_new: bool


def compare_introductions(record: DocumentRecord, describer: Describer) -> None:
    """Set each candidate's `introduced` and `contradicted`. They must have their vectors."""
    found = dict(_introductions(record))
    jobs = {one: (one.candidates[0].entity.name, said.job) for one, said in found.items() if said.job}
    vectors = dict(zip(jobs, describer.gloss_vectors(list(jobs.values())), strict=True))
    repeats = Counter(mention.key for mention in (*record.earlier, *record.mentions))
    for mention, said in found.items():
        for candidate in mention.candidates:
            described = _words_of(candidate.entity)
            cosine = float((vectors[mention] * candidate.gloss_vector).sum()) if said.job else 0.0
            shared = _shared_pairs(f"{said.words} {said.job} {said.home}", described)
            if repeats[mention.key] > 1:  # or the one pass has weighed all this already
                candidate.introduced = cosine + min(3, shared) / 6
            if said.is_new:
                home = home_in(described) or leading_country(normalise(candidate.entity.description))
                is_elsewhere = said.home not in described and are_apart(said.home, home)
                candidate.contradicted = max(is_elsewhere, _other_job(said, cosine, described))
    compare_clauses(record, jobs, describer)


def _introductions(record: DocumentRecord) -> Iterator[tuple[MentionRecord, Introduction]]:
    """Each mention that has candidates, with its own introduction or else that of the one before it."""
    last: dict[str, Introduction] = {}
    for mention in filter(lambda one: one.candidates, record.mentions):
        text, span = mention.text, mention.span
        before = normalise(mention.around(_CLAUSE, 0)[0].replace("\n", "。"))
        before = before.rpartition(mention.key or " ")[2]
        job, home = (stated_job(text, span), stated_home(text, span)) if _is_person(mention) else ("", "")
        found = _ATTRIBUTE.search(before) if job or len(mention.candidates) > 1 else None
        home = home or stated_country(text, span)
        is_new = bool(job or home) and _is_new(mention, before, job or home)
        own = Introduction(span[0], job, home, found[0] if found else "", is_new)
        if own.job or own.home or any(_shared_pairs(own.words, one.gloss) for one in mention.candidates):
            last[mention.key] = own
        elif mention.key in last and span[0] - last[mention.key].start < _CARRIED:
            own = last[mention.key]
        if own.job or own.home or own.words:
            yield mention, own


def _is_new(mention: MentionRecord, before: str, stated: str) -> bool:
    """保安刘翔 may bring in a second man of the name, but 刘翔是他的老师 says more of the first."""
    start = mention.span[0]
    earlier = mention.text.count(mention.name, max(0, start - _FAMILIAR_CHARACTERS), start)
    brings_in = stated[-2:] in before or bool(_ANOTHER.search(before))
    return not earlier or (brings_in and earlier < _FAMILIAR_MENTIONS)


def _is_person(mention: MentionRecord) -> bool:
    return mention.type == "Person" or any(one.entity.type == "Person" for one in mention.candidates)


def _other_job(said: Introduction, cosine: float, described: str) -> float:
    """From 0 to 2, and 1 where a stranger is likely. An entity whose words tell no job contradicts none."""
    job = job_word(said.job)
    if not job or job in described or job in words("side job") or _shared_pairs(said.words, described) > 1:
        return 0.0
    if not any(map(job_word, _CLAUSES.split(described))):
        return 0.0
    return min(2.0, max(0.0, (_SAME_JOB - cosine) / (_SAME_JOB - _OTHER_JOB)))


def _words_of(entity: Entity) -> str:
    facts = " ".join(f"{name}:{value}" for name, value in entity.facts)
    return normalise(f"{entity.description} {facts[:_RECORD]} {entity.summary[:_RECORD]}")


def _shared_pairs(text: str, other: str) -> int:
    return len(set(_PAIRS.findall(text)) & set(_PAIRS.findall(other)))
