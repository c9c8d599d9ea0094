"""Count what each labelled name meant, and what its NILs turned down."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.kb.identity import identify
from nsp_el.linking.linker import Linker
from nsp_el.ranking.precedents import NIL, NOT_A_NAME, Counts, Precedents, place_key
from nsp_el.records.document import MentionRecord


def count_labels(linker: Linker, texts: Sequence[LabelledText]) -> Precedents:
    """The linker's precedents with these labels added. A place that was labelled before counts once."""
    before = linker.pipeline.precedents
    priors, rejected, places = _counters(before.priors), _counters(before.rejected), dict(before.places)
    for text in texts:
        for gold, answer in _answers(text):
            mention = MentionRecord(text.text, (gold.start, gold.end))
            key, place = mention.key, place_key(mention)
            if (earlier := before.places.get(place)) == answer:
                continue
            is_refusal = answer in (NIL, NOT_A_NAME)
            offered = _offered(linker, mention, gold) if is_refusal else []
            if answer == NIL and not offered:
                continue
            if earlier in (NIL, NOT_A_NAME):  # a corrected label takes the place of the old one
                rejected[key] -= Counter(offered if is_refusal else [answer])
            elif earlier:
                priors[key] -= Counter([earlier])
            places[place] = answer
            rejected[key].update(offered)
            priors[key].update([] if is_refusal else [answer])
    ids = {id for counts in (*priors.values(), *rejected.values()) for id in counts}
    entities = identify(linker.kb, ids, before.entities)
    return replace(before, priors=_plain(priors), rejected=_plain(rejected), places=places, entities=entities)


def _answers(text: LabelledText) -> Iterator[tuple[GoldMention, str]]:
    yield from ((gold, gold.entity_id or NIL) for gold in text.mentions)
    yield from ((GoldMention(*span, None), NOT_A_NAME) for span in text.not_names)


def _offered(linker: Linker, mention: MentionRecord, gold: GoldMention) -> list[str]:
    """The candidates that the labeller saw if the record lists them, or else those that there are now."""
    if gold.candidates is not None:
        return list(gold.candidates)
    found = [match.entity.id for match in linker.retriever.retrieve(mention.name)]
    return list(dict.fromkeys([*found, *linker.pipeline.precedents.taught(mention.key)]))


def _counters(counts: Counts) -> dict[str, Counter[str]]:
    return defaultdict(Counter, {name: Counter(seen) for name, seen in counts.items()})


def _plain(counts: dict[str, Counter[str]]) -> Counts:
    return {name: dict(seen) for name, seen in counts.items() if seen}
