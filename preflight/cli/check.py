from typing import Any

import click

from preflight.api.check import check
from preflight.cli import options


@click.command("check")
@click.argument("contract", required=False)
@click.argument("files", nargs=-1)
@click.option("--accepted", metavar="PATH", help="Write the accepted rows here: .parquet, .csv or .jsonl.")
@click.option("--held", metavar="PATH", help="Write the held rows here, with their reasons.")
@options.check_options
@options.fail_on_option
@options.format_options()
@options.warehouse_options
@options.resource_options
@options.project_option
def command(contract: str | None, files: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Judge batches against their contracts, and store nothing.

    CONTRACT is a dataset's name or a contract's path. With no FILES, the contract's own `files` are read; with no
    CONTRACT, every contract's.
    """
    report = check(contract, files or None, **given)
    options.emit(report, format, output)
    raise click.exceptions.Exit(report.exit_code)
