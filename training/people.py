"""Fit the weights that choose whom another name of a person means: `python -m training.people`.

It reads the model-written, model-labelled stories in written/people, and runs no model. Writers avoid giving
two people one surname, and these stories are short. So each is also copied with its surnames drawn from a
few, with its paragraphs further apart, and after other stories and itself, as a chapter of a book would be.
"""

import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from nsp_el.discourse.cast import Cast
from nsp_el.discourse.other_names import OtherName
from nsp_el.discourse.resolution import Options, choose, first_round, second_round
from nsp_el.records.document import DocumentRecord, MentionRecord
from nsp_el.records.results import Document
from nsp_el.text.person_names import FAMILIAR, FOREIGN, GIVEN, PET, TITLED, is_surname_form, split_name

WEIGHTS = Path(__file__).parents[1] / "nsp_el" / "discourse" / "weights.json"
_MARK = re.compile(r"\[([^\]|]+)(?:\|([^\]]+))?\]")  # [full name], [other name|full name] or [other name|-]
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙"
_FILLER = "……\n"
_COPIES = 24
_PULL = 0.1  # towards zero, for each copy of the stories
# The stories are too few to be trusted with a clue's sign. Every clue but these counts against a person.
_FOR = ("age_fits", "called_so", "dubbed", "job_fits", "job_nearby", "sex_fits", "speaks_next_to_it")
# Set by hand: a book names its main people hundreds of times as often as the rest, and no short story does.
_RARER = -0.3
_KINDS = (FAMILIAR, FOREIGN, GIVEN, PET, TITLED)

Story = tuple[Cast, list[OtherName], list[str]]  # with the full name that each reference means


def stories() -> list[str]:
    """The marked stories. A blank line parts those that share a file."""
    files = sorted((Path(__file__).parent / "written" / "people").glob("*.txt"))
    return [story for file in files for story in file.read_text("utf-8").split("\n\n")]


def copies(marked: Sequence[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each copy of each story, after the text that comes before it."""
    for copy in range(_COPIES):
        for story in marked:
            surnames = _SURNAMES[: chance.choice((4, 8, 12))]
            earlier = chance.sample([one for one in marked if one != story], chance.choice((0, 0, 2, 4)))
            if copy % 2:
                story, *earlier = (_with_surnames(one, surnames, chance) for one in (story, *earlier))
            extras = [mark[0] for one in earlier for mark in _MARK.finditer(one) if not mark[2]]
            earlier += [story] * chance.choice((0, 0, 1, 4))
            chance.shuffle(earlier)
            before = "".join(one + _FILLER * chance.choice((100, 1000, 4000)) for one in earlier)
            yield before, _spread(story, extras, chance)


def read(earlier: str, marked: str) -> Story:
    """The references of a story as the linker would find them if it detected every name."""
    whole = earlier + marked
    text, shift, full_names, others = _MARK.sub(r"\1", whole), 0, [], []
    for mark in _MARK.finditer(whole):
        start = mark.start() - shift
        shift += len(mark[0]) - len(mark[1])
        mention = MentionRecord(text, (start, start + len(mark[1])), type="Person")
        if not mark[2]:
            full_names.append(mention)
        elif mark.start() >= len(earlier):
            others.append((mention, mark[2]))
    cast = Cast()
    cast.add_people(DocumentRecord(Document(text), (0, len(text)), full_names))
    found = [(OtherName(mention, cast.bearers(mention.key)), meant) for mention, meant in others]
    return cast, [one for one, _ in found if one.people], [meant for one, meant in found if one.people]


def fit(options: Sequence[Options], answers: Sequence[str]) -> dict[str, float]:
    """The weights under which the `answers` are likeliest."""
    names = sorted({name for some in options for found in some.values() for name in found})
    rows = [[found.get(name, 0) for name in names] for some in options for found in (*some.values(), {})]
    values, sizes = np.array(rows, float), np.array([len(some) + 1 for some in options])
    firsts = np.cumsum(sizes) - sizes
    right = firsts + [
        next((at for at, person in enumerate(some) if person.name == answer), len(some))
        for some, answer in zip(options, answers, strict=True)
    ]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, pull = values @ weights, _PULL * _COPIES * weights
        totals = np.logaddexp.reduceat(scores, firsts)
        slope = np.exp(scores - totals.repeat(sizes))
        slope[right] -= 1
        return (totals - scores[right]).sum() + pull @ weights / 2, slope @ values + pull

    bounds: list[tuple[float | None, float | None]]
    bounds = [(None, None) if name in _KINDS else (0, None) if name in _FOR else (None, 0) for name in names]
    bounds[names.index("rarer_than_another")] = (None, _RARER)
    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(weight), 2) + 0.0 for name, weight in zip(names, fitted, strict=True)}


def fit_rounds(marked: Sequence[str]) -> dict[str, dict[str, float]]:
    """The weights of both rounds."""
    examples = [read(*copy) for copy in copies(marked, random.Random(0))]
    answers = [answer for *_, some in examples for answer in some]
    rounds = [first_round(references) for _, references, _ in examples]
    first = fit([one for some in rounds for one in some], answers)
    options = [
        one
        for (cast, references, _), some in zip(examples, rounds, strict=True)
        for one in second_round(references, choose(references, some, first), cast)
    ]
    return {"first": first, "second": fit(options, answers)}


def _spread(story: str, extras: Sequence[str], chance: random.Random) -> str:
    """The story with gaps between some paragraphs, in which one of the `extras` may be named in passing."""
    half, lines = _FILLER * chance.choice((0, 0, 30, 200)), []
    for line in story.splitlines(keepends=True):
        lines.append(line)
        if half and chance.random() < 0.3:
            lines += [half, chance.choice(extras) if extras and chance.random() < 0.2 else "", half]
    return "".join(lines)


def _with_surnames(story: str, surnames: str, chance: random.Random) -> str:
    """Those who shared a surname still do, and so may others now."""
    drawn: dict[str, str] = {}

    def renamed(name: str) -> str:
        at = int(name[0] in "老小大阿")
        if "·" in name or not (is_surname_form(name) or name in full_names):
            return name
        return name[:at] + drawn.setdefault(name[at], chance.choice(surnames)) + name[at + 1 :]

    full_names = {mark[1] for mark in _MARK.finditer(story) if not mark[2] and split_name(mark[1])}
    return _MARK.sub(lambda mark: f"[{'|'.join(map(renamed, filter(None, mark.groups())))}]", story)


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(fit_rounds(stories()), indent=2) + "\n", "utf-8")
