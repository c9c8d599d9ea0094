"""A model's weights in a quarter of the space, in a file that needs no torch to read."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from nsp_el.errors import ModelError
from nsp_el.scoring.reading import Floats

# Not model.safetensors, which transformers would load without the scales.
EIGHT_BIT_FILE = "model-int8.safetensors"
_SCALE = ".scale"
_FEWEST_ROWS = 3  # a smaller matrix saves nothing


def eight_bit_bytes(weights: Mapping[str, Floats]) -> bytes:
    """Each row of a matrix becomes whole numbers from -127 to 127, and a scale."""
    arrays = {}
    for name, weight in weights.items():
        if weight.ndim == 2 and len(weight) >= _FEWEST_ROWS:
            arrays[name + _SCALE] = scale = np.abs(weight).max(1, keepdims=True) / 127 + np.float32(1e-12)
            weight = np.round(weight / scale).astype(np.int8)
        arrays[name] = np.ascontiguousarray(weight)
    return save(arrays)


class EightBitWeights(Mapping[str, Floats]):
    """The weights in fp32, under transformers' names. Each is read when it is asked for."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = safe_open(path, "np")
        except SafetensorError as error:
            raise ModelError(f"{path} is damaged ({error}). Install or copy it again.") from error
        self._names = list(self._file.keys())

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise KeyError(name)
        weight: Floats = self._file.get_tensor(name).astype(np.float32)
        if name + _SCALE in self._names:
            weight *= self._file.get_tensor(name + _SCALE)
        return weight

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if not name.endswith(_SCALE))

    def __len__(self) -> int:
        return sum(1 for _ in self)
