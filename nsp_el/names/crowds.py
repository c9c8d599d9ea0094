"""Among any number of namesakes, the few that a row's other cells point to."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from nsp_el.names.dossiers import Dossier, Dossiers, pieces_of
from nsp_el.names.evidence import claims_of, properties_of
from nsp_el.names.identifiers import bare_code, codes_in
from nsp_el.names.properties import UNNAMED_CODES, is_identifier
from nsp_el.names.rows import NameRow
from nsp_el.records.entity import Entity
from nsp_el.text.name_parts import place_parts
from nsp_el.text.normalise import normalise

KEPT = 128  # enough rivals that the best one's chance still shows how many there are


class Crowd:
    """An index of one name's `entities`, which come most popular first, by what the KB says of them."""

    def __init__(self, entities: Sequence[Entity], dossiers: Dossiers) -> None:
        self._entities = entities
        self._known = {*UNNAMED_CODES}
        self._holders: dict[Hashable, array[int]] = defaultdict(lambda: array("i"))
        for at, entity in enumerate(entities):
            dossier = dossiers.read(entity)
            self._known |= properties_of([dossier])
            for term in set(_terms(entity, dossier)):
                self._holders[term].append(at)

    def narrow(self, row: NameRow) -> list[Entity]:
        """Those that share the rarest things with the row, and then the most popular, in their own order."""
        scores = np.zeros(len(self._entities))
        for claim in claims_of(row, self._known):
            codes = list(map(bare_code, codes_in([claim.value])))
            for term in ((claim.property, claim.value), *pieces_of(claim.value), *codes):
                if holders := self._holders.get(term):
                    scores[holders] += 1 / len(holders)
            # Where no code is the row's, those that have none are the only ones left.
            if codes and is_identifier(claim.property) and (holders := self._holders.get((claim.property,))):
                scores[holders] -= 0.5 / len(scores)
        best = np.sort(np.argsort(-scores, kind="stable")[:KEPT])
        return [self._entities[at] for at in best.tolist()]


def _terms(entity: Entity, dossier: Dossier) -> Iterator[Hashable]:
    yield from pieces_of(dossier.text)
    yield bare_code(normalise(entity.id))
    for name, values in dossier.facts.items():
        yield (name,)
        yield from ((name, place_parts(value)[0]) for value in values)
        yield from map(bare_code, codes_in(values))
