"""Tell which mentions are other names of a document's people, as 建国, 老周 and 周主任 are of 周建国."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

from nsp_el.discourse.cast import Cast, Person, exact_entities, is_person, person_probability
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import normalise, simplify
from nsp_el.text.person_names import (
    FAMILIAR,
    FOREIGN,
    GIVEN,
    PET,
    TITLED,
    NameForm,
    title_after,
)

# The model's probability of a person that a form needs, if it could also be something else.
LIKELY_PERSON = 0.3
_COMMON = 200  # uses in jieba's corpus, which tags many such words as names: 文明, 光明
_FUNCTION_TAGS = ("p", "c", "d", "r", "v")  # as of the surnames 向, 于, 和 and 来
_EVERYDAY = 2000  # likewise: 老师 and 小区 name no one, whoever has the surname 师 or 区
_CLAUSE_START = re.compile(r"(?:^|\W)$")
# What follows someone who is spoken to, or speaks, or acts, and seldom follows a word such as 向前.
_AFTER_A_NAME = re.compile("[，！？,!?…啊呀说问道笑听想看就也又却还才已正便把从对给不没]")


@dataclass(frozen=True, slots=True, eq=False)
class OtherName:
    """A `mention` that is another name of one of the `people`, or of no one in view.

    `is_alias` says that the KB lists the name for each of them.
    """

    mention: MentionRecord
    people: dict[Person, NameForm]
    is_alias: bool = False


def take_other_names(record: DocumentRecord, cast: Cast) -> list[OtherName]:
    """The mentions whose meaning the document decides. They lose the candidates that they had."""
    references = list(filter(None, (_other_name(mention, cast) for mention in record.mentions)))
    for reference in references:
        reference.mention.candidates = []
    return references


def _other_name(mention: MentionRecord, cast: Cast) -> OtherName | None:
    entities = exact_entities(mention)
    if mention.key in cast.people or not (people := people_named(mention, cast)):
        return None
    ids = {entity.id for entity in entities}
    listed = {
        person: form
        for person, form in people.items()
        if any(entity.id in ids for entity in exact_entities(person.mentions[-1]))
    }
    if len(entities) > len(listed) and person_probability(mention) < LIKELY_PERSON:
        return None  # the KB has something else of this name
    if listed:
        return OtherName(mention, listed, is_alias=True)
    if any(is_person(entity) or not entity.type for entity in entities):
        # The KB's own name or alias wins, except that 卡特 is the 约翰·卡特 whom the text has introduced.
        people = {one: form for one, form in people.items() if _is_introduced_first(mention, one, form)}
    return OtherName(mention, people) if people else None


def _is_introduced_first(mention: MentionRecord, person: Person, form: NameForm) -> bool:
    """A news story that has 特朗普 before it names 伊万卡·特朗普 does not mean her by it."""
    start = person.mentions[0].span[0]
    before = normalise(mention.text[max(0, start - 2000) : start]).replace(person.name, "")
    return form.kind == FOREIGN and start < mention.span[0] and mention.key not in before


def people_named(mention: MentionRecord, cast: Cast) -> dict[Person, NameForm]:
    """Those of whom the mention could be another name, if it names a person here at all."""
    people, is_likely = {}, person_probability(mention) >= LIKELY_PERSON
    for person, form in cast.bearers(mention.key).items():
        if form.kind in (FAMILIAR, PET) and lexicon().frequency(mention.key) >= _EVERYDAY:
            continue
        if is_likely or not _could_be_words(mention, form):
            is_bare = form.kind in (GIVEN, FOREIGN) and not form.title
            people[person] = (
                replace(form, title=title_after(simplify(mention.around(0, 5)[1]))) if is_bare else form
            )
    return people


def _could_be_words(mention: MentionRecord, form: NameForm) -> bool:
    """Whether there is another way to read the span, as in 小米, 高总价 and 由于老师."""
    key, (before, after) = mention.key, map(simplify, mention.around(1, 1))
    frequency, starts_clause = lexicon().frequency(key), _CLAUSE_START.search(before)
    is_subject = starts_clause and _AFTER_A_NAME.match(after)
    if form.kind == PET:
        return True
    if form.kind == TITLED and (len(form.title) == 1 or lexicon().tag(key[0]) in _FUNCTION_TAGS):
        return bool(frequency) or not is_subject
    may_be_subject = starts_clause and frequency < _EVERYDAY / 2 and is_cut_out(mention)
    if (is_subject or may_be_subject) and (form.kind == GIVEN or form.title in ("老", "小")):
        return False
    is_name = lexicon().tag(key).startswith("nr") and (form.kind == FOREIGN or frequency < _COMMON)
    return (frequency >= _COMMON / 4 and not is_name) or not is_cut_out(mention)


def is_cut_out(mention: MentionRecord) -> bool:
    """Whether no word of the dictionary crosses an end of the mention."""
    before, after = map(simplify, mention.around(6, 6))
    pieces, inside_guesses = lexicon().cut(before + mention.key + after)
    cuts = {0, *accumulate(map(len, pieces)), *inside_guesses}
    return cuts.issuperset((len(before), len(before) + len(mention.key)))
