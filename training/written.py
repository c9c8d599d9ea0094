"""The model-written senses and typed mentions in written/."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from nsp_el.entity_types.examples import Example, typed_mentions

FOLDER = Path(__file__).parent / "written"
_HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Sense:
    """One meaning of `name`. With no `description`, its `sentences` hold the characters only by accident."""

    name: str
    type: str
    description: str
    sentences: tuple[str, ...]


def families(pattern: str, *, held_out: bool = False) -> list[list[Sense]]:
    """The rival senses of each name, in the files that match `pattern`.

    Each line is `name|type|description|sentence/sentence`. The encoder never sees the `held_out` tenth of the
    names, so weights that are fitted on those trust it no more than it deserves.
    """
    found: dict[tuple[Path, str], list[Sense]] = defaultdict(list)
    for path in sorted(FOLDER.glob(pattern)):
        for line in path.read_text("utf-8").splitlines():
            name, kind, description, sentences = line.split("|")
            if (zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0) == held_out:
                uses = tuple(sentence for sentence in sentences.split("/") if name in sentence)
                found[path, name].append(Sense(name, kind, description, uses))
    return [
        senses
        for senses in found.values()
        if any(sense.sentences for sense in senses) and any(sense.description for sense in senses)
    ]


def typed_texts() -> list[list[Example]]:
    """Each web title's typed mentions."""
    lines = (FOLDER / "typed-mentions.txt").read_text("utf-8").splitlines()
    return [examples for line in lines if (examples := list(typed_mentions(line)))]
