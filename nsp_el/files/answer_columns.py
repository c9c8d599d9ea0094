"""The columns that `nsp-el link` adds to a table, for all who write them or read them back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nsp_el.files.cells import header_key

NIL = "NIL"
LINK_COLUMNS = ("mention", "start", "end", "entity_id", "entity_name", "entity_type", "confidence")
RUNNERS_UP = 3
REVIEW_COLUMNS = (
    "outcome",
    *(f"runner_up_{n}_{part}" for n in range(1, RUNNERS_UP + 1) for part in ("id", "name", "score")),
)
SUGGESTED = "suggested_id"  # a copy of `entity_id`, which shows whether a person has changed that
_ALL = (*LINK_COLUMNS, *REVIEW_COLUMNS, SUGGESTED)
# A header is numbered where the input had it already, as when a table is linked twice.
_OURS = re.compile("|".join(rf"({header_key(name)})\d*" for name in _ALL))
_JOINED_BY = " | "
# An empty value at either end may have lost its space to a spreadsheet.
_BAR = re.compile(r"(?<![^ ])\|(?![^ ])")
_ESCAPED_BAR = re.compile(r"(?<![^ ])\\(\\*\|)(?![^ ])")
_BAR_TO_ESCAPE = re.compile(r"(?<![^ ])(\\*\|)(?![^ ])")


def is_answer_column(header: str) -> bool:
    return bool(_OURS.fullmatch(header_key(header)))


def answer_positions(headers: Sequence[str]) -> dict[str, int]:
    """Where the last run's columns are, by their plain names, in whatever order a person has put them."""
    copies = defaultdict(list)
    for at, key in enumerate(map(header_key, headers)):
        if (found := _OURS.fullmatch(key)) and found.lastindex:
            copies[_ALL[found.lastindex - 1]].append((int(key[found.end(found.lastindex) :] or 1), at))
    positions = {name: max(numbered)[1] for name, numbered in copies.items()}
    if all(len(copies[name]) > 1 for name in LINK_COLUMNS):
        # Only a run on names adds the review columns, so these may be an earlier run's.
        first = min(positions[name] for name in LINK_COLUMNS)
        return {name: at for name, at in positions.items() if at >= first}
    return positions


def join_values(values: Iterable[Any]) -> str:
    """Several mentions' values in one cell. A bar that stands alone inside one gets a backslash."""
    return _JOINED_BY.join(_BAR_TO_ESCAPE.sub(r"\\\1", str(value)) for value in values)


def split_values(cell: str) -> list[str]:
    return [_ESCAPED_BAR.sub(r"\1", part).strip() for part in _BAR.split(cell)]


def is_nil(entity_id: str) -> bool:
    return entity_id.strip().upper() in ("", NIL)


def is_same_answer(one: str, other: str) -> bool:
    return one.strip() == other.strip() or (is_nil(one) and is_nil(other))


def suggested_in(mention: Mapping[str, Any]) -> str | None:
    """The id that nsp-el gave a mention's record, whatever it holds now. None if the record does not show it.

    A link's confidence is its best candidate's score, and a NIL's is not.
    """
    candidates, confidence = mention.get("candidates"), mention.get("confidence")
    if not isinstance(candidates, list | tuple) or not isinstance(confidence, float | int):
        return None
    if not candidates:
        return NIL if mention.get("name") is None or "outcome" in mention else None
    best = candidates[0]
    if not isinstance(best, Mapping) or "score" not in best:
        return None
    return str(best.get("entity_id")) if best["score"] == confidence else NIL


def runner_up_names(cells: Mapping[str, str]) -> dict[str, str]:
    """By id, from a row's cells under their plain names."""
    pairs = (
        (cells.get(f"runner_up_{n}_id", "").strip(), cells.get(f"runner_up_{n}_name", "").strip())
        for n in range(1, RUNNERS_UP + 1)
    )
    return {entity_id: name for entity_id, name in pairs if entity_id}


def is_corrected(cells: Mapping[str, str]) -> bool:
    """Whether a person changed one mention's `entity_id`, given its cells under their plain names.

    Without `suggested_id`, it shows in a name that belongs to a NIL, or an id that was a runner-up.
    """
    answer = cells["entity_id"].strip()
    if cells.get(SUGGESTED, "").strip():
        return not is_same_answer(answer, cells[SUGGESTED])
    if "entity_name" in cells and is_nil(answer) == bool(cells["entity_name"].strip()):
        return True
    return answer in runner_up_names(cells)
