"""The `evodx` program's commands and its own options."""

import pkgutil
from importlib import import_module
from typing import Annotated

import typer

from evodx import __version__
from evodx.cli import commands
from evodx.cli.console import result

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
