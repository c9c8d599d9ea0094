"""What the four tasks share: a scorer, a token budget and a profile."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any, ClassVar, TypedDict, TypeVar

from nsp_el.errors import InputError
from nsp_el.presets import find_preset
from nsp_el.scoring.checkpoint import fitted_model
from nsp_el.scoring.reading import Ids, Reading, pair, share_budget
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.model import task_scorer
from nsp_el.tasks.profile import EVIDENCE, LEAST_TOKENS, TaskProfile, profile_output
from nsp_el.tasks.results import Trial
from nsp_el.tasks.templates import ORDERS, check_choice, check_template, fill

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHARACTERS_PER_TOKEN = 16  # an upper bound, so that a long text is not tokenised whole
_READINGS_AT_ONCE = {"cpu": 64, "mps": 256, "cuda": 2048}


class TaskOptions(TypedDict, total=False):
    scorer: Scorer | None
    model: str | Path | None
    device: str
    preset: str
    profile: str | Path | None
    max_tokens: int | None
    template: str | None
    order: str | None


class Task:
    """The options that `Classifier`, `Matcher`, `ClozeSolver` and `CorefResolver` all take.

    Args:
        scorer: A loaded `Scorer` to share, in place of `model` and `device`.
        model: A Hugging Face name or a folder. The default is google-bert/bert-base-chinese.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        preset: "default", "fast" or "paper". For these tasks "thorough" is the same as "default".
        profile: A folder that `save` wrote. Its settings hold, and a different one given here is refused.
        max_tokens: The most tokens in a pair: 256, or 128 under "fast".
        template: The prompt, with the task's slots in braces. The default suits the model's language.
        order: Which segment comes first: one of the task's `orders`.
    """

    name: ClassVar[str]
    orders: ClassVar[tuple[str, ...]] = ORDERS
    _slots: ClassVar[tuple[str, ...]] = ("text",)
    _optional_slots: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        *,
        scorer: Scorer | None = None,
        model: str | Path | None = None,
        device: str = "auto",
        preset: str = "default",
        profile: str | Path | None = None,
        max_tokens: int | None = None,
        template: str | None = None,
        order: str | None = None,
    ) -> None:
        self._preset = find_preset(preset)
        self._check_wording(template, order)
        if scorer is not None and model is not None:
            raise InputError("Give a scorer or a model, not both.")
        if max_tokens is not None and max_tokens < LEAST_TOKENS:
            raise InputError(f"--max-tokens must be at least {LEAST_TOKENS}, not {max_tokens}.")
        saved = None if profile is None else TaskProfile.load(profile, self.name)
        self.preset = preset
        if saved and not model and (not scorer or scorer.checkpoint.links_only):
            model = fitted_model(saved.model, saved.fingerprint)
        self.scorer = task_scorer(scorer, model, preset, device)
        if saved:
            saved.check(self.scorer.checkpoint, self._preset)
        self._saved = saved.settings if saved else {}
        self._evidence: int = self._saved.get("evidence", EVIDENCE)
        wanted = self._setting("max_tokens", max_tokens, 128 if self._preset.frugal else 256)
        self.max_tokens: int = min(wanted, self.scorer.max_tokens)
        self._chinese = self.scorer.knows_chinese
        usual_template, usual_order = self._usual_wording()
        self.template: str = self._setting("template", template, usual_template)
        self.order: str = self._setting("order", order, usual_order)
        if saved:
            self._check_wording(self.template, self.order)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Keep the settings, and whatever was fitted, for `profile=folder`.

        Args:
            folder: Made if it is missing. Other tasks' profiles and the linker's may share it.
            overwrite: Replace this task's profile if the folder has one.
        """
        checkpoint = self.scorer.checkpoint
        profile = TaskProfile(checkpoint.name, checkpoint.fingerprint, self._preset, self.settings())
        profile.save(profile_output(folder, self.name, overwrite=overwrite))

    def settings(self) -> dict[str, Any]:
        """What `save` keeps."""
        wording = {"template": self.template, "order": self.order}
        return {**wording, "max_tokens": self.max_tokens, "evidence": self._evidence}

    def _usual_wording(self) -> tuple[str, str]:
        """The template and the order when the caller names none."""
        return "{text}", self.orders[0]

    def _check_wording(self, template: str | None, order: str | None) -> None:
        if template is not None:
            check_template(template, self._slots, self._optional_slots)
        if order is not None:
            check_choice(order, self.orders, "order")

    def _choose_wording(
        self,
        templates: Sequence[str],
        orders: Sequence[str],
        answer: Callable[[], list[Any]],
        gold: Sequence[Any],
    ) -> list[Trial]:
        """Call `answer` with each template in each order, and keep the best. The earlier one wins a tie."""
        if not gold:
            raise InputError("The dev set is empty.")
        wordings = list(product(templates or [self.template], orders or [self.order]))
        for wording in wordings:
            self._check_wording(*wording)
        trials = []
        for wording in wordings:
            self.template, self.order = wording
            right = sum(found == wanted for found, wanted in zip(answer(), gold, strict=True))
            trials.append(Trial(*wording, right / len(gold)))
        trials.sort(key=lambda trial: -trial.accuracy)
        self.template, self.order = trials[0].template, trials[0].order
        return trials

    def _frame(self, **values: str) -> tuple[list[int], list[int]]:
        """The template's tokens before and after {text}. They are never cut."""
        before, after = (self._encode(fill(part, **values)) for part in self.template.split("{text}"))
        if len(before) + len(after) > self.max_tokens // 2:
            raise InputError(f"The template takes over half of {self.max_tokens} tokens. Raise --max-tokens.")
        return before, after

    def _setting(self, name: str, given: Any, default: Any) -> Any:
        """The profile's value, which what it fitted depends on; else the caller's; else the default."""
        if name not in self._saved:
            return default if given is None else given
        if given is not None and given != self._saved[name]:
            raise InputError(
                f"The profile was fitted with {name} {self._saved[name]!r:.80}, not {given!r:.80}. "
                "Leave that option out, or fit again."
            )
        return self._saved[name]

    def _encode(self, text: str, *, keep_end: bool = False) -> list[int]:
        """At most `max_tokens` tokens, from the text's start or its end."""
        if not isinstance(text, str):
            raise InputError(f"Expected a text, found {text!r:.60}.")
        tokenizer, reach = self.scorer.tokenizer, self.max_tokens * _CHARACTERS_PER_TOKEN
        text = text.strip()[-reach:] if keep_end else text.strip()[:reach]
        ids = tokenizer.encode(text if self._preset.recipe else tokenizer.tidy(text))
        return ids[-self.max_tokens :] if keep_end else ids[: self.max_tokens]

    def _word(self, text: str) -> list[int]:
        """An option or a noun: at least one token, and short enough to leave room for its context."""
        return self._encode(text)[: self.max_tokens // 4] or [self.scorer.tokenizer.unknown]

    def _shorten(self, first: Ids, second: Ids, taken: int = 3) -> tuple[Ids, Ids]:
        """The start of each, when `taken` tokens are needed for the rest."""
        kept_first, kept_second = share_budget(len(first), len(second), self.max_tokens - taken)
        return first[:kept_first], second[:kept_second]

    def _pair(self, prompt: Ids, text: Ids) -> Reading:
        segments = self._shorten(prompt, text)
        return pair(self.scorer.tokenizer, *(segments if self.order == "prefix" else segments[::-1]))

    def _window(self, before: Ids, after: Ids, taken: int) -> tuple[list[int], list[int]]:
        """The context nearest to a place in the text, when `taken` tokens are needed for the rest."""
        left, right = share_budget(len(before), len(after), max(0, self.max_tokens - taken))
        return list(before[len(before) - left :]), list(after[:right])

    def _in_chunks(
        self, work: Callable[[Sequence[Item]], Iterable[Result]], items: Iterable[Item], readings_each: int
    ) -> Iterator[Result]:
        """Lazily, in order, with enough items at a time to fill the device's batches."""
        size = max(1, _READINGS_AT_ONCE[self.scorer.device.partition(":")[0]] // readings_each)
        waiting = iter(items)
        while chunk := list(islice(waiting, size)):
            yield from work(chunk)
