"""Run one task entry through the same classes that users call."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from nsp_el.evaluation.measures import task_measure
from nsp_el.evaluation.suites.entry import Entry
from nsp_el.evaluation.suites.loading import SuiteRow, load_split, sample
from nsp_el.files.outputs import OutputFile, output_in
from nsp_el.files.writing import write_records
from nsp_el.presets import find_preset
from nsp_el.scoring.scorer import Scorer
from nsp_el.tasks.base import TaskOptions
from nsp_el.tasks.classify import Classifier
from nsp_el.tasks.cloze import ClozeSolver
from nsp_el.tasks.coref import CorefResolver
from nsp_el.tasks.match import Matcher


@dataclass(frozen=True, slots=True)
class TaskData:
    """A task's sampled examples, and the dev examples that its thresholds come from."""

    entry: Entry
    examples: list[SuiteRow]
    dev: list[SuiteRow]

    @classmethod
    def load(
        cls, entry: Entry, data: str | Path, split: str, *, limit: int | None = None, seed: int = 0
    ) -> "TaskData":
        dev = load_split(entry, data, "thresholds") if entry.kind in ("match", "coref") else []
        labelled = [example for example in dev if example.gold is not None]
        return cls(entry, sample(load_split(entry, data, split), limit, seed), labelled)


def run_task(
    task: TaskData, scorer: Scorer, preset: str, *, predictions: OutputFile | None = None
) -> dict[str, Any]:
    """`n` counts the labelled rows, which alone are scored. Every row gets a prediction."""
    entry, examples = task.entry, task.examples
    started, tokens = time.perf_counter(), scorer.tokens_read
    answers = _answer(task, scorer, preset)
    seconds = time.perf_counter() - started
    if predictions:
        _write_submission(entry, examples, answers, predictions)
    scored = [(answer, e.gold) for answer, e in zip(answers, examples, strict=True) if e.gold is not None]
    accuracy = score = interval = None
    if scored:
        found, gold = zip(*scored, strict=True)
        accuracy = task_measure("accuracy", found, [_class_of(entry, label) for label in gold]).value
        measure = task_measure(entry.metric, found, gold)
        score, interval = measure.value, (measure.low, measure.high)
    return {
        "task": entry.name,
        "accuracy": accuracy,
        "n": len(scored),
        "unlabelled": len(examples) - len(scored),
        "metric": entry.metric,
        "score": score,
        "interval": interval,
        "published": round(entry.published / 100, 3),
        "stand_in": entry.stand_in or None,
        "model": scorer.checkpoint.name,
        "preset": preset,
        "seconds": round(seconds, 2),
        "tokens": round(scorer.tokens_read - tokens),
    }


def summarise(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The means over the tasks that have labels, each task counting once."""
    scored = [result for result in results if result["n"]]
    means = {key: fmean(r[key] for r in scored) if scored else None for key in ("accuracy", "score")}
    return {**means, "n": sum(result["n"] for result in results), "tasks": list(results)}


def judge_for(task: TaskData, scorer: Scorer, preset: str) -> Matcher | CorefResolver:
    """The task's judge, with thresholds from its dev examples."""
    entry, options = task.entry, _options(task.entry, scorer, preset)
    dev = [(example.sample, _class_of(entry, example.gold or "")) for example in task.dev]
    # A small dev set may lack one of STS-B's six classes.
    labels = [
        label for label in entry.labels if entry.metric != "pearson" or any(label == gold for _, gold in dev)
    ]
    judge: Matcher | CorefResolver = (
        Matcher(labels, relation=entry.relation, **options)
        if entry.kind == "match"
        else CorefResolver(labels, **options)
    )
    judge.fit(dev)
    return judge


def _answer(task: TaskData, scorer: Scorer, preset: str) -> list[str]:
    entry = task.entry
    samples: Iterable[Any] = tqdm([e.sample for e in task.examples], entry.name, leave=False, disable=None)
    options = _options(entry, scorer, preset)
    if entry.kind == "cloze":
        return [str(choice.index) for choice in ClozeSolver(**options).solve_many(samples)]
    if entry.kind == "classify":
        classifier = Classifier(list(entry.labels.values()), **options)
        labels = list(entry.labels)
        choices = classifier.classify_many(samples, calibrate=not find_preset(preset).recipe)
        return [labels[choice.index] for choice in choices]
    judge = judge_for(task, scorer, preset)
    return [verdict.label for verdict in judge.contrast.by_thresholds(judge.scores(samples))]


def _options(entry: Entry, scorer: Scorer, preset: str) -> TaskOptions:
    return {"scorer": scorer, "preset": preset, "template": entry.template, "order": entry.order}


def _class_of(entry: Entry, gold: str) -> str:
    """STS-B's similarities become six ordered classes."""
    return str(int(float(gold) + 0.5)) if entry.metric == "pearson" else gold


def submission_output(entry: Entry, folder: Path, *, overwrite: bool) -> OutputFile:
    return output_in(folder, entry.submission or f"{entry.name}_predict.json", overwrite)


def _write_submission(
    entry: Entry, examples: Sequence[SuiteRow], answers: Sequence[str], output: OutputFile
) -> None:
    records = (
        {"id": example.id, **({"answer": int(answer)} if entry.kind == "cloze" else {"label": answer})}
        for example, answer in zip(examples, answers, strict=True)
    )
    write_records(output, records)
