"""The command line: options in, one call, a report out."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from preflight.cli.interrupts import signal_behind, stop_on_signals
from preflight.errors import PreflightError, disk_error
from preflight.text import printable

COMMANDS = (
    "check", "load", "status", "quarantine", "compile", "lint", "diff", "impact", "infer", "export", "backtest",
    "report", "init",
)  # fmt: skip


class _Commands(click.Group):
    """Imports `quarantine` only if it runs, and turns "could not run" into exit code 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = import_module("preflight.cli.quarantine" if cmd_name == "quarantine" else "preflight.cli.commands")
        return getattr(module, cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version"))
        return super().parse_args(ctx, ["check", *args] if is_bare else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (KeyboardInterrupt, Exception) as error:
            if stopped_by := signal_behind(error):
                click.echo("Interrupted. A batch that was being written is left out whole.", err=True)
                ctx.exit(128 + stopped_by)
            if not isinstance(error, PreflightError) and os.environ.get("PREFLIGHT_DEBUG"):
                raise
            click.echo("\n".join(map(printable, _explained(error).split("\n"))), err=True)
            ctx.exit(2)


def _explained(error: BaseException) -> str:
    if isinstance(error, PreflightError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return str(disk_error(error) or f"{error.filename}: {error.strerror}. Check the path and its rights.")
    if isinstance(error, OSError):
        return f"{error.strerror or error}. Check the room in TMPDIR, and on the disk that the output goes to."
    # Python's own exit code for this would be 1, which says that a contract is broken.
    return f"preflight failed: {type(error).__name__}: {error}\nThis is a bug. Set PREFLIGHT_DEBUG=1 to see where."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="preflight-contracts", prog_name="preflight")
def program() -> None:
    """Enforce data contracts in the producer's CI, before the load and in dbt.

    With no command, check every contract's files. Exit codes: 0 safe to go on, 1 a contract is broken, 2 could not run.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # Python makes few objects here, and most live to the end. Collecting them would be a tenth of a small check.
    gc.set_threshold(200_000)
    stop_on_signals()
    try:
        program(prog_name="preflight")
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The work is done, and its exit code stands.
        gc.freeze()
