"""A person's search of a KB. It is looser than matching, since the query may be only the start of a name."""

from rapidfuzz.distance import LCSseq

from nsp_el.kb.name_index import NameIndex
from nsp_el.names.spelling import SPELLING_SIGNALS, compare
from nsp_el.names.weights import NameWeights
from nsp_el.text.normalise import letters_of

_SHORTLIST = 128  # keys from each source
_LONGEST = 200  # characters of a query that are compared
_HOLDS_IT = 2.0  # log-odds, for a name that has the query unbroken
_SHARED = 0.5  # of the query's letters, in order


def similar_keys(index: NameIndex, key: str) -> list[tuple[str, float]]:
    """The keys that have most of `key`, best first, with scores so coarse that popularity can break ties."""
    key = key[:_LONGEST]
    letters = letters_of(key)
    found = {other for other, _ in index.search(key, _SHORTLIST)} | set(index.starting(letters, _SHORTLIST))
    keys = sorted(one for one in found if _has_most_of(letters, letters_of(one)))
    weights = NameWeights.over_built_in({}).ranking[: len(SPELLING_SIGNALS)]
    scores = (compare([(key, other) for other in keys], index) * weights).sum(1).round()
    scores += [_HOLDS_IT * (letters in letters_of(other)) for other in keys]
    return sorted(zip(keys, scores.tolist(), strict=True), key=lambda one: -one[1])


def _has_most_of(letters: str, other: str) -> bool:
    """Any long Latin name has a few letters in some order, so there they must be most of it too."""
    longest = max(len(letters), len(other) * letters.isascii())
    return letters in other or LCSseq.similarity(letters, other) >= _SHARED * longest
