"""See what the model adds to the ranker of names: for synonyms, and for namesakes that have another column.

python benchmarks/name_models.py $DATA [--names 300]
"""

import random
import time

import name_fields
import numpy as np
from safetensors import safe_open
from sets import folder_of, linking_scorer, open_kb, parser, print_markdown, work_folder

from nsp_el import Scorer
from nsp_el.files.labelled import read_labelled
from nsp_el.maths import unit
from nsp_el.names.matcher import NameMatcher
from nsp_el.scoring.passages import read_passages

RERANKED = 4
WEIGHTS = np.linspace(0, 3, 31)  # of a signal with a deviation of 1


def signals(scorer):
    tensors = safe_open(scorer.checkpoint.folder / "model.safetensors", "np")
    table = tensors.get_tensor("bert.embeddings.word_embeddings.weight")
    table -= table.mean(0)

    def static(pairs):
        """Each token against its nearest in the other name, both ways."""
        cosines = (
            unit(table[scorer.tokenizer.encode(a)]) @ unit(table[scorer.tokenizer.encode(b)]).T
            for a, b in pairs
        )
        return [one.max(0).mean() + one.max(1).mean() for one in cosines]

    def contextual(pairs):
        texts = sorted({text for pair in pairs for text in pair})
        vectors = {
            one.text: unit(one.vectors) for one in read_passages(scorer, texts, scorer.layer_at(2 / 3))
        }
        return [(one := vectors[a] @ vectors[b].T).max(0).mean() + one.max(1).mean() for a, b in pairs]

    return {
        "static embeddings": static,
        "token vectors of layer 8": contextual,
        "the NSP margin": scorer.predict,
    }


def synonyms(field, kb, signals):
    """Each signal at the weight that is best on these very rows, which flatters it."""
    found = NameMatcher(kb).match([name for name, _ in field.rows])
    lists = [
        (one.name, one.candidates[:RERANKED], id) for one, (_, id) in zip(found, field.rows, strict=True)
    ]
    settled = sum(len(some) < RERANKED and id in [c.entity_id for c in some[:1]] for _, some, id in lists)
    lists = [one for one in lists if len(one[1]) == RERANKED]
    base = np.log([[c.score + 1e-7 for c in some] for _, some, _ in lists])
    gold = np.array([[c.entity_id == id for c in some] for _, some, id in lists])

    def top_1(scores):
        return f"{100 * (settled + gold[np.arange(len(gold)), scores.argmax(1)].sum()) / len(found):.1f}"

    yield "nothing", top_1(base), ""
    for title, signal in signals.items():
        started = time.process_time()
        values = np.reshape(signal([(name, c.name) for name, some, _ in lists for c in some]), base.shape)
        cost = 1000 * (time.process_time() - started) / len(lists)
        values = values / (values - values.mean(1, keepdims=True)).std()
        yield title, max((top_1(base + weight * values) for weight in WEIGHTS), key=float), f"{cost:.1f}"


def namesakes(data, work, scorer, count):
    """A mention is the name, and the rest of its sentence is the other column."""
    kb = open_kb(data, work, "short-text")
    texts = read_labelled(folder_of(data, "short-text") / "dev.json")
    rows = [
        (t.text[m.start : m.end], f"{t.text[: m.start]} {t.text[m.end :]}", m.entity_id)
        for t in texts
        for m in t.mentions
    ]
    names, cells, ids = zip(*random.Random(0).sample(rows, min(count, len(rows))), strict=True)
    for title, given, evidence in (
        ("the name", None, None),
        ("and words in common", None, cells),
        ("and NSP", scorer, cells),
    ):
        found = NameMatcher(kb, scorer=given).match(names, evidence=evidence)
        right = np.array([one.entity_id == id for one, id in zip(found, ids, strict=True)])
        sure = np.array([one.outcome == "match" for one in found])
        yield title, f"{100 * right.mean():.1f}", f"{right[sure].sum()} of {sure.sum()}"


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--names", type=int, default=300)
    args = arguments.parse_args()
    work, scorer = work_folder(args), Scorer(args.model, device=args.device, precision="auto")
    train, every = name_fields.public(args.data, "procedures", "train"), signals(scorer)
    cheap = {title: every[title] for title in ["static embeddings"]}
    for count, some in ((args.names, every), (len(train.rows), cheap)):
        field = name_fields.sample(train, count, random.Random(1))
        print_markdown(
            (f"added to the ranker, on {count:,} names", "top-1", "CPU ms a name"),
            synonyms(field, field.kb(work), some),
        )
    print_markdown(
        ("namesakes by", "right", "matches right"),
        namesakes(args.data, work, linking_scorer(args), args.names // 2),
    )


if __name__ == "__main__":
    main()
