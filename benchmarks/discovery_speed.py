"""The time and peak memory of `kb discover`, beside those of `link` with the KB that it wrote.

    python benchmarks/discovery_speed.py DATA [--lengths N ...] [--file-length N] [--no-link]

The texts are the news stories over again. Each time round, half of their names are swapped for generated
ones, so that the KB keeps growing. Each run is a new process, and includes loading and writing.
"""

import argparse
import re
import tempfile
from pathlib import Path

from scale import Generator, run_python

from nsp_el import KnowledgeBase, Linker, read_texts


def stories(linked, generator):
    """Without end."""
    while True:
        for story in linked:
            swaps = {}
            for one in story.mentions:
                if one.text not in swaps:
                    kind, names = next(
                        drawn for drawn in iter(generator.names, None) if drawn[0] in (one.type, "Work")
                    )
                    is_swapped = kind == one.type and generator.random.random() < 0.5
                    swaps[one.text] = names if is_swapped else [one.text]
            pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
            yield re.sub(
                pattern, lambda name, swaps=swaps: generator.random.choice(swaps[name[0]]), story.text
            )


def write_folder(folder, source, length, file_length):
    folder.mkdir()
    for number in range(-(-length // file_length)):
        parts, left = [], min(file_length, length - number * file_length)
        while left > 0:
            parts.append(f"{next(source)}\n\n"[:left])
            left -= len(parts[-1])
        (folder / f"{number}.txt").write_text("".join(parts), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lengths", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--file-length", type=int, default=2000, help="the whole length makes one book")
    parser.add_argument("--no-link", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        with KnowledgeBase(Path(temporary, "empty.db"), create=True) as empty:
            linked = list(Linker(empty).link_many(read_texts(args.data / "articles" / "texts.jsonl")))
        source = stories([story for story in linked if story.mentions], Generator())
        for length in args.lengths:
            folder, kb, output = (Path(temporary, f"{length}{suffix}") for suffix in ("", ".db", ".jsonl"))
            write_folder(folder, source, length, args.file_length)
            commands = {
                "kb discover": ("kb", "discover", folder),
                "link": ("link", folder, "--output", output),
            }
            for name, command in list(commands.items())[: 1 if args.no_link else 2]:
                seconds, cpu_seconds, peak = run_python("-m", "nsp_el", *command, "--kb", kb)
                print(
                    f"{length:,} characters, {name}: {seconds:.0f} s, {cpu_seconds:.0f} CPU s, {peak:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
