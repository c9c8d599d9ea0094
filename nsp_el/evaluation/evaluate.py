"""Measure each stage apart and all together, and say why each wrong answer was wrong."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nsp_el.evaluation.dictionary import longest_matches, most_popular
from nsp_el.evaluation.measures import Measure, calibration_error, precision_recall_f1, proportion
from nsp_el.files.labelled import GoldMention, LabelledText, take_labelled
from nsp_el.kb.label_ids import with_current_ids
from nsp_el.kb.watching import Watch
from nsp_el.linking.linker import Linker
from nsp_el.records.results import Mention, Span

CAUSES = (
    "missed span",
    "wrong boundary",
    "gold not retrieved",
    "wrong rank",
    "false NIL",
    "missed NIL",
    "wrong type",
)
_THRESHOLDS = (0.0, 0.5, 0.7, 0.9)

Answers = Mapping[Span, str | None]  # the entity's id at each detected span


@dataclass(frozen=True, slots=True)
class Outcome:
    """A labelled mention, and the linker's answer when it is given the span.

    `span_error` is how detection failed on it, and `type` is its type when the KB is not consulted.
    """

    text: str
    gold: GoldMention
    answer: Mention
    type: str | None
    span_error: str | None

    @property
    def linked_right(self) -> bool:
        return self.answer.entity_id == self.gold.entity_id

    @property
    def retrieved(self) -> bool:
        return any(candidate.entity_id == self.gold.entity_id for candidate in self.answer.candidates)

    @property
    def answer_error(self) -> str | None:
        gold, answer = self.gold, self.answer
        if gold.entity_id is None:
            if answer.entity_id is not None:
                return "missed NIL"
            return "wrong type" if gold.types and answer.type not in gold.types else None
        if not self.retrieved:
            return "gold not retrieved"
        if answer.candidates[0].entity_id != gold.entity_id:
            return "wrong rank"
        return None if self.linked_right else "false NIL"

    def expected(self) -> str:
        return self.gold.entity_id or "|".join(f"NIL_{kind}" for kind in self.gold.types) or "NIL"

    def given(self) -> str:
        return self.answer.entity_id or f"NIL_{self.answer.type}"


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`measures` by name, and `errors` by cause.

    `coverage` maps a least confidence to the share of linkable mentions linked, and the precision.
    """

    measures: Mapping[str, Measure]
    coverage: Mapping[float, tuple[Measure, Measure]]
    errors: Mapping[str, Sequence[Outcome]]

    def to_dict(self, *, examples: int = 5) -> dict[str, Any]:
        """Ready for JSON, with that many `examples` of each error."""
        return {
            **{name: asdict(measure) for name, measure in self.measures.items()},
            "coverage": [
                {"min_confidence": least, "coverage": covered.value, "precision": precise.value}
                for least, (covered, precise) in self.coverage.items()
            ],
            "errors": {
                cause: {"count": len(outcomes), "examples": [_example(one) for one in outcomes[:examples]]}
                for cause, outcomes in self.errors.items()
            },
        }


def evaluate(linker: Linker, labelled: str | Path | Iterable[LabelledText]) -> Evaluation:
    """Measure `linker` on `labelled`, a file or its texts. For a table of names, use `evaluate_names`."""
    texts, watch = with_current_ids(linker.kb, take_labelled(labelled)), Watch(linker.kb.path)
    results = tqdm(linker.link_many(text.text for text in texts), "Whole texts", len(texts), disable=None)
    found = [
        _judgeable(text, {(one.start, one.end): one.entity_id for one in result.mentions})
        for text, result in zip(texts, results, strict=True)
    ]
    detected = [set(answers) for answers in found]
    by_text = given_span_outcomes(linker, texts, detected)
    outcomes = [outcome for some in by_text for outcome in some]
    plain = [_judgeable(text, longest_matches(linker.kb, text.text)) for text in texts]
    watch.check()
    whole = [
        (
            len({_span(one.gold) for one in some if not one.span_error and not one.answer_error}),
            len(spans),
            len(some),
        )
        for some, spans in zip(by_text, detected, strict=True)
    ]
    measures = {
        **detection_measures(texts, detected),
        **given_span_measures(by_text),
        **precision_recall_f1("end_to_end", whole),
        **precision_recall_f1("links", list(map(_link_counts, texts, found))),
        **precision_recall_f1("dictionary_links", list(map(_link_counts, texts, plain))),
        "dictionary_linking": proportion(
            [most_popular(linker.kb, one.answer.text) == one.gold.entity_id for one in outcomes]
        ),
    }
    errors = {
        cause: [one for one in outcomes if cause in (one.span_error, one.answer_error)] for cause in CAUSES
    }
    return Evaluation(measures, {least: _coverage(outcomes, least) for least in _THRESHOLDS}, errors)


def detection_measures(texts: Sequence[LabelledText], detected: Sequence[set[Span]]) -> dict[str, Measure]:
    golds = [set(map(_span, text.mentions)) for text in texts]
    counts = [(len(gold & found), len(found), len(gold)) for gold, found in zip(golds, detected, strict=True)]
    return precision_recall_f1("detection", counts)


def given_span_measures(by_text: Sequence[Sequence[Outcome]]) -> dict[str, Measure]:
    outcomes = [outcome for some in by_text for outcome in some]
    linkable = [one for one in outcomes if one.gold.entity_id is not None]
    # With no candidates, the confidence is about the type.
    judged = [one for one in outcomes if one.answer.candidates]
    return {
        "candidate_recall": proportion([one.retrieved for one in linkable]),
        "ranking": proportion([one.answer_error != "wrong rank" for one in linkable if one.retrieved]),
        **precision_recall_f1("nil", [_nil_counts(some) for some in by_text]),
        "linking": proportion([one.linked_right for one in outcomes]),
        "typing": proportion([one.type in one.gold.types for one in outcomes if one.type]),
        "calibration_error": calibration_error(
            [one.answer.confidence for one in judged], [one.linked_right for one in judged]
        ),
    }


def given_span_outcomes(
    linker: Linker, texts: Sequence[LabelledText], detected: Sequence[set[Span]]
) -> list[list[Outcome]]:
    results = tqdm(
        linker.link_many(text.document() for text in texts), "Given spans", len(texts), disable=None
    )
    by_text = []
    for text, spans, result in zip(texts, detected, results, strict=True):
        outcomes = []
        for gold, answer in zip(text.mentions, result.mentions, strict=True):
            kind = None
            if gold.entity_id is None and gold.types:
                kind = answer.type
                if answer.entity_id is not None:  # a wrong link shows the entity's type, not the mention's
                    ((kind,),) = linker.type_mentions([LabelledText(text.text, (gold,)).document()])
            outcomes.append(Outcome(text.text, gold, answer, kind, _span_error(gold, spans)))
        by_text.append(outcomes)
    return by_text


def _judgeable(text: LabelledText, answers: Answers) -> Answers:
    """Where only some mentions are labelled, a span away from them all is neither right nor wrong."""
    return {
        span: answer
        for span, answer in answers.items()
        if text.complete is not False
        or span in text.not_names
        or any(_overlaps(m, span) for m in text.mentions)
    }


def _link_counts(text: LabelledText, answers: Answers) -> tuple[int, int, int]:
    """Right, given and wanted links. NILs are left out, or a file's untouched ones would swell the score."""
    wanted = {(_span(gold), gold.entity_id) for gold in text.mentions if gold.entity_id}
    given = {(span, answer) for span, answer in answers.items() if answer}
    return len(wanted & given), len(given), len(wanted)


def _overlaps(gold: GoldMention, span: Span) -> bool:
    return span[0] < gold.end and gold.start < span[1]


def _span(gold: GoldMention) -> Span:
    return gold.start, gold.end


def _span_error(gold: GoldMention, detected: set[Span]) -> str | None:
    if _span(gold) in detected:
        return None
    return "wrong boundary" if any(_overlaps(gold, span) for span in detected) else "missed span"


def _nil_counts(outcomes: Sequence[Outcome]) -> tuple[int, int, int]:
    said = [one for one in outcomes if one.answer.entity_id is None]
    return (
        sum(one.linked_right for one in said),
        len(said),
        sum(one.gold.entity_id is None for one in outcomes),
    )


def _coverage(outcomes: Sequence[Outcome], least: float) -> tuple[Measure, Measure]:
    def kept(one: Outcome) -> bool:
        return one.answer.entity_id is not None and one.answer.confidence >= least

    covered = proportion([kept(one) for one in outcomes if one.gold.entity_id is not None])
    return covered, proportion([one.linked_right for one in outcomes if kept(one)])


def _example(outcome: Outcome) -> dict[str, Any]:
    answer = outcome.answer
    return {
        "context": outcome.text[max(0, answer.start - 20) : answer.end + 20],
        "mention": answer.text,
        "start": answer.start,
        "gold": outcome.expected(),
        "predicted": outcome.given(),
    }
