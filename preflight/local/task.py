"""What one batch is validated with: its plan, its clock and its parameters."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.plan.checks import CheckPlan
from preflight.rules.base import Cell, Context
from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.schema.values import Value, in_utc, parse_timestamp, parse_value, show_value
from preflight.sql.convert import from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import Session, ask


@dataclass(frozen=True)
class Task:
    """`params` are SQL. `keep` are the columns whose converted values are wanted after the scan."""

    session: Session
    plan: CheckPlan
    now: datetime
    params: Mapping[str, str]
    keep: Collection[str] = ()
    exclude_batches: Collection[str] = ()  # leave these stored batches out of uniqueness and baseline lookups

    @property
    def contract(self) -> Contract:
        return self.plan.contract

    def context(self, cells: Mapping[str, Cell], contract: Contract | None = None) -> Context:
        """For the SQL of this dataset's rules, or for that of a rule's other side."""
        now = DUCKDB.literal(self.now.replace(tzinfo=None), TIMESTAMP)
        return Context(DUCKDB, contract or self.contract, cells, self.params.__getitem__, now)


def param_sql(contract: Contract, given: Mapping[str, object]) -> dict[str, str]:
    if lacking := [name for name in contract.params if name not in given]:
        options = " ".join(f"--param {name}=<{contract.params[name]}>" for name in lacking)
        raise PreflightError(f"{contract.position_of('params')}: no value was given for a parameter. Add {options}.")
    literals = {}
    for name, wanted in contract.params.items():
        try:
            value = parse_value(str(given[name]), wanted)
            _require_exact(value, wanted)
        except ValueError as error:
            raise PreflightError(f"--param {name}: {error}") from None
        literals[name] = DUCKDB.cast(DUCKDB.literal(value, wanted), wanted)
    return literals


def _require_exact(value: Value, wanted: ColumnType) -> None:
    if (
        isinstance(value, Decimal)
        and ask(f"select {from_text(DUCKDB, DUCKDB.text(show_value(value)), wanted)}") is None
    ):
        raise ValueError(f"{show_value(value)} is not a valid {wanted}. Give one, or change the parameter's type.")


def clock(now: datetime | date | str | None) -> datetime:
    """The time of a run, in UTC."""
    if now is None or isinstance(now, datetime):
        return in_utc(now or datetime.now(UTC))
    try:
        return parse_timestamp(str(now))
    except ValueError as error:
        raise PreflightError(f"--now: {error}") from None
