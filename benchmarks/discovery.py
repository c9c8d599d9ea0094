"""How well `kb discover` groups the names in news whose KB is hidden from it.

Each set is linked with its own KB, and again with the KB that `kb discover` writes from its texts. Of the
mentions that the first run links, two are a true pair if it gives them one entity. The baseline pairs the
names that are spelt alike, as the linker finds them with no KB. `--show` prints where the runs differ.

The articles' KB was merged from several, and has 美国 three times over. So pairs are also judged with its
entities of one name taken for one.
"""

import json
import tempfile
from collections import Counter
from itertools import combinations
from math import comb
from pathlib import Path

from sets import folder_of, linking_scorer, open_kb, parser, print_markdown, work_folder

from nsp_el import KnowledgeBase, Linker, discover_entities

SETS = {"finance": "dev.jsonl", "articles": "texts.jsonl", "taiwan": "dev.jsonl"}


def mentions(texts, kb, scorer):
    """Each mention, by its text's number and its span."""
    results = enumerate(Linker(kb, scorer=scorer).link_many(texts))
    return {(at, one.start, one.end): one for at, result in results for one in result.mentions}


def pairs(labels):
    return sum(comb(count, 2) for count in Counter(labels).values())


def row(name, method, truth, groups):
    grouped = {place: groups[place] for place in truth if place in groups}
    made = pairs(grouped.values())
    right = pairs((group, truth[place].entity_id) for place, group in grouped.items())
    true = pairs(one.entity_id for one in truth.values())
    by_name = pairs((group, truth[place].name) for place, group in grouped.items())
    return [
        name,
        method,
        f"{made:,}",
        *(f"{100 * some / max(1, made):.1f}" for some in (right, by_name)),
        f"{right:,} of {true:,}",
    ]


def show(truth, groups):
    print(
        "not linked:",
        Counter(one.text for place, one in truth.items() if place not in groups).most_common(20),
    )
    kinds = Counter((one.text, one.entity_id, groups.get(place)) for place, one in truth.items())
    for ((name, entity, group), count), ((other, its_entity, its_group), its_count) in combinations(
        kinds.items(), 2
    ):
        if (entity == its_entity) != (group is not None and group == its_group):
            print(
                "apart" if entity == its_entity else "WRONG", count * its_count, name, group, other, its_group
            )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments.add_argument("--show", action="store_true")
    args = arguments.parse_args()
    scorer, work, rows = linking_scorer(args), work_folder(args), []
    for name in args.sets:
        lines = (folder_of(args.data, name) / SETS[name]).read_text("utf-8").splitlines()
        texts = [json.loads(line)["text"] for line in lines]
        found = mentions(texts, open_kb(args.data, work, name), scorer)
        truth = {place: one for place, one in found.items() if one.entity_id}
        with (
            tempfile.TemporaryDirectory() as folder,
            KnowledgeBase(Path(folder, "new.db"), create=True) as kb,
        ):
            spellings = {place: one.text for place, one in mentions(texts, kb, scorer).items()}
            discover_entities(texts, kb, scorer=scorer)
            groups = {
                place: one.entity_id for place, one in mentions(texts, kb, scorer).items() if one.entity_id
            }
        rows.append(row(name, "`kb discover`", truth, groups))
        rows.append(row(name, "exact name", truth, spellings))
        if args.show:
            show(truth, groups)
    print_markdown(["set", "method", "pairs made", "% right", "% right, by name", "true pairs found"], rows)


if __name__ == "__main__":
    main()
