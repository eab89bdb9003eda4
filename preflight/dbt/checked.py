"""The checked model: each row converted, and marked with the rules that it breaks."""

from collections.abc import Sequence

from preflight.contract.rules import Overlap, References, RowRule, Unique
from preflight.dbt import jinja
from preflight.dbt.audit import audit_sql, is_held
from preflight.dbt.engines import batch_key, comparable, each, user_sql
from preflight.dbt.plan import Check, Plan
from preflight.dbt.reading import cells_of, cells_sql, read_sql
from preflight.sql.dialects.base import Dialect
from preflight.sql.quoting import quote_name
from preflight.sql.rules import Cell, Row, broken, is_repeated, takes_part

_CARRIED = ("_batch_id", "_shape_warns", "_checked_at", "_undeclared", "_record")


def checked_sql(plan: Plan) -> str:
    contract, checks = plan.contract, plan.row_checks
    links = [check for check in checks if isinstance(check.rule, References)]
    kept = [*(quote_name(column.name) for column in contract.columns), *_CARRIED]
    marks = [f"  coalesce({_mark(check, plan)}, false) as {check.flag}" for check in checks]
    lines = [f"  {', '.join(kept)}", f"  {batch_key(contract)} as _batch", *marks]
    joins = "".join(f"\n{lookup_join(check, plan, 'cells')}" for check in links)
    fence = each(lambda dialect: "materialized " if dialect.name == "postgres" else "")
    cells = f"with cells as {fence}(\n{cells_sql(contract.columns, 'readings')}\n)"
    marked = f"{cells}\n\nselect\n" + ",\n".join(lines) + f"\nfrom cells{joins}"
    readings = read_sql(plan, contract.columns, "readings", whole=True)
    return f"{readings}\n\n{_with_earlier_keys(marked, kept, plan)}"


def breaks(rule: RowRule, plan: Plan, cells: dict[str, Cell], dialect: Dialect) -> str:
    """Whether a row breaks the rule, by itself or by repeating another of its batch."""
    contract = plan.contract
    row = Row(
        dialect, contract, cells, lambda r: user_sql(r.sql, contract, dialect, lambda n: cells[n].value, plan.rows)
    )
    alone = broken(rule, row)
    if not isinstance(rule, Unique):
        return alone
    within = [quote_name(contract.batch_by)] if contract.batch_by else []
    repeated = is_repeated([cells[name].value for name in rule.columns], within)
    return f"({alone} or {repeated})" if rule.is_key else repeated


def lookup_join(check: Check, plan: Plan, own: str) -> str:
    """Joins each row of `cells` to the value that it references, if that exists. `own` has this dataset's rows."""
    rule = check.rule
    assert isinstance(rule, References)
    other = plan.other(rule) or plan
    keys, matches = [], []
    for number, (name, other_name) in enumerate(zip(rule.columns, rule.other_columns, strict=True)):
        own_type, other_type = plan.contract.by_name[name].type, other.contract.by_name[other_name].type
        keys.append(f"{comparable(quote_name(other_name), other_type, own_type)} as _{check.name}_{number}")
        matches.append(f"_{check.name}_{number} = cells.{quote_name(name)}")
    rows = own if other is plan else jinja.rows_of(other.ref)
    return (
        f"left join (select distinct {', '.join(keys)} from {rows} as other) as {check.name} on {' and '.join(matches)}"
    )


def is_unmatched(check: Check) -> str:
    return f"{takes_part([quote_name(name) for name in check.rule.columns])} and _{check.name}_0 is null"


def _mark(check: Check, plan: Plan) -> str:
    contract, rule = plan.contract, check.rule
    if rule.check == "extra":
        return "_has_extra"
    assert isinstance(rule, RowRule)
    if isinstance(rule, References):
        conditions = [is_unmatched(check)]
    else:
        cells = cells_of(contract.columns)
        conditions = [plan.each(rule, lambda dialect: breaks(rule, plan, cells, dialect), "\n    ")]
    if isinstance(rule, Overlap):
        conditions += [f"_has_{list(contract.by_name).index(name) + 1}" for name in rule.columns]
    if contract.batch_by and plan.varies_by_run(rule):
        batch = quote_name(contract.batch_by)
        conditions.append(f"{batch} is not distinct from max({batch}) over ()")
    # `load` may have emptied a bad value, which is no breach of empty_only_when.
    was_emptied = rule.check == "empty_only_when" and contract.enforcement.empties_bad_values
    if rule.tolerance or plan.varies_by_run(rule) or was_emptied:
        conditions.append("_batch_id is null")
    return " and ".join(conditions)


def _with_earlier_keys(marked: str, kept: Sequence[str], plan: Plan) -> str:
    """Under `write: append`, a row also repeats a key that an earlier batch had accepted.

    So the batches are first judged each alone. A corrected batch then does not clash with the blocked one.
    """
    contract, checks = plan.contract, plan.row_checks
    keys = [c for c in checks if isinstance(c.rule, Unique) and contract.batch_by not in c.rule.columns]
    if not (contract.batch_by and contract.write == "append" and keys):
        return marked
    batch, rows = f"checked.{quote_name(contract.batch_by)}", f"({jinja.evaluated('marked')})"
    lines = [", ".join(f"checked.{name}" for name in (*kept, "_batch", *(c.flag for c in checks if c not in keys)))]
    for check in keys:
        values = [f"checked.{quote_name(name)}" for name in check.rule.columns]
        first = f"min(case when _is_accepted then {batch} end) over (partition by {', '.join(values)})"
        unloaded = " and checked._batch_id is null" if check.rule.tolerance else ""
        repeats = f"coalesce({takes_part(values)}{unloaded} and {batch} > {first}, false)"
        lines.append(f"{check.flag} or {repeats} as {check.flag}")
    accepted = (
        f"  select checked.*, not ({is_held(plan.row_checks)}) as _is_accepted\n  from {rows} as checked\n"
        f"  join ({jinja.evaluated('judged_alone')}) as audit on audit._batch = checked._batch"
    )
    select = ",\n  ".join(lines)
    blocks = [jinja.block("marked", marked), jinja.block("judged_alone", audit_sql(plan, rows, plan.checks))]
    return "\n\n".join([*blocks, f"select\n  {select}\nfrom (\n{accepted}\n) as checked"])
