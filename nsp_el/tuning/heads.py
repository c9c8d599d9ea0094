"""Give a model the heads that linking needs: a bare BERT from examples, and a tuned one from its base's."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nsp_el.detection.examples import Labelled, from_file, read_examples, written
from nsp_el.detection.head import CLUES
from nsp_el.detection.training import train
from nsp_el.entity_types.learning import learn_types_and_centres
from nsp_el.errors import InputError, ModelError
from nsp_el.files.outputs import explained, replacing
from nsp_el.linking.models import borrowed_heads
from nsp_el.scoring.checkpoint import MODELS, Checkpoint, find_checkpoint
from nsp_el.scoring.heads import SETTINGS_FILE, Heads, heads_files
from nsp_el.scoring.passages import read_passages
from nsp_el.scoring.reading import Floats
from nsp_el.scoring.scorer import Scorer

EPOCHS, RATE = 8, 2e-3  # of a new head for names
_ALIGNED_TEXTS = 500  # about 25,000 tokens
_ALIGNMENT_PENALTY = 0.02  # as a share of the vectors' variance


def make_heads(
    model: str | Path,
    output: str | Path,
    *,
    names: str | Path | None = None,
    device: str = "auto",
    encoding: str = "utf-8",
    overwrite: bool = False,
) -> None:
    """Learn the heads for a bare BERT, and save it with them as a folder for `Linker(model=output)`.

    Args:
        model: A Hugging Face name or a folder.
        output: A new or empty folder, or the model's own.
        names: A labelled file that marks every name in its texts, to learn from beside the built-in examples.
        device: As for `Scorer`.
        encoding: That of `names`.
        overwrite: Replace the heads that `output` has.
    """
    folder, checkpoint = Path(output), find_checkpoint(model)
    _check_output(folder, checkpoint, overwrite)
    texts = [*written(), *(from_file(names, encoding=encoding) if names else ())]
    scorer = Scorer(model, device=device, precision="auto")
    try:
        # What a model has is kept but for the arrays, since weights that were fitted for it are the better.
        start = scorer.heads or borrowed_heads(scorer)
    except ModelError:
        start = borrowed_heads(scorer)
    heads = {preset: replace(one, arrays=_learnt(scorer, one.layer, texts)) for preset, one in start.items()}
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for file in reversed(checkpoint.files):  # config.json goes last, so half a model never loads
        if not (folder / file.name).exists():
            with file.open("rb") as original, replacing(folder / file.name) as copy:
                shutil.copyfileobj(original, copy)
    save_heads(heads, checkpoint, folder)


def carry_heads(base: Scorer, folder: Path) -> None:
    """Add heads to the model in `folder`, which was tuned from `base`.

    Tuning moves the vectors a little. The base's heads for names and their types know more than the built-in
    examples could teach, so they are kept, behind a map from the new vectors to the old. The rest is learnt.
    """
    tuned = Scorer(folder, device=base.device, precision="fp32" if base.precision == "fp32" else "auto")
    heads = {}
    for preset, one in (base.heads or borrowed_heads(base)).items():
        kept = _realigned(one, base, tuned) if one.part("names") else {}
        heads[preset] = replace(one, arrays=learn_types_and_centres(tuned, one.layer) | kept)
    save_heads(heads, tuned.checkpoint, folder)


def save_heads(heads: Mapping[str, Heads], checkpoint: Checkpoint, folder: Path) -> None:
    for name, content in heads_files(heads, checkpoint).items():
        with replacing(folder / name) as file:
            file.write(content)


def as_part(names_head: Mapping[str, Any]) -> dict[str, Floats]:
    return {f"names.{name}": array for name, array in names_head.items()}


def _learnt(scorer: Scorer, layer: int, texts: Sequence[Labelled]) -> dict[str, Floats]:
    arrays = learn_types_and_centres(scorer, layer)
    if scorer.knows_chinese:
        arrays |= as_part(train(list(read_examples(scorer, texts, layer)), epochs=EPOCHS, rate=RATE))
    return arrays


def _realigned(heads: Heads, base: Scorer, tuned: Scorer) -> dict[str, Floats]:
    """Ridge regression finds the map, and since it is linear it folds into each head's first layer."""
    texts = [text for text, _ in written()]
    texts = texts[:: 1 + len(texts) // _ALIGNED_TEXTS]
    old, new = (
        np.concatenate([passage.vectors for passage in read_passages(scorer, texts, heads.layer)])
        for scorer in (base, tuned)
    )
    centred, same = new - new.mean(0), np.eye(new.shape[1])
    gram = centred.T @ centred
    penalty = _ALIGNMENT_PENALTY * gram.diagonal().mean() * same
    mapping = same + np.linalg.solve(gram + penalty, centred.T @ (old - new))
    names, types = heads.part("names"), heads.part("mention_types")
    on_vectors, on_clues = names["token"][:-CLUES], names["token"][-CLUES:]
    names["token"] = np.vstack([mapping @ on_vectors, on_clues])
    names["token.bias"] = names["token.bias"] + (old.mean(0) - new.mean(0) @ mapping) @ on_vectors
    return as_part(names) | {
        "mention_types.centre": new.mean(0),
        "mention_types.weights": mapping @ types["weights"],
        "mention_types.bias": types["bias"] + (old.mean(0) - types["centre"]) @ types["weights"],
    }


def _check_output(folder: Path, checkpoint: Checkpoint, overwrite: bool) -> None:
    if folder.is_file() or MODELS.resolve() in folder.resolve().parents:
        raise InputError(f"{folder} cannot take a model. Give --output a new folder.")
    if not (folder.is_dir() and any(folder.iterdir())):
        return
    if not (
        (folder / "config.json").exists() and find_checkpoint(folder).fingerprint == checkpoint.fingerprint
    ):
        raise InputError(
            f"{folder} holds other files. Give --output a new or empty folder, or the model's own."
        )
    if (folder / SETTINGS_FILE).exists() and not overwrite:
        raise InputError(f"{folder} has heads already. Pass --overwrite, or choose another --output.")
