"""Find the other names of a document's people, such as 建国, 老周 and 周主任, and tell them from words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from nsp_el.discourse.cast import Cast, Person, exact_entities, is_person, person_probability
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import normalise, simplify
from nsp_el.text.person_names import FOREIGN, PET, TITLED, NameForm, titles_at

# The model's probability of a person that a form needs, if it could also be something else.
_LIKELY_PERSON = 0.3
_COMMON = 200  # uses in jieba's corpus, which tags many such words as names: 文明, 光明
_FUNCTION_TAGS = ("p", "c", "d", "r", "v")  # as of the surnames 向, 于, 和 and 来
_LONGEST_FORM = 8


@dataclass(frozen=True, slots=True, eq=False)
class OtherName:
    """A `mention` that is another name of one of the `people`, or of no one in view.

    `is_alias` says that the KB lists the name for each of them.
    """

    mention: MentionRecord
    people: dict[Person, NameForm]
    is_alias: bool = False


def propose_other_names(record: DocumentRecord, cast: Cast) -> list[MentionRecord]:
    """A new mention for each span of the window that is spelt like another name of one of the `cast`."""
    text, (offset, stop) = record.document.text, record.window
    window = simplify(text[offset:stop]) if cast.people else ""
    firsts = {name[0] for name in (*cast.by_form, *cast.by_surname)}
    spans = {
        (offset + start, offset + end)
        for start, character in enumerate(window)
        if character in firsts and not character.isascii()
        for end in _ends(window, start, cast)
    }
    return [MentionRecord(text, span) for span in sorted(spans - {one.span for one in record.mentions})]


def add_other_names(record: DocumentRecord, proposed: Sequence[MentionRecord], cast: Cast) -> None:
    """Add those of the `proposed` mentions, which the model has typed, that name a person.

    One takes the place of a mention inside it, as 老周 does of 周, but yields to a longer name, as 建国 does
    to 王建国 and 建国路.
    """
    owners = {offset: mention for mention in record.mentions for offset in range(*mention.span)}
    for mention in sorted(proposed, key=lambda one: one.span[0] - one.span[1]):
        overlapped = {owners[offset] for offset in range(*mention.span) if offset in owners}
        if all(_gives_way(other, mention, cast) for other in overlapped) and _people_named(mention, cast):
            for other in overlapped:
                record.mentions.remove(other)
                for offset in range(*other.span):
                    del owners[offset]
            owners |= dict.fromkeys(range(*mention.span), mention)
            record.mentions.append(mention)
    record.mentions.sort(key=lambda mention: mention.span)


def take_references(record: DocumentRecord, cast: Cast) -> list[OtherName]:
    """The mentions whose meaning the document decides. They lose the candidates that they had."""
    references = list(filter(None, (_reference(mention, cast) for mention in record.mentions)))
    for reference in references:
        reference.mention.candidates = []
    return references


def _ends(window: str, start: int, cast: Cast) -> Iterator[int]:
    for end in range(start + 1, min(len(window), start + _LONGEST_FORM) + 1):
        if window[start:end] in cast.by_form:
            yield end
        if window[start:end] in cast.by_surname:
            yield from (end + len(title) for title in titles_at(window, end))


def _gives_way(detected: MentionRecord, proposed: MentionRecord, cast: Cast) -> bool:
    (start, end), (own_start, own_end) = detected.span, proposed.span
    if detected.key in cast.people or (len(detected.key) > 1 and exact_entities(detected)):
        return False
    if own_start <= start and end <= own_end:
        return True
    # A title is no part of a given name, or of a foreign one: 满仓哥.
    return start == own_start and any(form.kind != TITLED for form in cast.bearers(detected.key).values())


def _reference(mention: MentionRecord, cast: Cast) -> OtherName | None:
    entities = exact_entities(mention)
    if not (people := _people_named(mention, cast)):
        return None
    ids = {entity.id for entity in entities}
    listed = {
        person: form
        for person, form in people.items()
        if any(entity.id in ids for entity in exact_entities(person.mentions[-1]))
    }
    if len(entities) > len(listed) and person_probability(mention) < _LIKELY_PERSON:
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


def _people_named(mention: MentionRecord, cast: Cast) -> dict[Person, NameForm]:
    """Those of whom the mention could be another name, if it names a person here at all."""
    people = cast.bearers(mention.key)
    if people and person_probability(mention) < _LIKELY_PERSON:
        return {person: form for person, form in people.items() if not _could_be_words(mention, form)}
    return people


def _could_be_words(mention: MentionRecord, form: NameForm) -> bool:
    """Whether there is another way to read the span, as in 小米, 高总价 and 由于老师."""
    key, words = mention.key, lexicon()
    if form.kind == PET or (form.kind == TITLED and len(form.title) == 1):
        return True
    if form.kind == TITLED and words.tag(key[0]) in _FUNCTION_TAGS:
        return True
    is_name = words.tag(key).startswith("nr") and (form.kind == FOREIGN or words.frequency(key) < _COMMON)
    if words.frequency(key) >= _COMMON / 4 and not is_name:
        return True
    before, after = map(simplify, mention.around(6, 6))
    pieces, inside_guesses = words.cut(before + key + after)
    cuts = {0, *accumulate(map(len, pieces)), *inside_guesses}
    return not cuts.issuperset((len(before), len(before) + len(key)))
