"""One module for each output format."""

import json
from importlib import import_module
from typing import Any, Protocol

FORMATS = ("text", "json", "junit", "github", "markdown")


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def render(report: Printable, format: str) -> str:
    if format == "json":
        return json.dumps(report.to_dict(), indent=2)
    text: str = import_module(f"preflight.reports.{format}").render(report)
    return text
