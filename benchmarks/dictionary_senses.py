"""Word senses with the Revised Mandarin Dictionary as the KB, on example sentences that are left out of it.

The sentences are a seeded sample of its whole ones, modern or classical, for words with two to eight senses.
"""

import random
import zlib
from collections import defaultdict
from dataclasses import replace
from itertools import compress

from sets import linking_scorer, parser, percent, print_markdown, work_folder

from nsp_el import Document, KnowledgeBase, Linker, import_file
from nsp_el.evaluation.measures import proportion
from nsp_el.text.normalise import simplify


def is_held_out(word):
    """The reader was trained on the dictionary's other headwords."""
    return zlib.crc32(simplify(word).encode()) % 10 == 0


def sample(dictionary, size, seed):
    """(sentence, the sense that it was listed under, the word's senses without it), one for each word."""
    words, found = defaultdict(list), {}
    for sense in dictionary:
        words[sense.name].append(sense)
    whole = [
        (example, sense)
        for name, senses in words.items()
        if len(name) > 1 and 2 <= len(senses) <= 8 and is_held_out(name)
        for sense in senses
        for example in sense.examples
        if example.count(name) == 1 and len(name) + 5 < len(example) < 60 and example[-1] in "。！？"
    ]
    for sentence, sense in random.Random(seed).sample(whole, len(whole)):
        senses = words[sense.name]
        rest = [replace(one, examples=tuple(e for e in one.examples if e != sentence)) for one in senses]
        found.setdefault(sense.name, (sentence, sense, rest))
        if len(found) == size:
            break
    return list(found.values())


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--dictionary", help="a KB that has it imported already")
    arguments.add_argument("--size", type=int, default=500)
    arguments.add_argument("--seed", type=int, default=0)
    args = arguments.parse_args()
    work = work_folder(args)
    if not args.dictionary and not (work / "moe.db").exists():
        import_file(args.data / "formats" / "dict-revised.json.xz", work / "moe.db")
    tests = sample(KnowledgeBase(args.dictionary or work / "moe.db", read_only=True), args.size, args.seed)
    spans = [(text.index(sense.name), text.index(sense.name) + len(sense.name)) for text, sense, _ in tests]
    documents = [Document(text, (span,)) for (text, _, _), span in zip(tests, spans, strict=True)]
    scorer = linking_scorer(args)
    right = {
        "first sense": [max(rest, key=lambda one: one.popularity).id == sense.id for _, sense, rest in tests]
    }
    for label, dropped in (("glosses alone", {"examples": ()}), ("glosses and examples", {})):
        kb = KnowledgeBase(work / f"{label}-{args.seed}-{args.size}.db", create=True)
        kb.import_entities(
            (("moedict", replace(one, **dropped)) for *_, rest in tests for one in rest), replace=True
        )
        results = Linker(kb, scorer=scorer, nil_threshold=0).link_many(documents)
        right[label] = [
            r.mentions[0].entity_id == sense.id for r, (_, sense, _) in zip(results, tests, strict=True)
        ]
    # Elsewhere, examples can at best say nothing: the sentence that was left out was its sense's only one.
    both = [
        len(having := [one.id for one in rest if one.examples]) > 1 and sense.id in having
        for _, sense, rest in tests
    ]
    rows = [
        [label, *(percent(proportion(some)) for some in (outcomes, list(compress(outcomes, both))))]
        for label, outcomes in right.items()
    ]
    header = f"all {len(tests)}", f"the {sum(both)} where the right sense and a rival both have examples"
    print_markdown(["% right", *header], rows)


if __name__ == "__main__":
    main()
