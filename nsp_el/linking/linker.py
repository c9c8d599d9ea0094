"""The linker as callers see it."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nsp_el.entity_types.examples import OwnTypes, own_examples
from nsp_el.errors import InputError
from nsp_el.files.envelope import check_model
from nsp_el.files.labelled import LabelledText
from nsp_el.kb.store import KnowledgeBase
from nsp_el.linking.decision import decide
from nsp_el.linking.models import linking_model
from nsp_el.linking.pipeline import CANDIDATES, CandidateRetriever, Pipeline, SpanDetector
from nsp_el.linking.profile import Profile
from nsp_el.linking.windows import joined
from nsp_el.names.matcher import NameMatcher, is_whole
from nsp_el.presets import find_preset
from nsp_el.prompts.templates import Prompt, find_prompt, standard_prompt
from nsp_el.ranking.multilingual import MULTILINGUAL
from nsp_el.ranking.table import Signal, signal_table
from nsp_el.records.document import DocumentRecord
from nsp_el.records.results import Document, LinkedText, Mention, Span
from nsp_el.retrieval.retriever import Retriever
from nsp_el.scoring.reading import Reading
from nsp_el.scoring.scorer import Scorer


class Linker:
    """Links mentions to the knowledge base `kb`. Threads may share one, and it pickles for other processes.

    - `model`: a Hugging Face name or a folder. The default is the profile's, or else our own reader, which
      needs no download. "paper" runs google-bert/bert-base-chinese.
    - `device`: "auto", "cpu", "cuda", "cuda:N" or "mps".
    - `scorer`: a loaded model to share, in place of `model` and `device`.
    - `preset`: "default", "fast", "thorough" or "paper".
    - `profile`: a folder that `fit` wrote.
    - `prompt`: a built-in prompt's name, or a template with [SEP] between its segments.
    - `types`: your own types for NIL, as a list, a mapping to examples, or a JSON file of either.
    - `max_candidates`: how many of a name's entities are kept. The default is 32, and all under "paper".
    - `nil_threshold`: answer NIL when the chance that the KB has the entity is below this.
    - `min_confidence`: answer NIL in place of a link less sure than this.
    - `unknown_names`: also detect names that the KB lacks.
    - `multilingual`: also weigh a multilingual encoder, for English descriptions. It is a download of 470 MB.
    - `evidence`: the keys of a bare name's `extra` to compare. The default is those that name a property in
      the KB.
    - `detector`, `retriever`: a `SpanDetector` or a `CandidateRetriever` in place of the built-in one.
    - `signals`: `Signal`s of your own, weighed beside the built-in ones.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        model: str | Path | None = None,
        device: str = "auto",
        preset: str = "default",
        profile: str | Path | Profile | None = None,
        scorer: Scorer | None = None,
        prompt: str | Prompt | None = None,
        types: OwnTypes | None = None,
        max_candidates: int | None = None,
        nil_threshold: float = 0.5,
        min_confidence: float = 0.0,
        unknown_names: bool = True,
        multilingual: bool = False,
        evidence: str | Iterable[str] | None = None,
        detector: SpanDetector | None = None,
        retriever: CandidateRetriever | None = None,
        signals: Iterable[Signal] = (),
    ) -> None:
        # Everything that can be checked without the model is, since loading it takes seconds.
        settings, signals = find_preset(preset), tuple(signals)
        _check(kb, nil_threshold, min_confidence, detector, retriever)
        if settings.recipe and (profile or signals or multilingual):
            raise InputError(
                "The paper preset is the recipe alone, so it takes no profile or signal. Drop one."
            )
        if model and scorer:
            warnings.warn(f"model={str(model)!r} is ignored, as `scorer` has its own.", stacklevel=2)
        fitted = profile or Profile()
        if not isinstance(fitted, Profile):
            fitted = Profile.load(fitted, frugal=settings.frugal)
        table = signal_table((*signals, MULTILINGUAL) if multilingual else signals)
        for weights in fitted.weights.values():
            weights.check((signal.name for signal in table), "The profile")
        chosen_prompt = None if prompt is None else find_prompt(prompt)
        examples = [] if types is None else own_examples(types)
        kept = Retriever(
            kb, max_candidates=CANDIDATES if max_candidates is None else max_candidates
        ).max_candidates

        scorer = scorer or Scorer.for_preset(preset, model or linking_model(settings, fitted), device=device)
        check_model(fitted.model, fitted.fingerprint, scorer.checkpoint.name, scorer.checkpoint.fingerprint)
        self.kb, self.preset, self.profile, self.scorer = kb, preset, fitted, scorer
        self.pipeline = Pipeline(
            kb,
            scorer,
            settings,
            fitted,
            prompt=chosen_prompt or standard_prompt(chinese=scorer.knows_chinese),
            types=examples,
            signals=table,
            max_candidates=max_candidates,
            nil_threshold=nil_threshold,
            unknown_names=unknown_names,
        )
        self.detector = detector or self.pipeline.detector
        self.retriever = retriever or self.pipeline.retriever
        thresholds = {"nil_threshold": nil_threshold, "min_confidence": min_confidence}
        self.names = NameMatcher(kb, scorer=scorer, lessons=fitted.names, max_candidates=kept, **thresholds)
        # The matcher of bare names has stages of its own, and would pass over a caller's.
        self._matches_names = not (settings.recipe or retriever or signals)
        self._thresholds = thresholds
        self._evidence = (
            None if evidence is None else [evidence] if isinstance(evidence, str) else list(evidence)
        )
        self._options: dict[str, Any] = {
            "scorer": scorer,
            "preset": preset,
            "profile": fitted if profile else None,
            "prompt": chosen_prompt,
            "types": types,
            "max_candidates": max_candidates,
            "unknown_names": unknown_names,
            "multilingual": multilingual,
            "evidence": self._evidence,
            "detector": detector,
            "retriever": retriever,
            "signals": signals,
            **thresholds,
        }

    def link(self, text: str, spans: Iterable[Span] | None = None) -> LinkedText:
        """Link the (start, end) `spans` of `text`, or else the mentions that are detected."""
        return next(self.link_many([Document(text, None if spans is None else tuple(spans))]))

    def link_many(
        self, texts: Iterable[str | Document], *, progress: Callable[[int], object] | None = None
    ) -> Iterator[LinkedText]:
        """One result for each of the `texts`, in order. Lazy, and batched across texts.

        An empty cell of a column (None, NaN or pandas' NA) is an empty text, so every row has its result.
        A document whose one span is its whole text is a bare name, and is matched as `names` would match it.
        `progress` is called with each further number of characters that are done, inside a long text too.
        """
        if isinstance(texts, str):
            raise InputError("link_many takes many texts. Use link for one.")
        return self._link(texts, progress)

    def records(self, texts: Iterable[str | Document], *, thorough: bool = False) -> Iterator[DocumentRecord]:
        """The record of each window of the `texts`, with every candidate's signals, before any is decided.

        With `thorough`, every mention is re-ranked, whatever the preset.
        """
        for batch in self.pipeline.run(texts, self.detector, self.retriever, thorough=thorough):
            yield from batch

    def type_mentions(self, documents: Iterable[str | Document]) -> Iterator[list[str]]:
        """The type of each mention of each of the `documents`, judged without the KB's candidates."""

        def typed() -> Iterator[tuple[DocumentRecord, list[Mention]]]:
            for batch in self.pipeline.run(documents, self.detector, None):
                yield from ((record, self._decided(record)) for record in batch)

        return ([mention.type for mention in result.mentions] for result in joined(typed()))

    def training_pairs(self, labelled: Iterable[LabelledText]) -> Iterator[tuple[list[Reading], int | None]]:
        """For tuning: the prompts of each mention in `labelled`, and which is right (None for NIL)."""
        for text in labelled:
            answers = {(gold.start, gold.end): gold.entity_id for gold in text.mentions}
            for mention, pairs in self.pipeline.pairs(text.document(), self.retriever):
                ids = [entity.id for entity in mention.entities]
                if (answer := answers[mention.span]) is None or answer in ids:
                    yield pairs, None if answer is None else ids.index(answer)

    def with_profile(self, profile: str | Path | Profile | None) -> "Linker":
        """A linker with the same model and options, and this `profile`."""
        return type(self)(self.kb, **{**self._options, "profile": profile})

    def _link(
        self, texts: Iterable[str | Document], progress: Callable[[int], object] | None
    ) -> Iterator[LinkedText]:
        def is_bare(record: DocumentRecord) -> bool:
            return self._matches_names and record.is_whole and is_whole(record.document)

        def answered() -> Iterator[tuple[DocumentRecord, list[Mention]]]:
            for batch in self.pipeline.run(texts, self.detector, self.retriever, skip=is_bare):
                if progress:
                    progress(sum(record.window[1] - record.window[0] for record in batch))
                bare = list(filter(is_bare, batch))
                matched = dict(zip(bare, self._matched([one.document for one in bare]), strict=True))
                yield from ((one, [matched[one]] if one in matched else self._decided(one)) for one in batch)

        return joined(answered())

    def _decided(self, record: DocumentRecord) -> list[Mention]:
        return [decide(mention, **self._thresholds) for mention in record.mentions]

    def _matched(self, documents: list[Document]) -> list[Mention]:
        """The model reads only the names that the KB gives no type."""
        results = self.names.link(documents, evidence=self._evidence) if documents else []
        found = [result.mentions[0] for result in results]
        untyped = list({mention.text for mention in found if not mention.type})
        guesses = self.type_mentions(Document(name, ((0, len(name)),)) for name in untyped)
        types = {name: kind for name, (kind,) in zip(untyped, guesses, strict=True)}
        return [mention if mention.type else replace(mention, type=types[mention.text]) for mention in found]

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self.kb,)


def _check(
    kb: object, nil_threshold: float, min_confidence: float, detector: object, retriever: object
) -> None:
    if not isinstance(kb, KnowledgeBase):
        raise InputError(f"Expected a KnowledgeBase, not {kb!r:.60}. Use Linker(KnowledgeBase(path)).")
    for name, value in (("nil_threshold", nil_threshold), ("min_confidence", min_confidence)):
        if not 0 <= value <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
    for stage, method in ((detector, "detect"), (retriever, "retrieve")):
        if stage is not None and not callable(getattr(stage, method, None)):
            raise InputError(f"{stage!r:.60} cannot be a stage, as it has no method `{method}`.")
