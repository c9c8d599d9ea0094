"""Fill a prompt within a token budget, so that the mention and the prompt's own words always survive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nsp_el.errors import InputError
from nsp_el.prompts.templates import Prompt
from nsp_el.records.results import Span
from nsp_el.scoring.reading import Reading, pair, share_budget
from nsp_el.scoring.scorer import Scorer

_PAIR_TOKENS = 128
_MENTION_TOKENS = 24
_CHARACTERS_PER_TOKEN = 12  # an upper bound, so that a long text is not tokenised whole for each mention


@dataclass(frozen=True, slots=True)
class Budget:
    """The most tokens on each side of the mention, and in the description."""

    side: int
    description: int


@dataclass(frozen=True, slots=True)
class Piece:
    """Some text with its tokens. Pieces are tokenised apart, so users' text never meets a template."""

    text: str = ""
    ids: tuple[int, ...] = ()

    def __add__(self, other: "Piece") -> "Piece":
        return Piece(self.text + other.text, self.ids + other.ids)


@dataclass(frozen=True, slots=True)
class Question:
    """One mention's prompts: `first`, then `lead` and one of `options`."""

    first: Piece
    lead: Piece
    options: tuple[Piece, ...]

    def segments(self, option: int) -> tuple[str, str]:
        return self.first.text, self.lead.text + self.options[option].text


class Phraser:
    """`tidy` respells users' text as the model knows it best."""

    def __init__(self, scorer: Scorer, prompt: Prompt, budget: Budget, *, tidy: bool = True) -> None:
        self._tokenizer, self._budget = scorer.tokenizer, budget
        self._total = min(_PAIR_TOKENS, scorer.max_tokens)
        self._respell = scorer.tokenizer.tidy if tidy else str
        self._frames = [
            [Piece(part, tuple(self._tokenizer.encode(part))) for part in frame.split("{mention}")]
            for frame in (*prompt.first.split("{text}"), *prompt.second.split("{description}"))
        ]
        longest = Piece("", (scorer.tokenizer.unknown,) * _MENTION_TOKENS)
        if self._room(longest, [self._fill(frame, longest) for frame in self._frames]) < 8:
            raise InputError(f"The prompt leaves no room for text in {self._total} tokens. Shorten it.")

    def mention(self, text: str) -> Piece:
        return self.head(text, _MENTION_TOKENS)

    def window(self, text: str, span: Span, side: int) -> tuple[Piece, Piece, Piece]:
        """The mention, between at most `side` tokens on its left and on its right."""
        start, end = span
        reach = side * _CHARACTERS_PER_TOKEN
        left, right = _enough(text[max(0, start - reach) : start][::-1], side)[::-1], text[end : end + reach]
        return self._tail(left, side), self.mention(text[start:end]), self.head(right, side)

    def ask(self, text: str, span: Span, descriptions: Sequence[str]) -> Question:
        left, mention, right = self.window(text, span, self._budget.side)
        frames = before, after, lead, close = [self._fill(frame, mention) for frame in self._frames]
        options = [self.head(description, self._budget.description) for description in descriptions]
        context, described = share_budget(
            len(left.ids) + len(right.ids),
            max((len(option.ids) for option in options), default=0),
            self._room(mention, frames),
        )
        on_left, on_right = share_budget(len(left.ids), len(right.ids), context)
        left = left if len(left.ids) <= on_left else self._tail(left.text, on_left)
        return Question(
            before + left + mention + self._cut(right, on_right) + after,
            lead,
            tuple(self._cut(option, described) + close for option in options),
        )

    def pair(self, question: Question, option: int) -> Reading:
        return pair(self._tokenizer, question.first.ids, (question.lead + question.options[option]).ids)

    def head(self, text: str, tokens: int) -> Piece:
        """The start of `text`, to at most `tokens` tokens."""
        text = self._respell(_enough(text, tokens))
        ids, offsets = self._tokenizer.encode_with_offsets(text)
        return Piece(text[: offsets[tokens][0]] if len(ids) > tokens else text, tuple(ids[:tokens]))

    def _cut(self, piece: Piece, tokens: int) -> Piece:
        return piece if len(piece.ids) <= tokens else self.head(piece.text, tokens)

    def _tail(self, text: str, tokens: int) -> Piece:
        text = self._respell(text)
        ids, offsets = self._tokenizer.encode_with_offsets(text)
        dropped = max(0, len(ids) - tokens)
        return Piece(text[offsets[dropped - 1][1] :] if dropped else text, tuple(ids[dropped:]))

    def _fill(self, frame: Sequence[Piece], mention: Piece) -> Piece:
        first, *rest = frame
        return sum((mention + part for part in rest), first)

    def _room(self, mention: Piece, frames: Sequence[Piece]) -> int:
        return self._total - 3 - sum(len(piece.ids) for piece in (mention, *frames))


def _enough(text: str, tokens: int) -> str:
    """A start of `text` with more than `tokens` tokens, if it has so many. A Chinese character is one."""
    text = text[: tokens * _CHARACTERS_PER_TOKEN]
    found = re.match(f"(?:[^一-鿿]*+[一-鿿]){{{tokens + 1}}}", text)
    return found[0] if found else text
