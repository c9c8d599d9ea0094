"""Time and peak memory of `report` on a generated book, with and without its graph. No model is loaded.

The book is one document. Its sentences name up to four of the cast, a few of whom are named most.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

OUTPUTS = {
    "a table, with no graph": "-o out.csv",
    "GraphML": "-o out.graphml",
    "GEXF": "-o out.gexf",
    "the page": "-o out.html",
    "nodes and edges": "--nodes nodes.csv --edges edges.csv",
}


def write_book(path, characters, cast):
    chance, pieces, mentions, length = random.Random(0), [], [], 0
    names = ["".join(chr(0x4E00 + chance.randrange(5000)) for _ in range(3)) for _ in range(cast)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, cast + 1)))
    while length < characters:
        sentence = "那天下午下着小雨，"
        for name in chance.choices(names, cum_weights=weights, k=chance.randrange(5)):
            start = length + len(sentence)
            mentions.append({"start": start, "end": start + len(name), "entity_id": name})
            sentence += f"{name}站在门口等着，"
        pieces.append(f"{sentence}谁也没有说话。")
        length += len(pieces[-1])
    path.write_text(json.dumps({"text": "".join(pieces), "mentions": mentions}, ensure_ascii=False), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=1_000_000)
    parser.add_argument("--cast", type=int, default=5_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_book(Path(folder, "book.jsonl"), args.characters, args.cast)
        for label, options in OUTPUTS.items():
            command = [sys.executable, "-m", "nsp_el", "report", "book.jsonl", *options.split()]
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
            if status:
                sys.exit(f"{label} failed.")
            seconds = usage.ru_utime + usage.ru_stime
            print(f"{label}: {seconds:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB at peak", flush=True)
        with Path(folder, "edges.csv").open("rb") as edges:
            print(f"{sum(1 for _ in edges) - 1:,} edges")


if __name__ == "__main__":
    main()
