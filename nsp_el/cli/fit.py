"""`nsp-el fit`."""

from pathlib import Path
from typing import Any

import click

from nsp_el.cli.options import encoding_option, linker_options, open_kb, open_linker
from nsp_el.defaults import FITTED_PARTS


@click.command()
@click.argument("labelled")
@click.option(
    "--output", type=click.Path(path_type=Path, file_okay=False), required=True, help="The profile's folder."
)
@click.option(
    "--only", type=click.Choice(FITTED_PARTS), multiple=True, help="Fit just this part. Repeatable."
)
@click.option("--seed", default=0, show_default=True, help="For sampling a large file.")
@click.option("--overwrite", is_flag=True, help="Start again, in place of adding to the profile in --output.")
@linker_options
@encoding_option
def fit(
    labelled: str,
    output: Path,
    only: tuple[str, ...],
    seed: int,
    overwrite: bool,
    kb: Path | None,
    encoding: str,
    **options: Any,
) -> None:
    """Learn a profile from LABELLED, for use with --profile.

    LABELLED is texts with their mentions, or a table with the columns name and entity_id. The labels add to
    the profile in --output, or else to --profile. A row that still says review is not learnt from.
    """
    from nsp_el.fitting import fit as library
    from nsp_el.linking.labels import take_labels

    texts, names = take_labels(labelled, open_kb(kb), encoding=encoding)
    report = library.fit(
        open_linker(kb, **options), texts or names, output, only=only, seed=seed, overwrite=overwrite
    )
    click.echo("\n".join([*report.notes, f"Use it with --profile {report.folder}"]), err=True)
