"""Puts together the readers of a dataset from its contract, a dbt manifest and query logs."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from preflight.contract.model import Contract
from preflight.evolution.impact.lineage import DIALECTS, trace
from preflight.evolution.impact.manifest import Downstream, Manifest, generated_names, is_generated, read_manifest
from preflight.evolution.impact.query_log import HIDDEN, Statement, one_a_line, read_log
from preflight.evolution.impact.readers import Reader, relation_of, uses_of
from preflight.evolution.impact.relation import Catalog, mentioned_in
from preflight.plan.report import REPORT_VERSION
from preflight.project.project import PathLike


class Evidence(NamedTuple):
    """What was given to search, beside the contracts."""

    manifest: Manifest | None = None
    statements: tuple[Statement, ...] = ()

    @classmethod
    def read(cls, manifest: PathLike | None, logs: PathLike | Sequence[PathLike]) -> "Evidence":
        paths = [logs] if isinstance(logs, str | os.PathLike) else logs
        statements = tuple(found for path in paths for found in read_log(Path(path)))
        return cls(None if manifest is None else read_manifest(Path(manifest)), statements)


@dataclass(frozen=True)
class ImpactReport:
    """The result of `impact`. `unknown` are the readers that could not be followed: they may read any of it."""

    contract: Contract
    column: str | None
    readers: tuple[Reader, ...]
    unknown: tuple[Reader, ...]
    searched_manifest: bool
    searched_queries: int

    @property
    def unread(self) -> tuple[str, ...]:
        """The declared columns that nothing reads, or may read."""
        used = {name for reader in (*self.readers, *self.unknown) for name in reader.uses}
        return tuple(name for name in self._asked if name not in used)

    @property
    def unnamed(self) -> tuple[str, ...]:
        """Those that nothing is known to name, though a `select *` or a vague reader may take them."""
        named = {name for reader in self.readers for name, use in reader.uses.items() if use == "named"}
        unread = set(self.unread)
        return tuple(name for name in self._asked if name not in named and name not in unread)

    @property
    def _asked(self) -> Sequence[str]:
        return list(self.contract.by_name) if self.column is None else [self.column]

    def to_dict(self) -> dict[str, Any]:
        return {
            "report_version": REPORT_VERSION,
            "dataset": self.contract.dataset,
            "version": str(self.contract.version),
            "column": self.column,
            "readers": [reader.to_dict() for reader in self.readers],
            "unknown": [reader.to_dict() for reader in self.unknown],
            "unread": list(self.unread),
            "unnamed": list(self.unnamed),
            "searched": {"manifest": self.searched_manifest, "queries": self.searched_queries},
        }


def found_readers(contract: Contract, evidence: Evidence) -> list[Reader]:
    """The dbt nodes and the logged queries that read the dataset."""
    catalog, readers, dialects = Catalog(), [], DIALECTS
    if contract.source and not evidence.manifest:  # only a manifest says in which schema a source is
        catalog.add(None, None, contract.source.table, relation_of(contract, with_aliases=True))
    if not contract.built_by_dbt:
        table = contract.table
        catalog.add(table.database, table.schema, table.name, relation_of(contract, with_aliases=True))
    is_placed = False
    if evidence.manifest:
        downstream = Downstream(contract, evidence.manifest, catalog)
        readers, dialects = downstream.readers, (*evidence.manifest.dialects, *DIALECTS)
        is_placed = bool(downstream.homes)
        if not is_placed and not readers:
            doubt = f"it has no source, seed or model for {contract.dataset}; is it the right project's, and current?"
            readers = [Reader("the manifest", "dbt", uses_of(contract, unknown=contract.by_name), doubt=doubt)]
    if not is_placed:  # only a manifest says in which schema dbt builds the dataset, so any schema counts
        versioned = f"{contract.model or contract.dataset}_v{contract.version.major}"
        for name in filter(None, (contract.model or contract.dataset, versioned, contract.built_by_dbt)):
            catalog.add(None, None, name, relation_of(contract))
    statements = (found for found in evidence.statements if not _is_preflights_own(found.sql, contract, evidence))
    return readers + [r for found in statements for r in _logged(found, contract, catalog, dialects) if r.uses]


def _logged(statement: Statement, contract: Contract, catalog: Catalog, dialects: Sequence[str]) -> Iterator[Reader]:
    sql, every = statement.sql, list(contract.by_name)
    suspects = every if catalog.is_named_in(sql) or sql == HIDDEN else mentioned_in(sql, every)
    if not suspects or statement.reads_nothing:
        return
    usage = trace(statement.query, catalog, list(dict.fromkeys(dialects)))
    if usage is None and len(parts := one_a_line(statement)) > 1 and all(trace(p.sql, Catalog()) for p in parts[:1]):
        yield from (reader for part in parts for reader in _logged(part, contract, catalog, dialects))
        return
    hidden = "its text is hidden; export the log as a role with pg_read_all_stats"
    yield Reader(
        str(statement.position),
        "query",
        uses_of(contract, named=usage.named, star=usage.result.values)
        if usage
        else uses_of(contract, unknown=suspects),
        owner=statement.user,
        position=statement.position,
        sql=statement.body,
        calls=statement.calls,
        doubt=None if usage else hidden if sql == HIDDEN else "it could not be parsed",
    )


def _is_preflights_own(sql: str, contract: Contract, evidence: Evidence) -> bool:
    """`load`, and the generated models and tests, read every column and follow the contract by themselves."""
    if "/* preflight */" in sql:
        return True
    if (comment := re.search(r'"node_id": "([^"]+)"', sql)) and evidence.manifest:  # dbt marks what it runs
        return comment[1] in evidence.manifest.nodes and is_generated(evidence.manifest.nodes[comment[1]])
    checked = generated_names(contract, "__checked")
    builds = rf"""\b(?:view|table|into)\s+(?:\S+\.)?["`]?{checked}(?:__dbt_\w+)?\b"""
    return bool(re.search(builds, sql, re.IGNORECASE))
