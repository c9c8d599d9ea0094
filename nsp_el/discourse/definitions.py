"""A short name that a document defines, as in 南昌大学（以下简称“南大”）, keeps that meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from nsp_el.names.judge import judge
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity, Match
from nsp_el.text.name_parts import parts_of
from nsp_el.text.normalise import normalise

DEFINED = "defined in the text"  # how such a name is matched

_NOTES = 80  # characters after a name in which its brackets are read
_BRACKETS = re.compile(r"[》”」\"]? ?((?:\([^()]*\) ?)+|,(?:以下|下文)?(?:简称|下称)[^,。;]+)")
_DEFINITION = re.compile(r"(?:简称|下称|下文称|以下称|统称|又称)为?[: ,]*([^();]+)")
_QUOTED = re.compile(r"[“「\"『‘《]([^”」\"』’》]+)")
_ACRONYM = re.compile(r" ?[(（](?:[A-Za-z .'&-]+[,，] ?)?([A-Z]{2,8})[)）]")  # 世界卫生组织（WHO）
_SURE = 0.9  # the least similarity at which a full name passes a candidate on


def notes_after(mention: MentionRecord) -> str:
    """The normalised brackets, or the defining clause, that follow a mention. Or else ""."""
    notes = _BRACKETS.match(normalise(mention.around(0, _NOTES)[1]))
    return notes[1] if notes else ""


def sure_matches(mention: MentionRecord) -> Iterator[Match]:
    """A name passes on only the close matches that it found by itself, so mentions may be in any order."""
    own = (one.match for one in mention.candidates if one.match.how != "short form")
    return (match for match in own if match.similarity >= _SURE)


def add_defined_mentions(record: DocumentRecord) -> None:
    """Add the names that earlier windows defined and used, since the detector sees one window at a time."""
    text, taken = record.document.text, {at for one in record.mentions for at in range(*one.span)}
    for earlier in record.earlier:
        if any(one.match.how == DEFINED for one in earlier.candidates):
            pattern = re.compile(f"(?<![A-Za-z]){re.escape(earlier.name)}(?![A-Za-z])")
            for found in pattern.finditer(text, *record.window):
                if taken.isdisjoint(range(*found.span())):
                    taken.update(range(*found.span()))
                    record.mentions.append(MentionRecord(text, found.span(), type=earlier.type))
    record.mentions.sort(key=lambda mention: mention.span)


def apply_definitions(record: DocumentRecord) -> set[MentionRecord]:
    """Give each defined name the candidates of its full name, and return its mentions.

    A name that is defined twice follows its last definition.
    """
    for mention in record.mentions:
        mention.defines = tuple(name for name in _defined_by(mention) if name != mention.key)
    definers = defaultdict(list)
    for mention in (*record.earlier, *record.mentions):
        for short in mention.defines:
            definers[short].append(mention)
    defined = {mention for mention in record.mentions if mention.key in definers}
    for mention in sorted(defined, key=lambda one: one.span):
        some = definers[mention.key]
        full = max(
            (one for one in some if one.span < mention.span), key=lambda one: one.span, default=some[0]
        )
        if matches := list(sure_matches(full)):
            mention.candidates = [CandidateRecord(replace(one, how=DEFINED), full.key) for one in matches]
        elif not (mention.key.isascii() and mention.name.isupper()):  # 美国疾控中心（CDC） is the KB's CDC
            mention.candidates = [one for one in mention.candidates if _may_be(one.entity, mention, full)]
    return defined


def _defined_by(mention: MentionRecord) -> Iterator[str]:
    for names in _DEFINITION.findall(notes_after(mention)):
        yield from (name.strip() for name in _QUOTED.findall(names) or re.split("[、或,]", names))
    # After a person or a place, as in 李明（CEO） and 日本（GDP）, capitals are seldom a name.
    if mention.type not in ("Person", "Location") and (found := _ACRONYM.match(mention.around(0, _NOTES)[1])):
        yield normalise(found[1])


def _may_be(entity: Entity, short: MentionRecord, full: MentionRecord) -> bool:
    """The KB may know the thing by its short name alone. A longer one must suit the text's."""
    names = [key for key in map(normalise, (entity.name, *entity.aliases)) if len(key) > len(short.key)]
    names = [name for name in names if parts_of(name).stem != short.key]
    # 招商银行 could abbreviate 招远市农村商业银行, but a name of its own would start with a word of it.
    pairs = [(*sorted((name, full.key), key=len), entity.type) for name in names if name[:2] in full.key]
    return not names or any(judge().log_odds((one, other, kind) for one, other, kind in pairs) > 0)
