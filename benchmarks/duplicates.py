"""How well `kb check` finds duplicates, beside rapidfuzz.

    python benchmarks/duplicates.py $DATA [--parts planted clean scale] [--seed 1] [--entities 100000]

planted: lists to which a tenth as many other names of their entities are added as entities. Findings from a
probability of 0.5 count as pairs, and so do the pairs that follow from them. The companies' stock names come
from the odd rows, which no weight was fitted on. rapidfuzz pairs each name with its nearest, by whichever
scorer and cut-off have the best F1 on that very list.
clean: KBs as they are, where nearly every duplicate that is found is false.
scale: a generated KB, checked by the command in a process of its own.
"""

import subprocess
import sys
from collections import Counter
from itertools import combinations

import duplicate_sets
import numpy as np
from networkx.utils import UnionFind
from rapidfuzz import fuzz, process
from scale import MEASURE, Generator
from sets import open_kb, parser, print_markdown, work_folder

from nsp_el import Entity, KnowledgeBase
from nsp_el.checking.findings import KINDS, check_kb
from nsp_el.checking.sheet import SURE


def found_and_right(listing, pairs, *, follow=True):
    """The share of the true pairs that are found, and of the found ones that are true."""
    groups = UnionFind()
    for pair in pairs:
        groups.union(*pair)
    found = {
        frozenset(pair) for ids in (groups.to_sets() if follow else pairs) for pair in combinations(ids, 2)
    }
    true = listing.pairs()
    return len(found & true) / len(true), len(found & true) / max(1, len(found))


def by_rapidfuzz(listing):
    ids, names = zip(*((one.id, one.name) for one in listing.entities), strict=True)
    results = []
    for scorer in (fuzz.ratio, fuzz.partial_ratio):
        scores = process.cdist(names, names, scorer=scorer, dtype=np.uint8)
        np.fill_diagonal(scores, 0)
        nearest = list(zip(ids, scores.argmax(1), scores.max(1), strict=True))
        for cutoff in range(40, 101, 5):
            pairs = [(id, ids[at]) for id, at, score in nearest if score >= cutoff]
            results.append(found_and_right(listing, pairs, follow=False))
    return max(results, key=lambda pair: pair[0] * pair[1] / (sum(pair) or 1))


def planted(args, work):
    listings = (
        duplicate_sets.companies(args.data, args.seed, half=1),
        duplicate_sets.taiwan(args.data, args.seed),
        duplicate_sets.starter(args.seed),
        duplicate_sets.public(args.data, "procedures", "dev", args.seed),
        duplicate_sets.nodes("held-out"),
    )

    def row(listing):
        findings = check_kb(listing.kb(work))
        results = [
            found_and_right(
                listing, [(one.entity_id, one.other_id) for one in findings if one.probability >= least]
            )
            for least in (0.5, SURE)
        ]
        figures = (
            f"{100 * found:.1f}; {100 * right:.1f}" for found, right in (*results, by_rapidfuzz(listing))
        )
        return listing.title, len(listing.entities), len(listing.pairs()), *figures

    print_markdown(
        ("list", "entities", "pairs", "found; right", f"from {SURE}", "rapidfuzz"), map(row, listings)
    )


def clean(args, work):
    def row(title):
        kb = KnowledgeBase.starter() if title == "starter" else open_kb(args.data, work, title)
        findings = check_kb(kb)
        counts = Counter(one.kind for one in findings)
        return (
            title,
            len(kb),
            *(counts[kind] for kind in KINDS),
            sum(one.probability >= SURE for one in findings),
        )

    print_markdown(
        ("KB", "entities", *KINDS, f"from {SURE}"),
        map(row, ("starter", "places", "terms", "finance", "taiwan")),
    )


def scale(args, work):
    path, generator = work / f"generated-{args.entities}.db", Generator()

    def entity(number):
        kind, (name, *aliases) = generator.names()
        return str(number), Entity(str(number), name, tuple(aliases), generator.clause(), type=kind)

    with KnowledgeBase(path, create=True) as kb:
        if not len(kb):
            kb.import_entities(map(entity, range(args.entities)))
        names = len(kb.names)
    check = ("-m", "nsp_el", "kb", "check", "--kb", path, "--output", work / "review.csv", "--overwrite")
    command = [sys.executable, "-c", MEASURE, sys.executable, *check]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    print_markdown(
        ("entities", "names", "CPU seconds", "peak MB"),
        [(args.entities, names, round(seconds), round(kilobytes / 1024))],
    )


def main():
    parts = {part.__name__: part for part in (planted, clean, scale)}
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=parts, default=["planted", "clean"])
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument("--entities", type=int, default=100_000)
    args = arguments.parse_args()
    work = work_folder(args)
    for name in args.parts:
        parts[name](args, work)


if __name__ == "__main__":
    main()
