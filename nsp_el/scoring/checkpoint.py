"""Find a model's files, on disk or on the Hugging Face hub, and tell one model from another."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from nsp_el.cache import digest
from nsp_el.errors import ModelError

# One file of each group is needed; the first that exists is taken.
_FILES = (("config.json",), ("vocab.txt", "tokenizer.json"), ("model.safetensors", "pytorch_model.bin"))


@dataclass(frozen=True)
class Checkpoint:
    """`fingerprint` follows the content, so a copied folder is the same model and a tuned one is not."""

    name: str
    folder: Path
    config: dict[str, Any]
    vocabulary: dict[str, int]
    fingerprint: str


def find_checkpoint(model: str | Path) -> Checkpoint:
    name = str(model)
    config_file = _find_file(name, _FILES[0])
    try:
        config = orjson.loads(config_file.read_bytes())
    except orjson.JSONDecodeError as error:
        raise ModelError(f"{config_file} is damaged ({error}). Download or save the model again.") from error
    # Checked before the weights are fetched, to spare a useless download.
    kind = config.get("model_type", "bert")
    if kind != "bert":
        raise ModelError(
            f"{name} is a {kind} model, which has no BERT next-sentence head. Choose a BERT with --model."
        )
    vocabulary_file, weights_file = (_find_file(name, choices) for choices in _FILES[1:])
    fingerprint = digest(vocabulary_file.read_bytes(), _sample(weights_file))
    return Checkpoint(name, config_file.parent, config, _read_vocabulary(vocabulary_file), fingerprint)


def _find_file(name: str, choices: tuple[str, ...]) -> Path:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _fetch(name, choices)
    for choice in choices:
        if (folder / choice).is_file():
            return folder / choice
    raise ModelError(f"{name} has no {' or '.join(choices)}. Give --model a folder saved by transformers.")


def _fetch(name: str, choices: tuple[str, ...]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        # A cached file needs no network, which keeps start-up short and works offline.
        for choice in choices:
            if isinstance(cached := try_to_load_from_cache(name, choice), str):
                return Path(cached)
        for choice in choices[:-1]:
            try:
                return Path(hf_hub_download(name, choice))
            except RemoteEntryNotFoundError:
                continue
        return Path(hf_hub_download(name, choices[-1]))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"The model {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            "Check the name and the network, set HF_ENDPOINT to a mirror, or give --model a local folder."
        ) from error


def _read_vocabulary(path: Path) -> dict[str, int]:
    if path.suffix == ".json":
        return dict(orjson.loads(path.read_bytes())["model"]["vocab"])
    # Not splitlines(): U+2028 is a token of the Chinese vocabulary.
    tokens = path.read_text("utf-8").removesuffix("\n").split("\n")
    return {token: index for index, token in enumerate(tokens)}


def _sample(path: Path, blocks: int = 512, size: int = 4096) -> bytes:
    """Evenly spaced blocks and the file's end: training changes them, and reading them takes milliseconds."""
    length = path.stat().st_size
    starts = [*range(0, length, max(size, length // blocks)), max(0, length - size)]
    with path.open("rb") as file:
        return b"".join([file.read(size) for start in starts if file.seek(start) == start])
