"""What goes into the linker and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Span = tuple[int, int]

_MENTION = ("start", "end", "text", "entity_id", "name", "type", "confidence")
_CANDIDATE = ("entity_id", "name", "description", "score")
_EXPLANATION = ("signals", "matched_name", "matched_by")


@dataclass(frozen=True, slots=True)
class Document:
    """A `text` with the (start, end) `spans` to link, or None to detect them. Results keep `extra`."""

    text: str
    spans: tuple[Span, ...] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Candidate:
    """An entity that a mention may mean, with its `entity_id`, `name` and `description`.

    `score` is the chance that it is meant, and `prompt` is its two segments for the model.
    `signals` holds each signal's contribution, in log-odds against NIL. `matched_name` is the entity's name
    that the mention was matched to, and `matched_by` says how.
    """

    entity_id: str
    name: str
    description: str
    score: float
    prompt: tuple[str, str] | None = None
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    matched_name: str = field(default="", compare=False, repr=False)
    matched_by: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Mention:
    """The `text` from `start` to `end`, with its answer and the `confidence` that this is right.

    `entity_id` and `name` are None for NIL. `type` is the entity's, or else the predicted one. `candidates`
    is best first, for NIL too.
    `reranked` says whether the next-sentence head was asked. `outcome` is "match", "review" or "no match" for
    a name that stands alone, and None for a mention in a text. For another name of a person, such as 老周,
    `full_name` is that person's full name as the text writes it, whether or not the KB has them.
    """

    start: int
    end: int
    text: str
    entity_id: str | None
    name: str | None
    type: str
    confidence: float
    candidates: tuple[Candidate, ...] = ()
    reranked: bool = field(default=False, compare=False, repr=False)
    outcome: str | None = field(default=None, compare=False, repr=False)
    full_name: str | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class LinkedText:
    """A `text` with its `mentions`, and its document's `extra`. Offsets count code points, as slices do."""

    text: str
    mentions: tuple[Mention, ...]
    extra: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self, *, prompts: bool = False, explain: bool = False) -> dict[str, Any]:
        """The output record, ready for JSON.

        `prompts` adds each candidate's prompt. `explain` adds its signals and how its name matched, and
        whether each mention was re-ranked.
        """
        extras = [*["prompt"] * prompts, *_EXPLANATION * explain]
        mentions = []
        for mention in self.mentions:
            record = _fields(mention, _MENTION)
            if mention.outcome:
                record["outcome"] = mention.outcome
            if mention.full_name:
                record["full_name"] = mention.full_name
            if explain:
                record["reranked"] = mention.reranked
            record["candidates"] = [_fields(one, [*_CANDIDATE, *extras]) for one in mention.candidates]
            mentions.append(record)
        return {**self.extra, "text": self.text, "mentions": mentions}

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        from nsp_el.rendering.highlight import STYLE, highlight

        return f"<style>{STYLE}</style>{highlight(self)}"


def _fields(record: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
