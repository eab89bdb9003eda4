from typing import Any

import click

from preflight.api.impact import impact
from preflight.cli.options import F, emit, format_options, project_option
from preflight.reports import impact_text


def evidence_options(function: F) -> F:
    """`manifest` and `query_log`."""
    help = "Search these queries too: SQL text, or a CSV export such as pg_stat_statements'. Repeatable."
    function = click.option("--query-log", metavar="FILE", multiple=True, help=help)(function)
    return click.option("--manifest", metavar="FILE", help="Search the models of this dbt manifest.json.")(function)


@click.command("impact")
@click.argument("contract", metavar="DATASET[.COLUMN]")
@evidence_options
@format_options("text", "json")
@project_option
def command(format: str, output: str | None, **options: Any) -> None:
    """List who reads a dataset or a column, and the columns that nothing reads."""
    emit(impact(**options), format, output, impact_text.render)
