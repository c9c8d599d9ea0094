"""A report as files: a table, JSON Lines or a page."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from nsp_el.errors import InputError
from nsp_el.files.outputs import PAGE_OUTPUTS, RECORD_OUTPUTS, TABLE_OUTPUTS, OutputFile
from nsp_el.files.writing import write_records, write_table
from nsp_el.reporting.overview import Overview
from nsp_el.reporting.subjects import COLUMNS, TextSubjects


def write_report(
    texts: Iterable[TextSubjects],
    *outputs: str | Path,
    title: str = "the texts",
    top: int = 25,
    overwrite: bool = False,
) -> int:
    """Write what `find_subjects` gave, reading it once, and return the number of texts.

    Args:
        texts: The texts with their entities.
        outputs: A table (.csv, .tsv, .xlsx), JSON Lines (.jsonl, or - for stdout), a page (.html), or a
            page and one of the others.
        title: What the page calls the texts.
        top: The number of entities in the page's chart.
        overwrite: Replace a file that exists. A KB, or the linked file itself, is never replaced.
    """
    suffixes = (*PAGE_OUTPUTS, *TABLE_OUTPUTS, *filter(None, RECORD_OUTPUTS))
    checked = [OutputFile(path, overwrite, suffixes=suffixes) for path in outputs]
    pages = [output for output in checked if output.suffix in PAGE_OUTPUTS]
    others = [output for output in checked if output not in pages]
    if not outputs or len(pages) > 1 or len(others) > 1:
        raise InputError("A report is written to a page, to a table, or to one of each.")
    overview, count = Overview(), 0

    def counted() -> Iterator[TextSubjects]:
        nonlocal count
        for text in texts:
            count += 1
            if pages:
                overview.add(text)
            yield text

    with ExitStack() as stack:
        page = stack.enter_context(pages[0].open()) if pages else None
        if not others:
            for _ in counted():
                pass
        elif others[0].suffix in TABLE_OUTPUTS:
            rows = (list(row.values()) for text in counted() for row in text.rows())
            write_table(others[0], chain([COLUMNS], rows))
        else:
            write_records(others[0], (text.to_dict() for text in counted()))
        if page:
            from nsp_el.reporting.page import render_page

            page.write(render_page(overview, title=title, top=top).encode(errors="replace"))
    return count
