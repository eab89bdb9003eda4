"""What a run knows of other datasets: the batches that it has judged so far, and their tables."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.contract.rules import Reconcile, References
from preflight.local.stored import Stored
from preflight.project.links import Link, links_of, target_of
from preflight.project.project import Project
from preflight.sources.batch import Batch
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name


class Judged(NamedTuple):
    """`table` has `columns` under their declared names, and `_accepted`."""

    dataset: str
    source: Batch
    table: str
    columns: Collection[str]
    is_blocked: bool


class Others:
    def __init__(self, project: Project, chosen: Sequence[Contract], stored: Stored | None) -> None:
        self.stored = stored
        self.judged: list[Judged] = []
        self._project, self._chosen = project, chosen

    def target(self, link: Link, contract: Contract) -> Contract | None:
        """The contracts of the run come first, since they need not be the project's."""
        in_project = target_of(link, contract, self._project.contracts) if self._project.folder.is_dir() else None
        in_run = target_of(link, contract, self._chosen)
        return in_run if in_run and (not in_project or in_run.version.major >= in_project.version.major) else in_project

    def wanted_from(self, contract: Contract) -> set[str]:
        """The columns of this dataset that any of the run's will look at; at least one, if any will."""
        wanted: set[str] = set()
        for naming in self._chosen:
            for link in links_of(naming):
                if (target := self.target(link, naming)) and target.major_name == contract.major_name:
                    wanted |= {*columns_wanted(link, contract), *contract.primary_key} or {contract.columns[0].name}
        return wanted

    def why_no_target(self, link: Link) -> str:
        broken = self._project.folder.is_dir() and self._project.problems
        return f"there is no {'valid ' if broken else ''}contract for {link.dataset}"

    def batches(self, contract: Contract) -> list[Judged]:
        return [judged for judged in self.judged if judged.dataset == contract.major_name]


def columns_wanted(link: Link, other: Contract) -> tuple[str, ...]:
    if isinstance(link, References):
        return link.other_columns
    return total_columns(link, link.other, other)


def total_columns(rule: Reconcile, sql: str, contract: Contract) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*rule.columns, *expression_of(sql, contract, total=True).names("column"))))


def names_sql(columns: Sequence[str]) -> str:
    return ", ".join(map(quote_name, columns)) or "1"
