"""The two models that part the rows: the published one and the quarantine."""

from preflight.dbt import jinja
from preflight.dbt.audit import is_held, reasons
from preflight.dbt.engines import each, joined, type_name
from preflight.dbt.plan import Plan
from preflight.sql.quoting import quote_name, quote_text


def published_sql(plan: Plan) -> str:
    names = [(quote_name(column.name), type_name(column.type)) for column in plan.contract.columns]
    columns = ",\n".join(f"  cast(checked.{name} as {column_type}) as {name}" for name, column_type in names)
    # The edge makes dbt run the audit's tests after the quarantine is written, and this model after those.
    edge = f"-- depends_on: {jinja.evaluated(plan.node('quarantine'))}"
    # Not in the YAML: dbt renders a hook under `versions:` too early.
    gate = f"{{{{ preflight._require_accepted({plan.node('audit')}, {plan.node('checked')}) }}}}"
    config = jinja.evaluated(f'config(pre_hook="{gate}")')
    return f"{config}\n\n{edge}\nselect\n{columns}\n{_rows(plan)}\nwhere not (\n  {is_held(plan.row_checks)}\n)"


def quarantine_sql(plan: Plan) -> str:
    """A row is known by its batch, its record and which copy of these it is, so a rerun adds nothing."""
    contract = plan.contract
    columns = [{"name": column.name, "type": str(column.type)} for column in contract.columns]
    record = jinja.evaluated(f"preflight._record('checked', {jinja.data(columns)})")
    labels = [f"case when {condition} then {quote_text(label)} end" for label, condition in reasons(plan)]
    about = {"dataset": contract.dataset, "version": str(contract.version), "owner": contract.owner}
    constants = "".join(
        f"  cast({'null' if text is None else quote_text(text)} as varchar) as {quote_name(name)},\n"
        for name, text in (about | {"system": contract.system}).items()
    )
    as_json = {"duckdb": "cast(record as json)", "postgres": "cast(record as jsonb)", "trino": "record"}
    return f"""\
with held as (
  select
    checked._batch,
    checked._checked_at,
    {joined(labels, ", ")} as reasons,
    {record} as record
  {_rows(plan, "  ")}
  where {is_held(plan.row_checks)}
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {jinja.evaluated('''dbt.hash("_batch || record")''')} as _hash from held) as hashed
)

select
{constants}  nullif(_batch, '') as batch,
  reasons,
  {each(lambda dialect: as_json[dialect.name])} as record,
  _checked_at as held_at,
  _hash,
  _copy
from numbered
{jinja.statement("if is_incremental()")}
where not exists (
  select 1 from {jinja.evaluated("this")} as kept where kept._hash = numbered._hash and kept._copy = numbered._copy
)
{jinja.statement("endif")}"""


def _rows(plan: Plan, indent: str = "") -> str:
    checked, audit = (jinja.rows_of(plan.node(part)) for part in ("checked", "audit"))
    return f"from {checked} as checked\n{indent}join {audit} as audit on audit._batch = checked._batch"
