"""Span F1 of the rules and of the model's head, beside spaCy's zh_core_web_sm if that is installed.

The sets of unknown names are read with an empty KB, and `detection` with its own names as the KB. Every span
that a detector gives counts, even a work or a product in a set that marks none.
"""

from importlib.util import find_spec

from sets import linking_scorer, open_kb, parser, print_markdown, work_folder

from nsp_el.detection.detector import Detector
from nsp_el.detection.fitting import fit_detection
from nsp_el.evaluation.measures import precision_recall_f1
from nsp_el.files.labelled import take_labelled
from nsp_el.scoring.passages import read_passages

# A column's KB, its test file, and the file that is fitted on.
COLUMNS = {
    "uner-dev": ("unknown-names", "uner-dev.jsonl", None),
    "news-dev": ("unknown-names", "news-dev.jsonl", None),
    "news-dev, fitted": ("unknown-names", "news-dev.jsonl", "news-train.jsonl"),
    "cluener-dev": ("unknown-names", "cluener-dev.jsonl", None),
    "detection": ("detection", "dev.json", None),
    "detection, fitted": ("detection", "dev.json", "train.json"),
}
SPACY_NAMES = {"PERSON", "GPE", "LOC", "FAC", "ORG", "WORK_OF_ART", "PRODUCT"}


def spans_of(labelled):
    return [(mention.start, mention.end) for mention in labelled.mentions]


def f1(found, texts):
    pairs = [(set(spans), set(spans_of(text))) for spans, text in zip(found, texts, strict=True)]
    counts = [(len(ours & gold), len(ours), len(gold)) for ours, gold in pairs]
    measure = precision_recall_f1("span", counts)["span_f1"]
    return f"{100 * measure.value:.1f} ±{50 * (measure.high - measure.low):.1f}"


def ours(kb, texts, train, scorer=None, layer=None):
    weights = None
    if train:
        examples = [(text.text, spans_of(text)) for text in train]
        types = [[mention.types for mention in text.mentions] for text in train]
        weights = fit_detection(kb, examples, scorer=scorer, layer=layer, types=types)
    detector = Detector(kb, weights=weights, scorer=scorer)
    if not scorer:
        return [detector.detect(text.text) for text in texts]
    passages = read_passages(scorer, [text.text for text in texts], layer)
    return [[found.span for found in detector.find(passage)] for passage in passages]


def by_spacy(nlp, texts):
    documents = nlp.pipe(text.text for text in texts)
    return [[(e.start_char, e.end_char) for e in doc.ents if e.label_ in SPACY_NAMES] for doc in documents]


def main():
    arguments = parser(__doc__)
    rows = ["rules", "head", *(["spacy"] if find_spec("zh_core_web_sm") else [])]
    arguments.add_argument("--rows", nargs="+", choices=rows, default=rows)
    arguments.add_argument("--columns", nargs="+", choices=COLUMNS, default=list(COLUMNS))
    arguments.add_argument("--fit-texts", type=int, help="fit on this many texts at most")
    args = arguments.parse_args()
    work = work_folder(args)

    def cells(row):
        nlp = scorer = layer = None
        if row == "spacy":
            import zh_core_web_sm

            nlp = zh_core_web_sm.load(enable=["ner"])
        elif row != "rules":
            scorer = linking_scorer(args)
            layer = scorer.heads["default"].layer
        for name, test, train in map(COLUMNS.get, args.columns):
            texts = take_labelled(args.data / name / test)
            if nlp:  # it knows no KB, and is not fitted
                yield "" if train or name == "detection" else f1(by_spacy(nlp, texts), texts)
                continue
            labels = train and take_labelled(args.data / name / train)[: args.fit_texts]
            with open_kb(args.data, work, name) as kb:
                yield f1(ours(kb, texts, labels, scorer, layer), texts)

    print_markdown(["span F1", *args.columns], [[row, *cells(row)] for row in args.rows])


if __name__ == "__main__":
    main()
