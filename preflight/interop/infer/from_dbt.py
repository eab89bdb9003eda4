"""Drafts a contract from what a dbt project's YAML says of a model, a seed or a source's table."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from preflight.contract.odcs.types import engine_type
from preflight.interop.infer.dbt_tests import config_of, translate_tests
from preflight.interop.infer.draft import Draft, DraftColumn, dataset_name
from preflight.project.dbt_project import DbtProject, mappings
from preflight.schema.columns import TableName
from preflight.schema.types import ColumnType

_DOCS = r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}"
_DOC = r"""\{\{\s*doc\(\s*["'](\w+)["']\s*\)\s*\}\}"""
_EXACT_IN_DBT = {"int": "int32", "integer": "int32"}  # dbt holds a model to these very types


class Described(NamedTuple):
    """`kind` is model, seed or source. For a source, `parent` is its entry and `entry` that of its table."""

    kind: str
    entry: dict[str, Any]
    file: str | None = None
    parent: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return f"{self.parent['name']}.{self.entry['name']}" if self.parent else str(self.entry["name"])

    @property
    def table(self) -> TableName | None:
        """A source's table, where the YAML names it without Jinja."""
        if not self.parent:
            return None
        table = TableName(
            str(self.parent.get("schema") or self.parent["name"]),
            str(self.entry.get("identifier") or self.entry["name"]),
        )
        return None if "{" in str(table) else table


def described(dbt: DbtProject) -> Iterator[Described]:
    """Models, seeds and sources' tables; last, the models and seeds that no YAML describes."""
    for kind in ("model", "seed"):
        yield from (Described(kind, e, dbt.relative(path)) for path, e in dbt.entries(f"{kind}s") if "name" in e)
    for path, source in dbt.entries("sources"):
        tables = mappings(source.get("tables")) if "name" in source else []
        yield from (Described("source", table, dbt.relative(path), source) for table in tables if "name" in table)
    yield from (Described("seed" if p.suffix == ".csv" else "model", {"name": name}) for name, p in dbt.nodes.items())


def built_table(dbt: DbtProject, node: Described) -> TableName | None:
    """Where dbt last built a model or seed."""
    try:
        nodes = json.loads((dbt.root / str(dbt.settings.get("target-path", "target")) / "manifest.json").read_bytes())[
            "nodes"
        ]
        found = nodes[f"{node.kind}.{dbt.settings.get('name')}.{node.name}"]
        return TableName(found["schema"], found["alias"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def draft_of_node(dbt: DbtProject, node: Described, found: list[DraftColumn]) -> Draft:
    """`found` are the columns as its table has them, if it could be read. What the YAML declares wins."""
    name = str(node.entry["name"])
    dataset = {"model": name, "seed": name.removeprefix("raw_") if name.startswith("raw_") else f"{name}_checked"}
    draft = Draft(dataset.get(node.kind) or dataset_name(name) or "source", f"the dbt {node.kind} {node.name}")
    meta = config_of(node.parent or {}, "meta", {}) | config_of(node.entry, "meta", {})
    owner = meta.get("owner") or config_of(node.entry, "group", None)
    draft.keys = {"owner": owner} if isinstance(owner, str) else {}
    draft.keys |= {"description": _described(dbt, node.entry)}
    draft.keys |= {"table": str(node.table or node.name)} if node.parent else {node.kind: name}
    columns = {column.keys["name"].lower(): column for column in found}
    for entry in (entry for entry in mappings(node.entry.get("columns")) if "name" in entry):
        column = columns.get(str(entry["name"]).lower())
        if column is None:
            column = DraftColumn({"name": str(entry["name"]), "type": "text"}, remark="a guess: give its real type")
            columns[str(entry["name"]).lower()] = column
        if declared := _declared_type(entry, is_exact=node.kind == "model"):
            column.keys["type"], column.remark = str(declared), None
        column.keys["description"] = _described(dbt, entry)
        translate_tests(draft, column, entry)
    draft.columns = list(columns.values())
    translate_tests(draft, None, node.entry)
    _translate_freshness(draft, node)
    for column in draft.columns:
        column.suggestions = {key: value for key, value in column.suggestions.items() if key not in column.keys}
    if guessed := [column.keys["name"] for column in draft.columns if (column.remark or "").startswith("a guess")]:
        draft.notes.append(
            f"No type is known for {', '.join(guessed)}. Build the table and run again, or write them in."
        )
    if node.parent and not node.table:
        draft.notes.append(f"Jinja names the table of {node.name}, so `table` is a guess. Write in the real one.")
    if node.file and node.kind != "source":
        draft.notes.append(f"Remove {name} from {node.file} before `preflight compile`, which writes its properties.")
    return draft


def _declared_type(entry: dict[str, Any], is_exact: bool) -> ColumnType | None:
    text = str(entry.get("data_type") or "").strip().lower()
    return engine_type(_EXACT_IN_DBT.get(text, text) if is_exact else text)


def _described(dbt: DbtProject, entry: dict[str, Any]) -> str | None:
    text = str(entry.get("description") or "")
    if re.search(_DOC, text):
        folders = dbt.settings.get("docs-paths") or dbt.settings.get("model-paths") or ["models"]
        pages = (page for folder in folders for page in sorted((dbt.root / str(folder)).rglob("*.md")))
        docs = dict(doc for page in pages for doc in re.findall(_DOCS, page.read_text("utf-8", "replace"), re.DOTALL))
        text = re.sub(_DOC, lambda call: docs.get(call[1], call[0]).strip(), text)
    return text.strip() or None


def _translate_freshness(draft: Draft, node: Described) -> None:
    field = config_of(node.entry, "loaded_at_field", config_of(node.parent or {}, "loaded_at_field", None))
    limits = config_of(node.entry, "freshness", config_of(node.parent or {}, "freshness", None))
    if not (field and isinstance(limits, dict)):
        return
    column = next((c.keys for c in draft.columns if c.keys["name"].lower() == str(field).lower()), {})
    key = next((key for key in ("error_after", "warn_after") if isinstance(limits.get(key), dict)), None)
    if key and str(column.get("type")).startswith(("date", "timestamp")):
        max_age = f"{limits[key].get('count')}{str(limits[key].get('period'))[0]}"
        draft.keys["freshness"] = {"column": column["name"], "max_age": max_age} | (
            {"action": "warn"} if key == "warn_after" else {}
        )
    else:
        draft.notes.append(f"Not translated: the freshness of {field}, which is not a date or timestamp column.")
