"""Labels whose ids the KB lacks teach nothing, which must not pass in silence."""

from collections.abc import Sequence
from dataclasses import replace

from nsp_el.errors import InputError
from nsp_el.files.labelled import LabelledText
from nsp_el.kb.label_ids import with_current_ids
from nsp_el.kb.store import KnowledgeBase
from nsp_el.prompts.describing import short_description

_LOOKED_AT = 200  # unknown labels whose names are looked up, to find the cause


def known_labels(kb: KnowledgeBase, texts: Sequence[LabelledText]) -> tuple[list[LabelledText], list[str]]:
    """The texts without the labels whose ids are unknown, and a line on those if there are any.

    An error if the file and the KB do not belong together. A KB of bare names, as for detection, has no ids
    of its own to compare. An id that was merged into another is changed to that one.
    """
    texts = with_current_ids(kb, texts)
    linked = [(text, gold) for text in texts for gold in text.mentions if gold.entity_id]
    missing = {entity_id for entity_id in {gold.entity_id or "" for _, gold in linked} if entity_id not in kb}
    unknown = [(text, gold) for text, gold in linked if gold.entity_id in missing]
    if not unknown:
        return list(texts), []
    count = f"{len(unknown):,} of {len(linked):,} linked labels have an id that {kb.path.name} lacks"
    namesakes = []
    for text, gold in unknown[:_LOOKED_AT]:
        for entity in kb.lookup(text.text[gold.start : gold.end], 32):
            namesakes.append(entity)
            if entity.id.lstrip("0") == (gold.entity_id or "").lstrip("0"):
                raise InputError(
                    f"{gold.place or 'A label'}: the id {gold.entity_id!r} is {entity.id!r} in the KB, "
                    f"and {count}. Restore the zeros, which a spreadsheet may have dropped."
                )
    first = unknown[0][1]
    problem = f"{count}, such as {first.entity_id!r:.60}{first.place and f' in {first.place}'}"
    is_bare = bool(namesakes) and not any(map(short_description, namesakes))
    if 2 * len(unknown) > len(linked) and not is_bare:
        raise InputError(
            f"{problem}. Pass the KB that they were made with as --kb, or import their entities."
        )
    kept = [
        replace(text, mentions=tuple(gold for gold in text.mentions if gold.entity_id not in missing))
        for text in texts
    ]
    return kept, [f"warning: {problem}. Ranking left them out; import their entities to use them"]
