"""What a replay does with each held row: release it, keep it, or let a later batch's row stand."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from preflight.local.decide import are_past, tests_with
from preflight.local.result import Result
from preflight.rules.base import Rule
from preflight.rules.shift import Shift
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import TEXT
from preflight.sql.quoting import quote_name
from preflight.sql.session import Session
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.quarantine import INTEGER, Selection
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.targets.base import Target, literals

_NO_ROWS = "select 0 as _row where false"


class Outcomes(NamedTuple):
    """`unproven` are those of `held` that only a skipped rule keeps there."""

    sql: str  # _row, status, reasons
    accepted_sql: str
    released: int
    held: int
    superseded: int
    unproven: int


def stored_rows(db: Target, batch: StoredBatch) -> str:
    """A SELECT of the rows to judge again. Superseded ones never load, but still count towards a rule's share."""
    columns = {"row_number": INTEGER, "status": TEXT, "reasons": TEXT, "record": TEXT}
    source = f"{Selection([batch], statuses=('held', 'superseded')).source(db)} and row_number is not null"
    cells = """row_number as _row, status, from_json(reasons, '["varchar"]') as reasons, record::varchar as record"""
    return f"select {cells} from ({db.fetch(columns, source)})"


def reasons_then(session: Session, old: str) -> set[str]:
    return {label for (label,) in session.rows(f"select distinct unnest(reasons) from ({old})")}


def blocked_if_unproven(result: Result, reasons: Collection[str]) -> Result:
    """A rule that blocked the batch, and cannot run now, has not been met."""
    contract = result.report.contract
    blocking = {rule.label for rule in _skipped_rules(result) if contract.action_for(rule) == "block"}
    for finding in result.report.findings if result.report.verdict != "block" else ():
        if finding.action == "skipped" and finding.label in blocking and finding.label in reasons:
            others = tuple(other for other in result.report.findings if other != finding)
            message = f"{finding.message}. It blocked this batch, which stays blocked"
            way_out = "--accept-shift" if finding.check == "max_shift" else "--enforce broken_rules=warn"
            remedy = f"To load the batch all the same, replay with {way_out}."
            result = replace(result, report=replace(result.report, findings=others))
            result = result.blocked_by(replace(finding, action="block", message=message, remedy=remedy))
    return result


def is_over_limit_by_overtaken_rows(warehouse: Warehouse, result: Result, batch: StoredBatch) -> bool:
    """Rows that a later batch has put right will not be held, so they must not keep the others out."""
    report = result.report
    if not result.scan or not any(finding.check == "quarantine_limit" for finding in report.findings):
        return False
    bitmap = result.scan.bitmap
    held = warehouse.db.session.value(
        f"select count(*) from {bitmap.flagged} where {bitmap.fails_any(tests_with(result.on_rows, 'quarantine'))}"
        f" and _row not in ({_overtaken(warehouse, result, batch)})"
    )
    whole = max(batch.rows_total - batch.rows_discarded, report.rows.total)
    return not are_past(warehouse.db.session, [(held, report.contract.enforcement.quarantine_limit)], whole)[0]


def outcomes_of(
    warehouse: Warehouse, result: Result, batch: StoredBatch, old: str | None, rows: Collection[int]
) -> Outcomes:
    """With no `old` rows the batch was read from its kept file, and all of its rows are new."""
    session = warehouse.db.session
    total = result.report.rows.total
    old = old or f"select range + 1 as _row, 'held' as status, []::varchar[] as reasons from range({total})"
    holding = (rule for rule in _skipped_rules(result) if not isinstance(rule, Shift))  # It blocks, or is accepted.
    skipped = f"[{literals(rule.label for rule in holding)}]::varchar[]"
    table = session.keep(
        "outcomes",
        f"""select _row, unproven <> [] and today.status is distinct from 'held' as is_unproven,
            case when _row in ({_overtaken(warehouse, result, batch)}) then 'superseded'
                when unproven <> [] then 'held' else coalesce(today.status, 'released') end as status,
            nullif(list_concat(today.reasons, unproven), []) as reasons
        from (
            select _row, list_filter(reasons, lambda r: list_contains({skipped}, r)) as unproven from ({old})
            where status = 'held' and {f"_row in ({literals(rows)})" if rows else "true"}
        ) old left join (select _row, reasons, status from ({result.held_sql()})) today using (_row)""",
    )
    loads = "status in ('released', 'emptied')"
    conditions = (loads, "status = 'held'", "status = 'superseded'", "status = 'held' and is_unproven")
    counts = session.rows(f"select {', '.join(f'count(*) filter ({c})' for c in conditions)} from {table}")[0]
    row = f"#{len(result.columns) + 1}"  # By position, since a declared column may be called `_row`.
    accepted = f"from ({result.accepted_sql(numbered=True)}) where {row} in (select _row from {table} where {loads})"
    return Outcomes(f"select _row, status, to_json(reasons)::varchar from {table}", accepted, *counts)


def _skipped_rules(result: Result) -> list[Rule]:
    """Those that could not run, and would hold or block if they were broken."""
    contract = result.report.contract
    skipped = {finding.label for finding in result.report.findings if finding.action == "skipped"}
    return [rule for rule in contract.rules if rule.label in skipped and contract.action_for(rule) != "warn"]


def _overtaken(warehouse: Warehouse, result: Result, batch: StoredBatch) -> str:
    """A SELECT of the rows whose key a later batch has merged."""
    contract = result.report.contract
    key, bitmap = contract.primary_key, result.scan.bitmap if result.scan else None
    if contract.write != "merge" or bitmap is None or not set(key) <= bitmap.kept.keys():
        return _NO_ROWS
    later_ids = literals(b.batch_id for b in warehouse.batches(batch.dataset) if b.sequence > batch.sequence)
    keys = ", ".join(f"{bitmap.kept[name]} as {quote_name(name)}" for name in key)
    stored = warehouse.rows(contract, [*key, BATCH_ID], among=f"select {keys} from {bitmap.table}")
    if stored is None:
        return _NO_ROWS
    same = " and ".join(f"stored.{quote_name(name)} = own.{bitmap.kept[name]}" for name in key)
    own = f"select {bitmap.row} as _row, {', '.join(bitmap.kept[name] for name in key)} from {bitmap.table}"
    later = f"select 1 from ({stored}) stored where {same} and stored.{BATCH_ID} in ({later_ids})"
    return f"select _row from ({own}) own where exists ({later})"
