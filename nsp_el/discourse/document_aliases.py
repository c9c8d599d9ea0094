"""Aliases that hold within one document, because it defines a name, gives its code, or has it in full."""

import re
from dataclasses import replace

from nsp_el.discourse.definitions import apply_definitions, notes_after, sure_matches
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.judge import judge
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Match
from nsp_el.text.name_parts import is_region, is_subsequence, parts_of, place_parts
from nsp_el.text.normalise import normalise

_CODE = re.compile(r"(?<![\d.])(\d{5,6}|\d{4}(?=\.(?:hk|tw)))(?![\d年万亿元人%]|\.\d)")
# 乔丹 for 迈克尔·乔丹 is no doubt at all. The others are less and less sure.
_WORD, _CORE, _CLIPPED, _CONTRACTED = 1.0, 0.96, 0.9, 0.86
# The judge's log-odds below which a piece of a name is another thing, as 清华大学 is beside its press. It is
# low, as the judge expects two names from anywhere, and these are in one text.
_ANOTHER_THING = -3.0
_PLACES = ("Location", "Natural&Geography")


def add_document_aliases(record: DocumentRecord, kb: KnowledgeBase) -> None:
    """Give each short name the candidates of the full name that it stands for in this document.

    Every mention must have its own candidates and its type already.
    """
    full_names: dict[str, MentionRecord] = {}
    for mention in record.mentions:
        _add_coded(mention, notes_after(mention), kb)
    defined = apply_definitions(record)
    for mention in (*record.earlier, *record.mentions):
        if any(sure_matches(mention)):
            full_names.setdefault(mention.key, mention)
    matches = {full: list(sure_matches(full_name)) for full, full_name in full_names.items()}
    longer: dict[str, list[str]] = {}
    for mention in record.mentions:
        key = mention.key
        if key not in longer:
            longer[key] = [
                full for full in full_names if len(full) > len(key) > 1 and is_subsequence(key, full)
            ]
        for full in () if mention in defined else longer[key]:
            similarity = _alias_similarity(mention, full_names[full])
            for match in matches[full] if similarity else ():
                inherited = replace(match, similarity=min(similarity, match.similarity), how="short form")
                _add_candidate(mention, inherited).short_for = full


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
    if key in full and (2 * len(key) < len(core) or judge().log_odds([(key, full, "")])[0] < _ANOTHER_THING):
        return 0.0  # 中共 is not 中共中央政治局
    if core.startswith(key) or (
        full.startswith(key) and (is_company or len(key) > len(parts_of(full).region) + 1)
    ):
        return _CLIPPED
    starts_well = (
        key[0] in (full[0], core[0]) and key not in full and not set(key) <= set(parts_of(full).region)
    )
    return _CONTRACTED if starts_well and not is_known and mention.type not in _PLACES else 0.0
