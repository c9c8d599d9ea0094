"""What a model's folder holds beside its encoder: nsp_el.json and heads.safetensors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from safetensors import SafetensorError
from safetensors.numpy import load, save

from nsp_el.errors import ModelError
from nsp_el.scoring.checkpoint import BASE_FINGERPRINT, MODELS, Checkpoint
from nsp_el.scoring.reading import Floats

SETTINGS_FILE, ARRAYS_FILE = "nsp_el.json", "heads.safetensors"
BASE_FOLDER = MODELS / "bert-base-chinese"  # its encoder is on the hub
_FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Heads:
    """Everything that was learnt about the vectors of one `layer`.

    `arrays` are named by part: "names.*" for the detector, "mention_types.*", "description_types.*" and
    "centres.*". `weights` has the signals' for the stages "first" and "second". `usual_cosines` are those of
    a mention with the same name in a "definition", and in another "use".
    """

    layer: int
    arrays: Mapping[str, Floats]
    weights: Mapping[str, Any]
    usual_cosines: Mapping[str, float]

    def part(self, name: str) -> dict[str, Floats]:
        """The arrays of one part, which are none if the model lacks it."""
        prefix = f"{name}."
        return {key.removeprefix(prefix): one for key, one in self.arrays.items() if key.startswith(prefix)}


def find_heads(checkpoint: Checkpoint) -> Mapping[str, Heads]:
    """The heads for the preset "default", and for "fast" if that has its own. A bare BERT has none."""
    if not (checkpoint.folder / SETTINGS_FILE).exists():
        return base_heads()[0] if checkpoint.fingerprint == BASE_FINGERPRINT else {}
    remedy = f"Make them again with `nsp-el heads {checkpoint.name} --output {checkpoint.name} --overwrite`."
    heads, saved = _read(checkpoint.folder, remedy)
    if saved.get("fingerprint") != checkpoint.fingerprint:
        raise ModelError(f"The heads in {checkpoint.folder} were made for other weights. {remedy}")
    return heads


@cache
def base_heads() -> tuple[Mapping[str, Heads], int]:
    """The heads of bert-base-chinese, and its number of layers."""
    heads, saved = _read(BASE_FOLDER, "Install nsp-el again.")
    return heads, saved["layers"]


def heads_files(heads: Mapping[str, Heads], checkpoint: Checkpoint) -> dict[str, bytes]:
    """The contents of the two files, by name, in the order to write them in."""
    arrays = {
        f"{preset}.{name}": np.ascontiguousarray(
            array, np.float16 if name.startswith("names.") else np.float32
        )
        for preset, one in heads.items()
        for name, array in one.arrays.items()
    }
    settings = {
        "format_version": _FORMAT_VERSION,
        "fingerprint": checkpoint.fingerprint,
        "layers": checkpoint.config["num_hidden_layers"],
        "presets": {
            preset: {"layer": one.layer, "usual_cosines": one.usual_cosines, "weights": one.weights}
            for preset, one in heads.items()
        },
    }
    text = orjson.dumps(settings, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    return {ARRAYS_FILE: save(arrays), SETTINGS_FILE: text}


def _read(folder: Path, remedy: str) -> tuple[dict[str, Heads], dict[str, Any]]:
    try:
        saved = orjson.loads((folder / SETTINGS_FILE).read_bytes())
        if saved["format_version"] > _FORMAT_VERSION:
            raise ModelError(f"{folder / SETTINGS_FILE} was written by a later nsp-el. Upgrade nsp-el.")
        arrays = load((folder / ARRAYS_FILE).read_bytes())
        heads = {}
        for preset in dict.fromkeys(["default", *saved["presets"]]):
            own = {
                name.removeprefix(f"{preset}."): array.astype(np.float32)
                for name, array in arrays.items()
                if name.startswith(f"{preset}.")
            }
            heads[preset] = _checked(Heads(arrays=own, **saved["presets"][preset]), saved["layers"])
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(f"The heads in {folder} are damaged ({error!r}). {remedy}") from error
    return heads, saved


def _checked(heads: Heads, layers: int) -> Heads:
    if heads.layer not in range(1, layers + 1):
        raise ValueError(f"there is no layer {heads.layer!r}")
    if not all(map(heads.part, ("mention_types", "description_types", "centres"))):
        raise ValueError("arrays are missing")
    stages = [heads.weights["first"], heads.weights["second"]]
    numbers = [
        heads.usual_cosines["definition"],
        heads.usual_cosines["use"],
        *(one["bias"] for one in stages),
    ]
    numbers += [
        weight for one in stages for part in ("ranking", "linking") for weight in dict(one[part]).values()
    ]
    if not all(isinstance(number, int | float) for number in numbers):
        raise ValueError("a weight is not a number")
    return heads
