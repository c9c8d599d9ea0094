"""What kind of thing a KB lists, for the entities that have neither a type nor a description."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nsp_el.kb.store import KnowledgeBase
from nsp_el.scoring.definitions import usage
from nsp_el.scoring.reading import Floats
from nsp_el.scoring.scorer import Scorer
from nsp_el.scoring.vector_store import VectorStore

_SAMPLE = 48  # names
_FRAME = "关于{}的报道"  # With no sentence around it, any short name passes for a common word.
_PRIOR = 8  # The names that it takes for the sample to count as much as knowing nothing.


def listed_types(
    kb: KnowledgeBase, scorer: Scorer, store: VectorStore, type_of: Callable[[Floats], Any], unknown: Any
) -> Any:
    """The probability of each type, from a sample of the KB's names. `type_of` types a mention's vector.

    One name alone says little: 正文 is a common noun. Among 台泥 and 亞泥 it is a company.
    """
    names = kb.names.sample(_SAMPLE)
    start = _FRAME.index("{")
    vectors = store.vectors([usage(scorer, _FRAME.format(one), (start, start + len(one))) for one in names])
    return np.sum([_PRIOR * unknown, *(type_of(one.ravel()) for one in vectors)], 0) / (_PRIOR + len(names))
