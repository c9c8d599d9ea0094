"""One name's candidates, with the value of each signal for each."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nsp_el.names.rows import NameRow
from nsp_el.names.weights import COLUMN_OF
from nsp_el.records.entity import Entity


@dataclass(slots=True)
class Shortlist:
    """`key` is the normalised name. Each of `entities` was reached by the name at its place in `keys`.

    `values` is [entity, signal], in the order of `COLUMN_OF`. `reranked` says whether NSP was asked.
    `evidence` are the row's cells that were compared with the entities. `with_parents` has, by id, the
    spellings that were compared with a parent's name before them.
    """

    row: NameRow
    key: str
    entities: list[Entity]
    keys: list[str]
    values: Any
    reranked: bool = False
    evidence: tuple[str, ...] = ()
    with_parents: dict[str, str] = field(default_factory=dict)

    @classmethod
    def blank(cls, row: NameRow, key: str, reached: list[tuple[Entity, str]]) -> "Shortlist":
        entities, keys = [entity for entity, _ in reached], [key for _, key in reached]
        return cls(row, key, entities, keys, np.zeros((len(reached), len(COLUMN_OF))))

    def keep(self, indices: list[int]) -> "Shortlist":
        entities, keys = [self.entities[at] for at in indices], [self.keys[at] for at in indices]
        return Shortlist(
            self.row, self.key, entities, keys, self.values[indices], self.reranked, self.evidence
        )

    def __getitem__(self, signal: str) -> Any:
        return self.values[:, COLUMN_OF[signal]]

    def __setitem__(self, signal: str, values: Any) -> None:
        self.values[:, COLUMN_OF[signal]] = values
