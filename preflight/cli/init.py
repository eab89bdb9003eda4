from typing import Any

import click

from preflight.api.init import init
from preflight.cli.export import write_carried


@click.command("init")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--owner", metavar="TEAM", help="The team that answers for the data.")
@click.option("--project-dir", metavar="DIR", help="The folder to set up, if not the current one.")
def command(files: tuple[str, ...], **options: Any) -> None:
    """Set up a new or an existing dbt project.

    With FILEs of one dataset, also draft its contract. Nothing is overwritten.
    """
    write_carried(init(*files, **options), None)
