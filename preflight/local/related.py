"""What a run knows of other datasets: the batches that it has validated so far, and their tables."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.local.history import Stored
from preflight.project.links import links_of, target_of
from preflight.project.project import Project
from preflight.rules.base import LinkRule
from preflight.sources.batch import Batch
from preflight.sql.quoting import quote_name


class Seen(NamedTuple):
    """A batch of this run. `table` has `columns` under their declared names, and `_accepted`."""

    dataset: str
    batch: Batch
    table: str
    columns: Collection[str]
    is_blocked: bool


class Related:
    def __init__(self, project: Project, chosen: Sequence[Contract], stored: Stored | None) -> None:
        self.stored = stored
        self.seen: list[Seen] = []
        self._project, self._chosen = project, chosen

    def target(self, link: LinkRule, contract: Contract) -> Contract | None:
        """The contracts of the run come first, since they need not be the project's."""
        in_project = target_of(link, contract, self._project.contracts) if self._project.folder.is_dir() else None
        in_run = target_of(link, contract, self._chosen)
        return in_run if in_run and (not in_project or in_run.version.major >= in_project.version.major) else in_project

    def wanted_from(self, contract: Contract) -> set[str]:
        """The columns of this dataset that any of the run's will look at; at least one, if any will."""
        wanted: set[str] = set()
        for naming in self._chosen:
            for link in (link for link in links_of(naming) if contract.is_named(link.dataset)):
                if (target := self.target(link, naming)) and target.major_name == contract.major_name:
                    wanted |= {*link.reads_other(contract), *contract.primary_key} or {contract.columns[0].name}
        return wanted

    def batches(self, contract: Contract) -> list[Seen]:
        return [seen for seen in self.seen if seen.dataset == contract.major_name]

    def delivered(self, other: Contract, columns: Sequence[str], groups: str | None) -> str:
        """A SELECT of the rows of this run's batches, held or not, and of the table's rows in `groups`, if any.

        A batch that is both in this run and in the table counts once, as does one that the run has twice.
        """
        batches = self.batches(other)
        if len(batches) > 1:
            batches = list({seen.batch.digest: seen for seen in batches}.values())
        parts = [f"select {names_sql(columns)} from {seen.table}" for seen in batches]
        if groups and self.stored and not (batches and other.write == "replace"):
            key = other.primary_key if batches and other.write == "merge" else ()
            wanted, digests = tuple(dict.fromkeys((*columns, *key))), [seen.batch.digest for seen in batches]
            if stored := self.stored.rows(other, wanted, among=groups, exclude_batches=digests):
                same = " and ".join(f"newer.{name} = stored.{name}" for name in map(quote_name, key))
                newer = "".join(f" and not exists (from {seen.table} newer where {same})" for seen in batches if key)
                parts.append(f"select {names_sql(columns)} from ({stored}) stored where true{newer}")
        return " union all ".join(parts)


def names_sql(columns: Sequence[str]) -> str:
    return ", ".join(map(quote_name, columns)) or "1"
