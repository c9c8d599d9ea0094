"""Texts with the right answers: DuEL's format, or our output records with `entity_id` filled in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.answer_columns import is_same_answer, suggested_in
from nsp_el.files.documents import check_span, mentions_key, parse_document
from nsp_el.files.fields import as_offset, as_text, objects_at, unexpected
from nsp_el.files.records import read_records
from nsp_el.files.source import BadRecord, suffix_of
from nsp_el.files.tables import TABLE_SUFFIXES
from nsp_el.records.results import Document, Span

MAX_TEXTS = 200_000


@dataclass(frozen=True, slots=True)
class GoldMention:
    """The label of the span from `start` to `end`. `entity_id` is None for NIL.

    Any one of `types` is right; none means that the type is not labelled.
    `candidates` are the ids that the record listed for the mention, so those that a NIL rejected. None means
    that the record has no such list. `place` is the file and line, for messages.
    """

    start: int
    end: int
    entity_id: str | None
    types: tuple[str, ...] = ()
    candidates: tuple[str, ...] | None = field(default=None, compare=False)
    place: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class LabelledText:
    """A `text` with its labelled `mentions`, which are in the file's order and may overlap.

    `complete` says whether every mention in the text is labelled. None means that the file does not say.
    `not_names` are spans that were marked as no name at all. `place` is the file and line, for messages.
    """

    text: str
    mentions: tuple[GoldMention, ...]
    complete: bool | None = None
    not_names: tuple[Span, ...] = ()
    place: str = field(default="", compare=False)

    def document(self) -> Document:
        """The text and its spans, without the answers."""
        return Document(self.text, tuple((mention.start, mention.end) for mention in self.mentions))


def read_labelled(path: str | Path, *, encoding: str = "utf-8") -> Iterator[LabelledText]:
    """The labelled texts in the JSON file at `path`, which is in `encoding`.

    A name whose `outcome` still says "review" beside the answer that nsp-el gave is not labelled.
    """
    if suffix_of(path) in TABLE_SUFFIXES:
        raise InputError(
            f'{path} is a table. A labelled table needs the columns "name" and "entity_id", and is for '
            "matching names. Labelled texts are JSON Lines, as `nsp-el link` writes them."
        )
    for place, record in read_records(path, encoding=encoding):
        document = parse_document(record, place)
        key = mentions_key(record)
        if key is None or document.spans is None:
            raise BadRecord(place, 'the record has no labels. It needs "mentions" or DuEL\'s "mention_data".')
        parse = _own_label if key == "mentions" else _duel_label
        labels = zip(document.spans, objects_at(record, key, place), strict=True)
        mentions = tuple(parse(span, one, place) for span, one in labels if not _awaits_review(one, place))
        complete = record.get("complete") if len(mentions) == len(document.spans) else False
        yield LabelledText(
            document.text,
            mentions,
            complete if isinstance(complete, bool) else None,
            _not_names(document.text, record.get("not_names"), place),
            place,
        )


def take_labelled(
    labelled: str | Path | Iterable[LabelledText], *, encoding: str = "utf-8"
) -> list[LabelledText]:
    """All of it, so that a bad line is found before any slow work."""
    is_file = isinstance(labelled, str | Path)
    source = read_labelled(labelled, encoding=encoding) if isinstance(labelled, str | Path) else labelled
    texts, name = list(islice(source, MAX_TEXTS + 1)), labelled if is_file else "The input"
    if len(texts) > MAX_TEXTS:
        raise InputError(f"{name} has more than {MAX_TEXTS:,} texts. Use a sample of it.")
    if not any(text.mentions or text.not_names for text in texts):
        raise InputError(
            f'{name} has no labelled mention. Give each mention an "entity_id", or null for NIL, '
            'and no "outcome" of review.'
        )
    return texts


def duel_answer(mention: Mapping[str, Any], place: str) -> str:
    answer = as_text(mention.get("kb_id"), "kb_id", place).strip()
    if not answer:
        raise BadRecord(
            place, f'{mention.get("mention")!r} has no "kb_id". DuEL\'s test file has none; use its dev file.'
        )
    return answer


def _awaits_review(mention: Mapping[str, Any], place: str) -> bool:
    if mention.get("outcome") != "review" or (suggested := suggested_in(mention)) is None:
        return False
    return is_same_answer(suggested, as_text(mention.get("entity_id"), "entity_id", place))


def _duel_label(span: Span, mention: Mapping[str, Any], place: str) -> GoldMention:
    answer = duel_answer(mention, place)
    if answer != "NIL" and not answer.startswith(("NIL_", "NIL|")):
        return GoldMention(*span, answer, place=place)
    types = tuple(part.removeprefix("NIL_") for part in _parts(answer) if part != "NIL")
    return GoldMention(*span, None, types, place=place)


def _own_label(span: Span, mention: Mapping[str, Any], place: str) -> GoldMention:
    if "entity_id" not in mention:
        raise BadRecord(place, f'the mention at {span[0]} has no "entity_id". Give an id, or null for NIL.')
    entity_id = as_text(mention["entity_id"], "entity_id", place).strip()
    types = _parts(as_text(mention.get("type"), "type", place))
    listed = _candidate_ids(mention.get("candidates"), place)
    return GoldMention(*span, None if entity_id in ("", "NIL") else entity_id, types, listed, place)


def _candidate_ids(candidates: Any, place: str) -> tuple[str, ...] | None:
    """Each candidate is an object as `link` writes it, or just an id."""
    if candidates is None:
        return None
    if not isinstance(candidates, list):
        raise unexpected(place, "candidates", "a list", candidates)
    ids = (one.get("entity_id") if isinstance(one, dict) else one for one in candidates)
    return tuple(filter(None, (as_text(one, "candidates", place).strip() for one in ids)))


def _not_names(text: str, spans: Any, place: str) -> tuple[Span, ...]:
    if spans is None:
        return ()
    if not isinstance(spans, list) or not all(isinstance(span, list) and len(span) == 2 for span in spans):
        raise unexpected(place, "not_names", "a list of [start, end] pairs", spans)
    return tuple(
        check_span(text, as_offset(start, "not_names", place), as_offset(end, "not_names", place), place)
        for start, end in spans
    )


def _parts(joined: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in joined.split("|") if part.strip())
