"""Choose what fills a blank."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nsp_el.errors import InputError
from nsp_el.scoring.reading import Ids, Reading
from nsp_el.tasks.base import Task
from nsp_el.tasks.filler_fit import WEIGHTS, FillerFit
from nsp_el.tasks.labels import check_labels, label_index
from nsp_el.tasks.results import Choice, Trial, choose

_USUAL_BLANKS = re.compile(r"#idiom#|\[MASK\]|[_＿]{2,}")

_Parts = tuple[list[int], list[int], list[list[int]]]


@dataclass(frozen=True, slots=True)
class Gap:
    """A text with one blank, and what may fill it.

    Args:
        text: It must have exactly one blank.
        options: Two or more fillers, of any lengths.
        blank: The mark that stands for the blank. By default it is ___, [MASK] or #idiom#.
    """

    text: str
    options: Sequence[str]
    blank: str | None = None

    def __post_init__(self) -> None:
        check_labels(self.options, "options")
        if (count := len(self.sides) - 1) != 1:
            marks = repr(self.blank) if self.blank else "___, [MASK] or #idiom#"
            raise InputError(
                f"The text {self.text!r:.60} has {f'{count} blanks' if count else 'no blank'}. "
                f"Mark exactly one with {marks}, or name another mark with --blank."
            )

    @property
    def sides(self) -> list[str]:
        """The text before the blank and after it."""
        return self.text.split(self.blank) if self.blank else _USUAL_BLANKS.split(self.text)


class ClozeSolver(Task):
    """Chooses the option that fills a blank. It takes the options of `Task`, and a template with `{text}`."""

    name = "cloze"

    def solve(self, text: str, options: Sequence[str], *, blank: str | None = None) -> Choice:
        """The best option for one blank.

        Args:
            text: It must have exactly one blank.
            options: Two or more fillers, of any lengths.
            blank: The mark that stands for the blank. By default it is ___, [MASK] or #idiom#.
        """
        return next(self.solve_many([Gap(text, options, blank)]))

    def solve_many(self, gaps: Iterable[Gap]) -> Iterator[Choice]:
        """The best option for each blank, lazily and in order.

        Args:
            gaps: The texts, each with its own options.
        """
        return self._in_chunks(self._solve, gaps, 8)

    def fit(
        self, dev: Sequence[tuple[Gap, str]], *, templates: Sequence[str] = (), orders: Sequence[str] = ()
    ) -> list[Trial]:
        """Keep the template and order that do best on a dev set.

        Args:
            dev: (gap, right option) examples.
            templates: Those to try. By default, only the present one.
            orders: Those to try each template in. By default, only the present one.

        Returns:
            Each wording's dev accuracy, best first.
        """
        for number, (gap, answer) in enumerate(dev, 1):
            label_index(answer, gap.options, f"Dev example {number}")

        def answers() -> list[str]:
            return [choice.label for choice in self.solve_many(gap for gap, _ in dev)]

        return self._choose_wording(templates, orders, answers, [answer for _, answer in dev])

    def _solve(self, gaps: Sequence[Gap]) -> Iterator[Choice]:
        parts = [self._parts(gap) for gap in gaps]
        readings = [self._reading(before, after, one) for before, after, options in parts for one in options]
        margins = iter(self.scorer.margins(readings))
        for gap, (before, after, options) in zip(gaps, parts, strict=True):
            scores = [next(margins) for _ in options]
            if not self._preset.recipe:
                scores = self._fit.scores(before, after, options, scores)
            yield choose(gap.options, scores)

    @cached_property
    def _fit(self) -> FillerFit:
        return FillerFit(self.scorer, WEIGHTS[self._evidence])

    def _parts(self, gap: Gap) -> _Parts:
        """The tokens before and after the blank, and each option's."""
        opening, closing = self._frame()
        options = [self._word(option) for option in gap.options]
        # An option takes up its length in position ids twice: in its own segment, and in the blank.
        taken = 3 + len(opening) + len(closing) + 2 * max(map(len, options))
        before, after = gap.sides
        left, right = self._window(self._encode(before, keep_end=True), self._encode(after), taken)
        return opening + left, right + closing, options

    def _reading(self, before: Ids, after: Ids, option: Ids) -> Reading:
        """The text leaves a hole in its position ids, and the option's tokens take them."""
        cls, sep = self.scorer.tokenizer.cls, self.scorer.tokenizer.sep
        start = len(option) + 2 if self.order == "prefix" else 1
        hole = range(start + len(before), start + len(before) + len(option))
        end = hole.stop + len(after)
        text = [
            *zip([*before, *after, sep], [*range(start, hole.start), *range(hole.stop, end + 1)], strict=True)
        ]
        filler = [*zip(option, hole, strict=True), (sep, start - 1 if self.order == "prefix" else end + 1)]
        first, second = (filler, text) if self.order == "prefix" else (text, filler)
        ids, positions = zip((cls, 0), *first, *second, strict=True)
        return Reading(ids, [0] * (len(first) + 1) + [1] * len(second), positions, [0] * len(ids), heads=(0,))
