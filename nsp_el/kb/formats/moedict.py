"""The Revised Mandarin Dictionary (重編國語辭典修訂本), as moedict's dict-revised.json holds it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nsp_el.files.fields import as_text, objects_at
from nsp_el.files.source import BadRecord
from nsp_el.kb.formats import Found
from nsp_el.kb.formats.dictionary import (
    ALSO_CALLED,
    SAME_AS,
    SEE,
    SHORT_FOR,
    SHORTENED_TO,
    VARIANT_OF,
    CrossReference,
    Sense,
    to_entities,
)
from nsp_el.kb.formats.origin import Origin

_PARTS_OF_SPEECH = {
    **{"名": "noun", "動": "verb", "形": "adjective", "副": "adverb", "代": "pronoun", "量": "classifier"},
    **{"介": "preposition", "連": "conjunction", "助": "particle", "綴": "affix", "擬": "onomatopoeia"},
    **dict.fromkeys("歎嘆", "interjection"),
}
_LABEL_LENGTH = 60  # characters; a longer definition is the summary, and its opening the description
_NO_UNICODE = re.compile(r"\{\[[0-9a-f]{4}\]\}")  # a character in the ministry's own font
_READING_NOTE = re.compile(r"[(（][^)）]*[)）]|<br>.*|\s")
# Which variant of a character is meant, as in 「閒」（01） or 「閒(01)」.
_VARIANT_NUMBER = re.compile(r"[(（](?:[0０]\d[)）]|\d\d[)）](?=」))|(?<=」)（\d\d）")
_QUOTED = re.compile(r"「((?:[^「」]|「[^「」]*」)*+)」")
_WORDS = r"((?:「[^「」]+」(?:[(（].[)）])?[、或]?)+)"
_CITATION = re.compile(r"[^「]*[《〈．][^「]*：「")
_SEE = re.compile(rf"參?見{_WORDS}等?條?。?")
_SAME = re.compile(rf"[同通]{_WORDS}。?")
_VARIANT = re.compile(rf"{_WORDS}的異體字?。?")
_OTHER_NAME = re.compile(rf"(?:[也亦或又]譯?[作稱]|[俗舊簡縮全]稱|全名)為?{_WORDS}[，。]?")
_NAME_OF = re.compile(
    r"(?:「([^「」]+)」|(?:^|(?<=。))(?:大陸地區[指對]?)?(\w+))[的之](簡稱|縮稱|[別舊俗古][名稱])。"
)
_JOINED_ON = re.compile(r"[，：](?=參見「[^；]*$)|，(?=如：「)|(?<=[^。！？]」)(?=如：「)")
_FIGURATIVE = re.compile(r"(?:[後今][^，。]{0,12}?)?(?:比喻|形容)")


def recognises(origin: Origin) -> bool:
    return "heteronyms" in origin.first_record


def read(origin: Origin) -> Iterator[Found]:
    senses: list[Sense] = []
    for place, entry in origin.records():
        title = as_text(entry.get("title"), "title", place)
        if not title or "heteronyms" not in entry:
            raise BadRecord(place, 'an entry of moedict needs a "title" and "heteronyms".')
        if _NO_UNICODE.search(title):
            yield "a headword with a character that Unicode lacks"
            continue
        word = _READING_NOTE.sub("", title) or title
        for heteronym in objects_at(entry, "heteronyms", place):
            reading = _READING_NOTE.sub("", as_text(heteronym.get("pinyin"), "pinyin", place))
            for definition in objects_at(heteronym, "definitions", place):
                senses += _senses(Sense(place, word, word, reading), definition)
    yield from to_entities(senses, "moe")


def _senses(blank: Sense, definition: Mapping[str, Any]) -> Iterator[Sense]:
    """One sense, or one for each part of `量詞：(1)…(2)…`."""

    def texts(key: str) -> list[str]:
        values = definition[key] if isinstance(definition.get(key), list) else [definition.get(key)]
        found = (as_text(value, key, blank.place).replace("\ufeff", "").strip() for value in values)
        return [_VARIANT_NUMBER.sub("", _NO_UNICODE.sub("□", text)) for text in found if text]

    opening, *parts = re.split(
        r"(?<![^：。」)）]) ?\(\d+\)", re.sub(r"^\d+\.(?!\d)", "", "".join(texts("def")))
    )
    marks = "".join(texts("type"))
    facts = tuple(
        (predicate, "、".join(texts(key)).replace(",", "、"))
        for key, predicate in (("synonyms", "近义词"), ("antonyms", "反义词"))
        if key in definition and texts(key)
    )
    for number, part in enumerate(parts or [""], 1):
        sense = Sense(blank.place, blank.word, blank.name, blank.reading, facts=facts)
        sense.part_of_speech = "|".join(_PARTS_OF_SPEECH[mark] for mark in marks if mark in _PARTS_OF_SPEECH)
        # Examples and quotations are cut from the end of a definition, so they belong to its last part.
        is_last = number >= len(parts)
        sentences = [*_sentences(opening + part), *texts("link")]
        _fill(sense, sentences, texts("example") if is_last else [], texts("quote") if is_last else [])
        yield sense


def _fill(sense: Sense, sentences: list[str], examples: list[str], quotations: list[str]) -> None:
    """The definition's own text may hold examples, quotations and references too."""
    gloss, see, same = [], [], []
    for sentence in sentences:
        if "「" not in sentence:
            gloss.append(sentence)
        elif sentence.startswith("如：「"):
            examples.append(sentence)
        elif _CITATION.match(sentence):
            quotations.append(sentence)
        elif match := _VARIANT.fullmatch(sentence):
            sense.means = CrossReference(VARIANT_OF, _QUOTED.findall(match[1])[0])
        elif match := _SEE.fullmatch(sentence):
            see += _QUOTED.findall(match[1])
        elif match := _SAME.fullmatch(sentence):
            same += _QUOTED.findall(match[1])
        elif not _OTHER_NAME.sub("", sentence):
            for match in _OTHER_NAME.finditer(sentence):
                relation = SHORTENED_TO if match[0][0] in "簡縮" else ALSO_CALLED
                sense.mentions += tuple(
                    CrossReference(relation, word.rstrip("。")) for word in _QUOTED.findall(match[1])
                )
        else:
            gloss.append(sentence)
    sense.gloss, sense.summary = _label(gloss), "".join(gloss)
    if sense.summary == sense.gloss:
        sense.summary = ""
    sense.means = sense.means or _meaning(sense, see, same)
    references = [*(CrossReference(SEE, word) for word in see), *(CrossReference(SAME_AS, w) for w in same)]
    sense.mentions += tuple(one for one in references if not sense.means or one.word != sense.means.word)
    # The editors' modern examples come first. A quotation is cut to the sentence that has the word.
    modern = [text for example in examples for text in _QUOTED.findall(example) or [example]]
    quoted = [
        sentence
        for quotation in quotations
        for text in _QUOTED.findall(quotation)
        for sentence in re.findall(r"[^。！？『』]+[。！？]?", text)
        if sense.word in sentence
    ]
    sense.examples = tuple(dict.fromkeys(text for text in modern + quoted if text.strip("。") != sense.word))


def _meaning(sense: Sense, see: list[str], same: list[str]) -> CrossReference | None:
    if not sense.gloss and (words := see or same):
        # A lone character refers to the word that it is a part of.
        is_same = len(words) == 1 and not (see and len(sense.word) == 1)
        return CrossReference(SAME_AS if is_same else SEE, words[0])
    if len(see) == 1 and re.fullmatch(r"\w{1,3}名。", sense.gloss):  # 縣名。參見「…」條。
        return CrossReference(SAME_AS, see[0])
    match = _NAME_OF.search(sense.gloss)
    if match and match.end() == len(sense.gloss) and len(see) <= 1 and "」、「" not in sense.gloss:
        word = see[0] if see and see[0] in sense.gloss else match[1] or match[2]
        return CrossReference(SHORT_FOR if match[3] in ("簡稱", "縮稱") else SAME_AS, word)
    return None


def _sentences(text: str) -> Iterator[str]:
    """A sentence ends at a full stop outside 「」, or with a quotation that is a sentence itself."""
    text = _JOINED_ON.sub("。", text)
    start = depth = 0
    for match in re.finditer("[「」。]", text):
        mark, end = match[0], match.end()
        depth = max(0, depth + (mark == "「") - (mark == "」"))
        ends_quotation = mark == "」" and text[end - 2] in "。！？』…" and text[end : end + 1] not in "、，。"
        if not depth and (mark == "。" or ends_quotation):
            yield text[start:end]
            start = end
    if start < len(text):
        yield text[start:]


def _label(sentences: list[str]) -> str:
    """The opening sentences. An idiom's story is passed over for what it has come to mean."""
    if sum(map(len, sentences)) > _LABEL_LENGTH:
        sentences = sentences[next((at for at, one in enumerate(sentences) if _FIGURATIVE.match(one)), 0) :]
    label = ""
    for sentence in sentences:
        if len(label) > 8 and len(label + sentence) > _LABEL_LENGTH:  # 人名。 alone says too little
            break
        label += sentence
    return label
