"""Each dev set with its spans given: with no labels, and after `fit` on its train file.

The baseline links every mention to the first entity of that name. For typing it says the commonest type.
"""

import json
import random
from collections import Counter
from dataclasses import asdict

from sets import LINKING, folder_of, linking_scorer, open_kb, parser, percent, print_markdown, work_folder

from nsp_el import Entity, KnowledgeBase, Linker, fit
from nsp_el.evaluation.dictionary import most_popular
from nsp_el.evaluation.evaluate import given_span_measures, given_span_outcomes
from nsp_el.evaluation.measures import Measure, proportion
from nsp_el.files.labelled import take_labelled

NAMESAKES = "typing with namesakes"
ROWS = (
    ("short-text", "ranking", "top-1"),
    ("questions", "ranking", "top-1"),
    ("senses", "ranking", "top-1"),
    ("senses-suda", "ranking", "top-1"),
    ("short-text-nil", "linking", "entity or NIL right"),
    ("companies", "linking", "entity or NIL right"),
    ("short-text", "linking", "entity or NIL right"),
    ("questions", "linking", "entity or NIL right"),
    ("senses", "linking", "entity or NIL right"),
    ("short-text", "calibration_error", "calibration error"),
    ("short-text-nil", "calibration_error", "calibration error"),
    ("typing", "typing", "type right"),
    (NAMESAKES, "typing", "type right"),
    (NAMESAKES, "linking", "NIL"),
    (NAMESAKES, "both", "NIL and type right"),
)
COLUMNS = ("baseline", "paper", "fast", "default", "thorough", "fitted")


def folder_for(data, name):
    return folder_of(data, "typing" if name == NAMESAKES else name)


def kb_for(args, work, name, texts):
    """For the namesakes, a seeded half of the names get an entity with another's real description."""
    if name != NAMESAKES:
        return open_kb(args.data, work, name)
    chance, others = random.Random(0), list(open_kb(args.data, work, "short-text"))
    names = sorted({text.text[gold.start : gold.end] for text in texts for gold in text.mentions})
    chosen = zip(
        chance.sample(names, len(names) // 2), chance.choices(others, k=len(names) // 2), strict=True
    )
    kb = KnowledgeBase(work / "namesakes.db", create=True)
    kb.import_entities(
        (
            (word, Entity(word, word, description=one.description, summary=one.summary))
            for word, one in chosen
        ),
        replace=True,
    )
    return kb


def baseline(kb, texts):
    golds = [(most_popular(kb, text.text[g.start : g.end]), g) for text in texts for g in text.mentions]
    commonest = {kind for kind, _ in Counter(k for _, gold in golds for k in gold.types).most_common(1)}
    return {
        "ranking": proportion([answer == gold.entity_id for answer, gold in golds if gold.entity_id]),
        "linking": proportion([answer == gold.entity_id for answer, gold in golds]),
        "typing": proportion([not commonest.isdisjoint(gold.types) for _, gold in golds]),
        "both": proportion([not (answer or commonest.isdisjoint(gold.types)) for answer, gold in golds]),
    }


def measure(args, work, name, column):
    folder, preset = folder_for(args.data, name), "default" if column == "fitted" else column
    texts = take_labelled(folder / "dev.json")
    kb = kb_for(args, work, name, texts)
    if column == "baseline":
        return baseline(kb, texts)
    options = {"scorer": linking_scorer(args, preset), "preset": preset}
    if column == "fitted":
        part = "ranking" if name in LINKING else "typing"
        options["profile"] = fit(Linker(kb, **options), folder / "train.json", work / name, only=part).folder
    outcomes = given_span_outcomes(Linker(kb, **options), texts, [set()] * len(texts))
    both = proportion([not one.answer_error for some in outcomes for one in some])
    return {**given_span_measures(outcomes), "both": both}


def applies(data, name, column):
    if column == "fitted":
        return name != NAMESAKES and (folder_for(data, name) / "train.json").exists()
    return column != "paper" or name in LINKING  # typing by 24 prompts would take half an hour


def cell(record, key):
    if key not in record:
        return ""
    measure = Measure(**record[key])
    return f"{measure.value:.3f}" if measure.low is None else percent(measure)


def main():
    arguments, sets = parser(__doc__), list(dict.fromkeys(name for name, _, _ in ROWS))
    arguments.add_argument(
        "--columns", nargs="+", choices=COLUMNS, default=["baseline", "fast", "default", "fitted"]
    )
    arguments.add_argument("--sets", nargs="+", choices=sets, default=sets)
    args = arguments.parse_args()
    work, records = work_folder(args), {}
    for column in args.columns:
        for name in (name for name in args.sets if applies(args.data, name, column)):
            kept = work / f"{name}-{column}.json"
            if not kept.exists():
                measures = measure(args, work, name, column)
                kept.write_text(json.dumps({key: asdict(value) for key, value in measures.items()}))
            records[name, column] = json.loads(kept.read_text())
    rows = []
    for name, key, label in ROWS:
        found = [records.get((name, column), {}) for column in args.columns]
        if sizes := [one[key]["n"] for one in found if key in one]:
            rows.append([f"{name}, {label}", sizes[-1], *(cell(one, key) for one in found)])
    print_markdown(["set, measure", "n", *args.columns], rows)


if __name__ == "__main__":
    main()
