"""`lint` for a terminal: one `file:line` message a line, which editors can follow."""

from preflight.evolution.lint import LintReport
from preflight.text import plural, printable


def render(report: LintReport) -> str:
    counts = [plural(len(report.errors), "error")] if report.errors else []
    counts += [plural(len(report.warnings), "warning")] if report.warnings else []
    counts.append(plural(len(report.contracts), "valid contract"))
    lines = [f"{'ERROR' if report.errors else report.verdict.upper()}  {', '.join(counts)}"]
    lines += [f"{position}: error: {message}" for position, message in report.errors]
    lines += [f"{w.position}: warning: {w.message.rstrip('.')}. {w.remedy}" for w in report.warnings]
    return "\n".join(map(printable, lines))
