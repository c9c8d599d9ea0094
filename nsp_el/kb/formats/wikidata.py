"""Wikidata items, from the JSON dump or from entity files."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from nsp_el.files.records import Record, read_records
from nsp_el.files.source import BadRecord
from nsp_el.kb.formats import Found
from nsp_el.kb.formats.origin import Origin
from nsp_el.kb.formats.scratch import ScratchMap
from nsp_el.kb.formats.wiki_markup import CHINESE
from nsp_el.kb.formats.wikidata_claims import classes_of, relations_of, types_of
from nsp_el.kb.formats.wikidata_classes import PROJECT_PAGES
from nsp_el.kb.formats.wikipedia import (
    NOT_AN_ARTICLE,
    is_project_page,
    labelled_lead,
    names_in,
    read_extracts,
    split_title,
)
from nsp_el.records.entity import Entity
from nsp_el.text.normalise import normalise

# `mul` is the name that every language uses where it has none of its own.
_LANGUAGES = (*CHINESE, "mul")


def recognises(origin: Origin) -> bool:
    record = origin.first_record
    if "name" in record:
        return False
    return any(isinstance(record.get(key), dict) for key in ("entities", "labels", "claims")) or (
        record.get("type") in ("item", "property", "lexeme") and "labels" in record
    )


def read(origin: Origin) -> Iterator[Found]:
    with ScratchMap() as leads:
        extracts = origin.extracts and read_records(origin.extracts, encoding=origin.encoding, secondary=True)
        for item in read_extracts(extracts or ()):
            if not isinstance(item, str):
                leads.add(item[1].id, item[1].summary)
        yield from read_items(origin.records(), leads.get)


def read_items(records: Iterable[Record], lead_of: Callable[[str], str]) -> Iterator[Found]:
    """`lead_of` gives the summary for a Chinese Wikipedia title."""
    for place, record in records:
        try:
            # Special:EntityData and the API wrap their items in "entities".
            for item in record["entities"].values() if "entities" in record else [record]:
                entity = _parse_item(item, lead_of)
                yield entity if isinstance(entity, str) else (place, entity)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise BadRecord(
                place, f"this is not a Wikidata entity as the dump writes it ({error!r})."
            ) from None


def _parse_item(item: dict[str, Any], lead_of: Callable[[str], str]) -> Entity | str:
    if "missing" in item or item["type"] != "item":
        return "not an item"
    sitelinks = _section(item, "sitelinks")
    title = sitelinks.get("zhwiki", {}).get("title", "")
    labels = [*_terms(item, "labels", CHINESE), title, *_terms(item, "labels", ["mul"])]
    labels = [label for label in labels if normalise(split_title(label)[0])]  # invisible ones have items too
    if not labels:
        return "no Chinese or mul label"
    claims = _section(item, "claims")
    if PROJECT_PAGES.intersection(classes_of(claims)) or is_project_page(title) or is_project_page(labels[0]):
        return NOT_AN_ARTICLE
    aliases = _section(item, "aliases")
    written = [*labels, *(alias["value"] for language in _LANGUAGES for alias in aliases.get(language, ()))]
    name, *others = dict.fromkeys(name for text in written for name in names_in(text))
    description = next(iter(_terms(item, "descriptions", CHINESE)), "")
    sense_label = next(filter(None, (split_title(text)[1] for text in (title, *labels))), "")
    summary = lead_of(title) if title else ""
    # The default model reads English poorly, so it is only for an item that has no other words.
    english = "" if summary else next(iter(_terms(item, "descriptions", ["en"])), "")
    types = types_of(claims, normalise(description or sense_label))
    parent, relations = relations_of(claims, item["id"], types)
    return Entity(
        id=item["id"],
        name=name,
        aliases=tuple(others),
        description=description or labelled_lead(sense_label, summary or english) or english,
        summary=summary,
        type="|".join(types),
        popularity=float(len(sitelinks)),
        parent=parent,
        relations=relations,
    )


def _section(item: dict[str, Any], key: str) -> dict[str, Any]:
    return item.get(key) or {}  # PHP writes an empty map as []


def _terms(item: dict[str, Any], key: str, languages: Iterable[str]) -> list[str]:
    terms = _section(item, key)
    return [terms[language]["value"] for language in languages if language in terms]
