"""What a task learnt from a dev set, as one JSON file in a profile folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.envelope import check_model, envelope_bytes, read_envelope, version_of
from nsp_el.files.outputs import OutputFile, output_in
from nsp_el.presets import Preset, find_preset
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.tasks.prototypes import Prototypes

_VERSION = 3
LEAST_TOKENS = 16
EVIDENCE = 2  # raise it, and the version, when scores change: thresholds hold only on their own scale


@dataclass(frozen=True, slots=True)
class TaskProfile:
    model: str
    fingerprint: str
    preset: Preset
    settings: Mapping[str, Any]

    @classmethod
    def load(cls, folder: str | Path, task: str) -> "TaskProfile":
        def parse(saved: Mapping[str, Any]) -> "TaskProfile":
            settings = _checked(_migrated(saved["settings"], version_of(saved)))
            return cls(saved["model"], saved["fingerprint"], find_preset(saved["preset"]), settings)

        remedy = f"Write it with `nsp-el {task} --dev FILE --save {folder}`."
        return read_envelope(Path(folder) / f"{task}.json", parse, newest=_VERSION, remedy=remedy)

    def save(self, output: OutputFile) -> None:
        body = {"preset": self.preset.name, "settings": self.settings}
        with output.open() as file:
            file.write(envelope_bytes(body, version=_VERSION, model=self.model, fingerprint=self.fingerprint))

    def check(self, checkpoint: Checkpoint, preset: Preset) -> None:
        """Thresholds and means are on the scale of one model's scores, read in one way."""
        check_model(self.model, self.fingerprint, checkpoint.name, checkpoint.fingerprint)
        if (preset.recipe, preset.frugal) != (self.preset.recipe, self.preset.frugal):
            raise InputError(
                f"The profile was fitted with --preset {self.preset.name}. Pass that, or fit again."
            )


def profile_output(folder: str | Path, task: str, *, overwrite: bool) -> OutputFile:
    return output_in(folder, f"{task}.json", overwrite)


def _migrated(settings: Mapping[str, Any], version: int) -> dict[str, Any]:
    """The settings of any format as today's. Thresholds keep the scale that they were fitted on."""
    implied: dict[str, Any] = {"evidence": 1} if version < 3 else {}
    # A bias corrects one survey's scores: the margin survey's, unless the profile names another.
    if _numbers(settings.get("bias")) and any(settings["bias"]):
        implied["survey"] = "margin"
    return {**implied, **settings}


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    """People edit profiles, and a wrong value should be named before it reaches the model."""
    for name, value in settings.items():
        if name in _IS_VALID and not _IS_VALID[name](value):
            raise ValueError(f"its {name} is {value!r:.60}")
    for name in settings.keys() & {"max_tokens", "evidence"}:
        settings[name] = int(settings[name])
    if "bias" in settings and len(settings["bias"]) != len(settings["labels"]):
        raise ValueError("it does not have one bias for each label")
    if "prototypes" in settings:
        settings["prototypes"] = Prototypes.from_dict(settings["prototypes"], len(settings["labels"]))
    return settings


def _numbers(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, int | float) for value in values)


def _labels(labels: Any) -> bool:
    """Names, or for a classifier [name, description]s."""
    return isinstance(labels, list) and all(
        isinstance(label, str) or [type(part) for part in label] == [str, str] for label in labels
    )


_IS_VALID: dict[str, Callable[[Any], bool]] = {
    "template": lambda value: isinstance(value, str),
    "order": lambda value: isinstance(value, str),
    "max_tokens": lambda value: _numbers([value]) and value >= LEAST_TOKENS,
    "evidence": lambda value: value in range(1, EVIDENCE + 1),
    "survey": lambda value: value in ("margin", "slot"),
    "labels": _labels,
    "bias": _numbers,
    "thresholds": lambda value: value is None or _numbers(value),
    "proportions": lambda value: value is None or _numbers(value),
}
