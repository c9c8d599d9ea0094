"""A first look at a few labels: their margins on one shared reading of the text, and two lesser signals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nsp_el.scoring.reading import Ids, Reading, fan
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.evidence import blank_log_probs, span_vectors, text_vectors
from nsp_el.tasks.label_prompts import MASKS, LabelPrompts

# In logits of margin for a unit of each, chosen on FewCLUE's train and dev files.
_COSINE = 15.0
_WORDS = 0.7
_FAN_TOKENS = 512  # of prompts in one reading; attention's cost grows with the square of its length


class MarginSurvey:
    def __init__(self, scorer: Scorer, prompts: LabelPrompts) -> None:
        self._scorer, self._prompts = scorer, prompts
        start = len(prompts.lead)
        self._fans: list[list[Ids]] = []
        filled = _FAN_TOKENS
        for ids in prompts.filled:
            if filled >= _FAN_TOKENS:
                self._fans.append([])
                filled = 0
            self._fans[-1].append(ids[start:])
            filled += len(ids) - start + 2
        spans = [(ids, [(start, len(ids) - len(prompts.tail))]) for ids in prompts.filled]
        self._vectors = np.concatenate(span_vectors(scorer, spans))
        self._word_priors = self._bags([[]])

    def scores(self, texts: Sequence[Ids]) -> Any:
        """[text, label], on the scale of margins."""
        scorer = self._scorer
        texts = [ids[: self._prompts.room] for ids in texts]
        margins = scorer.margins([reading for ids in texts for reading in self._readings(ids)])
        vectors = text_vectors(scorer, texts)
        words = self._bags(texts) - self._word_priors
        return margins.reshape(len(texts), -1) + _COSINE * vectors @ self._vectors.T + _WORDS * words

    def _readings(self, text: Ids) -> list[Reading]:
        return [fan(self._scorer.tokenizer, text, options, lead=self._prompts.lead) for options in self._fans]

    def _bags(self, texts: Sequence[Ids]) -> Any:
        prompts, colon = self._prompts, self._scorer.tokenizer.encode("：")
        blanks = [(prompts.lead, MASKS, prompts.after_masks([*colon, *ids])) for ids in texts]
        anywhere = np.array([np.logaddexp.reduce(one) for one in blank_log_probs(self._scorer, blanks)])
        return np.stack([anywhere[:, list(word)].mean(1) for word in prompts.words], axis=1)
