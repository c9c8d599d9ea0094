"""DuEL 2.0: its submission format, Baidu's score, and the NSP-BERT paper's table."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nsp_el.errors import InputError
from nsp_el.files.fields import as_text, objects_at, require_keys
from nsp_el.files.labelled import GoldMention, LabelledText, duel_answer, read_labelled
from nsp_el.files.records import read_records
from nsp_el.records.results import LinkedText

if TYPE_CHECKING:
    from nsp_el.linking.linker import Linker

_Answer = tuple[tuple[str, ...], str]  # a mention's text_id, text, words and offset, and its kb_id

# The paper's two ways of asking, and the name of each one's prompt.
STAGES = {"one_stage": "one-stage", "two_stage": "paper"}


def to_submission(result: LinkedText) -> dict[str, Any]:
    """The official checker wants every value as a string."""
    return {
        "text_id": str(result.extra["text_id"]),
        "text": result.text,
        "mention_data": [
            {
                "kb_id": f"NIL_{mention.type}" if mention.entity_id is None else mention.entity_id,
                "mention": mention.text,
                "offset": str(mention.start),
            }
            for mention in result.mentions
        ],
    }


@dataclass(frozen=True, slots=True)
class DuelScore:
    precision: float
    recall: float
    f1: float
    right: int
    predicted: int
    gold: int


def score_files(gold: str | Path, predicted: str | Path, *, encoding: str = "utf-8") -> DuelScore:
    """Micro precision, recall and F1 by the rule of Baidu's evaluation script for DuEL 2.0.

    It scores NILs, and passes over a predicted text whose `text_id` the gold file lacks.
    """
    open_answers: dict[tuple[str, ...], str] = {}
    text_ids, gold_count = set(), 0
    for text_id, answers in _answers(gold, encoding, is_gold=True):
        text_ids.add(text_id)
        open_answers.update(answers)
        gold_count += len(answers)
    right = count = 0
    for text_id, answers in _answers(predicted, encoding, is_gold=False):
        for key, answer in answers if text_id in text_ids else ():
            count += 1
            # Only the first prediction for a mention can be right.
            if (wanted := open_answers.pop(key, None)) is not None:
                right += answer == wanted if answer.isdigit() else answer in wanted.split("|")
    precision, recall = right / max(count, 1), right / max(gold_count, 1)
    return DuelScore(precision, recall, 2 * right / max(count + gold_count, 1), right, count, gold_count)


def _answers(path: str | Path, encoding: str, *, is_gold: bool) -> Iterator[tuple[str, list[_Answer]]]:
    """Each text's id and answers. A wrong span or an empty `kb_id` is no error, but a false positive."""
    for place, record in read_records(path, encoding=encoding):
        require_keys(record, ("text_id", "text", "mention_data"), place)
        text, answers = [as_text(record[key], key, place) for key in ("text_id", "text")], []
        for mention in objects_at(record, "mention_data", place):
            if is_gold or "kb_id" not in mention:
                duel_answer(mention, place)  # which explains a file with no labels
            require_keys(mention, ("mention", "offset"), place)
            span = [as_text(mention[key], key, place) for key in ("mention", "offset")]
            answers.append(((*text, *span), str(mention["kb_id"])))
        yield text[0], answers


def sample_labelled(
    path: str | Path, *, limit: int | None = None, seed: int = 0, encoding: str = "utf-8"
) -> list[LabelledText]:
    texts = [text for text in read_labelled(path, encoding=encoding) if text.mentions]
    if not texts:
        raise InputError(f"{path} has no labelled mentions.")
    return random.Random(seed).sample(texts, limit) if limit and limit < len(texts) else texts


def paper_table(
    texts: Sequence[LabelledText], linker_for: Callable[[str], "Linker"], *, progress: bool = False
) -> dict[str, dict[str, Any]]:
    """Accuracy by task and stage, or None where `n` is 0. `linker_for` gives the linker for a prompt's name.

    As in the paper, the gold label chooses the task: a linked mention is ranked, and a typed NIL is typed.
    """
    from tqdm import tqdm

    tasks = {
        "linking": (_only(texts, lambda gold: gold.entity_id is not None), _ranked_right),
        "typing": (_only(texts, lambda gold: gold.entity_id is None and bool(gold.types)), _typed_right),
    }
    table: dict[str, dict[str, Any]] = {
        task: {"n": sum(len(text.mentions) for text in chosen)} for task, (chosen, _) in tasks.items()
    }
    for stage, prompt in STAGES.items():
        linker = linker_for(prompt)
        for task, (chosen, judge) in tasks.items():
            n, label = table[task]["n"], f"{task}, {stage.replace('_', '-')}"
            verdicts = tqdm(judge(linker, chosen), desc=label, total=n, disable=None if progress else True)
            table[task][stage] = sum(verdicts) / n if n else None
    return table


def _only(texts: Iterable[LabelledText], keep: Callable[[GoldMention], bool]) -> list[LabelledText]:
    kept = (LabelledText(text.text, tuple(filter(keep, text.mentions))) for text in texts)
    return [text for text in kept if text.mentions]


def _ranked_right(linker: "Linker", texts: Sequence[LabelledText]) -> Iterator[bool]:
    for text, result in zip(texts, linker.link_many(text.document() for text in texts), strict=True):
        best = {(m.start, m.end): m.candidates[0].entity_id for m in result.mentions if m.candidates}
        yield from (best.get((gold.start, gold.end)) == gold.entity_id for gold in text.mentions)


def _typed_right(linker: "Linker", texts: Sequence[LabelledText]) -> Iterator[bool]:
    for text, types in zip(texts, linker.type_mentions(text.document() for text in texts), strict=True):
        yield from (kind in gold.types for kind, gold in zip(types, text.mentions, strict=True))
