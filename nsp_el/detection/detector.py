"""Find the spans of a text that are worth linking."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from nsp_el.detection.choice import Selection
from nsp_el.detection.head import NameHead, own_head
from nsp_el.detection.proposals import Proposal, Survey
from nsp_el.detection.remembered import with_remembered
from nsp_el.detection.tags import Tagging
from nsp_el.detection.weights import DetectionWeights
from nsp_el.errors import InputError
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.passage import Passage
from nsp_el.records.results import Span
from nsp_el.scoring.passages import read_passages
from nsp_el.text.cutting import pieces

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

_BLOCK = 5_000  # A long text is read a block at a time, which keeps memory flat.


@dataclass(frozen=True, slots=True)
class Detection:
    """A `span` worth linking.

    `type` is the head's DuEL type, or "" if only the rules or the KB found the span. `name_chance` is the
    head's chance that exactly this span is a proper name, and 0 without a head.
    """

    span: Span
    type: str = ""
    name_chance: float = 0.0


@dataclass(frozen=True, slots=True)
class Detector:
    """Finds the names of `kb` and, with `unknown_names`, other titles and proper names.

    A learned head chooses among them if `scorer` is a model that has one, and otherwise rules do. `weights`
    from `fit_detection` correct either.
    """

    kb: KnowledgeBase
    _: KW_ONLY
    weights: DetectionWeights | None = None
    unknown_names: bool = True
    scorer: "Scorer | None" = None

    def __post_init__(self) -> None:
        if not isinstance(self.weights, DetectionWeights | None):
            raise InputError("weights must come from fit_detection or DetectionWeights.from_dict.")

    def detect(self, text: str) -> list[Span]:
        """(start, end) offsets into `text`, sorted and not overlapping."""
        head = None
        if self.scorer and self._head_chooses:
            adapted = self.weights and self.weights.head
            head = self._head(adapted.layer if adapted else None)
        spans = []
        for offset, stop in pieces(text, _BLOCK):
            block = text[offset:stop]
            if head and self.scorer:
                found = [one.span for one in self.find(read_passages(self.scorer, [block], head.layer)[0])]
            else:
                found = self._by_rules(block)
            spans += [(offset + start, offset + end) for start, end in found]
        return spans

    def find(self, passage: Passage) -> list[Detection]:
        """The mentions in a `passage` that this detector's scorer has read, sorted and not overlapping."""
        return self.choose(passage.text, self.tag(passage))

    def tag(self, passage: Passage) -> Tagging | None:
        """Internal: the head's view of a `passage`, if there is a head for its layer."""
        head = self._head(passage.layer)
        return head.tag(passage) if head else None

    def choose(self, text: str, tagging: Tagging | None) -> list[Detection]:
        """Internal: the mentions in a `text`, given its `tagging`."""
        if not tagging or not self._head_chooses:
            return [Detection(span) for span in self._by_rules(text)]
        # Unknown names are chosen in any case, since they hide the KB names inside them.
        survey = Survey(self.kb, text, unknown_names=True, singles=bool(self.weights))
        choice = Selection(survey, tagging)
        chosen = self._chosen(survey, choice)
        if not self.unknown_names:
            chosen = filter(None, map(choice.known_form, chosen))
        return [Detection(survey.original_span(one), *choice.name(one)) for one in sorted(chosen)]

    def name_chances(self, passage: Passage, spans: Sequence[Span]) -> list[tuple[float, float]]:
        """For each of the `passage`'s `spans`, the chances that it is a whole name and inside a longer one.

        Both are 0 without a head.
        """
        tagging = self.tag(passage)
        return [(tagging.whole(span)[1], tagging.inside(span)) if tagging else (0.0, 0.0) for span in spans]

    @property
    def _head_chooses(self) -> bool:
        """Weights that were fitted to the rules alone mean nothing to a head."""
        return not self.weights or self.weights.head_features is not None

    def _head(self, layer: int | None) -> NameHead | None:
        if not self.scorer:
            return None
        fingerprint, adapted = self.scorer.checkpoint.fingerprint, self.weights and self.weights.head
        if adapted and (adapted.fingerprint, adapted.layer) == (fingerprint, layer):
            return adapted
        return own_head(self.scorer, layer)

    def _by_rules(self, text: str) -> list[Span]:
        survey = Survey(self.kb, text, unknown_names=self.unknown_names, singles=bool(self.weights))
        return sorted(map(survey.original_span, self._chosen(survey, None)))

    def _chosen(self, survey: Survey, choice: Selection | None) -> Iterable[Proposal]:
        if not self.weights:
            return (choice or survey).chosen
        chosen = self.weights.choose(survey, choice)
        return with_remembered(self.weights.names, survey, chosen) if self.unknown_names else chosen
