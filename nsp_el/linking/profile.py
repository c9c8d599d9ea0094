"""What `fit` learnt, as a folder: profile.json, and a safetensors file of arrays."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from nsp_el.cache import digest
from nsp_el.detection.weights import DetectionWeights
from nsp_el.entity_types.head import TypedVectors, TypeHead
from nsp_el.files.envelope import envelope_bytes, read_envelope
from nsp_el.files.outputs import OutputFile, copy_permissions, output_in, replacing
from nsp_el.kb.identity import read_identities
from nsp_el.linking.profile_migration import migrated
from nsp_el.names.lessons import Lessons
from nsp_el.ranking.precedents import Counts, Precedents
from nsp_el.ranking.weights import Weights

FORMAT_VERSION = 3
INDEX = "profile.json"


@dataclass(frozen=True)
class Profile:
    """A part that was not fitted is empty, and the built-in one is used.

    `weights` has the stages "first" and "second". With `reranks_all` they hold only if every mention is
    re-ranked. `height` is that of the layer which the vectors and weights were learnt on, if any were.
    `typed` is what the head of `types` was fitted on. `folder` is where the profile was loaded from.
    """

    model: str = ""
    fingerprint: str = ""
    height: float | None = None
    weights: Mapping[str, Weights] = field(default_factory=dict)
    precedents: Precedents = field(default_factory=Precedents)
    detection: DetectionWeights | None = None
    types: TypeHead | None = None
    names: Lessons = field(default_factory=Lessons)
    typed: TypedVectors | None = None
    reranks_all: bool = False
    folder: Path | None = field(default=None, compare=False)

    @classmethod
    def load(cls, folder: str | Path, *, frugal: bool = False) -> "Profile":
        """`frugal` is the preset's, which an earlier format needs."""
        return read_envelope(
            Path(folder) / INDEX,
            lambda saved: cls._from_saved(migrated(saved, frugal=frugal), Path(folder)),
            newest=FORMAT_VERSION,
            remedy=f"Write it with `nsp-el fit --output {folder} --overwrite`.",
        )

    @classmethod
    def _from_saved(cls, saved: Mapping[str, Any], folder: Path) -> "Profile":
        try:
            arrays = load((folder / saved["arrays"]).read_bytes())
        except SafetensorError as error:
            raise ValueError(error) from error
        usages: dict[str, Any] = defaultdict(float)
        for key, vector in zip(saved["usages"], arrays["usages"].astype(np.float32), strict=True):
            usages[key] += vector
        counts = _counts(saved["priors"]), _counts(saved["rejected"])
        return cls(
            saved["model"],
            saved["fingerprint"],
            saved["height"] and float(saved["height"]),
            {stage: Weights.from_dict(weights) for stage, weights in saved["weights"].items()},
            Precedents(*counts, dict(usages), dict(saved["places"]), read_identities(saved["entities"])),
            saved["detection"] and DetectionWeights.from_dict(saved["detection"]),
            saved["types"] and TypeHead.from_arrays(saved["types"], arrays, "head"),
            Lessons.from_dict(saved["names"]) if saved["names"] else Lessons(),
            TypedVectors(arrays["typed"], saved["typed_labels"]) if saved["typed_labels"] else None,
            bool(saved["reranks_all"]),
            folder.resolve(),
        )

    def weights_over(self, first: Weights, second: Weights) -> tuple[Weights, Weights]:
        """Its weights for each stage, with the built-in ones for whatever signals it never saw."""
        return self.weights.get("first", first).over(first), self.weights.get("second", second).over(second)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        with (index := output_in(folder, INDEX, overwrite)).locked():
            self.save_locked(index)

    def save_locked(self, index: OutputFile) -> None:
        """The arrays' file is named by its content and the index goes last, so a kill spoils nothing."""
        folder, learnt = Path(index.path).parent, self.precedents
        tensors: dict[str, Any] = {"usages": np.array(list(learnt.usages.values()), np.float16)}
        tensors |= self.types.to_arrays("head") if self.types else {}
        tensors |= {"typed": self.typed.vectors} if self.typed else {}
        arrays = save(tensors)
        name = f"arrays-{digest(arrays)}.safetensors"
        with replacing(folder / name) as file:
            file.write(arrays)
        copy_permissions(folder / name, folder / INDEX)
        body = {
            "height": self.height,
            "weights": {stage: asdict(weights) for stage, weights in self.weights.items()},
            "reranks_all": self.reranks_all,
            "arrays": name,
            "types": self.types and self.types.types,
            "typed_labels": list(self.typed.labels) if self.typed else [],
            "usages": list(learnt.usages),
            "priors": learnt.priors,
            "rejected": learnt.rejected,
            "places": learnt.places,
            "entities": {id: list(identity) for id, identity in learnt.entities.items()},
            "detection": self.detection and self.detection.to_dict(),
            "names": self.names.to_dict() if self.names else None,
        }
        with index.open_locked() as file:
            file.write(
                envelope_bytes(body, version=FORMAT_VERSION, model=self.model, fingerprint=self.fingerprint)
            )
        for old in folder.glob(f"arrays-{'?' * 16}.safetensors"):
            if old.name != name:
                old.unlink()


def _counts(saved: Mapping[str, Mapping[str, Any]]) -> Counts:
    return {name: {id: int(count) for id, count in seen.items()} for name, seen in saved.items()}
