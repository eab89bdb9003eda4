"""The options that commands share. Each has the name of the public function's argument that it sets."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from preflight.errors import PreflightError
from preflight.reports import FORMATS, Printable, render

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _pairs(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if lone := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{lone[0]} has no value. Write it like {lone[0]}=2026-01-01.")
    return dict(value.split("=", 1) for value in values)


def project_option(function: F) -> F:
    return click.option("--project-dir", metavar="DIR", help="The folder that has contracts/.")(function)


def output_option(function: F) -> F:
    @wraps(function)
    def guarded(**given: Any) -> Any:
        others = [item for key, value in given.items() if key != "output" for item in _as_tuple(value)]
        paths = [os.path.realpath(item) for item in others if isinstance(item, str) and "." in item]
        if given["output"] and os.path.realpath(given["output"]) in paths:
            raise PreflightError(f"--output would overwrite {given['output']}, a file of this run. Give another path.")
        return function(**given)

    option = click.option("--output", "-o", metavar="PATH", help="Write to this file, not to standard output.")
    return cast(F, option(guarded))


def _as_tuple(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def format_options(*formats: str) -> Callable[[F], F]:
    """`format` and `output`, for `emit`. With no formats named, all are offered."""
    choices = click.Choice(formats or FORMATS)
    return _together(click.option("--format", type=choices, default="text", show_default=True), output_option)


def now_option(function: F) -> F:
    return click.option("--now", metavar="TIMESTAMP", help="Judge as of this time.")(function)


def enforce_option(function: F) -> F:
    help = "Override enforcement for this run. Repeatable."
    return click.option("--enforce", metavar="[KEY=]ACTION", multiple=True, help=help)(function)


def param_option(function: F) -> F:
    help = "A value for one of the contract's params. Repeatable."
    return click.option("--param", "params", metavar="NAME=VALUE", multiple=True, callback=_pairs, help=help)(function)


def baseline_option(function: F) -> F:
    help = "Earlier good data to compare levels with, where there is no history. Repeatable."
    return click.option("--baseline", metavar="FILE", multiple=True, help=help)(function)


def check_options(function: F) -> F:
    """`enforce`, `params`, `now` and `baseline`."""
    return enforce_option(param_option(now_option(baseline_option(function))))


def fail_on_option(function: F) -> F:
    choices = click.Choice(["warn", "quarantine", "block"])
    return click.option("--fail-on", type=choices, help="The mildest verdict that exits 1.")(function)


def warehouse_options(function: F) -> F:
    """`database`, `target` and `profiles_dir`."""
    decorate: Callable[[F], F] = _together(
        click.option("--database", metavar="FILE|URL", help="A DuckDB file or a PostgreSQL URL."),
        click.option("--target", metavar="NAME", help="The target of the dbt profile."),
        click.option("--profiles-dir", metavar="DIR", help="The folder that has dbt's profiles.yml."),
    )
    return decorate(function)


def resource_options(function: F) -> F:
    """`threads` and `memory_limit`."""
    decorate: Callable[[F], F] = _together(
        click.option("--threads", type=int, metavar="N", help="Use at most this many threads."),
        click.option("--memory-limit", metavar="SIZE", help="Spill to disk past this much memory, such as 1GB."),
    )
    return decorate(function)


def write_out(text: str, output: str | None) -> None:
    """Print text, or write it whole to `output`."""
    text = text if text.endswith("\n") or not text else text + "\n"
    if output is None:
        click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    else:
        from preflight.files import write_text

        write_text(Path(output), click.unstyle(text))


def emit(report: Printable, format: str, output: str | None, text: Callable[[Any], str] | None = None) -> None:
    """Write a report in the chosen format. `text` renders it as text, where it is not a Report."""
    write_out(text(report) if text and format == "text" else render(report, format), output)
