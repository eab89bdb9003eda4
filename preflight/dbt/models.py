"""The four models of a feed: its checked rows, their audit, the quarantine, and the published rows."""

from collections.abc import Callable

from preflight.dbt import jinja
from preflight.dbt.printer import DbtEngine
from preflight.plan.portable import joined
from preflight.plan.portable.audit import audit_sql, is_held, reasons
from preflight.plan.portable.rows import checked_sql, winners_sql


def _checked(engine: DbtEngine) -> str:
    contract = engine.feed.contract
    return checked_sql(engine.feed.plan, engine.readings(contract, contract.columns, "readings", whole=True), engine)


def _audit(engine: DbtEngine) -> str:
    return audit_sql(engine.feed.plan, jinja.rows_of(engine.feed.node("checked")), engine)


def _published(engine: DbtEngine) -> str:
    feed, dialect = engine.feed, engine.dialect
    names = [(dialect.quote(column.name), column.type) for column in feed.contract.columns]
    columns = ",\n".join(f"  {dialect.cast(f'checked.{name}', kind)} as {name}" for name, kind in names)
    # The edge makes dbt run the audit's tests after the quarantine is written, and this model after those.
    edge = f"-- depends_on: {jinja.evaluated(feed.node('quarantine'))}"
    # Not in the YAML: dbt renders a hook under `versions:` too early.
    gate = f"{{{{ preflight._require_accepted({feed.node('audit')}, {feed.node('checked')}) }}}}"
    config = jinja.evaluated(f'config(pre_hook="{gate}")')
    rows = f"{_rows(engine)}\nwhere not (\n  {is_held(feed.plan)}\n)"
    if feed.contract.has_merge_options:
        rows = f"from ({winners_sql(feed.plan, f'select checked.* {rows}', dialect)}) as checked"
    return f"{config}\n\n{edge}\nselect\n{columns}\n{rows}"


def _quarantine(engine: DbtEngine) -> str:
    """A row is known by its batch, its record and which copy of these it is, so a rerun adds nothing."""
    plan, dialect, contract = engine.feed.plan, engine.dialect, engine.feed.contract
    columns = [{"name": column.name, "type": str(column.type)} for column in contract.columns]
    record = jinja.evaluated(f"preflight._record('checked', {jinja.data(columns)})")
    labels = [f"case when {condition} then {dialect.text(label)} end" for label, condition in reasons(plan)]
    about = {"dataset": contract.dataset, "version": str(contract.version), "owner": contract.owner}
    constants = "".join(
        f"  cast({'null' if text is None else dialect.text(text)} as {dialect.varchar}) as {dialect.quote(name)},\n"
        for name, text in (about | {"system": contract.system}).items()
    )
    return f"""\
with held as (
  select
    checked._batch,
    checked._checked_at,
    {joined(dialect, labels, ", ")} as reasons,
    {record} as record
  {_rows(engine, "  ")}
  where {is_held(plan)}
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {jinja.evaluated('''dbt.hash("_batch || record")''')} as _hash from held) as hashed
)

select
{constants}  nullif(_batch, '') as batch,
  reasons,
  {dialect.call("stored_record", "record")} as record,
  _checked_at as held_at,
  _hash,
  _copy
from numbered
{jinja.statement("if is_incremental()")}
where not exists (
  select 1 from {jinja.evaluated("this")} as kept where kept._hash = numbered._hash and kept._copy = numbered._copy
)
{jinja.statement("endif")}"""


def _rows(engine: DbtEngine, indent: str = "") -> str:
    checked, audit = (jinja.rows_of(engine.feed.node(part)) for part in ("checked", "audit"))
    return f"from {checked} as checked\n{indent}join {audit} as audit on audit._batch = checked._batch"


# By what follows the feed's name in the model's.
MODELS: dict[str, Callable[[DbtEngine], str]] = {
    "__checked": _checked,
    "__audit": _audit,
    "__quarantine": _quarantine,
    "": _published,
}
