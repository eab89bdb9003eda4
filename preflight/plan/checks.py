"""A contract as the checks that every executor runs. It needs no session and no data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.rules.base import BatchRule, Context, LinkRule, RowRule, Rule
from preflight.rules.conditions import is_not_true
from preflight.rules.implied import AliasConflict, Convertible
from preflight.rules.keys import PrimaryKey
from preflight.rules.quality import Unenforced
from preflight.schema.enforcement import Action, holds_rows
from preflight.schema.values import Tolerance
from preflight.sql.expressions.sandbox import expression_of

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
    """With `is_partial`, the rows at hand may be only some of a table's batches."""

    contract: Contract
    checks: tuple[Check, ...]
    is_partial: bool = False

    @property
    def row_checks(self) -> list[Check]:
        """Those that mark rows."""
        return [check for check in self.checks if isinstance(check.rule, RowRule) and not check.skipped]

    def names_in_sql(self, kind: str) -> set[str]:
        """The columns or the parameters that any of the contract's SQL names."""
        names = {name for check in self.checks for name in check.rule.names_in_sql(self.contract, kind)}
        conditions = filter(None, (self.contract.merge.delete_when, self.contract.where))
        return names | {name for sql in conditions for name in expression_of(sql, self.contract).names(kind)}

    def is_exempt(self, row: Context) -> str | None:
        """SQL that is true for a row outside `where`, and never null. A row for which it is null or fails is inside."""
        condition = self.contract.where
        return (
            None if condition is None else f"not ({is_not_true(f'(not ({row.expression(condition)}))', row.dialect)})"
        )

    def exempts_from(self, rule: Rule | None) -> bool:
        """Whether a row outside `where` need not keep the rule. Its values must convert, and a merge needs its key."""
        is_type = rule is not None and isinstance(rule.unwrapped, Convertible)
        is_merge_key = isinstance(rule, PrimaryKey) and self.contract.write == "merge"
        return self.contract.where is not None and not (is_type or is_merge_key)

    def is_delete(self, row: Context) -> str | None:
        """SQL that is true for a row that removes its key, and never null; None where no row can."""
        condition = self.contract.merge.delete_when
        return None if condition is None else f"not ({is_not_true(f'({row.expression(condition)})', row.dialect)})"

    def applies(self, rule: Rule | None, is_delete: str | None, is_exempt: str | None) -> str | None:
        """SQL for the rows that a row rule applies to; None for all. With no `rule`, it is that on undeclared columns.

        A delete needs only its key and its version.
        """
        identity = {*self.contract.primary_key, *self.contract.merge.order_by}
        is_on_identity = isinstance(rule, Convertible | AliasConflict) and rule.columns[0] in identity
        spared = [None if is_on_identity or isinstance(rule, PrimaryKey) else is_delete]
        spared += [is_exempt] if self.exempts_from(rule) else []
        return " and ".join(f"not {condition}" for condition in spared if condition) or None

    def compares_winners(self, rule: Rule) -> bool:
        """Whether a unique rule looks only at the rows that a merge would write."""
        return self.contract.write == "merge" and not isinstance(rule, PrimaryKey)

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
        why = f"only dbt can look in its model {rule.dbt_model}" if rule.dbt_model else None
        return Check(rule, action, other, None if other else why or f"there is no valid contract for {rule.dataset}")

    return CheckPlan(contract, tuple(map(check, contract.rules)))
