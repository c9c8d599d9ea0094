"""`nsp-el heads`: make a bare BERT into a model for linking."""

from pathlib import Path
from typing import Any

import click

from nsp_el.cli.options import device_option, encoding_option, overwrite_option


@click.command()
@click.argument("model")
@click.option(
    "--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder, or MODEL's own."
)
@click.option("--names", help="A labelled file that marks every name, to learn from as well.")
@device_option
@encoding_option
@overwrite_option
def heads(model: str, output: Path, **options: Any) -> None:
    """Teach MODEL, a Hugging Face name or a folder, to find and type names.

    It learns from the built-in, model-written examples, so a model without Chinese will type poorly.
    The signals get bert-base-chinese's weights; `fit` them if you have labels. MODEL must be a BERT
    whose next-sentence head works, which rules out RoBERTa-style models.
    """
    from nsp_el.tuning.heads import make_heads

    make_heads(model, output, **options)
    click.echo(f"Saved. Use it with --model {output}.", err=True)
