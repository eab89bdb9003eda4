from typing import Any

import click

from preflight.api.diff import diff
from preflight.cli.impact import evidence_options
from preflight.cli.options import emit, format_options, now_option, project_option
from preflight.reports import diff_text


@click.command("diff")
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option("--against", metavar="GIT_REF", help="Compare the contracts with those at this commit.")
@evidence_options
@now_option
@format_options()
@project_option
def command(format: str, output: str | None, **options: Any) -> None:
    """Judge a change to contracts: its version, its notice and whom it breaks.

    Give OLD and NEW, each a file or a folder, or --against, alone or with one folder, file or dataset.
    Exits 1 when the change is refused.
    """
    report = diff(**options)
    emit(report, format, output, diff_text.render)
    raise click.exceptions.Exit(report.exit_code)
