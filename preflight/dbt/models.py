"""The models of a feed: its checked rows, their audit, what is held and was held, and the published rows."""

import hashlib
from collections.abc import Callable

from preflight.dbt import incremental, jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import DbtEngine, require_adapter
from preflight.dbt.reading import enforcement_argument, rule_records
from preflight.plan.portable.audit import audit_sql
from preflight.plan.portable.rows import checked_sql, kept_columns, may_be_skipped, winners_sql
from preflight.schema.columns import BATCH_ID, Column
from preflight.schema.types import TIMESTAMP
from preflight.sql.dialects.duckdb import DUCKDB

PUBLISHED_AT = Column("_published_at", TIMESTAMP, "The start of the build that published the row as it is, in UTC.")


def published_columns(feed: Feed) -> list[Column]:
    """An incremental model must know each row's batch."""
    contract = feed.contract
    if feed.gate != "incremental":
        return list(contract.columns)
    batch_id = [contract.batch_column] if contract.batch_column and contract.batch_by == BATCH_ID else []
    return [*contract.columns, *batch_id, PUBLISHED_AT]


def _checked(engine: DbtEngine) -> str:
    feed, digest = engine.feed, _digest(engine.feed)
    # dbt's `state:modified` does not look at meta, where the actions and tolerances are.
    engine.preamble["heading"] = f"-- Rules: {digest}\n{require_adapter(feed)}"
    marked = _marked_rows(engine, *incremental.due_batches(engine, digest) if feed.plan.is_partial else ())
    own_flags = [check.flag for check in may_be_skipped(feed.plan)]
    kept = ", ".join([*kept_columns(feed.plan, engine.dialect), "_batch", *own_flags])
    packed = jinja.evaluated(f"preflight._packed_flags(preflight._rules('{feed.stem}'))")
    return f"select\n  {kept},\n  {packed} as _breaks_rules\nfrom (\n{marked}\n) as marked"


def _marked_rows(engine: DbtEngine, *more: str) -> str:
    feed = engine.feed
    readings = engine.readings(feed.contract, feed.contract.columns, "readings", enforcement_argument(feed), *more)
    return checked_sql(feed.plan, readings, engine)


def _digest(feed: Feed) -> str:
    """It changes with whatever can change a verdict or a published value."""
    engine = DbtEngine(feed, DUCKDB)
    parts = [_marked_rows(engine), _audit(engine), *engine.preamble.values(), str(rule_records(feed.plan))]
    return hashlib.sha256(jinja.in_sql("".join(parts)).encode()).hexdigest()[:12]


def _audit(engine: DbtEngine) -> str:
    feed, engine.reads_packed_flags = engine.feed, True
    if feed.plan.is_partial:
        engine.preamble["scope"] = jinja.statement(f"set scope = preflight._validated_batches('{feed.stem}')")
    audit = audit_sql(feed.plan, jinja.rows_of(feed.node("checked")), engine)
    if not feed.plan.is_partial:
        return audit
    engine.shared("validated", audit)
    return jinja.evaluated("preflight._with_carried_batches(validated, scope)")


def _published(engine: DbtEngine) -> str:
    feed, dialect = engine.feed, engine.dialect

    def value(column: Column) -> str:
        name, kind = dialect.quote(column.name), dialect.type_name(column.type)
        kind = jinja.evaluated(f"preflight._stored_type('{kind}')") if kind in dialect.not_always_stored else kind
        sql = jinja.evaluated("preflight._run_started_at()") if column is PUBLISHED_AT else f"checked.{name}"
        return f"  cast({sql} as {kind}) as {name}"

    # Not in the YAML: dbt renders a hook under `versions:` too early.
    hooks = [f"pre_hook=\"{{{{ preflight._before_publishing('{feed.stem}') }}}}\""]
    hooks += [f"post_hook=\"{{{{ preflight._mark_published('{feed.stem}') }}}}\""] * feed.plan.is_partial
    macro = "_unpublished_rows" if feed.plan.is_partial else "_accepted_rows"
    rows = "from " + jinja.evaluated(f"preflight.{macro}('{feed.stem}')")
    if feed.contract.has_merge_options:
        rows = f"from ({winners_sql(feed.plan, f'select checked.* {rows}', dialect)}) as checked"
    columns = ",\n".join(map(value, published_columns(feed)))
    return f"{jinja.evaluated('config(' + ', '.join(hooks) + ')')}\n\nselect\n{columns}\n{rows}"


def _macro(name: str) -> Callable[[DbtEngine], str]:
    return lambda engine: jinja.evaluated(f"preflight.{name}('{engine.feed.stem}')")


# By what follows the feed's name in the model's. Each is built after the one before it.
MODELS: dict[str, Callable[[DbtEngine], str]] = {
    "__checked": _checked,
    "__audit": _audit,
    "__history": _macro("_changed_verdicts"),
    "__quarantine": _macro("_newly_held_rows"),
    "__held": _macro("_rows_held_now"),
    "": _published,
}
