"""What two names say about whether their entities are one thing. How alike they are is asked of `names`."""

import functools
from collections.abc import Sequence

from nsp_el.kb.name_index import NameIndex
from nsp_el.names.conflicts import DECISIVE
from nsp_el.names.judge import Pair, judge
from nsp_el.names.spelling import SPELLING_SIGNALS, compare
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import parts_of, place_parts
from nsp_el.text.normalise import letters_of, normalise

# Each pair has one of these signals, which says how it was found.
SAME_CODE, SAME_NAME, NAME_IS_ALIAS = "same code", "same name", "name is an alias"
SAME_ALIAS, SIMILAR_NAME = "same alias", "similar name"

_OF_SPELLING = ("sounds alike", "subsequence", "abbreviation")
_CERTAIN = 6.0  # log-odds, past which the matcher and the judge are trusted no further

Signals = dict[str, float]


def of_one_name(entity: Entity, name: str, other: Entity, other_name: str) -> Signals:
    """For two entities whose `name` and `other_name` are the same once normalised."""
    key = normalise(name)
    width = len(letters_of(key).encode()) / 3  # in characters, of which a Latin letter is a third
    return {
        (SAME_NAME, NAME_IS_ALIAS, SAME_ALIAS)[(name != entity.name) + (other_name != other.name)]: 1.0,
        "long name": min(1.0, max(0.0, width - 3) / 4),
        "legal name": bool(parts_of(key).legal_form),
        "legal names differ": legal_names_differ(entity, other),
        "written otherwise": name != other_name,
    }


def of_similar_names(pairs: Sequence[Pair], index: NameIndex) -> list[Signals]:
    """For each normalised name with one that is no shorter, and their type."""
    forwards = judge().log_odds(pairs).tolist()
    backwards = judge().log_odds((listed, given, kind) for given, listed, kind in pairs).tolist()
    spellings = compare([(given, listed) for given, listed, _ in pairs], index).tolist()
    found = []
    for (given, listed, _), forward, backward, row in zip(pairs, forwards, backwards, spellings, strict=True):
        spelt = dict(zip(SPELLING_SIGNALS, row, strict=True))
        legal_forms = sum(bool(parts_of(key).legal_form) for key in (given, listed))
        signals = {
            SIMILAR_NAME: 1.0,
            "judge": bounded(forward),
            "judge, reversed": max(0.0, bounded(backward)),
            "judge, of legal names": bounded(forward) * (legal_forms == 2),
            "judge, of a part": bounded(forward) * (given in listed),
            "judge, of extra letters": bounded(forward) * (not spelt["subsequence"]),
            "one legal name": legal_forms == 1,
            "one legal name, extra letters": legal_forms == 1 and not spelt["subsequence"],
            "two legal names": legal_forms == 2,
            "same core": _have_one_core(given, listed),
            "share of length": len(letters_of(given)) / (len(letters_of(listed)) or 1),
            "conflict": any(spelt[name] for name in DECISIVE),
        }
        found.append(signals | {name: spelt[name] for name in _OF_SPELLING})
    return found


def legal_names_differ(entity: Entity, other: Entity) -> bool:
    """Then two short names that are alike say little. The legal names are compared in their turn."""
    own, others = _legal_names(entity), _legal_names(other)
    return bool(own and others) and own.isdisjoint(others)


def bounded(log_odds: float) -> float:
    return max(-_CERTAIN, min(_CERTAIN, round(log_odds, 4)))


def _have_one_core(given: str, listed: str) -> bool:
    """They differ only in a legal form, or in a region or a place's suffix that one of them lacks."""
    one, other = parts_of(given), parts_of(listed)
    if place_parts(listed)[0] == given:
        return True
    return (one.core, one.branch) == (other.core, other.branch) and len({one.region, other.region} - {""}) < 2


@functools.lru_cache(maxsize=1 << 12)
def _legal_names(entity: Entity) -> set[str]:
    parts = (parts_of(normalise(name)) for name in (entity.name, *entity.aliases))
    return {one.stem for one in parts if one.legal_form}
