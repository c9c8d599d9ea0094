"""Tables for people to read. Users' text is never taken for markup or terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_UNWRAPPED = 200  # columns, when the output is a file or a pipe
_BRIEF = 40
_EXPLAINED = 3  # candidates


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], *, show_header: bool = True) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_header=show_header, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(Text(_one_line(header)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_one_line(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in capture.get().rstrip("\n").split("\n")))


def print_linked(record: Mapping[str, Any]) -> None:
    """One output record: the text, its mentions, and any prompts or explanations that it holds."""
    from nsp_el.runs.result_table import runners_up

    if "path" in record:
        click.echo(_one_line(str(record["path"])))
    click.echo(brief(_one_line(record["text"]), _UNWRAPPED))
    mentions = record["mentions"]
    if not mentions:
        click.echo("No mentions.\n")
        return
    headers = ("mention", "span", "id", "entity", "type", "confidence", "description")
    _print_part((*headers, "outcome") if "outcome" in mentions[0] else headers, map(_mention_row, mentions))
    _print_part(
        ("runner-up", "entity", "score", "description"),
        (
            (one["entity_id"], one["name"], f"{one['score']:.2f}", brief(one["description"]))
            for mention in mentions
            for one in runners_up(mention)
        ),
    )
    _print_part(
        ("mention", "candidate", "score", "prompt"),
        (
            (mention["text"], one["entity_id"], f"{one['score']:.2f}", " [SEP] ".join(one["prompt"]))
            for mention in mentions
            for one in mention["candidates"]
            if one.get("prompt")
        ),
    )
    for mention in mentions:
        if "reranked" in mention:
            _print_explanation(mention)
    click.echo()


def _print_part(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    if rows := list(rows):
        click.echo()
        print_table(headers, rows)


def _print_explanation(mention: Mapping[str, Any]) -> None:
    """The best candidates side by side, with the signals that do most to part them first."""
    count, shown = len(mention["candidates"]), mention["candidates"][:_EXPLAINED]
    title = f"\n{brief(_one_line(mention['text']))} at {mention['start']}:{mention['end']}"
    if not shown:
        click.echo(f"{title} has no candidate.")
        return
    asked = "was asked" if mention["reranked"] else "was not asked"
    which = f"The best {len(shown)} of {count} candidates. " * (count > len(shown))
    click.echo(f"{title}. {which}NSP {asked}. Signals are in log-odds against NIL.")
    names = {name: None for one in shown for name in one["signals"]}
    values = {name: [one["signals"].get(name, 0.0) for one in shown] for name in names}
    order = sorted(values.items(), key=lambda item: (min(item[1]) - max(item[1]), -abs(item[1][0])))
    rows = [
        ("entity", *(one["name"] for one in shown)),
        ("description", *(brief(one["description"], _BRIEF // 2) for one in shown)),
        ("matched name", *(one["matched_name"] for one in shown)),
        ("matched by", *(one["matched_by"] for one in shown)),
        ("score", *(f"{one['score']:.2f}" for one in shown)),
        *(
            (f"  {name}", *(f"{value:+.2f}" for value in row))
            for name, row in order
            if max(map(abs, row)) >= 0.005
        ),
    ]
    print_table(("candidate", *(one["entity_id"] for one in shown)), (row for row in rows if any(row[1:])))


def _mention_row(mention: Mapping[str, Any]) -> Sequence[str]:
    descriptions = {candidate["entity_id"]: candidate["description"] for candidate in mention["candidates"]}
    return (
        mention["text"],
        f"{mention['start']}:{mention['end']}",
        mention["entity_id"] or "NIL",
        mention["name"] or "",
        mention["type"],
        f"{mention['confidence']:.2f}",
        brief(descriptions.get(mention["entity_id"], "")),
        *filter(None, [mention.get("outcome")]),
    )


def brief(text: str, length: int = _BRIEF) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)
