"""What a replay does with each held row: release it, keep it, or let a later batch's row stand."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from preflight.contract.model import Footer
from preflight.findings import Finding
from preflight.local.decide import are_past, tests_with
from preflight.local.delivery import Delivery
from preflight.local.detection import declared_formats
from preflight.local.keys import is_outranked
from preflight.local.result import Result
from preflight.rules.base import MetricRule, Rule
from preflight.schema.columns import BATCH_ID
from preflight.schema.types import NUMBERS, TEMPORAL, TEXT
from preflight.sql.quoting import quote_name
from preflight.sql.session import Session
from preflight.warehouse.store.batches import StoredBatch
from preflight.warehouse.store.quarantine import INTEGER, Selection
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.targets.base import Target, literals

_NO_ROWS = "select 0 as _row where false"


class Outcomes(NamedTuple):
    """`unproven` are those of `held` that only a skipped rule keeps there. `passing` may include superseded rows."""

    sql: str  # _row, status, reasons
    passing_sql: str  # _row
    passing: int
    released: int
    held: int
    superseded: int
    unproven: int


def stored_rows(db: Target, batch: StoredBatch) -> str:
    """A SELECT of the rows to validate again. Superseded ones never load, but still count towards a rule's share."""
    columns = {"row_number": INTEGER, "status": TEXT, "reasons": TEXT, "record": TEXT}
    source = f"{Selection([batch], statuses=('held', 'superseded')).source(db)} and row_number is not null"
    cells = """row_number as _row, status, from_json(reasons, '["varchar"]') as reasons, record::varchar as record"""
    return f"select {cells} from ({db.fetch(columns, source)})"


def reasons_then(session: Session, old: str) -> set[str]:
    return {label for (label,) in session.rows(f"select distinct unnest(reasons) from ({old})")}


def blocked_if_unproven(result: Result, reasons: Collection[str], *, accept_shift: bool) -> Result:
    """A rule that blocked the batch, and cannot run now, has not been met."""
    contract = result.report.contract
    blocking = {rule.label: rule for rule in _skipped_rules(result) if contract.action_for(rule) == "block"}
    for finding in result.report.findings if result.report.verdict != "block" else ():
        if finding.action == "skipped" and finding.label in blocking and finding.label in reasons:
            if (needs_history := _needs_history(blocking[finding.label])) and accept_shift:
                continue
            others = tuple(other for other in result.report.findings if other != finding)
            message = f"{finding.message}. It blocked this batch, which stays blocked"
            way_out = "--accept-shift" if needs_history else "--enforce broken_rules=warn"
            remedy = f"To load the batch all the same, replay with {way_out}."
            result = replace(result, report=replace(result.report, findings=others))
            result = result.blocked_by(replace(finding, action="block", message=message, remedy=remedy))
    return result


def blocked_if_still_ambiguous(result: Result, first: Collection[Finding]) -> Result:
    """To discard the rows in a second format says nothing of how the others are meant. Only the contract can."""
    contract = result.report.contract
    now, settled = {finding.label for finding in result.report.findings}, declared_formats(contract)
    for finding in first:
        column = contract.by_name.get(finding.subject or "")
        is_open = column and column.type.family in (*NUMBERS, *TEMPORAL) and column.name not in settled
        if finding.check == "ambiguous" and finding.action == "block" and is_open and finding.label not in now:
            result = result.blocked_by(finding)
    return result


def blocked_if_footer_was_wrong(result: Result, first: Collection[Finding]) -> Result:
    """Held rows cannot answer for a footer, which only the file has."""
    wrong = next((f for f in first if (f.check, f.action) == ("footer", "block")), None)
    return result.blocked_by(wrong) if wrong and isinstance(result.report.contract.read.footer, Footer) else result


def is_over_limit_by_overtaken_rows(
    session: Session, result: Result, batch: StoredBatch, overtaken: Callable[[Result], str]
) -> bool:
    """Rows that a later batch has put right will not be held, so they must not keep the others out."""
    report = result.report
    if not result.scan or not any(finding.check == "quarantine_limit" for finding in report.findings):
        return False
    bitmap = result.scan.bitmap
    held = session.value(
        f"select count(*) from {bitmap.flagged} where {bitmap.fails_any(tests_with(result.on_rows, 'quarantine'))}"
        f" and _row not in ({overtaken(result)})"
    )
    whole = max(batch.rows_total - batch.rows_discarded, report.rows.total)
    return not are_past(session, [(held, report.contract.enforcement.quarantine_limit)], whole)[0]


def outcomes_of(session: Session, result: Result, old: str | None, rows: Collection[int], overtaken: str) -> Outcomes:
    """With no `old` rows the batch was read from its kept file, and all of its rows are new.

    An `overtaken` row that passes goes into merge history, from which a correction may bring it back. Under
    `order_by` it counts as accepted, as any older version does. While a batch is blocked, all of its rows wait.
    """
    total = result.report.rows.total
    old = old or f"select range + 1 as _row, 'held' as status, []::varchar[] as reasons from range({total})"
    holding = (rule for rule in _skipped_rules(result) if not _needs_history(rule))  # It blocks, or is accepted.
    skipped = f"[{literals(rule.label for rule in holding)}]::varchar[]"
    overtaken = _NO_ROWS if result.report.verdict == "block" else overtaken
    is_settled = "not passes" if result.report.contract.merge.order_by else "true"
    table = session.keep(
        "outcomes",
        f"""select _row, unproven <> [] and today.status is distinct from 'held' as is_unproven,
            unproven = [] and today.status is distinct from 'held' as passes,
            case when {is_settled} and _row in ({overtaken}) then 'superseded'
                when unproven <> [] then 'held' else coalesce(today.status, 'released') end as status,
            nullif(list_concat(today.reasons, unproven), []) as reasons
        from (
            select _row, list_filter(reasons, lambda r: list_contains({skipped}, r)) as unproven from ({old})
            where status = 'held' and {f"_row in ({literals(rows)})" if rows else "true"}
        ) old left join (select _row, reasons, status from ({result.held_sql()})) today using (_row)""",
    )
    loads = "status in ('released', 'emptied')"
    conditions = ("passes", loads, "status = 'held'", "status = 'superseded'", "status = 'held' and is_unproven")
    counts = session.rows(f"select {', '.join(f'count(*) filter ({c})' for c in conditions)} from {table}")[0]
    passing = f"select _row from {table} where passes"
    return Outcomes(f"select _row, status, to_json(reasons)::varchar from {table}", passing, *counts)


def _skipped_rules(result: Result) -> list[Rule]:
    """Those that could not run, and would hold or block if they were broken."""
    contract = result.report.contract
    skipped = {finding.label for finding in result.report.findings if finding.action == "skipped"}
    return [rule for rule in contract.rules if rule.label in skipped and contract.action_for(rule) != "warn"]


def _needs_history(rule: Rule) -> bool:
    return isinstance(rule, MetricRule) and rule.drift is not None


def overtaken_rows(warehouse: Warehouse, result: Result, delivery: Delivery) -> str:
    """A SELECT of the rows whose key the table has from a later batch, or in a higher version."""
    contract, bitmap = result.report.contract, result.scan.bitmap if result.scan else None
    key, version = contract.primary_key, contract.merge.order_by
    if contract.write != "merge" or bitmap is None or not {*key, *version} <= bitmap.kept.keys():
        return _NO_ROWS
    keys = ", ".join(f"{bitmap.kept[name]} as {quote_name(name)}" for name in key)
    among, columns = f"select {keys} from {bitmap.table}", list(dict.fromkeys((*key, *version, BATCH_ID)))
    if not (stored := warehouse.rows(contract, columns, among=among, exclude_batches=delivery.exclude_batches)):
        return _NO_ROWS
    kept = dict.fromkeys(bitmap.kept[name] for name in (*key, *version))
    own = f"select {bitmap.row} as _row, {', '.join(kept)} from {bitmap.table}"
    return f"select _row from ({own}) own where {is_outranked(contract, bitmap.kept, stored, delivery)}"
