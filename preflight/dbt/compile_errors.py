"""What stands in the way of a contract's dbt files, or would not do what it says, found before any is written."""

from collections.abc import Iterator, Sequence
from itertools import product

from preflight.contract.model import Contract
from preflight.dbt.feed import Feed
from preflight.dbt.models import MODELS
from preflight.parsing.problems import Problem
from preflight.project.dbt_project import DbtProject
from preflight.schema.types import ORDERED
from preflight.sql.dialects import all_dialects
from preflight.text import closest

_OWN_COLUMNS = ("_batch", "_record", "_undeclared", "_checked_at", "_shape_warns", "_rows", "_loaded", "_one")
_OWN_IF_INCREMENTAL = ("_published_at", "_scope", "_batch_value", "_identity", "_copy", "_copies")
_OWN_PREFIXES = ("_value_", "_empty_", "_bad_", "_has_", "_raw_", "_reach_", "_breaks_", "_references_", "_is_")
# The names of the FROM items in which a declared column is looked for.
_OWN_TABLES = (
    "accepted", "batched", "cells", "checked", "converted", "due", "keyed", "marked", "model", "other", "ranked",
    "readings", "side", "tested",
)  # fmt: skip
# A gate works only as it is materialized.
_OUR_CONFIG = ("materialized", "incremental_strategy", "unique_key", "on_schema_change")
# PostgreSQL's limits. An audit's row of counts must fit in a page.
_LONGEST_NAME, _MOST_COLUMNS, _MOST_COUNTS = 63, 1600, 900


def compile_errors(feeds: Sequence[Feed], project: DbtProject) -> Iterator[Problem]:
    for feed in feeds:
        yield from (_in_own_model if feed.contract.model else _in_feed)(feed, project)
        yield from _in_columns(feed)
        yield from _in_options(feed, project)
        yield from _on_listed_engines(feed)
        if feed.gate and "postgres" in project.adapters.intersection(feed.contract.dbt.adapters):
            yield from _on_postgres(feed)
        if first := next((p for p in feeds if p is not feed and p.stem.lower() == feed.stem.lower()), None):
            message = f"{first.contract.position.file} also makes the dbt model {feed.stem}. Rename one."
            yield Problem(feed.contract.position, message)
        if _waits_for(feed, feed, set()):
            message = "its references lead back to it through other datasets, and dbt can build no cycle. Remove one."
            yield Problem(feed.contract.position, message)


def compile_warnings(feeds: Sequence[Feed], project: DbtProject) -> Iterator[Problem]:
    for feed in feeds:
        contract = feed.contract
        for check in (check for check in feed.plan.checks if check.skipped):
            message = f"dbt skips {check.rule.label} on rows that were not loaded: {str(check.skipped).rstrip('.')}."
            yield Problem(check.rule.position, message)
        known = {dialect.name for dialect in all_dialects()}
        if unlisted := sorted(project.adapters.intersection(known).difference(contract.dbt.adapters)):
            message = f"the profile has a {unlisted[0]} target, where the build will stop. Add it to dbt.adapters."
            yield Problem(contract.position_of("dbt"), message)
        if feed.gate and "postgres" in contract.dbt.adapters and not project.adapters:
            yield from _on_postgres(feed)
        if feed.source and not contract.source and not project.source_of(contract.table):
            yield from _maybe_declared(contract, project)
        if contract.source and contract.source not in project.declared_sources:
            remedy = "Declare it, run `dbt deps` if a package does, or correct the name."
            remedy += (
                f" Did you mean {near}?"
                if (near := closest(str(contract.source), list(map(str, project.declared_sources))))
                else ""
            )
            yield Problem(contract.position_of("source"), f"the source {contract.source} was not found. {remedy}")


def _maybe_declared(contract: Contract, project: DbtProject) -> Iterator[Problem]:
    """Declared again with a fixed schema, the table would be the same one on every target."""
    for source, entry in project.declared_sources.items():
        names = {name.lower() for name in (source.table, str(entry.get("identifier")))}
        if contract.table.name.lower() in names and "{" in f"{entry.get('schema')}{entry.get('database')}":
            message = f"{contract.table} may be the source {source}, whose schema depends on the target or a var."
            remedy = f"If so, add `source: {source}`. Without it, every target reads {contract.table}."
            yield Problem(contract.position_of("table"), f"{message} {remedy}")


def _in_options(feed: Feed, project: DbtProject) -> Iterator[Problem]:
    options, at = feed.contract.dbt, feed.contract.position_of("dbt")
    if feed.has_models:
        for name, config, more in (
            ("config", options.config, ()),
            ("internal_config", options.internal_config, ("alias", "full_refresh")),
        ):
            for key in (key for key in (*_OUR_CONFIG, *more) if key in config):
                yield Problem(at, f"dbt.{name} cannot set {key}, on which the gate depends. Remove it; see dbt.gate.")
    if feed.gate == "tests" and options.data_tests:
        yield Problem(at, "under gate: tests there is no model for dbt.data_tests. Put them in the source's own YAML.")
    paths = project.settings.get("test-paths")
    if feed.gate == "tests" and isinstance(paths, list) and all("{" in str(path) for path in paths):
        yield Problem(at, "gate: tests needs a folder for its tests. Add `tests` to test-paths in dbt_project.yml.")


def _on_listed_engines(feed: Feed) -> Iterator[Problem]:
    contract = feed.contract
    for dialect, column in product(feed.dialects, contract.flattened.columns):
        if not dialect.has(column.type):
            message = f"{column.name} is {column.type}, which {dialect.title} does not have."
            yield Problem(column.position, f"{message} Declare it as {column.type.family}.")
        if dialect.name == "bigquery" and column.name.lower() in _OWN_TABLES:
            remedy = f"Declare it under another name, with `aliases: [{column.name}]`."
            yield Problem(column.position, f"BigQuery would take {column.name} for a table of the dbt models. {remedy}")


def _on_postgres(feed: Feed) -> Iterator[Problem]:
    contract, checks = feed.contract, feed.plan.checks
    longest = feed.stem + max(MODELS, key=len)
    if feed.has_models and len(longest) > _LONGEST_NAME:
        remedy = f"Take {len(longest) - _LONGEST_NAME} or more characters off the dataset's name."
        yield Problem(
            contract.position, f"PostgreSQL cannot name the model {longest}, which is over 63 bytes. {remedy}"
        )
    for column in (column for column in contract.columns if len(column.name.encode()) > _LONGEST_NAME):
        yield Problem(
            column.position, f"PostgreSQL would cut the name {column.name} at 63 bytes. Declare a shorter one."
        )
    names = sum(1 + len(column.aliases) for column in contract.columns)
    widest = max(3 * names, 2 * names + 2 * len(contract.columns), len(contract.columns) + len(checks))
    counts = len(checks) + 2 * sum(check.is_on_batch for check in checks)
    if widest > _MOST_COLUMNS or (feed.has_models and counts > _MOST_COUNTS):
        size = f"{len(contract.columns):,} columns and {len(checks):,} checks"
        remedy = (
            f"Declare at most {_MOST_COLUMNS // 4} columns and {_MOST_COUNTS} checks, or split it into two datasets."
        )
        yield Problem(contract.position, f"its {size} need a wider query than PostgreSQL can run. {remedy}")


def _in_own_model(feed: Feed, project: DbtProject) -> Iterator[Problem]:
    at = feed.contract.position_of("model")
    if file := project.described_in("models", feed.model):
        remedy = "Turn that description into the contract with `preflight infer`, then remove it there."
        yield Problem(at, f"{file} already describes the model {feed.model}, and dbt takes only one. {remedy}")
    if feed.contract.has_merge_options:
        message = "merge picks the rows that a gate publishes, and your own model has no gate. Remove merge, or model."
        yield Problem(feed.contract.position_of("merge"), message)
    if feed.stem not in project.nodes:
        yield Problem(at, f"the dbt project has no model {feed.stem}. Write {feed.stem}.sql, or correct the name.")


def _in_feed(feed: Feed, project: DbtProject) -> Iterator[Problem]:
    contract = feed.contract
    for name in dict.fromkeys((feed.model, *(feed.stem + part for part in MODELS))) if feed.has_models else ():
        if path := project.nodes.get(name):
            remedy = f"Rename the dataset, such as to {contract.dataset}_accepted"
            is_own = path.suffix != ".csv" and name == feed.model
            remedy += f"; or, if the contract is for that model, write `model: {name}`." if is_own else "."
            yield Problem(
                contract.position, f"{project.relative(path)} has the name of this feed's model {name}. {remedy}"
            )
    if feed.has_models and (file := project.described_in("models", feed.model)):
        message = f"{file} describes a model {feed.model}, which this contract makes and describes. Remove it there."
        yield Problem(contract.position, message)
    if contract.seed and contract.seed not in project.nodes:
        message = f"the dbt project has no seed {contract.seed}. Add seeds/{contract.seed}.csv, or correct the name."
        yield Problem(contract.position_of("seed"), message)
    if contract.from_model and project.config_of(contract.from_model, "materialized", {}) == "ephemeral":
        message = f"{contract.from_model} is ephemeral, so it has no columns to look up. Make it a view or a table."
        yield Problem(contract.position_of("from_model"), message)
    if feed.source and not contract.source and set(str(contract.table)) & set('"{}'):
        yield Problem(
            contract.position_of("table"), "dbt cannot name a table with a brace or a double quote. Rename it."
        )


def _in_columns(feed: Feed) -> Iterator[Problem]:
    contract = feed.contract
    for column in contract.columns:
        if column.name.lower() in (
            *_OWN_COLUMNS,
            *_OWN_IF_INCREMENTAL * feed.plan.is_partial,
        ) or column.name.lower().startswith(_OWN_PREFIXES):
            remedy = f"Declare it under another name, with `aliases: [{column.name}]`."
            yield Problem(column.position, f"the dbt models use the name {column.name} themselves. {remedy}")
    batch = contract.batch_column
    if batch and batch.type.family not in (*ORDERED, "text"):
        message = f"batch_by must tell the newest batch, but {batch.name} is {batch.type}. Use a date, number or text."
        yield Problem(contract.position_of("batch_by"), message)


def _waits_for(feed: Feed, wanted: Feed, seen: set[Feed]) -> bool:
    """Whether a feed's models are built from `wanted`'s."""
    checks = feed.plan.row_checks if feed.has_models else ()
    others = {feed.feed_of(check.other) for check in checks if check.other} - {feed} - seen
    seen |= others
    return any(other is wanted or _waits_for(other, wanted, seen) for other in others)
