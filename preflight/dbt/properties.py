"""The YAML that describes a contract's nodes to dbt."""

import math
from collections.abc import Sequence
from typing import Any

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.printer import Printer
from preflight.dbt.rule_tests import Properties, audit_tests, model_tests, stage_zero_arguments, stage_zero_tests
from preflight.plan.portable import unique_names
from preflight.project.dbt_project import DbtProject
from preflight.rules.freshness import Freshness
from preflight.rules.keys import PrimaryKey
from preflight.rules.values import Required
from preflight.schema.columns import Column
from preflight.sql.dialects import all_dialects
from preflight.sql.quoting import quote_name

_EXPOSURE_TYPES = ("dashboard", "notebook", "analysis", "ml", "application")


def properties(feeds: Sequence[Feed], project: DbtProject, printer: Printer) -> Properties:
    """For the majors of one model, oldest first."""
    content: dict[str, list[Properties]] = {"sources": [], "seeds": [], "models": []}
    for feed in feeds:
        if not feed.contract.model:
            for kind, entries in _feed(feed).items():
                content[kind] += entries
    described = [_described(feed, project, printer) for feed in feeds]
    if feeds[0].is_versioned:
        versions = [_version(feed, entry) for feed, entry in zip(feeds, described, strict=True)]
        described = [{"latest_version": versions[-1]["v"], "versions": versions}]
    if feeds[0].contract.model:  # not under `versions`, where dbt renders a hook too early
        described[0].setdefault("config", {})["pre_hook"] = jinja.Live("{{ preflight._fit_types() }}")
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
    kind = project.config_of(feed.stem, "materialized") if contract.model else "table"
    if not contract.model:
        config = {"materialized": "table"} | config
    else:
        config["meta"]["preflight_types"] = [[column.name, str(column.type)] for column in contract.columns]
        if kind == "incremental" and project.config_of(feed.stem, "on_schema_change") is None:
            config["on_schema_change"] = "fail"  # dbt takes no contract without it
    not_null, key = _constraints(feed) if kind in ("table", "incremental") else (set(), [])
    remove_after = contract.deprecated.remove_after if contract.deprecated else None
    return _given(
        {
            "description": contract.description,
            "deprecation_date": remove_after and remove_after.isoformat(),
            "config": config,
            "constraints": key and _if_kept({"type": "primary_key", "columns": [quote_name(name) for name in key]}),
            "columns": [_column(column, column.name in not_null) for column in contract.columns],
            "data_tests": model_tests(feed, printer) if contract.model else None,
        }
    )


def _constraints(feed: Feed) -> tuple[set[str], list[str]]:
    """Only what no accepted row can break."""
    contract = feed.contract
    firm = [check.rule for check in feed.plan.checks if check.holds and not check.rule.tolerance]
    filled = [rule for rule in firm if isinstance(rule, Required | PrimaryKey)]
    key = next((list(rule.columns) for rule in filled if isinstance(rule, PrimaryKey)), [])
    is_key_of_table = (
        not contract.batch_by
        or contract.batch_by in key
        or ((contract.write == "append" or contract.has_merge_options) and not contract.model)
    )
    return {name for rule in filled for name in rule.columns}, key if is_key_of_table else []


def _if_kept(constraint: Properties) -> jinja.Live:
    lacking = [dialect.name for dialect in all_dialects() if not dialect.keeps_constraints]
    return jinja.Live(f"{{{{ ([{jinja.data(constraint)}] if target.type not in {lacking} else []) | as_native }}}}")


def _column(column: Column, not_null: bool) -> Properties:
    notes = [column.description, f"Unit: {column.unit}." if column.unit else None]
    if old := column.deprecated:
        notes.append("Deprecated" + (f": use {old.replaced_by}." if old.replaced_by else "."))
        notes.append(f"It may go after {old.remove_after}." if old.remove_after else None)
    meta = _own_meta(column.meta) | _given({"unit": column.unit})
    return _given(
        {
            "name": column.name,
            "quote": True,
            "data_type": jinja.template(jinja.by_engine({d.name: d.type_name(column.type) for d in all_dialects()})),
            "description": " ".join(filter(None, notes)),
            "constraints": not_null and _if_kept({"type": "not_null"}),
            "config": _given({"meta": meta}),
        }
    )


def _meta(contract: Contract) -> Properties:
    about = {"owner": contract.owner, "contact": contract.contact, "system": contract.system}
    return _own_meta(contract.meta) | _given(about) | {"contract_version": str(contract.version)}


def _own_meta(meta: Any) -> Properties:
    return dict(meta) if isinstance(meta, dict) else _given({"meta": meta})


def _feed(feed: Feed) -> dict[str, list[Properties]]:
    arguments = stage_zero_arguments(feed)
    tests = stage_zero_tests(feed, arguments)
    hook = jinja.Live(f"{{{{ preflight._require_shape({feed.rows}) }}}}")
    checked = {
        "name": f"{feed.stem}__checked",
        "description": f"Every row of {feed.model} as it came, converted and marked with the rules that it breaks.",
        "config": {"materialized": "table", "pre_hook": hook, "meta": {"preflight_shape": arguments}},
        "data_tests": None if feed.declares else tests,
    }
    audit = {
        "name": f"{feed.stem}__audit",
        "description": f"For each batch of {feed.model}, its verdict and how many rows break each rule.",
        "config": {"materialized": "table"},
        "data_tests": audit_tests(feed),
    }
    quarantine = {
        "name": f"{feed.stem}__quarantine",
        "description": f"Every row that was ever held from {feed.model}, with the reasons.",
        "config": {"materialized": "incremental", "incremental_strategy": "append", "full_refresh": False},
    }
    nodes = {"models": [_given(checked), audit, quarantine]}
    if feed.declares:
        nodes |= {"sources": [_source(feed, tests)]} if feed.source else {"seeds": [_seed(feed.contract, tests)]}
    return nodes


def _source(feed: Feed, tests: list[Properties]) -> Properties:
    assert feed.source
    contract = feed.contract
    config: Properties = {"meta": _meta(contract)}
    for check in feed.plan.checks:
        if isinstance(rule := check.rule, Freshness):
            age = {"count": math.ceil(rule.max_age.total_seconds() / 60), "period": "minute"}
            column = contract.by_name[rule.columns[0]]
            name = quote_name(column.name)
            config["loaded_at_field"] = name if column.type.family != "date" else f"cast({name} as timestamp)"
            config["freshness"] = {"error_after" if check.holds else "warn_after": age}
    table = {"name": feed.source.table, "description": contract.description, "config": config, "data_tests": tests}
    place = {"name": feed.source.name, "database": contract.table.database, "schema": contract.table.schema}
    return _given(place) | {"quoting": {"schema": True, "identifier": True}, "tables": [_given(table)]}


def _seed(contract: Contract, tests: list[Properties]) -> Properties:
    """As text, so that dbt rounds nothing on the way in. Rebuilt each time, or DuckDB would load it by position."""
    names = [name for column in contract.columns for name in (column.name, *(alias.name for alias in column.aliases))]
    config = {"full_refresh": True, "quote_columns": True, "column_types": dict.fromkeys(names, "varchar")}
    return {"name": contract.seed, "config": config, "data_tests": tests}


def _given(entries: dict[str, Any]) -> Properties:
    return {key: value for key, value in entries.items() if value}
