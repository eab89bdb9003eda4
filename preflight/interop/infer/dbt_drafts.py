"""Drafts a dbt project's nodes from their YAML and their rows: one node, or every table of some sources."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from preflight.errors import PreflightError
from preflight.interop.infer.dbt_names import Names, contracted_sources
from preflight.interop.infer.dbt_nodes import Described, described
from preflight.interop.infer.draft import Draft
from preflight.interop.infer.from_data import fill_from_sample
from preflight.interop.infer.from_dbt import draft_of_node, freshness_column, translate_freshness
from preflight.interop.infer.from_table import fill_from_table
from preflight.interop.infer.sample import Sample
from preflight.project.built import LastManifest
from preflight.project.dbt_project import DbtProject
from preflight.project.project import Project
from preflight.schema.columns import TableName
from preflight.sources import as_batch
from preflight.sql.quoting import quote_name, quote_text
from preflight.sql.session import Session
from preflight.text import listed, suggest
from preflight.warehouse import Warehouse

OpenWarehouse = Callable[[], AbstractContextManager[Warehouse]]


class DbtDrafts:
    def __init__(self, project: Project, session: Session, warehouse: OpenWarehouse) -> None:
        self.project, self.session, self.warehouse = project, session, warehouse
        self.dbt = DbtProject(project.root)
        self.manifest = LastManifest(self.dbt)
        self.nodes = described(self.dbt, self.manifest)

    def node_named(self, kind: str, name: str) -> Described | None:
        nodes = [node for node in self.nodes if kind in ("", node.kind)]
        if Path(name).suffix in (".yml", ".yaml") and Path(name).is_file():
            inside = [node for node in nodes if node.file == self.dbt.relative(Path(name).absolute())]
            if len(inside) > 1:
                raise PreflightError(f"{name} describes {listed((n.name for n in inside), most=10)}. Name one of them.")
            return inside[0] if inside else None
        name = Path(name).stem if Path(name).is_file() else name
        tables = [node for node in nodes if node.source]
        placed = [n for n in tables if n.table and name in (str(n.table), str(n.table._replace(database=None)))]
        if named := [*(node for node in nodes if node.name == name), *placed]:
            return named[0]
        if len(tables := [node for node in tables if node.entry["name"] == name]) > 1:
            raise PreflightError(
                f"{name} could be {listed((n.name for n in tables), 'or', most=10)}. Name one of them."
            )
        return tables[0] if tables else None

    def tables_of(self, source: str) -> list[Described]:
        return [node for node in self.nodes if node.source and node.source.name == source]

    def draft(self, node: Described) -> Draft:
        """The YAML need not list every column, nor any type, so the rows are read too where they can be."""
        names = Names([node], self.dbt, self.manifest, self.project.contracts)
        try:
            return self._with_rows(node, names, self.warehouse)
        except PreflightError as error:
            if not node.entry.get("columns"):
                raise PreflightError(f"No YAML lists the columns of {node.name}, so build it first. {error}") from None
            draft = draft_of_node(self.dbt, node, None, names)
            translate_freshness(draft, node, None)
            draft.notes.append(
                f"Its table could not be read, so only the columns that the YAML lists are here. {error}"
            )
            return draft

    def draft_sources(self, wanted: Sequence[str]) -> tuple[list[Draft], list[str]]:
        """A draft for each table of these sources, and a note for each table that is left out."""
        nodes = list({node.name: node for name in wanted for node in self._source_named(name)}.values())
        known = contracted_sources(self.dbt, self.project.contracts)
        notes = [f"{node.name} has a contract already: {known[node.source]}." for node in nodes if node.source in known]
        nodes = [node for node in nodes if node.source not in known]
        with self.warehouse() as opened:
            absent = [node for node in nodes if not opened.db.columns(self._table(node, opened))]
            if absent and len(absent) == len(nodes) and not notes:
                tables = listed((str(node.table) for node in absent), "or", most=3)
                remedy = "Load it, or give the --target that has it, after `dbt parse` for that target."
                raise PreflightError(f"{opened.db.label} has no table {tables}. {remedy}")
            notes += (f"{node.name} is left out, since {opened.db.label} has no table {node.table}." for node in absent)
            nodes = [node for node in nodes if node not in absent]
            names = Names(nodes, self.dbt, self.manifest, self.project.contracts)
            return [self._with_rows(node, names, lambda: nullcontext(opened)) for node in nodes], notes

    def _source_named(self, name: str) -> list[Described]:
        if nodes := self.tables_of(name) or list(filter(None, [self.node_named("source", name)])):
            return nodes
        hint = suggest(name, dict.fromkeys(node.source.name for node in self.nodes if node.source))
        raise PreflightError(
            f"The dbt project has no source {name}. For one of a package, run `dbt parse` first. {hint}"
        )

    def _table(self, node: Described, opened: Warehouse) -> TableName:
        if node.source and not node.table:
            raise PreflightError(f"Jinja names the table of {node.name}. Run `dbt parse`, and then this again.")
        if node.table is None:
            return find_table(opened, node.name)
        table = node.table if node.source else node.table._replace(database=None)
        # PostgreSQL folds the names that dbt does not quote.
        spellings = (table, table._replace(schema=table.schema.lower(), name=table.name.lower()))
        return next((spelled for spelled in spellings if opened.db.columns(spelled)), table)

    def _with_rows(self, node: Described, names: Names, warehouse: OpenWarehouse) -> Draft:
        found, sample = Draft("", ""), Sample(self.session)
        if node.kind == "seed" and node.name in self.dbt.nodes:
            sample.add_file(as_batch(self.dbt.nodes[node.name], self.session))
            fill_from_sample(found, sample)
            return draft_of_node(self.dbt, node, found, names)
        with warehouse() as opened:
            table = self._table(node, opened)
            changes = fill_from_table(found, sample, opened, table)
            draft = draft_of_node(self.dbt, node, found, names)
            column = freshness_column(draft, node)
            translate_freshness(draft, node, _newest(opened, table, column) if column else None)
        if changes and node.source:
            draft.keys["dbt"] = {"gate": "tests"}
            if "bad_values" in draft.keys["enforcement"]:  # with no copy, there is nowhere to keep their text
                draft.keys["enforcement"]["bad_values"] = "warn"
                draft.notes = [note for note in draft.notes if "bad_values" not in note]
            draft.notes.append(
                f"A copy would change {listed(changes, most=5)}, so the gate is tests, which copies nothing."
            )
        return draft


def find_table(warehouse: Warehouse, name: str) -> TableName:
    """A name with no schema is looked for in all of them."""
    if "." in name:
        *database, schema, last = name.split(".")
        return TableName(schema, last, ".".join(database) or None)
    found = warehouse.db.rows(
        "select table_schema, table_name from information_schema.tables"
        f" where table_catalog = {quote_text(warehouse.db.catalog)} and lower(table_name) = {quote_text(name.lower())}"
    )
    tables = sorted(TableName(*row) for row in found)
    if len(tables) != 1:
        has = listed(map(str, tables)) or f"no table {name}"
        raise PreflightError(f"{name} is no file, and {warehouse.db.label} has {has}. Name one as SCHEMA.TABLE.")
    return tables[0]


def _newest(warehouse: Warehouse, table: TableName, column: str) -> datetime | None:
    name = quote_name(column)
    is_real = f"{name} between date '1970-01-01' and date '9999-01-01'"
    seconds = warehouse.db.value(
        f"select extract(epoch from max({name})) from {warehouse.db.name(table)} where {is_real}"
    )
    return None if seconds is None else datetime.fromtimestamp(float(seconds), UTC)
