"""Which model a linker runs, and with which heads."""

import logging
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file, save

from nsp_el.cache import build_once, digest
from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.entity_types.examples import source
from nsp_el.entity_types.learning import learn_types_and_centres
from nsp_el.linking.profile import Profile
from nsp_el.presets import Preset
from nsp_el.scoring.checkpoint import fitted_model
from nsp_el.scoring.heads import Heads, base_heads
from nsp_el.scoring.scorer import Scorer

_LEARNING_VERSION = "5"  # raise it when `learn_types_and_centres` gives something different

logger = logging.getLogger(__name__)


def linking_model(preset: Preset, profile: Profile) -> str:
    """The model to run when the caller names none."""
    return fitted_model(profile.model, profile.fingerprint) or (BASE_MODEL if preset.recipe else READER)


def heads_for(scorer: Scorer, preset: Preset, height: float | None) -> Heads:
    """The model's heads for the preset, or for the layer at the `height` that a profile was fitted on."""
    by_preset = scorer.heads or borrowed_heads(scorer)
    heads = by_preset.get(preset.name, by_preset["default"])
    if height and (layer := scorer.layer_at(height)) != heads.layer:
        nearest = min(by_preset.values(), key=lambda one: abs(one.layer - layer))
        heads = nearest if nearest.layer == layer else replace(nearest, layer=layer, arrays={})
    if scorer.knows_chinese and not heads.part("names"):
        logger.warning(
            "%s has no head for finding names, so rules find them, and miss many. "
            "Give it one with `nsp-el heads %s --output FOLDER`.",
            *[scorer.checkpoint.name] * 2,
        )
    return heads if heads.arrays else replace(heads, arrays=load_file(_learnt(scorer, heads.layer)))


def borrowed_heads(scorer: Scorer) -> dict[str, Heads]:
    """For a bare BERT: bert-base-chinese's weights, its layers in proportion, and no arrays."""
    heads, layers = base_heads()
    return {
        preset: replace(one, layer=scorer.layer_at(one.layer / layers), arrays={})
        for preset, one in heads.items()
    }


def _learnt(scorer: Scorer, layer: int) -> Path:
    """A bare BERT cannot link without types and centres, so they are learnt once and cached."""

    def build(path: Path) -> None:
        path.write_bytes(save(learn_types_and_centres(scorer, layer)))

    examples = source("mentions"), source("descriptions")
    key = digest(scorer.checkpoint.fingerprint, scorer.precision, _LEARNING_VERSION, str(layer), *examples)
    return build_once(f"types-{key}.safetensors", build)
