"""Give a text one of any set of labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from nsp_el.errors import InputError
from nsp_el.scoring.reading import Floats, Ids, Reading
from nsp_el.tasks.base import Task, TaskOptions
from nsp_el.tasks.label_prompts import LabelPrompts
from nsp_el.tasks.labels import check_distinct, label_index
from nsp_el.tasks.margin_survey import MarginSurvey
from nsp_el.tasks.prototypes import Prototypes, learn_prototypes
from nsp_el.tasks.results import Choice, Trial, choose
from nsp_el.tasks.slot_survey import SlotSurvey
from nsp_el.tasks.templates import fill

_FEW_LABELS = 16  # above this the slot survey takes over, and no text gets more exact pairs
# Chosen on FewCLUE's train and dev files: the survey's weight beside an exact margin's 1,
# and the share of a label's bias in the survey that its exact margin has too.
_SURVEY = 0.3
_SHARED_BIAS = 0.4
_REFUSAL = 0.3  # the weight of a margin well below 0
_CALIBRATION_DOUBT = 10  # as many imagined texts with no bias, so that a handful of real ones changes little


class _Look(NamedTuple):
    """A text's tokens, a first score for every label, and the survey's vector."""

    ids: Ids
    scores: Any
    vector: Floats


class _Effort(NamedTuple):
    """How many labels get an exact pair."""

    all_exact: int  # every one, up to this many labels
    after_margins: int
    after_slot: int  # at least, and more while they fit in `slot_tokens`
    slot_tokens: int


_USUAL, _FRUGAL = _Effort(_FEW_LABELS, 6, 4, 768), _Effort(4, 3, 2, 256)


class Classifier(Task):
    """Gives a text one of any set of labels, with no training.

    Args:
        labels: A list of names, or a mapping from each name to its description. They may be left out with
            a `profile`, or with a model that `tune` made for classification.
        **options: `scorer`, `model`, `device`, `preset`, `profile`, `max_tokens`, `template` and `order`,
            as for `Task`. The template has `{label}`, and may have `{description}`.
    """

    name = "classify"
    _slots = ("label",)
    _optional_slots = ("description",)

    def __init__(
        self, labels: Sequence[str] | Mapping[str, str] | None = None, **options: Unpack[TaskOptions]
    ) -> None:
        given = None if labels is None else _described(labels)
        super().__init__(**options)
        described = self._setting("labels", given, self._tuned.get("labels"))
        if described is None:
            raise InputError("There are no labels. Give them with --labels or --labels-file.")
        self._descriptions: dict[str, str] = dict(described)
        self.labels = tuple(self._descriptions)
        self._bias = np.array(self._saved.get("bias", [0.0] * len(self.labels)))
        self._prototypes: Prototypes | None = self._saved.get("prototypes")
        by_slot = len(self.labels) > _FEW_LABELS
        self._survey_kind: str = self._saved.get("survey", "slot" if by_slot else "margin")
        self._effort = _FRUGAL if self._preset.frugal else _USUAL
        self._filled: dict[str, LabelPrompts] = {}
        self._surveys: dict[str, MarginSurvey | SlotSurvey] = {}

    def classify(self, text: str) -> Choice:
        """The best label, and every label's score.

        Args:
            text: A long one loses its end.
        """
        return next(self.classify_many([text]))

    def classify_many(self, texts: Iterable[str], *, calibrate: bool = False) -> Iterator[Choice]:
        """Lazily and in order. A text's result does not depend on the others, unless `calibrate` is set.

        Args:
            texts: A long one loses its end.
            calibrate: Read all the texts first, to learn how much the model favours each label whatever the
                text says, and what each label's texts look like. Later calls and `save` keep both. It suits
                labels of similar frequency.
        """
        readings = self._shortlist_size([]) if self._shortlisted else len(self.labels)
        look = partial(self._look, calibrated=calibrate or bool(self._bias.any()))
        looks: Iterable[_Look] = self._in_chunks(look, texts, readings)
        if calibrate and (looks := list(looks)):
            self._calibrate(looks)
        return self._in_chunks(self._decide, looks, readings)

    def fit(
        self, dev: Sequence[tuple[str, str]], *, templates: Sequence[str] = (), orders: Sequence[str] = ()
    ) -> list[Trial]:
        """Keep the template and order that do best on a dev set.

        Args:
            dev: (text, label) examples.
            templates: Those to try. By default, only the present one.
            orders: Those to try each template in. By default, only the present one.

        Returns:
            Each wording's dev accuracy, best first.
        """
        gold = [label_index(label, self.labels, f"Dev example {n}") for n, (_, label) in enumerate(dev, 1)]
        self._bias, self._prototypes = np.zeros(len(self.labels)), None  # they belong to one wording

        def answers() -> list[int]:
            return [choice.index for choice in self.classify_many(text for text, _ in dev)]

        return self._choose_wording(templates, orders, answers, gold)

    def training_pairs(self, examples: Iterable[tuple[str, str]]) -> Iterator[tuple[list[Reading], int]]:
        """For each example, one pair for every label, and the index of the right one.

        Args:
            examples: (text, label) examples.
        """
        prompts = self._prompts().filled
        for number, (text, label) in enumerate(examples, 1):
            ids = self._encode(text)
            yield (
                [self._pair(prompt, ids) for prompt in prompts],
                label_index(label, self.labels, f"Example {number}"),
            )

    def settings(self) -> dict[str, Any]:
        calibration: dict[str, Any] = {"survey": self._survey_kind, "bias": self._bias.tolist()}
        if self._prototypes:
            calibration["prototypes"] = self._prototypes.to_dict()
        return {**super().settings(), "labels": list(self._descriptions.items()), **calibration}

    @property
    def _tuned(self) -> Mapping[str, Any]:
        task = self.scorer.checkpoint.config.get("nsp_el_task", {})
        return task if task.get("name") == self.name else {}

    def _usual_wording(self) -> tuple[str, str]:
        if self._tuned:
            return self._tuned["template"], self._tuned["order"]
        return "这是关于{label}的内容" if self._chinese else "It is about {label}.", "prefix"

    @property
    def _plain(self) -> bool:
        """Margins alone: the paper's recipe, and all that tuning trains."""
        return self._preset.recipe or bool(self._tuned)

    @property
    def _shortlisted(self) -> bool:
        return not self._plain and len(self.labels) > self._effort.all_exact

    def _prompts(self) -> LabelPrompts:
        if self.template not in self._filled:
            filled = [self._prompt(label, description) for label, description in self._descriptions.items()]
            self._filled[self.template] = LabelPrompts(filled, self.max_tokens)
        return self._filled[self.template]

    def _survey(self) -> MarginSurvey | SlotSurvey:
        if self.template not in self._surveys:
            survey = SlotSurvey if self._survey_kind == "slot" else MarginSurvey
            self._surveys[self.template] = survey(self.scorer, self._prompts())
        return self._surveys[self.template]

    def _prompt(self, label: str, description: str) -> list[int]:
        prompt = fill(self.template, label=label, description=description)
        if description and "{description}" not in self.template:
            prompt += ("，" if self._chinese else " ") + description
        return self._encode(prompt)[: self.max_tokens // 2] or [self.scorer.tokenizer.unknown]

    def _look(self, texts: Sequence[str], calibrated: bool) -> Iterator[_Look]:
        encoded = [self._encode(text) for text in texts]
        scores = np.zeros((len(texts), len(self.labels)))
        vectors = np.zeros((len(texts), 0), np.float32)
        if not self._plain:
            surveyed, vectors = self._survey().look(encoded)
            scores += surveyed
        if not self._shortlisted:
            pairs = [self._pair(prompt, ids) for ids in encoded for prompt in self._prompts().filled]
            scores = _SURVEY * scores + self._exact(pairs, calibrated).reshape(scores.shape)
        return map(_Look, encoded, scores, vectors)

    def _calibrate(self, looks: Sequence[_Look]) -> None:
        scores = np.array([look.scores for look in looks])
        self._bias = (scores - scores.mean(1, keepdims=True)).sum(0) / (len(scores) + _CALIBRATION_DOUBT)
        if not self._plain:
            # Copies of a text would vouch for each other.
            once = list({tuple(look.ids): index for index, look in enumerate(looks)}.values())
            vectors = np.array([looks[index].vector for index in once])
            self._prototypes = learn_prototypes(vectors, scores[once] - self._bias, self._survey().scale)

    def _decide(self, looks: Sequence[_Look]) -> Iterator[Choice]:
        scores = np.array([look.scores for look in looks]) - self._bias
        if self._prototypes:
            scores += self._prototypes.scores(np.array([look.vector for look in looks]))
        if self._shortlisted:
            prompts = self._prompts().filled
            rankings = zip((look.ids for look in looks), np.argsort(-scores, kind="stable"), strict=True)
            shortlists = [(ids, ranking[: self._shortlist_size(ids)]) for ids, ranking in rankings]
            pairs = [self._pair(prompts[at], ids) for ids, best in shortlists for at in best]
            margins = iter(self._exact(pairs, bool(self._bias.any())))
            scores *= _SURVEY
            for row, (_, best) in zip(scores, shortlists, strict=True):
                gains = np.fromiter(margins, float, len(best)) - _SHARED_BIAS * self._bias[best]
                # Measured from the least of them, so that no label off the shortlist overtakes one on it.
                row[best] += gains - gains.min()
        return (choose(self.labels, row) for row in scores)

    def _exact(self, pairs: Sequence[Reading], calibrated: bool) -> Any:
        """Margins, with less weight below 0 unless a calibration or tuning has dealt with the labels' bias.

        How firmly the head refuses a prompt depends more on the prompt than on the text.
        """
        margins = self.scorer.margins(pairs)
        if calibrated or self._plain:
            return margins
        return _REFUSAL * margins + (1 - _REFUSAL) * np.logaddexp(0, margins)

    def _shortlist_size(self, text: Ids) -> int:
        if self._survey_kind == "margin":
            return self._effort.after_margins
        # A short text gives the slot less to go on, and its pairs are cheap.
        pair_tokens = len(text) + self.max_tokens - self._prompts().room
        return max(self._effort.after_slot, min(_FEW_LABELS, self._effort.slot_tokens // pair_tokens))


def _described(labels: Sequence[str] | Mapping[str, str]) -> list[list[str]]:
    """Each label with its description, as JSON keeps them in order."""
    names = check_distinct(labels)
    descriptions = [labels[name] or "" if isinstance(labels, Mapping) else "" for name in names]
    if not all(isinstance(description, str) for description in descriptions):
        raise InputError("A label's description must be text.")
    return [list(both) for both in zip(names, descriptions, strict=True)]
