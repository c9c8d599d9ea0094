"""Learn a model's two typing heads, and the centres of its vectors, from the built-in examples."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.entity_types.examples import Example, description_examples, mention_examples
from nsp_el.entity_types.head import TypeHead
from nsp_el.entity_types.vectors import example_vectors
from nsp_el.prompts.describing import without_mention
from nsp_el.scoring.definitions import definition, masked
from nsp_el.scoring.reading import Floats, Reading
from nsp_el.scoring.scorer import Scorer

TYPES = tuple(DUEL_TYPES)
_GLOSS_TOKENS = 32
_MASKED_SAMPLES = 160
_STEP = 128


def learn_types_and_centres(scorer: Scorer, layer: int, more: Sequence[Example] = ()) -> dict[str, Floats]:
    """Arrays for `Heads`. Each of `more` is one more example: of a description, if it has one.

    A centre is the mean of one kind of vector. It comes off before a cosine, since BERT's vectors all point
    roughly the same way.
    """
    mentions = [*mention_examples(chinese=scorer.knows_chinese), *(e for e in more if not e.description)]
    vectors, contexts = example_vectors(scorer, mentions, layer, "Learning the types of names")
    described = [*description_examples(chinese=scorer.knows_chinese), *(e for e in more if e.description)]
    definitions = [
        definition(scorer, e.text, without_mention(e.description, e.text), _GLOSS_TOKENS) for e in described
    ]
    names, glosses = _span_vectors(scorer, definitions, layer, "Learning the types of descriptions")
    some = mentions[:: 1 + len(mentions) // _MASKED_SAMPLES]
    (blanks,) = _span_vectors(scorer, [masked(scorer, e.text, e.span) for e in some], layer, "Masking names")
    kinds = {"mention": vectors, "context": contexts, "name": names, "gloss": glosses, "masked": blanks}
    return {
        **TypeHead.fit(vectors, [e.type for e in mentions], TYPES).to_arrays("mention_types"),
        **TypeHead.fit(glosses, [e.type for e in described], TYPES).to_arrays("description_types"),
        **{f"centres.{kind}": each.mean(0) for kind, each in kinds.items()},
    }


def _span_vectors(scorer: Scorer, readings: list[Reading], layer: int, label: str) -> Floats:
    """[span, reading, hidden]."""
    starts = tqdm(range(0, len(readings), _STEP), desc=label, disable=None)
    outputs = [output for start in starts for output in scorer.read(readings[start : start + _STEP], [layer])]
    return np.stack([output.vectors[:, 0] for output in outputs], 1)
