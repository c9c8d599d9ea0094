"""Measure the matching of names, beside one line of rapidfuzz."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from rapidfuzz import fuzz, process

from nsp_el.evaluation.measures import Measure, calibration_error, proportion
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.names.labelled import LabelledName, Labels, take_labelled_names
from nsp_el.names.matcher import NameMatcher
from nsp_el.names.results import MATCH, NO_MATCH, OUTCOMES, MatchedName

CAUSES = ("gold not among the candidates", "wrong rank", "false NIL", "missed NIL")
FUZZY_CUTOFF = 50  # rapidfuzz answers NIL below this `fuzz.ratio`
_MOST_COMPARISONS = 500_000_000  # rapidfuzz scans the KB for each name, and is left out past this

Judged = tuple[LabelledName, MatchedName]


@dataclass(frozen=True, slots=True)
class NameEvaluation:
    """The matcher's `measures`, rapidfuzz's in `baseline`, and the wrong rows by cause in `errors`."""

    measures: Mapping[str, Measure]
    baseline: Mapping[str, Measure]
    errors: Mapping[str, Sequence[Judged]]

    def to_dict(self, *, examples: int = 5) -> dict[str, Any]:
        """Ready for JSON, with up to `examples` rows for each cause of error."""
        return {
            **{name: asdict(measure) for name, measure in self.measures.items()},
            "rapidfuzz": {name: asdict(measure) for name, measure in self.baseline.items()},
            "errors": {
                cause: {"count": len(rows), "examples": [_example(*row) for row in rows[:examples]]}
                for cause, rows in self.errors.items()
            },
        }

    def tables(self, *, examples: int = 5) -> list[tuple[Sequence[str], list[Sequence[str]]]]:
        """The (headers, rows) of each table for a person to read."""
        measures: list[Sequence[str]] = [
            (
                name.replace("_", " "),
                _percent(measure.value),
                "" if measure.low is None else f"{_percent(measure.low)}-{_percent(measure.high)}",
                str(measure.n),
                _percent(self.baseline.get(name, Measure()).value),
            )
            for name, measure in self.measures.items()
            if measure.n
        ]
        wrong: list[Sequence[str]] = [
            (cause, *_example(*row).values())
            for cause, rows in self.errors.items()
            for row in rows[:examples]
        ]
        tables: list[tuple[Sequence[str], list[Sequence[str]]]] = [
            (("measure", "%", "95% interval", "n", "rapidfuzz, %"), measures),
            (("error", "rows"), [(cause, str(len(rows))) for cause, rows in self.errors.items()]),
            (("error", "name", "gold", "predicted", "outcome"), wrong),
        ]
        return [table for table in tables if table[1]]


def evaluate_names(matcher: NameMatcher, labelled: Labels) -> NameEvaluation:
    """Measure `matcher` on `labelled`: a table's path, a DataFrame, `LabelledName`s or (name, id) pairs."""
    labels = take_labelled_names(labelled, matcher.kb)
    watch = Watch(matcher.kb.path)
    rows = list(zip(labels, matcher.match_rows([label.row() for label in labels]), strict=True))
    watch.check()
    listed = [
        (label.entity_id, [c.entity_id for c in found.candidates]) for label, found in rows if label.entity_id
    ]
    right = [label.entity_id == found.entity_id for label, found in rows]

    def right_among(outcome: str) -> Measure:
        return proportion(
            [ok for ok, (_, found) in zip(right, rows, strict=True) if found.outcome == outcome]
        )

    measures = {
        "top_1": proportion([gold in ids[:1] for gold, ids in listed]),
        "top_3": proportion([gold in ids[:3] for gold, ids in listed]),
        "entity_or_nil": proportion(right),
        "matches_right": right_among(MATCH),
        "no_matches_right": right_among(NO_MATCH),
        **{
            f"{outcome.replace(' ', '_')}_share": proportion([found.outcome == outcome for _, found in rows])
            for outcome in OUTCOMES
        },
        "calibration_error": calibration_error([found.confidence for _, found in rows], right),
    }
    errors = {cause: [row for row in rows if _cause(*row) == cause] for cause in CAUSES}
    return NameEvaluation(measures, fuzzy_baseline(matcher.kb, labels), errors)


def fuzzy_baseline(kb: KnowledgeBase, labels: Sequence[LabelledName]) -> dict[str, Measure]:
    """`extractOne` with `fuzz.ratio` over every name and alias, or nothing if that would take minutes."""
    most = _MOST_COMPARISONS // len(labels)
    if len(kb) > most:
        return {}
    known = list(
        islice(((name, entity.id) for entity in kb for name in (entity.name, *entity.aliases)), most + 1)
    )
    if not 0 < len(known) <= most:
        return {}
    names, first, whole = [name for name, _ in known], [], []
    for label in labels:
        _, score, index = process.extractOne(label.name, names, scorer=fuzz.ratio)
        if label.entity_id:
            first.append(known[index][1] == label.entity_id)
        whole.append((known[index][1] if score >= FUZZY_CUTOFF else None) == label.entity_id)
    return {"top_1": proportion(first), "entity_or_nil": proportion(whole)}


def _cause(label: LabelledName, found: MatchedName) -> str | None:
    ids = [candidate.entity_id for candidate in found.candidates]
    if label.entity_id == found.entity_id:
        return None
    if label.entity_id is None:
        return "missed NIL"
    if label.entity_id not in ids:
        return "gold not among the candidates"
    return "false NIL" if ids[0] == label.entity_id else "wrong rank"


def _example(label: LabelledName, found: MatchedName) -> dict[str, str]:
    names = {candidate.entity_id: candidate.name for candidate in found.candidates}
    gold, predicted = (
        f"{id} {names.get(id, '')}".strip() if id else "NIL" for id in (label.entity_id, found.entity_id)
    )
    return {"name": label.name, "gold": gold, "predicted": predicted, "outcome": found.outcome}


def _percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"
