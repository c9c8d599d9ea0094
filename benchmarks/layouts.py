"""How often a text file's layout is told rightly: wrapped articles against files of one text a line.

python benchmarks/layouts.py DATA [--seed N]

The files are made from the public sets, at several lengths. The plain baseline reads every file as one text a
line, so it is right on all of those and on no wrapped article.
"""

import argparse
import random
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nsp_el.files.inputs import read_texts
from nsp_el.files.wrapping import SAMPLE, TextLayout, layout_of, unwrapped

LINE_SETS = (
    *("linking/short-text/dev.json", "linking/questions/dev.json", "linking/senses/dev.json"),
    *("linking/companies/dev.json", "linking/terms/dev.jsonl", "detection/dev.json", "typing/dev.json"),
    *("unknown-names/news-dev.jsonl", "unknown-names/cluener-dev.jsonl", "unknown-names/uner-dev.jsonl"),
)
STYLES = {"indents": ("\u3000\u3000", "\n"), "blank lines": ("", "\n\n"), "no marks": ("", "\n")}


def wrapped(paragraphs: list[str], width: int, style: str) -> str:
    indent, gap = STYLES[style]
    return gap.join(textwrap.fill(one, width, initial_indent=indent) for one in paragraphs)


def files_of_lines(data: Path, chance: random.Random) -> Iterator[tuple[str, list[str]]]:
    for name in LINE_SETS:
        texts = [" ".join(document.text.split()) for document in read_texts(data / name)]
        for size in (3, 10, 50, SAMPLE):
            for _ in range(10):
                lines = chance.sample(texts, size)
                yield name, lines
                yield "the same, cut at 30 characters", [line[:30] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    verdicts: dict[str, Counter[str]] = {}
    for name, lines in files_of_lines(args.data, chance):
        verdicts.setdefault(name, Counter())[layout_of(lines).name] += 1
    cut = left = 0
    for article in read_texts(args.data / "articles" / "texts.jsonl"):
        paragraphs = [line.strip() for line in article.text.split("\n") if line.strip()]
        verdicts.setdefault("articles, a paragraph a line", Counter())[layout_of(paragraphs).name] += 1
        for style in STYLES:
            for width in chance.sample(range(16, 81), 4):
                text = wrapped(paragraphs, width, style)
                layout = layout_of(text.split("\n")[:SAMPLE])
                verdicts.setdefault(f"wrapped, {style}", Counter())[layout.name] += 1
                cut += len(list(filter(None, text.split("\n")))) - len(paragraphs)
                left += sum(
                    line.strip() != ""
                    and not any(one.endswith(line.strip()[-5:]) for one in paragraphs)
                    and line[-1].isalnum()
                    for line in unwrapped(text).split("\n")
                )
    print(f"{'':40}", *(f"{layout.name:>14}" for layout in TextLayout))
    for name, counts in verdicts.items():
        print(f"{name:40}", *(f"{counts[layout.name]:14}" for layout in TextLayout))
    print(f"Of {cut:,} breaks put inside paragraphs, {left:,} are left after a letter or digit.")


if __name__ == "__main__":
    main()
