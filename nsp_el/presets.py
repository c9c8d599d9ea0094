"""The presets, as data: how much the model reads, and in what precision."""

import math
import sys
from dataclasses import dataclass

from nsp_el.errors import InputError


@dataclass(frozen=True, slots=True)
class Preset:
    """`recipe`: the paper's method in fp32, with nothing added. `frugal`: trade some accuracy for speed.

    The next-sentence head is asked about a mention unless its first answer has a probability of `settled`,
    and about one name at most `asks` times in a window. It reads `side` tokens on each side of the mention,
    and `description` tokens of each of the best `rivals` candidates that has a share of `least`.
    """

    name: str
    side: int
    description: int
    settled: float = math.inf
    asks: int = sys.maxsize
    rivals: int = sys.maxsize
    least: float = 0.0
    recipe: bool = False
    frugal: bool = False


PRESETS = {
    preset.name: preset
    for preset in (
        Preset("default", side=24, description=32, settled=0.72, asks=2, rivals=8, least=0.06),
        Preset("fast", side=14, description=16, settled=0.5, asks=1, rivals=4, least=0.06, frugal=True),
        Preset("thorough", side=24, description=32),
        Preset("paper", side=40, description=128, recipe=True),
    )
}


def find_preset(name: str) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"Unknown preset {name!r}. Use one of: {', '.join(PRESETS)}.")
    return PRESETS[name]
