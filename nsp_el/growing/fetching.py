"""Entities from Wikidata and Chinese Wikipedia, for just the names that a user has."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from nsp_el.errors import InputError
from nsp_el.growing.ledger import CAPPED, FOUND, NOT_FOUND, FetchLedger, open_ledger
from nsp_el.growing.mediawiki import MediaWikiClient, check_url
from nsp_el.growing.services import MAX_NAMESAKES, WIKIDATA_URL, WIKIPEDIA_URL
from nsp_el.growing.wikimedia import Wikimedia, with_aliases
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.entity import Entity
from nsp_el.records.results import LinkedText
from nsp_el.text.normalise import normalise

MAX_NAMES = 50_000
MAX_NAME_LENGTH = 80
_BATCH = 25  # names, each of which is looked up under two titles


@dataclass(frozen=True, slots=True)
class FetchResult:
    """`asked` names were sent, and `resumed` ones had been done before.

    `added` and `updated` are ids. So are `kept`: entities that were found but left alone, because you
    edited or removed them, or they were in the KB already. `not_found` are the names with no entity, and
    `capped` those that have more namesakes than were fetched.
    """

    asked: int
    resumed: int
    requests: int
    added: tuple[str, ...]
    updated: tuple[str, ...]
    kept: tuple[str, ...]
    not_found: tuple[str, ...]
    capped: tuple[str, ...]


def fetch_entities(
    names: Iterable[str],
    kb_path: str | Path,
    *,
    contact: str,
    wikidata_url: str = WIKIDATA_URL,
    wikipedia_url: str = WIKIPEDIA_URL,
    max_namesakes: int = MAX_NAMESAKES,
    rate: float | None = None,
    refresh: bool = False,
    before_sending: Callable[[Sequence[str]], object] | None = None,
    progress: bool = False,
) -> FetchResult:
    """Add the entities that these names can mean to a KB. The names leave this machine.

    A call that was stopped goes on where it left off. An entity that you edited is never changed.

    Args:
        names: The names to look up.
        kb_path: The KB, which is created if it is missing.
        contact: Your e-mail address or a page's URL, for the User-Agent header.
        wikidata_url: The address of Wikidata's API, or of a mirror.
        wikipedia_url: The same for Chinese Wikipedia.
        max_namesakes: The most entities to fetch for one name.
        rate: The most requests to send in a minute. By default, just under Wikimedia's limit for `contact`.
        refresh: Ask again for names that are done, and update their entities.
        before_sending: Called with the names that are about to be sent. It can raise to stop that.
        progress: Show a progress bar on a terminal.
    """
    path, wanted = Path(kb_path).expanduser(), _distinct(names)
    if not path.parent.is_dir():
        raise InputError(f"Cannot create {path}: the folder {path.parent} does not exist.")
    check_url(wikidata_url)
    check_url(wikipedia_url)
    if max_namesakes < 1:
        raise InputError(f"max_namesakes must be 1 or more, not {max_namesakes}.")
    outcomes: dict[str, str] = {}
    with MediaWikiClient(contact, rate) as client:
        waiting = names_to_send(wanted, path, refresh=refresh)
        if waiting and before_sending:
            before_sending(waiting)
        wikimedia = Wikimedia(client, wikidata_url, wikipedia_url, max_namesakes)
        with (
            open_ledger(path, writing=bool(waiting)) as ledger,
            tqdm(
                desc="Fetching", total=len(waiting), unit=" names", disable=None if progress else True
            ) as bar,
        ):
            ledger.forget(waiting)
            for at in range(0, len(waiting), _BATCH):
                ids, entities, more = wikimedia.fetch(waiting[at : at + _BATCH])
                with KnowledgeBase(path, create=True) as kb:
                    written = _store(entities, kb, ledger, outcomes)
                done = ((name, CAPPED if name in more else FOUND if ids[name] else NOT_FOUND) for name in ids)
                ledger.note(written, stored=True, names=done)
                bar.update(len(ids))
            not_found = [name for name in wanted if not ledger.found(name)]
            capped = [name for name in wanted if ledger.found(name) == CAPPED]
    added, updated, kept = (
        tuple(key for key in outcomes if outcomes[key] == outcome) for outcome in ("added", "updated", "kept")
    )
    resumed = len(wanted) - len(waiting)
    return FetchResult(
        len(waiting), resumed, client.requests, added, updated, kept, (*not_found,), (*capped,)
    )


def names_to_send(names: Iterable[str], kb_path: str | Path, *, refresh: bool = False) -> list[str]:
    """Those that `fetch_entities` would send: each once, and none that it has done for this KB."""
    path = Path(kb_path).expanduser()
    if path.exists():
        KnowledgeBase(path, read_only=True).close()  # a file that is no KB is refused before anything is sent
    with open_ledger(path, writing=False) as ledger:
        return [name for name in _distinct(names) if refresh or ledger.found(name) is None]


def names_to_fetch(texts: Iterable[LinkedText], kb_path: str | Path, *, min_count: int = 1) -> list[str]:
    """The names in linked texts that your own entities do not answer, commonest first.

    A name that was linked to a fetched entity counts too, since its namesakes may not have been fetched.

    Args:
        texts: The results of `Linker.link_many`.
        kb_path: The KB that is to be fetched into.
        min_count: Leave out names with fewer mentions than this.
    """
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    with open_ledger(Path(kb_path).expanduser(), writing=False) as ledger:
        for mention in (mention for text in texts for mention in text.mentions):
            unanswered = mention.entity_id is None or ledger.brought(mention.entity_id)
            if unanswered and 1 < len(mention.text) <= MAX_NAME_LENGTH:
                counts[spelling.setdefault(normalise(mention.text), mention.text)] += 1
    return [name for name, count in counts.most_common() if count >= min_count]


def _distinct(names: Iterable[str]) -> list[str]:
    if isinstance(names, str):
        raise InputError(f"names must be a list of names, not the one string {names!r:.60}.")
    distinct: dict[str, str] = {}
    for name in names:
        name = re.sub("^《([^《》]+)》$", r"\1", " ".join(name.split()))
        if len(name) > MAX_NAME_LENGTH:
            raise InputError(
                f"{name[:30]}… is too long for a name, so nothing was sent. For texts, use --texts."
            )
        distinct.setdefault(normalise(name), name)
        if len(distinct) > MAX_NAMES:
            raise InputError(
                f"There are over {MAX_NAMES:,} names. Raise --min-count, or import Wikidata's dump instead."
            )
    return [name for key, name in distinct.items() if key]


def _store(
    entities: Iterable[Entity], kb: KnowledgeBase, ledger: FetchLedger, outcomes: dict[str, str]
) -> list[Entity]:
    """Write a batch in one transaction. Returns the entities that the KB now has as fetched."""
    ours, changed = [], []
    for entity in entities:
        old = kb.get(entity.id)
        if (not ledger.wrote(old)) if old else ledger.brought(entity.id, stored=True):
            outcomes[entity.id] = "kept"
            continue
        if old:  # its aliases include the names that found it before
            entity = with_aliases(replace(entity, aliases=old.aliases), [old.name, *entity.aliases])
        ours.append(entity)
        if entity != old:
            changed.append(entity)
            outcomes.setdefault(entity.id, "updated" if old else "added")
    ledger.note(changed, stored=False)
    kb.import_entities(((f"Fetched entity {entity.id}", entity) for entity in changed), replace=True)
    return ours
