"""What a document says about its own names: definitions, namesakes, strangers, and the country in view.

The cases are in documents/. The baseline links each marked name to the first entity that has it.
"""

import argparse
import csv
import tempfile
from collections import Counter
from pathlib import Path

from fiction import NOBODY, read
from sets import linking_scorer, print_markdown

from nsp_el import Entity, KnowledgeBase, Linker

FOLDER = Path(__file__).parent / "documents"


def entities():
    with (FOLDER / "kb.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield "kb.tsv", Entity(**row | {"aliases": tuple(filter(None, row["aliases"].split("|")))})


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="?", type=Path, default=FOLDER / "cases.txt")
    arguments.add_argument("--show", action="store_true", help="print each wrong answer, with its signals")
    arguments.add_argument("--model")
    arguments.add_argument("--device", default="cpu")
    args = arguments.parse_args()
    lines = [line.split("\t") for line in args.cases.read_text("utf-8").splitlines() if line[:1] != "#"]
    counts, right, baseline = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        kb = KnowledgeBase(Path(folder) / "kb.db", create=True)
        kb.import_entities(entities())
        linker = Linker(kb, scorer=linking_scorer(args))
        for kind, marked in lines:
            text, marks = read(marked)
            found = {(one.start, one.end): one for one in linker.link(text).mentions}
            wanted = {(start, end): None if meant == NOBODY else meant for start, end, meant, _ in marks}
            wrong = [span for span in wanted if getattr(found.get(span), "entity_id", None) != wanted[span]]
            firsts = {span: next((one.id for one in kb.lookup(text[slice(*span)])), None) for span in wanted}
            counts[kind] += 1
            right[kind] += not wrong
            baseline[kind] += firsts == wanted
            for span in wrong if args.show else ():
                print(marked, span, *([] if span in found else ["not detected"]))
                for one in found[span].candidates if span in found else ():
                    signals = {name: round(part, 1) for name, part in one.signals.items() if abs(part) > 0.3}
                    print(f"    {one.entity_id} {one.score:.2f} {signals}")
    rows = [[kind, counts[kind], right[kind], baseline[kind]] for kind in counts]
    print_markdown(["kind", "texts", "all right", "by the baseline"], rows)


if __name__ == "__main__":
    main()
