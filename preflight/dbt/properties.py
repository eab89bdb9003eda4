"""The YAML that describes a contract's nodes to dbt."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb

from preflight.contract.model import Contract
from preflight.contract.parse_dbt import merged
from preflight.dbt import incremental, jinja
from preflight.dbt.feed import Feed
from preflight.dbt.models import published_columns
from preflight.dbt.printer import DbtEngine, Printer, in_properties
from preflight.dbt.reading import rule_records, stage_zero_arguments
from preflight.dbt.rule_tests import (
    INTERNAL_TAG,
    TAG,
    Properties,
    audit_tests,
    model_tests,
    stage_zero_tests,
    whom_to_ask,
)
from preflight.plan.portable import unique_names
from preflight.plan.portable.audit import is_over_limit
from preflight.plan.portable.cells import raw_cells
from preflight.project.dbt_project import DbtProject
from preflight.rules.freshness import Freshness
from preflight.rules.keys import PrimaryKey
from preflight.rules.values import Required
from preflight.schema.columns import Column
from preflight.sql.quoting import quote_name

# The words that PostgreSQL or Trino reserve, and DuckDB does not.
_RESERVED_ELSEWHERE = (
    r"(current|json)_\w+|(session_|system_)?user|localtime(stamp)?|alter|cube|deallocate|delete|drop|escape|execute"
    "|grant|insert|listagg|normalize|prepare|recursive|rollup|skip|uescape"
)
_EXPOSURE_TYPES = ("dashboard", "notebook", "analysis", "ml", "application")
_HOOKS = ("pre_hook", "post_hook")
_APPENDED: Properties = {"materialized": "incremental", "incremental_strategy": "append"}


def properties(feeds: Sequence[Feed], project: DbtProject, printer: Printer) -> Properties:
    """For the majors of one model, oldest first."""
    content: dict[str, list[Properties]] = {"sources": [], "seeds": [], "models": []}
    for feed in feeds:
        if feed.gate:
            for kind, entries in _feed(feed, printer).items():
                content[kind] += entries
    if not (feeds := [feed for feed in feeds if feed.gate != "tests"]):
        return _given(content)
    described = [_described(feed, project, printer) for feed in feeds]
    if feeds[0].is_versioned:
        hooks = {key: hook for key in _HOOKS for entry in described if (hook := entry["config"].pop(key, None))}
        versions = [_version(feed, entry) for feed, entry in zip(feeds, described, strict=True)]
        # Not under `versions`, where dbt renders a hook too early.
        described = [{"latest_version": versions[-1]["v"], "versions": versions} | _given({"config": hooks})]
    content["models"].insert(0, {"name": feeds[0].model} | described[0])
    return _given(content)


def exposures(feeds: Sequence[Feed], project: DbtProject) -> Properties:
    """A consumer that several contracts name is one exposure. One that the user declares is left to them."""
    names = sorted({consumer.name for feed in feeds for consumer in feed.contract.consumers})
    entries = []
    for name, identifier in zip(names, unique_names(names), strict=True):
        uses = [(feed, consumer) for feed in feeds for consumer in feed.contract.consumers if consumer.name == name]
        said = {key: value for _, consumer in reversed(uses) for key, value in _given(consumer._asdict()).items()}
        entry = {
            "name": identifier,
            "label": name,
            "type": said["type"] if said.get("type") in _EXPOSURE_TYPES else "application",
            "description": said.get("description"),
            "url": said.get("url"),
            "owner": _given({"name": said.get("owner", name), "email": said.get("contact")}),
            "depends_on": [jinja.Live(ref) for ref in dict.fromkeys(feed.ref for feed, _ in uses)],
        }
        if not (project.described_in("exposures", identifier) or project.described_in("exposures", name)):
            entries.append(_given(entry))
    return _given({"exposures": entries})


def _version(feed: Feed, entry: Properties) -> Properties:
    """Under `versions`, dbt renders a description and the tests twice."""
    twice = {key: jinja.for_second_rendering(entry[key]) for key in ("description", "data_tests") if key in entry}
    return {"v": feed.contract.version.major} | entry | twice


def _described(feed: Feed, project: DbtProject, printer: Printer) -> Properties:
    contract = feed.contract
    config: Properties = {"contract": {"enforced": True, "alias_types": False}, "meta": _meta(contract)}
    if contract.model:
        kind = project.config_of(feed.stem, "materialized", contract.dbt.config)
        config["meta"]["preflight_types"] = [[column.name, str(column.type)] for column in contract.columns]
        config["pre_hook"] = jinja.Live(f"{{{{ preflight._fit_types({jinja.data(contract.dbt.adapters)}) }}}}")
        if kind == "incremental" and project.config_of(feed.stem, "on_schema_change", contract.dbt.config) is None:
            config["on_schema_change"] = "fail"  # dbt takes no contract without it
    else:
        # An incremental table outlives its rules, and so would a constraint.
        kind = "table" if feed.gate == "table" else None
        how = {"materialized": kind} if kind else _APPENDED | {"on_schema_change": "append_new_columns"}
        config = how | {"tags": [TAG]} | config
    not_null, key = _constraints(feed) if kind in ("table", "incremental") else (set(), [])
    remove_after = contract.deprecated.remove_after if contract.deprecated else None
    return _given(
        {
            "description": contract.description,
            "deprecation_date": remove_after and remove_after.isoformat(),
            "config": _with_users(config, contract.dbt.config),
            "constraints": key and _if_kept(feed, {"type": "primary_key", "columns": list(map(quote_name, key))}),
            "columns": [_column(feed, column, column.name in not_null) for column in published_columns(feed)],
            "data_tests": [
                *(model_tests(feed, printer) if contract.model else ()),
                *jinja.as_written(contract.dbt.data_tests),
            ],
        }
    )


def _with_users(own: Properties, given: Mapping[str, Any]) -> Properties:
    """The user's config adds to our tags and hooks, and otherwise wins."""
    theirs = {key.replace("-", "_") if key.endswith("-hook") else key: v for key, v in jinja.as_written(given).items()}
    lists = {
        key: [item for part in (own[key], theirs[key]) for item in (part if isinstance(part, list) else [part])]
        for key in ("tags", *_HOOKS)
        if key in own and theirs.get(key)
    }
    return merged(own, {key: value for key, value in theirs.items() if value or key not in own}) | lists


def _constraints(feed: Feed) -> tuple[set[str], list[str]]:
    """Only what no accepted row can break."""
    contract, plan = feed.contract, feed.plan
    firm = [c.rule for c in plan.checks if c.holds and not c.rule.tolerance and not plan.exempts_from(c.rule)]
    filled = [rule for rule in firm if isinstance(rule, Required | PrimaryKey)]
    key = next((list(rule.columns) for rule in filled if isinstance(rule, PrimaryKey)), [])
    is_key_of_table = (
        not contract.batch_by
        or contract.batch_by in key
        or ((contract.write == "append" or contract.has_merge_options) and not contract.model)
    )
    return {name for rule in filled for name in rule.columns}, key if is_key_of_table else []


def _if_kept(feed: Feed, constraint: Properties) -> jinja.Live | list[Properties]:
    lacking = [name for d in feed.dialects if not d.keeps_constraints for name in (d.name, *d.other_adapters)]
    if not lacking or not any(dialect.keeps_constraints for dialect in feed.dialects):
        return [] if lacking else [constraint]
    return jinja.Live(f"{{{{ ([{jinja.data(constraint)}] if target.type not in {lacking} else []) | as_native }}}}")


def _column(feed: Feed, column: Column, not_null: bool) -> Properties:
    notes = [column.description, f"Unit: {column.unit}." if column.unit else None]
    if old := column.deprecated:
        notes.append("Deprecated" + (f": use {old.replaced_by}." if old.replaced_by else "."))
        notes.append(f"It may go after {old.remove_after}." if old.remove_after else None)
    meta = _own_meta(column.meta) | _given({"unit": column.unit})
    entry = {
        "name": _name(feed, column.name),
        # dbt puts the quotes in the names and arguments of the user's own tests, which are to stay as they were.
        "quote": not (column.dbt.get("data_tests") and _needs_no_quotes(column.name)),
        "data_type": in_properties(feed, lambda dialect: dialect.type_name(column.type)),
        "description": " ".join(filter(None, notes)),
        "constraints": not_null and _if_kept(feed, {"type": "not_null"}),
        "config": _with_users(_given({"meta": meta}), column.dbt.get("config", {})),
        "data_tests": jinja.as_written(column.dbt.get("data_tests", ())),
    }
    return jinja.OneLine(_given(entry))


def _name(feed: Feed, name: str) -> str:
    is_kept = all(dialect.stored_name(name) == name for dialect in feed.dialects)
    return name if is_kept else in_properties(feed, lambda dialect: dialect.stored_name(name))


def _needs_no_quotes(name: str) -> bool:
    if not re.fullmatch("[a-z_][a-z0-9_]*", name) or re.fullmatch(_RESERVED_ELSEWHERE, name):
        return False
    with duckdb.connect() as db:
        reserved = "select 1 from duckdb_keywords() where keyword_name = ? and keyword_category <> 'unreserved'"
        return not db.execute(reserved, [name]).fetchall()


def _meta(contract: Contract) -> Properties:
    about = {"owner": contract.owner, "contact": contract.contact, "system": contract.system}
    return _own_meta(contract.meta) | _given(about) | {"contract_version": str(contract.version)}


def _own_meta(meta: Any) -> Properties:
    return dict(meta) if isinstance(meta, dict) else _given({"meta": meta})


def _feed(feed: Feed, printer: Printer) -> dict[str, list[Properties]]:
    arguments = stage_zero_arguments(feed)
    tests = stage_zero_tests(feed, arguments)
    nodes = {"models": _internal_models(feed, arguments, [] if feed.declares else tests)} if feed.has_models else {}
    if feed.declares:
        nodes |= {"sources": [_source(feed, tests, printer)]} if feed.source else {"seeds": [_seed(feed, tests)]}
    return nodes


def _internal_models(feed: Feed, shape: Properties, stage_zero: list[Properties]) -> list[Properties]:
    contract = feed.contract

    def model(part: str, description: str, config: Properties, tests: Sequence[Properties] = ()) -> Properties:
        config = _with_users(config | {"tags": [TAG, INTERNAL_TAG]}, contract.dbt.internal_config)
        config = config if part == "checked" else jinja.OneLine(config)
        return _given(
            {"name": f"{feed.stem}__{part}", "description": description, "config": config, "data_tests": tests}
        )

    about = {"dataset": contract.dataset, "version": str(contract.version), "owner": contract.owner}
    about |= _given({"system": contract.system}) | {"ask": whom_to_ask(feed), "is_over_limit": is_over_limit(feed.plan)}
    meta = {
        "preflight_shape": jinja.OneLine(shape),
        "preflight_feed": about,
        "preflight_rules": rule_records(feed.plan),
    }
    meta |= {"preflight_incremental": incremental.settings(feed)} if feed.plan.is_partial else {}
    hook = jinja.Live(f"{{{{ preflight._require_shape({feed.rows}) }}}}")
    table, kept = {"materialized": "table"}, _APPENDED | {"full_refresh": False}
    rows = "Each row of the latest build's batches" if feed.plan.is_partial else "Every row"
    return [
        model(
            "checked",
            f"{rows} of {feed.model} as it came, converted and marked with the rules that it breaks.",
            table | {"pre_hook": hook, "meta": meta},
            stage_zero,
        ),
        model(
            "audit",
            f"For each batch of {feed.model}, its verdict and how many rows break each rule.",
            table,
            audit_tests(feed),
        ),
        model("history", f"Each new or changed verdict on a batch of {feed.model}.", kept),
        model("quarantine", f"Every row that was ever held from {feed.model}, with the reasons.", kept),
        model(
            "held",
            f"The rows that are held from {feed.model} now.",
            table if feed.plan.is_partial else {"materialized": "view"},
        ),
    ]


def _source(feed: Feed, tests: list[Properties], printer: Printer) -> Properties:
    assert feed.source
    contract = feed.contract
    config: Properties = {"meta": _meta(contract)}
    for check in feed.plan.checks:
        if isinstance(rule := check.rule, Freshness):
            age = {"count": math.ceil(rule.max_age.total_seconds() / 60), "period": "minute"}
            config |= _loaded_at(feed, contract.by_name[rule.columns[0]], printer)
            config["freshness"] = {"error_after" if check.holds else "warn_after": age}
    table = {"name": feed.source.table, "description": contract.description, "config": config, "data_tests": tests}
    place = {"name": feed.source.name, "database": contract.table.database, "schema": contract.table.schema}
    # Snowflake finds `raw.orders` only as RAW.ORDERS.
    names = [part for part in (contract.table.schema, feed.source.table) if part]
    folding = [d.name for d in feed.dialects if all(d.stored_name(n) == n.upper() for n in [*names, "a"])]
    quotes = jinja.Live(f"{{{{ (target.type not in {folding}) | as_bool }}}}") if folding else True
    return _given(place) | {"quoting": {"schema": quotes, "identifier": quotes}, "tables": [_given(table)]}


def _loaded_at(feed: Feed, column: Column, printer: Printer) -> Properties:
    """A column that may come under another name or as text is read as the gate reads it."""
    contract = feed.contract
    is_replacement = any(old.deprecated and old.deprecated.replaced_by == column.name for old in contract.columns)
    is_lenient = "warn" in (contract.enforcement.changed_types, contract.enforcement.missing_columns)
    if not (column.path or column.is_epoch or column.aliases or column.may_be_absent or is_replacement or is_lenient):
        template = "cast({} as timestamp)" if column.type.family == "date" else "{}"
        return {"loaded_at_field": in_properties(feed, lambda dialect: template.format(dialect.quote(column.name)))}

    def newest(engine: DbtEngine) -> str:
        engine.own_rows = "this"
        value = engine.dialect.in_utc(engine.dialect.quote(column.name), column.type)
        return f"select max({value}) from {raw_cells(contract, [column.name], engine, 'readings')} as cells"

    return {"loaded_at_query": jinja.template(printer.sql(feed, newest))}


def _seed(feed: Feed, tests: list[Properties]) -> Properties:
    """As text, so that dbt rounds nothing on the way in. Rebuilt each time, or DuckDB would load it by position."""
    contract, varchar = feed.contract, in_properties(feed, lambda dialect: dialect.varchar)
    names = [str(path[0]) for column in contract.columns for path in column.paths]
    config = {"full_refresh": True, "quote_columns": True, "column_types": dict.fromkeys(names, varchar)}
    return {"name": contract.seed, "config": jinja.OneLine(config), "data_tests": tests}


def _given(entries: dict[str, Any]) -> Properties:
    return {key: value for key, value in entries.items() if value}
