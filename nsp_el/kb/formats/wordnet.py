"""WordNet 3.0's dict folder, laid out as in wndb(5WN). Each word sense is an entity, under its sense key."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nsp_el.errors import InputError
from nsp_el.files.source import BadRecord, notice, open_source
from nsp_el.kb.formats import Found
from nsp_el.kb.formats.origin import Origin
from nsp_el.records.entity import Entity

T = TypeVar("T")

_PARTS_OF_SPEECH = {"noun": "noun", "verb": "verb", "adj": "adjective", "adv": "adverb"}
_KEY_DIGITS = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_SATELLITE = _KEY_DIGITS["s"]
_POSITION_MARK = re.compile(r"\((a|p|ip)\)")
_FIRST_EXAMPLE = re.compile(r'[;:,]\s*(e\.g\.,?\s*)?"')


@dataclass(frozen=True, slots=True)
class _Synset:
    offset: str
    digit: int
    file_number: str
    words: list[tuple[str, int]]  # each with its lex_id
    head: str | None  # a satellite adjective's head synset
    gloss: str


def recognises(origin: Origin) -> bool:
    return Path(origin.path).is_dir()


def read(origin: Origin) -> Iterator[Found]:
    folder = Path(origin.path)
    if not (folder / "data.noun").is_file():
        raise InputError(
            f"{folder} is a folder. Import the files in it one at a time. "
            "The only folder that is read whole is WordNet's dict, which holds data.noun."
        )
    counts = dict(count for _, count in _parsed(folder / "cntlist.rev", _parse_count))
    for suffix, part_of_speech in _PARTS_OF_SPEECH.items():
        synsets = {synset.offset: synset for _, synset in _parsed(folder / f"data.{suffix}", _parse_synset)}
        unlisted = set(synsets)
        for place, (lemma, offsets) in _parsed(folder / f"index.{suffix}", _parse_index):
            unlisted.difference_update(offsets)
            try:
                senses = [(synsets[offset], *_sense(lemma, synsets[offset], synsets)) for offset in offsets]
            except KeyError:
                raise BadRecord(
                    place, f"{lemma} does not match data.{suffix}. Copy the folder again."
                ) from None
            for number, (synset, word, key) in enumerate(senses, 1):
                synonyms = ", ".join(other for other, _ in synset.words).replace("_", " ")
                entity = Entity(
                    id=key,
                    name=word.replace("_", " "),
                    description=_FIRST_EXAMPLE.split(synset.gloss, maxsplit=1)[0].strip("; "),
                    summary=f"{synonyms}: {synset.gloss}",
                    type=part_of_speech,
                    popularity=round(counts.get(key, 0) + 1 / (number + 1), 5),  # sense order breaks ties
                )
                yield place, entity
        if unlisted:
            notice(
                f"{folder / f'index.{suffix}'} lacks {len(unlisted):,} of the synsets in data.{suffix}, "
                "so they were left out. If it was cut short, copy the folder again."
            )


def _sense(lemma: str, synset: _Synset, synsets: dict[str, _Synset]) -> tuple[str, str]:
    """The lemma as this synset spells it, and its sense key as in senseidx(5WN)."""
    word, lex_id = {word.lower(): (word, lex_id) for word, lex_id in reversed(synset.words)}[lemma]
    head = ":"
    if synset.head:
        head_word, head_id = synsets[synset.head].words[0]
        head = f"{head_word.lower()}:{head_id:02d}"
    return word, f"{lemma}%{synset.digit}:{synset.file_number}:{lex_id:02d}:{head}"


def _parsed(path: Path, parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    with open_source(path) as source:
        for number, line in source.lines():
            if line.strip() and not line.startswith("  "):  # the licence is indented
                try:
                    yield source.place(number), parse(line)
                except (ValueError, LookupError):
                    raise BadRecord(source.place(number), "this is not in WordNet's format.") from None


def _parse_count(line: str) -> tuple[str, int]:
    key, _, count = line.split()
    return _POSITION_MARK.sub("", key), int(count)


def _parse_index(line: str) -> tuple[str, list[str]]:
    fields = line.split()
    return fields[0], fields[-int(fields[2]) :]


def _parse_synset(line: str) -> _Synset:
    data, gloss = line.split("|", 1)
    offset, file_number, letter, word_count, *rest = data.split()
    end = 2 * int(word_count, 16)
    words = [(_POSITION_MARK.sub("", rest[at]), int(rest[at + 1], 16)) for at in range(0, end, 2)]
    digit = _KEY_DIGITS[letter]
    head = rest[rest.index("&", end) + 1] if digit == _SATELLITE else None
    return _Synset(offset, digit, file_number, words, head, gloss.strip())
