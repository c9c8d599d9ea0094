"""Every span that might be a mention, and the rules that choose among them when there is no head."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from nsp_el.detection import accidents
from nsp_el.detection.numerals import renumbered_occurrences
from nsp_el.detection.occurrences import occurrences
from nsp_el.detection.places import place_cuts
from nsp_el.detection.short_forms import defined_short_forms
from nsp_el.detection.unknown import dotted_names, is_document, is_proper_noun, proper_nouns, titles
from nsp_el.kb.store import KnowledgeBase
from nsp_el.records.results import Span
from nsp_el.text.lexicon import Lexicon, lexicon
from nsp_el.text.name_parts import is_region, place_parts
from nsp_el.text.normalise import HAN, letters_of, normalise, normalise_with_offsets

# A word of a script that uses spaces, or a number. jieba cuts these at accents and joins them at hyphens.
_SPACED_WORD = re.compile(f"(?:\\d\\.(?=\\d)|[^\\W_{HAN}\u3040-\u30ff])+")
_NOTE = re.compile(f" ?[(/]| [{HAN}]")
_NUMBER = re.compile("[一二两三四五六七八九十百千万亿多余几数]+(?=..)")
_STREET = re.compile("[东西南北中]?路|大[道街]")
_PARAGRAPH = re.compile(r"\n\s*\n|\t")
_HAN = re.compile(f"[{HAN}]")
_NO_ACCIDENT = 7  # So many characters are the name, however jieba cuts them.
_CHANCE_PHRASE = 5  # a count in jieba's dictionary, over half of whose words have no more
# Why a span would be taken, strongest first. The head gives "name", and no rule does.
_REASONS = ("title", "words", "straddle", "compound", "name", "noun", "document")


class Proposal(NamedTuple):
    """A span of the normalised text. `known`: it is a KB name. `reason` is '' if it is refused."""

    start: int
    end: int
    name: str
    known: bool
    reason: str


class Survey:
    """One text, normalised and cut into words, with its proposals in order and the rules' choice of them.

    The proposals include KB names that the rules refuse, since the head or weights might take them. Single
    characters are among those only with `singles`.
    """

    def __init__(self, kb: KnowledgeBase, original: str, *, unknown_names: bool, singles: bool) -> None:
        self.kb, self._original = kb, original
        self._normalised = normalise_with_offsets(original)
        self.text = text = self._normalised.text
        self.lexicon: Lexicon = lexicon()
        words, inside_guesses = self.lexicon.cut(text)
        self._words = list(pairwise(accumulate(map(len, words), initial=0)))
        self.word_at = [span for span in self._words for _ in range(*span)]
        # A guessed word may be cut anywhere, since the HMM often glues a name to the next character.
        self.cuts = {0, *(end for _, end in self._words), *inside_guesses}
        self._uncuttable: set[int] = set()
        for match in _SPACED_WORD.finditer(text):
            self.cuts.update(match.span())
            self._uncuttable.update(range(match.start() + 1, match.end()))
        for start, end in accidents.addresses(text):
            self._uncuttable.update(range(start + 1, end))
        self.titles = set(titles(text))
        dotted = dotted_names(text, self._words, self.lexicon) if "·" in text else ()
        self._dotted = {offset: span for span in dotted for offset in range(*span)}
        self.known = self._known(singles)
        self._cut_long_words(words)
        self.short_forms = set(defined_short_forms(text, self.lexicon)) if unknown_names else set()
        self.proposals = self._propose(unknown_names)
        self.chosen = self.choose(self.proposals)

    def original_span(self, proposal: Proposal | Span) -> Span:
        return self._normalised.original_span(proposal[0], proposal[1])

    def normalised_span(self, span: Span) -> Span:
        return bisect_right(self._normalised.ends, span[0]), bisect_left(self._normalised.starts, span[1])

    def choose(self, proposals: Iterable[Proposal]) -> set[Proposal]:
        """Those with a reason, without overlaps: the strongest reason, the longest span, the leftmost."""
        allowed = [proposal for proposal in proposals if proposal.reason]
        allowed.sort(key=lambda p: (_REASONS.index(p.reason), p.start - p.end, p.start))
        chosen, taken = set(), bytearray(len(self.text))
        for proposal in allowed:
            if not any(taken[proposal.start : proposal.end]):
                taken[proposal.start : proposal.end] = b"\1" * (proposal.end - proposal.start)
                chosen.add(proposal)
        return chosen

    def is_whole(self, start: int, end: int) -> bool:
        """False for a part of a spaced word, a number or an address, and across paragraphs or cells."""
        name = self.text[start:end]
        return (
            start not in self._uncuttable
            and end not in self._uncuttable
            and any(map(str.isalnum, name))
            and self._normalised.can_cut(start)
            and self._normalised.can_cut(end)
            and not (" " in name and _PARAGRAPH.search(self._original, *self.original_span((start, end))))
        )

    def place_cuts(self, start: int, end: int) -> list[int]:
        """Where the span falls into several places."""

        def is_known(part: str) -> bool:
            at = self.text.index(part, start)
            return self._is_known_name(at, at + len(part))

        if end - start < 4 or (start, end) in self.known:
            return []
        return [start + cut for cut in place_cuts(self.text[start:end], is_known)]

    def company_cuts(self, start: int, end: int) -> list[int]:
        """Between two KB names, as in 比亚迪宁德时代. Shorter ones are joint ventures."""
        for cut in range(start + 3, end - 2) if (start, end) not in self.known else ():
            halves = self._is_known_name(start, cut) and self._is_known_name(cut, end)
            if halves and not place_parts(first := self.text[start:cut])[1] and not is_region(first):
                return [cut]
        return []

    def is_ordinary(self, start: int, end: int) -> bool:
        """Is the span a word of the dictionary, and no proper noun?"""
        return bool(self.lexicon.frequency(self.text[start:end])) and not self._is_proper_noun(start, end)

    def _is_known_name(self, start: int, end: int) -> bool:
        return (start, end) in self.known and not self.is_ordinary(start, end)

    def _known(self, singles: bool) -> dict[Span, str]:
        """The KB's key for each span that spells one. A key spelt exactly wins."""
        text, known = self.text, {}
        # Single characters are many, and without weights are taken only as titles.
        offsets = range(len(text)) if singles else [start for start, end in self.titles if end - start == 1]
        characters = self.kb.names.existing({text[offset] for offset in offsets})
        found = [((offset, offset + 1), text[offset]) for offset in offsets if text[offset] in characters]
        for span, key in [*occurrences(self.kb, text), *renumbered_occurrences(self.kb, text), *found]:
            if (span not in known or key == text[slice(*span)]) and self.is_whole(*span):
                known[span] = key
        return {span: key for span, key in known.items() if not self._is_accident(*span, key)}

    def _is_accident(self, start: int, end: int, key: str) -> bool:
        if not key.isascii():
            return False
        if accidents.is_unit_or_english(self._original, *self.original_span((start, end))):
            names = [name for one in self.kb.names.entities(key, 8) for name in (one.name, *one.aliases)]
            return all(name.isupper() for name in names if normalise(name) == key)
        return accidents.is_amount(self.text, start, end)

    def _cut_long_words(self, words: list[str]) -> None:
        """jieba's dictionary has 亿美元 and 广西南宁 as words."""
        for word, (start, end) in zip(words, self._words, strict=True):
            if len(word) > 2 and (tag := self.lexicon.tag(word)) in ("m", "ns"):
                if tag == "ns":
                    self.cuts.update(self.place_cuts(start, end))
                elif number := _NUMBER.match(word):
                    self.cuts.add(start + number.end())

    def _propose(self, unknown_names: bool) -> list[Proposal]:
        text = self.text
        found = {span: Proposal(*span, text[slice(*span)], True, self._reason(*span)) for span in self.known}
        if unknown_names:
            # 《红楼梦(二)》 is a known title with a note, not an unknown one.
            noted = {
                start for (start, end), known in found.items() if known.reason and _NOTE.match(text, end)
            }
            unknown = dict.fromkeys(
                [*proper_nouns(text, self._words, self.lexicon), *self._dotted.values()], "noun"
            )
            unknown |= {span: "words" for span in self.short_forms if self.cuts.issuperset(span)}
            for start, end in self.titles:
                if is_document(text[start:end]):
                    unknown[start, end] = "document"
                elif start not in noted:
                    unknown[start, end] = "title"
            for (start, end), reason in unknown.items():
                if (start, end) not in found and self.is_whole(start, end):
                    found[start, end] = Proposal(start, end, text[start:end], False, reason)
        return [found[span] for span in sorted(found)]

    def _reason(self, start: int, end: int) -> str:
        """Why this occurrence of a KB name is a mention, or ''."""
        name, key = self.text[start:end], self.known[start, end]
        if (start, end) in self.titles:
            return "title"
        if len(name) < 2 or self._is_function_word(start, end):
            return ""
        unmarked = name != key and letters_of(name) != letters_of(key)
        if unmarked and self.is_ordinary(start, end):
            return ""  # 万科 is 万科A, but 维生素 is not 维生素A
        if self._is_in_longer_name(start, end):
            return ""
        if (start in self.cuts and end in self.cuts) or len(_HAN.findall(name)) >= _NO_ACCIDENT:
            return "words"
        if start not in self.cuts and end not in self.cuts:
            return ""
        if self._is_a_better_cut(start, end):
            return "compound"
        first, last = self.word_at[start]
        if end <= last:
            # 苹果 in 苹果电脑, but not in 苹果树, nor 北京 in 北京大学.
            is_compound = start == first and self.is_half_of_compound(start, end)
            return "compound" if is_compound and not self._is_proper_noun(first, last) else ""
        # jieba lacks the name and ran one end of it into a neighbour. So long a match is no accident.
        return "straddle" if len(name) > 3 and " " not in name and not self.lexicon.frequency(name) else ""

    def _is_a_better_cut(self, start: int, end: int) -> bool:
        """One end of the name is inside a word of jieba's, which the dictionary gives reason to doubt.

        What is left of that word may make a commoner one with its neighbour, as in 癫痫/病人. Or the word is
        a chance phrase that the name ends, as 治感冒 is. A word that the name only starts is another thing.
        """
        text, frequency = self.text, self.lexicon.frequency
        if start in self.cuts:
            first, last = self.word_at[end]
            joined = text[end : self.word_at[last][1]] if last < len(text) else ""
        else:
            first, last = self.word_at[start]
            joined = text[self.word_at[first - 1][0] : start] if first else ""
            if frequency(text[first:last]) <= _CHANCE_PHRASE < frequency(text[start:end]):
                return True
        return frequency(joined) > frequency(text[first:last])

    def _is_in_longer_name(self, start: int, end: int) -> bool:
        """香港 in 香港中路, and 库里 in 塞斯·库里."""
        street = _STREET.match(self.text, end)
        if street and street.end() in self.cuts and is_region(self.text[start:end]):
            return True
        first, last = self._dotted.get(start, (start, end))
        return end <= last and (first, last) != (start, end) and "·" not in self.text[start:end]

    def is_half_of_compound(self, start: int, end: int) -> bool:
        """Do the span and one other word make up a word of jieba's?"""
        first, last = self.word_at[start]
        rest = self.text[end:last] if start == first else self.text[first:start] if end == last else ""
        is_word = len(rest) > 1 and bool(self.lexicon.frequency(rest))
        return is_word and end - start > 1 and not self._is_function_word(start, end)

    def _is_proper_noun(self, start: int, end: int) -> bool:
        return is_proper_noun(self.text[start:end], self.lexicon)

    def _is_function_word(self, start: int, end: int) -> bool:
        name = self.text[start:end]
        if name in accidents.ENGLISH_FUNCTION_WORDS:  # but IT and US are names
            return not self._original[slice(*self.original_span((start, end)))].isupper()
        return accidents.is_function_word(name, self.lexicon)
