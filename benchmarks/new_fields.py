"""Fields that no other set has, beside a longest-match dictionary.

Each has a model-written KB of 90 entities and 100 sentences, where [mention|id] marks a link. Their writer
did not see the linker, and gave two in five mentions a form that the KB lacks. A link is right if its span
and its entity are.
"""

import tempfile
from pathlib import Path

from articles import links
from fiction import read
from sets import print_markdown

from nsp_el import KnowledgeBase, Linker, import_file


def row(path, work):
    import_file(path.with_suffix(".csv"), work / f"{path.stem}.db")
    texts, marks = zip(*map(read, path.read_text("utf-8").splitlines()), strict=True)
    wanted = [{(start, end): entity_id for start, end, entity_id, _ in some} for some in marks]
    cells, total = [], sum(map(len, wanted))
    for found in links(Linker(KnowledgeBase(work / f"{path.stem}.db")), texts):
        right = sum(len(ours.items() & gold.items()) for ours, gold in zip(found, wanted, strict=True))
        cells.append(f"{right}; {sum(map(len, found)) - right} + {total - right}")
    return path.stem, *cells


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        paths = sorted(Path(__file__).with_name("fields").glob("*.txt"))
        header = ("links right; wrong + missed", "nsp-el", "dictionary")
        print_markdown(header, [row(path, Path(folder)) for path in paths])
