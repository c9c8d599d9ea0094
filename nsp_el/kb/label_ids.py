"""Labels that were made before a merge still hold the old ids."""

import functools
from collections.abc import Iterable
from dataclasses import replace

from nsp_el.files.labelled import GoldMention, LabelledText
from nsp_el.kb.store import KnowledgeBase


def with_current_ids(kb: KnowledgeBase, texts: Iterable[LabelledText]) -> list[LabelledText]:
    """Change each id that was merged into another entity to that entity's, among the candidates too."""
    if not kb.has_merges():
        return list(texts)
    current = functools.cache(kb.current_id)

    def followed(gold: GoldMention) -> GoldMention:
        candidates = gold.candidates and tuple(dict.fromkeys(map(current, gold.candidates)))
        return replace(gold, entity_id=gold.entity_id and current(gold.entity_id), candidates=candidates)

    return [replace(text, mentions=tuple(map(followed, text.mentions))) for text in texts]
