"""The second pass, for a doubtful mention: the next-sentence head on its candidates."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from nsp_el.maths import unit
from nsp_el.presets import Preset
from nsp_el.prompts.describing import compact, without_mention
from nsp_el.prompts.phrasing import Budget, Phraser, Question
from nsp_el.prompts.templates import Prompt
from nsp_el.records.document import MentionRecord
from nsp_el.scoring.definitions import masked
from nsp_el.scoring.reading import Floats, Reading, fan
from nsp_el.scoring.scorer import Scorer
from nsp_el.text.normalise import HAN

_FAN_TOKENS = 256  # of options in one reading: attention's cost grows with the square of the length
_USUAL_LOG_PROB = -8.0  # what the masked-LM head gives an average description's tokens
_HAN = re.compile(f"[{HAN}]")
_LETTERS = re.compile(r"[^\W\d_]+")


class Reranker:
    """If the `signals` need it, each mention is also read masked. `centres` come off those vectors."""

    def __init__(
        self,
        scorer: Scorer,
        prompt: Prompt,
        preset: Preset,
        layer: int,
        centres: Mapping[str, Floats],
        signals: Collection[str],
    ) -> None:
        self.phraser = Phraser(scorer, prompt, Budget(preset.side, preset.description))
        self._scorer, self._preset, self._layer, self._centres = scorer, preset, layer, centres
        self._delete_mention = prompt.delete_mention
        self._predicts = "masked_lm" in signals and scorer.has_masked_lm and not preset.frugal
        self._masks = self._predicts or "masked" in signals

    def ask(self, mention: MentionRecord) -> Question:
        """An option for each candidate, and a last, empty one to measure them against."""
        glosses, name = [one.gloss for one in mention.candidates], self._scorer.tokenizer.tidy(mention.name)
        if self._delete_mention:  # a gloss has lost only the KB's spelling of it
            glosses = [compact(without_mention(gloss, name)) if name in gloss else gloss for gloss in glosses]
        return self.phraser.ask(mention.text, mention.span, [*glosses, ""])

    def read(self, mentions: Sequence[MentionRecord], questions: Sequence[Question], least: float) -> None:
        """Set each candidate's `margin`.

        The head does not read a candidate whose share is under `least`, unless that is the best.
        """
        rivals = [self._rivals(mention.chances, least) for mention in mentions]
        fans = [
            list(self._fans(question, [*sorted(some), -1]))
            for question, some in zip(questions, rivals, strict=True)
        ]
        outputs = iter(self._scorer.read([one for some in fans for one in some]))
        for mention, asked, some in zip(mentions, rivals, fans, strict=True):
            *margins, empty = np.concatenate([next(outputs).margins for _ in some])
            found = dict(zip(sorted(asked), margins, strict=True))
            for index, candidate in enumerate(mention.candidates):  # one that was left out does no better
                candidate.margin = float(found.get(index, min(margins)) - empty) * bool(candidate.gloss)
            mention.reranked = True
        if self._masks:
            self._read_masked(mentions)

    def _rivals(self, chances: Floats, least: float) -> list[int]:
        best, *others = np.argsort(-chances, kind="stable")[: self._preset.rivals].tolist()
        return [best, *(index for index in others if chances[index] >= least * chances.sum())]

    def _fans(self, question: Question, options: Sequence[int]) -> Iterator[Reading]:
        parts: list[list[Sequence[int]]] = []
        tokens = _FAN_TOKENS
        for ids in (question.options[option].ids for option in options):
            if tokens >= _FAN_TOKENS:
                parts.append([])
                tokens = 0
            parts[-1].append(ids)
            tokens += len(ids) + 2
        return (
            fan(self._scorer.tokenizer, question.first.ids, part, lead=question.lead.ids) for part in parts
        )

    def _read_masked(self, mentions: Sequence[MentionRecord]) -> None:
        """Set each mention's `masked`, and its candidates' `expectedness`."""
        readings = [masked(self._scorer, one.text, one.span, predict=self._predicts) for one in mentions]
        for mention, output in zip(mentions, self._scorer.read(readings, [self._layer]), strict=True):
            mention.masked = unit(output.vectors[0, 0] - self._centres["masked"])
            if self._predicts:
                self._add_expectedness(mention, output.log_probs)

    def _add_expectedness(self, mention: MentionRecord, log_probs: Floats) -> None:
        own = set(self.phraser.mention(mention.name).ids)
        for candidate in mention.candidates:
            words = " ".join(_HAN.findall(candidate.gloss) or _LETTERS.findall(candidate.gloss))
            ids = self.phraser.head(words, self._preset.description).ids
            if tokens := [token for token in ids if token not in own]:
                mixed = np.logaddexp.reduce(log_probs[:, tokens]) - math.log(len(log_probs))
                candidate.expectedness = float(mixed.mean()) - _USUAL_LOG_PROB
