"""Link the texts that `kb discover` has not read before, and note their uses of names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from typing import Any

from nsp_el.growing.history import History
from nsp_el.growing.uses import UseReader
from nsp_el.kb.store import KnowledgeBase
from nsp_el.linking.linker import Linker
from nsp_el.linking.windows import as_documents
from nsp_el.records.results import Document, LinkedText

_SAVE_EVERY = 200_000  # characters, which take about two minutes to read


class NewTexts:
    """Adds to a `history`, which it `saves` now and then. `advance` is told of each further character.

    `texts` counts the texts that were read, and `repeated` those that were passed over as read before.
    """

    def __init__(self, history: History, advance: Callable[[int], object], *, saves: bool) -> None:
        self._history, self._advance, self._saves = history, advance, saves
        self.texts = self.repeated = 0

    def read(self, texts: Iterable[str | Document], kb: KnowledgeBase, options: Mapping[str, Any]) -> None:
        """Link with `kb`, and the linker's `options`. No model is loaded if there is nothing to read."""
        unread = self._unread(texts)
        if (first := next(unread, None)) is None:
            return
        reader, unsaved = UseReader(), 0
        for linked in Linker(kb, **options).link_many(chain([first], unread), progress=self._advance):
            number = _fingerprint(linked.text)
            self._history.add(number, reader.read(self._with_listed_links(linked), number))
            self.texts, unsaved = self.texts + 1, unsaved + len(linked.text)
            if self._saves and unsaved >= _SAVE_EVERY:
                self._history.save_reading()
                unsaved = 0

    def _unread(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        seen = set(self._history.texts)
        for document in as_documents(texts):
            if (number := _fingerprint(document.text)) in seen:
                self.repeated += 1
                self._advance(len(document.text))
            elif document.text:
                seen.add(number)
                yield document

    def _with_listed_links(self, linked: LinkedText) -> LinkedText:
        """Drop the links to discovered entities. Grouping knows more of those than their records hold."""
        discovered = self._history.entities
        mentions = (
            replace(one, entity_id=None) if one.entity_id in discovered else one for one in linked.mentions
        )
        return replace(linked, mentions=tuple(mentions))


def _fingerprint(text: str) -> int:
    """A number that SQLite can hold, and is never negative. A text that is only spaced anew has the same."""
    spaceless = "".join(text.split()).encode(errors="replace")
    return int.from_bytes(blake2b(spaceless, digest_size=8).digest()) >> 1
