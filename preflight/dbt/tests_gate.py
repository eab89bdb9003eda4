"""`gate: tests`: singular tests on the rows where they are, with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import DbtEngine, Printer, require_adapter
from preflight.dbt.reading import enforcement_argument, stage_zero_arguments
from preflight.dbt.rule_tests import TAG, reported, whom_to_ask
from preflight.plan.checks import Check
from preflight.plan.portable.audit import audit_sql, drifts_of
from preflight.plan.portable.rows import checked_sql, keys_across_batches
from preflight.rules.base import LookupRule

# By whether a test's rules need another node to be built first, and whether they fail the build.
_NAMES = {
    (False, True): "__rules",
    (False, False): "__rule_warnings",
    (True, True): "__links",
    (True, False): "__link_warnings",
}


def singular_tests(feed: Feed, printer: Printer) -> Iterator[tuple[str, str]]:
    """Each one's SQL, after what follows the feed's name in its own."""
    if not feed.declares:
        arguments = f"{feed.rows}, **{jinja.data(stage_zero_arguments(feed))}"
        for name, action in (("__shape", "block"), ("__shape_warnings", "warn")):
            call = jinja.evaluated(f"preflight._shape_test('{action}', {arguments})")
            yield name, f"{_config(feed, fails=action == 'block')}\n{call}"
    acting = [check for check in feed.plan.checks if check.action != "ignore"]
    for (waits, fails), name in _NAMES.items():
        own = [check for check in acting if (_needs_a_node(check, feed), check.holds) == (waits, fails)]
        reports_no_rows = not waits and fails == (feed.plan.empty_action == "block")
        if own or reports_no_rows:
            yield name, printer.sql(feed, partial(_rules_test, own, fails=fails, reports_no_rows=reports_no_rows))


def _needs_a_node(check: Check, feed: Feed) -> bool:
    if check.other is None or check.other is feed.contract:
        return False
    other = feed.feed_of(check.other)
    return not other.source or (isinstance(check.rule, LookupRule) and other.gate != "tests")


def _config(feed: Feed, *, fails: bool) -> str:
    options = feed.contract.dbt
    given = [config.get("tags", []) for config in (options.config, options.internal_config)]
    tags = dict.fromkeys([TAG, *(tag for tags in given for tag in (tags if isinstance(tags, list) else [tags]))])
    return jinja.evaluated(f"config(severity='{'error' if fails else 'warn'}', tags={jinja.data(list(tags))})")


def _rules_test(own: Sequence[Check], engine: DbtEngine, *, fails: bool, reports_no_rows: bool) -> str:
    feed, contract = engine.feed, engine.feed.contract
    plan = replace(feed.plan, checks=tuple(own))
    if keys_across_batches(plan) or drifts_of(plan):  # these depend on which batches and rows the others let through
        waits = any(_needs_a_node(check, feed) for check in own)
        deciding = (c for c in feed.plan.checks if c in own or (c.holds and (waits or not _needs_a_node(c, feed))))
        plan = replace(plan, checks=tuple(deciding))
    engine.preamble["heading"] = f"{_config(feed, fails=fails)}\n{require_adapter(feed)}"
    readings = engine.readings(contract, contract.columns, "readings", enforcement_argument(feed))
    rows = engine.shared("checked", checked_sql(plan, readings, engine))
    engine.shared("audit", audit_sql(plan, f"({rows})", engine))
    rules = [reported(check, feed) for check in own]
    rules += [{"count": "no_rows", "says": "there are no rows."}] if reports_no_rows else []
    lines = "".join(f"  {jinja.data(rule)},\n" for rule in rules)
    about = f"'{feed.stem}', {jinja.string(whom_to_ask(feed))}, {feed.rows}, {jinja.data(stage_zero_arguments(feed))}"
    return jinja.evaluated(f"preflight._rules_test(audit, [\n{lines}], {about})")
