"""The time and peak memory of `nsp-el link` on one long document, with the starter KB.

python benchmarks/book.py DATA [--lengths N ...]

The book is the news stories over again. Each run is a new process, and includes loading and writing.
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from nsp_el import read_texts


def link(book: Path) -> tuple[float, float, int]:
    """Seconds, CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "nsp_el", "link", "--format", "document", "--input", book]
    started = time.perf_counter()
    process = subprocess.Popen([*command, "--output", book.with_suffix(".jsonl")])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Linking {book.name} failed.")
    megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lengths", type=int, nargs="+", default=[20_000, 1_000_000])
    args = parser.parse_args()
    stories = "\n".join(story.text for story in read_texts(args.data / "articles" / "texts.jsonl"))
    with TemporaryDirectory() as folder:
        for length in args.lengths:
            book = Path(folder) / f"{length}.txt"
            book.write_text("".join(islice(cycle(stories), length)), "utf-8")
            seconds, cpu_seconds, megabytes = link(book)
            print(f"{length:,} characters: {seconds:.0f} s, {cpu_seconds:.0f} CPU s, {megabytes} MB")


if __name__ == "__main__":
    main()
