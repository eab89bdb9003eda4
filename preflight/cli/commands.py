"""The commands, but for `quarantine`. Each imports what it needs only when it runs, so that `check` starts fast."""

import os
from typing import TYPE_CHECKING, Any

import click

import preflight
from preflight.cli import options
from preflight.text import plural, printable

if TYPE_CHECKING:
    from preflight.interop.text import Generated


@click.command
@click.argument("contract", required=False)
@click.argument("files", nargs=-1)
@click.option("--tables", is_flag=True, help="Check each contract's table where it is, and no files.")
@options.name_option
@click.option("--accepted", metavar="PATH", help="Write the accepted rows here: .parquet, .csv or .jsonl.")
@click.option("--held", metavar="PATH", help="Write the held rows here, with their reasons.")
@options.check_options
@options.fail_on_option
@options.format_options()
@options.warehouse_options
@options.resource_options
@options.project_option
def check(contract: str | None, files: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Check batches against their contracts, and store nothing.

    CONTRACT is a dataset's name or a contract's path. With no FILES, the contract's own `files` are read; with no
    CONTRACT, every contract's. In place of a file, table:SCHEMA.NAME is checked in the warehouse,
    and an Avro schema is checked with no rows.
    """
    options.finish(preflight.check(contract, files or None, **given), format, output)


@click.command(short_help="Check batches, store the good rows and quarantine the rest.")
@click.argument("contract", required=False)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.name_option
@click.option("--replaces", metavar="BATCH", help="Swap out this batch, named by its id or its file, for FILE.")
@click.option("--again", is_flag=True, help="Load FILE as a new batch that sorts last, though its content is known.")
@options.accept_shift_option
@options.warehouse_options
@options.check_options
@options.fail_on_option
@options.format_options()
@options.project_option
@options.resource_options
def load(contract: str | None, files: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Check each batch, then write its accepted rows to the table and its held rows to quarantine, all or nothing.

    With no FILE, load what the contract's `files` finds; with no CONTRACT, do so for every contract. A batch that was
    loaded before adds nothing.
    """
    options.finish(preflight.load(contract, files or None, **given), format, output)


@click.command
@click.argument("contract", required=False)
@click.option("--since", metavar="SPAN", default="30d", show_default=True, help="How far back to look for deliveries.")
@options.now_option
@options.fail_on_option
@options.format_options()
@options.warehouse_options
@options.project_option
def status(format: str, output: str | None, **given: Any) -> None:
    """Say what is late, held or stale right now.

    It only reads the warehouse, and exits 1 on every run until the cause is gone. With no CONTRACT, every dataset.
    """
    from preflight.reports.status_text import render

    options.finish(preflight.status(**given), format, output, render)


@click.command
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the files are stale.")
@options.project_option
def compile(check: bool, project_dir: str | None) -> None:
    """Write the dbt files that enforce the contracts."""
    result = preflight.compile(check=check, project_dir=project_dir)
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
        raise click.exceptions.Exit(1)
    click.echo(f"Up to date: {plural(len(result.written) + len(result.unchanged), 'dbt file')}.")


@click.command
@click.argument("contracts", nargs=-1, metavar="[CONTRACT]...")
@click.option("--fail-on", type=click.Choice(["warn"]), help="Exit 1 on a warning.")
@click.option("--manifest", metavar="FILE", help="List the models of this dbt manifest.json that read around a gate.")
@options.now_option
@options.format_options()
@options.project_option
def lint(contracts: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Find errors in contracts, and warn of what has gone stale.

    With no CONTRACT, lint them all. Exits 2 on an error.
    """
    from preflight.reports.evolution_text import render_lint

    options.finish(preflight.lint(*contracts, **given), format, output, render_lint)


@click.command
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option("--against", metavar="GIT_REF", help="Compare the contracts with those at this commit.")
@options.evidence_options
@options.now_option
@options.format_options()
@options.project_option
def diff(format: str, output: str | None, **given: Any) -> None:
    """Check a change to contracts: its version, its notice and whom it breaks.

    Give OLD and NEW, each a file or a folder, or --against, alone or with one folder, file or dataset.
    Exits 1 when the change is refused.
    """
    from preflight.reports.evolution_text import render_diff

    options.finish(preflight.diff(**given), format, output, render_diff)


@click.command
@click.argument("contract", metavar="DATASET[.COLUMN]")
@options.evidence_options
@options.format_options("text", "json")
@options.project_option
def impact(format: str, output: str | None, **given: Any) -> None:
    """List who reads a dataset or a column, and the columns that nothing reads."""
    from preflight.reports.evolution_text import render_impact

    options.emit(preflight.impact(**given), format, output, render_impact)


@click.command
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--update", metavar="CONTRACT", help="Apply the batch's schema to this contract, and print the diff.")
@click.option("--dataset", metavar="NAME", help="The dataset's name, if not that of the source.")
@options.read_option
@click.option("--gate", type=click.Choice(["table", "tests"]), help="The kind of gate in dbt.")
@options.owner_option
@options.output_option
@options.project_option
@options.warehouse_options
def infer(sources: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Print a draft contract, or update one.

    SOURCE is one or more data files, an Avro schema, a table (raw.orders), a dbt model, seed or source's table (orders,
    shop.orders), or a Pydantic model (module:Class). With --output FOLDER/, each source:NAME drafts every table of that
    dbt source.
    """
    if output and given["update"]:
        raise click.UsageError("--update changes the contract's own file, and prints the diff. Leave out --output.")
    if output and (output.endswith(("/", os.sep)) or os.path.isdir(output)):
        _write(preflight.infer(*sources, folder=output, **given), None)
    else:
        _write(preflight.infer(*sources, **given), output)


@click.command
@click.argument("contract")
@click.option("--to", type=click.Choice(["odcs", "pydantic", "avro"]), required=True, help="The format to write.")
@options.output_option
@options.project_option
def export(contract: str, output: str | None, **given: Any) -> None:
    """Print a contract as ODCS, or as a Pydantic model or an Avro schema for its producer.

    What the other format cannot express is named on standard error.
    """
    _write(preflight.export(contract, **given), output)


@click.command
@click.argument("contract")
@click.argument("files", nargs=-1)
@options.check_options
@options.format_options("text", "json")
@options.resource_options
@options.project_option
def backtest(contract: str, files: tuple[str, ...], format: str, output: str | None, **given: Any) -> None:
    """Show what each enforcement policy would have held.

    FILES are past batches, oldest first; with none, the contract's own `files` are read. Nothing is stored.
    """
    from preflight.reports.backtest_text import render

    options.emit(preflight.backtest(contract, files or None, **given), format, output, render)


@click.command
@click.option("--output", "-o", metavar="DIR", help="The folder to write.  [default: preflight-report]")
@click.option("--show-values", is_flag=True, help="Show examples of the offending values, which may be personal.")
@options.warehouse_options
@options.now_option
@options.project_option
def report(**given: Any) -> None:
    """Write a static HTML site: contracts, history, quarantine."""
    click.echo(f"Wrote {printable(str(preflight.report(**given)))}")


@click.command
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.owner_option
@click.option("--project-dir", metavar="DIR", help="The folder to set up, if not the current one.")
def init(files: tuple[str, ...], **given: Any) -> None:
    """Set up a new or an existing dbt project.

    With FILEs of one dataset, also draft its contract. Nothing is overwritten.
    """
    _write(preflight.init(*files, **given), None)


def _write(generated: "Generated", output: str | None) -> None:
    options.write_out(generated.text, output)
    for note in generated.notes:
        click.echo(printable(note), err=True)
