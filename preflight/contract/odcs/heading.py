"""Reads what an ODCS file says of all its objects: version, team, support and servers."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from preflight.contract.formats import FORMAT_OF_WORD
from preflight.contract.odcs.native import Dataset, children, node_of
from preflight.parsing.fields import Fields
from preflight.parsing.nodes import Entries, Items, Node

NO_OWNER = "unowned"  # the standard lets a contract name no team
_OBJECT = r"\$?\{(?:object|model|table)\}"


def heading_of(document: Fields, defaults: Sequence[Node]) -> dict[str, Any]:
    has_default_owner = any(isinstance(level, Entries) and "owner" in level.entries for level in defaults)
    document.need("version", "1.0.0")
    return {
        "version": node_of(document.value("version", _version) or "0.0.0", document.position_of("version")),
        "owner": _owner(document) or (None if has_default_owner else NO_OWNER),
        "contact": _contact(document),
        "deprecated": "true" if (document.text("status") or "").lower() in ("deprecated", "retired") else None,
    }


def _version(text: str) -> str:
    """The standard allows any text: 2, 1.4 and 1.4.0-rc1 all start with their numbers."""
    if found := re.match(r"[vV]?([0-9]{1,9})(?:[.-]([0-9]{1,9}))?(?:[.-]([0-9]{1,9}))?", text.strip()):
        return ".".join(found.groups("0"))
    raise ValueError(f"{text} has no number by which to tell a later version. Write it like 1.0.0.")


def _owner(document: Fields) -> str | None:
    if isinstance(document.get("team"), Items):
        name, members = None, children(document, "team", "a team member")
    else:
        team = document.child("team", None)
        name, members = team.text("name"), children(team, "members", "a team member")
    present = [member for member in members if member.get("dateOut") is None]
    present.sort(key=lambda member: "owner" not in (member.text("role") or "").lower())
    return name or next((member.text("username") or member.text("name") for member in present), None)


def _contact(document: Fields) -> str | None:
    for channel in children(document, "support", "a support channel"):
        return (channel.text("url") or "").removeprefix("mailto:") or channel.text("channel")
    return None


def read_servers(document: Fields, dataset: Dataset, is_alone: bool) -> None:
    """Local servers give `files` and `read`; where the others agree on a schema, the table is in it."""
    servers = children(document, "servers", "a server")
    physical = dataset.fields.text("physicalName") or dataset.fields.text("name") or dataset.name
    schemas = {schema for server in servers if (schema := server.text("schema"))}
    if not re.fullmatch(r"\w+(\.\w+){0,2}", physical) or dataset.fields.text("physicalType") in ("topic", "file"):
        table = dataset.name
    else:
        table = physical
    if len(schemas) == 1 and "." not in table:
        table = f"{schemas.pop()}.{table}"
    dataset.keys["table"] = None if table == dataset.name else table
    for server in servers:
        path = server.text("path") if server.text("type") == "local" else None
        if path and (is_alone or re.search(_OBJECT, path)):
            pattern = re.sub(_OBJECT, lambda _: physical, path)
            dataset.keys.setdefault("files", []).append(node_of(pattern, server.position_of("path")))
            stated = (server.text("format") or "").lower()
            is_news = stated in FORMAT_OF_WORD and FORMAT_OF_WORD[stated] != format_of(pattern)
            dataset.keys["read"] = {"format": stated if is_news else None, "encoding": server.get("encoding")}


def format_of(pattern: str) -> str | None:
    """The format that a file's name implies."""
    suffixes = (suffix[1:].lower() for suffix in reversed(PurePosixPath(pattern).suffixes))
    return next((FORMAT_OF_WORD[suffix] for suffix in suffixes if suffix in FORMAT_OF_WORD), None)
