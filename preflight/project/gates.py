"""Which contracts `compile` has given a gate, and where dbt built its tables."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.project.built import LastManifest, table_of
from preflight.project.dbt_project import DbtProject
from preflight.project.profile import Profile
from preflight.project.project import Project
from preflight.schema.columns import TableName
from preflight.text import listed


class Unplaced(PreflightError):
    """A table that dbt should have built cannot be found, or cannot be told from another target's."""


class Gates:
    """`tables` are the warehouse's, and `options` the command's `--database`, `--target` and `--profiles-dir`."""

    def __init__(self, project: Project, tables: Sequence[TableName] = (), options: Mapping[str, Any] = {}) -> None:
        self._project, self._tables, self._options = project, tables, options
        self._dbt = DbtProject(project.root) if (project.root / "dbt_project.yml").is_file() else None

    @cached_property
    def compiled(self) -> set[str]:
        """What the names of each compiled gate's models start with."""
        files = self._dbt.output.rglob("*__quarantine.sql") if self._dbt else ()
        return {path.stem.removesuffix("__quarantine") for path in files}

    def stem(self, contract: Contract) -> str | None:
        """Outside a dbt project, only the warehouse's tables tell that there is a gate."""
        known = self.compiled if self._dbt else {table.name.removesuffix("__audit") for table in self._tables}
        names = (f"{contract.dataset}_v{contract.version.major}", contract.dataset)
        return next((name for name in names if name in known), None)

    def table(self, contract: Contract, part: str) -> TableName | None:
        """The table of one of the gate's models; None where there is no gate. Raises Unplaced."""
        if (stem := self.stem(contract)) is None:
            return None
        name = f"{stem}__{part}"
        built = self._built.get(name)
        found = [table for table in self._tables if table.name.lower() in (name.lower(), built and built.name.lower())]
        fitting = [table for table in found if self._is_targets(table.schema, contract, built)]
        if len(fitting) > 1:
            custom = contract.dbt.internal_config.get("schema")
            schemas = (built and built.schema, custom and f"{self._schemas[0]}_{custom}", self._schemas[0])
            is_named = self._schemas[0] is not None
            fitting = next(([t] for s in schemas for t in fitting if is_named and t.schema == s), fitting)
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise Unplaced(
                f"It could be in {listed(map(str, fitting), 'or', most=5)}. Name dbt's target with --target."
            )
        elsewhere = f" Other targets have {listed(map(str, found), most=3)}." if found else ""
        remedy = "Run `preflight compile` and `dbt build`, or give the --target that dbt builds in."
        raise Unplaced(f"There is no {name} here that this role can read.{elsewhere} {remedy}")

    def without_contract(self) -> list[str]:
        """A note on each compiled gate whose contract is gone or has an error."""
        stems = self.compiled - {self.stem(contract) for contract in self._project.contracts} if self.compiled else ()
        remedy = "Run `preflight lint`, or query"
        return [f"dbt's gate {s} has no valid contract, so it was not read. {remedy} {s}__held." for s in sorted(stems)]

    def unreached(self) -> list[str]:
        """A note for when there is no warehouse that preflight can open."""
        views = listed((f"{stem}__held" for stem in sorted(self.compiled)), most=5)
        return [f"What dbt holds could not be read. Query {views} in dbt's warehouse."] if self.compiled else []

    def _is_targets(self, schema: str, contract: Contract, built: TableName | None) -> bool:
        """dbt builds in the target's schema or in one that starts with it, unless the project names its own."""
        own, others = self._schemas
        if own is None:
            return True
        owners = [name for name in (own, *others) if f"{schema}_".startswith(f"{name}_")]
        if owners:
            return max(owners, key=len) == own
        return schema in (contract.dbt.internal_config.get("schema"), built and built.schema)

    @cached_property
    def _built(self) -> dict[str, TableName]:
        nodes = LastManifest(self._dbt).nodes("model") if self._dbt else ()
        return {node["name"]: table_of(node) for node in nodes}

    @cached_property
    def _schemas(self) -> tuple[str | None, set[str]]:
        """The schema of the target, unless `--database` stands in its place, and those of the profile's others."""
        if self._options.get("--database"):
            return None, set()
        profile = Profile(self._project.root, self._options.get("--profiles-dir"))
        others = set()
        for name in profile.targets():
            with suppress(PreflightError):  # another target may need a variable that is not set here
                others.add(profile.schema(name))
        return profile.schema(self._options.get("--target")), others
