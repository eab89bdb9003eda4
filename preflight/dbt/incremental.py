"""`gate: incremental`: the queries and conditions from which the macros pick the batches to validate."""

import re
from collections.abc import Iterator
from typing import Any

from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import DbtEngine, in_properties
from preflight.plan.portable import batch_key, batch_type, batch_value
from preflight.plan.portable.audit import drifts_of
from preflight.plan.portable.cells import raw_cells, values_of
from preflight.plan.portable.measures import compares_whole_tables, measure, raw_batches, waits_for_period
from preflight.plan.portable.rows import is_unmatched, keys_across_batches, lookup_join, lookups_of
from preflight.rules.reconcile import Reconcile
from preflight.schema.columns import BATCH_ID


def settings(feed: Feed) -> dict[str, Any]:
    """For the checked model's meta. `again` and `repeats` are conditions on a row of the audit."""
    plan, contract = feed.plan, feed.contract
    again = [f"coalesce({check.name}, 1) > 0" for check in plan.checks if check.other]
    again += ["is_newest"] * any(check.rule.varies_by_run(contract) for check in plan.checks)
    again += ["_is_open"] * any(waits_for_period(check, contract) for check in plan.checks)
    return {
        "published": f"{feed.model}.v{contract.version.major}" if feed.is_versioned else feed.model,
        "lookback": contract.dbt.lookback,
        "key": list(contract.primary_key),
        "batch": in_properties(feed, lambda dialect: batch_value(contract, dialect)),
        "batch_as_text": in_properties(feed, lambda dialect: batch_key(contract, dialect, "_batch_value")),
        "batch_type": in_properties(feed, lambda dialect: dialect.type_name(batch_type(contract))),
        "batch_has_zone": batch_type(contract).family == "timestamptz",
        "batch_by": contract.batch_by,
        "has_baselines": bool(drifts_of(plan)),
        "again": " or ".join(again) or "false",
        "repeats": " or ".join(f"{check.name} > 0" for check in keys_across_batches(plan)) or "false",
    }


def due_batches(engine: DbtEngine, digest: str) -> list[str]:
    """Sets `scope` in the preamble. Returns the arguments with which the reading takes only those batches."""
    feed, dialect, contract = engine.feed, engine.dialect, engine.feed.contract
    batches = _with_batch(engine, [], "batch_column")
    engine.shared("batches", f"select _batch_value from {batches} as cells")
    keys = [check.rule.columns for check in keys_across_batches(feed.plan)]
    arguments = [f"'{feed.stem}'", feed.rows, f"'{digest}'", "batches"]
    if keys:
        engine.shared("keyed", _with_batch(engine, [name for key in keys for name in key], "key_columns"))
        arguments.append(f"keyed=keyed, keys={jinja.data([list(map(dialect.quote, key)) for key in keys])}")
    if suspects := list(_broken_by_other_datasets(engine)):
        engine.shared("suspects", "\nunion all\n".join(suspects))
        arguments.append("suspects=suspects")
    engine.preamble["scope"] = jinja.statement(f"set scope = preflight._due_batches({', '.join(arguments)})")
    value = values_of(contract.columns, dialect).get(str(contract.batch_by), BATCH_ID)
    marked = re.sub(r"\b_(?:(?:value|empty)(?:_[0-9]+)+|batch_id)\b", r"«\g<0>»", value)
    engine.shared("batch_of_row", batch_value(contract, dialect, marked))  # A string could not differ by engine.
    return ["scope=scope", "batch=batch_of_row"]


def _with_batch(engine: DbtEngine, names: list[str], called: str) -> str:
    """A FROM item with these columns of every raw row, and its `_batch_value`."""
    contract = engine.feed.contract
    cells = raw_cells(contract, [str(contract.batch_by), *names], engine, called)
    return f"(select *, {batch_value(contract, engine.dialect)} as _batch_value from {cells} as cells)"


def _broken_by_other_datasets(engine: DbtEngine) -> Iterator[str]:
    """Queries for the `_batch` of each batch that may break a link now. The other side can change at any time."""
    plan, dialect, contract = engine.feed.plan, engine.dialect, engine.feed.contract
    for check in lookups_of(plan):
        rows = _with_batch(engine, list(check.rule.columns), f"{check.name}_own_rows")
        yield (
            f"select {batch_key(contract, dialect, '_batch_value')} as _batch from {rows} as cells\n"
            f"{lookup_join(check, plan, rows, engine)}\nwhere {is_unmatched(check, dialect)}\ngroup by 1"
        )
    for check in plan.checks:
        rule, other = check.rule, check.other
        if isinstance(rule, Reconcile) and other and not compares_whole_tables(rule, contract, other):
            rows = raw_batches(contract, rule.reads(contract), engine, f"{check.name}_own_rows")
            steps = measure(check, plan, rows, engine, has_baselines=False).steps
            listed = ",\n".join(f"{name} as (\n{sql}\n)" for name, sql in steps.items())
            differing = f"with {listed}\nselect _batch from {check.name} where coalesce(_count, 1) > 0"
            yield from [f"select _batch from ({differing}) as differing"] if steps else []
