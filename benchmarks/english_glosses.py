"""What English glosses cost on Chinese text, and what the multilingual encoder gives back.

two_languages.tsv is model-written: a sentence for each sense, with the sense's gloss in both languages, and a
pattern for the glosses of CC-CEDICT that count as that sense.
"""

import re
from pathlib import Path

from sets import linking_scorer, parser, print_markdown, work_folder

from nsp_el import Document, Entity, KnowledgeBase, Linker, import_file


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--dictionary", help="a KB that has CC-CEDICT imported already")
    args = arguments.parse_args()
    work, scorer = work_folder(args), linking_scorer(args)
    lines = Path(__file__).with_name("two_languages.tsv").read_text("utf-8").splitlines()[1:]
    words, chinese, english, patterns, texts = zip(*(line.split("\t") for line in lines), strict=True)
    documents = [
        Document(text, (re.search(word, text).span(),)) for word, text in zip(words, texts, strict=True)
    ]
    columns = {}
    for label, glosses in (("Chinese glosses", chinese), ("English glosses", english)):
        kb = KnowledgeBase(work / f"{label}.db", create=True)
        senses = (
            Entity(str(n), *pair[:1], description=pair[1])
            for n, pair in enumerate(zip(words, glosses, strict=True))
        )
        kb.import_entities(((label, sense) for sense in senses), replace=True)
        columns[label] = kb, [f"^{re.escape(gloss)}$" for gloss in glosses]
    if not args.dictionary and not (work / "cedict.db").exists():
        import_file(next((args.data / "formats").glob("cedict*")), work / "cedict.db")
    columns["CC-CEDICT"] = KnowledgeBase(args.dictionary or work / "cedict.db", read_only=True), patterns
    rows = [["first sense"], ["default"], ["with `--multilingual`"]]
    for kb, wanted in columns.values():
        answers = [[kb.lookup(word)[0] for word in words]]
        for multilingual in (False, True):
            results = Linker(kb, scorer=scorer, nil_threshold=0, multilingual=multilingual).link_many(
                documents
            )
            answers.append([kb.get(result.mentions[0].entity_id) for result in results])
        for row, senses in zip(rows, answers, strict=True):
            right = [
                bool(re.search(one, sense.description)) for one, sense in zip(wanted, senses, strict=True)
            ]
            row.append(f"{100 * sum(right) / len(right):.0f}")
    print_markdown([f"% right, n = {len(texts)}", *columns], rows)


if __name__ == "__main__":
    main()
