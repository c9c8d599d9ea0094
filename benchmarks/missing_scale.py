"""The CPU time of `kb missing`, as the linked texts grow tenfold.

    python benchmarks/missing_scale.py

Each generated text has ten unlinked mentions. Half are of names that few texts have, and half of a few
common ones. The KB has 20,000 other generated entities. Each size runs in a fresh process.
"""

import json
import tempfile
from itertools import islice
from pathlib import Path

from scale import Generator, run_python

from nsp_el import Entity, KnowledgeBase

SIZES = (300, 3000, 30_000)  # texts
MENTIONS, ENTITIES = 10, 20_000


def write_linked(path, generator, count):
    things, chance = [generator.names() for _ in range(count * MENTIONS // 4)], generator.random
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            text, mentions = "", []
            for _ in range(MENTIONS):
                # The second is Zipf's law: a rank's chance goes as its inverse.
                rank = chance.choice([chance.randrange(len(things)), int(len(things) ** chance.random()) - 1])
                kind, names = things[rank]
                name = chance.choice(names)
                span = {"start": len(text), "end": len(text) + len(name)}
                mentions.append({**span, "entity_id": None, "type": kind, "confidence": 0.9})
                text += f"{name}{chance.choice(generator.clauses)}。"
            file.write(json.dumps({"text": text, "mentions": mentions}, ensure_ascii=False) + "\n")


def main():
    generator = Generator()
    with tempfile.TemporaryDirectory() as folder:
        path, linked, sheet = (Path(folder, name) for name in ("kb.db", "linked.jsonl", "missing.jsonl"))
        with KnowledgeBase(path, create=True) as kb:
            drawn = enumerate(islice(iter(generator.names, None), ENTITIES))
            kb.import_entities((name, Entity(str(n), name, tuple(rest))) for n, (_, (name, *rest)) in drawn)
        for count in SIZES:
            write_linked(linked, generator, count)
            command = ("kb", "missing", linked, "--kb", path, "--output", sheet, "--overwrite")
            _, seconds, peak = run_python("-m", "nsp_el", *command)
            rows = len(sheet.read_bytes().splitlines())
            print(f"{count:,} texts: {rows:,} rows, {seconds:.1f} CPU seconds, {peak:.0f} MB")


if __name__ == "__main__":
    main()
