"""The values that a run gives to a contract's parameters, and to its clock."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from decimal import Decimal

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.schema.types import ColumnType
from preflight.schema.values import Value, in_utc, parse_timestamp, parse_value, show_value
from preflight.sql.convert import from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.session import ask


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
