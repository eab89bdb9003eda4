from typing import Any

import click

from preflight.api.report import report
from preflight.cli.options import now_option, project_option, warehouse_options
from preflight.text import printable


@click.command("report")
@click.option("--output", "-o", metavar="DIR", help="The folder to write.  [default: preflight-report]")
@click.option("--show-values", is_flag=True, help="Show examples of the offending values, which may be personal.")
@warehouse_options
@now_option
@project_option
def command(**options: Any) -> None:
    """Write a static HTML site: contracts, history, quarantine."""
    click.echo(f"Wrote {printable(str(report(**options)))}")
