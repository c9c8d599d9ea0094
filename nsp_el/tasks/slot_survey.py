"""A first look at any number of labels, for the price of reading the text once.

The template stands before the text with masks for its label. The last layer's vector at those masks
is the model's guess at the label, and each label has vectors of the same kind to compare it with.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nsp_el.maths import unit
from nsp_el.scoring.reading import Floats, Ids
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.evidence import span_vectors
from nsp_el.tasks.label_prompts import MASKS, Findings, LabelPrompts

# In logits of margin for a unit of cosine, chosen on the dev files of CSLDCP and IFLYTEK.
_SEQUEL, _ECHO = 24.0, 12.0


class SlotSurvey:
    scale = 1.0  # how widely its scores spread, for prototypes to match

    def __init__(self, scorer: Scorer, prompts: LabelPrompts) -> None:
        self._scorer, self._prompts = scorer, prompts
        self._colon = scorer.tokenizer.encode("：" if scorer.knows_chinese else ":")
        # A label's echo is the guess when the text is that label. Its sequel is what follows its prompt.
        echoes = self._read(prompts.words)[:, 0]
        starts = [[*ids, *self._colon] for ids in prompts.filled]
        masks = [scorer.tokenizer.mask] * MASKS
        blanks = [([*ids, *masks], [(len(ids), len(ids) + MASKS)]) for ids in starts]
        sequels = np.concatenate(span_vectors(scorer, blanks, height=1))
        self._centre = echoes.mean(0)  # what every guess shares, whatever the text
        self._labels = _SEQUEL * _spread_out(sequels) + _ECHO * _spread_out(echoes)

    def look(self, texts: Sequence[Ids]) -> Findings:
        vectors = self._read(texts)
        return Findings((vectors[:, 0] - self._centre) @ self._labels.T, vectors.reshape(len(texts), -1))

    def _read(self, texts: Sequence[Ids]) -> Any:
        """[text, span, hidden]. The first span is the guess."""
        scorer = self._scorer
        readings = [self._prompts.blanked(scorer.tokenizer, [*self._colon, *ids]) for ids in texts]
        return unit(np.array([output.vectors[:, 0] for output in scorer.read(readings, [scorer.depth])]))


def _spread_out(vectors: Floats) -> Any:
    """Centre the labels and damp the directions that many share, which tell near neighbours apart least."""
    left, strengths, right = np.linalg.svd(unit(vectors - vectors.mean(0)), full_matrices=False)
    return unit(left * (strengths / np.hypot(strengths, 1)) @ right)
