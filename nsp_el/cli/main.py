"""The `nsp-el` command: finds a subcommand, and turns errors into messages."""

import importlib
import os
import pkgutil
import sqlite3
import sys
from typing import Any

import click

from nsp_el import cli
from nsp_el.errors import NspElError

# Command name, and the module in nsp_el/cli that defines it.
COMMANDS = {
    "link": "link",
    "kb": "kb",
    "report": "report",
    "fit": "fit",
    "eval": "evaluate",
    "duel": "duel",
    "classify": "tasks",
    "match": "tasks",
    "cloze": "tasks",
    "coref": "tasks",
    "tune": "tune",
    "heads": "heads",
    "bench": "bench",
    "serve": "serve",
    "ray": "ray",
}


class Commands(click.Group):
    """Imports a command's module only when it is asked for, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"nsp_el.cli.{COMMANDS[cmd_name]}")
        for other in pkgutil.iter_modules(cli.__path__):  # cli/kb_fetch.py adds `fetch` to the group `kb`
            if other.name.startswith(f"{cmd_name}_"):
                importlib.import_module(f"nsp_el.cli.{other.name}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits quietly when the reader of our output has gone
        except (NspElError, OSError, sqlite3.OperationalError) as error:
            _settle_stdout()
            raise click.ClickException(str(error)) from error


def _settle_stdout() -> None:
    """Output that a full disk refuses would fail again as Python exits, with a second message."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nsp-el")
def main() -> None:
    """Link mentions in Chinese text to a knowledge base, with BERT's next-sentence head."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
