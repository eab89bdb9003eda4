"""The result of turning one form of a contract into another."""

from typing import NamedTuple


class Carried(NamedTuple):
    """The text in its new form. `notes` name what could not be carried, or needs a look."""

    text: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text
