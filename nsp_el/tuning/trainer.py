"""The training loop: seeded, resumable, and keeping the best dev epoch."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nsp_el.cache import digest
from nsp_el.errors import InputError, ModelError
from nsp_el.scoring.scorer import Scorer
from nsp_el.tuning.batches import Group, plan_epoch
from nsp_el.tuning.folder import RunFolder
from nsp_el.tuning.learner import Learner
from nsp_el.tuning.settings import TuningSettings

_CENTRING_GROUPS = 32


@dataclass(frozen=True, slots=True)
class TuningReport:
    """What a run of tuning did.

    Attributes:
        train_examples: Texts or mentions that it learnt from.
        dev_examples: Those that chose the epoch.
        dev_accuracy: Before tuning, and then after each epoch.
        best_epoch: The one that was kept, counted from 1.
        resumed: Whether it went on from an unfinished run.
    """

    train_examples: int
    dev_examples: int
    dev_accuracy: tuple[float, ...]
    best_epoch: int
    resumed: bool


def train(
    scorer: Scorer,
    groups: Sequence[Group],
    dev: Sequence[Group] | None,
    output: str | Path,
    *,
    task: Mapping[str, Any],
    settings: TuningSettings,
    overwrite: bool,
    complete: Callable[[Path], None] | None = None,
) -> TuningReport:
    """Tune a copy of the scorer's model into `output`. With no `dev`, a fifth of `groups` is held out.

    `complete` gets the folder of the tuned model before it is published.
    """
    if dev is None:
        shuffled = random.Random(settings.seed).sample(list(groups), len(groups))
        dev, groups = shuffled[: len(groups) // 5], shuffled[len(groups) // 5 :]
    if not groups or not dev:
        raise InputError(
            f"Tuning has {len(groups)} training and {len(dev)} dev examples, and needs some of each. "
            "Give at least five examples, or a --dev file."
        )
    folder = RunFolder(Path(output), scorer.checkpoint, overwrite=overwrite)
    learner = Learner(scorer.checkpoint, scorer.device, settings)
    data = (repr([(r.ids, r.segments) for r in readings]) + str(gold) for readings, gold in [*groups, *dev])
    key = digest(scorer.checkpoint.fingerprint, repr(replace(settings, save_every=0)), *map(digest, data))
    with folder.locked():
        run = _Run(learner, folder, key, settings)
        run.finish(groups, dev)
        learner.trained.load_state_dict(run.best_weights)
        accuracies = tuple(accuracy for accuracy, _ in run.history)
        report = TuningReport(len(groups), len(dev), accuracies, run.best_epoch, run.resumed)
        details = {"base": scorer.checkpoint.name, "settings": asdict(settings), **asdict(report)}
        folder.publish(learner.bert, task, details, complete)
    return report


class _Run:
    """`history` has the dev accuracy and loss of each finished epoch; `done` counts the next one's steps."""

    def __init__(self, learner: Learner, folder: RunFolder, key: str, settings: TuningSettings) -> None:
        self._learner, self._folder, self._key, self._settings = learner, folder, key, settings
        state = folder.load_state(key) or {}
        self.resumed = bool(state)
        self.history: list[tuple[float, float]] = state.get("history", [])
        self.best_weights: dict[str, Any] = state.get("best_weights", {})
        self._done: int = state.get("done", 0)
        if state:
            learner.trained.load_state_dict(state["weights"])
            learner.optimiser.load_state_dict(state["optimiser"])
        self._saved_at = time.monotonic()

    @property
    def best_epoch(self) -> int:
        """A small dev set gives many ties in accuracy, so the loss breaks them."""
        return max(range(1, len(self.history)), key=lambda n: (self.history[n][0], -self.history[n][1]))

    def finish(self, groups: Sequence[Group], dev: Sequence[Group]) -> None:
        if not self.history:
            self.history = [self._learner.evaluate(dev)]
            if not self._settings.uses_softmax:  # which no shift changes
                first = chain.from_iterable(plan_epoch(groups, self._settings, 1))
                self._learner.centre(list(islice(first, _CENTRING_GROUPS)))
        for epoch in range(len(self.history), self._settings.epochs + 1):
            self._train_epoch(plan_epoch(groups, self._settings, epoch), epoch)
            self.history.append(self._learner.evaluate(dev))
            self._done = 0
            if self.best_epoch == epoch:
                weights = self._learner.trained.state_dict()
                self.best_weights = {name: value.clone() for name, value in weights.items()}
            self._save_if_due()

    def _train_epoch(self, batches: list[list[Group]], epoch: int) -> None:
        name = f"epoch {epoch}/{self._settings.epochs}, dev {self.history[-1][0]:.1%}"
        remaining = batches[self._done :]
        for batch in tqdm(remaining, name, len(batches), initial=self._done, leave=False, disable=None):
            seed = random.Random(f"{self._settings.seed} {epoch} {self._done}").getrandbits(32)
            if not self._learner.step(batch, seed) < float("inf"):
                raise ModelError("Tuning diverged. Lower --learning-rate, and pass --overwrite.")
            self._done += 1
            self._save_if_due()

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= self._settings.save_every:
            self._folder.save_state(
                {
                    "key": self._key,
                    "history": self.history,
                    "done": self._done,
                    "best_weights": self.best_weights,
                    "weights": self._learner.trained.state_dict(),
                    "optimiser": self._learner.optimiser.state_dict(),
                }
            )
            self._saved_at = time.monotonic()
