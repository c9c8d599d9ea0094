"""From names to entities: what Chinese Wikipedia and Wikidata have under each name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nsp_el.growing.mediawiki import MAX_VALUES, FetchError, MediaWikiClient
from nsp_el.kb.formats.wiki_markup import CHINESE
from nsp_el.kb.formats.wikidata import read_items
from nsp_el.kb.formats.wikipedia import is_project_page, read_extracts, split_title
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

Page = dict[str, Any]

_NO_TITLE_HAS = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f]")
_TITLE_BYTES = 255
_ITEM = re.compile(r"Q\d+")
_LANGUAGES = (*CHINESE, "mul", "en")  # all that the conversion reads
_DEEPEST_SEARCH = 10_000  # hits


@dataclass(frozen=True, slots=True)
class Wikimedia:
    client: MediaWikiClient
    wikidata_url: str
    wikipedia_url: str
    max_namesakes: int

    def fetch(self, names: Sequence[str]) -> tuple[dict[str, list[str]], list[Entity], set[str]]:
        """The ids that each name can mean, the entities, and the names that have more namesakes than the cap.

        The entities answer to the names that found them.
        """
        try:
            meanings = self._meanings(names)
            capped = {name for name, keys in meanings.items() if len(keys) > self.max_namesakes}
            meanings = {name: keys[: self.max_namesakes] for name, keys in meanings.items()}
            entities = self._entities(list(dict.fromkeys(key for keys in meanings.values() for key in keys)))
        except (KeyError, TypeError, AttributeError) as error:
            raise FetchError(
                f"{self.wikidata_url} or {self.wikipedia_url} does not answer as Wikimedia's APIs do "
                f"({error!r})."
            ) from error
        merged = {entity.id: entity for entity in entities.values()}
        ids = {}
        for name, keys in meanings.items():
            ids[name] = list(dict.fromkeys(entities[key].id for key in keys if key in entities))
            for entity_id in ids[name]:
                merged[entity_id] = with_aliases(merged[entity_id], [name])
        return ids, list(merged.values()), capped

    def _meanings(self, names: Sequence[str]) -> dict[str, list[str]]:
        """Item ids, or titles for articles that have no item. The name's own article comes first."""
        # Where a name has a main article, its other senses are listed on a page of their own.
        titles = {name: (name, f"{name} (消歧义)") for name in names}
        pages = self._pages((title for both in titles.values() for title in both), prop="pageprops")
        lists = self._pages(
            (page["title"] for page in pages.values() if _is_disambiguation(page)),
            prop="links",
            plnamespace=0,
            pllimit="max",
        )
        listed = {
            name: [
                link["title"]
                for title in both
                if title in pages
                for link in lists.get(pages[title]["title"], {}).get("links", ())
                if _is_a_sense(name, link["title"])
            ]
            for name, both in titles.items()
        }
        pages |= self._pages((title for some in listed.values() for title in some), prop="pageprops")

        def keys_of(titles: Iterable[str]) -> list[str]:
            found = (
                pages[title] for title in titles if title in pages and not _is_disambiguation(pages[title])
            )
            return [page.get("pageprops", {}).get("wikibase_item", page["title"]) for page in found]

        spellings = {}
        for name in names:
            # Wikidata's search does not convert between scripts, but Wikipedia has just done so.
            converted = split_title(pages[name]["title"])[0] if name in pages else name
            spellings[name] = dict.fromkeys(
                [name, converted] if normalise(converted) == normalise(name) else [name]
            )
        searched = self._search(spelling for some in spellings.values() for spelling in some)
        meanings = {}
        for name in names:
            items = [item for spelling in spellings[name] for item in searched[spelling]]
            same = [title for title in listed[name] if normalise(split_title(title)[0]) == normalise(name)]
            meanings[name] = list(dict.fromkeys([*keys_of([name, *same]), *items, *keys_of(listed[name])]))
        return meanings

    def _search(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Each name's items that have just it as a label or an alias, in a language that is read.

        The search matches starts of names in any language, and shows one matching name for an item, which
        need not be the best. So the other hits' own names are read. A name is followed for as long as its
        pages bring any such item, and until it is known to have more than the cap.
        """
        found: dict[str, list[str]] = {name: [] for name in names}
        going_on, offset = list(found), 0
        while going_on and offset < _DEEPEST_SEARCH:
            hits = {name: self._hits(name, offset) for name in going_on}
            unsure = {item: None for some in hits.values() for item, is_exact in some.items() if not is_exact}
            terms = self._items(list(unsure), props=["labels", "aliases"])
            going_on, offset = [], offset + MAX_VALUES
            for name, some in hits.items():
                exact = [
                    item for item in some if some[item] or normalise(name) in _names_of(terms.get(item, {}))
                ]
                found[name] += exact
                # Past the first hundred, the API does not say that there are more, but it gives them.
                if exact and len(some) == MAX_VALUES and len(found[name]) <= self.max_namesakes:
                    going_on.append(name)
        return found

    def _hits(self, name: str, offset: int) -> dict[str, bool]:
        """One page of items, each with whether the name that it shows settles the matter."""
        answer = self.client.ask(
            self.wikidata_url,
            action="wbsearchentities",
            **{"search": name, "language": "zh", "type": "item", "limit": MAX_VALUES, "continue": offset},
        )
        matches = {hit["id"]: hit["match"] for hit in answer["search"]}
        return {
            item: match.get("language") in _LANGUAGES and normalise(match["text"]) == normalise(name)
            for item, match in matches.items()
        }

    def _entities(self, keys: Sequence[str]) -> dict[str, Entity]:
        items = self._items([key for key in keys if _ITEM.fullmatch(key)])
        titles = {key: key for key in keys if not _ITEM.fullmatch(key)}
        for key, item in items.items():
            if article := (item.get("sitelinks") or {}).get("zhwiki"):
                titles[key] = article["title"]
        pages = self._pages(
            titles.values(),
            follow=False,  # an item's title may redirect to an article about something wider
            prop=["extracts", "redirects"],
            **{"exintro": 1, "explaintext": 1, "exlimit": "max", "variant": "zh-cn"},
            **{"rdnamespace": 0, "rdshow": "!fragment", "rdlimit": "max"},
        )
        extracts = (
            (title, {"title": title, "extract": page.get("extract", "")}) for title, page in pages.items()
        )
        articles = {found[0]: found[1] for found in read_extracts(extracts) if not isinstance(found, str)}
        read = read_items(items.items(), lambda title: articles[title].summary if title in articles else "")
        entities = {key: articles[key] for key in titles if key in articles and key not in items}
        entities |= {found[0]: found[1] for found in read if not isinstance(found, str)}
        for key, entity in entities.items():
            redirects = (one["title"] for one in pages.get(titles.get(key, ""), {}).get("redirects", ()))
            entities[key] = with_aliases(
                entity, (split_title(title)[0] for title in redirects if not is_project_page(title))
            )
        return entities

    def _items(self, ids: Sequence[str], **parameters: Any) -> dict[str, Any]:
        """By the id asked for. An item that was merged into another comes back with the other's id."""
        items: dict[str, Any] = {}
        batches = [ids[at : at + MAX_VALUES] for at in range(0, len(ids), MAX_VALUES)]
        while batches:
            some = batches.pop(0)
            answer = self.client.ask(
                self.wikidata_url, action="wbgetentities", ids=some, languages=_LANGUAGES, **parameters
            )
            if "result" not in answer.get("warnings", {}):
                items |= answer["entities"]
            elif (
                len(some) > 1
            ):  # Cut short at the API's size limit, which countries reach. It has no continuation.
                batches[:0] = some[: len(some) // 2], some[len(some) // 2 :]
            else:
                raise FetchError(
                    f"{self.wikidata_url} cannot send {some[0]} whole: {answer['warnings']['result']}"
                )
        return items

    def _pages(self, titles: Iterable[str], *, follow: bool = True, **parameters: Any) -> dict[str, Page]:
        """The article that each title leads to, in either script, with its continued parts joined."""
        asked = [title for title in dict.fromkeys(titles) if _can_be_a_title(title)]
        pages: dict[str, Page] = {}
        steps: dict[str, str] = {}
        following = {"redirects": 1, "converttitles": 1} if follow else {}
        for part in self.client.query(self.wikipedia_url, asked, **following, **parameters):
            for step in (
                one for kind in ("normalized", "converted", "redirects") for one in part.get(kind, ())
            ):
                # A redirect to a section leads to an article about something else.
                steps[step["from"]] = "" if step.get("tofragment") else step["to"]
            for page in part.get("pages", ()):
                if page.get("ns") == 0 and "pageid" in page:
                    whole = pages.setdefault(page["title"], {})
                    for key, value in page.items():
                        whole[key] = whole.get(key, []) + value if isinstance(value, list) else value
        return {title: pages[end] for title in asked if (end := _last_step(title, steps)) in pages}


def with_aliases(entity: Entity, names: Iterable[str]) -> Entity:
    """Adds those that differ from its names once normalised, so not the other script's spelling."""
    known = {normalise(name): "" for name in ("", entity.name, *entity.aliases)}
    for name in names:
        known.setdefault(normalise(name), name)
    return replace(entity, aliases=(*entity.aliases, *filter(None, known.values())))


def _names_of(item: Mapping[str, Any]) -> set[str]:
    aliases = (term for some in (item.get("aliases") or {}).values() for term in some)
    return {normalise(term["value"]) for term in (*(item.get("labels") or {}).values(), *aliases)}


def _last_step(title: str, steps: Mapping[str, str]) -> str:
    seen = set()
    while title in steps and title not in seen:
        seen.add(title)
        title = steps[title]
    return title


def _can_be_a_title(title: str) -> bool:
    return not _NO_TITLE_HAS.search(title) and len(title.encode()) <= _TITLE_BYTES


def _is_disambiguation(page: Page) -> bool:
    return "disambiguation" in page.get("pageprops", {})


def _is_a_sense(name: str, title: str) -> bool:
    """A disambiguation page also links to 中国 or 歌手. A sense has the name's characters, in their order."""
    characters = iter(normalise(split_title(title)[0]))
    return all(character in characters for character in normalise(name))
