"""The rows at the end of a table that `read.footer` says are no data, for text and for Excel."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from preflight.contract.model import Footer
from preflight.sources.table import Unreadable
from preflight.text import plural

T = TypeVar("T")


def footer_start(rows: Iterable[T], footer: int | Footer, first_cell: Callable[[T], str]) -> T:
    """The footer's first row, among the rows below the header that are not blank."""
    if isinstance(footer, int):
        found = deque(rows, maxlen=footer)
        fault = f"it has fewer than {plural(footer, 'row')}" if len(found) < footer else None
    else:
        found = deque((row for row in rows if first_cell(row).strip().startswith(footer.starts_with)), maxlen=1)
        fault = None if found else f"no row starts with {footer.starts_with}"
    if fault:
        raise Unreadable(
            f"the footer is missing, so the file may be cut short: {fault}",
            "Ask for it to be sent again. If such files have no footer, remove `read.footer`.",
            "footer",
        )
    return found[0]
