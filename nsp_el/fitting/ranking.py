"""Learn the precedents, the ranking's weights and the NIL decision."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tqdm import tqdm

from nsp_el.files.labelled import LabelledText
from nsp_el.fitting.precedents import count_labels
from nsp_el.fitting.weights import Observation, fit_linking, fit_ranking
from nsp_el.linking.linker import Linker
from nsp_el.linking.profile import Profile
from nsp_el.maths import unit
from nsp_el.ranking.precedents import NIL, Precedents, place_key, usage_key
from nsp_el.ranking.ranker import Ranker
from nsp_el.ranking.table import PRECEDENT, measure
from nsp_el.records.document import MentionRecord

Answered = Sequence[tuple[MentionRecord, str]]

MAX_TOKENS = 420_000  # about six minutes on two cores
_MENTION_TOKENS, _CANDIDATE_TOKENS = 100, 25  # roughly what each costs
_FEWEST = 5


def learn_ranking(
    linker: Linker, ranker: Ranker, texts: Sequence[LabelledText], *, seed: int
) -> tuple[Profile | None, list[str]]:
    """The linker's profile with what the labels add, and a line on each thing that was fitted or skipped."""
    counted = count_labels(linker, texts)
    if not counted:
        return None, [
            "ranking and NIL: skipped, as no labelled mention has an entity or a candidate in the KB"
        ]
    answered = read_answers(linker, list(_sample(linker, texts, seed)))
    precedents = _with_usages(counted, answered, linker.pipeline.precedents)
    observations = list(observe(ranker, answered, precedents))
    notes = [f"alias priors: fitted for {len({*counted.priors, *counted.rejected}):,} names"]
    contested = sum(one.gold is not None and one.size > 1 for one in observations)
    nil = sum(one.gold is None for one in observations)
    linked, steps = len(observations) - nil, []
    read = f"fitted on {len(observations):,} of {sum(len(text.mentions) for text in texts):,} mentions"
    if contested >= _FEWEST:
        steps.append(fit_ranking)
        notes.append(f"ranking weights: {read}")
    else:
        notes.append(f"ranking weights: skipped, as fewer than {_FEWEST} linked mentions have rivals")
    if min(nil, linked) >= _FEWEST:
        steps.append(fit_linking)
        notes.append(f"NIL threshold and calibration: {read}")
    else:
        notes.append(
            f"NIL threshold and calibration: skipped, as they need {_FEWEST} linked and {_FEWEST} NIL "
            f"mentions with candidates, and there are {linked:,} and {nil:,}"
        )
    weights = {"first": ranker.first, "second": ranker.second}
    for step in steps:
        weights = {stage: step(observations, start) for stage, start in weights.items()}
    profile = replace(linker.profile, precedents=precedents)
    return replace(profile, weights=weights, reranks_all=False) if steps else profile, notes


def read_answers(linker: Linker, texts: Sequence[LabelledText]) -> Answered:
    """Each labelled mention's record, with every signal, and its entity's id or NIL."""
    answered: list[tuple[MentionRecord, str]] = []
    records = linker.records((text.document() for text in texts), thorough=True)
    for text in tqdm(texts, desc="Reading labelled mentions", unit="text", disable=None):
        answers = {(gold.start, gold.end): gold.entity_id or NIL for gold in text.mentions}
        for record in records:
            answered += [(mention, answers[mention.span]) for mention in record.mentions]
            if record.is_last:
                break
    return answered


def observe(ranker: Ranker, answered: Answered, precedents: Precedents) -> Iterator[Observation]:
    """The mentions that weights can learn from: those with candidates, any right one among them."""
    for mention, answer in answered:
        ids = [entity.id for entity in mention.entities]
        if ids and answer in (NIL, *ids):
            precedents.recall(mention, leave_out=answer)  # a label is no evidence for itself
            measure(mention, ranker.signals, PRECEDENT)
            yield Observation(mention.signals, ids.index(answer) if answer else None)


def _with_usages(precedents: Precedents, answered: Answered, before: Precedents) -> Precedents:
    usages: dict[str, Any] = dict(precedents.usages)
    for mention, answer in answered:
        if (answer or mention.candidates) and before.places.get(place_key(mention)) != answer:
            key = usage_key(mention.key, answer)
            usages[key] = usages.get(key, 0) + unit(mention.vector)
    return replace(precedents, usages=usages)


def _sample(linker: Linker, texts: Sequence[LabelledText], seed: int) -> Iterator[LabelledText]:
    """Whole texts, so that their mentions agree as in use. One with nothing to teach is not read."""
    room = MAX_TOKENS
    for text in random.Random(seed).sample(texts, len(texts)):
        kept, teaches = [], False
        for gold in text.mentions:
            if room < 0:
                break
            if count := len(list(linker.retriever.retrieve(text.text[gold.start : gold.end]))):
                room -= _MENTION_TOKENS + _CANDIDATE_TOKENS * count
            elif gold.entity_id:
                room -= _MENTION_TOKENS // 2
            kept.append(gold)
            teaches |= bool(count or gold.entity_id)
        if teaches:
            yield replace(text, mentions=tuple(kept))
