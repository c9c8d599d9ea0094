"""`nsp-el link`: one text, or files of them."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import print_linked
from nsp_el.cli.options import encoding_option, format_option, json_option, linker_options, open_linker
from nsp_el.cli.runs import report, run_options, take_run
from nsp_el.errors import InputError
from nsp_el.files.cells import header_key
from nsp_el.records.results import Document, LinkedText, Span

if TYPE_CHECKING:
    from nsp_el.linking.linker import Linker

_BAR_DELAY = 3  # seconds


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TEXT | FOLDER | FILE...]")
@linker_options
@json_option
@click.option(
    "--text", "is_text", is_flag=True, help="Link TEXT itself, even if a file or folder has that name."
)
@click.option(
    "--span",
    "spans",
    multiple=True,
    metavar="START:END",
    help="Link this span of TEXT and detect nothing. Repeat it for more.",
)
@click.option("--mention", "names", multiple=True, help="The same, for each occurrence of this string.")
@click.option("--whole", is_flag=True, help="Each text is one name, as in a column of names.")
@click.option(
    "--evidence",
    multiple=True,
    metavar="HEADER",
    help="With --whole, compare this other column with the entities. Repeatable.  "
    "[default: those that name a property in the KB]",
)
@click.option("--no-evidence", is_flag=True, help="With --whole, go by the names alone.")
@click.option("--explain", is_flag=True, help="Include what each signal gave to each candidate's score.")
@click.option("--prompts", is_flag=True, help="Include what the model read for each candidate.")
@click.option(
    "--input",
    "-i",
    "sources",
    multiple=True,
    metavar="IN",
    help="A folder, a document (.txt, .md, .html, .docx), JSON Lines, a table, or one text a line. "
    "Repeatable; - is stdin.",
)
@click.option(
    "--output",
    "-o",
    default="-",
    metavar="OUT",
    help="A .jsonl, .csv, .tsv or .xlsx file.  [default: stdout]",
)
@format_option
@encoding_option
@click.option(
    "--column", metavar="HEADER", help="The table's column of texts.  [default: text, 文本, 正文, name…]"
)
@click.option("--sheet", help="A workbook's sheet.  [default: the first with that column]")
@click.option("--row-per-mention", is_flag=True, help="Give each mention its own row in a table output.")
@run_options
def link(
    arguments: tuple[str, ...],
    kb: Path | None,
    as_json: bool,
    is_text: bool,
    spans: tuple[str, ...],
    names: tuple[str, ...],
    whole: bool,
    evidence: tuple[str, ...],
    no_evidence: bool,
    explain: bool,
    prompts: bool,
    sources: tuple[str, ...],
    output: str,
    format: str | None,
    encoding: str,
    column: str | None,
    sheet: str | None,
    row_per_mention: bool,
    **options: Any,
) -> None:
    """Link the mentions in TEXT, in each document of a FOLDER, or in each text of --input.

    A run with --output that was stopped goes on where it left off when you run the same command again.
    """
    from nsp_el.files.inputs import Texts
    from nsp_el.runs.inputs import TextFile, as_one_mention
    from nsp_el.runs.settings import linker_settings

    text, sources = _text_or_sources(arguments, sources, is_text=bool(is_text or spans or names or whole))
    click.get_current_context().params["sources"] = sources  # so that no output replaces one
    if sources and (spans or names):
        raise click.UsageError(
            '--span and --mention are for one TEXT. In a file, give each record "mentions".'
        )
    if not sources and (format or column or sheet):
        raise click.UsageError("--format, --column and --sheet describe --input.")
    if (evidence or no_evidence) and not (whole and sources):
        raise click.UsageError("--evidence and --no-evidence are for --input with --whole.")
    if evidence and no_evidence:
        raise click.UsageError("Pass --evidence or --no-evidence, not both.")
    batch = take_run(options, output, kb, row_per_mention=row_per_mention)
    options["evidence"] = sorted(evidence) if evidence or no_evidence else None

    counts_characters = False

    def process(documents: Iterator[Document]) -> Iterable[dict[str, Any]]:
        linker = open_linker(kb, **options)
        results = _with_character_bar(linker, documents) if counts_characters else linker.link_many(documents)
        return (result.to_dict(prompts=prompts, explain=explain) for result in results)

    def settings() -> dict[str, str]:
        return linker_settings(kb, {**options, "prompts": prompts, "explain": explain})

    # A file's results are for another program unless a person is watching.
    on_screen = output == "-" and sys.stdout.isatty()
    show = print_linked if output == "-" and not as_json and (not sources or on_screen) else None
    if text == "-":
        raise click.UsageError("To read texts from stdin, pass --input -.")
    if text is not None:
        document = _document(text, spans, names)
        counts = batch.run(
            Texts(iter([as_one_mention(document) if whole else document])), process, settings, show=show
        )
    else:
        file = TextFile(
            path=sources, format=format, encoding=encoding, column=column, sheet=sheet, whole=whole
        )
        file.refuse_outputs(batch.written)
        progress = sys.stderr.isatty() and not on_screen
        with file.open(copied=batch.writes_table) as texts:
            _check_evidence(evidence, texts.columns, sources[0])
            total = file.count() if progress else None
            counts_characters = progress and texts.are_files
            counts = batch.run(texts, process, settings, total=total, progress=progress, show=show)
    report(counts, batch)


def _with_character_bar(linker: "Linker", documents: Iterator[Document]) -> Iterator[LinkedText]:
    """A count of documents stands still for the minutes that a book takes, so this counts characters."""
    from tqdm import tqdm

    with tqdm(unit=" characters", unit_scale=True, leave=False, delay=_BAR_DELAY) as bar:

        def measured() -> Iterator[Document]:
            for number, document in enumerate(documents):
                bar.total = None if number else len(document.text)  # the total is known only for one
                yield document

        yield from linker.link_many(measured(), progress=bar.update)


def _text_or_sources(
    arguments: tuple[str, ...], sources: tuple[str, ...], *, is_text: bool
) -> tuple[str | None, tuple[str, ...]]:
    """An argument is an input if it names a folder, or a file with a suffix that we read. Else it is TEXT.

    After --input, more paths may follow, which is what a shell makes of `--input *.txt`.
    """
    from nsp_el.files.inputs import INPUT_FORMATS
    from nsp_el.files.source import notice, suffix_of

    if len(arguments) != 1 or sources:
        missing = next((one for one in arguments if not os.path.lexists(one)), None)
        if missing is not None or not (arguments or sources):
            hint = "" if missing is None else f" {missing!r:.60} is no file or folder; put a TEXT in quotes."
            raise click.UsageError(f"Give a TEXT or --input FILE, but not both.{hint}")
        return None, (*sources, *arguments)
    (text,) = arguments
    if is_text:
        return text, ()
    has_suffix = any(suffix_of(text) in suffixes for suffixes in INPUT_FORMATS.values())
    has_slash = text.endswith(("/", os.sep))
    if os.path.isdir(text):  # noqa: PTH112 (Path.is_dir raises on a text that is too long for a name)
        if Path(text).name == text:
            notice(f"Reading the folder {text}. To link that word itself, pass --text.")
        return None, arguments
    if has_suffix and os.path.lexists(text):
        return None, arguments
    if (has_suffix or has_slash) and not re.search(r"[\s，。]|://", text):
        notice(f"There is no file or folder {text}, so it is linked as a text.")
    return text, ()


def _check_evidence(headers: Sequence[str], columns: Sequence[str] | None, source: str) -> None:
    """JSON records have no `columns` to check against, since each may have keys of its own."""
    for header in headers:
        if columns and header_key(header) not in map(header_key, columns):
            raise InputError(
                f"{source} has no column {header!r} for --evidence. It has: {', '.join(columns):.200}."
            )


def _document(text: str, spans: Iterable[str], names: Iterable[str]) -> Document:
    from nsp_el.files.documents import check_span
    from nsp_el.files.source import SURROGATE

    if SURROGATE.search(text):
        raise InputError(
            "TEXT is not in this terminal's encoding. Put it in a file, for --input and --encoding."
        )
    chosen: set[Span] = set()
    for span in spans:
        start, _, end = span.partition(":")
        if not (start.isdecimal() and end.isdecimal()):
            raise click.BadParameter(f"expected START:END, such as 0:2, found {span!r}.", param_hint="--span")
        chosen.add(check_span(text, int(start), int(end), "--span"))
    for name in names:
        if not name or name not in text:
            raise click.BadParameter(f"{name!r} is not in the text.", param_hint="--mention")
        chosen.update(match.span() for match in re.finditer(re.escape(name), text))
    return Document(text, tuple(sorted(chosen)) or None)
