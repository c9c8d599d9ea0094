"""What each rule of ranking/agreement.py is worth, on counties' names in real news.

NEWS is a UTF-8 file of stories parted by form feeds. A story that writes a county after its city labels all
its mentions of that county, so no one need label any. Each story is then linked in several ways.
"""

import csv
import random
import re
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from sets import linking_scorer, parser, print_markdown, work_folder

from nsp_el import Document, Entity, KnowledgeBase, Linker
from nsp_el.ranking import agreement, relatives
from nsp_el.ranking.table import FIRST, measure
from nsp_el.text.name_parts import place_parts

REACH, MOST = 300, 120  # characters of a story on each side, and stories of each kind
WITHOUT = {
    "nothing": nullcontext,
    "a parent directly before counts more": lambda: patch.object(agreement, "_ADJACENT", 1.5),
    "a joint, such as 的": lambda: patch.object(agreement, "_JOINT", re.compile("$")),
    "names after the mention": lambda: patch.object(agreement, "_AFTER", 0),
    "nearer counts more": lambda: patch.object(agreement, "_across", lambda *_: 1.0),
    "siblings": lambda: patch.object(relatives, "_SIBLING", 0),
    "another division": lambda: patch.object(agreement, "_in_another_division", lambda *_: False),
    "another parent": lambda: patch.object(agreement, "_under_another_parent", lambda *_: False),
}


def stories(news, places):
    """Part of each story, with its county, the city's short name, and whether the county has a namesake."""
    namesakes = defaultdict(list)
    for one in places.values():
        if places.get(one.parent, one).parent and places[one.parent].name != "市辖区" and len(one.name) > 2:
            namesakes[one.name].append(one)
    for story in news.split("\f"):
        for name in {found[1] for found in re.finditer(r"(?=(\w{2,3}[区县]))", story)} & namesakes.keys():
            cities = {one: place_parts(places[one.parent].name)[0] for one in namesakes[name]}
            after = [
                (one, found)
                for one, city in cities.items()
                if (found := re.search(f"{city}[市州]?(?:下辖)?的?{name}", story))
            ]
            if len(after) == 1:
                county, found = after[0]
                text = story[max(0, found.start() - REACH) : found.end() + REACH]
                yield text, county, cities[county], len(cities) > 1


def questions(found, places):
    """For each kind: the ids to leave out of the KB, and each text's parts, with a name and its answer."""
    chance = random.Random(0)
    shared, unique = ([one for one in found if one[3] == has] for has in (True, False))
    shared, unique = (chance.sample(some, min(MOST, len(some))) for some in (shared, unique))
    firsts = {one.name: one.id for one in reversed(places.values())}  # these stay, to be linked wrongly
    lacking = [one for one in shared if one[1].id != firsts[one[1].name]]
    gone = {county.id for _, county, *_ in lacking}

    def asked(some, edit=lambda text, city: text):
        return [[(edit(text, city), county.name, county.id)] for text, county, city, _ in some]

    plain = asked(shared)
    rivals = [next((b for b in plain if a[0][1] == b[0][1] and a[0][2] != b[0][2]), None) for a in plain]
    return {
        "namesakes": ((), plain),
        "two stories in one text": ((), [a + b for a, b in zip(plain, rivals, strict=True) if b]),
        "the city struck out": ((), asked(shared, lambda text, city: re.sub(f"{city}[市州]?", "", text))),
        "not in the KB, and 市 left out": (
            gone,
            asked(lacking, lambda text, city: text.replace(f"{city}市", city)),
        ),
        "neither it nor its city in the KB": (gone | {places[one].parent for one in gone}, asked(lacking)),
        "no namesake": ((), asked(unique)),
    }


def document(parts):
    text = "".join(text for text, *_ in parts)
    return Document(text, tuple(found.span() for found in re.finditer(parts[0][1], text)))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("news", type=Path)
    args = arguments.parse_args()
    with (args.data / "places" / "divisions.csv").open(encoding="utf-8") as file:
        places = {row["id"]: Entity(**row) for row in csv.DictReader(file)}
    found = sorted(stories(args.news.read_text("utf-8"), places), key=lambda one: (one[0], one[1].id))
    scorer, header, rows = linking_scorer(args), ["without"], {name: [name] for name in WITHOUT}
    for number, (kind, (left_out, asked)) in enumerate(questions(found, places).items()):
        kb = KnowledgeBase(work_folder(args) / f"agreement-{number}.db", create=True)
        kept = (replace(one, type="Location") for one in places.values() if one.id not in left_out)
        kb.import_entities((("places", one) for one in kept), replace=True)
        linker = Linker(kb, scorer=scorer)
        records, ranker = list(linker.records(map(document, asked))), linker.pipeline.ranker
        wanted = [key for parts in asked for text, name, key in parts for _ in range(text.count(name))]
        found_mentions = [mention for record in records for mention in record.mentions]
        mentions = [
            (one, None if key in left_out else key) for one, key in zip(found_mentions, wanted, strict=True)
        ]
        header.append(f"{kind}, of {len(mentions)}")
        for name, without in WITHOUT.items():
            with without():
                kin = relatives.Relatives(kb)
                for mention in (mention for mention, _ in mentions if mention.candidates):
                    for candidate in mention.candidates:
                        candidate.misplaced = False
                    agreement.find_relatives(mention, kin)
                    measure(mention, ranker.signals, FIRST)
                ranker._agree(records)
            answers = [(ranker._answer(one) if one.candidates else None) == key for one, key in mentions]
            rows[name].append(sum(answers))
    print_markdown(header, rows.values())


if __name__ == "__main__":
    main()
