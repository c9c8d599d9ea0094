"""What the commands that run over a file share: `link`, `duel predict` and `ray`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nsp_el.cli.options import combine, command_inputs

if TYPE_CHECKING:
    from nsp_el.runs.batch import BatchRun, RunCounts

run_options = combine(
    click.option(
        "--rejects", type=click.Path(path_type=Path), help="Put bad records in this file, and go on."
    ),
    click.option("--overwrite", is_flag=True, help="Start again, and replace the output at the end."),
    click.option("--resume-anyway", is_flag=True, help="Go on although the KB or the settings have changed."),
)


def take_run(options: dict[str, Any], output: str, kb: Path | None, **more: Any) -> "BatchRun":
    """The run that `run_options` describe. They are taken out of `options`, which leaves the linker's."""
    from nsp_el.runs.batch import BatchRun

    chosen = {name: options.pop(name) for name in ("rejects", "overwrite", "resume_anyway")}
    return BatchRun(output=output, inputs=command_inputs(), kb=kb, **chosen, **more)


def report(counts: "RunCounts", batch: "BatchRun") -> None:
    output, rejects = batch.output, batch.rejects
    if output != "-":
        earlier = f" ({counts.resumed:,} from an earlier run)" if counts.resumed else ""
        click.echo(f"Records in {output}: {counts.resumed + counts.written:,}{earlier}.", err=True)
    if counts.rejected:
        click.echo(f"Bad records in {rejects}: {counts.rejected:,}.", err=True)
