"""The people whom a document has named in full, and what it has said of them, from window to window."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.records.results import Span
from nsp_el.text.introductions import stated_job
from nsp_el.text.normalise import normalise, simplify
from nsp_el.text.person_names import (
    NameForm,
    form_of,
    is_surname_form,
    jobs_called,
    sex_by_name,
    sex_of,
    split_name,
    titles_at,
    untitled_forms,
)

_MOST_PEOPLE = 1024  # who are remembered, so that memory stays flat
_MOST_JOBS = 32  # of one person
_PERSON = list(DUEL_TYPES).index("Person")
_PERSON_TYPE = re.compile("person|people|human|^per$|人物|人名|角色|^人$", re.IGNORECASE)
# 他 or 她 as the subject of one of the next clauses most often means the person just named.
_PRONOUN = re.compile(r"[^“”「」：\n他她]{0,30}[，。,]([他她])(?!们)")
_SENTENCE_END = re.compile("[。！？!?\n]")


@dataclass(slots=True, eq=False)
class Person:
    """Someone with the normalised full `name`.

    `mentions` are those by full name in this window, after the last one before it. `places` are the spans
    where any name surely means them, likewise. `count` is how often the document has named them so far.
    """

    name: str
    mentions: list[MentionRecord] = field(default_factory=list)
    places: list[Span] = field(default_factory=list)
    count: int = 0
    jobs: set[str] = field(default_factory=set)  # as the text states them, or the KB describes them
    sentences: list[str] = field(default_factory=list)  # the first that name them, which often introduce them
    sex: float = 0.0  # above zero for a man, and further from zero with more evidence
    # How often each other name seemed to mean them.
    called: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def note_title(self, title: str) -> None:
        """Take in a title that is surely theirs, as in 周建国主任 or 建国叔."""
        self.sex += 2 * sex_of(title)
        if jobs_called(title):
            self.note_job(title)

    def note_job(self, job: str) -> None:
        if job and len(self.jobs) < _MOST_JOBS:
            self.jobs.add(job)


class Cast:
    """The `people` of one document by their full names. `uses` counts each other name's mentions so far."""

    def __init__(self) -> None:
        self.people: dict[str, Person] = {}
        self.uses: Counter[str] = Counter()
        self.by_form: dict[str, list[Person]] = {}
        self.by_surname: dict[str, list[Person]] = {}

    def add_people(self, record: DocumentRecord) -> None:
        """Move on to the window of `record`, whose mentions must have their types and candidates."""
        for person in self.people.values():
            person.mentions, person.places = person.mentions[-1:], person.places[-1:]
        named = list(filter(_is_full_name, record.mentions))
        names = {mention.key for mention in named} | self.people.keys()
        forms = {form for name in names for form in untitled_forms(name)}
        listed = {mention.key for mention in named if _is_listed(mention)}
        for mention in named:
            # 满仓 is shaped like a full name, and so are the detector's slips, such as 周建 and 周建国说.
            key = mention.key
            is_slip = key[:-1] in listed or any(name[:-1] == key for name in listed)
            is_form = not forms.isdisjoint({key, key[:-1], key[:2]})
            if key in listed or "·" in key or not (is_slip or is_form):
                self._add(mention)
        self.people = dict(list(self.people.items())[-_MOST_PEOPLE:])
        self.by_form, self.by_surname = defaultdict(list), defaultdict(list)
        for person in self.people.values():
            for form in untitled_forms(person.name):
                self.by_form[form].append(person)
            if parts := split_name(person.name):
                self.by_surname[parts[0]].append(person)

    def bearers(self, key: str) -> dict[Person, NameForm]:
        """The people of whom a normalised name could be another name, each with its form."""
        starts = [key[:size] for size in range(1, len(key) + 1)]
        people = (
            one
            for start in starts
            for index in (self.by_form, self.by_surname)
            for one in index.get(start, ())
        )
        return {person: form for person in people if (form := form_of(key, person.name))}

    def _add(self, mention: MentionRecord) -> None:
        key = mention.key
        person = self.people.pop(key) if key in self.people else Person(key, sex=sex_by_name(key))
        self.people[key] = person  # the last to be forgotten
        person.mentions.append(mention)
        person.places.append(mention.span)
        person.count += 1
        before, after = map(simplify, mention.around(40, 40))
        person.note_job(stated_job(mention.text, mention.span))
        person.note_title(next((title for title in titles_at(after, 0) if len(title) > 1), ""))
        if pronoun := _PRONOUN.match(after):
            person.sex += 0.5 if pronoun[1] == "他" else -1.0  # 他 is the commoner, and so says less
        if len(person.sentences) < _MOST_JOBS:
            person.sentences.append(f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}")
        if len(entities := exact_entities(mention)) == 1 and person.count == 1:
            facts = " ".join(value for _, value in entities[0].facts)
            person.note_job(normalise(f"{entities[0].description} {facts}"[:200]))


def exact_entities(mention: MentionRecord) -> list[Entity]:
    """The entities that have the mention's very name, in the KB or in the user's labels."""
    return [one.entity for one in mention.candidates if one.match.similarity == 1 and not one.short_for]


def person_probability(mention: MentionRecord) -> float:
    """The model's probability that a mention names a person. A model that knows no types says a half."""
    return 0.5 if mention.types is None else float(mention.types[_PERSON])


def is_person(entity: Entity) -> bool:
    """Whether an entity's type says that it is a person."""
    return bool(_PERSON_TYPE.search(entity.type))


def _is_listed(mention: MentionRecord) -> bool:
    return any(normalise(entity.name) == mention.key for entity in exact_entities(mention))


def _is_full_name(mention: MentionRecord) -> bool:
    key = mention.key
    if not untitled_forms(key) or (is_surname_form(key) and not _is_listed(mention)):
        return False
    entities = exact_entities(mention)
    if entities and all(map(is_person, entities)):
        return True
    return mention.type == "Person" or person_probability(mention) >= 0.5
