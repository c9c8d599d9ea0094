"""Find the spans that name a document's people, where the detector missed them or cut them wrongly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nsp_el.discourse.cast import Cast, exact_entities, person_probability
from nsp_el.discourse.other_names import LIKELY_PERSON, is_cut_out, people_named
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.text.normalise import simplify
from nsp_el.text.person_names import (
    TITLED,
    is_full_name,
    is_surname_form,
    is_title,
    split_name,
    titles_at,
    untitled_forms,
)

_LONGEST_FORM = 16


def drop_titles(record: DocumentRecord) -> None:
    """End each unknown full name before a title that the detector took in, as in 德米特里·沃尔科夫伯爵."""
    for index, mention in enumerate(record.mentions):
        key, (start, _) = mention.key, mention.span
        if mention.type == "Person" and len(key) == len(mention.name) and not exact_entities(mention):
            ends = [at for at in range(3, len(key) - 1) if is_title(key[at:]) and is_full_name(key[:at])]
            if ends and not is_surname_form(key):
                record.mentions[index] = replace(mention, span=(start, start + ends[0]))


def propose_names(record: DocumentRecord, cast: Cast) -> list[MentionRecord]:
    """A new mention for each span of the window that is spelt like any name of one of the `cast`."""
    text, (offset, stop) = record.document.text, record.window
    window = simplify(text[offset:stop]) if cast.people else ""
    firsts = {name[0] for name in (*cast.people, *cast.by_form)}
    spans = {
        (offset + start, offset + end)
        for start, character in enumerate(window)
        if character in firsts and not character.isascii()
        for end in _ends(window, start, cast)
    }
    return [MentionRecord(text, span) for span in sorted(spans - {one.span for one in record.mentions})]


def add_names(record: DocumentRecord, proposed: Sequence[MentionRecord], cast: Cast) -> None:
    """Add those of the `proposed` mentions, which the model has typed, that name a person.

    One takes the place of a mention inside it, as 老周 does of 周, but yields to a longer name, as 建国 does
    to 王建国 and 建国路. A full name that the detector missed here, or cut wrongly, is added too.
    """
    owners = {offset: mention for mention in record.mentions for offset in range(*mention.span)}
    for mention in sorted(proposed, key=lambda one: one.span[0] - one.span[1]):
        overlapped = {owners[offset] for offset in range(*mention.span) if offset in owners}
        if not all(_gives_way(other, mention, cast) for other in overlapped):
            continue
        if pieces := [one for one in overlapped if one.type == "Person" and one.span[0] == mention.span[0]]:
            mention.types = max(mention, *pieces, key=person_probability).types
        if person := cast.people.get(mention.key):
            if len(mention.key) < 3 and (mention.name_chance < LIKELY_PERSON or not is_cut_out(mention)):
                continue  # 高兴 and 陆海 are words, or pieces of words, too
            known = person.mentions[-1]
            mention.type, mention.type_chance = known.type, known.type_chance
            mention.candidates = [CandidateRecord(one.match, one.short_for) for one in known.candidates]
            cast.add_mention(mention)
        elif not people_named(mention, cast):
            continue
        for other in overlapped:
            record.mentions.remove(other)
            for offset in range(*other.span):
                del owners[offset]
        owners |= dict.fromkeys(range(*mention.span), mention)
        record.mentions.append(mention)
    record.mentions.sort(key=lambda mention: mention.span)


def _ends(window: str, start: int, cast: Cast) -> Iterator[int]:
    for end in range(start + 1, min(len(window), start + _LONGEST_FORM) + 1):
        if window[start:end] in cast.by_form or window[start:end] in cast.people:
            yield end
        if window[start:end] in cast.by_surname:
            yield from (end + len(title) for title in titles_at(window, end))


def _gives_way(detected: MentionRecord, proposed: MentionRecord, cast: Cast) -> bool:
    (start, end), (own_start, own_end) = detected.span, proposed.span
    if (person := cast.people.get(detected.key)) and detected in person.mentions:
        return False
    if len(detected.key) > 1 and exact_entities(detected):
        return False
    if own_start <= start and end <= own_end:
        return True
    if start != own_start:
        return False
    # What follows a name is no part of it: 周建国说, 满仓哥.
    is_too_long = detected.key in cast.slips or (
        detected.type == "Person" and _is_overgrown(detected, proposed)
    )
    return is_too_long or any(
        form.kind != TITLED and form.title for form in cast.bearers(detected.key).values()
    )


def _is_overgrown(detected: MentionRecord, proposed: MentionRecord) -> bool:
    """No Chinese name goes on after a surname and two characters."""
    return len(proposed.key) == 3 and bool(split_name(proposed.key)) and not untitled_forms(detected.key)
