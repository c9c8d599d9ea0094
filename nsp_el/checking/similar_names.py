"""For each name in a KB, the other names in it that it may stand for."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.matcher import NameMatcher
from nsp_el.records.entity import Entity
from nsp_el.records.results import Candidate
from nsp_el.text.normalise import letters_of

_CANDIDATES = 5
_ROUNDS = 16  # for the names of one length. Two that fall in the same round are not compared.
_LONGEST_RESPELT = 40  # letters
_BATCH = 2000

Candidates = Sequence[Candidate]  # the id of each is a normalised name


def similar_names(keys: Collection[str], *, progress: bool = False) -> Iterator[list[tuple[str, Candidates]]]:
    """Yield batches of normalised names with their candidates, longest name first.

    In the KB itself a name would only match itself. So the names go into an empty KB, and each is matched
    just before it goes in, which sets a short form against all the names that it could be short for.
    """
    with (
        tempfile.TemporaryDirectory() as folder,
        KnowledgeBase(Path(folder, "names.db"), create=True) as kb,
        tqdm(desc="Comparing", total=len(keys), unit=" names", disable=None if progress else True) as bar,
    ):
        matcher = NameMatcher(kb, max_candidates=_CANDIDATES)
        for _, same_length in groupby(sorted(keys, key=lambda key: (-_length(key), key)), _length):
            for some in _rounds(list(same_length)):
                for start in range(0, len(some), _BATCH):
                    batch = some[start : start + _BATCH]
                    yield [
                        (key, row.candidates) for key, row in zip(batch, matcher.match(batch), strict=True)
                    ]
                    bar.update(len(batch))
                kb.import_entities((key, Entity(key, key)) for key in some)


def _rounds(keys: Sequence[str]) -> list[list[str]]:
    """Deal out sorted names in turn, but part those that differ in one letter or only in their order."""
    rounds: list[list[str]] = [[] for _ in range(_ROUNDS)]
    taken: dict[int, int] = defaultdict(int)  # for a name's letters less one, a bit for each round with it
    for number, key in enumerate(keys):
        letters = "".join(sorted(letters_of(key)[:_LONGEST_RESPELT]))
        remnants = [hash(letters[:at] + letters[at + 1 :]) for at in range(len(letters))]
        turns = [(number + step) % _ROUNDS for step in range(_ROUNDS)]
        chosen = next((at for at in turns if not any(taken[one] >> at & 1 for one in remnants)), turns[0])
        rounds[chosen].append(key)
        for remnant in remnants:
            taken[remnant] |= 1 << chosen
    return list(filter(None, rounds))


def _length(key: str) -> int:
    return len(letters_of(key))
