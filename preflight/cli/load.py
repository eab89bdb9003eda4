"""`preflight load`"""

from typing import Any

import click

from preflight.api.load import load
from preflight.cli import options


@click.command("load", short_help="Check batches, store the good rows and quarantine the rest.")
@click.argument("contract", required=False)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--replaces", metavar="BATCH", help="Swap out this batch, named by its id or its file, for FILE.")
@click.option("--accept-shift", is_flag=True, help="Take the batch's levels as real, and compare later ones with them.")
@options.warehouse_options
@options.check_options
@options.fail_on_option
@options.format_options()
@options.project_option
@options.resource_options
def command(contract: str | None, files: tuple[str, ...], format: str, output: str | None, **settings: Any) -> None:
    """Check each batch, then write its accepted rows to the table and its held rows to quarantine, all or nothing.

    With no FILE, load what the contract's `files` finds; with no CONTRACT, do so for every contract. A batch that was
    loaded before adds nothing.
    """
    report = load(contract, list(files) or None, **settings)
    options.emit(report, format, output)
    click.get_current_context().exit(report.exit_code)
