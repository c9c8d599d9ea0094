"""Aliases that hold within one document, because it defines a name, gives its code, or has it in full."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Match
from nsp_el.retrieval.words import head_of, parts_of_names
from nsp_el.text.name_parts import is_region, parts_of, place_parts
from nsp_el.text.normalise import normalise

_NOTES = 80  # characters after a name in which its brackets are read
_BRACKETS = re.compile(r"[》”」\"]? ?((?:\([^()]*\) ?)+)")
_DEFINITION = re.compile(r"(?:简称|下称|下文称|以下称|统称|又称)为?[: ,]*([^();]+)")
_QUOTED = re.compile(r"[“「\"『‘《]([^”」\"』’》]+)")
_CODE = re.compile(r"(?<![\d.])(\d{5,6}|\d{4}(?=\.(?:hk|tw)))(?![\d年万亿元人%]|\.\d)")
_SURE = 0.9  # the least similarity at which a full name passes a candidate on to its aliases
# 乔丹 for 迈克尔·乔丹 is no doubt at all. The others are less and less sure.
_WORD, _CORE, _CLIPPED, _CONTRACTED = 1.0, 0.96, 0.9, 0.86
_DROPPED_HEADS = ("", "银行", "大学", "集团", "公司")
_PLACES = ("Location", "Natural&Geography")


def add_document_aliases(record: DocumentRecord, kb: KnowledgeBase) -> None:
    """Give each short name the candidates of the full name that it stands for in this document.

    Every mention must have its own candidates and its type already.
    """
    full_names: dict[str, MentionRecord] = {}
    defined: dict[str, str] = {}
    for mention in (*record.earlier, *record.mentions):
        notes = _BRACKETS.match(normalise(mention.around(0, _NOTES)[1]))
        if notes and mention.span[0] >= record.window[0]:
            _add_coded(mention, notes[1], kb)
        if any(_sure_matches(mention)):
            full_names.setdefault(mention.key, mention)
        for short in _defined_in(notes[1] if notes else ""):
            defined.setdefault(short, mention.key)
    matches = {full: list(_sure_matches(full_name)) for full, full_name in full_names.items()}
    longer: dict[str, list[str]] = {}
    for mention in record.mentions:
        key = mention.key
        if key not in longer:
            longer[key] = [
                full for full in full_names if len(full) > len(key) > 1 and _is_subsequence(key, full)
            ]
        found = [(one, _alias_similarity(mention, full_names[one]), "short form") for one in longer[key]]
        if defined.get(key, key) != key:
            found = [(defined[key], 1.0, "defined in the text")] if defined[key] in full_names else found
            _drop_other_companies(mention, defined[key], matches.get(defined[key], ()))
        for full, similarity, how in found:
            for match in matches[full] if similarity else ():
                inherited = replace(match, similarity=min(similarity, match.similarity), how=how)
                _add_candidate(mention, inherited).short_for = full


def _drop_other_companies(mention: MentionRecord, full: str, matches: Sequence[Match]) -> None:
    """A short name that the text defines by one legal name does not mean an entity that has another."""
    if "有限" in parts_of(full).legal_form:
        meant = {match.entity.id for match in matches}
        mention.candidates = [
            one
            for one in mention.candidates
            if one.entity.id in meant
            or not any("有限" in name.legal_form for name in parts_of_names(one.entity))
        ]


def _sure_matches(mention: MentionRecord) -> Iterator[Match]:
    """A name passes on only the close matches that it found by itself, so mentions may be in any order."""
    own = (one.match for one in mention.candidates if one.match.how != "short form")
    return (match for match in own if match.similarity >= _SURE)


def _add_candidate(mention: MentionRecord, match: Match) -> CandidateRecord:
    """The mention's candidate for this entity, which is added if need be, with the better of two matches."""
    for candidate in mention.candidates:
        if candidate.entity.id == match.entity.id:
            candidate.match = max(candidate.match, match, key=lambda one: one.similarity)
            return candidate
    mention.candidates.append(CandidateRecord(match))
    return mention.candidates[-1]


def _add_coded(mention: MentionRecord, notes: str, kb: KnowledgeBase) -> None:
    """An id may be a mere row number, so the entity's names must share something with the mention too."""
    for code in _CODE.findall(notes):
        for entity in kb.names.coded(code, written=notes):
            letters = set(normalise("".join((entity.name, *entity.aliases))))
            if len(letters & set(parts_of(mention.key).stem)) >= 2:
                _add_candidate(mention, Match(entity, 1.0, entity.name, "code")).coded = True
    for candidate in mention.candidates:
        candidate.coded |= any(code in candidate.entity.description for code in _CODE.findall(notes))


def _defined_in(notes: str) -> Iterator[str]:
    for names in _DEFINITION.findall(notes):
        yield from (name.strip() for name in _QUOTED.findall(names) or re.split("[、或,]", names))


def _is_subsequence(key: str, full: str) -> bool:
    """Are its characters those of `full`, in order?"""
    rest = iter(full)
    return key[0] in full and all(char in rest for char in key)


def _alias_similarity(mention: MentionRecord, full_name: MentionRecord) -> float:
    """How sure it is that one name is short for the other, or 0. A place or a trade is not: 中国, 银行."""
    key, full = mention.key, full_name.key
    if key in full.replace(" ", "·").split("·"):
        return _WORD
    if full_name.type in _PLACES:
        return _CORE if key == place_parts(full)[0] else 0.0
    is_known = any(one.match.similarity == 1 and not one.short_for for one in mention.candidates)
    is_company = mention.type in ("Organization", "Brand") and mention.name_chance > 0.5  # as 阿里 may be
    if key.isascii() or ((is_region(key) or key == parts_of(full).region) and not is_company):
        return 0.0
    if full_name.type == "Person":
        return _CLIPPED if full.endswith(key) and not is_known else 0.0
    core = parts_of(full).core
    if key == core:
        return _CORE
    if is_known and (mention.type in _PLACES or mention.name_chance < 0.5):
        return 0.0
    if key in full and (2 * len(key) < len(core) or head_of(key) or head_of(core) not in _DROPPED_HEADS):
        return 0.0  # 中共 is not 中共中央政治局, nor 清华大学 its press
    if core.startswith(key) or (
        full.startswith(key) and (is_company or len(key) > len(parts_of(full).region) + 1)
    ):
        return _CLIPPED
    starts_well = (
        key[0] in (full[0], core[0]) and key not in full and not set(key) <= set(parts_of(full).region)
    )
    return _CONTRACTED if starts_well and not is_known and mention.type not in _PLACES else 0.0
