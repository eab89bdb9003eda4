"""Places in a contract's file, and what is wrong there."""

from collections.abc import Iterable
from typing import NamedTuple

from preflight.errors import PreflightError
from preflight.text import printable


class Position(NamedTuple):
    file: str = ""
    line: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


NOWHERE = Position()


class Problem(NamedTuple):
    position: Position
    message: str

    def __str__(self) -> str:
        return printable(f"{self.position}: {self.message}")


class ContractError(PreflightError):
    """Everything that is wrong with one or more contracts."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(set(problems)))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, position: Position, message: str) -> "ContractError":
        return cls([Problem(position, message)])
