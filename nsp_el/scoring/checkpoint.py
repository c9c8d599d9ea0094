"""Find a model's files, in the package, on disk or on the hub, and tell one model from another."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from nsp_el.cache import digest
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.errors import ModelError
from nsp_el.scoring.eight_bit import EIGHT_BIT_FILE

MODELS = Path(__file__).parent.parent / "models"
# One file of each group is needed; the first that exists is taken.
_FILES = (
    ("config.json",),
    ("vocab.txt", "tokenizer.json"),
    ("model.safetensors", "pytorch_model.bin", EIGHT_BIT_FILE),
)
# The package's heads for bert-base-chinese were fitted with this revision of it.
_REVISION, BASE_FINGERPRINT = "8f23c25b06e129b6c986331a13d8d025a92cf0ea", "19c23c63ab70952d"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """`fingerprint` follows the content, so a copied folder is the same model and a tuned one is not."""

    name: str
    folder: Path
    config: dict[str, Any]
    vocabulary: dict[str, int]
    fingerprint: str
    files: tuple[Path, Path, Path]  # of the config, the vocabulary and the weights

    @property
    def links_only(self) -> bool:
        """Whether training has made it a linker's alone, as it has our reader."""
        return bool(self.config.get("nsp_el_links_only"))


def fitted_model(name: str, fingerprint: str) -> str:
    """The model that a profile was fitted with, or "" if it names none.

    Any name but bert-base-chinese's may be that of a folder which has moved, so it is not sent to the hub.
    """
    if name in ("", READER) or Path(name).expanduser().is_dir():
        return name
    if fingerprint == BASE_FINGERPRINT or name == BASE_MODEL:
        return BASE_MODEL
    try:
        _on_hub(name, None, _FILES[0], download=False)
    except ModelError as error:
        raise ModelError(
            f"The profile was fitted with the model {name}, which is not here. "
            "Pass it with --model, or fit again."
        ) from error
    return name


def find_checkpoint(model: str | Path) -> Checkpoint:
    """Our reader, a folder, or a name on the hub. A cached copy needs no network."""
    name = str(model)
    if (folder := MODELS / "reader" if name == READER else Path(name).expanduser()).is_dir():
        return _open(name, partial(_in_folder, name, folder))
    if name != BASE_MODEL:
        return _open(name, partial(_on_hub, name, None))
    # An earlier download, or a mirror, may have the pinned files only as its main branch.
    for revision, download in ((_REVISION, False), (None, False), (_REVISION, True)):
        with suppress(ModelError):
            found = _open(name, partial(_on_hub, name, revision, download=download))
            if revision or found.fingerprint == BASE_FINGERPRINT:
                return found
    found = _open(name, partial(_on_hub, name, None))
    if found.fingerprint != BASE_FINGERPRINT:
        logger.warning(
            "Revision %s of %s could not be fetched. Another is used, which may be less accurate.",
            _REVISION,
            name,
        )
    return found


def _open(name: str, find: Callable[[Sequence[str]], Path]) -> Checkpoint:
    config_file = find(_FILES[0])
    config = _parse(config_file, lambda path: dict(orjson.loads(path.read_bytes())))
    # Checked before the weights are fetched, to spare a useless download.
    kind = config.get("model_type", "bert")
    if kind != "bert":
        raise ModelError(
            f"{name} is a {kind} model, which has no BERT next-sentence head. Choose a BERT with --model."
        )
    vocabulary_file, weights_file = map(find, _FILES[1:])
    fingerprint = digest(vocabulary_file.read_bytes(), _sample(weights_file))
    vocabulary, files = _parse(vocabulary_file, _vocabulary), (config_file, vocabulary_file, weights_file)
    return Checkpoint(name, config_file.parent, config, vocabulary, fingerprint, files)


def _in_folder(name: str, folder: Path, choices: Sequence[str]) -> Path:
    for choice in choices:
        if (folder / choice).is_file():
            return folder / choice
    raise ModelError(f"{name} has no {' or '.join(choices)}. Give --model a folder saved by transformers.")


def _on_hub(name: str, revision: str | None, choices: Sequence[str], *, download: bool = True) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        for choice in choices:
            if isinstance(cached := try_to_load_from_cache(name, choice, revision=revision), str):
                return Path(cached)
        if not download:
            raise FileNotFoundError(choices[0])
        for choice in choices[:-1]:
            with suppress(RemoteEntryNotFoundError):
                return Path(hf_hub_download(name, choice, revision=revision))
        return Path(hf_hub_download(name, choices[-1], revision=revision))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"The model {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            "Check the name and the network, or give --model a local folder. For a mirror, set HF_ENDPOINT "
            "to its address, and HF_HUB_DISABLE_XET=1 so that the weights come from it too."
        ) from error


def _parse(path: Path, read: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    try:
        return read(path)
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"{path} is damaged ({error}). Delete the model's folder, and download or save it again."
        ) from error


def _vocabulary(path: Path) -> dict[str, int]:
    if path.suffix == ".json":
        vocabulary = dict(orjson.loads(path.read_bytes())["model"]["vocab"])
    else:
        # Not splitlines(): U+2028 is a token of the Chinese vocabulary.
        tokens = path.read_text("utf-8").removesuffix("\n").split("\n")
        vocabulary = {token: index for index, token in enumerate(tokens)}
    if missing := {"[CLS]", "[SEP]", "[MASK]", "[UNK]"} - vocabulary.keys():
        raise ValueError(f"it has no {min(missing)}")
    return vocabulary


def _sample(path: Path, blocks: int = 512, size: int = 4096) -> bytes:
    """Evenly spaced blocks and the file's end: training changes them, and reading them takes milliseconds."""
    length = path.stat().st_size
    starts = [*range(0, length, max(size, length // blocks)), max(0, length - size)]
    with path.open("rb") as file:
        return b"".join([file.read(size) for start in starts if file.seek(start) == start])
