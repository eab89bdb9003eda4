"""A file on its way in, and what the batches before it mean for it: known, corrected, resent or new."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from preflight.checking.report import Finding
from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.readers.source import Source
from preflight.warehouse.batches import Batch, named_batches
from preflight.warehouse.database import storable
from preflight.warehouse.shape import table_key
from preflight.wording import listed

RESENT = "resent"


class Arrival:
    """Made before the file is first read, so that a change to it from then on is noticed."""

    def __init__(self, source: Source, root: Path, scratch: Path) -> None:
        self.source = source
        self._stamp = _stamp(source.path)
        path = source.path.absolute().parent.resolve() / source.path.name
        shown = path.relative_to(root.resolve()) if path.is_relative_to(root.resolve()) else path
        # Data from memory or a pipe has no name that could come again.
        self.path = None if path.is_relative_to(scratch.resolve()) else storable(shown.as_posix())

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Whatever goes wrong with a file that has changed, the change is the cause to report."""
        try:
            yield
        except Exception:
            self.require_unchanged()
            raise

    def require_unchanged(self) -> None:
        if _stamp(self.source.path) != self._stamp:
            raise PreflightError(
                f"{self.source.label} changed while it was being read, so none of it was stored. Run again once it is"
                " whole. A producer avoids this by writing under another name and then renaming."
            )


@dataclass
class Succession:
    """What becomes of earlier batches if a new one is stored."""

    abandoned: list[Batch] = field(default_factory=list)  # none of their rows were accepted: superseded in any case
    replaced: list[Batch] = field(default_factory=list)  # taken out, unless the new one blocks
    resent: Finding | None = None


def lineage(contract: Contract, batches: Sequence[Batch]) -> list[Batch]:
    """The batches that bear on a new one: its major's, and those that another major put in the same table."""
    return [batch for batch in batches if batch.is_of(contract) or batch.table_name == table_key(contract)]


def current_snapshot(batches: Sequence[Batch]) -> Batch | None:
    return next((batch for batch in reversed(batches) if batch.verdict != "block"), None)


def known_batch(contract: Contract, arrival: Arrival, batches: Sequence[Batch], *, is_outdated: bool) -> Batch | None:
    """The stored batch with this content. `is_outdated`: the run goes on to the snapshot that the table has."""
    digest = arrival.source.digest if batches else None
    if contract.write == "replace":
        current = None if is_outdated else current_snapshot(batches)
        batches = [b for b in batches if b.is_of(contract) and (current is None or b.sequence >= current.sequence)]
    # Another major's rows are in this table already, and would be doubled.
    same = [b for b in batches if b.digest == digest and (b.is_of(contract) or b.rows_accepted or b.superseded_by)]
    return same[-1] if same else None


def outdated_count(contract: Contract, arrivals: Sequence[Arrival], batches: Sequence[Batch]) -> int:
    """How many of a pattern's files come before the snapshot that the table has. They do not load again each night."""
    current = current_snapshot(batches) if contract.write == "replace" else None
    if current is None or any(arrival.source.named for arrival in arrivals):
        return 0
    return max((at for at, arrival in enumerate(arrivals) if arrival.source.digest == current.digest), default=0)


def to_replace(name: str, known: Batch | None, batches: Sequence[Batch]) -> list[Batch]:
    """The batch that `--replaces` names; none where `known`, the new file's own batch, has replaced it already."""
    named = named_batches(batches, name)
    live = [b for b in named if b.superseded_by is None and (b != known or name == b.batch_id)]
    live = [batch for batch in live if batch.rows_accepted] or live
    if len(live) > 1:
        raise PreflightError(f"{name} names several batches. Give one: {listed((b.batch_id for b in live), 'or', 5)}.")
    if live and known and known.superseded_by:
        raise PreflightError(
            f"This file is batch {known.batch_id}, which {known.superseded_by} superseded, and it never loads again."
            " Have it sent anew."
        )
    if not live and not known:
        raise PreflightError(f"Batch {name} was superseded already. Use --replaces {named[-1].superseded_by}.")
    return live


def still_to_replace(blocked: Batch, batches: Sequence[Batch]) -> list[Batch]:
    return [batch for batch in batches if batch.batch_id == blocked.replaces and batch.superseded_by is None]


def succession(
    contract: Contract, path: str | None, batches: Sequence[Batch], replaces: Sequence[Batch], options: str
) -> Succession:
    """`replaces` are the batches that the user named."""
    same_name = [b for b in batches if path and b.path == path and b.superseded_by is None and b not in replaces]
    is_correction = contract.on_resend == "replace" or (contract.on_resend, contract.write) == ("block", "append")
    if not is_correction or contract.write == "replace":
        return Succession(replaced=list(replaces))
    abandoned, loaded = [b for b in same_name if not b.rows_accepted], [b for b in same_name if b.rows_accepted]
    if contract.on_resend == "replace":
        return Succession(abandoned, [*replaces, *loaded])
    is_resent = loaded and not any(batch.path == path and batch.rows_accepted for batch in replaces)
    return Succession(abandoned, list(replaces), _resent(contract, loaded[-1], options) if is_resent else None)


def _resent(contract: Contract, earlier: Batch, options: str) -> Finding:
    message = f"{earlier.source} was loaded as batch {earlier.batch_id}, and has come again with other content"
    command = f"preflight load {contract.major_name} {shlex.quote(earlier.source)} --replaces {earlier.batch_id}"
    remedy = (
        f"If it corrects that batch, run `{command}{options}`, or set `on_resend: replace` for every time."
        " If it has further rows, set `on_resend: append`. Then load it again."
    )
    return Finding(RESENT, None, "block", message, remedy=remedy, position=contract.position_of("on_resend"))


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
