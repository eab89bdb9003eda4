from typing import Any

import click

from preflight.api.infer import infer
from preflight.cli.export import write_carried
from preflight.cli.options import output_option, project_option, warehouse_options


@click.command("infer")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--update", metavar="CONTRACT", help="Apply the batch's shape to this contract, and print the diff.")
@click.option("--dataset", metavar="NAME", help="The dataset's name, if not that of the source.")
@click.option("--owner", metavar="TEAM", help="The team that answers for the data.")
@output_option
@project_option
@warehouse_options
def command(sources: tuple[str, ...], output: str | None, **options: Any) -> None:
    """Print a draft contract, or update one.

    SOURCE is one or more data files, a table (raw.orders), a dbt model, seed or source's table (orders, shop.orders),
    or a Pydantic model (module:Class).
    """
    if output and options["update"]:
        raise click.UsageError("--update changes the contract's own file, and prints the diff. Leave out --output.")
    write_carried(infer(*sources, **options), output)
