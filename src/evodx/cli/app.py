"""The `evodx` program: its commands, and how errors and interrupts end it."""

import atexit
import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from evodx import __version__
from evodx.cli import commands
from evodx.cli.console import note, result
from evodx.errors import InputError

_INTERRUPTED = 130  # the status that Typer gives after Ctrl-C

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)


def _show_version(wanted: bool) -> None:
    if wanted:
        result(f"evodx {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """From a table of patients to a validated diagnostic model, by evolving neural networks."""


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        app(arguments, prog_name="evodx")
    except SystemExit as ending:
        return int(ending.code or 0)
    except (InputError, OSError) as error:
        note(f"Error: {error}", style="red")
        return 2
    return 0


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack some of a table's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    if status == _INTERRUPTED:
        # Drafts are cleaned up by now. Do not wait for a thread that is still compiling.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
