"""People in fiction: do their full names and their other names reach them?

The chapters are model-written and model-labelled: [full name], [other name|full name], and [other name|-]
for someone who is never named in full. Each is linked with a KB of its cast's full names alone, with an
empty KB, and with the one that `kb discover` writes from it. The baseline is given the marked spans, and
takes the nearest earlier full name that shares a part.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import accumulate
from pathlib import Path

from sets import linking_scorer, print_markdown

from nsp_el import Entity, KnowledgeBase, Linker, discover_entities

MARK = re.compile(r"\[([^\]|]+)(?:\|([^\]]+))?\]")
NOBODY = "-"


def read(marked):
    """The plain text, and each mark as (start, end, the full name meant, whether it is written in full)."""
    marks, shift = [], 0
    for mark in MARK.finditer(marked):
        start = mark.start() - shift
        shift += len(mark[0]) - len(mark[1])
        marks.append((start, start + len(mark[1]), mark[2] or mark[1], not mark[2]))
    return MARK.sub(r"\1", marked), marks


def nearest_earlier(text, marks, *_):
    links, seen = [], []
    for start, end, _, is_full in marks:
        name = text[start:end]
        seen += [name] * is_full
        surname = name.lstrip("老小")[:1]
        fitting = [one for one in seen if name in one] or [one for one in seen if one[0] == surname]
        links += [(start, end, one) for one in fitting[-1:]]
    return links


def with_cast(text, marks, scorer, folder):
    kb = KnowledgeBase(folder / "cast.db", create=True)
    cast = sorted({name for *_, name, is_full in marks if is_full})
    kb.import_entities(("cast", Entity(name, name, type="Person")) for name in cast)
    return links_of(text, kb, scorer)


def with_no_kb(text, marks, scorer, folder):
    mentions = Linker(KnowledgeBase(folder / "empty.db", create=True), scorer=scorer).link(text).mentions
    return [(one.start, one.end, one.full_name or one.text) for one in mentions]


def with_discovery(text, marks, scorer, folder, parts=1):
    """With `parts`, the text is cut into that many documents, most of which lack some of the full names."""
    lines = text.splitlines(keepends=True)
    texts = ["".join(lines[at * len(lines) // parts : (at + 1) * len(lines) // parts]) for at in range(parts)]
    discover_entities(texts, kb := KnowledgeBase(folder / "new.db", create=True), scorer=scorer)
    starts = accumulate(map(len, texts), initial=0)
    found = (
        (start, link) for start, one in zip(starts, texts, strict=False) for link in links_of(one, kb, scorer)
    )
    return [(start + a, start + b, entity) for start, (a, b, entity) in found]


def links_of(text, kb, scorer):
    mentions = Linker(kb, scorer=scorer).link(text).mentions
    return [(one.start, one.end, one.entity_id) for one in mentions if one.entity_id]


def score(text, marks, links, show):
    """A person's entity is the one that most of their full names go to. A link need only overlap a mark."""
    at = {offset: entity for start, end, entity in links for offset in range(start, end)}
    answers = [next((at[one] for one in range(start, end) if one in at), None) for start, end, *_ in marks]
    votes = defaultdict(Counter)
    for (*_, name, is_full), answer in zip(marks, answers, strict=True):
        if is_full and answer:
            votes[name][answer] += 1
    own = {name: some.most_common(1)[0][0] for name, some in votes.items()}
    people = Counter(own.values())
    counts = Counter(shared=sum(count for count in people.values() if count > 1))
    for (start, end, name, is_full), answer in zip(marks, answers, strict=True):
        kind = "full" if is_full else "nobody" if name == NOBODY else "other"
        # An entity that is no one's own, such as one made of 老周 alone, leaves the name unjoined.
        outcome = "missed" if answer not in people else "right" if answer == own.get(name) else "wrong"
        counts.update([kind, f"{kind} {outcome}"])
        if show and outcome != ("missed" if kind == "nobody" else "right"):
            print(
                outcome,
                name,
                answer,
                repr(f"{text[max(0, start - 15) : start]}[{text[start:end]}]{text[end : end + 10]}"),
            )
    marked = {offset for start, end, *_ in marks for offset in range(start, end)}
    for start, end, entity in links:
        if entity in people and marked.isdisjoint(range(start, end)):
            counts["unmarked"] += 1
            if show:
                print("unmarked", entity, repr(text[max(0, start - 15) : end + 10]))
    return counts


def row(label, counts):
    def share(kind, outcome):
        return f"{100 * counts[f'{kind} {outcome}'] / max(1, counts[kind]):.1f}"

    return [
        label,
        f"{share('full', 'right')} of {counts['full']}",
        counts["shared"],
        f"{share('other', 'right')} of {counts['other']}",
        share("other", "wrong"),
        f"{counts['nobody wrong']} of {counts['nobody']}",
        counts["unmarked"],
    ]


def main():
    methods = {"baseline": nearest_earlier, "cast": with_cast, "empty": with_no_kb}
    methods |= {"discover": with_discovery, "discover-parts": partial(with_discovery, parts=5)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument(
        "chapters", nargs="*", type=Path, help="marked files; the default is fiction/*.txt"
    )
    arguments.add_argument("--methods", nargs="+", choices=methods, default=list(methods))
    arguments.add_argument("--book", action="store_true", help="join the chapters into one document")
    arguments.add_argument("--show", action="store_true", help="print each miss and each wrong link")
    arguments.add_argument("--model")
    arguments.add_argument("--device", default="cpu")
    args = arguments.parse_args()
    files = args.chapters or sorted((Path(__file__).parent / "fiction").glob("*.txt"))
    chapters = [file.read_text("utf-8") for file in files]
    scorer, rows = linking_scorer(args), []
    for method in args.methods:
        counts = Counter()
        for text, marks in map(read, ["\n".join(chapters)] if args.book else chapters):
            with tempfile.TemporaryDirectory() as folder:
                links = methods[method](text, marks, scorer, Path(folder))
            counts += score(text, marks, links, args.show and method != "baseline")
        rows.append(row(method, counts))
    header = [
        "method",
        "full names, % to one entity",
        "people who share one",
        "other names, % right",
        "% wrong",
    ]
    print_markdown([*header, "walk-ons linked", "other words linked"], rows)


if __name__ == "__main__":
    main()
