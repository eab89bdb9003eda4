"""What stands in the way of a contract's dbt files, found before any is written."""

from collections.abc import Iterator, Sequence

from preflight.dbt.feed import Feed
from preflight.dbt.models import MODELS
from preflight.parsing.problems import Problem
from preflight.project.dbt_project import DbtProject
from preflight.schema.types import ORDERED

_OWN_COLUMNS = ("_batch", "_record", "_undeclared", "_checked_at", "_shape_warns", "_rows", "_loaded", "_one")
_OWN_PREFIXES = ("_value_", "_empty_", "_bad_", "_has_", "_raw_", "_breaks_", "_references_", "_is_")


def compile_errors(feeds: Sequence[Feed], project: DbtProject) -> Iterator[Problem]:
    for feed in feeds:
        yield from (_in_own_model if feed.contract.model else _in_feed)(feed, project)
        yield from _in_columns(feed)
        if first := next((p for p in feeds if p is not feed and p.stem.lower() == feed.stem.lower()), None):
            message = f"{first.contract.position.file} also makes the dbt model {feed.stem}. Rename one."
            yield Problem(feed.contract.position, message)
        if _waits_for(feed, feed, set()):
            message = "its references lead back to it through other datasets, and dbt can build no cycle. Remove one."
            yield Problem(feed.contract.position, message)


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
    for name in dict.fromkeys((feed.model, *(feed.stem + part for part in MODELS))):
        if path := project.nodes.get(name):
            remedy = f"Rename one; or, if the contract is for that model, write `model: {name}`."
            remedy = remedy if path.suffix != ".csv" else f"Rename it, such as to raw_{name}.csv."
            yield Problem(
                contract.position, f"{project.relative(path)} has the name of this feed's model {name}. {remedy}"
            )
    if file := project.described_in("models", feed.model):
        message = f"{file} describes a model {feed.model}, which this contract makes and describes. Remove it there."
        yield Problem(contract.position, message)
    if contract.seed and contract.seed not in project.nodes:
        message = f"the dbt project has no seed {contract.seed}. Add seeds/{contract.seed}.csv, or correct the name."
        yield Problem(contract.position_of("seed"), message)
    if feed.source and set(str(contract.table)) & set('"{}'):
        yield Problem(
            contract.position_of("table"), "dbt cannot name a table with a brace or a double quote. Rename it."
        )


def _in_columns(feed: Feed) -> Iterator[Problem]:
    contract = feed.contract
    for column in contract.columns:
        if column.name.lower() in _OWN_COLUMNS or column.name.lower().startswith(_OWN_PREFIXES):
            remedy = f"Declare it under another name, with `aliases: [{column.name}]`."
            yield Problem(column.position, f"the dbt models use the name {column.name} themselves. {remedy}")
    batch = contract.by_name.get(contract.batch_by or "")
    if batch and batch.type.family not in (*ORDERED, "text"):
        message = f"batch_by must tell the newest batch, but {batch.name} is {batch.type}. Use a date, number or text."
        yield Problem(contract.position_of("batch_by"), message)


def _waits_for(feed: Feed, wanted: Feed, seen: set[Feed]) -> bool:
    """Whether a feed's models are built from `wanted`'s."""
    checks = () if feed.contract.model else feed.plan.row_checks
    others = {feed.feed_of(check.other) for check in checks if check.other} - {feed} - seen
    seen |= others
    return any(other is wanted or _waits_for(other, wanted, seen) for other in others)
