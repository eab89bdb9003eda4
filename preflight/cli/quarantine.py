"""The `quarantine` commands."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from preflight.api import quarantine as api
from preflight.cli import options
from preflight.reports import quarantine_text
from preflight.text import plural, printable
from preflight.warehouse.store.quarantine import STATUSES

_ROW_NUMBERS = click.IntRange(1, 2**63 - 1)
_selection = options.together(
    click.argument("contract", required=False),
    click.option("--batch", metavar="BATCH", help="Only this batch, named by its id or its file."),
    click.option("--row", "rows", type=_ROW_NUMBERS, metavar="N", multiple=True, help="Only this row. Repeatable."),
    click.option("--reason", "reasons", metavar="CHECK", multiple=True, help="Only rows held for this, as max:amount."),
    options.warehouse_options,
    options.project_option,
)
_status = click.option("--status", type=click.Choice([*STATUSES, "all"]), help="Rows with this status, not held ones.")


@click.group(short_help="List, show, export, replay, discard or erase held rows.")
def quarantine() -> None:
    """See the rows that `load` or dbt held, and let them in or give them up."""


@quarantine.command("list")
@_selection
@_status
@options.now_option
@options.format_options("text", "json")
def list_(format: str, output: str | None, **given: Any) -> None:
    """What is held, since when, why, and whose it is."""
    options.emit(api.list(**given), format, output, quarantine_text.render_list)


@quarantine.command()
@_selection
@_status
@click.option("--limit", type=click.IntRange(0, 10**6), metavar="N", default=10, help="Rows to show of each batch.")
@click.option("--show-values", is_flag=True, help="Show the values, though the contract has a sensitive column.")
@options.now_option
@options.format_options("text", "json")
def show(format: str, output: str | None, **given: Any) -> None:
    """The held rows themselves, with the remedy for each reason."""
    options.emit(api.show(**given), format, output, quarantine_text.render_show)


@quarantine.command()
@_selection
@_status
@click.option("--output", "-o", metavar="PATH", help="A .csv, .jsonl or .parquet file. Else JSON Lines is printed.")
@click.option("--editable", is_flag=True, help="One column for each field, to edit and then `replay --from`.")
def export(output: str | None, editable: bool, **given: Any) -> None:
    """Write held rows to a file; or, with --batch, an unreadable file's kept copy."""
    for note in api.list(**given).notes:
        click.echo(printable(note), err=True)
    if output is not None:
        written = api.export(output=output, editable=editable, **given)
        click.echo(f"Wrote {'the kept copy' if written is None else plural(written, 'row')} to {output}.", err=True)
        return
    with tempfile.TemporaryDirectory(prefix="preflight-") as folder:
        api.export(output=Path(folder, "held.jsonl"), editable=editable, **given)
        with Path(folder, "held.jsonl").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


@quarantine.command()
@_selection
@click.option("--from", "from_file", metavar="FILE", help="Edited rows, to check in place of the originals.")
@options.accept_shift_option
@options.check_options
@options.fail_on_option
@options.format_options()
@options.resource_options
def replay(format: str, output: str | None, **given: Any) -> None:
    """Check held rows again under today's contract, and load those that now pass."""
    report = api.replay(**given)
    what = "None of those rows is" if given["from_file"] or given["reasons"] else "Nothing is"
    nothing = f"{what} held, so there is nothing to replay."
    options.finish(
        report, format, output, None if report.batches or report.errors or report.findings else lambda _: nothing
    )


@quarantine.command()
@_selection
@click.option("--purge", is_flag=True, help="Also delete the rows, held or discarded, for good.")
@_status
@options.format_options("text", "json")
def discard(format: str, output: str | None, **given: Any) -> None:
    """Give up on held rows. They stay as evidence, and no replay loads them."""
    options.emit(api.discard(**given), format, output, quarantine_text.render_discard)


@quarantine.command()
@click.argument("contract")
@click.option("--where", metavar="COLUMN=VALUE", required=True, multiple=True, help="The person to erase.")
@options.warehouse_options
@options.project_option
@options.format_options("text", "json")
def erase(where: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Remove one person from everything that preflight has stored."""
    if len(where) > 1:
        raise click.UsageError("Give --where once, and run erase again for each further value.")
    erasure = api.erase(where=where[0], **given)
    options.emit(erasure, format, output, quarantine_text.render_erase)
    sys.exit(erasure.exit_code)
