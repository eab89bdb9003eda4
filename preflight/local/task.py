"""What one batch is validated with: its plan, its clock and its parameters."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.local.delivery import Delivery, no_value
from preflight.plan.checks import CheckPlan
from preflight.rules.base import Cell, Context
from preflight.schema.types import TIMESTAMP, ColumnType
from preflight.schema.values import Value, in_utc, parse_timestamp, parse_value, show_value
from preflight.sql.convert import from_text
from preflight.sql.dialects.base import Dialect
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
    delivery: Delivery = Delivery()

    @property
    def contract(self) -> Contract:
        return self.plan.contract

    def context(self, cells: Mapping[str, Cell], contract: Contract | None = None) -> Context:
        """For the SQL of this dataset's rules, or for that of a rule's other side."""
        now, start = (
            DUCKDB.literal(time.replace(tzinfo=None), TIMESTAMP) if time else None
            for time in (self.now, self.delivery.start(self.contract))
        )
        return Context(DUCKDB, contract or self.contract, cells, self.params.__getitem__, str(now), start)


def param_sql(
    plan: CheckPlan, given: Mapping[str, object], delivery: Delivery, label: str, dialect: Dialect = DUCKDB
) -> dict[str, str]:
    """A placeholder needs a value only if some SQL reads it."""
    contract = plan.contract
    own = {name: delivery.text_for(contract, name, contract.params[name]) for name in delivery.values}
    texts = {name: own.get(name, given.get(name)) for name in contract.params if name in own or name in given}
    lacking = [name for name in contract.params if name not in texts]
    if declared := [name for name in lacking if name not in contract.placeholders]:
        options = " ".join(f"--param {name}=<{contract.params[name]}>" for name in declared)
        raise PreflightError(f"{contract.position_of('params')}: no value was given for a parameter. Add {options}.")
    if used := [name for name in lacking if name in plan.names_in_sql("param")]:
        raise no_value(contract, label, used)
    literals = {}
    for name, text in texts.items():
        wanted = contract.params[name]
        try:
            value = parse_value(str(text), wanted)
            _require_exact(value, wanted)
        except ValueError as error:
            origin = f"{label}, placeholder {name}" if name in own else f"--param {name}"
            raise PreflightError(f"{origin}: {error}") from None
        literals[name] = dialect.cast(dialect.literal(value, wanted), wanted)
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
