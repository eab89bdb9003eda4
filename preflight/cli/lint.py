from typing import Any

import click

from preflight.api.lint import lint
from preflight.cli.options import emit, format_options, now_option, project_option
from preflight.reports import lint_text


@click.command("lint")
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@click.option("--fail-on", type=click.Choice(["warn"]), help="Exit 1 on a warning.")
@now_option
@format_options()
@project_option
def command(contracts: tuple[str, ...], format: str, output: str | None, **options: Any) -> None:
    """Find errors in contracts, and warn of what has gone stale.

    With no CONTRACT, lint them all. Exits 2 on an error.
    """
    report = lint(*contracts, **options)
    emit(report, format, output, lint_text.render)
    raise click.exceptions.Exit(report.exit_code)
