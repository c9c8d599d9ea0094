"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.defaults import BASE_MODEL, READER
from nsp_el.presets import PRESETS

if TYPE_CHECKING:
    from nsp_el.kb.store import KnowledgeBase
    from nsp_el.linking.linker import Linker

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The parameters, of any command, that name what it reads. `path` is the KB of the `kb` commands.
_TEXT_INPUTS = ("source", "sources", "texts")
_INPUTS = (
    *_TEXT_INPUTS,
    "linked",
    "labelled",
    "dev",
    "labels_file",
    "types",
    "kb",
    "path",
    "profile",
    "model",
)


def combine(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
encoding_option = click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    help="The input's encoding: gb18030 for GBK, cp950 for Big5, utf-16 for Excel's Unicode text.",
)
format_option = click.option(
    "--format",
    help="document (each file is one), text (each line is one), html, markdown, jsonl or table.  "
    "[default: told from the input]",
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace an output that exists.")
device_option = click.option(
    "--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:N or mps."
)
model_options = combine(
    click.option(
        "--model",
        help=f"A Hugging Face name or a folder.  [default: the profile's; else {READER} for linking, "
        f"and {BASE_MODEL} for the paper preset and other tasks]",
    ),
    device_option,
    click.option("--preset", type=click.Choice(list(PRESETS)), default="default", show_default=True),
)
linker_options = combine(
    click.option("--kb", type=click.Path(path_type=Path), help="A KB file.  [default: the starter KB]"),
    model_options,
    click.option("--profile", type=click.Path(path_type=Path), help="A folder written by `nsp-el fit`."),
    click.option("--prompt", help="A built-in prompt's name, or a template with [SEP] between its segments."),
    click.option("--types", type=click.Path(path_type=Path), help="A JSON file of your own types for NIL."),
    click.option(
        "--max-candidates", type=click.IntRange(1), help="For one name.  [default: 32; all for paper]"
    ),
    click.option(
        "--nil-threshold",
        type=click.FloatRange(0, 1),
        default=0.5,
        show_default=True,
        help="Answer NIL when the chance that the KB has the entity is below this.",
    ),
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        default=0.0,
        help="Answer NIL in place of a link less sure than this.",
    ),
    click.option(
        "--unknown-names/--no-unknown-names", default=True, help="Detect names that the KB lacks too."
    ),
    click.option("--multilingual", is_flag=True, help="Add an encoder that reads English descriptions too."),
)


def command_inputs() -> list[str | Path]:
    """The files that the running command was given to read, which none of its outputs may replace."""
    from nsp_el.files.folders import Folder

    given = click.get_current_context().params
    files: list[str | Path] = []
    for name in _INPUTS:
        values = given[name] if isinstance(given.get(name), tuple) else [given.get(name)]
        for path in (value for value in values if value and isinstance(value, str | Path)):
            if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a text that is too long for a name)
                files.append(path)
            elif name in _TEXT_INPUTS:
                files += [file for file in Folder(path) if isinstance(file, Path)]
            else:
                files += Path(path).iterdir()
    return files


def with_types_read(options: dict[str, Any]) -> dict[str, Any]:
    """The linker's options, with the file of --types read in the command's --encoding."""
    from nsp_el.entity_types.examples import read_types

    if not options.get("types"):
        return options
    encoding = click.get_current_context().params["encoding"]
    return {**options, "types": read_types(options["types"], encoding=encoding)}


def open_kb(path: Path | None) -> "KnowledgeBase":
    from nsp_el.kb.store import KnowledgeBase

    return KnowledgeBase(path) if path else KnowledgeBase.starter()


def open_linker(kb: Path | None, **options: Any) -> "Linker":
    """Build the linker that `linker_options` describe."""
    from nsp_el.linking.linker import Linker

    return Linker(open_kb(kb), **with_types_read(options))
