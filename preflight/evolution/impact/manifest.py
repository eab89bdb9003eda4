"""Finds the code in a dbt manifest that reads a dataset. What cannot be followed is listed as unknown."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.evolution.impact.lineage import DIALECTS, Usage, trace
from preflight.evolution.impact.readers import Reader, relation_of, uses_of
from preflight.evolution.impact.relation import NONE, Catalog, Origins, Relation, joined, mentioned_in
from preflight.evolution.impact.side_code import Node, fixtures, settings_text, side_code
from preflight.evolution.impact.templates import Templates, Unseen, as_sql
from preflight.parsing.problems import Position
from preflight.project.dbt_project import SIGNATURE

_SECTIONS = ("sources", "nodes", "functions", "exposures", "semantic_models", "unit_tests")
_ADAPTER_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark"}
_SAME_NAMED_DIALECTS = (*DIALECTS, "athena", "clickhouse", "databricks", "fabric", "mysql", "redshift", "spark")


@dataclass(frozen=True)
class Manifest:
    nodes: dict[str, Node]  # each after those that it depends on
    dialects: tuple[str, ...]
    disabled: list[Node]  # another target or variable may enable them
    macros: list[Node]  # the project's and its packages'
    templates: Templates
    project: str | None


def read_manifest(path: Path) -> Manifest:
    path = path / "manifest.json" if path.is_dir() else path
    remedy = "Run `dbt compile`, and give its target/manifest.json."
    try:
        content = json.loads(path.read_bytes())
        nodes = {key: node for section in _SECTIONS for key, node in (content.get(section) or {}).items()}
        _link_functions(nodes)
        order = list(TopologicalSorter({key: _before(node) for key, node in nodes.items()}).static_order())
        adapter = content["metadata"].get("adapter_type")
        if "nodes" not in content or not all("name" in node and "resource_type" in node for node in nodes.values()):
            raise ValueError(path)
        disabled = [node for copies in (content.get("disabled") or {}).values() for node in copies]
        own_packages = ("preflight", "dbt", f"dbt_{adapter}", "dbt_postgres", "dbt_spark")  # adapters extend these two
        project = content["metadata"].get("project_name")
        macros = [
            macro
            for macro in (content.get("macros") or {}).values()
            if macro["package_name"] not in own_packages or macro["package_name"] == project != "preflight"
        ]
        templates = Templates(_code_by_name(macros))
    except OSError as error:
        raise PreflightError(f"The manifest {path} cannot be read: {error.strerror}. {remedy}") from error
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, CycleError) as error:
        raise PreflightError(f"{path} is not a dbt manifest. {remedy}") from error
    own = adapter if adapter in _SAME_NAMED_DIALECTS else _ADAPTER_DIALECTS.get(adapter)
    ordered = {key: nodes[key] for key in order if key in nodes}
    return Manifest(ordered, (own,) if own else DIALECTS, disabled, macros, templates, project)


def _code_by_name(macros: list[Node]) -> dict[str, str]:
    """A dispatched macro counts with the versions of every adapter."""
    code: dict[str, str] = {}
    for macro in macros:
        for name in {macro["name"], macro["name"].partition("__")[2] or macro["name"]}:
            code[name] = code.get(name, "") + macro["macro_sql"]
    return code


def _link_functions(nodes: dict[str, Node]) -> None:
    """dbt may leave out of a function's `depends_on` what it reads, and the walk needs that order."""
    for key, function in nodes.items():
        if function["resource_type"] == "function":
            read = set(mentioned_in(function.get("raw_code") or "", {node["name"] for node in nodes.values()}))
            later, new = set[str](), {key}
            while new:
                later |= new
                new = {other for other, node in nodes.items() if new.intersection(_before(node))} - later
            function["after"] = [other for other, node in nodes.items() if node["name"] in read and other not in later]


class Downstream:
    """Walks the manifest once for one contract. Afterwards `catalog` has every table that holds some of the dataset."""

    def __init__(self, contract: Contract, manifest: Manifest, catalog: Catalog) -> None:
        self.contract, self.manifest, self.catalog = contract, manifest, catalog
        self.homes = {key for key, node in manifest.nodes.items() if holds(node, contract)}
        self.origins: dict[str, Origins] = {}  # by node: the columns that its values or rows come from
        self.doubted: dict[str, str] = {}  # by node: the model, itself or before it, that could not be followed
        self.tables = {node["name"]: _table(node) for node in manifest.nodes.values() if "relation_name" in node}
        found = [*self._walk(), *self._read_side_code(), *self._read_unused_code()]
        self.readers = [reader for reader in found if reader and reader.uses]

    def _walk(self) -> Iterator[Reader | None]:
        for key in self.homes:
            node = self.manifest.nodes[key]
            self._add(node, relation_of(self.contract, with_aliases=not (self.contract.model or is_generated(node))))
        for key, node in self.manifest.nodes.items():
            if key in self.homes or is_generated(node) or node["resource_type"] in ("source", "seed"):
                continue
            if node["resource_type"] in ("exposure", "semantic_model"):
                yield self._read_declaration(node)
            elif node["resource_type"] == "unit_test":
                yield self._read_fixtures(node)
            else:
                yield self._with_unseen_code(node, self._read_sql(key, node))

    def _reached(self, node: Node) -> list[str]:
        """Its parents that hold some of the dataset."""
        return [parent for parent in parents_of(node) if parent in self.homes or parent in self.origins]

    def _read_sql(self, key: str, node: Node) -> Reader | None:
        parents, sql, kind = self._reached(node), _compiled(node) or "", node["resource_type"]
        is_test = kind == "test"
        if is_test and parents and not self.homes.intersection(parents) and "test_metadata" in node:
            return None  # it stands or falls with its model
        is_sql = node.get("language", "sql") == "sql"
        if not parents and not self.catalog.is_named_in(sql if is_sql else node.get("raw_code") or sql):
            return None
        if kind == "operation" and _compiled(node) is not None and not self.catalog.is_named_in(sql):
            return None
        usage = trace(sql, self.catalog, self.manifest.dialects) if is_sql else None
        if usage is None and is_sql and kind == "function":  # its body may be a bare expression
            usage = trace(f"select {sql}", self.catalog, self.manifest.dialects)
        if usage is None:
            unparsed = "its SQL could not be parsed" if sql else "the manifest has no SQL for it; run `dbt compile`"
            return self._not_followed(key, node, parents, unparsed if is_sql else "it is not SQL")
        if is_test:
            return self._reader(node, parents, named=usage.named)
        if lost := [_name(parent) for parent in self._nodes(parents) if _is_lost(parent, usage)]:
            return self._not_followed(key, node, parents, f"its SQL does not read {lost[0]} by its table's name")
        result = usage.result
        if doubt := self._doubt_before(parents):
            self.doubted[key] = doubt
        if result.values or result.rows or doubt:
            self.origins[key] = result.values | result.rows
            self._add(node, result)
        unknown = self.contract.by_name if doubt else ()
        named = usage.named | _columns_in(settings_text(node), result)
        if (node.get("config") or {}).get("incremental_strategy") == "microbatch":  # dbt filters each input on this
            for parent in self._nodes(parents):
                named |= _columns_in(str(parent["config"].get("event_time")), self.catalog.find("", "", _table(parent)))
        return self._reader(node, parents, named=named, star=result.values, rows=result.rows, unknown=unknown)

    def _with_unseen_code(self, node: Node, reader: Reader | None) -> Reader | None:
        """The compiled SQL is one run's. A branch that it did not take may read more."""
        parents = self._reached(node)
        if "test_metadata" in node and reader is None and parents:
            return None
        unseen = self.manifest.templates.unseen(node.get("raw_code") or "", _compiled(node))
        suspects = unseen.suspects(self.catalog, [_table(parent) for parent in self._nodes(parents)])
        doubt = "its Jinja may read more than the compiled SQL shows, as in an is_incremental() branch"
        more = self._reader(node, parents, doubt, unknown=suspects)
        if reader is None or not more.uses.keys() - reader.uses.keys():
            return reader or more
        uses = {**more.uses, **reader.uses}
        return replace(reader, uses={name: uses[name] for name in self.contract.by_name if name in uses}, doubt=doubt)

    def _read_fixtures(self, node: Node) -> Reader:
        named = NONE
        for call, columns in fixtures(node):
            table = (as_sql(f"{{{{ {call} }}}}", "", self.tables) or "").strip('"')
            named |= _columns_in(columns, self.catalog.find("", "", table))
        return self._reader(node, [], named=named)

    def _read_side_code(self) -> Iterator[Reader]:
        for key, node in self.manifest.nodes.items():
            if node["resource_type"] == "source" and _is_in_output(node):
                continue
            this = [_table(node)] if key in self.homes or key in self.origins else []
            for side in side_code(node):
                code = side.code
                sql = as_sql(code, f'"{node.get("schema")}"."{_table(node)}"', self.tables)
                if sql is not None and not self.catalog.is_named_in(sql):
                    continue
                if usage := sql and trace(sql, self.catalog, self.manifest.dialects):
                    reader = self._reader(node, [], named=usage.named, star=usage.result.values)
                else:
                    suspects = self.manifest.templates.unseen(code).suspects(self.catalog, this)
                    reader = self._reader(node, [], "its code could not be followed", unknown=suspects)
                yield replace(reader, name=f"{reader.name} ({side.label})", type=side.type)

    def _read_unused_code(self) -> Iterator[Reader]:
        """Code that this run of dbt had no use for, and another may."""
        templates, nodes = self.manifest.templates, [*self.manifest.nodes.values(), *self.manifest.disabled]
        codes = [node.get("raw_code") or "" for node in nodes]
        codes += [side.code for node in nodes for side in side_code(node)]
        called = {name for code in codes for name in templates.called_by(code)}
        for node in self.manifest.disabled:
            if not is_generated(node):
                code = " ".join([node.get("raw_code") or "", *(side.code for side in side_code(node))])
                suspects = templates.unseen(code).suspects(self.catalog, [])
                yield self._reader(node, [], "it is disabled here, so dbt did not compile it", unknown=suspects)
        for macro in self.manifest.macros:
            if macro["name"] not in called and macro["name"].partition("__")[2] not in called:
                own = Templates({}).unseen(macro["macro_sql"])
                unseen = templates.unseen(macro["macro_sql"]) if self.catalog.read_in(own.text) else Unseen()
                doubt = "no node calls it, but `dbt run-operation` or dbt itself may"
                yield self._reader(macro, [], doubt, unknown=unseen.suspects(self.catalog, []))

    def _nodes(self, keys: list[str]) -> list[Node]:
        return [self.manifest.nodes[key] for key in keys]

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
        parents = self._reached(node)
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
        if node["resource_type"] == "function":
            self.catalog.functions.add(_table(node).lower())


def _compiled(node: Node) -> str | None:
    return node.get("compiled_code", node.get("compiled_sql"))


def _columns_in(text: str, relation: Relation) -> Origins:
    """The origins of the columns that the text names."""
    return joined(relation.find(name) or NONE for name in mentioned_in(text, dict(relation.columns)))


def _table(node: Node) -> str:
    return str(node.get("identifier") or node.get("alias") or node["name"])


def _is_lost(parent: Node, usage: Usage) -> bool:
    """A deferred model or an external source goes by another name in SQL. An ephemeral model is written out in it."""
    is_ephemeral = (parent.get("config") or {}).get("materialized") == "ephemeral"
    return not is_ephemeral and _table(parent).lower() not in usage.tables


def holds(node: Node, contract: Contract) -> bool:
    """Whether the node is the dataset itself: its source, seed or model, or a generated model with its columns."""
    name, kind = str(node["name"]).lower(), node["resource_type"]
    if kind == "source" and contract.source:
        return contract.source == (node["source_name"], node["name"])
    if kind == "source":
        table = str(node.get("identifier") or name).lower()
        schemas = {str(node.get(key)).lower() for key in ("schema", "source_name")}
        is_table = not contract.built_by_dbt and table == contract.table.name.lower()
        return is_table and contract.table.schema.lower() in schemas
    if kind in ("model", "seed", "snapshot") and name == (contract.from_model or "").lower():
        return True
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
    if SIGNATURE in (node.get("raw_code") or "").partition("\n")[0]:
        return True
    is_ours = (node.get("test_metadata") or {}).get(
        "namespace"
    ) == "preflight"  # the rest are a contract's `data_tests`
    return (is_ours or node["resource_type"] == "exposure") and _is_in_output(node)


def _is_in_output(node: Node) -> bool:
    return "/preflight/" in (node.get("original_file_path") or "").replace("\\", "/")


def parents_of(node: Node) -> list[str]:
    return list((node.get("depends_on") or {}).get("nodes") or ())


def _before(node: Node) -> list[str]:
    return [*parents_of(node), *node.get("after", ())]


def _name(node: Node) -> str:
    return f"{node['name']}.v{node['version']}" if node.get("version") else str(node["name"])
