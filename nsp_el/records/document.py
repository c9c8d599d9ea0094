"""The record that passes through every stage. Each stage fills in its own fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nsp_el.records.entity import Entity, Match
from nsp_el.records.results import Document, Span
from nsp_el.text.normalise import normalise


@dataclass(frozen=True, slots=True)
class Precedent:
    """What a user's labels say about one name and one entity.

    The name meant the entity `chosen` times, and was NIL with it on offer `rejected` times. `likeness` and
    `nil_likeness` compare this use with those. `here` is 1 or -1 if this very place was labelled so, or not.
    """

    chosen: int = 0
    rejected: int = 0
    likeness: float = 0.0
    nil_likeness: float = 0.0
    here: int = 0


@dataclass(slots=True, eq=False)
class CandidateRecord:
    """An entity that a mention may mean.

    `match` is how it was retrieved, `description` is the entity in words, and `gloss` is that as the model
    reads it. The other fields are internal: they are what the stages found, for the built-in signals.
    """

    match: Match
    short_for: str = ""  # the normalised name, elsewhere in the text, that this mention is short for
    coded: bool = False  # its code follows in brackets
    description: str = ""
    gloss: str = ""
    prompt: tuple[str, str] | None = None
    gloss_vector: Any = field(default=None, repr=False)  # centred and of length 1 or 0, as the next are
    name_vector: Any = field(default=None, repr=False)  # of its name, in "name is gloss"
    example_vectors: Any = field(default=(), repr=False)  # of its name, in each of its examples
    types: Any = field(default=None, repr=False)  # the chance of each of DuEL's types
    precedent: Precedent = Precedent()
    support: float = 0.0  # from its relatives in the text
    misplaced: bool = False  # the text puts the name under another parent
    introduced: float = 0.0  # how well the words that introduce a repeated name suit it
    contradicted: float = 0.0  # by the job or the home that the text states
    elsewhere: float = 0.0  # its lead over NIL where the name is repeated
    margin: float = 0.0
    expectedness: float = 0.0  # of its gloss's tokens in the mention's place
    in_view: float = 0.0  # the probability that the mention is another name of this person of the document

    @property
    def entity(self) -> Entity:
        """The entity that was matched."""
        return self.match.entity

    @property
    def is_blank(self) -> bool:
        """Whether the entity has no words of its own to be judged by."""
        return not (self.gloss and (self.entity.description or self.entity.summary or self.entity.facts))


@dataclass(slots=True, eq=False)
class MentionRecord:
    """A mention on its way to an answer. `text` is the whole text, and `span` is the mention's place in it.

    `vector` is the mention's, from the one pass. `name_chance`, `inside_chance` and `plain_chance` are the
    detector's chances that the span is a whole proper name, a piece of one, or neither. `signals` maps a
    signal's name to an array with its value for each of the `candidates`. `chances` is each one's chance, and
    they fall short of 1 by the chance of NIL. `reranked` says that the next-sentence head was asked. For
    another name of a person, `full_name` is that person's, as the text writes it. The
    other fields are internal.
    """

    text: str = field(repr=False)
    span: Span
    vector: Any = field(default=None, repr=False)
    direction: Any = field(default=None, repr=False)  # the vector, centred and of length 1
    context: Any = field(default=None, repr=False)  # the direction of its whole segment
    masked: Any = field(default=None, repr=False)  # the direction of what the context alone expects
    types: Any = field(default=None, repr=False)  # the chance of each of DuEL's types
    usual_definition_cosine: float = 0.0  # with this model, between a name in a text and in a definition
    usual_use_cosine: float = 0.0  # and between two uses of a name, which may or may not mean the same
    name_chance: float = 0.0
    inside_chance: float = 0.0
    plain_chance: float = 0.0
    type: str = ""
    type_chance: float = 0.0
    candidates: list[CandidateRecord] = field(default_factory=list)
    signals: dict[str, Any] = field(default_factory=dict)
    reranked: bool = False
    full_name: str | None = None
    defines: tuple[str, ...] = ()  # the normalised short names that the text gives for it here
    chances: Any = ()
    contributions: dict[str, Any] = field(default_factory=dict, repr=False)
    _key: str | None = field(default=None, init=False, repr=False)

    @property
    def name(self) -> str:
        """The mention as it is written."""
        return self.text[self.span[0] : self.span[1]]

    @property
    def key(self) -> str:
        """The mention once normalised."""
        if self._key is None:
            self._key = normalise(self.name)
        return self._key

    @property
    def entities(self) -> list[Entity]:
        """The candidates' entities, in the order of every signal's values."""
        return [candidate.entity for candidate in self.candidates]

    def around(self, before: int, after: int) -> tuple[str, str]:
        """The `before` characters before the mention and the `after` after it, or as many as there are."""
        start, end = self.span
        return self.text[max(0, start - before) : start], self.text[end : end + after]


@dataclass(slots=True, eq=False)
class DocumentRecord:
    """The `mentions` that start in one `window` of a `document`, in the text's order.

    Most texts are one window. In a longer one, `earlier` has the first mention of each recent name.
    """

    document: Document
    window: Span
    mentions: list[MentionRecord] = field(default_factory=list)
    earlier: Sequence[MentionRecord] = field(default=(), repr=False)

    @property
    def is_whole(self) -> bool:
        """Whether this window is all of its document."""
        return self.window == (0, len(self.document.text))

    @property
    def is_last(self) -> bool:
        """Whether this window ends its document."""
        return self.window[1] == len(self.document.text)
