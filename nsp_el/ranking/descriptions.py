"""Put each candidate into words, and fetch those words' vectors."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from nsp_el.duel_types import DUEL_TYPES, OTHER
from nsp_el.kb.store import KnowledgeBase
from nsp_el.maths import unit
from nsp_el.prompts.describing import compact, telling_description, without_mention
from nsp_el.ranking.listed_types import listed_types
from nsp_el.ranking.relatives import Relatives
from nsp_el.records.document import CandidateRecord, MentionRecord
from nsp_el.records.entity import Entity
from nsp_el.records.results import Span
from nsp_el.scoring.definitions import definition, usage
from nsp_el.scoring.reading import Floats, Reading
from nsp_el.scoring.scorer import Scorer
from nsp_el.scoring.vector_store import VectorStore
from nsp_el.text.normalise import HAN

CHANCE_AGREEMENT = 0.1  # how often two unrelated things have the same type
_CHINESE_WORD = re.compile(f"[{HAN}]{{2,8}}")
_EXAMPLES = 8  # read for one entity


class Describer:
    """`type_chances` types a gloss's vector, `centres` come off vectors, and `tokens` of a gloss are read.

    `name_type_chances` types a mention's vector, and is used on the names in `kb`.
    """

    def __init__(
        self,
        scorer: Scorer,
        layer: int,
        tokens: int,
        centres: Mapping[str, Floats],
        type_chances: Callable[[Floats], Any] | None,
        *,
        kb: KnowledgeBase,
        name_type_chances: Callable[[Floats], Any],
        delete_mention: bool,
    ) -> None:
        self.store = VectorStore(scorer, layer)
        self._scorer, self._layer, self._tokens, self._delete_mention = scorer, layer, tokens, delete_mention
        self._centres, self._type_chances = centres, type_chances
        self._kb, self._name_type_chances = kb, name_type_chances

    def put_in_words(self, mention: MentionRecord, relatives: Relatives) -> None:
        uses = Counter(entity.description or entity.summary for entity in mention.entities)
        tidy = self._scorer.tokenizer.tidy
        for candidate in mention.candidates:
            entity = candidate.entity
            shared = uses[entity.description or entity.summary] > 1
            candidate.description = telling_description(entity, relatives.named(entity), shared=shared)
            gloss = tidy(_with_own_type(entity, candidate.description))
            if self._delete_mention:
                gloss = without_mention(gloss, tidy(_name(candidate)))
            candidate.gloss = compact(gloss)

    def readings(self, candidate: CandidateRecord) -> list[Reading]:
        """The definition, and then the examples."""
        own = definition(self._scorer, _name(candidate), candidate.gloss, self._tokens)
        return [own, *islice(self._usages(candidate.entity), _EXAMPLES)]

    def add_vectors(self, mentions: Sequence[MentionRecord]) -> None:
        alike: dict[tuple[str, str, str], list[CandidateRecord]] = {}
        for candidate in (candidate for mention in mentions for candidate in mention.candidates):
            alike.setdefault((candidate.entity.id, _name(candidate), candidate.gloss), []).append(candidate)
        readings = [self.readings(same[0]) for same in alike.values()]
        vectors = iter(self.store.vectors([reading for some in readings for reading in some]))
        listed = cache(self._listed_types)
        for same, some in zip(alike.values(), readings, strict=True):
            (name, gloss), *examples = islice(vectors, len(some))
            described = bool(same[0].gloss)
            types = _types(
                same[0].entity, self._type_chances(gloss) if described and self._type_chances else None
            )
            types = listed() if types is None else types
            name, gloss = (
                unit(np.array([name - self._centres["name"], gloss - self._centres["gloss"]])) * described
            )
            examples = [unit(example[0] - self._centres["mention"]) for example in examples]
            for one in same:
                one.name_vector, one.gloss_vector, one.example_vectors, one.types = (
                    name,
                    gloss,
                    examples,
                    types,
                )

    def gloss_vectors(self, definitions: Sequence[tuple[str, str]]) -> list[Any]:
        """For each (name, words), what a candidate's `gloss_vector` would be with those words."""
        readings = [definition(self._scorer, name, words, self._tokens) for name, words in definitions]
        return (
            [unit(gloss - self._centres["gloss"]) for _, gloss in self.store.vectors(readings)]
            if readings
            else []
        )

    def directions(self, uses: Sequence[tuple[str, Span]]) -> list[Any]:
        """For each (text, span), what a mention's `direction` would be in that text alone."""
        outputs = (
            self._scorer.read([usage(self._scorer, *use) for use in uses], [self._layer]) if uses else []
        )
        return [unit(output.vectors.ravel() - self._centres["mention"]) for output in outputs]

    def _listed_types(self) -> Any:
        unknown = np.full(len(DUEL_TYPES), CHANCE_AGREEMENT)
        if not self._type_chances:
            return unknown
        return listed_types(self._kb, self._scorer, self.store, self._name_type_chances, unknown)

    def _usages(self, entity: Entity) -> Iterator[Reading]:
        """An example that has none of the entity's names is passed over."""
        if not entity.examples:
            return
        tidy = self._scorer.tokenizer.tidy
        names = sorted(filter(None, map(tidy, (entity.name, *entity.aliases))), key=len, reverse=True)
        pattern = re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
        for example in entity.examples:
            if found := pattern.search(tidy(example)):
                yield usage(self._scorer, example, found.span())


def _with_own_type(entity: Entity, description: str) -> str:
    """A description such as 位于北京 says what the entity is only together with its type, such as 高校."""
    kind = entity.type.partition("|")[0]
    is_needed = _CHINESE_WORD.fullmatch(kind) and kind not in description
    return f"{kind}，{description}".rstrip("，") if is_needed else description


def _name(candidate: CandidateRecord) -> str:
    """The KB's spelling and not the text's, so that the vector can be made beforehand."""
    return candidate.match.name or candidate.entity.name


def _types(entity: Entity, guess: Any) -> Any:
    """The KB's types and the description's count equally. KBs write Other for "not known"."""
    kinds = entity.type.split("|")
    stated = np.array([name != OTHER and name in kinds for name in DUEL_TYPES], float)
    opinions = [*([stated] if stated.any() else []), *([] if guess is None else [guess])]
    return np.mean(opinions, 0) if opinions else None
