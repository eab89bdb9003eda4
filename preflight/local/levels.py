"""Finds the earlier good batches that the shift checks compare a batch with."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from preflight.contract.model import Contract
from preflight.contract.rules import Shift
from preflight.errors import PreflightError
from preflight.local.scan import Scan, Task, scan
from preflight.local.stored import Profile, Stored
from preflight.sources import read
from preflight.sources.batch import Batch
from preflight.sources.table import Unreadable


class Levels:
    def __init__(self, stored: Stored | None, baseline: Sequence[Batch]) -> None:
        self._stored, self._baseline = stored, baseline
        self._baseline_profiles: dict[str, list[Profile]] = {}

    def earlier(self, task: Task, without: Collection[str]) -> Sequence[Profile]:
        """The warehouse's good batches, and the baseline for the columns of which they know nothing."""
        contract = task.contract
        if not _watched(contract):
            return []
        stored = list(self._stored.profiles(contract, without)) if self._stored else []
        if contract.major_name not in self._baseline_profiles:
            self._baseline_profiles[contract.major_name] = [_profile(task, s) for s in reversed(self._baseline)]
        known = {name for profile in stored for name in profile}
        baseline = self._baseline_profiles[contract.major_name]
        return [*stored, *({name: profile[name] for name in profile.keys() - known} for profile in baseline)]


def profiled_columns(contract: Contract, found: Scan) -> dict[str, str]:
    """Each watched column that the scan kept, and its name in the marks."""
    return {name: found.marks.kept[name] for name in _watched(contract) if name in found.marks.kept}


def _watched(contract: Contract) -> list[str]:
    return [rule.columns[0] for rule in contract.rules if isinstance(rule, Shift)]


def _profile(task: Task, source: Batch) -> Profile:
    from preflight.local import shift

    try:
        found = scan(replace(task, keep=_watched(task.contract)), read(source, task.contract, task.session))
    except Unreadable as error:
        raise PreflightError(f"--baseline {source.label}: {error.message}. Give a file that is known good.") from None
    return shift.profile(task.session, found.marks.table, profiled_columns(task.contract, found))
