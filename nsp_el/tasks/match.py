"""Say how well two texts match."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

from nsp_el.scoring.reading import Ids, Reading, pair
from nsp_el.tasks.base import TaskOptions
from nsp_el.tasks.denial import denies
from nsp_el.tasks.relations import CONNECTIVE_TOKENS, entailment, similarity, topicality
from nsp_el.tasks.results import Verdict
from nsp_el.tasks.scale import ScaleTask
from nsp_el.tasks.templates import check_choice

RELATIONS = ("similar", "entails", "keywords", "follows")
_MOST_KEYWORDS = 50

Pair = tuple[str, str]


class Matcher(ScaleTask[Pair]):
    """Gives a pair of texts a score, and a label on a scale.

    Args:
        labels: From the least matching to the most. The default is "false" and "true".
        relation: What the labels measure: "similar" (the default), "entails", "keywords" or "follows".
        proportions: How common each label is, for ranking. By default the dev set's, or equal.
        **options: `scorer`, `model`, `device`, `preset`, `profile`, `max_tokens`, `template` and `order`,
            as for `Task`. The template wraps the first segment's `{text}`.
    """

    name = "match"
    orders = ("given", "reversed")

    def __init__(
        self,
        labels: Sequence[str] | None = None,
        *,
        relation: str | None = None,
        proportions: Sequence[float] | None = None,
        **options: Unpack[TaskOptions],
    ) -> None:
        self.relation = check_choice(relation or RELATIONS[0], RELATIONS, "relation")
        super().__init__(labels, proportions, **options)
        self.relation = check_choice(
            self._setting("relation", relation, self.relation), RELATIONS, "relation"
        )

    def match(self, first: str, second: str) -> Verdict:
        """One pair's label and score.

        Args:
            first: A text: the premise, or the abstract.
            second: The text that is compared with it, or keywords with commas between them.
        """
        return next(self.match_many([(first, second)]))

    def match_many(
        self, pairs: Iterable[Pair], *, mapping: str = "thresholds", batch_size: int = 32
    ) -> Iterator[Verdict]:
        """Each pair's label and score, in order.

        Args:
            pairs: (first, second) texts.
            mapping: "thresholds" judges each alone, by the cut points from `fit`. "batch" and "set" rank it
                against the others in its batch or in the whole input, and cut by the labels' proportions.
            batch_size: How many are ranked together under "batch".
        """
        return self._label_many(pairs, mapping, batch_size)

    def settings(self) -> dict[str, Any]:
        return {**super().settings(), "relation": self.relation}

    def _usual_wording(self) -> tuple[str, str]:
        return "{text}", "reversed" if self._chinese and self.relation in ("similar", "entails") else "given"

    def _score(self, samples: Sequence[Pair]) -> Iterable[float]:
        encoded = [(self._encode(first), self._encode(second)) for first, second in samples]
        pairs = [self._shorten(*both, taken=CONNECTIVE_TOKENS) for both in encoded]
        margins = self.scorer.margins([self._reading(*both) for both in encoded])
        if self._preset.recipe or self.relation == "follows":
            return margins
        if self.relation == "entails":
            denials = [self._evidence > 1 and denies(second, first) for first, second in samples]
            return entailment(self.scorer, pairs, margins, denials, chinese=self._chinese)
        if self.relation == "keywords":
            lists = [[*map(self._word, _keywords(second))] for _, second in samples]
            return topicality(
                self.scorer, list(zip((text for text, _ in pairs), lists, strict=True)), margins
            )
        return similarity(self.scorer, pairs, margins)

    def _reading(self, first: Ids, second: Ids) -> Reading:
        before, after = self._frame()
        texts = (first, second) if self.order == "given" else (second, first)
        opening, closing = self._shorten(*texts, taken=3 + len(before) + len(after))
        return pair(self.scorer.tokenizer, [*before, *opening, *after], closing)


def _keywords(joined: str) -> list[str]:
    return [word for word in re.split("[,，;；、|]", joined) if word.strip()][:_MOST_KEYWORDS] or [joined]
