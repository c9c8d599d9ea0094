"""Draw training batches. Every reading has the shape that the linker gives it.

Few names have several meanings whose uses are known. So many exercises put one name on several things, in
their sentences and their definitions alike, which leaves only the context to tell them apart.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from nsp_el.detection.examples import written as written_names
from nsp_el.detection.tags import FIRST, INNER, LAST, NAME_TYPES, ONLY, TAGS
from nsp_el.duel_types import DUEL_TYPES, OTHER
from nsp_el.kb.store import KnowledgeBase
from nsp_el.prompts.describing import compact, without_mention
from nsp_el.scoring.reading import fan, single
from nsp_el.scoring.tokenizer import Tokenizer
from training import written
from training.batch import ROW_TOKENS, Batch, Choice
from training.corpus import Corpus, Use

# Each exercise's share of the tokens. Set by hand.
MIX = {
    "written_namesakes": 27,
    "written_senses": 17,
    "dictionary_senses": 7,
    "mined_namesakes": 12,
    "word_meanings": 4,
    "typed_mentions": 4,
    "labelled_names": 11,
    "teacher_passage": 18,
}
_TYPES = list(DUEL_TYPES)
_GLOSS_TOKENS, _PROMPT_SIDE, _TEXT_TOKENS = 32, 24, 126
_VAGUE_SHARE, _FULL_NAME_SHARE = 0.12, 0.5
_KIND_WORDS = {
    "Location": ("地名", "地点"),
    "Organization": ("组织机构", "机构"),
    "Medicine": ("药品",),
    "Disease&Symptom": ("症状",),
    "Food": ("食品",),
}
_REACHES = (10, 16, 24, 40)
# Senses of one word are so alike that a wrong one is seldom as bad as none.
_SENSE_NIL_WEIGHT, _ENTITY_NIL_WEIGHT = 0.1, 0.5


@dataclass(frozen=True)
class Meaning:
    """A description with some uses. `type` is "" where it is not known."""

    description: str
    type: str
    uses: Sequence[Use] = ()


class Exercises:
    """`taught` are passages, each with the teacher's tag probabilities and token vectors."""

    def __init__(self, corpus: Corpus, taught: Sequence[Any], tokenizer: Tokenizer, seed: int) -> None:
        self._corpus, self._tokenizer, self._chance = corpus, tokenizer, random.Random(seed)
        self._batch, self._spent = Batch(), dict.fromkeys(MIX, 0)
        namesakes = written.families("namesakes-*")
        self._described = [sense for senses in namesakes for sense in senses if sense.description]
        self._next_namesakes, self._next_senses = map(self._deck, (namesakes, written.families("senses-*")))
        # The corpus's own labelled names are mostly Wikipedia's and Weibo's.
        marked = [(text, [(*one.span, one.types[0]) for one in labels]) for text, labels in written_names()]
        self._next_labelled, self._next_taught = map(self._deck, ([*corpus.tagged, *marked], taught))
        self._next_typed = self._deck(written.typed_texts())
        self._full_names = _full_names()
        by_kind = defaultdict(list)
        for thing in filter(lambda thing: thing["uses"], corpus.things):
            by_kind[thing["kind"]].append(thing)
        self._things = {
            kind: self._lottery(things, lambda thing: min(thing["count"], 48) ** 0.8)
            for kind, things in by_kind.items()
        }
        self._kind = self._lottery(list(by_kind), lambda kind: min(len(by_kind[kind]), 6000) ** 0.6)
        # The dictionary's quotations are mostly classical, so only its own examples are used.
        self._family = self._lottery(
            corpus.families,
            lambda family: (
                (family["count"] + 1) ** 0.3
                * min(3, sum(bool(sense["examples"]) for sense in family["senses"])) ** 2
                * min(len(family["senses"][0]["name"]), 2) ** 2
            ),
        )

    def draw(self, tokens: int) -> Batch:
        self._batch = Batch()
        while (before := self._batch.tokens) < tokens:
            name = min(MIX, key=lambda name: self._spent[name] / MIX[name])
            getattr(self, name)()
            self._spent[name] += self._batch.tokens - before
        return self._batch

    def written_namesakes(self) -> None:
        """With a stranger of another type among the rivals, and at times under another name."""
        senses, chance = self._next_namesakes(), self._chance
        meanings = [self._written(sense) for sense in senses]
        stranger = chance.choice(self._described)
        if all(stranger.type != sense.type for sense in senses):
            meanings.append(replace(self._written(stranger), uses=()))
        name, meanings = senses[0].name, self._some_vague(meanings)
        if chance.random() < 0.12:
            name, meanings = stranger.name, [replace(one, type="") for one in meanings[: len(senses)]]
        self._compete(name, meanings, _ENTITY_NIL_WEIGHT, prompted=0.25)

    def written_senses(self) -> None:
        senses = self._next_senses()
        meanings = [replace(self._written(sense), type="") for sense in senses]
        self._compete(senses[0].name, meanings, _SENSE_NIL_WEIGHT, prompted=0.2)

    def dictionary_senses(self) -> None:
        senses, chance = self._family()["senses"], self._chance
        name = senses[0]["name"]
        chosen = sorted(senses, key=lambda sense: chance.random() - 0.5 * bool(sense["examples"]))[:5]
        meanings = [
            Meaning(sense["glosses"][0], "", [Use(*text.split(name, 1)) for text in sense["examples"][:3]])
            for sense in chosen
        ]
        self._compete(name, meanings, _SENSE_NIL_WEIGHT, prompted=0.1)

    def mined_namesakes(self) -> None:
        """The name suits the first thing, and means it most often, as in real text."""
        chance, kind = self._chance, self._kind()
        kinds = [kind] * 4 if chance.random() < 0.4 else [kind, *(self._kind() for _ in range(3))]
        first, *others = {thing["name"]: thing for thing in (self._things[one]() for one in kinds)}.values()
        meanings = [self._mined(first, 2), *(self._mined(one, chance.randint(0, 1)) for one in others)]
        meanings = self._some_vague(meanings)
        meanings[1:] = [replace(one, type="") for one in meanings[1:]]
        self._compete(first["name"], meanings, _ENTITY_NIL_WEIGHT, prompted=0.25)

    def word_meanings(self) -> None:
        """Words against definitions that hide them, so that a vector holds what its word means."""
        words = {word["name"]: word for word in (self._things["word"]() for _ in range(10))}
        hidden = [self._tokenizer.mask] * 2
        definitions = [
            self._define(hidden, self._gloss(one["glosses"][0], name)) for name, one in words.items()
        ]
        for answer, (name, word) in enumerate(words.items()):
            mention = self._mention(self._corpus.use(word, self._chance, 8), self._ids(name))
            self._batch.choices.append(Choice((mention, 0), definitions, answer, 0.0, named=False))

    def typed_mentions(self) -> None:
        examples = self._next_typed()
        ids, offsets = self._tokenizer.encode_with_offsets(self._tokenizer.tidy(examples[0].text))
        found = [(inside, one.type) for one in examples if (inside := _tokens_in(offsets, *one.span))]
        reading = self._batch.add(
            single(self._tokenizer, ids, spans=[(at[0], at[-1] + 1) for at, _ in found])
        )
        self._batch.mention_types += [
            ((reading, at), _TYPES.index(kind)) for at, (_, kind) in enumerate(found)
        ]

    def labelled_names(self) -> None:
        text, names = self._next_labelled()
        ids, offsets = self._tokenizer.encode_with_offsets(self._tokenizer.tidy(text))
        ids, offsets = ids[:_TEXT_TOKENS], offsets[:_TEXT_TOKENS]
        tags = np.zeros((len(ids), TAGS), np.float32)
        tags[:, 0] = 1
        for start, end, kind in sorted(names, key=lambda name: name[2] in NAME_TYPES):
            inside = _tokens_in(offsets, start, end)
            tags[inside] = 0
            if inside and kind in NAME_TYPES:
                places = [ONLY] if len(inside) == 1 else [FIRST, *[INNER] * (len(inside) - 2), LAST]
                tags[inside, [place[NAME_TYPES.index(kind)] for place in places]] = 1
        self._batch.tags[self._batch.add(single(self._tokenizer, ids))] = tags

    def teacher_passage(self) -> None:
        text, tags, states = self._next_taught()
        ids = self._ids(text)
        if len(ids) == len(tags):  # the teacher has more word pieces, and may cut a rare word differently
            index = self._batch.add(single(self._tokenizer, ids))
            self._batch.tags[index], self._batch.states[index] = tags, states

    def _compete(self, name: str, meanings: Sequence[Meaning], nil_weight: float, *, prompted: float) -> None:
        """Set each use against all the descriptions. A `prompted` share also go to the next-sentence head."""
        batch, word = self._batch, self._ids(name)[:12] or [self._tokenizer.unknown]
        described = [one for one in meanings if one.description]
        glosses = [self._gloss(one.description, name) for one in described]
        definitions = [self._define(word, gloss) for gloss in glosses]
        for meaning, definition in zip(described, definitions, strict=True):
            if meaning.type in _TYPES:
                batch.description_types.append(((definition, 1), _TYPES.index(meaning.type)))
        for meaning in meanings:
            answer = described.index(meaning) if meaning.description else None
            for use in meaning.uses:
                mention = self._mention(use, word), 0
                batch.choices.append(Choice(mention, definitions, answer, nil_weight))
                if meaning.type in _TYPES:
                    batch.mention_types.append((mention, _TYPES.index(meaning.type)))
                if self._chance.random() < prompted:
                    self._prompt(use, word, glosses, answer, nil_weight)

    def _prompt(
        self, use: Use, word: list[int], glosses: Sequence[list[int]], answer: int | None, nil_weight: float
    ) -> None:
        text = [*self._ids(use.left)[-_PROMPT_SIDE:], *word, *self._ids(use.right)[:_PROMPT_SIDE]]
        first, lead = [*text, *self._ids("上文中"), *word, *self._ids("是指")], self._ids("这个词是指")
        order = sorted(range(len(glosses)), key=lambda at: (at != answer, self._chance.random()))[:4]
        room = (ROW_TOKENS - len(first) - len(lead) - 4) // len(order) - 2
        reading = fan(self._tokenizer, first, [*(glosses[at][:room] for at in order), []], lead=lead)
        self._batch.prompts.append((self._batch.add(reading), None if answer is None else 0, nil_weight))

    def _mention(self, use: Use, word: list[int]) -> int:
        left, right = self._ids(use.left)[-56:], self._ids(use.right)[:56]
        span = len(left), len(left) + len(word)
        return self._batch.add(single(self._tokenizer, [*left, *word, *right], spans=[span]))

    def _define(self, word: list[int], gloss: list[int]) -> int:
        ids = [*word, *self._ids("是"), *gloss]
        spans = [(0, len(word)), (len(word) + 1, len(ids))]
        return self._batch.add(single(self._tokenizer, ids, spans=spans))

    def _gloss(self, description: str, name: str) -> list[int]:
        """As the linker would word it. KBs differ in length and in full stops, so those are varied."""
        gloss = compact(without_mention(description, name))
        if self._chance.random() < 0.15:
            gloss = gloss[:6] + re.split("[，。；]", gloss[6:])[0]
        gloss = gloss.rstrip("。") if self._chance.random() < 0.5 else gloss
        return self._ids(gloss)[:_GLOSS_TOKENS] or [self._tokenizer.unknown]

    def _some_vague(self, meanings: Sequence[Meaning]) -> list[Meaning]:
        """Many a KB says only what kind of thing an entity is. That will do if no rival is of its kind."""
        kinds = [one.type for one in meanings]
        return [
            replace(one, description=self._chance.choice(_kind_words(one)))
            if one.type in DUEL_TYPES.keys() - {OTHER}
            and kinds.count(one.type) == 1
            and one.description
            and self._chance.random() < _VAGUE_SHARE
            else one
            for one in meanings
        ]

    def _written(self, sense: written.Sense) -> Meaning:
        uses = [Use(*sentence.split(sense.name, 1)) for sentence in sense.sentences]
        return Meaning(without_mention(sense.description, sense.name), sense.type, uses)

    def _mined(self, thing: dict[str, Any], count: int) -> Meaning:
        chance, kind = (
            self._chance,
            {"Company": "Organization", "Other": ""}.get(thing["kind"], thing["kind"]),
        )
        uses = [self._corpus.use(thing, chance, chance.choice(_REACHES)) for _ in range(count)]
        if kind == "Work" and chance.random() < 0.6:  # they were mined by their 《》, which users leave out
            uses = [Use(use.left.removesuffix("《"), use.right.removeprefix("》")) for use in uses]
        full_name = self._full_names.get(thing["name"]) if chance.random() < _FULL_NAME_SHARE else None
        return Meaning(full_name or chance.choice(thing["glosses"]), kind, uses)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(self._tokenizer.tidy(text))

    def _deck(self, items: Sequence[Any]) -> Callable[[], Any]:
        """Deals every item once before any comes again."""
        left: list[Any] = []

        def deal() -> Any:
            if not left:
                left.extend(self._chance.sample(items, len(items)))
            return left.pop()

        return deal

    def _lottery(self, items: Sequence[Any], weight: Callable[[Any], float]) -> Callable[[], Any]:
        totals = list(accumulate(map(weight, items)))
        return lambda: self._chance.choices(items, cum_weights=totals)[0]


def _tokens_in(offsets: Sequence[tuple[int, int]], start: int, end: int) -> list[int]:
    return [at for at, (left, right) in enumerate(offsets) if start <= left and right <= end]


def _kind_words(meaning: Meaning) -> Sequence[str]:
    if meaning.type == "Organization" and re.search("公司|企业", meaning.description):
        return "公司", "企业", "上市公司"
    return DUEL_TYPES[meaning.type], *_KIND_WORDS.get(meaning.type, ())


def _full_names() -> dict[str, str]:
    """A longer name of each of the starter KB's, which is all that some KBs give as a description."""
    found: dict[str, str] = {}
    for entity in KnowledgeBase.starter():
        names = [name for name in (entity.name, *entity.aliases) if not name.isascii()]
        longest = max(names, key=len, default="")
        found |= {name: longest for name in names if len(longest) > len(name) + 2}
    return found
