"""`nsp-el kb fetch`: entities from Wikidata and Chinese Wikipedia, for the user's names."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.display import brief, print_json
from nsp_el.cli.kb import kb, own_kb
from nsp_el.cli.options import encoding_option, json_option, model_options
from nsp_el.growing.services import MAX_NAMESAKES, RATE, WIKIDATA_URL, WIKIPEDIA_URL

if TYPE_CHECKING:
    from nsp_el.growing.fetching import FetchResult

_REQUESTS_A_NAME = 2


@kb.command()
@click.argument("given", metavar="[NAME]...", nargs=-1)
@own_kb
@click.option("--texts", metavar="FILE", help="Fetch the names in these texts that the KB lacks.")
@click.option("--names", metavar="FILE", help="Fetch these names: one a line, or a table's column.")
@click.option("--column", metavar="HEADER", help="A table's column.  [default: text for --texts, or name]")
@click.option("--sheet", help="A workbook's sheet.  [default: the first with that column]")
@encoding_option
@click.option(
    "--min-count", type=click.IntRange(1), default=1, help="Skip names that --texts has less often."
)
@model_options
@click.option(
    "--contact",
    envvar="NSP_EL_CONTACT",
    default="",
    help="Your e-mail address or URL, which Wikimedia asks for.  [default: NSP_EL_CONTACT]",
)
@click.option("--wikidata-url", metavar="URL", default=WIKIDATA_URL, show_default=True)
@click.option("--wikipedia-url", metavar="URL", default=WIKIPEDIA_URL, show_default=True)
@click.option("--max-namesakes", type=click.IntRange(1), default=MAX_NAMESAKES, show_default=True)
@click.option(
    "--rate",
    type=click.FloatRange(0, min_open=True),
    help=f"The most requests a minute.  [default: {RATE:g}, if Wikimedia recognises --contact]",
)
@click.option("--refresh", is_flag=True, help="Ask again for names that are done. Your edits stay.")
@click.option("--dry-run", is_flag=True, help="Print the names that would be sent, and send nothing.")
@click.option("--yes", "-y", is_flag=True, help="Send the names without asking first.")
@json_option
def fetch(
    given: tuple[str, ...],
    path: Path,
    texts: str | None,
    names: str | None,
    min_count: int,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Add entities from Wikidata and Chinese Wikipedia for your names.

    The names are sent to those services, after you agree. A fetch that was stopped goes on where it left off
    when you run the same command again. A missing KB is created.
    """
    from nsp_el.growing.fetching import fetch_entities, names_to_send
    from nsp_el.growing.mediawiki import allowed_rate
    from nsp_el.growing.name_lists import read_name_list

    if sum(map(bool, (given, texts, names))) != 1:
        raise click.UsageError("Give names, or --names FILE, or --texts FILE.")
    reading = {key: options.pop(key) for key in ("column", "sheet", "encoding")}
    linking = {key: options.pop(key) for key in ("model", "device", "preset")}
    allowed = RATE if dry_run else allowed_rate(options["contact"])  # fails before the texts are read
    if texts:
        wanted = _names_in(texts, reading, path, linking, min_count)
    else:
        wanted = list(read_name_list(names, **reading) if names else given)
    if dry_run:
        waiting = names_to_send(wanted, path, refresh=options["refresh"])
        print_json(waiting) if as_json else click.echo("".join(f"{name}\n" for name in waiting), nl=False)
        return

    def ask_first(waiting: Sequence[str]) -> None:
        minutes = len(waiting) * _REQUESTS_A_NAME / (options["rate"] or allowed)
        if allowed < RATE:
            click.echo(
                "Wikimedia does not recognise this contact, as with any address at 163.com or 126.com, "
                "and allows it 10 requests a minute. For 200, add another address, your page's URL or "
                "[[User:YourName]].",
                err=True,
            )
        click.echo(
            f"These names will leave this machine: {_some(waiting)}.\n"
            f"They go to {options['wikidata_url']} and {options['wikipedia_url']}, with your contact. "
            f"Nothing else of your texts or KB is sent. It takes about {max(1, round(minutes)):,} min.",
            err=True,
        )
        if not yes and not sys.stdin.isatty():
            raise click.ClickException(
                "Nothing was sent. Pass --yes to agree, or --dry-run to list the names."
            )
        if not yes:
            click.confirm("Send them?", abort=True, err=True)

    result = fetch_entities(wanted, path, before_sending=ask_first, progress=True, **options)
    print_json(asdict(result)) if as_json else click.echo("\n".join(_account(result, path)), err=True)


def _names_in(
    source: str, reading: dict[str, Any], path: Path, linking: dict[str, Any], min_count: int
) -> list[str]:
    from tqdm import tqdm

    from nsp_el.files.source import strictly
    from nsp_el.growing.fetching import names_to_fetch
    from nsp_el.kb.store import KnowledgeBase
    from nsp_el.linking.linker import Linker
    from nsp_el.runs.inputs import TextFile

    with (
        TextFile(path=source, **reading).open() as texts,
        tempfile.TemporaryDirectory() as folder,
        KnowledgeBase(path, read_only=True)
        if path.exists()
        else KnowledgeBase(Path(folder, "empty.db"), create=True) as store,
    ):
        linked = Linker(store, **linking).link_many(strictly(texts.items))
        shown = tqdm(linked, desc="Finding names", unit=" texts", disable=None)
        return names_to_fetch(shown, path, min_count=min_count)


def _account(result: "FetchResult", path: Path) -> Iterator[str]:
    yield (
        f"Names asked for: {result.asked:,}. "
        f"Entities added to {path}: {len(result.added):,}; updated: {len(result.updated):,}."
    )
    if result.resumed:
        yield f"Names done before: {result.resumed:,}. --refresh asks for them again."
    if result.kept:
        yield f"Left as they are, since you imported, edited or removed them: {_some(result.kept)}."
    if result.capped:
        yield f"Namesakes were left out for: {_some(result.capped)}. Raise --max-namesakes, with --refresh."
    if result.not_found:
        yield f"Not found: {_some(result.not_found)}."


def _some(names: Sequence[str], shown: int = 8) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return "、".join(map(brief, names[:shown])) + rest
