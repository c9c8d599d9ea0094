"""Which model a task runs."""

import logging
from functools import lru_cache
from pathlib import Path

from nsp_el.defaults import BASE_MODEL
from nsp_el.errors import ModelError
from nsp_el.scoring.scorer import Scorer

logger = logging.getLogger(__name__)


def task_scorer(shared: Scorer | None, model: str | Path | None, preset: str, device: str) -> Scorer:
    """The reader's next-sentence head has been taught to link, and would answer a task at random."""
    if shared:
        return (
            _stand_in(model or BASE_MODEL, shared.device, shared.precision)
            if shared.checkpoint.links_only
            else shared
        )
    scorer = Scorer.for_preset(preset, model, device=device)
    if scorer.checkpoint.links_only:
        raise ModelError(f"{model} can only link. Leave out --model, or choose a BERT such as {BASE_MODEL}.")
    return scorer


@lru_cache(maxsize=1)
def _stand_in(model: str | Path, device: str, precision: str) -> Scorer:
    """Loaded once, since a server makes a classifier for every batch of requests."""
    logger.warning("The linker's model can only link, so %s is loaded for other tasks.", model)
    return Scorer(model, device=device, precision="fp32" if precision == "fp32" else "auto")
