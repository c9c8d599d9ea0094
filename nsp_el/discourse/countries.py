"""Names that each country has its own of, such as 央行, follow the country that the text is about."""

import re
from collections import Counter
from dataclasses import replace

from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.document import CandidateRecord, DocumentRecord, MentionRecord
from nsp_el.records.entity import Entity, Match
from nsp_el.text.introductions import countries_in
from nsp_el.text.normalise import normalise

_BEFORE, _AFTER = 1000, 200  # characters in which countries are counted
_STATE_BODY = re.compile("(?:[部局署]|政府|法院|检察院|国务院|央行|[议国]会|[众参]议院|海关|[陆海空]军)$")
# Those that most countries have under one name. 工信部 is China's in any text.
_EVERY_COUNTRY = re.compile(
    "央行|中央银行|[议国]会|[众参]议院|最高法院|[陆海空]军|统计局|(?:财政|司法|内政|卫生|教育|能源|农业)部"
)
# These are in the news for what they say of other countries, so the text must first name one in full.
_OUTWARD = re.compile("(?:外交|商务|国防)部|国务院")
_CHINA = re.compile("我国|中方|人民币|a股|[对访在驻来]华")
_TURNS_TO = re.compile(r"(?:^|[。;!? ])(?:而?在(\w{2,8})|(\w{2,8})方面),[^。;!?]*$")
_MAJORITY, _MINORITY = 0.6, 0.25  # shares of the countries' mentions


def follow_countries(record: DocumentRecord, kb: KnowledgeBase) -> None:
    """Give each such mention its country's entity as a candidate, and mark the others `misplaced`."""
    for mention in record.mentions:
        if not (mention.candidates and _STATE_BODY.search(mention.key)) or countries_in(mention.key):
            continue
        country, shares = _country_in_view(mention)
        if not country:
            continue
        known = {entity.id for entity in mention.entities}
        for entity in kb.lookup(country + mention.key):
            if entity.id not in known:
                match = Match(entity, 1.0, entity.name, "country in the text")
                mention.candidates.append(CandidateRecord(match))
        for candidate in mention.candidates:
            own = _countries_of(candidate.entity, kb)
            if country not in own:
                candidate.misplaced = bool(own) and all(shares[one] < _MINORITY for one in own)
            elif candidate.match.how == "short form":
                candidate.match = replace(candidate.match, similarity=1.0)


def _country_in_view(mention: MentionRecord) -> tuple[str, Counter[str]]:
    """The country, or "". If it is only the most named, each country's share of the mentions as well."""
    before, after = map(normalise, mention.around(_BEFORE, _AFTER))
    lead = before[-12:].removesuffix("的")
    if (written := countries_in(lead)) and lead.endswith(written[-1]):
        return written[-1], Counter()
    is_outward = _OUTWARD.fullmatch(mention.key)
    if not (is_outward or _EVERY_COUNTRY.fullmatch(mention.key)):
        return "", Counter()
    if (turn := _TURNS_TO.search(before[-60:])) and countries_in(place := turn[1] or turn[2]) == [place]:
        return ("" if is_outward else place), Counter()
    named, text = countries_in(before), f"{before} {after}"
    counts = Counter([*named, *countries_in(after), *["中国"] * len(_CHINA.findall(text))])
    for country, count in counts.most_common(1):
        is_introduced = country + mention.key in before if is_outward else country in named
        if is_introduced and count >= _MAJORITY * counts.total():
            return country, Counter({one: some / counts.total() for one, some in counts.items()})
    return "", Counter()


def _countries_of(entity: Entity, kb: KnowledgeBase) -> set[str]:
    homes = [one.name for one in kb.ancestors(entity.id)] if entity.parent else []
    return set(countries_in(normalise(" ".join([*homes, entity.name, *entity.aliases, entity.description]))))
