"""`check` of tables where they are."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial

from preflight.contract.model import Contract
from preflight.contract.parse import parse_table_name
from preflight.errors import PreflightError
from preflight.inplace.audit import check_table
from preflight.inplace.engine import TableEngine
from preflight.inplace.table import Connection
from preflight.local.feeds import the_only
from preflight.local.related import Related
from preflight.plan.checks import plan_for
from preflight.plan.report import BatchReport
from preflight.project.built import LastManifest
from preflight.project.dbt_project import DbtProject
from preflight.project.project import Project
from preflight.schema.columns import TableName
from preflight.sql.session import Session
from preflight.warehouse import WarehouseOptions

Work = Sequence[tuple[Contract, TableName | None]]  # each contract with the table that was named for it


@contextmanager
def opened(
    session: Session,
    project: Project,
    options: WarehouseOptions,
    chosen: Sequence[Contract],
    data: Sequence[object],
    *,
    is_spark: bool,
) -> Iterator[tuple[Connection, Work]]:
    """`data` are tables' names, or one DataFrame. With none, each contract has its own table."""
    if not is_spark:
        work = _named_tables(chosen, data)
        with options.open(session, project, "read") as warehouse:
            yield warehouse.db, work
        return
    from preflight.inplace.spark import FRAME, SparkFrame

    if any(options):
        raise PreflightError("A DataFrame is checked on its own cluster. Leave out database, target and profiles_dir.")
    with closing(SparkFrame(data[0])) as spark:
        yield spark, [(the_only(chosen), FRAME)]


def _named_tables(chosen: Sequence[Contract], named: Sequence[object]) -> Work:
    if not named:
        return [(contract, None) for contract in chosen]
    if not all(isinstance(item, str) and item.startswith("table:") for item in named):
        raise PreflightError("One run checks files or tables, not both. Name a table as table:SCHEMA.NAME.")
    try:
        return [(the_only(chosen), parse_table_name(str(item).removeprefix("table:"))) for item in named]
    except ValueError as error:
        raise PreflightError(f"table:{error}") from None


def check_tables(
    db: Connection,
    project: Project,
    work: Work,
    now: datetime,
    params: Mapping[str, object],
) -> tuple[list[BatchReport], list[str]]:
    """Each contract on that table, or on its own. Returns the reports, and why the others could not be checked."""
    dbt = DbtProject(project.root) if (project.root / "dbt_project.yml").is_file() else None
    related = Related(project, [contract for contract, _ in work], None)
    batches: list[BatchReport] = []
    errors = []
    for contract, named in work:
        locate = partial(_table_of, dbt, {contract.major_name: named})
        plan = plan_for(contract, related.target)
        try:
            engine = TableEngine(db, plan, locate, now, params, _new_baselines(dbt, contract))
            batches += check_table(engine, str(locate(contract)))
        except PreflightError as error:
            errors.append(str(error))
    return batches, errors


def _table_of(dbt: DbtProject | None, named: Mapping[str, TableName | None], contract: Contract) -> TableName:
    if table := named.get(contract.major_name):
        return table
    name = contract.built_by_dbt or (contract.source and "table" not in contract.key_positions and str(contract.source))
    if not name:
        return contract.table
    from preflight.interop.infer.dbt_nodes import described

    nodes = described(dbt, LastManifest(dbt)) if dbt else []
    if table := next((node.table for node in nodes if node.name == name and node.table), None):
        return table
    raise PreflightError(
        f"Only dbt knows the table of {name}, which {contract.dataset} is about. Run `dbt parse` for this target,"
        f" or name it: `preflight check {contract.dataset} table:SCHEMA.NAME`."
    )


def _new_baselines(dbt: DbtProject | None, contract: Contract) -> list[str]:
    given = dbt.settings if dbt else None
    for key in ("vars", "preflight_new_levels", contract.dataset):
        given = given.get(key) if isinstance(given, dict) else None
    return [] if given is None else list(map(str, given if isinstance(given, list) else [given]))
