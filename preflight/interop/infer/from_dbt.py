"""Drafts a contract from what a dbt project's YAML says of a model, a seed or a source's table."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from preflight.contract.odcs.types import engine_type
from preflight.interop.export.native import Keys, given
from preflight.interop.infer.dbt_names import Names
from preflight.interop.infer.dbt_nodes import Described
from preflight.interop.infer.dbt_tests import Translator, config_of
from preflight.interop.infer.draft import Draft, DraftColumn
from preflight.project.dbt_project import DbtProject, mappings
from preflight.schema.types import ColumnType
from preflight.text import listed

_DOCS = r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}"
_DOC = r"""\{\{\s*doc\(\s*["'](\w+)["']\s*\)\s*\}\}"""
_EXACT_IN_DBT = {"int": "int32", "integer": "int32"}  # dbt holds a model to these very types
_TRANSLATED = ("name", "description", "columns", "config", "constraints", "data_tests", "tests", "data_type", "quote")
_ALSO_CONFIG = ("access", "group", "tags", "meta", "docs")  # dbt takes these beside `config` too


def draft_of_node(dbt: DbtProject, node: Described, found: Draft | None, names: Names) -> Draft:
    """`found` is the draft from its table, if that could be read. A source's table overrules its YAML on columns."""
    draft = Draft(names.dataset(node), f"the dbt {node.kind} {node.name}")
    meta = config_of(node.parent or {}, "meta", {}) | config_of(node.entry, "meta", {})
    owner = meta.get("owner") or config_of(node.entry, "group", None)
    draft.keys = {"owner": owner} if isinstance(owner, str) else {}
    draft.keys |= {"description": _described(dbt, node.entry), node.kind: node.name}
    columns = {column.keys["name"].lower(): column for column in (found.columns if found else ())}
    entries = {str(entry["name"]).lower(): entry for entry in mappings(node.entry.get("columns")) if "name" in entry}
    is_settled = bool(node.source and found)
    if is_settled and (absent := [name for name in entries if name not in columns]):
        draft.notes.append(f"Left out, since the table does not have them: {listed(absent, most=10)}.")
        entries = {name: entry for name, entry in entries.items() if name in columns}
    for name, entry in entries.items():
        guess = DraftColumn({"name": str(entry["name"]), "type": "text"}, remark="a guess: give its real type")
        column = columns.setdefault(name, guess)
        if not is_settled and (declared := _declared_type(entry, is_exact=node.kind == "model")):
            column.keys["type"], column.remark = str(declared), None
        column.keys["description"] = _described(dbt, entry)
    draft.columns = list(columns.values())
    translator = Translator(draft, partial(names.referenced, node), keeps=node.kind == "model")
    for owning, entry in (*((columns[name], entry) for name, entry in entries.items()), (None, node.entry)):
        if node.kind == "model":
            _keep_config(draft, owning, entry)
        translator.translate(owning, entry)
    for column in draft.columns:
        column.suggestions = {key: value for key, value in column.suggestions.items() if key not in column.keys}
    if guessed := [column.keys["name"] for column in draft.columns if (column.remark or "").startswith("a guess")]:
        draft.notes.append(
            f"No type is known for {', '.join(guessed)}. Build the table and run again, or write them in."
        )
    if node.file and node.kind != "source":
        draft.notes.append(
            f"Remove {node.name} from {node.file} before `preflight compile`, which writes its properties."
        )
    if found:
        draft.keys, draft.notes = draft.keys | found.keys, draft.notes + found.notes
        draft.suggestions = {key: value for key, value in found.suggestions.items() if key not in draft.keys}
    return draft


def _keep_config(draft: Draft, column: DraftColumn | None, entry: dict[str, Any]) -> None:
    """What the contract does not say in its own words goes under `dbt`, since the model's own entry is to go."""
    config: Keys = {key: entry[key] for key in _ALSO_CONFIG if entry.get(key) is not None}
    for key, value in config_of(entry, "config", {}).items():
        if key == "tags" and key in config:
            value = [tag for tags in (config[key], value) for tag in (tags if isinstance(tags, list) else [tags])]
        config[key] = config[key] | value if isinstance(config.get(key), dict) and isinstance(value, dict) else value
    config.pop("contract", None)  # `compile` always enforces it
    if config:
        (column or draft).keys["dbt"] = {"config": config}
    rest = [key for key in entry if key not in (*_TRANSLATED, *_ALSO_CONFIG)]
    if day := re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", str(entry.get("deprecation_date"))):
        draft.keys["deprecated"] = {"remove_after": day[0]}
        rest.remove("deprecation_date")
    if rest:
        remedy = " Each version needs a contract of its own." if "versions" in rest else ""
        draft.notes.append(f"Not translated: {listed(map(str, rest))} of {entry['name']}.{remedy}")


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


def freshness_column(draft: Draft, node: Described) -> str | None:
    """The source's `loaded_at_field`, if that is one of the draft's dates or timestamps."""
    field = str(_inherited(node, "loaded_at_field")).strip('"').lower()
    temporal = (c.keys["name"] for c in draft.columns if str(c.keys["type"]).startswith(("date", "timestamp")))
    return next((name for name in temporal if name.lower() == field), None)


def translate_freshness(draft: Draft, node: Described, newest: datetime | None) -> None:
    """`newest` is the latest value of the freshness column, if the table could be read."""
    own, above = (config_of(entry, "freshness", ...) for entry in (node.entry, node.parent or {}))
    limits = {} if own is None else (above if isinstance(above, dict) else {}) | (own if isinstance(own, dict) else {})
    keys = [key for key in ("error_after", "warn_after") if config_of(limits, key, {}).get("count") is not None]
    if not (keys and (field := _inherited(node, "loaded_at_field"))):
        return
    column, count, period = freshness_column(draft, node), limits[keys[0]]["count"], limits[keys[0]].get("period")
    if not (column and isinstance(count, int) and period in ("minute", "hour", "day")) or limits.get("filter"):
        why = "which has a filter or Jinja" if column else "which is not a date or timestamp column"
        draft.notes.append(f"Not translated: the freshness of {field}, {why}.")
        return
    is_stale = newest is not None and datetime.now(UTC) - newest > timedelta(**{f"{period}s": count})
    if is_stale and keys[0] == "error_after":
        draft.notes.append(f"{column} is stale now, so freshness only warns. Remove its action to stop the build.")
    warns = is_stale or keys[0] == "warn_after"
    draft.keys["freshness"] = given(
        {"column": column, "max_age": f"{count}{period[0]}", "action": "warn" if warns else None}
    )


def _inherited(node: Described, key: str) -> Any:
    return config_of(node.entry, key, config_of(node.parent or {}, key, None))
