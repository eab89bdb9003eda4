"""`preflight quarantine`"""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from preflight.api import quarantine
from preflight.cli import options
from preflight.cli.options import F
from preflight.reports import quarantine_text
from preflight.text import plural
from preflight.warehouse.store.quarantine import STATUSES


def _selection(function: F) -> F:
    row_numbers = click.IntRange(1, 2**63 - 1)
    for decorate in (
        options.project_option,
        options.warehouse_options,
        click.option("--row", "rows", type=row_numbers, metavar="N", multiple=True, help="Only this row. Repeatable."),
        click.option("--batch", metavar="BATCH", help="Only this batch, named by its id or its file."),
        click.argument("contract", required=False),
    ):
        function = decorate(function)
    return function


def _status(function: F) -> F:
    help = "Rows with this status, not those that are held."
    return click.option("--status", type=click.Choice([*STATUSES, "all"]), help=help)(function)


@click.group("quarantine", short_help="List, show, export, replay or discard held rows.")
def command() -> None:
    """See the rows that `load` held, and let them in or give them up."""


@command.command("list")
@_selection
@_status
@options.now_option
@options.format_options("text", "json")
def list_(format: str, output: str | None, **settings: Any) -> None:
    """What is held, since when, why, and whose it is."""
    options.emit(quarantine.list(**settings), format, output, quarantine_text.render_list)


@command.command()
@_selection
@_status
@click.option("--limit", type=click.IntRange(0, 10**6), metavar="N", default=10, help="Rows to show of each batch.")
@options.now_option
@options.format_options("text", "json")
def show(format: str, output: str | None, **settings: Any) -> None:
    """The held rows themselves, with the remedy for each reason."""
    options.emit(quarantine.show(**settings), format, output, quarantine_text.render_show)


@command.command()
@_selection
@_status
@click.option("--output", "-o", metavar="PATH", help="A .csv, .jsonl or .parquet file. Else JSON Lines is printed.")
def export(output: str | None, **settings: Any) -> None:
    """Write held rows to a file; or, with --batch, an unreadable file's kept copy."""
    if output is not None:
        written = quarantine.export(output=output, **settings)
        click.echo(f"Wrote {'the kept copy' if written is None else plural(written, 'row')} to {output}.", err=True)
        return
    with tempfile.TemporaryDirectory(prefix="preflight-") as folder:
        quarantine.export(output=Path(folder, "held.jsonl"), **settings)
        with Path(folder, "held.jsonl").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


@command.command()
@_selection
@click.option("--accept-shift", is_flag=True, help="Take the batch's levels as real, and compare later ones with them.")
@options.check_options
@options.fail_on_option
@options.format_options()
@options.resource_options
def replay(format: str, output: str | None, **settings: Any) -> None:
    """Judge held rows again under today's contract, and load those that now pass."""
    report = quarantine.replay(**settings)
    if format == "text" and not report.batches and not report.errors:
        options.write_out("Nothing is held, so there is nothing to replay.", output)
    else:
        options.emit(report, format, output)
    click.get_current_context().exit(report.exit_code)


@command.command()
@_selection
@click.option("--purge", is_flag=True, help="Also delete the rows, held or discarded, for good.")
@_status
@options.format_options("text", "json")
def discard(format: str, output: str | None, **settings: Any) -> None:
    """Give up on held rows. They stay as evidence, and no replay loads them."""
    options.emit(quarantine.discard(**settings), format, output, quarantine_text.render_discard)
