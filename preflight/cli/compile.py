import click

from preflight.api.compile import compile
from preflight.cli.options import project_option
from preflight.text import plural, printable


@click.command("compile")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the files are stale.")
@project_option
@click.pass_context
def command(context: click.Context, check: bool, project_dir: str | None) -> None:
    """Write the dbt files that enforce the contracts."""
    result = compile(check=check, project_dir=project_dir)
    for warning in result.warnings:
        click.echo(f"warn     {warning}")
    for word, paths in (
        ("stale" if check else "wrote", result.written),
        ("unused" if check else "removed", result.removed),
    ):
        for path in paths:
            click.echo(f"{word:<8} {printable(path)}")
    if not result.ok:
        click.echo("The dbt files do not match the contracts. Run `preflight compile`, and commit the result.")
        context.exit(1)
    click.echo(f"Up to date: {plural(len(result.written) + len(result.unchanged), 'dbt file')}.")
