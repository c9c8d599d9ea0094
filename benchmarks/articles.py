"""Whole texts, with detection and default settings, beside a longest-match dictionary.

`--show` prints each wrong answer.
"""

import json
import random
from collections import defaultdict

from sets import folder_of, linking_scorer, open_kb, parser, print_markdown, work_folder

from nsp_el import Entity, KnowledgeBase, Linker
from nsp_el.evaluation.dictionary import longest_matches
from nsp_el.text.name_parts import place_parts

# Model-written. {city} is the county's parent, {short} that without its suffix, and {other} a neighbour.
SENTENCES = (
    "{city}{county}今年新建了三所小学。",
    "记者在{short}{county}采访时看到，道路已经恢复通行。",
    "{province}{city}{county}人民法院作出一审判决。",
    "{short}昨夜普降大雨。截至今晨，{county}已转移群众两百余人。",
    "{county}位于{city}东部，交通便利。",
    "{county}和{other}将联合举办招聘会。",
    "{city}近日公布了新一批重点项目。这些项目涉及交通、能源和水利，总投资超过百亿元，将在年内陆续开工。其中有四个落户{county}。",
    "他从{rival_city}{county}调到{city}{county}工作。",
)


def links(linker, texts):
    """For the linker and for the dictionary, each text's entity id at each span."""
    results = linker.link_many(texts)
    found = [{(m.start, m.end): m.entity_id for m in one.mentions if m.entity_id} for one in results]
    return found, [longest_matches(linker.kb, text) for text in texts]


def read(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def cases(args, work, options, files=("articles", "reported")):
    right, every = [0, 0], [case for name in files for case in read(args.data / "cases" / f"{name}.jsonl")]
    for number, case in enumerate(every):
        kb = KnowledgeBase(work / f"{files[0]}-{number}.db", create=True)
        entities = (
            Entity(
                **one
                | {"aliases": tuple(one.get("aliases", ())), "facts": tuple(one.get("facts", {}).items())}
            )
            for one in case["kb"]
        )
        kb.import_entities((("case", entity) for entity in entities), replace=True)
        wanted = {(start, end): entity_id for start, end, entity_id in case["want"]}
        for column, (found,) in enumerate(links(Linker(kb, **options), [case["text"]])):
            right[column] += found == wanted
            if args.show and not column and found != wanted:
                print(case["text"], wanted, found)
    return f"cases ({', '.join(files)}), exactly right", len(every), *right


def fields(args, work, options):
    return cases(args, work, options, ("fields",))


def marked(args, work, options, name):
    """A set whose texts have every link marked. A link is right if its span and its entity are."""
    rows, cells = read(folder_of(args.data, name) / "dev.jsonl"), []
    linker = Linker(open_kb(args.data, work, name), **options)
    for column, answers in enumerate(links(linker, [row["text"] for row in rows])):
        right = wrong = missed = 0
        for row, found in zip(rows, answers, strict=True):
            wanted = {((one["start"], one["end"]), one["entity_id"]) for one in row["mentions"]}
            extra, lost = found.items() - wanted, wanted - found.items()
            right, wrong, missed = right + len(wanted - lost), wrong + len(extra), missed + len(lost)
            if args.show and not column and (extra or lost):
                shown = [[(row["text"][slice(*span)], key) for span, key in some] for some in (extra, lost)]
                print(row["text"], "wrong:", shown[0], "missed:", shown[1])
        cells.append(f"{right}; {wrong} + {missed}")
    return f"{name}, links right; wrong + missed", len(rows), *cells


def taiwan(args, work, options):
    return marked(args, work, options, "taiwan")


def terms(args, work, options):
    return marked(args, work, options, "terms")


def finance(args, work, options):
    flashes = read(folder_of(args.data, "finance") / "dev.jsonl")
    linker, cells = Linker(open_kb(args.data, work, "finance"), **options), []
    for column, answers in enumerate(links(linker, [flash["text"] for flash in flashes])):
        wrong = missed = 0
        for flash, found in zip(flashes, answers, strict=True):
            extra, lost = (
                set(found.values()) - set(flash["entities"]),
                set(flash["entities"]) - set(found.values()),
            )
            wrong, missed = wrong + len(extra), missed + len(lost)
            if args.show and not column and (extra or lost):
                linked = [(flash["text"][slice(*span)], key) for span, key in found.items() if key in extra]
                print(flash["text"], "wrong:", linked, "missed:", [linker.kb.get(key).name for key in lost])
        cells.append(f"{wrong} + {missed}")
    return "finance, companies wrong + missed", len(flashes), *cells


def counties(args, work, options):
    kb, chance, namesakes = open_kb(args.data, work, "places"), random.Random(0), defaultdict(list)
    for entity in kb:
        if len(kb.ancestors(entity.id)) == 2 and kb.get(entity.parent).name != "市辖区":
            namesakes[entity.name].append(entity)
    texts, wanted = [], []
    for county, rivals in ((one, some) for some in namesakes.values() if len(some) > 1 for one in some):
        city, province = kb.ancestors(county.id)
        neighbours = [one.name for one in kb.children(city.id) if len(namesakes[one.name]) == 1]
        for sentence in chance.sample(SENTENCES, 2) if neighbours else ():
            text = sentence.format(
                county=county.name,
                city=city.name,
                short=place_parts(city.name)[0],
                province=province.name,
                other=chance.choice(neighbours),
                rival_city=kb.get(chance.choice([one for one in rivals if one != county]).parent).name,
            )
            start = text.rindex(county.name)
            texts.append(text)
            wanted.append(((start, start + len(county.name)), county.id))
    cells = []
    for column, answers in enumerate(links(Linker(kb, **options), texts)):
        right = [found.get(span) == key for found, (span, key) in zip(answers, wanted, strict=True)]
        cells.append(f"{100 * sum(right) / len(right):.1f}")
        for text, found, is_right in zip(texts, answers, right, strict=True):
            if args.show and not column and not is_right:
                print(text, found)
    return "counties that share a name, % right", len(texts), *cells


def main():
    arguments, parts = (
        parser(__doc__),
        {part.__name__: part for part in (cases, fields, finance, taiwan, terms, counties)},
    )
    arguments.add_argument("--preset", default="default")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments.add_argument("--show", action="store_true")
    args = arguments.parse_args()
    options = {
        "scorer": linking_scorer(args, args.preset),
        "preset": args.preset,
    }
    work = work_folder(args)
    print_markdown(
        ["set, measure", "n", args.preset, "dictionary"],
        [parts[name](args, work, options) for name in args.parts],
    )


if __name__ == "__main__":
    main()
