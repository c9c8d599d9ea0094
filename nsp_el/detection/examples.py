"""Texts with their names marked, to train a head on: the model-written ones in written/, and a file's."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from nsp_el.detection.tags import NAME_TYPES
from nsp_el.detection.training import NameLabel, TaggedSegment, tagged_segments
from nsp_el.files.labelled import read_labelled
from nsp_el.scoring.passages import read_passages
from nsp_el.scoring.scorer import Scorer

DATA = Path(__file__).parent / "written"
TYPES = {"P": "Person", "L": "Location", "O": "Organization", "W": "Work", "B": "Brand"}
FILLINGS = 20  # of each template
MARKED = re.compile(r"\[([^\[\]|]+)\|([A-Z])\]")
SLOT = re.compile(r"\{(\w+)\}")
_TEXTS_AT_ONCE = 200

Labelled = tuple[str, list[NameLabel]]


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def parse(line: str) -> Labelled:
    """`[李娜|P]夺冠` as a text and its labels."""
    text, labels = "", []
    pieces = MARKED.split(line)
    for plain, name, code in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        text += plain + name
        labels.append(NameLabel((len(text) - len(name), len(text)), [TYPES[code]]))
    return text + pieces[-1], labels


def filled_templates(chance: random.Random) -> Iterator[str]:
    choices = {"n": [str(n) for n in range(1, 13)], "code": ["600118", "002415.SZ", "300750", "688981.SH"]}
    codes = {}
    for line in lines(DATA / "names.txt"):
        heading, _, names = line.partition(": ")
        slot, _, codes[slot] = heading.partition(" ")
        choices[slot] = names.split()

    def name(slot: re.Match[str]) -> str:
        return SLOT.sub(name, chance.choice(choices[slot[1]]))

    def marked(slot: re.Match[str]) -> str:
        written = name(slot).replace("_", " ")
        return f"[{written}|{codes[slot[1]]}]" if codes.get(slot[1]) else written

    return (SLOT.sub(marked, template) for template in lines(DATA / "templates.txt") * FILLINGS)


def paragraphs(sentences: list[str], chance: random.Random) -> Iterator[str]:
    """Sentences in threes, since the model reads a long text about 120 characters at a time."""
    shuffled = chance.sample(sentences, len(sentences))
    for at in range(0, len(shuffled), 3):
        text = ""
        for sentence in shuffled[at : at + 3]:
            text += sentence + chance.choice(["", "", "\n"] if sentence[-1] in "。？！" else ["\n", " "])
        if chance.random() < 0.2:  # a line break where a PDF's column ended
            cut = chance.choice([match.start() for match in re.finditer(r"(?<=[一-鿿])[一-鿿]", text)])
            text = f"{text[:cut]}\n{text[cut:]}"
        yield text


def written() -> list[Labelled]:
    filled = list(filled_templates(random.Random(0)))
    half = len(filled) // 2
    texts = [*filled[:half], *paragraphs(filled[half:], random.Random(0))]
    for sentences in map(lines, sorted((DATA / "sentences").glob("*.txt"))):
        texts += [*sentences, *paragraphs(sentences, random.Random(0))]
    return [parse(text) for text in texts]


def from_file(path: str | Path, *, encoding: str = "utf-8") -> Iterator[Labelled]:
    """Labelled records that mark every name. Few sets mark works, so what stands in 《》 is left open."""
    for labelled in read_labelled(path, encoding=encoding):
        labels = [
            NameLabel((name.start, name.end), kinds, optional=bool(name.types) and not kinds)
            for name in labelled.mentions
            for kinds in [[kind for kind in name.types if kind in NAME_TYPES]]
        ]
        titles = [
            NameLabel(found.span(1), open=True) for found in re.finditer("《([^《》]+)》", labelled.text)
        ]
        yield labelled.text, labels + titles


def read_examples(scorer: Scorer, texts: Sequence[Labelled], layer: int) -> Iterator[TaggedSegment]:
    for at in tqdm(range(0, len(texts), _TEXTS_AT_ONCE), desc="Reading marked names", disable=None):
        some = texts[at : at + _TEXTS_AT_ONCE]
        passages = read_passages(scorer, [text for text, _ in some], layer)
        for passage, (_, labels) in zip(passages, some, strict=True):
            yield from tagged_segments(passage, labels)
