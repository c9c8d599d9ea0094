"""What a task learnt from a dev set, as one JSON file in a profile folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.envelope import check_model, read_envelope, write_envelope
from nsp_el.presets import Preset, find_preset
from nsp_el.scoring.checkpoint import Checkpoint
from nsp_el.tasks.prototypes import Prototypes

_VERSION = 3


@dataclass(frozen=True, slots=True)
class TaskProfile:
    model: str
    fingerprint: str
    preset: Preset
    settings: Mapping[str, Any]

    @classmethod
    def load(cls, folder: str | Path, task: str) -> "TaskProfile":
        def parse(saved: Mapping[str, Any]) -> "TaskProfile":
            # Thresholds are on the scale of the evidence that they were fitted with.
            settings = {"evidence": 1, **saved["settings"]}
            if "prototypes" in settings:
                settings["prototypes"] = Prototypes.from_dict(settings["prototypes"], len(settings["labels"]))
            return cls(saved["model"], saved["fingerprint"], find_preset(saved["preset"]), settings)

        remedy = f"Write it with `nsp-el {task} --dev FILE --save {folder}`."
        return read_envelope(Path(folder) / f"{task}.json", parse, newest=_VERSION, remedy=remedy)

    def save(self, folder: str | Path, task: str) -> None:
        write_envelope(
            Path(folder) / f"{task}.json",
            {"preset": self.preset.name, "settings": self.settings},
            version=_VERSION,
            model=self.model,
            fingerprint=self.fingerprint,
        )

    def check(self, checkpoint: Checkpoint, preset: Preset) -> None:
        """Thresholds and means are on the scale of one model's scores, read in one way."""
        check_model(self.model, self.fingerprint, checkpoint.name, checkpoint.fingerprint)
        if (preset.recipe, preset.frugal) != (self.preset.recipe, self.preset.frugal):
            raise InputError(
                f"The profile was fitted with --preset {self.preset.name}. Pass that, or fit again."
            )
