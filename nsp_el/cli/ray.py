"""`nsp-el ray`: `link --input`, shared among the workers of a Ray cluster."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any

import click

from nsp_el.cli.options import encoding_option, format_option, linker_options, with_types_read
from nsp_el.cli.runs import report, run_options, take_run
from nsp_el.records.results import Document

_COUNT = click.IntRange(1)


class _ResultsOnly:
    """Ray prints to stdout when a worker dies. This sends text to stderr; results are written as bytes."""

    def __init__(self) -> None:
        self.buffer = sys.stdout.buffer

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


@click.command()
@linker_options
@click.option("--input", "-i", "sources", required=True, multiple=True, metavar="IN", help="As for `link`.")
@click.option("--output", "-o", default="-", metavar="OUT", help="As for `link`.  [default: stdout]")
@format_option
@encoding_option
@click.option("--column", metavar="HEADER", help="The table's column of texts.")
@click.option("--prompts", is_flag=True, help="Include what the model read for each candidate.")
@click.option("--explain", is_flag=True, help="As for `link`.")
@click.option("--whole", is_flag=True, help="Each text is one name, and its other columns are evidence.")
@click.option("--address", help="A cluster's HOST:PORT, or auto.  [default: a private Ray on this machine]")
@click.option("--workers", type=_COUNT, default=2, show_default=True, help="Each holds one model.")
@click.option("--cpus-per-worker", type=_COUNT, default=1, show_default=True)
@click.option("--gpus-per-worker", type=click.FloatRange(0), help="[default: 1 with --device cuda, else 0]")
@click.option("--batch-size", type=_COUNT, default=64, show_default=True, help="Texts sent at a time.")
@run_options
def ray(
    kb: Path | None,
    sources: tuple[str, ...],
    output: str,
    format: str | None,
    encoding: str,
    column: str | None,
    prompts: bool,
    explain: bool,
    whole: bool,
    address: str | None,
    workers: int,
    cpus_per_worker: int,
    gpus_per_worker: float | None,
    batch_size: int,
    **options: Any,
) -> None:
    """Link a corpus on Ray, with the same output as `link --input`. A stopped run resumes the same way.

    On a cluster, every node needs nsp-el, and --kb and --profile at the same paths. Only the driver
    reads the input and writes the output. --address cannot be a ray:// one. The private Ray listens on
    127.0.0.1 only, with no dashboard and no usage reporting.
    """
    from nsp_el.integrations.ray import ActorPool
    from nsp_el.integrations.ray_cluster import cluster_at, local_ray
    from nsp_el.runs.inputs import TextFile
    from nsp_el.runs.settings import linker_settings

    batch = take_run(options, output, kb)
    file = TextFile(path=sources, format=format, encoding=encoding, column=column, whole=whole)
    file.refuse_outputs(batch.written)
    gpus = float(options["device"].startswith("cuda")) if gpus_per_worker is None else gpus_per_worker
    pool = ActorPool(workers=workers, cpus=cpus_per_worker, gpus=gpus, batch_size=batch_size)
    # The same settings as `link` records, so that either command can resume the other's run.
    options |= {"prompts": prompts, "explain": explain, "evidence": None}
    with redirect_stdout(_ResultsOnly()), ExitStack() as stack:

        def process(documents: Iterator[Document]) -> Iterable[dict[str, Any]]:
            stack.enter_context(cluster_at(address) if address else local_ray(workers * cpus_per_worker))
            return pool.link(documents, kb=kb, **with_types_read(options))

        texts = stack.enter_context(file.open(copied=batch.writes_table))
        progress = sys.stderr.isatty()
        total = file.count() if progress else None
        counts = batch.run(
            texts, process, lambda: linker_settings(kb, options), total=total, progress=progress
        )
    report(counts, batch)
