"""Learn which names are worth detecting: logistic regression over the proposals of labelled texts."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from nsp_el.detection.adapting import MarkedText, adapt
from nsp_el.detection.choice import Selection
from nsp_el.detection.features import describe
from nsp_el.detection.head import own_head
from nsp_el.detection.proposals import Proposal, Survey
from nsp_el.detection.remembered import names_to_remember
from nsp_el.detection.tags import Tagging
from nsp_el.detection.unknown import is_proper_noun
from nsp_el.detection.weights import RULE_LOG_ODDS, DetectionWeights
from nsp_el.errors import InputError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.results import Span

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

MAX_CHARACTERS = 500_000  # More labelled text than this is sampled.
MAX_CHARACTERS_READ = 200_000  # by the model, whose vectors take 1.5 KB a character
MAX_WEIGHTS = 20_000
# L2 penalties. A name's own weights move freely; those that reach unseen names need more evidence.
_NAME_PENALTY = 0.7
_GENERAL_PENALTY = 3.0
_SMALLEST_WEIGHT = 0.1
_FEW_LABELS = 100


@dataclass(frozen=True, slots=True)
class _Case:
    """One proposal of a labelled text. `near_label` says that it overlaps a labelled span."""

    name: str
    features: list[str]
    known: bool
    chosen: bool
    labelled: bool
    near_label: bool
    obvious: bool


def fit_detection(
    kb: KnowledgeBase,
    examples: Sequence[tuple[str, Sequence[Span]]],
    *,
    complete: bool | None = None,
    scorer: "Scorer | None" = None,
    layer: int | None = None,
    types: Sequence[Sequence[Sequence[str]]] | None = None,
    earlier: DetectionWeights | None = None,
) -> DetectionWeights:
    """Fit weights to (text, spans) `examples`, for detection with the names of `kb`.

    `complete` says whether every mention in the texts is marked; by default the labels are judged.
    If not, an unmarked span proves nothing, and all that is learnt is which marked names are missed.

    With a `scorer` whose model has a head for `layer` (by default, the default preset's), the weights correct
    that head's choice too, and the head itself is adapted if the labels mark most proper names. `types` has,
    for each span of each example, the DuEL types that it may have: none if it is not typed.

    With `earlier` weights, these start from them, and keep the names that they remember.
    """
    if not any(spans for _, spans in examples):
        raise InputError("Detection cannot be fitted: no text has a labelled mention.")
    texts = _marked(examples, types)
    before = earlier or DetectionWeights({}, complete=False)
    read, adapted, taggings = _sample(texts, MAX_CHARACTERS_READ), None, None
    if scorer and (head := own_head(scorer, layer)):
        adapted, taggings = adapt(before.head or head, scorer, kb, read, complete=complete is not False)
    cases = [case for text in _sample(texts, MAX_CHARACTERS) for case in _cases(kb, text)]
    if complete is None:  # labels that can teach the head mark most names, however few a text has
        complete = bool(adapted) or _seem_complete([len(spans) for _, spans in examples], cases)
    names = before.names | names_to_remember(kb, texts, complete=complete)
    features = _corrections(cases, complete, before.features)
    weights = replace(before, features=features, complete=complete or before.complete, names=names)
    # Weights that were fitted without a head go on without one, or what they learnt would be passed over.
    if taggings is None or (earlier and earlier.head_features is None):
        return weights
    cases = [case for pair in zip(read, taggings, strict=True) for case in _cases(kb, *pair)]
    head_features = _corrections(cases, complete, before.head_features or {})
    return replace(weights, head_features=head_features, head=adapted or before.head)


def _marked(
    examples: Sequence[tuple[str, Sequence[Span]]], types: Sequence[Sequence[Sequence[str]]] | None
) -> list[MarkedText]:
    if types is None:
        types = [[()] * len(spans) for _, spans in examples]
    if [len(spans) for _, spans in examples] != list(map(len, types)):
        raise InputError("types must have an entry for each span of each example.")
    texts = []
    for (text, spans), kinds in zip(examples, types, strict=True):
        marks = {}
        for (start, end), kind in zip(spans, kinds, strict=True):
            if not 0 <= start < end <= len(text):
                raise InputError(f"The span ({start}, {end}) is not inside its text, {text[:40]!r}.")
            marks[start, end] = (kind,) if isinstance(kind, str) else tuple(kind)
        texts.append(MarkedText(text, marks))
    return texts


def _sample(texts: Sequence[MarkedText], budget: int) -> list[MarkedText]:
    sample = []
    for text in random.Random(0).sample(texts, len(texts)):
        sample.append(text)
        if (budget := budget - len(text.text)) <= 0:
            break
    return sample


def _cases(kb: KnowledgeBase, text: MarkedText, tagging: Tagging | None = None) -> Iterable[_Case]:
    covered = {offset for span in text.marks for offset in range(*span)}
    survey = Survey(kb, text.text, unknown_names=True, singles=True)
    choice = Selection(survey, tagging) if tagging else None
    for proposal, features in describe(survey, choice):
        span, chosen = survey.original_span(proposal), proposal in (choice or survey).chosen
        near_label = not covered.isdisjoint(range(*span))
        obvious = chosen and _is_obvious(proposal, survey)
        yield _Case(proposal.name, features, proposal.known, chosen, span in text.marks, near_label, obvious)


def _corrections(cases: Sequence[_Case], complete: bool, start: Mapping[str, float]) -> dict[str, float]:
    if complete:
        changes = _regress(cases, [case.features for case in cases], start)
    else:
        cases = [case for case in cases if case.near_label]
        # A single character that is marked now and then must not be found everywhere.
        own_features = [[f"name={case.name}"] if len(case.name) > 1 else [] for case in cases]
        changes = {
            name: change for name, change in _regress(cases, own_features, start).items() if change > 0
        }
    weights = {name: round(start.get(name, 0) + changes.get(name, 0), 2) for name in {*start, *changes}}
    largest = sorted(weights, key=lambda name: (-abs(weights[name]), name))[:MAX_WEIGHTS]
    return {name: weights[name] for name in sorted(largest) if abs(weights[name]) >= _SMALLEST_WEIGHT}


def _is_obvious(proposal: Proposal, survey: Survey) -> bool:
    """Would anyone who marks every mention mark this one? A title, or a KB name that is no ordinary word."""
    name, lexicon = proposal.name, survey.lexicon
    is_name = is_proper_noun(name, lexicon) or (len(name) > 2 and not lexicon.frequency(name))
    return proposal.reason == "title" or (proposal.known and is_name)


def _seem_complete(counts: Sequence[int], cases: Sequence[_Case]) -> bool:
    """`counts` is the number of labels in each text. A few corrections must not unlearn every other name."""
    few = sum(counts) < _FEW_LABELS
    if not few and median(counts) > 1:
        return True
    marks = defaultdict(list)
    for case in cases:
        if case.obvious or (few and case.chosen and not case.known):
            marks[case.name].append(case.near_label)
    return len(marks) < (1 if few else 20) or fmean(map(fmean, marks.values())) >= 0.8


def _regress(
    cases: Sequence[_Case], features: Sequence[list[str]], start: Mapping[str, float]
) -> dict[str, float]:
    """How far the labels move each of the `features` from `start`."""
    counts = Counter(feature for row in features for feature in row)
    names = sorted(feature for feature, count in counts.items() if count > 1)
    if not names:
        return {}
    column = {name: index for index, name in enumerate(names)}
    rows = [[column[feature] for feature in row if feature in column] for row in features]
    indices = [index for row in rows for index in row]
    matrix = csr_array(
        (np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])), shape=(len(rows), len(names))
    )
    labels = np.array([case.labelled for case in cases], dtype=float)
    offsets = np.where([case.chosen for case in cases], RULE_LOG_ODDS, -RULE_LOG_ODDS)
    offsets += [sum(start.get(feature, 0.0) for feature in case.features) for case in cases]
    penalty = np.where([name.startswith("name") for name in names], _NAME_PENALTY, _GENERAL_PENALTY)
    # Features range from two cases to nearly all; scaling by their curvature speeds convergence.
    scale = 1 / np.sqrt(penalty + 0.1 * matrix.sum(axis=0))

    def loss_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scale
        log_odds = matrix @ weights + offsets
        loss = (np.logaddexp(0, log_odds) - labels * log_odds).sum() + (penalty * weights**2).sum() / 2
        return loss, (matrix.T @ (expit(log_odds) - labels) + penalty * weights) * scale

    # Not L-BFGS-B: its threaded BLAS calls run a hundred times slower when the cores are busy.
    result = minimize(
        loss_and_gradient, np.zeros(len(names)), jac=True, method="TNC", options={"maxfun": 300}
    )
    return dict(zip(names, (result.x * scale).tolist(), strict=True))
