"""A contract as the checks that every executor runs. It needs no session and no data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.rules.base import BatchRule, LinkRule, RowRule, Rule
from preflight.rules.quality import Unenforced
from preflight.schema.enforcement import Action, holds_rows
from preflight.schema.values import Tolerance

Related = Callable[[LinkRule, Contract], Contract | None]  # the contract that one of a contract's rules names


class Check(NamedTuple):
    """`other` is the dataset that the rule looks in. `skipped` says why it cannot run on any batch."""

    rule: Rule
    action: Action
    other: Contract | None = None
    skipped: str | None = None
    name: str = ""  # its count's column in the portable audit

    @property
    def is_on_batch(self) -> bool:
        return isinstance(self.rule, BatchRule)

    @property
    def holds(self) -> bool:
        return holds_rows(self.action)

    @property
    def flag(self) -> str:
        """The column that marks the rows that break it, in the portable audit."""
        return f"_breaks_{self.name}"


@dataclass(frozen=True)
class CheckPlan:
    contract: Contract
    checks: tuple[Check, ...]

    @property
    def row_checks(self) -> list[Check]:
        """Those that mark rows."""
        return [check for check in self.checks if isinstance(check.rule, RowRule) and not check.skipped]

    @property
    def quarantine_limit(self) -> Tolerance:
        return self.contract.enforcement.quarantine_limit

    @property
    def empty_action(self) -> Action:
        """An empty snapshot would empty the table."""
        return "block" if self.contract.write == "replace" else "warn"


def plan_for(contract: Contract, related: Related) -> CheckPlan:
    def check(rule: Rule) -> Check:
        action = contract.action_for(rule)
        if not isinstance(rule, LinkRule):
            return Check(rule, action, skipped=rule.reason if isinstance(rule, Unenforced) else None)
        other = related(rule, contract)
        return Check(rule, action, other, None if other else f"there is no valid contract for {rule.dataset}")

    return CheckPlan(contract, tuple(map(check, contract.rules)))
