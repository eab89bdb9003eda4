"""A contract's file as text, for the commands that print it or change it."""

from pathlib import Path

from preflight.errors import PreflightError
from preflight.parsing.nodes import Entries, parse_yaml, plain


def contract_text(path: Path) -> str:
    """With its own line ends and byte order mark."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise PreflightError(f"{path} is not UTF-8. Save it as UTF-8, and run again.") from None


def is_odcs(text: str) -> bool:
    node = parse_yaml(text, "", [])
    return isinstance(node, Entries) and "kind" in node.entries and plain(node.entries["kind"]) == "DataContract"
