"""The checked rows: each one converted, and marked with the rules that it breaks."""

from collections.abc import Sequence

from preflight.contract.model import Contract
from preflight.plan.checks import Check, CheckPlan
from preflight.plan.portable import Engine, batch_key, context_for, translated
from preflight.plan.portable.audit import audit_sql, is_held
from preflight.plan.portable.cells import cells_of, cells_sql
from preflight.rules.base import Context, LookupRule, RowRule, UniqueRule, is_filled, is_repeated, is_tied
from preflight.rules.conditions import Expect
from preflight.rules.keys import PrimaryKey
from preflight.sql.convert import comparable, orderable
from preflight.sql.dialects.base import Dialect

_PASSED_ON = ("_batch_id", "_shape_warns", "_checked_at", "_undeclared", "_record")


def checked_sql(plan: CheckPlan, readings: str, engine: Engine) -> str:
    """`readings` is a SELECT of `_value_N` and `_empty_N` for each column's names, with `_PASSED_ON`."""
    contract, dialect, checks = plan.contract, engine.dialect, plan.row_checks
    row = context_for(contract, engine, cells_of(contract.columns, dialect))
    kept = [*map(dialect.quote, contract.by_name), *_PASSED_ON, *["_is_delete"] * contract.has_merge_options]
    flags = [f"  coalesce({_flag(check, plan, row, engine)}, false) as {check.flag}" for check in checks]
    lines = [f"  {', '.join(kept)}", f"  {batch_key(contract, dialect)} as _batch", *flags]
    lookups = [check for check in checks if isinstance(check.rule, LookupRule)]
    joins = "".join(f"\n{lookup_join(check, contract, 'cells', engine)}" for check in lookups)
    cells = cells_sql(contract.columns, readings, dialect)
    if contract.has_merge_options:
        cells = f"  select *, {', '.join(_merge_columns(plan, row, engine))}\n  from (\n{cells}\n  ) as cells"
    cells = f"with cells as {dialect.materialized}(\n{cells}\n)"
    return _with_earlier_keys(f"{cells}\n\nselect\n" + ",\n".join(lines) + f"\nfrom cells{joins}", kept, plan, engine)


def breaks(rule: RowRule, contract: Contract, row: Context, engine: Engine, among: str | None = None) -> str:
    """Whether a row breaks the rule, alone or by repeating another of its batch. `among` picks the rows to compare."""
    alone = translated(rule, engine, lambda: rule.fails(row))
    if not isinstance(rule, UniqueRule):
        return alone
    within = [engine.dialect.quote(contract.batch_by)] if contract.batch_by else []
    key = [row.value(name) for name in rule.reads(contract)]
    if isinstance(rule, PrimaryKey) and rule.version:
        values = (orderable(row.value(c.name), c.type, engine.dialect) for c in contract.columns)
        repeated = is_tied(key, [value for value in values if value not in key], within)
    else:
        repeated = is_repeated([f"case when {among} then {value} end" for value in key] if among else key, within)
    return repeated if alone == "false" else f"({alone} or {repeated})"


def winners_sql(plan: CheckPlan, accepted: str, dialect: Dialect) -> str:
    """Of a SELECT of accepted rows like `checked_sql`: the one that wins each key, less the deleted ones."""
    contract = plan.contract
    order = [
        *_versions(contract, dialect),
        *_in_order(contract, [contract.batch_by] if contract.batch_by else [], dialect),
    ]
    window = (
        f"partition by {', '.join(map(dialect.quote, contract.primary_key))} order by {', '.join(order) or '_batch'}"
    )
    ranked = f"select *, row_number() over ({window}) as _is_nth from (\n{accepted}\n) as accepted"
    return f"select * from ({ranked}) as ranked where _is_nth = 1 and not _is_delete"


def _merge_columns(plan: CheckPlan, row: Context, engine: Engine) -> list[str]:
    """`_is_delete`, and `_is_winner` for one row with the highest version of each key in its batch."""
    contract, dialect = plan.contract, engine.dialect
    deletes = Expect("merge.delete_when", (), "", position=contract.position_of("merge"))
    is_delete = translated(deletes, engine, lambda: plan.is_delete(row) or "false")
    key = ", ".join(map(dialect.quote, [*filter(None, [contract.batch_by]), *contract.primary_key]))
    order = ", ".join(_versions(contract, dialect))
    is_winner = f"row_number() over (partition by {key} order by {order}) = 1" if order else "true"
    return [f"{is_delete} as _is_delete", f"{is_winner} as _is_winner"]


def _versions(contract: Contract, dialect: Dialect) -> list[str]:
    return _in_order(contract, contract.merge.order_by, dialect)


def _in_order(contract: Contract, names: Sequence[str], dialect: Dialect) -> list[str]:
    """Highest first."""
    return [f"{orderable(dialect.quote(name), contract.by_name[name].type, dialect)} desc nulls last" for name in names]


def lookup_join(check: Check, contract: Contract, own_rows: str, engine: Engine) -> str:
    """Joins each row of `cells` to the value that it references, if that exists."""
    rule, other, dialect = check.rule, check.other, engine.dialect
    assert isinstance(rule, LookupRule) and other
    keys, matches = [], []
    for number, (name, other_name) in enumerate(zip(rule.columns, rule.other_columns, strict=True)):
        value = comparable(
            dialect, dialect.quote(other_name), other.by_name[other_name].type, contract.by_name[name].type
        )
        keys.append(f"{value} as _{check.name}_{number}")
        matches.append(f"_{check.name}_{number} = cells.{dialect.quote(name)}")
    rows = own_rows if other is contract else engine.accepted_rows(other)
    found = f"select distinct {', '.join(keys)} from {rows} as other"
    return f"left join ({found}) as {check.name} on {' and '.join(matches)}"


def is_unmatched(check: Check, dialect: Dialect) -> str:
    return f"{is_filled([dialect.quote(name) for name in check.rule.columns])} and _{check.name}_0 is null"


def _flag(check: Check, plan: CheckPlan, row: Context, engine: Engine) -> str:
    rule, contract, dialect = check.rule, plan.contract, engine.dialect
    assert isinstance(rule, RowRule)
    applies = plan.applies(rule, "_is_delete" if contract.merge.delete_when else None)
    among = "_is_winner and not _is_delete" if contract.has_merge_options and plan.compares_winners(rule) else None
    is_lookup = isinstance(rule, LookupRule)
    conditions = [is_unmatched(check, dialect) if is_lookup else breaks(rule, contract, row, engine, among)]
    conditions = [f"({conditions[0]})", applies] if applies else conditions
    if rule.needs_its_columns:
        conditions += [f"_has_{list(contract.by_name).index(name) + 1}" for name in rule.columns]
    varies = rule.varies_by_run(contract)
    if contract.batch_by and varies:  # it can be right only for the newest batch
        batch = dialect.quote(contract.batch_by)
        conditions.append(f"{batch} is not distinct from max({batch}) over ()")
    # `load` may have emptied a bad value, which is no breach of empty_only_when.
    was_emptied = rule.needs_value and rule.own_sql and contract.enforcement.empties_bad_values
    if rule.tolerance or varies or was_emptied:
        conditions.append("_batch_id is null")
    return " and ".join(conditions)


def _with_earlier_keys(marked: str, kept: Sequence[str], plan: CheckPlan, engine: Engine) -> str:
    """Under `write: append`, a row also repeats a key that an earlier batch had accepted.

    So each batch is first audited alone. A corrected batch then does not clash with the blocked one.
    """
    contract, checks, quote = plan.contract, plan.row_checks, engine.dialect.quote
    keys = [c for c in checks if isinstance(c.rule, UniqueRule) and contract.batch_by not in c.rule.columns]
    if not (contract.batch_by and contract.write == "append" and keys):
        return marked
    batch, rows = f"checked.{quote(contract.batch_by)}", f"({engine.shared('marked', marked)})"
    lines = [", ".join(f"checked.{name}" for name in (*kept, "_batch", *(c.flag for c in checks if c not in keys)))]
    for check in keys:
        values = [f"checked.{quote(name)}" for name in check.rule.columns]
        first = f"min(case when _is_accepted then {batch} end) over (partition by {', '.join(values)})"
        unloaded = " and checked._batch_id is null" if check.rule.tolerance else ""
        repeats = f"coalesce({is_filled(values)}{unloaded} and {batch} > {first}, false)"
        lines.append(f"{check.flag} or {repeats} as {check.flag}")
    alone = engine.shared("audited_alone", audit_sql(plan, rows, engine))
    accepted = (
        f"  select checked.*, not ({is_held(plan)}) as _is_accepted\n  from {rows} as checked\n"
        f"  join ({alone}) as audit on audit._batch = checked._batch"
    )
    return "select\n  " + ",\n  ".join(lines) + f"\nfrom (\n{accepted}\n) as checked"
