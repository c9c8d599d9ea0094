"""Cut a stream of documents into windows, and those into batches, so that memory stays flat."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from numbers import Real
from typing import TypeVar

from nsp_el.errors import InputError
from nsp_el.files.documents import check_span
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.records.results import Document, LinkedText, Mention
from nsp_el.text.cutting import pieces

WINDOW = 5000  # characters
_REMEMBERED = 512  # names from earlier windows
_LEAST_COST = 16  # so that a batch of short names ends too

Batch = TypeVar("Batch")
Read = TypeVar("Read")


def as_documents(texts: Iterable[str | Document]) -> Iterator[Document]:
    if hasattr(texts, "columns"):  # iterating over a DataFrame would give its headers
        raise InputError('Expected texts, not a whole table. Pass one column, such as table["text"].')
    return map(_as_document, texts)


def windows(texts: Iterable[str | Document]) -> Iterator[DocumentRecord]:
    """A record for each window, with a mention for each distinct span that was given."""
    for document in as_documents(texts):
        place = f"the text {document.text[:30]!r:.30}"
        spans = sorted({check_span(document.text, start, end, place) for start, end in document.spans or ()})
        for start, end in pieces(document.text, WINDOW) if document.text else [(0, 0)]:
            inside = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
            mentions = [MentionRecord(document.text, span) for span in inside]
            yield DocumentRecord(document, (start, end), mentions)


def _as_document(text: str | Document) -> Document:
    """An empty cell of a column is an empty text, so that each row still gets its result."""
    document = text if isinstance(text, Document) else Document(text)
    if isinstance(document.text, str):
        return document
    if not _is_missing(document.text):
        raise InputError(
            f"Expected a text or a Document, not {document.text!r:.60}. "
            'If a column holds numbers, convert it with .astype("string").'
        )
    return replace(document, text="")


def _is_missing(value: object) -> bool:
    """pandas' own missing values are told by name, since pandas need not be installed."""
    is_nan = isinstance(value, Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def batches(records: Iterable[DocumentRecord], characters: int) -> Iterator[list[DocumentRecord]]:
    """A window that has a successor ends its batch. What came before a failure is still given out first."""
    batch, size = [], 0
    try:
        for record in records:
            batch.append(record)
            size += max(_LEAST_COST, record.window[1] - record.window[0])
            if size >= characters or not record.is_last:
                full, batch, size = batch, [], 0
                yield full
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def reading_ahead(batches: Iterator[Batch], read: Callable[[Batch], Read]) -> Iterator[tuple[Batch, Read]]:
    """Each batch with what `read` gives for it. A thread reads the next while the caller works on this one.

    Python can use only one core, so the model would otherwise leave the rest idle meanwhile.
    """
    with ThreadPoolExecutor(1) as pool:
        waiting: list[tuple[Batch, Future[Read]]] = []
        failure = None
        while True:
            try:
                batch = next(batches)
            except StopIteration:
                break
            except Exception as error:  # what came before it is still given out first
                failure = error
                break
            waiting.append((batch, pool.submit(read, batch)))
            if len(waiting) > 1:
                batch, reading = waiting.pop(0)
                yield batch, reading.result()
        for batch, reading in waiting:
            yield batch, reading.result()
        if failure:
            raise failure


def joined(answered: Iterable[tuple[DocumentRecord, list[Mention]]]) -> Iterator[LinkedText]:
    """One result for each document. Given spans are answered in the order that they were given."""
    mentions: list[Mention] = []
    for record, answers in answered:
        mentions += answers
        if record.is_last:
            document = record.document
            if document.spans is not None:
                by_span = {(mention.start, mention.end): mention for mention in mentions}
                mentions = [by_span[start, end] for start, end in document.spans]
            yield LinkedText(document.text, tuple(mentions), document.extra)
            mentions = []


def remembered(record: DocumentRecord) -> list[MentionRecord]:
    """For the next window: the recent names, each by its first mention or by one that defines another."""
    firsts: dict[str, MentionRecord] = {}
    for mention in (*record.earlier, *record.mentions):
        if mention.defines:
            firsts.pop(mention.key, None)
            firsts[mention.key] = mention
        elif mention.candidates and not mention.candidates[0].in_view:  # 老周 may be someone else next time
            firsts[mention.key] = firsts.pop(mention.key, mention)
    return list(firsts.values())[-_REMEMBERED:]
