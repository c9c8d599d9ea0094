"""Make a shipped folder's heads: for names, for types, and the centres. weights.py comes next.

python -m training.heads DATA FOLDER --corpus CORPUS --work WORK     # the reader, from any WORK/encoder
python -m training.heads DATA nsp_el/models/bert-base-chinese
"""

import argparse
import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import orjson
from tqdm import tqdm

from nsp_el.defaults import BASE_MODEL
from nsp_el.detection.examples import from_file, read_examples, written
from nsp_el.detection.head import inputs
from nsp_el.detection.training import TaggedSegment, train
from nsp_el.entity_types.examples import Example
from nsp_el.entity_types.learning import learn_types_and_centres
from nsp_el.entity_types.vectors import example_vectors
from nsp_el.maths import unit
from nsp_el.scoring.checkpoint import find_checkpoint
from nsp_el.scoring.definitions import definition
from nsp_el.scoring.eight_bit import EIGHT_BIT_FILE, eight_bit_bytes
from nsp_el.scoring.heads import SETTINGS_FILE, Heads, base_heads
from nsp_el.scoring.onnx_build import calibrate, open_bert
from nsp_el.scoring.passages import read_passages
from nsp_el.scoring.scorer import Scorer
from nsp_el.scoring.tokenizer import Tokenizer
from nsp_el.tuning.heads import EPOCHS, RATE, as_part, save_heads
from training.corpus import Corpus
from training.teacher import taught_passages
from training.written import families, typed_texts

_POSSIBLE_TAG = 0.15  # a tag to which the teacher gives this much is allowed
_TEXTS_AT_ONCE, _DESCRIPTIONS, _TAUGHT_EPOCHS = 200, 2000, 5


def store_in_eight_bits(encoder: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SETTINGS_FILE).unlink(missing_ok=True)
    checkpoint = find_checkpoint(encoder)
    bert = open_bert(checkpoint)
    arrays = {**bert.weights, **calibrate(bert, Tokenizer(checkpoint.vocabulary))}
    (folder / EIGHT_BIT_FILE).write_bytes(eight_bit_bytes(arrays))
    shutil.copyfile(encoder / "vocab.txt", folder / "vocab.txt")
    config = checkpoint.config | {"nsp_el_links_only": True}
    (folder / "config.json").write_bytes(
        orjson.dumps(config, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )


def taught_segments(scorer: Scorer, taught: Sequence[Any]) -> Iterator[TaggedSegment]:
    """The teacher's passages as the reader sees them. Where the teacher is unsure, either tag will do."""
    for at in tqdm(range(0, len(taught), _TEXTS_AT_ONCE), desc="Reading the teacher's passages"):
        some = taught[at : at + _TEXTS_AT_ONCE]
        passages = read_passages(scorer, [text for text, *_ in some], scorer.depth)
        for passage, (_, tags, _) in zip(passages, some, strict=True):
            if len(passage.vectors) == len(tags):
                # Not a hard zero, or the allowed tags might form no whole name.
                allowed = np.where(tags >= _POSSIBLE_TAG, 1.0, 1e-6).astype(np.float32)
                yield TaggedSegment(inputs(passage).astype(np.float16), allowed)


def typed_examples() -> list[Example]:
    """Model-written mentions and descriptions, beyond the package's."""
    senses = [one for family in families("namesakes-*") for one in family if one.description]
    described = random.Random(0).sample(senses, _DESCRIPTIONS)
    return [
        *(example for examples in typed_texts() for example in examples),
        *(Example(one.type, one.name, (0, len(one.name)), one.description) for one in described),
    ]


def usual_cosines(scorer: Scorer, heads: Heads) -> dict[str, float]:
    """The means over names that the encoder has not seen, whether or not the senses agree."""
    centres, to_definitions, to_uses = heads.part("centres"), list[float](), list[float]()
    for senses in [*families("namesakes-*", held_out=True), *families("senses-*", held_out=True)][::3]:
        name = senses[0].name
        uses = [
            Example("", text, (text.index(name), text.index(name) + len(name)))
            for one in senses
            for text in one.sentences
        ]
        vectors, _ = example_vectors(scorer, uses, heads.layer, "")
        outputs = scorer.read(
            [definition(scorer, name, one.description, 32) for one in senses], [heads.layer]
        )
        defined = unit(np.array([output.vectors[0, 0] for output in outputs]) - centres["name"])
        to_definitions += (unit(vectors - centres["mention"]) @ defined.T).ravel().tolist()
        to_uses += (unit(vectors) @ unit(vectors).T)[np.triu_indices(len(uses), 1)].tolist()
    return {"definition": round(fmean(to_definitions), 2), "use": round(fmean(to_uses), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of evaluation data, for uner-train")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--work", type=Path)
    args = parser.parse_args()
    start, taught = dict(base_heads()[0]), []
    if args.work:
        if (args.work / "encoder").exists():
            store_in_eight_bits(args.work / "encoder", args.folder)
        taught = taught_passages(Corpus(args.corpus), args.work)
    scorer = Scorer(args.folder if args.work else BASE_MODEL, device="cpu", precision="auto")
    if args.work:
        start = {"default": replace(start["default"], layer=scorer.depth)}
    texts = [*from_file(args.data / "unknown-names" / "uner-train.jsonl"), *written()]
    more = typed_examples() if args.work else []

    def learnt(heads: Heads) -> Heads:
        examples = [*read_examples(scorer, texts, heads.layer), *taught_segments(scorer, taught)]
        names = as_part(train(examples, epochs=_TAUGHT_EPOCHS if taught else EPOCHS, rate=RATE))
        heads = replace(heads, arrays=learn_types_and_centres(scorer, heads.layer, more) | names)
        return replace(heads, usual_cosines=usual_cosines(scorer, heads)) if args.work else heads

    save_heads({preset: learnt(heads) for preset, heads in start.items()}, scorer.checkpoint, args.folder)


if __name__ == "__main__":
    main()
