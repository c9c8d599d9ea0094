"""Rank every mention from the one pass, ask the next-sentence head about the doubtful, and let them agree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nsp_el.kb.store import KnowledgeBase
from nsp_el.maths import logit
from nsp_el.presets import Preset
from nsp_el.ranking.agreement import compare_repeats, find_relatives
from nsp_el.ranking.descriptions import Describer
from nsp_el.ranking.introductions import compare_introductions
from nsp_el.ranking.precedents import Precedents
from nsp_el.ranking.relatives import Relatives
from nsp_el.ranking.reranker import Reranker
from nsp_el.ranking.table import FIRST, IN_VIEW, PRECEDENT, REPEATS, RERANKED, SIGNALS, Signal, measure
from nsp_el.ranking.weights import Values, Weights
from nsp_el.records.document import DocumentRecord, MentionRecord

_STEP = 64  # mentions in one call of the re-ranker, whose masked-LM predictions take 85 KB a token
# The one pass takes a company called 老百姓 for the ordinary word, so a NIL needs this many times the lead.
_NIL_CAUTION = 2.2


@dataclass(frozen=True, kw_only=True)
class Ranker:
    """`first` weighs the signals of the one pass, and `second` those of a re-ranked mention."""

    kb: KnowledgeBase
    preset: Preset
    describer: Describer
    reranker: Reranker
    signals: Sequence[Signal]
    first: Weights
    second: Weights
    precedents: Precedents
    max_candidates: int
    nil_threshold: float

    def rank(self, records: Sequence[DocumentRecord]) -> None:
        """Set the `signals`, `chances` and `contributions` of each mention that has candidates."""
        mentions = self.first_stage(records)
        self._agree(records)
        questions = {mention: self.reranker.ask(mention) for mention in mentions}
        asked: dict[tuple[DocumentRecord, str], list[MentionRecord]] = defaultdict(list)
        # A name's first answer often settles its repeats, so they wait for it.
        for most in sorted({1, self.preset.asks}):
            doubtful = []
            for record in records:
                for mention in record.mentions:
                    same = asked[record, mention.key]
                    if len(same) < most and self._is_doubtful(mention, same[:1]):
                        same.append(mention)
                        doubtful.append(mention)
            for start in range(0, len(doubtful), _STEP):
                some = doubtful[start : start + _STEP]
                self.reranker.read(some, [questions[mention] for mention in some], self.preset.least)
            for mention in doubtful:
                measure(mention, self.signals, RERANKED)
            if doubtful:
                self._agree(records)
        for mention, question in questions.items():
            mention.contributions = self._weights(mention).contributions(mention.signals)
            for index, candidate in enumerate(mention.candidates):
                candidate.prompt = question.segments(index)

    def first_stage(self, records: Sequence[DocumentRecord]) -> list[MentionRecord]:
        """The mentions that have candidates, with those shortlisted by the signals of the one pass."""
        mentions = [mention for record in records for mention in record.mentions if mention.candidates]
        relatives = Relatives(self.kb)
        for mention in mentions:
            self.describer.put_in_words(mention, relatives)
        self.describer.add_vectors(mentions)
        for record in records:
            compare_introductions(record, self.describer)
        for mention in mentions:
            find_relatives(mention, relatives)
            measure(mention, self.signals, FIRST)
            if self.precedents:
                self.precedents.recall(mention)
                measure(mention, self.signals, PRECEDENT)
            if len(mention.candidates) > self.max_candidates:
                kept = sorted(
                    np.argsort(-self.first.shares(mention.signals), kind="stable")[: self.max_candidates]
                )
                mention.candidates = [mention.candidates[index] for index in kept]
                mention.signals = {name: values[kept] for name, values in mention.signals.items()}
        return mentions

    def rank_other_names(self, mentions: Sequence[MentionRecord]) -> None:
        """Weigh candidates that have their `in_view`, with the user's labels and the caller's own signals.

        The model's signals are left out, as they would judge how well 老周 suits a description.
        """
        weights, relatives = replace(self.first, bias=0.0), Relatives(self.kb)
        callers = [signal for signal in self.signals if signal not in SIGNALS]
        for mention in filter(lambda one: one.candidates, mentions):
            self.describer.put_in_words(mention, relatives)
            measure(mention, self.signals, IN_VIEW)
            measure(mention, callers, FIRST)
            if self.precedents:
                self.precedents.recall(mention)
                measure(mention, self.signals, PRECEDENT)
            mention.chances = weights.chances(mention.signals)
            mention.contributions = weights.contributions(mention.signals)

    def _agree(self, records: Sequence[DocumentRecord]) -> None:
        """Each mention votes on its own evidence, so that no opinion comes back to itself as support."""
        for record in records:
            mentions = [mention for mention in record.mentions if mention.candidates]
            for mention in mentions:
                own = {name: values for name, values in mention.signals.items() if name != REPEATS}
                mention.chances = self._weights(mention).chances(own)
            compare_repeats(record)
            for mention in mentions:
                measure(mention, self.signals, REPEATS)
                mention.chances = self._weights(mention).chances(mention.signals)

    def _weights(self, mention: MentionRecord) -> Weights:
        return self.second if mention.reranked else self.first

    def _is_doubtful(self, mention: MentionRecord, repeats: Sequence[MentionRecord]) -> bool:
        """Could more evidence change the link, or the NIL decision? `repeats` have been re-ranked already."""
        if mention.reranked or not mention.candidates:
            return False
        if self.preset.settled > 1:
            return True
        if not any(candidate.gloss for candidate in mention.candidates):
            return False
        if any(self._answer(mention) == self._answer(other) for other in repeats):
            return False
        return not is_settled(self.first, mention.signals, self.preset.settled, self.nil_threshold)

    def _answer(self, mention: MentionRecord) -> str | None:
        is_linked = mention.chances.sum() >= self.nil_threshold
        return mention.entities[mention.chances.argmax()].id if is_linked else None


def is_settled(weights: Weights, values: Values, chance: float, nil_threshold: float) -> bool:
    """Is it both linkable and one entity with at least this chance, or else NIL with a greater one?"""
    if chance > 1:
        return False
    lead, safe = weights.log_odds(values) - logit(nil_threshold), logit(chance)
    return lead <= -_NIL_CAUTION * safe or (lead >= safe and weights.shares(values).max() >= chance)
