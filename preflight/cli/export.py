from typing import Any

import click

from preflight.api.export import export
from preflight.cli.options import output_option, project_option, write_out
from preflight.interop.carried import Carried
from preflight.text import printable


@click.command("export")
@click.argument("contract")
@click.option("--to", type=click.Choice(["odcs", "pydantic"]), required=True, help="The form to write.")
@output_option
@project_option
def command(contract: str, output: str | None, **options: Any) -> None:
    """Print a contract as ODCS, or as a Pydantic model for its producer.

    What the other form cannot say is named on standard error.
    """
    write_carried(export(contract, **options), output)


def write_carried(carried: Carried, output: str | None) -> None:
    write_out(carried.text, output)
    for note in carried.notes:
        click.echo(printable(note), err=True)
