"""Works out which batches a run validates, against which contracts, and in what order."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.plan.report import BatchReport, Rows
from preflight.project.files import files_beside, files_of
from preflight.project.links import named_first
from preflight.project.project import ContractLike, Project
from preflight.project.reading import label_of
from preflight.schema.enforcement import ACTIONS, Action, parse_overrides
from preflight.sources import as_batch, is_data_file
from preflight.sources.batch import Batch
from preflight.sql.session import Session
from preflight.text import listed

Enforce = str | Iterable[str] | Mapping[str, str]


class Feed(NamedTuple):
    """`no_files` has a blocked report for each pattern that matches nothing."""

    contract: Contract
    sources: Sequence[Batch]
    no_files: Sequence[BatchReport] = ()


class Work(NamedTuple):
    """The subject of each of `unknown_files` is the file's path from the root. `errors` kept a dataset out."""

    feeds: Sequence[Feed]
    unknown_files: Sequence[Finding] = ()
    errors: Sequence[str] = ()

    @property
    def contracts(self) -> list[Contract]:
        return [feed.contract for feed in self.feeds]


def find_work(
    session: Session, project: Project, wanted: ContractLike | None, data: object, enforce: Enforce = ()
) -> Work:
    """`data` is a path, a list of paths, or rows in memory. With None, each contract's `files` are read."""
    overrides = parse_overrides(enforce)
    chosen = [contract.enforced(overrides) for contract in project.select(wanted)]
    if data is not None:
        if len(chosen) != 1:
            names = listed((contract.dataset for contract in chosen), "or", most=8)
            raise PreflightError(f"Name the one dataset that this data belongs to: {names}.")
        return Work([Feed(chosen[0], sources_of(data, session))])
    with_files = [contract for contract in chosen if contract.files]
    errors = list(map(str, project.problems)) if wanted is None else []
    if not with_files and not errors:
        first = chosen[0]
        raise PreflightError(
            f"{listed((c.dataset for c in chosen), most=8)}: no files to read."
            f" Name them, as in `preflight check {first.dataset} FILE`, or add `files:` to {first.position.file}."
        )
    feeds = [_feed(contract, project.root) for contract in named_first(with_files, with_files)]
    # One dataset's run says nothing of others' files, unless its contract asks for more than a warning.
    watching = [c for c in with_files if wanted is None or c.enforcement.unknown_files in ("evolve", "block")]
    return Work(feeds, _unknown_files(watching, project) if watching else (), errors)


def sources_of(data: object, session: Session) -> list[Batch]:
    are_paths = isinstance(data, list | tuple) and data and all(isinstance(d, str | os.PathLike) for d in data)
    sources = [as_batch(item, session) for item in (data if are_paths and isinstance(data, Iterable) else [data])]
    for source in sources:
        if source.path.is_dir():
            raise PreflightError(f"{source.label} is a folder. Name its files, as in {source.label.rstrip('/')}/*.csv.")
        if not source.path.exists():
            raise PreflightError(f"{source.label} is not there. Check the path; it counts from the current folder.")
    return sources


def _feed(contract: Contract, root: Path) -> Feed:
    found = files_of(contract, root)
    paths = dict.fromkeys(path for matched in found.values() for path in matched)
    sources = [Batch(label_of(path, root), path, named=False) for path in paths]
    return Feed(contract, sources, [_no_files(contract, pattern) for pattern, matched in found.items() if not matched])


def _no_files(contract: Contract, pattern: str) -> BatchReport:
    at = contract.position_of("files")
    remedy = f"Ask whether the delivery is late, or fix `files` at {at}; it counts from the project's root."
    finding = Finding("no_files", None, "block", f"No file matches {pattern}", remedy=remedy, position=at)
    return BatchReport(contract, pattern, "block", Rows(), (finding,))


def _unknown_files(contracts: Sequence[Contract], project: Project) -> list[Finding]:
    """Where contracts share a folder, the strictest of them decides."""
    if project.problems:  # a contract with an error may be the one that claims a file
        return []
    root = project.root
    claimed = {p for c in (*contracts, *project.contracts) for paths in files_of(c, root).values() for p in paths}
    actions: dict[Path, Action] = {}
    for contract in contracts:
        for path in files_beside(contract, root):
            if path not in claimed and is_data_file(path):
                action = contract.enforcement.unknown_files
                actions[path] = max(action, actions.get(path, action), key=ACTIONS.index)
    return [_unknown(label_of(path, root), action) for path, action in sorted(actions.items()) if action != "ignore"]


def _unknown(label: str, action: Action) -> Finding:
    remedy = f"Draft one with `preflight infer {label}`, widen a contract's `files`, or set `unknown_files: ignore`."
    return Finding("unknown_file", label, action, f"{label} has no contract, so it was not checked", remedy=remedy)
