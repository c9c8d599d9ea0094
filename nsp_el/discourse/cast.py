"""The people whom a document has named in full, and what it has said of them, from window to window."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.records.results import Span
from nsp_el.text.introductions import stated_job
from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import normalise, simplify
from nsp_el.text.person_names import (
    NameForm,
    age_of,
    form_of,
    is_surname_form,
    is_title,
    jobs_called,
    sex_by_name,
    sex_of,
    split_name,
    title_after,
    untitled_forms,
    words,
)

_MOST_PEOPLE = 1024  # who are remembered, so that memory stays flat
_MOST_NOTES = 32  # jobs or sentences of one person
_PERSON = list(DUEL_TYPES).index("Person")
_PERSON_TYPE = re.compile("person|people|human|character|^per$|人物|人名|角色|^人$", re.IGNORECASE)
# 他 or 她 as the subject of one of the next clauses most often means the person just named.
_PRONOUN = re.compile(r"[^“”「」：\n他她]{0,30}[，。,]([他她])(?!们)")
_SENTENCE_END = re.compile("[。！？!?\n]")
_WORD_TAGS = ("u", "p", "c", "r", "d", "v", "y")  # jieba's, for the words that may follow a name
_FREQUENT = 20_000  # uses in jieba's corpus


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
    age: float = 0.0  # above zero for the old, likewise
    # How often each other name seemed to mean them.
    called: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def note_context(self, mention: MentionRecord) -> None:
        """Take in what stands around a mention that is surely theirs, as in 女儿兰草 or 建国书记."""
        before, after = map(simplify, mention.around(40, 40))
        self.note_job(stated_job(mention.text, mention.span))
        self.note_title(title_after(after))
        for word in (before[-size:] for size in (1, 2, 3)):
            self.sex += (word in words("said of a man")) - (word in words("said of a woman"))
            self.age += age_of(word)
        if pronoun := _PRONOUN.match(after):
            self.sex += 0.5 if pronoun[1] == "他" else -1.0  # 他 is the commoner, and so says less
        if len(self.sentences) < _MOST_NOTES:
            self.sentences.append(f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}")

    def note_title(self, title: str) -> None:
        """Take in a title that is surely theirs."""
        self.sex += 2 * sex_of(title)
        self.age += age_of(title)
        if jobs_called(title):
            self.note_job(title)

    def note_job(self, job: str) -> None:
        if job and len(self.jobs) < _MOST_NOTES:
            self.jobs.add(job)


class Cast:
    """The `people` of one document by their full names. `uses` counts each other name's recent mentions."""

    def __init__(self) -> None:
        self.people: dict[str, Person] = {}
        self.uses: dict[str, float] = defaultdict(float)
        self.slips: set[str] = set()  # of the detector, in this window
        self.by_form: dict[str, list[Person]] = {}
        self.by_surname: dict[str, list[Person]] = {}

    def add_people(self, record: DocumentRecord) -> None:
        """Move on to the window of `record`, whose mentions must have their types and candidates."""
        for person in self.people.values():
            person.mentions, person.places = person.mentions[-1:], person.places[-1:]
        named = list(filter(_is_full_name, record.mentions))
        counts = Counter(mention.key for mention in named)
        counts.update({name: person.count for name, person in self.people.items()})
        named = [mention for mention in named if not _is_cut_short(mention, counts)]
        earlier = [person.mentions[-1] for person in self.people.values()]
        listed = {mention.key for mention in (*named, *earlier) if exact_entities(mention)}
        forms: Counter[str] = Counter()
        for name, count in counts.items():
            forms.update(dict.fromkeys(untitled_forms(name), count))
        # 满仓 is shaped like a full name, and so are the detector's slips, such as 陆海正.
        self.slips = slips = {name for name in counts.keys() - listed if _is_slip(name, counts, forms)}
        dropped = slips | {form for name in counts.keys() - slips for form in untitled_forms(name)}
        self.people = {name: person for name, person in self.people.items() if name not in dropped}
        for mention in named:
            if mention.key not in dropped:
                self.add_mention(mention)
        self.people = dict(list(self.people.items())[-_MOST_PEOPLE:])
        self.by_form, self.by_surname = defaultdict(list), defaultdict(list)
        for person in self.people.values():
            for form in untitled_forms(person.name):
                self.by_form[form].append(person)
            if parts := split_name(person.name):
                self.by_surname[parts[0]].append(person)

    def add_mention(self, mention: MentionRecord) -> None:
        """Count a mention by full name."""
        if mention.key not in self.people:
            person = self.people[mention.key] = Person(mention.key, sex=sex_by_name(mention.key))
            if len(entities := exact_entities(mention)) == 1:
                facts = " ".join(value for _, value in entities[0].facts)
                person.note_job(normalise(f"{entities[0].description} {facts}"[:200]).strip())
        person = self.people[mention.key]
        person.mentions.append(mention)
        person.note_context(mention)
        self.add_place(person, mention.span)

    def add_place(self, person: Person, span: Span) -> None:
        """Count a span that surely means the `person`, who is now the last to be forgotten."""
        self.people[person.name] = self.people.pop(person.name)
        person.places.append(span)
        person.places.sort()
        person.count += 1

    def bearers(self, key: str) -> dict[Person, NameForm]:
        """The people of whom a normalised name could be another name, each with its form."""
        starts = [key[:size] for size in range(1, len(key) + 1)]
        indexes = (self.by_form, self.by_surname)
        people = (one for start in starts for index in indexes for one in index.get(start, ()))
        return {person: form for person in people if (form := form_of(key, person.name))}


def exact_entities(mention: MentionRecord) -> list[Entity]:
    """The entities that have the mention's very name, in the KB or in the user's labels."""
    return [one.entity for one in mention.candidates if one.match.similarity == 1 and not one.short_for]


def person_probability(mention: MentionRecord) -> float:
    """The model's probability that a mention names a person. A model that knows no types says a half."""
    return 0.5 if mention.types is None else float(mention.types[_PERSON])


def is_person(entity: Entity) -> bool:
    """Whether an entity's type says that it is a person."""
    return bool(_PERSON_TYPE.search(entity.type))


def _is_full_name(mention: MentionRecord) -> bool:
    key, entities = mention.key, exact_entities(mention)
    is_listed = any(normalise(entity.name) == key for entity in entities)
    if not untitled_forms(key) or (is_surname_form(key) and not is_listed):
        return False
    if entities and all(map(is_person, entities)) and (len(key) > 2 or mention.plain_chance < 0.5):
        return True  # unless it is a word here, as 温暖 may be
    return mention.type == "Person" or person_probability(mention) >= 0.5


def _is_cut_short(mention: MentionRecord, counts: Counter[str]) -> bool:
    """Whether the next character makes a name that the document has more often, as 国 may after 周建."""
    longer = mention.key + simplify(mention.around(0, 1)[1])
    return counts[longer] > counts[mention.key] and not exact_entities(mention)


def _is_slip(name: str, counts: Counter[str], forms: Counter[str]) -> bool:
    """Whether the detector seems to have taken in a word beside a name, as in 陆海正 and 向建国.

    `counts` has the mentions of each full name, and `forms` those of the people who bear each other name.
    """

    def is_commoner(part: str) -> bool:
        return counts[part] > 2 * counts[name] or forms[part] > 2 * counts[name]

    if not split_name(name):
        return name[:-1] in counts and _is_frequent_word(name[-1])
    if len(name) == 3 and _is_frequent_word(name[0]) and is_commoner(name[1:]):
        return True
    return (_is_frequent_word(name[-1]) or is_title(name[-1])) and is_commoner(name[:-1])


def _is_frequent_word(character: str) -> bool:
    return lexicon().frequency(character) >= _FREQUENT and lexicon().tag(character).startswith(_WORD_TAGS)
