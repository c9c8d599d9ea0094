"""`nsp-el kb prepare`."""

from pathlib import Path
from typing import Any

import click

from nsp_el.cli.kb import kb
from nsp_el.cli.options import model_options, open_linker


@kb.command()
@click.option("--kb", "path", type=click.Path(path_type=Path), help="A KB file.  [default: the starter KB]")
@model_options
@click.option("--profile", type=click.Path(path_type=Path), help="The profile that you will link with.")
def prepare(path: Path | None, **options: Any) -> None:
    """Work out the vectors of a KB's descriptions now, so that linking need not.

    `link --whole` then also suggests a term, such as a disease or a drug, by its meaning, for review. That
    holds for the first 100,000 names of terms, so run it again after adding some.

    It is safe to stop, and goes on where it left off.
    """
    from nsp_el.linking.preparing import prepare_vectors

    linker = open_linker(path, **options)
    done, total = prepare_vectors(linker), len(linker.kb)
    rest = "" if done == total else " The store is full: raise NSP_EL_VECTORS_MB for the others."
    click.echo(f"The vectors of {done:,} of {total:,} entities are ready.{rest}", err=True)
