"""Say what a pronoun refers to, with the two-stage prompt."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from nsp_el.errors import InputError
from nsp_el.records.results import Span
from nsp_el.scoring.reading import Reading
from nsp_el.tasks.base import TaskOptions
from nsp_el.tasks.evidence import Gauge, blank_log_probs, cosines, mean_log_prob, span_means
from nsp_el.tasks.labels import check_labels
from nsp_el.tasks.results import Choice, Verdict, choose
from nsp_el.tasks.scale import ScaleTask

# Chosen on CLUEWSC's train and dev files, where 0 is near the median.
_LIKENESS = Gauge(0.59, 0.065, 1.0)  # the cosine of the pronoun's vector and the noun's
# The same for the noun's last token, which is its head, once the passage's mean vector is off both.
_HEAD_LIKENESS = Gauge(0.06, 0.12, 0.7)
_NOUN_FITS = Gauge(-5.2, 3.2, 0.4)  # the masked-LM head's log-chance of the noun in the pronoun's place
_MARGIN = Gauge(9.3, 2.9, 0.1)


@dataclass(frozen=True, slots=True)
class Reference:
    """The claim that `pronoun` means `noun`.

    Args:
        text: The passage.
        pronoun: A word in the text.
        noun: What it may refer to.
        pronoun_start: The pronoun's offset, in code points. By default its last occurrence is taken.
    """

    text: str
    pronoun: str
    noun: str
    pronoun_start: int | None = None

    def __post_init__(self) -> None:
        if not self.pronoun.strip() or not self.noun.strip():
            raise InputError("The pronoun and the noun must not be empty.")
        if self.pronoun not in self.text:
            raise InputError(f"The pronoun {self.pronoun!r} is not in the text {self.text!r:.60}.")
        if self.start < 0 or not self.text.startswith(self.pronoun, self.start):
            raise InputError(
                f"The text does not have {self.pronoun!r} at {self.start}. Offsets count code points from 0."
            )

    @property
    def start(self) -> int:
        """Where the pronoun starts."""
        return self.text.rindex(self.pronoun) if self.pronoun_start is None else self.pronoun_start


class CorefResolver(ScaleTask[Reference]):
    """Chooses the noun that a pronoun means, or checks a claim about it.

    Args:
        labels: For `check_many`, from the least likely to the most. The default is "false" and "true".
        proportions: How common each label is, for ranking. By default the dev set's, or equal.
        **options: `scorer`, `model`, `device`, `preset`, `profile`, `max_tokens`, `template` and `order`,
            as for `Task`. The template has `{text}` and `{pronoun}`.
    """

    name = "coref"
    _slots = ("text", "pronoun")

    def __init__(
        self,
        labels: Sequence[str] | None = None,
        *,
        proportions: Sequence[float] | None = None,
        **options: Unpack[TaskOptions],
    ) -> None:
        super().__init__(labels, proportions, **options)

    def resolve(
        self, text: str, pronoun: str, candidates: Sequence[str], *, pronoun_start: int | None = None
    ) -> Choice:
        """Which of the candidate nouns is meant.

        Args:
            text: The passage.
            pronoun: A word in the text.
            candidates: The nouns that it may refer to.
            pronoun_start: The pronoun's offset, in code points. By default its last occurrence is taken.
        """
        nouns = check_labels(candidates, "candidates", least=1)
        return next(self.resolve_many([[Reference(text, pronoun, noun, pronoun_start) for noun in nouns]]))

    def resolve_many(self, questions: Iterable[Sequence[Reference]]) -> Iterator[Choice]:
        """The best noun for each question, lazily and in order.

        Args:
            questions: Each is the rival claims about one pronoun.
        """
        for rivals in questions:
            yield choose([rival.noun for rival in rivals], list(self.scores(rivals)))

    def check_many(
        self, references: Iterable[Reference], *, mapping: str = "thresholds", batch_size: int = 32
    ) -> Iterator[Verdict]:
        """Whether each claim holds.

        Args:
            references: The claims.
            mapping: "thresholds" judges each alone, by the cut points from `fit`. "batch" and "set" rank it
                against the others in its batch or in the whole input, and cut by the labels' proportions.
            batch_size: How many are ranked together under "batch".
        """
        return self._label_many(references, mapping, batch_size)

    def _usual_wording(self) -> tuple[str, str]:
        if self._chinese:
            return "{text}上文中{pronoun}是指", "suffix"
        return '{text} Here, "{pronoun}" refers to', "suffix"

    def _score(self, samples: Sequence[Reference]) -> Iterable[float]:
        margins = self.scorer.margins([self._reading(sample) for sample in samples])
        if self._preset.recipe:
            return margins
        scenes = [self._scene(sample) for sample in samples]
        spans = [
            (ids, [pronoun, noun, (noun[1] - 1, noun[1]), (0, len(ids))]) for ids, pronoun, noun in scenes
        ]
        pronouns, named, heads, passages = np.stack(span_means(self.scorer, spans), axis=1)
        likeness = _LIKENESS(cosines(pronouns, named))
        if self._evidence > 1:
            likeness += _HEAD_LIKENESS(cosines(pronouns - passages, heads - passages))
        nouns = [ids[slice(*noun)] for ids, _, noun in scenes]
        blanks = [(ids[:start], noun[1] - noun[0], ids[end:]) for ids, (start, end), noun in scenes]
        fits = list(map(mean_log_prob, blank_log_probs(self.scorer, blanks), nouns))
        fit = _NOUN_FITS(fits) if self.scorer.has_masked_lm else 0
        return likeness + fit + _MARGIN(margins)

    def _reading(self, reference: Reference) -> Reading:
        opening, closing = self._frame(pronoun=reference.pronoun)
        noun = self._word(reference.noun)
        before = self._encode(reference.text[: reference.start], keep_end=True)
        after = self._encode(reference.text[reference.start :])
        before, after = self._window(before, after, 3 + len(opening) + len(closing) + len(noun))
        return self._pair(noun, [*opening, *before, *after, *closing])

    def _scene(self, reference: Reference) -> tuple[list[int], Span, Span]:
        """The tokens around the pronoun, with its span and the noun's. A noun out of sight is put first."""
        text, start = reference.text, reference.start
        pronoun, noun = self._word(reference.pronoun), self._word(reference.noun)
        before, after = self._window(
            self._encode(text[:start], keep_end=True),
            self._encode(text[start + len(reference.pronoun) :]),
            2 + len(pronoun) + 2 * len(noun),
        )
        ids, at = [*before, *pronoun, *after], len(before)
        places = [place for place in range(len(ids)) if ids[place : place + len(noun)] == noun]
        if not places:
            ids, at, places = noun + ids, at + len(noun), [0]
        # The nearest occurrence before the pronoun, or else the nearest after it.
        place = min(places, key=lambda place: (place >= at, abs(place - at)))
        return ids, (at, at + len(pronoun)), (place, place + len(noun))
