"""Runs a contract's ODCS quality queries on one batch."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal

import duckdb

from preflight.contract.model import Contract
from preflight.contract.rules import Query
from preflight.plan.report import Finding
from preflight.schema.values import in_utc, show_value
from preflight.sql.expressions.queries import BATCH, confined
from preflight.sql.quoting import quote_text
from preflight.sql.session import Session, reason_of
from preflight.text import shortened

_OPERATORS: dict[str, tuple[str, Callable[..., bool]]] = {
    "mustBe": ("be", lambda found, limit: found == limit),
    "mustNotBe": ("not be", lambda found, limit: found != limit),
    "mustBeGreaterThan": ("be above", lambda found, limit: found > limit),
    "mustBeGreaterOrEqualTo": ("be at least", lambda found, limit: found >= limit),
    "mustBeLessThan": ("be below", lambda found, limit: found < limit),
    "mustBeLessOrEqualTo": ("be at most", lambda found, limit: found <= limit),
    "mustBeBetween": ("be between", lambda found, low, high: low <= found <= high),
    "mustNotBeBetween": ("not be between", lambda found, low, high: not low <= found <= high),
}


def query_findings(
    session: Session, contract: Contract, rules: Sequence[Query], batch_sql: str, now: datetime | None = None
) -> list[Finding]:
    """`batch_sql` is a SELECT of the batch's converted rows under their declared names."""
    clock = f"cast({quote_text(in_utc(now).isoformat())} as timestamptz)" if now else "now()"
    return [finding for rule in rules if (finding := _finding(session, contract, rule, batch_sql, clock))]


def _finding(session: Session, contract: Contract, rule: Query, batch_sql: str, clock: str) -> Finding | None:
    try:
        found = _measured(session, confined(rule.sql, contract, clock), batch_sql)
    except ValueError as error:
        message, remedy = (
            f"the query {rule.subject} {error}",
            "Write it as one DuckDB SELECT of one number from {object}.",
        )
        return Finding(rule.check, rule.subject, "skipped", message, remedy=remedy, position=rule.position)
    for operator, operands in rule.comparisons:
        words, holds = _OPERATORS[operator]
        if not holds(found, *operands):
            limit = " and ".join(map(show_value, operands))
            message = f"the query {rule.subject} gives {show_value(found)}, and must {words} {limit}"
            about = shortened(rule.description, 200) if rule.description else None
            return Finding(rule.check, rule.subject, contract.action_for(rule), message, None, about, (), rule.position)
    return None


def _measured(session: Session, query: str, batch_sql: str) -> Decimal:
    try:
        rows = session.rows(f"with {BATCH} as ({batch_sql}) select * from ({query}) limit 2")
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        if column := re.search(r'Referenced column "(.*?)" not found', reason := reason_of(error)):
            reason = f"{column[1]} is not a declared column of this batch"
        raise ValueError(f"cannot run: {reason.rstrip('.!')}.") from None
    match rows:
        case [(int() | Decimal() as number,)]:
            return Decimal(number)
        case [(float() as number,)] if math.isfinite(number):
            return Decimal(repr(number))
        case [] | [(None,)]:
            raise ValueError("gives no value for this batch.")
    raise ValueError("does not give one number.")
