"""Fit the weights of a model's signals, and write them into its folder.

python -m training.weights DATA FOLDER [--model NAME] [--preset fast] [--signals ...]
"""

import argparse
import random
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from nsp_el import Entity, KnowledgeBase, Linker, Scorer, import_file
from nsp_el.files.labelled import GoldMention, LabelledText, take_labelled
from nsp_el.fitting.ranking import observe, read_answers
from nsp_el.fitting.weights import Observation, fit_linking, fit_ranking
from nsp_el.linking.profile import Profile
from nsp_el.ranking import table
from nsp_el.ranking.precedents import Precedents
from nsp_el.ranking.ranker import Ranker
from nsp_el.ranking.weights import Weights
from nsp_el.tuning.heads import save_heads
from training import written

Sets = Mapping[str, Sequence[Observation]]

PUBLIC = ("short-text", "questions", "senses", "short-text-nil", "companies")
_TRAIN_TEXTS = 500
_DELETED_SHARE = 0.3  # of the written names lose one sense, whose sentences are then NIL
# Set by hand. Each set counts as this many mentions. Those with no NIL count less towards NIL, or they would
# drown it.
RANKING_COUNTS = {
    "short-text": 1000,
    "questions": 1000,
    "senses": 1000,
    "written namesakes": 500,
    "written senses": 500,
}
LINKING_COUNTS = {
    "short-text": 700,
    "questions": 300,
    "senses": 300,
    "short-text-nil": 1000,
    "companies": 1000,
    "written namesakes": 1000,
}
# Near-duplicate entities in questions and senses flatten the fit, which is then too unsure on a clean KB.
SHARPEN = 1.4
EXTRA_BIAS = 0.15  # these sets have unusually many NILs that have a candidate
FITTED = [signal.name for signal in table.SIGNALS if not (signal.ranking or signal.linking)]
SECOND = [signal.name for signal in table.SIGNALS if signal.stage == table.RERANKED]
# These would rank by the kind of entity, which suits these sets' obscure rivals and no user's KB.
ONLY_AGAINST_NIL = ("proper", "common", "person", "inside")
LATE_SHARE = 0.2  # what a mention counts for when those are fitted, which keeps their weights small
# These sets' spans were chosen for being in doubt. Detection meets far more words in their ordinary sense.
COMMON_FACTOR = 2.0
# These have no zero that holds from one KB to another.
ONLY_BETWEEN_RIVALS = ("context", "defined", "overlap", "characters")


def observations(
    kb: KnowledgeBase, texts: Sequence[LabelledText], scorer: Scorer, preset: str, signals: Collection[str]
) -> list[Observation]:
    """Each labelled mention with all of `signals` measured, whether or not the model weighs them yet."""
    every = Weights(dict.fromkeys(signals, 1.0), {}, 0.0)
    linker = Linker(kb, scorer=scorer, preset=preset, profile=Profile(weights={"second": every}))
    ranker = linker.pipeline.ranker
    assert isinstance(ranker, Ranker)
    return list(observe(ranker, read_answers(linker, texts), Precedents()))


def collect(data: Path, scorer: Scorer, preset: str, signals: Collection[str]) -> tuple[Sets, Sets]:
    """Each set's dev mentions, and the mentions to fit on: a sample of its train file if it has one."""
    dev, fitting = {}, {}
    with tempfile.TemporaryDirectory() as work:
        for name in PUBLIC:
            folder, path = data / "linking" / name, Path(work) / f"{name}.db"
            import_file(next(folder.glob("kb.*")), path)
            with KnowledgeBase(path) as kb:
                texts = take_labelled(folder / "dev.json")
                fitting[name] = dev[name] = observations(kb, texts, scorer, preset, signals)
                if (folder / "train.json").exists():
                    texts = random.Random(0).sample(take_labelled(folder / "train.json"), _TRAIN_TEXTS)
                    fitting[name] = observations(kb, texts, scorer, preset, signals)
        for kind, deleted in (("namesakes", _DELETED_SHARE), ("senses", 0.0)):
            with KnowledgeBase(Path(work) / f"written-{kind}.db", create=True) as kb:
                texts = list(_written_set(kb, f"{kind}-*", deleted))
                fitting[f"written {kind}"] = observations(kb, texts, scorer, preset, signals)
    return dev, fitting


def _written_set(kb: KnowledgeBase, pattern: str, deleted_share: float) -> Iterator[LabelledText]:
    """Model-written sentences that the reader never saw. Their entities go into `kb`."""
    chance, entities = random.Random(0), list[Entity]()
    for name, senses in {
        senses[0].name: senses for senses in written.families(pattern, held_out=True)
    }.items():
        used = [sense for sense in senses if sense.sentences]
        deleted = chance.choice(used) if chance.random() < deleted_share else None
        for sense in senses:
            id = str(len(entities)) if sense.description and sense is not deleted else None
            if id:
                entities.append(Entity(id, name, description=sense.description))
            for text in sense.sentences:
                start = text.index(name)
                yield LabelledText(text, (GoldMention(start, start + len(name), id),))
    kb.import_entities(("written", entity) for entity in entities)


def fit_stages(sets: Sets, signals: Collection[str]) -> tuple[Weights, Weights]:
    """Weights for the one pass, and for a re-ranked mention."""
    return fit(sets, [name for name in signals if name not in SECOND]), fit(sets, signals)


def fit(sets: Sets, signals: Collection[str]) -> Weights:
    """Every weight starts from nothing, so that no fit inherits from the shipped one."""

    def pooled(counts: Mapping[str, int]) -> list[Observation]:
        return [
            replace(one, weight=counts[name] / len(sets[name]))
            for name in sets
            if name in counts
            for one in sets[name]
        ]

    names = [
        name for name in signals if any(one.signals[name].any() for some in sets.values() for one in some)
    ]
    shared = [name for name in names if name not in ONLY_AGAINST_NIL]
    ranking = fit_ranking(pooled(RANKING_COUNTS), Weights(dict.fromkeys(shared, 0.0), {}, 0.0)).ranking
    ranking = {name: round(SHARPEN * value, 3) for name, value in ranking.items()}
    linking = {name: 0.0 for name in shared if name not in ONLY_BETWEEN_RIVALS}
    general = fit_linking(pooled(LINKING_COUNTS), Weights(ranking, linking, 0.0))
    # Each of the detector's signals explains the NILs of one set alone. Fitted together with the others, they
    # would take the weight of evidence that holds on any set, so they come after, beside the others' sum.
    summed = []
    for one in pooled(LINKING_COUNTS):
        total = np.sum([weight * one.signals[name] for name, weight in general.linking.items()], 0)
        summed.append(replace(one, signals={**one.signals, "sum": total}, weight=LATE_SHARE * one.weight))
    late = {name: 0.0 for name in names if name in ONLY_AGAINST_NIL}
    fitted = fit_linking(summed, replace(general, linking={"sum": 1.0, **late}))
    linking = {name: round(fitted.linking["sum"] * weight, 3) for name, weight in general.linking.items()}
    linking |= {name: fitted.linking[name] * (COMMON_FACTOR if name == "common" else 1) for name in late}
    return Weights(ranking, linking, round(fitted.bias + EXTRA_BIAS, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="where the encoder is, if not in the folder")
    parser.add_argument("--preset", choices=("default", "fast"), default="default")
    parser.add_argument("--signals", nargs="+", choices=FITTED, default=FITTED)
    args = parser.parse_args()
    scorer = Scorer.for_preset(args.preset, args.model or args.folder, device="cpu")
    first, second = fit_stages(collect(args.data, scorer, args.preset, args.signals)[1], args.signals)
    fitted = replace(scorer.heads[args.preset], weights={"first": asdict(first), "second": asdict(second)})
    save_heads({**scorer.heads, args.preset: fitted}, scorer.checkpoint, args.folder)


if __name__ == "__main__":
    main()
