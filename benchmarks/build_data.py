"""Build the folder of evaluation data from clones of its public sources.

python benchmarks/build_data.py CLONES DATA [--sets typing places ...]

CLONES holds each repository under its own name. A missing one's sets are skipped, with the command to get
it. benchmarks/README.md says how near each set comes to the one behind our figures.
"""

import argparse
import csv
import html
import json
import random
import re
import shutil
import sys
from itertools import groupby
from pathlib import Path

SETS = {}  # by name: the builder, its folder, and the repositories that it reads
NER_TYPES = {"PER": "Person", "LOC": "Location", "ORG": "Organization"}
CLUENER_TYPES = {
    "name": "Person", "address": "Location", "scene": "Location", "book": "Work", "movie": "Work",
    "company": "Organization", "government": "Organization", "organization": "Organization", "game": "Game",
}  # fmt: skip
DUEL_MENTIONS, LISTED_COMPANIES = "IAMZn1018/ccks2021-entity-linking", "liuhuanyong/ChainKnowledgeGraph"


def builds(name, *repositories, folder=None):
    """The builder gets the folder to write in, and then each repository's clone."""

    def register(build):
        SETS[name] = build, folder or name, repositories
        return build

    return register


def lines(path):
    return [line for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def records(path):
    return [json.loads(line) for line in lines(path)]


def table(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def write_lines(path, items):
    path.write_text("".join(f"{item}\n" for item in items), "utf-8", newline="")


def write_records(path, items):
    write_lines(path, (json.dumps(item, ensure_ascii=False) for item in items))


def write_table(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def shuffled(items):
    items = list(items)
    return random.Random(0).sample(items, len(items))


def duel_texts(mentions):
    """From (text, mention, offset, id), with each text's mentions together."""
    by_text = {}
    for text, mention, offset, kb_id in mentions:
        by_text.setdefault(text, []).append({"kb_id": str(kb_id), "mention": mention, "offset": str(offset)})
    return [
        {"text_id": str(number), "text": text, "mention_data": data}
        for number, (text, data) in enumerate(by_text.items(), 1)
    ]


@builds("fewclue", "CLUEbenchmark/FewCLUE")
def fewclue(out, clone):
    shutil.copytree(clone / "datasets", out, ignore=shutil.ignore_patterns("unlabeled*"), dirs_exist_ok=True)


@builds("english", "ZhengxiangShi/PowerfulPromptFT")
def english(out, clone):
    shutil.copytree(clone / "data/k-shot", out / "k-shot", dirs_exist_ok=True)
    shutil.copy(clone / "data/glue_pretrain/QQP/dev.json", out / "qqp-1000.json")
    (out / "yahoo").mkdir(exist_ok=True)
    shutil.copy(clone / "data/yahoo_answers/test.json", out / "yahoo/pft_test_sample.json")


@builds("linking/senses", "COOLPKU/MorBERT")
def senses(out, clone):
    """Each row offers one gloss for the word between two #s. Every ninth text goes to dev."""
    rows = table(clone / "data/val.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
    questions = []
    for (word, context), group in groupby(rows, lambda row: (row["word"], row["context"])):
        offered = {(word, row["definition"].removeprefix(f"{word}：")): row["label"] for row in group}
        right = [sense for sense, label in offered.items() if label == "1"]
        if len(offered) > 1 and len(right) == 1 and f"#{word}#" in context:
            questions.append((word, context, offered, right[0]))
    known = shuffled(dict.fromkeys(sense for _, _, offered, _ in questions for sense in offered))
    ids = {sense: str(number) for number, sense in enumerate(known, 10001)}
    write_records(
        out / "kb.json",
        (
            {"subject_id": id, "subject": word, "alias": [], "type": "Other"}
            | {"data": [{"predicate": "义项描述", "object": gloss}]}
            for (word, gloss), id in ids.items()
        ),
    )
    texts = duel_texts(
        (context.replace(f"#{word}#", word), word, context.index(f"#{word}#"), ids[right])
        for word, context, _, right in questions
    )
    write_records(out / "dev.json", texts[::9])
    write_records(out / "train.json", (text for number, text in enumerate(texts) if number % 9))


@builds("linking/companies", "HwwAncient/FinancialEntityDisambiguation", "YuanWind/BertModel")
def company_mentions(out, labels, companies):
    listed = [line.split("\t") for line in lines(companies / "data/company_2_code_sub.txt")]
    kb = [
        (id, name, legal, f"{legal}，上市公司，股票代码{code.zfill(6)}", "Organization")
        for id, name, legal, code in listed
        if id.isdecimal()
    ]
    write_table(out / "kb.csv", "id name aliases description type", kb)
    ids = {name: id for id, name, *_ in kb}
    rows = [line.rsplit("\t", 4) for line in lines(labels / "data/source.train")]
    texts = shuffled(
        duel_texts(
            (text, name, offset, ids[name] if label == "1" else "NIL")
            for text, name, offset, label, _ in rows
            if name in ids and text.startswith(name, int(offset))
        )
    )
    write_records(out / "dev.json", texts[:400])
    write_records(out / "train.json", texts[400:2400])


def listed_companies(clone):
    """(stock name, legal name) by stock code."""
    found = records(clone / "data/company.json")
    return {one["code"].partition(".")[0]: (one["name"], one["fullname"]) for one in found if one["fullname"]}


@builds("linking/finance", LISTED_COMPANIES)
def finance(out, clone):
    rows = [(code, *names, "A股上市公司", "Organization") for code, names in listed_companies(clone).items()]
    write_table(out / "kb.csv", "股票代码 证券简称 公司全称 描述 类型", rows)


@builds("names/companies", LISTED_COMPANIES)
def company_names(out, clone):
    """A fifth of the companies leave the KB, so that their stock names and legal names are NIL."""
    companies = shuffled(listed_companies(clone).items())
    gone, kept = companies[: len(companies) // 5], companies[len(companies) // 5 :]
    write_table(out / "kb.csv", "id name", sorted((code, legal) for code, (_, legal) in kept))
    linked = [(name, code) for code, (name, _) in kept[:600]]
    unlinked = [(names[number % 2], "NIL") for number, (_, names) in enumerate(gone[:400])]
    write_table(out / "dev.csv", "name entity_id", shuffled(linked + unlinked))


@builds("names/procedures", "sxthunder/CMTN")
def procedures(out, clone):
    """A row with several answers joins them with ##, which names no procedure, so it is left out."""
    import openpyxl

    kb = [line.split("\t") for line in lines(clone / "data/code.txt")]
    write_table(out / "kb.csv", "id name", kb)
    codes = {name: code for code, name in kb}
    for split, source in (("train", "train"), ("dev", "val")):
        rows = openpyxl.load_workbook(clone / f"data/{source}.xlsx").active.iter_rows(2, values_only=True)
        linked = [(written, codes[name]) for written, name, *_ in rows if name in codes]
        write_table(out / f"{split}.csv", "name entity_id", linked)


@builds("names/abbreviations", "zhangyics/Chinese-abbreviation-dataset")
def abbreviations(out, clone):
    """A line is `史地: 历史/n 和/cc 地理/n`, with `n` on the left where there is no short form."""
    splits = {}
    for split in ("train", "dev", "test"):
        halves = (line.split(":", 1) for line in lines(clone / f"{split}_set.txt"))
        splits[split] = [
            (short, "".join(word.rsplit("/", 1)[0] for word in full.split()))
            for short, full in halves
            if short != "n"
        ]
    forms = sorted({full for pairs in splits.values() for _, full in pairs})
    ids = {full: number for number, full in enumerate(forms, 1)}
    write_table(out / "kb.csv", "id name", enumerate(forms, 1))
    for split in ("train", "dev"):
        write_table(
            out / f"{split}.csv", "name entity_id", [(short, ids[full]) for short, full in splits[split]]
        )


def marked(text, spans):
    mentions = [
        {"start": start, "end": end, "text": text[start:end], "entity_id": None, "type": kind}
        for start, end, kind in sorted(spans)
    ]
    return {"text": text, "mentions": mentions}


def tagged_sentences(path, column):
    """A token and its BIO tag on each line, from `column` on. A `# text = ` line has the spaces."""
    for block in filter(str.strip, path.read_text("utf-8-sig").split("\n\n")):
        whole = re.search(r"^# text = (.*)", block, re.MULTILINE)
        rows = (line for line in block.split("\n") if line and not (whole and line.startswith("#")))
        tokens = [re.split("[\t ]", row)[column : column + 2] for row in rows]
        text = whole[1] if whole else "".join(token for token, _ in tokens)
        spans, end = [], 0
        for token, tag in tokens:
            start = text.index(token, end)
            end = start + len(token)
            if tag[2:] in NER_TYPES:
                start = spans.pop()[0] if tag[0] == "I" and spans else start
                spans.append((start, end, NER_TYPES[tag[2:]]))
        yield marked(text, spans)


@builds("uner", "UniversalNER/UNER_Chinese-GSDSIMP", folder="unknown-names")
def wikipedia_names(out, clone):
    for split in ("train", "dev"):
        write_records(out / f"uner-{split}.jsonl", tagged_sentences(clone / f"zh_gsdsimp-ud-{split}.iob2", 1))


@builds("news", "OYE93/Chinese-NLP-Corpus", folder="unknown-names")
def news_names(out, clone):
    sentences = list(tagged_sentences(clone / "NER/People's Daily/example.dev", 0))
    write_records(out / "news-dev.jsonl", sentences[:1000])
    write_records(out / "news-train.jsonl", sentences[1000:])


@builds("cluener", "CLUEbenchmark/CLUENER2020", folder="unknown-names")
def web_names(out, clone):
    """The repository only links to cluener_public.zip. Unpack that into the clone, as cluener_public/."""

    def spans(labels):
        for label in labels.keys() & CLUENER_TYPES:
            for places in labels[label].values():
                yield from ((first, last + 1, CLUENER_TYPES[label]) for first, last in places)

    found = records(clone / "cluener_public/dev.json")
    write_records(out / "cluener-dev.jsonl", (marked(one["text"], spans(one["label"])) for one in found))


@builds("places", "modood/Administrative-divisions-of-China")
def places(out, clone):
    """Rows such as 市辖区 only fill the level of cities. Their counties go under the province."""
    provinces, cities, counties, townships = (
        table(clone / f"dist/{level}.csv") for level in ("provinces", "cities", "areas", "streets")
    )
    real = {
        row["code"]: row for row in cities if not re.fullmatch("市辖区|县|.*直辖县级行政区划", row["name"])
    }
    rows = [(row["code"], row["name"], "") for row in provinces]
    rows += [(code, row["name"], row["provinceCode"]) for code, row in real.items()]
    rows += [
        (row["code"], row["name"], row["cityCode" if row["cityCode"] in real else "provinceCode"])
        for row in counties
    ]
    write_table(out / "divisions.csv", "id name parent", rows)
    rows = [(row["code"], row["name"], row["areaCode"]) for row in townships]
    write_table(out / "townships.csv", "id name parent", rows)


@builds("typing", DUEL_MENTIONS)
def typing(out, clone):
    """One mention of each name, so that no name is in both files."""
    rows = shuffled({row["mention"]: row for row in table(clone / "src/data/entity_type/dev.csv")}.values())
    mentions = [
        (row["text"], row["mention"], row["offset"], "NIL_" + row["mention_type"].replace("|", "|NIL_"))
        for row in rows
    ]
    write_records(out / "dev.json", duel_texts(mentions[:1000]))
    write_records(out / "train.json", duel_texts(mentions[1000:]))


@builds("detection", "EduKgs/entity_linking", DUEL_MENTIONS)
def detection(out, clone, others):
    texts = records(clone / "entity_sort/data/train.json")
    write_records(out / "train.json", texts[:7000])
    write_records(out / "dev.json", texts[7000:8000])
    names = {mention["mention"] for text in texts for mention in text["mention_data"]}
    names |= {row["mention"] for row in table(others / "src/data/entity_type/dev.csv")}
    write_lines(out / "names.txt", sorted(names))


@builds("articles", "DuckBurnIncense/xin-wen-lian-bo")
def articles(out, clone):
    """30 stories of 500 to 1,000 characters. The KB is merged from the linking sets, so they come first."""
    stories = []
    for path in sorted(clone.glob("news/202[45]*.md")):
        for title, body in re.findall(r"^### (.+)\n\n(<p>.+)", path.read_text("utf-8"), re.MULTILINE):
            stories.append(f"{title}\n{html.unescape(re.sub('<[^>]+>', '', body)).strip()}")
    chosen = shuffled(story for story in stories if 500 <= len(story) <= 1000)[:30]
    write_records(out / "texts.jsonl", ({"text": story} for story in chosen))
    entities = [
        (one["subject"], one["alias"], one["data"][0]["object"])
        for path in sorted(out.parent.glob("linking/*/kb.json"))
        for one in records(path)
    ]
    companies = table(out.parent / "linking/finance/kb.csv")
    entities += [(row["证券简称"], [row["公司全称"]], row["描述"]) for row in companies]
    write_records(
        out / "kb.jsonl",
        (
            {"id": str(number), "name": name, "aliases": aliases, "description": description}
            for number, (name, aliases, description) in enumerate(entities, 1)
        ),
    )


def build(name, clones, data):
    """Whether the set could be built. The reason is printed if not."""
    builder, out, repositories = SETS[name]
    folders = [clones / repository.partition("/")[2] for repository in repositories]
    for repository, folder in zip(repositories, folders, strict=True):
        if not folder.is_dir():
            print(f"{name}: skipped. Run: git clone --depth 1 https://github.com/{repository} {folder}")
    if not all(map(Path.is_dir, folders)):
        return False
    (data / out).mkdir(parents=True, exist_ok=True)
    try:
        builder(data / out, *folders)
    except FileNotFoundError as error:
        print(f"{name}: skipped, since there is no {error.filename}. See benchmarks/README.md.")
        return False
    print(f"{name}: built")
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS), metavar="SET")
    args = parser.parse_args()
    built = [build(name, args.clones, args.data) for name in SETS if name in args.sets]
    sys.exit(not all(built))


if __name__ == "__main__":
    main()
