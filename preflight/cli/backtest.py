from typing import Any

import click

from preflight.api.backtest import backtest
from preflight.cli import options
from preflight.reports.backtest_text import render


@click.command("backtest")
@click.argument("contract")
@click.argument("files", nargs=-1)
@options.check_options
@options.format_options("text", "json")
@options.resource_options
@options.project_option
def command(contract: str, files: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Show what each enforcement policy would have held.

    FILES are past batches, oldest first; with none, the contract's own `files` are read. Nothing is stored.
    """
    options.emit(backtest(contract, files or None, **given), format, output, render)
