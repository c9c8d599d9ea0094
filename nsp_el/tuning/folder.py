"""The output folder: a run's state while it lasts, and an ordinary transformers model at the end."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from transformers import BertTokenizer

from nsp_el.errors import InputError
from nsp_el.files.outputs import explained, replacing
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.scoring.heads import ARRAYS_FILE, SETTINGS_FILE
from nsp_el.scoring.torch_runtime import own_weights, quiet_transformers

_WORK = "unfinished"
_WORK_FILES = {"lock", "state.pt", ".state.pt.partial", "state.pt.partial", "model"}
_REPORT = "tuning.json"


class RunFolder:
    def __init__(self, path: Path, base: Checkpoint, *, overwrite: bool) -> None:
        self._path, self._base, self._overwrite = path, base, overwrite
        self._work = path / _WORK
        self._state = self._work / "state.pt"
        if path.is_file():
            raise InputError(f"{path} is a file. Give --output a new folder.")
        if path.resolve() == base.folder.resolve():
            raise InputError(f"{path} is the model being tuned. Give --output a new folder.")
        if path.is_dir() and any(path.iterdir()) and not self._is_unfinished():
            if self._work.exists() or not (path / _REPORT).is_file():
                raise InputError(f"{path} holds other files. Give --output a new or empty folder.")
            if not overwrite:
                raise InputError(f"{path} holds a tuned model. Pass --overwrite, or choose another --output.")

    def _is_unfinished(self) -> bool:
        """The work folder is deleted at the end, so it must not be a user's own of that name."""
        return self._work.is_dir() and {file.name for file in self._work.iterdir()} <= _WORK_FILES

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._work.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._work / "lock", blocking=False):
                yield
        except Timeout as error:
            raise InputError(f"Another run is tuning into {self._path}. Wait for it to end.") from error
        shutil.rmtree(self._work)

    def load_state(self, key: str) -> dict[str, Any] | None:
        """What an interrupted run saved. `key` stands for its model, data and settings."""
        if self._overwrite or not self._state.exists():
            return None
        state: dict[str, Any] = torch.load(self._state, map_location="cpu", weights_only=True)
        if state["key"] != key:
            raise InputError(
                f"{self._path} holds an unfinished run with another model, data or settings. "
                "Repeat that command to finish it, or pass --overwrite."
            )
        return state

    def save_state(self, state: Mapping[str, Any]) -> None:
        with replacing(self._state) as file, _as_os_errors():
            torch.save(state, file)

    def publish(
        self,
        bert: Any,
        task: Mapping[str, Any],
        report: Mapping[str, Any],
        complete: Callable[[Path], None] | None,
    ) -> None:
        """config.json goes out first and comes back last, so half a model never loads.

        `complete` may add files to the model's folder before that.
        """
        staged = self._work / "model"
        shutil.rmtree(staged, ignore_errors=True)
        bert.config.update({"nsp_el_tuned": True, "nsp_el_task": dict(task)})
        vocabulary = self._base.vocabulary
        with explained(self._path), _as_os_errors(), quiet_transformers():
            bert.save_pretrained(staged, state_dict=own_weights(bert))
            BertTokenizer(vocab=vocabulary, do_lower_case="A" not in vocabulary).save_pretrained(staged)
            (staged / _REPORT).write_text(json.dumps(report, ensure_ascii=False, indent=2) + "\n", "utf-8")
            if complete:
                complete(staged)
        for name in ("config.json", SETTINGS_FILE, ARRAYS_FILE):  # an earlier model's heads would not fit
            (self._path / name).unlink(missing_ok=True)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(self._path / file.name)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """torch and safetensors report a full disk with errors of their own."""
    try:
        yield
    except SafetensorError as error:
        raise OSError(str(error)) from error
    except RuntimeError as error:
        if isinstance(error.__context__, OSError):
            raise error.__context__ from None
        raise
