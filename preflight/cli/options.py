"""The options that commands share. Each has the name of the public function's argument that it sets."""

import os
import sys
from collections.abc import Callable
from functools import reduce, wraps
from itertools import chain
from pathlib import Path
from typing import Any

import click

from preflight.errors import PreflightError
from preflight.reports import FORMATS, Printable, render

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Decorator) -> Decorator:
    return lambda function: reduce(lambda decorated, option: option(decorated), reversed(options), function)


def _pairs(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if lone := [value for value in values if "=" not in value]:
        raise click.BadParameter(
            f"{lone[0]} has no value. Write it like {lone[0]}={'VALUE' if option.name == 'read' else '2026-01-01'}."
        )
    return dict(value.split("=", 1) for value in values)


def _guard_inputs(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def guarded(**given: Any) -> Any:
        values = [value if isinstance(value, tuple) else (value,) for key, value in given.items() if key != "output"]
        paths = [os.path.realpath(item) for item in chain(*values) if isinstance(item, str) and "." in item]
        if given["output"] and os.path.realpath(given["output"]) in paths:
            raise PreflightError(f"--output would overwrite {given['output']}, a file of this run. Give another path.")
        return function(**given)

    return guarded


def _repeatable(*names: str, help: str, **more: Any) -> Decorator:
    return click.option(*names, multiple=True, help=f"{help} Repeatable.", **more)


project_option = click.option("--project-dir", metavar="DIR", help="The folder that has contracts/.")
owner_option = click.option("--owner", metavar="TEAM", help="The team that answers for the data.")
read_option = _repeatable(
    "--read", metavar="KEY=VALUE", callback=_pairs, help="A key of the draft's `read`, such as sheet=Orders."
)
name_option = click.option("--name", metavar="PATH", help="The path that identifies a pipe, as if it were that file.")
now_option = click.option("--now", metavar="TIMESTAMP", help="Run as of this time.")
output_option = together(
    click.option("--output", "-o", metavar="PATH", help="Write to this file, not to standard output."), _guard_inputs
)
fail_on_option = click.option(
    "--fail-on", type=click.Choice(["warn", "quarantine", "block"]), help="The mildest verdict that exits 1."
)
accept_shift_option = click.option("--accept-shift", is_flag=True, help="Make this batch the baseline for later ones.")
check_options = together(
    _repeatable("--enforce", metavar="[KEY=]ACTION", help="Override enforcement for this run."),
    _repeatable("--param", "params", metavar="NAME=VALUE", callback=_pairs, help="A value for a contract's param."),
    now_option,
    _repeatable("--baseline", metavar="FILE", help="Earlier good data for the shift checks, if there is no history."),
)
warehouse_options = together(
    click.option("--database", metavar="FILE|URL", help="A DuckDB file, or a PostgreSQL or Trino URL."),
    click.option("--target", metavar="NAME", help="The target of the dbt profile."),
    click.option("--profiles-dir", metavar="DIR", help="The folder that has dbt's profiles.yml."),
)
resource_options = together(
    click.option("--threads", type=int, metavar="N", help="Use at most this many threads."),
    click.option("--memory-limit", metavar="SIZE", help="Spill to disk past this much memory, such as 1GB."),
)
evidence_options = together(
    click.option("--manifest", metavar="FILE", help="Search the models of this dbt manifest.json."),
    _repeatable("--query-log", metavar="FILE", help="Search these queries: SQL, or CSV as from pg_stat_statements."),
)


def format_options(*formats: str) -> Decorator:
    """`format` and `output`, for `emit`. With no formats named, all are offered."""
    choices = click.Choice(formats or FORMATS)
    return together(click.option("--format", type=choices, default="text", show_default=True), output_option)


def write_out(text: str, output: str | None, *, is_document: bool = True) -> None:
    """Print text, or write it whole to `output`. A document that is redirected is UTF-8, whatever the code page."""
    text = text if text.endswith("\n") or not text else text + "\n"
    if output is None and is_document and not sys.stdout.isatty():
        click.echo(click.unstyle(text).encode(errors="backslashreplace"), nl=False)
    elif output is None:
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    else:
        from preflight.files import write_text

        write_text(Path(output), click.unstyle(text))


def emit(report: Printable, format: str, output: str | None, text: Callable[[Any], str] | None = None) -> None:
    """Write a report in the chosen format. `text` renders it as text, where it is not a Report."""
    write_out(
        text(report) if text and format == "text" else render(report, format), output, is_document=format != "text"
    )


def finish(report: Any, format: str, output: str | None, text: Callable[[Any], str] | None = None) -> None:
    """Write a report, and exit with its code."""
    emit(report, format, output, text)
    raise click.exceptions.Exit(report.exit_code)
