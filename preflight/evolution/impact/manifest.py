"""Finds the dbt models, tests and exposures that read a dataset, from a manifest's compiled SQL."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.evolution.impact.lineage import DIALECTS, Usage, trace
from preflight.evolution.impact.readers import Reader, relation_of, uses_of
from preflight.evolution.impact.relation import NONE, Catalog, Origins, Relation, joined
from preflight.parsing.problems import Position
from preflight.project.dbt_project import SIGNATURE

Node = dict[str, Any]

_SECTIONS = ("sources", "nodes", "exposures", "semantic_models")
_ADAPTER_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark"}
_SAME_NAMED_DIALECTS = (*DIALECTS, "athena", "clickhouse", "databricks", "fabric", "mysql", "redshift", "spark")


@dataclass(frozen=True)
class Manifest:
    nodes: dict[str, Node]  # each after those that it depends on
    dialects: tuple[str, ...]


def read_manifest(path: Path) -> Manifest:
    path = path / "manifest.json" if path.is_dir() else path
    remedy = "Run `dbt compile`, and give its target/manifest.json."
    try:
        content = json.loads(path.read_bytes())
        nodes = {key: node for section in _SECTIONS for key, node in (content.get(section) or {}).items()}
        order = list(TopologicalSorter({key: _parents(node) for key, node in nodes.items()}).static_order())
        adapter = content["metadata"].get("adapter_type")
        if "nodes" not in content or not all("name" in node and "resource_type" in node for node in nodes.values()):
            raise ValueError(path)
    except OSError as error:
        raise PreflightError(f"The manifest {path} cannot be read: {error.strerror}. {remedy}") from error
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, CycleError) as error:
        raise PreflightError(f"{path} is not a dbt manifest. {remedy}") from error
    own = adapter if adapter in _SAME_NAMED_DIALECTS else _ADAPTER_DIALECTS.get(adapter)
    return Manifest({key: nodes[key] for key in order if key in nodes}, (own,) if own else DIALECTS)


class Downstream:
    """Walks the manifest once for one contract. Afterwards `catalog` has every table that holds some of the dataset."""

    def __init__(self, contract: Contract, manifest: Manifest, catalog: Catalog) -> None:
        self.contract, self.manifest, self.catalog = contract, manifest, catalog
        self.homes = {key for key, node in manifest.nodes.items() if _holds(node, contract)}
        self.origins: dict[str, Origins] = {}  # by node: the columns that its values or rows come from
        self.doubted: dict[str, str] = {}  # by node: the model, itself or before it, that could not be followed
        self.readers = list(self._walk())

    def _walk(self) -> Iterator[Reader]:
        for key in self.homes:
            node = self.manifest.nodes[key]
            self._add(node, relation_of(self.contract, with_aliases=node["resource_type"] != "model"))
        for key, node in self.manifest.nodes.items():
            if key in self.homes or is_generated(node) or node["resource_type"] in ("source", "seed"):
                continue
            is_sql = node["resource_type"] not in ("exposure", "semantic_model")
            reader = self._read_sql(key, node) if is_sql else self._read_declaration(node)
            if reader and reader.uses:
                yield reader

    def _read_sql(self, key: str, node: Node) -> Reader | None:
        parents = [parent for parent in _parents(node) if parent in self.homes or parent in self.origins]
        sql = node.get("compiled_code") or node.get("compiled_sql") or ""
        is_test = node["resource_type"] == "test"
        if is_test and not self.homes.intersection(parents):
            return None  # it stands or falls with its model
        if not parents and not self.catalog.is_named_in(sql):
            return None
        is_sql = node.get("language", "sql") == "sql"
        usage = trace(sql, self.catalog, self.manifest.dialects) if is_sql else None
        if usage is None:
            unparsed = "its SQL could not be parsed" if sql else "the manifest has no SQL for it; run `dbt compile`"
            return self._not_followed(key, node, parents, unparsed if is_sql else "it is not SQL")
        if is_test:
            return self._reader(node, parents, named=usage.named)
        if lost := [
            _name(parent) for parent in map(self.manifest.nodes.__getitem__, parents) if _is_lost(parent, usage)
        ]:
            return self._not_followed(key, node, parents, f"its SQL does not read {lost[0]} by its table's name")
        result = usage.result
        if doubt := self._doubt_before(parents):
            self.doubted[key] = doubt
        if result.values or result.rows or doubt:
            self.origins[key] = result.values | result.rows
            self._add(node, result)
        unknown = self.contract.by_name if doubt else ()
        return self._reader(node, parents, named=usage.named, star=result.values, rows=result.rows, unknown=unknown)

    def _not_followed(self, key: str, node: Node, parents: list[str], doubt: str) -> Reader:
        if node["resource_type"] == "test" and (column := (node.get("column_name") or "").strip('"').lower()):
            return self._reader(node, parents, named=relation_of(self.contract, True).find(column) or NONE)
        self.origins[key], self.doubted[key] = NONE, _name(node)
        self._add(node, Relation(rest=NONE))
        return self._reader(node, parents, doubt, unknown=self._reaching(parents) if parents else self.contract.by_name)

    def _reaching(self, parents: list[str]) -> Origins:
        """The columns that may be in these nodes."""
        every = frozenset(self.contract.by_name)
        return joined(every if key in self.homes or key in self.doubted else self.origins[key] for key in parents)

    def _doubt_before(self, parents: list[str]) -> str | None:
        return next((self.doubted[parent] for parent in parents if parent in self.doubted), None)

    def _read_declaration(self, node: Node) -> Reader:
        """An exposure or a semantic model names its models, not their columns."""
        parents = [parent for parent in _parents(node) if parent in self.homes or parent in self.origins]
        sure = [parent for parent in parents if parent not in self.doubted]
        return self._reader(node, parents, any=self._reaching(sure), unknown=self._reaching(parents))

    def _reader(self, node: Node, parents: list[str], doubt: str | None = None, **by_use: Any) -> Reader:
        before = self._doubt_before(parents)
        owner = node.get("owner") or {"name": (node.get("meta") or {}).get("owner") or node.get("group")}
        return Reader(
            _name(node),
            node["resource_type"].replace("_", " "),
            uses_of(self.contract, **by_use),
            owner=next((owner[key] for key in ("name", "email") if isinstance(owner.get(key), str)), None),
            through=tuple(_name(self.manifest.nodes[parent]) for parent in parents if parent not in self.homes),
            position=Position(node["original_file_path"]) if node.get("original_file_path") else None,
            doubt=doubt or (before and f"it comes after {before}, which could not be followed"),
        )

    def _add(self, node: Node, relation: Relation) -> None:
        self.catalog.add(node.get("database"), node.get("schema"), _table(node), relation)


def _table(node: Node) -> str:
    return str(node.get("identifier") or node.get("alias") or node["name"])


def _is_lost(parent: Node, usage: Usage) -> bool:
    """A deferred model or an external source goes by another name in SQL. An ephemeral model is written out in it."""
    is_ephemeral = (parent.get("config") or {}).get("materialized") == "ephemeral"
    return not is_ephemeral and _table(parent).lower() not in usage.tables


def _holds(node: Node, contract: Contract) -> bool:
    """Whether the node is the dataset itself: its source, seed or model, or a generated model with its columns."""
    name, kind = str(node["name"]).lower(), node["resource_type"]
    if kind == "source":
        table = str(node.get("identifier") or name).lower()
        schemas = {str(node.get(key)).lower() for key in ("schema", "source_name")}
        is_table = not (contract.seed or contract.model) and table == contract.table.name.lower()
        return is_table and contract.table.schema.lower() in schemas
    if kind == "seed":
        return name == (contract.seed or "").lower()
    if kind != "model":
        return False
    is_this_major = str(node.get("version") or contract.version.major) == str(contract.version.major)
    if contract.model:
        return name == contract.model.lower() and is_this_major
    is_own = re.fullmatch(generated_names(contract, "(?:__checked)?"), name, re.IGNORECASE)
    return bool(is_own) and is_this_major and is_generated(node)


def generated_names(contract: Contract, suffix: str) -> str:
    """A pattern for the names of the contract's generated models, with or without its major in them."""
    major = f"(?:_+v{contract.version.major})?"
    return f"{re.escape(contract.dataset)}{major}{suffix}{major}"


def is_generated(node: Node) -> bool:
    """What `preflight compile` writes reads every column, and only passes the dataset on."""
    if node["resource_type"] == "model":
        return SIGNATURE in (node.get("raw_code") or "").partition("\n")[0]
    is_from_yaml = node["resource_type"] == "exposure" or "test_metadata" in node
    return is_from_yaml and "/preflight/" in (node.get("original_file_path") or "").replace("\\", "/")


def _parents(node: Node) -> list[str]:
    return list((node.get("depends_on") or {}).get("nodes") or ())


def _name(node: Node) -> str:
    return f"{node['name']}.v{node['version']}" if node.get("version") else str(node["name"])
