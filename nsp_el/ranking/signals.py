"""The signals that take more than a line. Each gives a value for each candidate, and zero is no opinion."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from nsp_el.duel_types import DUEL_TYPES, OTHER
from nsp_el.ranking.descriptions import CHANCE_AGREEMENT
from nsp_el.records.document import MentionRecord
from nsp_el.text.lexicon import lexicon
from nsp_el.text.normalise import HAN, normalise

_PROBABLY = 0.86  # the similarity below which a match is a guess
_NEARBY = 64  # characters on each side in which a description's words are looked for
_REACH = 64  # characters of a description that count, or a long one would always win
_FACTS = 400  # characters of an entity's facts that count
_NAMED_BEFORE, _NAMED_AFTER = 1000, 100
_PHRASES = re.compile(f"(?=([{HAN}]{{2}}))|([a-z]{{4,}}|\\d{{2,}})")
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile("[。;!?]")
_EMPTY_CHARACTERS = set("的是一在了和有")
_PROPER_TAGS = ("nr", "ns", "nt", "nz", "j")  # jieba's
_PERSON = np.isin(list(DUEL_TYPES), ["Person"])
_BODIES = np.isin(list(DUEL_TYPES), ["Organization", "Brand", "Location", "Natural&Geography"])
_PROPER_SHARE = 0.3  # Those types have a fifth of the probability when nothing is known.
_OTHER = list(DUEL_TYPES).index(OTHER)


def vector(mention: MentionRecord) -> Any:
    return _cosines([one.gloss_vector for one in mention.candidates], mention.direction)


def context(mention: MentionRecord) -> Any:
    return _cosines([one.gloss_vector for one in mention.candidates], mention.context)


def masked(mention: MentionRecord) -> Any:
    return _cosines([one.gloss_vector for one in mention.candidates], mention.masked)


def defined(mention: MentionRecord) -> Any:
    """Only where the text has the KB's own spelling, since another would lower the cosine by itself."""
    cosines = _cosines([one.name_vector for one in mention.candidates], mention.direction)
    same = [
        bool(one.gloss) and normalise(one.match.name or one.entity.name) == mention.key
        for one in mention.candidates
    ]
    return (cosines - mention.usual_definition_cosine) * same


def examples(mention: MentionRecord) -> Any:
    """A candidate with no example stands at the mean of those that have one."""
    likeness = np.array(
        [
            _cosines(one.example_vectors, mention.direction).mean() if one.example_vectors else np.nan
            for one in mention.candidates
        ]
    )
    has_any = not np.isnan(likeness).all()
    return np.nan_to_num(likeness - np.nanmean(likeness)) if has_any else np.zeros(len(likeness))


def types(mention: MentionRecord) -> Any:
    """A model that cannot tell types takes them to agree."""
    count = len(mention.candidates)
    agreement = (
        np.full(count, 0.5)
        if mention.types is None
        else _cosines([one.types for one in mention.candidates], mention.types)
    )
    return np.log((agreement + 0.01) / CHANCE_AGREEMENT)


def proper(mention: MentionRecord) -> Any:
    """A person's name is left out, as it is so often another person's too."""
    return mention.name_chance * _chances(mention, _BODIES)


def common(mention: MentionRecord) -> Any:
    """The dictionary's having it as a common word counts as much again."""
    if mention.plain_chance < 0.01:
        return np.zeros(len(mention.candidates))
    is_word = lexicon().frequency(mention.key) and not lexicon().tag(mention.key).startswith(_PROPER_TAGS)
    return mention.plain_chance * (1 + bool(is_word)) * _chances(mention, _BODIES | _PERSON)


def blank(mention: MentionRecord) -> Any:
    """With no description a name gets the benefit of the doubt, but not a common word for a proper name."""
    is_proper = _chances(mention, _BODIES | _PERSON) > _PROPER_SHARE * _chances(mention, slice(None))
    is_bare = is_proper & [not one.gloss for one in mention.candidates]  # not even a parent to judge it by
    is_word = is_bare.any() and lexicon().frequency(mention.key) > 0
    return np.array([one.is_blank for one in mention.candidates]) * (
        1 - mention.plain_chance * is_word * is_bare
    )


def person(mention: MentionRecord) -> Any:
    return (0.0 if mention.types is None else mention.types[_PERSON].sum()) * _chances(mention, _PERSON)


def ordinary(mention: MentionRecord) -> list[float]:
    chance = 0.0 if mention.types is None else mention.types[_OTHER]
    return [one.margin * chance for one in mention.candidates]


def overlap(mention: MentionRecord) -> Any:
    """The words of an entity's facts count too, if it has a description besides."""
    nearby = _phrases(_nearby(mention, _NEARBY))
    facts = [normalise(" ".join(value for _, value in one.facts)[:_FACTS]) for one in mention.entities]
    return np.log1p(
        [
            len(nearby & (own := _phrases(one.gloss[:_REACH])))
            + min(1.0, len(nearby & _phrases(more) - own) / 2)
            for one, more in zip(mention.candidates, facts, strict=True)
        ]
    )


def characters(mention: MentionRecord) -> list[float]:
    nearby = set(_HAN.findall(_nearby(mention, _NEARBY // 2))) - set(mention.key) - _EMPTY_CHARACTERS
    glosses = [one.gloss[: _REACH // 2] for one in mention.candidates]
    return [len(nearby.intersection(gloss)) / math.sqrt(4 + len(gloss)) for gloss in glosses]


def popularity(mention: MentionRecord) -> Any:
    """A ratio to the most popular, so that the KB may count in any unit."""
    counts = np.array([max(0.0, entity.popularity) for entity in mention.entities])
    ratio = counts / counts.max() if counts.any() else np.ones(len(counts))
    return np.log((ratio + 0.01) / 1.01)


def named(mention: MentionRecord) -> list[bool]:
    key = mention.key
    longer = [
        [other for other in map(normalise, (entity.name, *entity.aliases)) if len(other) > len(key)]
        for entity in mention.entities
    ]
    nearby = normalise(mention.name.join(mention.around(_NAMED_BEFORE, _NAMED_AFTER))) if any(longer) else ""
    return [
        bool(one.short_for) or any(other in nearby for other in keys)
        for one, keys in zip(mention.candidates, longer, strict=True)
    ]


def distinctive(mention: MentionRecord) -> list[float]:
    """It starts at five characters, since many a phrase has four."""
    return [min(1.0, max(0, len(_HAN.findall(mention.key)) - 4) / 3)] * len(mention.candidates)


def guessed(mention: MentionRecord) -> list[float]:
    """A context that suits a company suits the wrong company as well, so it must not carry a mere guess."""
    return [min(1.5, max(0.0, _PROBABLY - one.match.similarity) / 0.06) for one in mention.candidates]


def prior(mention: MentionRecord) -> list[float]:
    return [
        math.log1p(one.precedent.chosen) - math.log1p(one.precedent.rejected) for one in mention.candidates
    ]


def link_prior(mention: MentionRecord) -> list[float]:
    linked = sum(one.precedent.chosen for one in mention.candidates)
    return [math.log((linked + 0.5) / (one.precedent.rejected + 0.5)) for one in mention.candidates]


def _chances(mention: MentionRecord, kinds: Any) -> Any:
    """Each candidate's chance of being of one of these types."""
    return np.array([one.types[kinds].sum() for one in mention.candidates])


def _nearby(mention: MentionRecord, reach: int) -> str:
    """The words around a mention. Another sentence that has the name speaks for its own mention instead."""
    if not mention.key:
        return ""
    before, after = map(normalise, mention.around(reach, reach))
    if len(mention.candidates) > 1:
        (*earlier, start), (end, *later) = _SENTENCE_END.split(before), _SENTENCE_END.split(after)
        before = " ".join([*(one for one in earlier if mention.key not in one), start])
        after = " ".join([end, *(one for one in later if mention.key not in one)])
    return f"{before} {after}".replace(mention.key, " ")


def _phrases(text: str) -> set[str]:
    """Pairs of characters, longer Latin words, and numbers."""
    return {pair or word for pair, word in _PHRASES.findall(text.lower())}


def _cosines(vectors: Sequence[Any], other: Any) -> Any:
    """Not a matrix product, which would wake threads that then spin on the model's cores."""
    return (np.array(vectors) * other).sum(1)
