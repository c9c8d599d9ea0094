"""The entities of each text, counted and weighed."""

import functools
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.linked import Linked, read_linked
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.records.entity import Entity
from nsp_el.records.results import LinkedText, Mention
from nsp_el.reporting.salience import headline_end, weigh
from nsp_el.text.quoting import quote

logger = logging.getLogger(__name__)

COLUMNS = (
    *("text_number", "text_id", "title"),
    *("entity_id", "entity_name", "entity_type", "count", "salience", "own_count"),
)
_ID_KEYS = ("id", "text_id", "编号", "序号", "url")
_TITLE_KEYS = ("title", "标题", "標題")
_TITLE_LENGTH = 50


@dataclass(frozen=True, slots=True)
class Subject:
    """An entity in one text.

    `count` is its mentions, and `salience` its share of all the text's names, each weighed by where it
    stands. When rolled up, both include the entities under it, `own_count` leaves those out, and `ancestors`
    are the ids above it. `quote` is its weightiest mention, with the words before and after.
    """

    entity_id: str
    name: str
    type: str
    count: int
    salience: float
    own_count: int
    description: str = field(default="", repr=False)
    ancestors: tuple[str, ...] = field(default=(), repr=False)
    quote: tuple[str, str, str] = field(default=("", "", ""), repr=False)


@dataclass(frozen=True, slots=True)
class TextSubjects:
    """One text's entities, most salient first. `number` counts from 1. `unlinked` are its NIL mentions.

    `left_out` says in words what the filters have taken away, if there are any.
    """

    number: int
    id: str
    title: str
    subjects: tuple[Subject, ...]
    unlinked: tuple[str, ...] = field(default=(), repr=False)
    left_out: str = field(default="", repr=False)

    def leading(self, count: int) -> list[Subject]:
        """The `count` most salient, without credits, or a parent that only repeats one entity under it."""
        repeats = {(one.ancestors[0], one.count) for one in self.subjects if one.ancestors}
        return [one for one in self.subjects if one.salience and (one.entity_id, one.count) not in repeats][
            :count
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each entity, ready for a DataFrame. A text with none has one row, with a count of 0."""
        found = [
            (one.entity_id, one.name, one.type, one.count, round(one.salience, 4), one.own_count)
            for one in self.subjects
        ]
        return [
            dict(zip(COLUMNS, (self.number, self.id, self.title, *cells), strict=True))
            for cells in found or [("", "", "", 0, 0.0, 0)]
        ]

    def to_dict(self) -> dict[str, Any]:
        """The text's record, ready for JSON."""
        keys = ("entity_id", "name", "type", "count", "own_count")
        entities = [
            {**{key: getattr(one, key) for key in keys}, "salience": round(one.salience, 4)}
            for one in self.subjects
        ]
        return {"text_number": self.number, "text_id": self.id, "title": self.title, "entities": entities}


def find_subjects(
    linked: Linked,
    kb: KnowledgeBase | None = None,
    *,
    roll_up: bool = False,
    types: Iterable[str] = (),
    min_confidence: float = 0.0,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Iterator[TextSubjects]:
    """Say which entities each text is about, one text at a time.

    Args:
        linked: A file written by `nsp-el link`, or the results of `Linker.link_many`.
        kb: The KB that was linked to. It gives current names, descriptions and parents.
        roll_up: Count each mention for every ancestor of its entity too. This needs `kb`.
        types: Keep only entities of these types. Their salience stays a share of all the names.
        min_confidence: Take a link less sure than this for NIL.
        encoding: The file's encoding.
        sheet: A workbook's sheet.
    """
    if roll_up and kb is None:
        raise InputError("Rolling up needs the KB that holds the parents. Pass --kb (kb= in Python).")
    texts = _each_text(read_linked(linked, encoding=encoding, sheet=sheet), kb, roll_up, min_confidence)
    kinds = [types] if isinstance(types, str) else list(types)
    filters = (
        kinds and f"entities of any type but {' and '.join(kinds)}",
        min_confidence and f"links under {min_confidence:.0%} confidence",
    )
    wanted, left_out = {name.casefold() for name in kinds}, ", and ".join(map(str, filter(None, filters)))
    return (replace(_of_types(text, wanted), left_out=left_out) for text in texts) if left_out else texts


def _of_types(text: TextSubjects, wanted: set[str]) -> TextSubjects:
    kept = (
        one for one in text.subjects if not wanted or not wanted.isdisjoint(one.type.casefold().split("|"))
    )
    return replace(text, subjects=tuple(kept))


def _each_text(
    texts: Iterator[LinkedText], kb: KnowledgeBase | None, roll_up: bool, min_confidence: float
) -> Iterator[TextSubjects]:
    absent: dict[str, None] = {}
    watch = kb and Watch(kb.path)

    @functools.lru_cache(50_000)
    def lineage(entity_id: str, name: str, type_: str) -> tuple[Entity, ...]:
        entity = kb.get(entity_id) if kb else None
        if kb is None or entity is None:
            absent[entity_id] = None
            return (Entity(entity_id, name, type=type_),)
        return (entity, *kb.ancestors(entity_id)) if roll_up else (entity,)

    for number, text in enumerate(texts, 1):
        title = _first_of(text.extra, _TITLE_KEYS)
        title = "" if title == text.text else title  # the titles were the column linked
        weights = weigh(text.text, [(mention.start, mention.end) for mention in text.mentions], title)
        lineages: dict[str, tuple[Entity, ...]] = {}
        weighed = defaultdict(list)
        unlinked = []
        for mention, weight in zip(text.mentions, weights, strict=True):
            if mention.entity_id is None:
                unlinked += [mention.text] * bool(weight)
                continue
            chain = lineage(mention.entity_id, mention.name or mention.text, mention.type)
            if mention.confidence < min_confidence and not _is_correction(mention, chain[0]):
                continue
            for at, entity in enumerate(chain):
                lineages.setdefault(entity.id, chain[at:])
                weighed[entity.id].append((weight, mention))
        subjects = [_subject(text.text, lineages[key], weighed[key], sum(weights)) for key in weighed]
        subjects.sort(key=lambda subject: -subject.salience)
        title = _shortened(title or text.text[: headline_end(text.text) or 4 * _TITLE_LENGTH])
        yield TextSubjects(number, _first_of(text.extra, _ID_KEYS), title, tuple(subjects), tuple(unlinked))
    if watch:
        watch.check()
    if kb and absent:
        logger.warning(
            "%s lacks %s of the linked ids, such as %r. Is it the KB that the texts were linked to?",
            *(kb.path, f"{len(absent):,}", next(iter(absent))),
        )


def _is_correction(mention: Mention, entity: Entity) -> bool:
    """An id beside another entity's name was typed by a person, and the confidence is not about it."""
    return mention.name not in (entity.name, *entity.aliases, mention.text, None)


def _subject(
    text: str, lineage: tuple[Entity, ...], weighed: list[tuple[float, Mention]], total: float
) -> Subject:
    entity = lineage[0]
    own = [mention for _, mention in weighed if mention.entity_id == entity.id]
    _, best = max(weighed, key=lambda pair: pair[0])
    return Subject(
        entity_id=entity.id,
        name=entity.name,
        type=entity.type or (own[0].type if own else ""),
        count=len(weighed),
        salience=sum(weight for weight, _ in weighed) / total if total else 0.0,
        own_count=len(own),
        description=entity.description,
        ancestors=tuple(above.id for above in lineage[1:]),
        quote=quote(text, best.start, best.end),
    )


def _first_of(extra: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    values = {str(key).casefold(): value for key, value in extra.items()}
    return next((str(values[key]) for key in keys if values.get(key) not in (None, "")), "")


def _shortened(title: str) -> str:
    title = re.sub("^【([^【】]+)】$", r"\1", " ".join(title.split()))
    return title if len(title) <= _TITLE_LENGTH else f"{title[: _TITLE_LENGTH - 1]}…"
