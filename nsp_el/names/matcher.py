"""The library's door: names in, one answer for each out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from nsp_el.errors import InputError
from nsp_el.files.cells import header_key
from nsp_el.kb.identity import Follower
from nsp_el.kb.store import KnowledgeBase
from nsp_el.names.decision import decide
from nsp_el.names.finding import Finder
from nsp_el.names.judging import with_leftovers_judged
from nsp_el.names.lessons import Lessons
from nsp_el.names.namesakes import rerank_namesakes
from nsp_el.names.results import MatchedName
from nsp_el.names.rows import NameRow, row_of, rows_of
from nsp_el.names.shortlist import Shortlist
from nsp_el.names.teaching import Teacher
from nsp_el.names.weights import NameWeights
from nsp_el.records.results import Document, LinkedText, Mention

if TYPE_CHECKING:
    from nsp_el.scoring.scorer import Scorer

_BATCH = 512  # names
_SEARCHED = 32  # spellings of a name, however few candidates are asked for: the chances depend on them


class NameMatcher:
    """Matches names that stand alone to the entities of `kb`. It needs no model. Threads may share one.

    `scorer` lets the next-sentence head choose among namesakes by a row's other columns, and in a KB that
    was prepared it suggests terms by their meaning. `lessons` are what `learn_names` gave.
    `max_candidates` is the most that a result lists. The answer is NIL when the chance
    that a candidate is right is below `nil_threshold`, or the best one's is below `min_confidence`.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        scorer: "Scorer | None" = None,
        lessons: Lessons | None = None,
        max_candidates: int = 32,
        nil_threshold: float = 0.5,
        min_confidence: float = 0.0,
    ) -> None:
        if not isinstance(kb, KnowledgeBase):
            raise InputError(
                f"Expected a KnowledgeBase, not {kb!r:.60}. Use NameMatcher(KnowledgeBase(path))."
            )
        if not isinstance(max_candidates, int) or max_candidates < 1:
            raise InputError(f"max_candidates must be a whole number from 1, not {max_candidates!r}.")
        for name, value in (("nil_threshold", nil_threshold), ("min_confidence", min_confidence)):
            if not 0 <= value <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
        self.kb, self.scorer, self._lessons = kb, scorer, Follower(kb, lessons or Lessons())
        self._taught: tuple[Lessons, Teacher] | None = None
        self.max_candidates, self.nil_threshold, self.min_confidence = (
            max_candidates,
            nil_threshold,
            min_confidence,
        )
        self.weights = NameWeights.over_built_in(self.lessons.weights)

    @property
    def lessons(self) -> Lessons:
        """What it was taught, under the ids that those entities have in the KB now."""
        return self._lessons.current()

    def match(
        self, names: Iterable[Any], *, evidence: Any = None, types: str | Iterable[str] | None = None
    ) -> list[MatchedName]:
        """One result for each of `names`, in order: a list or a pandas column, whose cells may be empty.

        `evidence` holds other cells that are about the same entities: a DataFrame, a dict of columns, one
        column, or a dict for each row. With `types`, an entity must have one of them, or no type at all.
        """
        return self.match_rows(rows_of(names, evidence, types))

    def match_rows(self, rows: Sequence[NameRow]) -> list[MatchedName]:
        """`match`, where each of `rows` has its own types."""
        answers = self._answers(rows)
        return [answers[row][0] for row in rows]

    def link(
        self, documents: Sequence[Document], *, evidence: Iterable[str] | None = None
    ) -> list[LinkedText]:
        """Each of `documents` is a name, with its row in `extra`, and gets one mention. NIL has no type.

        `evidence` are the headers of the columns to compare. By default, those that name a property in the
        KB.
        """
        chosen = None if evidence is None else set(map(header_key, evidence))
        rows = [_row(document, chosen) for document in documents]
        answers = self._answers(rows)
        return [_linked(document, *answers[row]) for document, row in zip(documents, rows, strict=True)]

    def shortlists(
        self, rows: Sequence[NameRow], *, prune: bool = True, namesakes: int = 0
    ) -> Iterator[Shortlist]:
        """The candidates and signals of each of `rows`. Without `prune`, the hopeless ones too.

        `namesakes` raises the most entities that one spelling may bring.
        """
        limit = max(_SEARCHED, self.max_candidates)
        for start in range(0, len(rows), _BATCH):
            finder = Finder(self.kb, self._teacher(), self.weights.ranking, limit, max(limit, namesakes))
            shortlists = finder.shortlists(rows[start : start + _BATCH], prune=prune)
            if self.scorer is not None:
                rerank_namesakes(self.scorer, shortlists, self.weights.ranking)
            yield from shortlists

    def _teacher(self) -> Teacher:
        lessons, taught = self.lessons, self._taught
        if taught is None or taught[0] is not lessons:
            self._taught = taught = lessons, Teacher(lessons.taught)
        return taught[1]

    def _answers(self, rows: Sequence[NameRow]) -> dict[NameRow, tuple[MatchedName, bool]]:
        thresholds = {"nil_threshold": self.nil_threshold, "min_confidence": self.min_confidence}
        answers, shortlists = {}, self.shortlists(list(dict.fromkeys(rows)))
        while some := list(islice(shortlists, _BATCH)):
            decided = [decide(one, self.weights, limit=self.max_candidates, **thresholds) for one in some]
            decided = with_leftovers_judged(some, decided)
            if self.scorer is not None:
                from nsp_el.names.term_vectors import with_similar_terms  # needs the model's libraries

                decided = with_similar_terms(self.kb, self.scorer, some, decided, self.max_candidates)
            for one, answer in zip(some, decided, strict=True):
                answers[one.row] = answer, one.reranked
        return answers


def is_whole(document: Document) -> bool:
    """Whether a document is one name: its only span leaves out nothing but blanks."""
    if document.spans is None or len(document.spans) != 1:
        return False
    (start, end), text = document.spans[0], document.text
    return 0 <= start < end <= len(text) and not (text[:start] + text[end:]).strip()


def _row(document: Document, chosen: set[str] | None) -> NameRow:
    name = document.text.strip()
    cells = {
        header: cell
        for header, cell in document.extra.items()
        if chosen is None
        or header_key(str(header)) in chosen
        or (isinstance(cell, str) and cell.strip() == name)
    }
    return row_of(name, cells, is_chosen=chosen is not None)


def _linked(document: Document, found: MatchedName, reranked: bool) -> LinkedText:
    start, end = document.spans[0] if document.spans else (0, len(document.text))
    answer = found.entity_id, found.entity_name, found.entity_type or "", found.confidence
    mention = Mention(
        start, end, document.text[start:end], *answer, found.candidates, reranked, found.outcome
    )
    return LinkedText(document.text, (mention,), document.extra)
