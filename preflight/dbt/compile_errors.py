"""What stands in the way of a contract's dbt files, found before any is written."""

from collections.abc import Iterator, Sequence

from preflight.contract.rules import References
from preflight.dbt.plan import Plan
from preflight.parsing.problems import Problem
from preflight.project.dbt_project import DbtProject
from preflight.schema.types import ORDERED

_OWN_COLUMNS = ("_batch", "_record", "_undeclared", "_checked_at", "_shape_warns", "_rows", "_loaded", "_one")
_OWN_PREFIXES = ("_value_", "_empty_", "_bad_", "_has_", "_raw_", "_breaks_", "_references_", "_is_")
_PARTS = ("", "__checked", "__audit", "__quarantine")


def obstacles(plans: Sequence[Plan], host: DbtProject) -> Iterator[Problem]:
    for plan in plans:
        yield from (_in_own_model if plan.contract.model else _in_feed)(plan, host)
        yield from _in_columns(plan)
        if first := next((p for p in plans if p is not plan and p.stem.lower() == plan.stem.lower()), None):
            message = f"{first.contract.position.file} also makes the dbt model {plan.stem}. Rename one."
            yield Problem(plan.contract.position, message)
        if _waits_for(plan, plan, set()):
            message = "its references lead back to it through other datasets, and dbt can build no cycle. Remove one."
            yield Problem(plan.contract.position, message)


def _in_own_model(plan: Plan, host: DbtProject) -> Iterator[Problem]:
    at = plan.contract.position_of("model")
    if file := host.described_in("models", plan.model):
        remedy = "Turn that description into the contract with `preflight infer`, then remove it there."
        yield Problem(at, f"{file} already describes the model {plan.model}, and dbt takes only one. {remedy}")
    if plan.stem not in host.nodes:
        yield Problem(at, f"the dbt project has no model {plan.stem}. Write {plan.stem}.sql, or correct the name.")


def _in_feed(plan: Plan, host: DbtProject) -> Iterator[Problem]:
    contract = plan.contract
    for name in dict.fromkeys((plan.model, *(plan.stem + part for part in _PARTS))):
        if path := host.nodes.get(name):
            remedy = f"Rename one; or, if the contract is for that model, write `model: {name}`."
            remedy = remedy if path.suffix != ".csv" else f"Rename it, such as to raw_{name}.csv."
            yield Problem(
                contract.position, f"{host.relative(path)} has the name of this feed's model {name}. {remedy}"
            )
    if file := host.described_in("models", plan.model):
        message = f"{file} describes a model {plan.model}, which this contract makes and describes. Remove it there."
        yield Problem(contract.position, message)
    if contract.seed and contract.seed not in host.nodes:
        message = f"the dbt project has no seed {contract.seed}. Add seeds/{contract.seed}.csv, or correct the name."
        yield Problem(contract.position_of("seed"), message)
    if plan.source and set(str(contract.table)) & set('"{}'):
        yield Problem(
            contract.position_of("table"), "dbt cannot name a table with a brace or a double quote. Rename it."
        )


def _in_columns(plan: Plan) -> Iterator[Problem]:
    contract = plan.contract
    for column in contract.columns:
        if column.name.lower() in _OWN_COLUMNS or column.name.lower().startswith(_OWN_PREFIXES):
            remedy = f"Declare it under another name, with `aliases: [{column.name}]`."
            yield Problem(column.position, f"the dbt models use the name {column.name} themselves. {remedy}")
    batch = contract.by_name.get(contract.batch_by or "")
    if batch and batch.type.family not in (*ORDERED, "text"):
        message = f"batch_by must tell the newest batch, but {batch.name} is {batch.type}. Use a date, number or text."
        yield Problem(contract.position_of("batch_by"), message)


def _waits_for(plan: Plan, wanted: Plan, seen: set[Plan]) -> bool:
    """Whether a feed's models are built from `wanted`'s."""
    rules = [] if plan.contract.model else plan.contract.rules
    others = {plan.other(rule) or plan for rule in rules if isinstance(rule, References)} - {plan} - seen
    seen |= others
    return any(other is wanted or _waits_for(other, wanted, seen) for other in others)
