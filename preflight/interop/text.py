"""A contract as text: reading its file, and writing YAML that every parser reads the same way."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from preflight.errors import PreflightError
from preflight.parsing.nodes import Entries, parse_yaml, plain
from preflight.schema.values import show_value

_UNFOLDED = 2**30


class Generated(NamedTuple):
    """What `export`, `infer` or `init` wrote. `notes` name what could not be translated, or needs a look."""

    text: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text


def contract_text(path: Path) -> str:
    """With its own line ends and byte order mark."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise PreflightError(f"{path} is not UTF-8. Save it as UTF-8, and run again.") from None


def is_odcs(text: str) -> bool:
    node = parse_yaml(text, "", [])
    return isinstance(node, Entries) and "kind" in node.entries and plain(node.entries["kind"]) == "DataContract"


class _Dumper(yaml.SafeDumper):
    """Writes exact numbers, and quotes text that could pass for anything else."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    is_number_in_yaml_1_2 = re.fullmatch(r"[+-]?(0o)?[0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?", text)
    style = '"' if is_number_in_yaml_1_2 or not text.isprintable() else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _number(dumper: _Dumper, number: Decimal) -> yaml.Node:
    text = show_value(number)
    return dumper.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", text)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_flat = not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_flat)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Decimal, _number)
_Dumper.add_representer(list, _list)


def block(value: Any) -> str:
    """A mapping or a list, over as many lines as it has entries."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_UNFOLDED)


def inline(value: Any) -> str:
    """Any value on one line, safe inside {…} too."""
    node = _Dumper(None, default_flow_style=True, sort_keys=False).represent_data([value])  # type: ignore[arg-type]
    assert isinstance(node, yaml.SequenceNode)
    node.flow_style = True
    text: str = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=_UNFOLDED)
    return text.strip()[1:-1]
