"""How contracts name one another, through `references` and `reconcile`."""

from collections.abc import Iterator, Sequence

from preflight.contract.consistency import unknown_columns
from preflight.contract.model import Contract
from preflight.parsing.problems import Problem
from preflight.rules.base import LinkRule, LookupRule
from preflight.schema.types import NUMBERS, TEMPORAL, ColumnType
from preflight.sql.expressions.validation import aggregate_type


def links_of(contract: Contract) -> list[LinkRule]:
    return [rule for rule in contract.declared_rules if isinstance(rule, LinkRule)]


def highest_named(name: str, contracts: Sequence[Contract]) -> Contract | None:
    """`orders` names the highest major, `orders@1` one of them."""
    return max((c for c in contracts if c.is_named(name)), key=lambda contract: contract.version, default=None)


def target_of(link: LinkRule, contract: Contract, contracts: Sequence[Contract]) -> Contract | None:
    return contract if contract.is_named(link.dataset) else highest_named(link.dataset, contracts)


def link_problems(contract: Contract, contracts: Sequence[Contract]) -> Iterator[Problem]:
    """A dataset with no contract here is no error: a producer may hold only its own, and the rule is then skipped."""
    for link in links_of(contract):
        if not (other := target_of(link, contract, contracts)):
            continue
        names = link.other_columns
        yield from unknown_columns(other, names, link.check, link.position)
        for own, theirs in zip(map(contract.by_name.get, link.columns), map(other.by_name.get, names), strict=False):
            if own and theirs and not _comparable(own.type, theirs.type):
                types = f"{own.name} is {own.type} and {other.dataset}.{theirs.name} is {theirs.type}"
                yield Problem(link.position, f"{link.check} cannot match them: {types}. Give both one type.")
        if link.other_sql:
            try:
                aggregate_type(link.other_sql, other)
            except ValueError as error:
                yield Problem(link.position, f"the rule {link.subject}, on {other.dataset}, {error}")


def _comparable(one: ColumnType, other: ColumnType) -> bool:
    families = {one.family, other.family}
    return len(families) == 1 or families <= set(NUMBERS) or families <= set(TEMPORAL)


def named_first(chosen: Sequence[Contract], contracts: Sequence[Contract]) -> list[Contract]:
    """The chosen contracts, each after those that it names. In a cycle, `references` counts before `reconcile`."""
    waiting = {contract.major_name: contract for contract in chosen}
    ordered: list[Contract] = []

    def waits(contract: Contract, kind: type) -> bool:
        targets = [target_of(link, contract, contracts) for link in links_of(contract) if isinstance(link, kind)]
        return any(target and target is not contract and target.major_name in waiting for target in targets)

    while waiting:
        ready = min(waiting.values(), key=lambda c: (waits(c, LookupRule), waits(c, LinkRule)))
        ordered.append(waiting.pop(ready.major_name))
    return ordered
