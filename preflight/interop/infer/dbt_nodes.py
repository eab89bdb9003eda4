"""The models, seeds and sources' tables of a dbt project, from its YAML and, where that is not enough, its manifest."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from preflight.project.built import LastManifest, Node, table_of
from preflight.project.dbt_project import DbtProject, mappings
from preflight.schema.columns import Source, TableName

_PLACE = ("database", "schema", "identifier")


class Described(NamedTuple):
    """`kind` is model, seed or source. For a source, `parent` is its entry and `entry` that of its table."""

    kind: str
    entry: dict[str, Any]
    file: str | None = None
    parent: dict[str, Any] | None = None
    compiled: Node | None = None  # its node in the manifest

    @property
    def source(self) -> Source | None:
        return Source(str(self.parent["name"]), str(self.entry["name"])) if self.parent else None

    @property
    def name(self) -> str:
        return str(self.source or self.entry["name"])

    @property
    def table(self) -> TableName | None:
        """Where its rows are, unless Jinja names that and there is no manifest."""
        if self.parent and not _has_jinja([(self.parent | self.entry).get(key) for key in _PLACE]):
            schema, name = self.parent.get("schema") or self.parent["name"], self.entry.get("identifier")
            return TableName(str(schema), str(name or self.entry["name"]), self.parent.get("database"))
        return table_of(self.compiled) if self.compiled else None


def described(dbt: DbtProject, manifest: LastManifest) -> list[Described]:
    """Models, seeds and sources' tables; last, the models and seeds that no YAML describes."""
    own = [node for node in manifest.nodes("model", "seed") if node["package_name"] == dbt.settings.get("name")]
    compiled = {node["name"]: node for node in own}
    nodes = [
        Described(kind, entry, dbt.relative(path))
        for kind in ("model", "seed")
        for path, entry in dbt.entries(f"{kind}s")
        if "name" in entry
    ]
    bare = [Described("seed" if p.suffix == ".csv" else "model", {"name": name}) for name, p in dbt.nodes.items()]
    nodes, bare = ([node._replace(compiled=compiled.get(node.name)) for node in part] for part in (nodes, bare))
    return [*nodes, *_sources(dbt, manifest), *bare]


def _sources(dbt: DbtProject, manifest: LastManifest) -> Iterator[Described]:
    """The project's own YAML is newer than the manifest, so it counts wherever it needs no rendering."""
    compiled = {(node["source_name"], node["name"]): node for node in manifest.nodes("source")}
    disabled = {(node["source_name"], node["name"]) for node in manifest.disabled("source")} - compiled.keys()
    tests = [test for test in manifest.nodes("test") if "test_metadata" in test and not _is_generated(test)]
    for path, source in dbt.entries("sources"):
        heading = {key: value for key, value in source.items() if key != "tables"}
        for table in (table for table in mappings(source.get("tables")) if "name" in table and "name" in source):
            key = (str(source["name"]), str(table["name"]))
            if (node := compiled.pop(key, None)) and (_has_jinja([heading, table]) or "overrides" in source):
                yield _rendered(node, tests)._replace(file=dbt.relative(path))
            elif key not in disabled:
                yield Described("source", table, dbt.relative(path), heading, node)
    yield from (
        _rendered(node, tests) for node in compiled.values() if node["package_name"] != dbt.settings.get("name")
    )


def _rendered(node: Node, tests: list[Node]) -> Described:
    """A source's table as YAML would describe it with no Jinja."""
    call = rf"""source\(\s*["']{re.escape(node["source_name"])}["'],\s*["']{re.escape(node["name"])}["']"""
    own = [_as_written(test) for test in tests if re.search(call, str(test["test_metadata"]["kwargs"].get("model")))]
    entry = {
        key: node.get(key) for key in ("name", "identifier", "description", "loaded_at_field", "freshness", "meta")
    }
    entry |= {"columns": list((node.get("columns") or {}).values()), "data_tests": own}
    parent = {"name": node["source_name"], "schema": node["schema"], "database": node.get("database")}
    return Described("source", entry, None, parent | {"meta": node.get("source_meta")}, node)


def _as_written(test: Node) -> dict[str, Any]:
    about = test["test_metadata"]
    arguments = {key: value for key, value in about["kwargs"].items() if key != "model"}
    config = {key: test["config"].get(key) for key in ("severity", "where", "warn_if", "error_if")}
    return {".".join(filter(None, (about.get("namespace"), about["name"]))): arguments | {"config": config}}


def _is_generated(test: Node) -> bool:
    return bool(test["test_metadata"].get("namespace") == "preflight")


def _has_jinja(value: Any) -> bool:
    return bool(re.search(r"\{[{%]", repr(value)))
