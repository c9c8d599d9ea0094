"""What each preset reads, and how it weighs the evidence."""

from dataclasses import dataclass

from nsp_el.linking.decision import Weights
from nsp_el.prompts.phrasing import Budget


@dataclass(frozen=True, slots=True)
class Preset:
    """A `thorough` preset reads each description alone as well, and always runs the masked pass in full."""

    budget: Budget
    thorough: bool
    weights: Weights


# No set that the other weights were fitted on has these signals, so theirs are set by reasoning.
_RANKING = {"popularity": 0.7, "spelling": 8.0, "named": 1.5, "blank": 1.0, "prior": 1.0, "usage": 8.0}
_LINKING = {"spelling": 8.0, "named": 1.0, "blank": 1.5, "link_prior": 1.0, "link_usage": 4.0}

# The others are from benchmarks/ablation.py. Each bias is 0.2 higher, as its sets have unusually many NILs.
PRESETS = {
    "default": Preset(
        Budget(side=24, description=32),
        thorough=True,
        weights=Weights(
            ranking={
                "margin": 1.43,
                "ordinary": -1.11,
                "types": 1.16,
                "overlap": 1.64,
                "vector": 1.72,
                "masked": 5.72,
                "masked_lm": 0.34,
                **_RANKING,
            },
            linking={"margin": 0.82, "types": 0.85, "vector": 4.55, "masked_lm": 0.24, **_LINKING},
            bias=0.29,
        ),
    ),
    "fast": Preset(
        Budget(side=14, description=16),
        thorough=False,
        weights=Weights(
            ranking={
                "margin": 1.55,
                "ordinary": -1.25,
                "types": 1.16,
                "overlap": 2.0,
                "vector": 2.29,
                "masked": 6.3,
                **_RANKING,
            },
            linking={"margin": 0.66, "types": 0.94, "vector": 3.75, **_LINKING},
            bias=0.27,
        ),
    ),
}
