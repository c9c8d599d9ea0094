"""The entities of each text, counted and weighed."""

import functools
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nsp_el.errors import InputError
from nsp_el.files.linked import Linked, read_linked
from nsp_el.kb.store import KnowledgeBase
from nsp_el.kb.watching import Watch
from nsp_el.records.entity import Entity
from nsp_el.records.results import LinkedText, Mention
from nsp_el.reporting.records import Occurrence, Subject, TextSubjects
from nsp_el.reporting.salience import headline_end, weigh
from nsp_el.text.quoting import quote

logger = logging.getLogger(__name__)

_ID_KEYS = ("id", "text_id", "编号", "序号", "url", "path")
_TITLE_KEYS = ("title", "标题", "標題")
_TITLE_LENGTH = 50
_CACHED = 50_000


class _Weighed(NamedTuple):
    """A mention that counts for an entity: its own, or one that was rolled up from under it."""

    weight: float
    mention: Mention
    is_own: bool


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
        kb: The KB that was linked to. It gives current names, descriptions, parents and relations.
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


class _Entities:
    """Looks up the linked ids in the KB, if there is one. An id that was merged gives the kept entity."""

    def __init__(self, kb: KnowledgeBase | None, roll_up: bool) -> None:
        self._kb, self._roll_up = kb, roll_up
        self.absent: dict[str, None] = {}
        self.lineage = functools.lru_cache(_CACHED)(self._lineage)
        self.relations = functools.lru_cache(_CACHED)(self._relations)

    def _lineage(self, entity_id: str, name: str, type_: str) -> tuple[Entity, ...]:
        entity = self._kb.get(entity_id) if self._kb else None
        if self._kb is None or entity is None:
            self.absent[entity_id] = None
            return (Entity(entity_id, name, type=type_),)
        return (entity, *self._kb.ancestors(entity.id)) if self._roll_up else (entity,)

    def _relations(self, entity_id: str) -> tuple[tuple[str, str], ...]:
        if self._kb is None or (entity := self._kb.get(entity_id)) is None:
            return ()
        stored = (("parent", entity.parent), *entity.relations)
        return tuple((relation, other.id) for relation, key in stored if key and (other := self._kb.get(key)))


def _each_text(
    texts: Iterator[LinkedText], kb: KnowledgeBase | None, roll_up: bool, min_confidence: float
) -> Iterator[TextSubjects]:
    entities = _Entities(kb, roll_up)
    watch = kb and Watch(kb.path)
    for number, text in enumerate(texts, 1):
        yield _one_text(number, text, entities, min_confidence)
    if watch:
        watch.check()
    if kb and entities.absent:
        logger.warning(
            "%s lacks %s of the linked ids, such as %r. Is it the KB that the texts were linked to?",
            *(kb.path, f"{len(entities.absent):,}", next(iter(entities.absent))),
        )


def _one_text(number: int, text: LinkedText, entities: _Entities, min_confidence: float) -> TextSubjects:
    title = _first_of(text.extra, _TITLE_KEYS)
    title = "" if title == text.text else title  # the titles were the column linked
    weights = weigh(text.text, [(mention.start, mention.end) for mention in text.mentions], title)
    lineages: dict[str, tuple[Entity, ...]] = {}
    weighed = defaultdict(list)
    unlinked, occurrences = [], []
    for mention, weight in zip(text.mentions, weights, strict=True):
        if mention.entity_id is None:
            unlinked += [mention.text] * bool(weight)
            continue
        chain = entities.lineage(mention.entity_id, mention.name or mention.text, mention.type)
        if mention.confidence < min_confidence and not _is_correction(mention, chain[0]):
            continue
        if weight:
            occurrences.append(Occurrence(mention.start, mention.end, tuple(one.id for one in chain)))
        for at, entity in enumerate(chain):
            lineages.setdefault(entity.id, chain[at:])
            weighed[entity.id].append(_Weighed(weight, mention, is_own=at == 0))
    total = sum(weights)
    subjects = [
        _subject(text.text, lineages[key], entities.relations(key), weighed[key], total) for key in weighed
    ]
    return TextSubjects(
        number=number,
        id=_first_of(text.extra, _ID_KEYS),
        title=_shortened(title or text.text[: headline_end(text.text) or 4 * _TITLE_LENGTH]),
        subjects=tuple(sorted(subjects, key=lambda subject: -subject.salience)),
        unlinked=tuple(unlinked),
        path=_first_of(text.extra, ("path",)),
        text=text.text,
        occurrences=tuple(sorted(occurrences)),
    )


def _is_correction(mention: Mention, entity: Entity) -> bool:
    """An id beside another entity's name was typed by a person, and the confidence is not about it."""
    return mention.name not in (entity.name, *entity.aliases, mention.text, None)


def _subject(
    text: str,
    lineage: tuple[Entity, ...],
    relations: tuple[tuple[str, str], ...],
    weighed: list[_Weighed],
    total: float,
) -> Subject:
    entity = lineage[0]
    own = [one.mention for one in weighed if one.is_own]
    best = max(weighed, key=lambda one: one.weight).mention
    return Subject(
        entity_id=entity.id,
        name=entity.name,
        type=entity.type or (own[0].type if own else ""),
        count=len(weighed),
        salience=sum(one.weight for one in weighed) / total if total else 0.0,
        own_count=len(own),
        description=entity.description,
        ancestors=tuple(above.id for above in lineage[1:]),
        quote=quote(text, best.start, best.end),
        relations=relations,
    )


def _first_of(extra: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    values = {str(key).casefold(): value for key, value in extra.items()}
    return next((str(values[key]) for key in keys if values.get(key) not in (None, "")), "")


def _shortened(title: str) -> str:
    title = re.sub("^【([^【】]+)】$", r"\1", " ".join(title.split()))
    return title if len(title) <= _TITLE_LENGTH else f"{title[: _TITLE_LENGTH - 1]}…"
