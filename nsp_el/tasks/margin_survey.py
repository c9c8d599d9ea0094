"""A first look at a few labels: their margins on one shared reading of the text, and two lesser signals."""

from collections.abc import Sequence

import numpy as np

from nsp_el.maths import unit
from nsp_el.scoring.reading import Ids, Reading, fan
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.evidence import span_vectors, text_vectors
from nsp_el.tasks.label_prompts import Findings, LabelPrompts

# In logits of margin for a unit of each, chosen on FewCLUE's train and dev files.
_COSINE = 15.0
_WORDS = 0.7
_FAN_TOKENS = 512  # of prompts in one reading; attention's cost grows with the square of its length


class MarginSurvey:
    scale = 2.5  # how widely margins spread, beside the slot survey's scores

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
        self._word_priors = self._bags([[]]).scores

    def look(self, texts: Sequence[Ids]) -> Findings:
        scorer = self._scorer
        texts = [ids[: self._prompts.room] for ids in texts]
        margins = scorer.margins([reading for ids in texts for reading in self._readings(ids)])
        cosines = text_vectors(scorer, texts) @ self._vectors.T
        bags = self._bags(texts)
        words = bags.scores - self._word_priors
        return Findings(margins.reshape(len(texts), -1) + _COSINE * cosines + _WORDS * words, bags.vectors)

    def _readings(self, text: Ids) -> list[Reading]:
        return [fan(self._scorer.tokenizer, text, options, lead=self._prompts.lead) for options in self._fans]

    def _bags(self, texts: Sequence[Ids]) -> Findings:
        """How likely each label's tokens are at any of the masks. With no masked-LM head, all alike."""
        scorer, words = self._scorer, self._prompts.words
        colon, predict = scorer.tokenizer.encode("："), scorer.has_masked_lm
        readings = [self._prompts.blanked(scorer.tokenizer, [*colon, *ids], predict=predict) for ids in texts]
        outputs = scorer.read(readings, [scorer.depth])
        vectors = np.array([unit(output.vectors[:, 0]).ravel() for output in outputs])
        if not predict:
            return Findings(np.zeros((len(texts), len(words))), vectors)
        anywhere = np.array([np.logaddexp.reduce(output.log_probs) for output in outputs])
        return Findings(np.stack([anywhere[:, list(word)].mean(1) for word in words], axis=1), vectors)
