"""The stages in order: read once, detect, type, retrieve, rank. Each fills in a batch of records."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from nsp_el.detection.detector import Detector
from nsp_el.detection.tags import Tagging
from nsp_el.discourse.cast import Cast
from nsp_el.discourse.countries import follow_countries
from nsp_el.discourse.definitions import add_defined_mentions
from nsp_el.discourse.document_aliases import add_document_aliases
from nsp_el.discourse.name_spans import add_names, drop_titles, propose_names
from nsp_el.discourse.other_names import take_other_names
from nsp_el.discourse.resolution import resolve
from nsp_el.duel_types import DUEL_TYPES
from nsp_el.entity_types.examples import Example
from nsp_el.entity_types.head import TypeHead
from nsp_el.entity_types.learning import TYPES
from nsp_el.entity_types.vectors import example_vectors
from nsp_el.files.documents import check_span
from nsp_el.kb.identity import Follower
from nsp_el.kb.store import KnowledgeBase
from nsp_el.linking.models import heads_for
from nsp_el.linking.profile import Profile
from nsp_el.linking.windows import batches, reading_ahead, remembered, windows
from nsp_el.maths import unit
from nsp_el.presets import Preset
from nsp_el.prompts.templates import Prompt
from nsp_el.ranking.descriptions import Describer
from nsp_el.ranking.paper import PaperRanker
from nsp_el.ranking.precedents import Precedents
from nsp_el.ranking.ranker import Ranker
from nsp_el.ranking.reranker import Reranker
from nsp_el.ranking.table import Signal, built_in_weights, weighed
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Match
from nsp_el.records.passage import Passage
from nsp_el.records.results import Document, Span
from nsp_el.retrieval.retriever import Retriever
from nsp_el.scoring.devices import cpu_threads
from nsp_el.scoring.passages import read_passages
from nsp_el.scoring.reading import Reading
from nsp_el.scoring.scorer import Scorer
from nsp_el.text.normalise import normalise

CANDIDATES = 32
_NAMESAKES = 512  # the most that are shortlisted by context, or put to the paper's recipe
# Characters. A GPU needs large batches. On a CPU, small ones give results sooner at the same speed.
_CPU_BATCH, _GPU_BATCH = 1024, 32_768


class SpanDetector(Protocol):
    """What `Linker(detector=...)` takes."""

    def detect(self, text: str) -> Iterable[Span]:
        """The (start, end) of each mention in `text`. A long text comes in windows of 5,000 characters."""


class CandidateRetriever(Protocol):
    """What `Linker(retriever=...)` takes."""

    def retrieve(self, name: str) -> Iterable[Match]:
        """The entities that `name` may mean. They need not be in the linker's KB."""


class Pipeline:
    """The arguments are the `Linker`'s, checked and loaded."""

    def __init__(
        self,
        kb: KnowledgeBase,
        scorer: Scorer,
        preset: Preset,
        profile: Profile,
        *,
        prompt: Prompt,
        types: Sequence[Example],
        signals: Sequence[Signal],
        max_candidates: int | None,
        nil_threshold: float,
        unknown_names: bool,
    ) -> None:
        self._kb, self._scorer, self._precedents = kb, scorer, Follower(kb, profile.precedents)
        self.detector = Detector(
            kb,
            weights=profile.detection,
            unknown_names=unknown_names,
            scorer=None if preset.recipe else scorer,
        )
        self.retriever = Retriever(kb, max_candidates=max_candidates or CANDIDATES, fuzzy=not preset.recipe)
        self.ranker: Ranker | PaperRanker
        if preset.recipe:
            self._namesakes = max_candidates or _NAMESAKES
            self.ranker = PaperRanker(scorer, prompt, preset, {e.type: e.type for e in types} or DUEL_TYPES)
            return
        self._namesakes = max(max_candidates or 0, _NAMESAKES)
        self.heads = heads = heads_for(scorer, preset, profile.height)
        self.layer, self._centres = layer, centres = heads.layer, heads.part("centres")
        self.mention_types, description_types = (
            TypeHead.from_arrays(TYPES, heads.arrays, part) for part in ("mention_types", "description_types")
        )
        self._types = profile.types or self.mention_types
        if types:
            vectors, _ = example_vectors(scorer, types, layer, "Learning your types")
            self._types = TypeHead.fit(vectors, [example.type for example in types])
        first, second = profile.weights_over(*built_in_weights(signals, heads.weights))
        signals = weighed(signals, first, second)
        self._weighs_context = any(signal.name == "context" for signal in signals)
        self.ranker = Ranker(
            kb=kb,
            preset=_thorough(preset) if profile.reranks_all else preset,
            describer=Describer(
                scorer,
                layer,
                preset.description,
                centres,
                description_types.chances if scorer.knows_chinese else None,
                kb=kb,
                name_type_chances=self.mention_types.chances,
                delete_mention=prompt.delete_mention,
            ),
            reranker=Reranker(scorer, prompt, preset, layer, centres, [signal.name for signal in signals]),
            signals=signals,
            first=first,
            second=second,
            precedents=profile.precedents,
            max_candidates=max_candidates or CANDIDATES,
            nil_threshold=nil_threshold,
        )

    @property
    def precedents(self) -> Precedents:
        """The profile's, under the ids that those entities have in the KB now."""
        return self._precedents.current()

    def run(
        self,
        texts: Iterable[str | Document],
        detector: SpanDetector,
        retriever: CandidateRetriever | None,
        *,
        thorough: bool = False,
        skip: Callable[[DocumentRecord], bool] = lambda record: False,
    ) -> Iterator[list[DocumentRecord]]:
        """Batches of records, filled in unless `skip` says not. Without a retriever, they are only typed."""

        def read(batch: list[DocumentRecord]) -> dict[DocumentRecord, Passage | None]:
            return self._read([record for record in batch if not skip(record)])

        waiting = batches(windows(texts), _CPU_BATCH if self._scorer.device == "cpu" else _GPU_BATCH)
        earlier: Sequence[MentionRecord] = ()
        cast = Cast()
        for batch, passages in (
            reading_ahead(waiting, read) if cpu_threads() > 1 else ((b, read(b)) for b in waiting)
        ):
            batch[0].earlier, ranker = earlier, self.ranker
            self._find(passages, detector, retriever)
            casts = {record: cast if record is batch[0] else Cast() for record in batch}
            if isinstance(ranker, Ranker) and retriever:
                preset = _thorough(ranker.preset) if thorough else ranker.preset
                ranker = replace(ranker, preset=preset, precedents=self.precedents)
                self._rank(ranker, passages, casts, detects=detector is self.detector)
            else:
                ranker.rank(list(passages))
            last = batch[-1]
            earlier, cast = ((), Cast()) if last.is_last else (remembered(last), casts[last])
            yield batch

    def pairs(
        self, document: Document, retriever: CandidateRetriever
    ) -> Iterator[tuple[MentionRecord, list[Reading]]]:
        """Each given mention that has candidates, with the pair that would put each to the model."""
        earlier: Sequence[MentionRecord] = ()
        for record in windows([document]):
            record.earlier = earlier
            self._find(self._read([record]), self.detector, retriever)
            if isinstance(self.ranker, Ranker):
                replace(self.ranker, precedents=self.precedents).first_stage([record])
            earlier = remembered(record)
            asker = self.ranker.reranker if isinstance(self.ranker, Ranker) else self.ranker
            for mention in filter(lambda one: one.candidates, record.mentions):
                question = asker.ask(mention)
                yield mention, [asker.phraser.pair(question, at) for at in range(len(mention.candidates))]

    def matches(self, names: Iterable[str], retriever: CandidateRetriever) -> dict[str, list[Match]]:
        """What is retrieved for each name, and the entities that labels gave it, if the KB still has them."""
        names, matches = list(dict.fromkeys(names)), {}
        is_own = retriever is self.retriever
        retrieved = (
            self.retriever.retrieve_many(names, self._namesakes) if is_own else map(retriever.retrieve, names)
        )
        for name, some in zip(names, retrieved, strict=True):
            found = {match.entity.id: match for match in some}
            for entity in filter(None, map(self._kb.get, self.precedents.taught(normalise(name)))):
                if entity.id not in found or found[entity.id].similarity < 1:
                    found[entity.id] = Match(entity, 1.0, entity.name, "label")
            matches[name] = list(found.values())
        return matches

    def _find(
        self,
        passages: Mapping[DocumentRecord, Passage | None],
        detector: SpanDetector,
        retriever: CandidateRetriever | None,
    ) -> None:
        for record, passage in passages.items():
            tagging = self.detector.tag(passage) if passage else None
            if record.document.spans is None:
                self._detect(record, detector, passage, tagging)
                add_defined_mentions(record)
            if passage:
                self._observe(record, passage, tagging)
        if retriever:
            mentions = [mention for record in passages for mention in record.mentions]
            matches = self.matches((mention.name for mention in mentions), retriever)
            for mention in mentions:
                mention.candidates = list(map(CandidateRecord, matches[mention.name]))
            for record in passages if isinstance(self.ranker, Ranker) else ():
                add_document_aliases(record, self._kb)
                follow_countries(record, self._kb)

    def _rank(
        self,
        ranker: Ranker,
        passages: Mapping[DocumentRecord, Passage | None],
        casts: Mapping[DocumentRecord, Cast],
        *,
        detects: bool,
    ) -> None:
        """Other names of people wait for the full names to be ranked, and then take over their answers."""
        references = {}
        for record, passage in passages.items():
            chooses_spans = detects and record.document.spans is None
            if chooses_spans:
                drop_titles(record)
            casts[record].add_people(record)
            if passage and chooses_spans:
                found = propose_names(record, casts[record])
                found = [mention for mention in found if not ranker.precedents.is_no_name(mention)]
                self._observe(replace(record, mentions=found), passage, None)
                add_names(record, found, casts[record])
            references[record] = take_other_names(record, casts[record])
        ranker.rank(list(passages))
        for record, some in references.items():
            resolve(some, casts[record])
            ranker.rank_other_names([reference.mention for reference in some])

    def _read(self, records: Sequence[DocumentRecord]) -> dict[DocumentRecord, Passage | None]:
        """The paper's recipe has no use for the one pass, and reads each mention apart from the others."""
        if not isinstance(self.ranker, Ranker):
            return dict.fromkeys(records)
        texts = [record.document.text[slice(*record.window)] for record in records]
        wanted = [None if record.document.spans is None else _local_spans(record) for record in records]
        return dict(zip(records, read_passages(self._scorer, texts, self.layer, wanted), strict=True))

    def _detect(
        self, record: DocumentRecord, detector: SpanDetector, passage: Passage | None, tagging: Tagging | None
    ) -> None:
        text, offset = record.document.text, record.window[0]
        if passage and detector is self.detector:
            found = {one.span: one.type for one in self.detector.choose(passage.text, tagging)}
        else:
            window = text[slice(*record.window)]
            found = {
                check_span(window, a, b, "The detector's answer"): "" for a, b in detector.detect(window)
            }
        mentions = (MentionRecord(text, (offset + a, offset + b), type=found[a, b]) for a, b in sorted(found))
        precedents = self.precedents
        record.mentions = [mention for mention in mentions if not precedents.is_no_name(mention)]

    def _observe(self, record: DocumentRecord, passage: Passage, tagging: Tagging | None) -> None:
        centres, usual = self._centres, self.heads.usual_cosines
        alike: dict[object, list[MentionRecord]] = defaultdict(list)
        for mention, span in zip(record.mentions, _local_spans(record), strict=True):
            mention.vector = passage.vector(span)
            mention.direction = unit(mention.vector - centres["mention"])
            mention.usual_definition_cosine, mention.usual_use_cosine = usual["definition"], usual["use"]
            if tagging:
                mention.name_chance, mention.inside_chance = tagging.whole(span)[1], tagging.inside(span)
                mention.plain_chance = max(0.0, 1 - mention.name_chance - mention.inside_chance)
            if self._weighs_context:
                mention.context = unit(passage.context(span) - centres["context"])
            if self._scorer.knows_chinese:  # or it has had no examples to learn types from
                mention.types = self.mention_types.chances(mention.vector)
            # What the detector took for one name has one type. Any other span is typed alone.
            alike[mention.key if mention.type else mention].append(mention)
        for same in alike.values():
            best = self._types.best(np.array([one.vector for one in same]), [one.type for one in same])
            for mention in same:
                mention.type, mention.type_chance = best


def _thorough(preset: Preset) -> Preset:
    return replace(preset, settled=math.inf, asks=sys.maxsize, least=0.0)


def _local_spans(record: DocumentRecord) -> list[Span]:
    start, end = record.window
    return [(mention.span[0] - start, min(mention.span[1], end) - start) for mention in record.mentions]
