"""How `diff` and `lint` end: an error in a contract means that they could not run, and an objection fails them."""

from abc import ABC, abstractmethod

from preflight.errors import ContractBroken
from preflight.parsing.problems import ContractError, Problem


class ContractsReport(ABC):
    errors: tuple[Problem, ...]

    @abstractmethod
    def _objections(self) -> list[str]: ...

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else int(bool(self._objections()))

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def raise_for_verdict(self) -> None:
        if self.errors:
            raise ContractError(self.errors)
        if lines := self._objections():
            raise ContractBroken("\n".join(lines))
