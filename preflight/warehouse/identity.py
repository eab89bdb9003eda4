"""A file on its way in, and what the batches before it mean for it: known, corrected, resent or new."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.sources.batch import Batch
from preflight.text import listed
from preflight.warehouse.commands import Commands
from preflight.warehouse.store.batches import StoredBatch, named_batches
from preflight.warehouse.table_schema import table_key
from preflight.warehouse.targets.base import explained, storable

RESENT = "resent"


class Arrival:
    """Made before the file is first read, so that a change to it from then on is noticed."""

    def __init__(self, source: Batch, root: Path, scratch: Path) -> None:
        self.source = source
        source.watch()
        path = source.path.absolute().parent.resolve() / source.path.name
        shown = path.relative_to(root.resolve()) if path.is_relative_to(root.resolve()) else path
        # Data from memory or a pipe has no name that could come again.
        self.path = None if path.is_relative_to(scratch.resolve()) else storable(shown.as_posix())

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Whatever goes wrong with a file that has changed, the change is the cause to report."""
        try:
            with explained(self.source.label):
                yield
        except Exception:
            self.require_unchanged()
            raise

    def require_unchanged(self) -> None:
        if self.source.has_changed():
            raise PreflightError(
                f"{self.source.label} changed while it was being read, so none of it was stored. Run again once it is"
                " whole. A producer avoids this by writing under another name and then renaming."
            )


@dataclass
class Succession:
    """What becomes of earlier batches if a new one is stored."""

    abandoned: list[StoredBatch] = field(default_factory=list)  # with no accepted rows: superseded in any case
    replaced: list[StoredBatch] = field(default_factory=list)  # taken out, unless the new one blocks
    resent: Finding | None = None


def lineage(contract: Contract, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    """The batches that bear on a new one: its major's, and those that another major put in the same table."""
    return [batch for batch in batches if batch.is_of(contract) or batch.table_name == table_key(contract)]


def current_snapshot(batches: Sequence[StoredBatch]) -> StoredBatch | None:
    return next((batch for batch in reversed(batches) if batch.verdict != "block"), None)


def known_batch(
    contract: Contract, arrival: Arrival, batches: Sequence[StoredBatch], *, is_outdated: bool
) -> StoredBatch | None:
    """The stored batch with this content. `is_outdated`: the table has a later snapshot than this file."""
    digest = arrival.source.digest if batches else None
    if contract.write == "replace":
        current = None if is_outdated else current_snapshot(batches)
        since = current.sequence if current else 0
        batches = [b for b in batches if b.is_of(contract) and (b.sequence >= since or b.superseded_by)]
    same = [b for b in batches if b.digest == digest and (b.is_of(contract) or _is_settled(b))]
    return same[-1] if same else None


def held_under_another_major(contract: Contract, digest: str, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    """Those with this content. They give way to it, or a replay would load their rows a second time."""
    others = [batch for batch in batches if not batch.is_of(contract) and contract.write != "replace"]
    return [batch for batch in others if batch.digest == digest and not _is_settled(batch)]


def _is_settled(batch: StoredBatch) -> bool:
    """Under another major, its rows would be doubled in this table, or come back from being given up."""
    return bool(batch.rows_accepted or batch.rows_discarded or batch.superseded_by)


def outdated(contract: Contract, arrivals: Sequence[Arrival], batches: Sequence[StoredBatch]) -> Sequence[Arrival]:
    """Those of a pattern's files that are older than the snapshot in the table. They do not load again each night."""
    current = current_snapshot(batches) if contract.write == "replace" else None
    if current is None or any(arrival.source.named for arrival in arrivals):
        return []
    digests = []
    for arrival in arrivals:
        with arrival.watched():
            digests.append(arrival.source.digest)
    if current.digest in digests:
        return arrivals[: max(at for at, digest in enumerate(digests) if digest == current.digest)]
    last_seen = {batch.path: batch.digest for batch in batches}
    return [arrival for arrival, digest in zip(arrivals, digests, strict=True) if last_seen.get(arrival.path) == digest]


def to_replace(name: str, known: StoredBatch | None, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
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


def require_not_overtaken(contract: Contract, named: Sequence[StoredBatch], batches: Sequence[StoredBatch]) -> None:
    current = current_snapshot(batches) if contract.write == "replace" else None
    if named and current and named[0].sequence < current.sequence:
        raise PreflightError(
            f"Batch {named[0].batch_id} has left the table, which holds the later snapshot {current.batch_id}. To put"
            " this file in the place of that one, load it without --replaces."
        )


def still_to_replace(blocked: StoredBatch, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    return [batch for batch in batches if batch.batch_id == blocked.replaces and batch.superseded_by is None]


def succession(
    contract: Contract,
    label: str,
    path: str | None,
    batches: Sequence[StoredBatch],
    replaces: Sequence[StoredBatch],
    commands: Commands,
) -> Succession:
    """`label` and `path` are the new batch's; `replaces` are the batches that the user named."""
    is_correction = contract.on_resend == "replace" or (contract.on_resend, contract.write) == ("block", "append")
    if not is_correction or contract.write == "replace":
        return Succession(replaced=list(replaces))
    same_name = _standing_for({path}, batches)
    abandoned = [batch for batch in same_name if not batch.rows_accepted and batch not in replaces]
    loaded = [batch for batch in same_name if batch.rows_accepted and batch not in replaces]
    # What came again under a replaced batch's name, and was blocked, must not load on top of the correction.
    attempts = [b for b in _standing_for({old.path for old in replaces}, batches) if not b.rows_accepted]
    replaced = [*replaces, *(batch for batch in attempts if batch not in replaces and batch not in abandoned)]
    if contract.on_resend == "replace":
        return Succession(abandoned, [*replaced, *loaded])
    is_resent = loaded and not any(batch in same_name and batch.rows_accepted for batch in replaces)
    return Succession(abandoned, replaced, _resent(contract, label, loaded[-1], commands) if is_resent else None)


def _standing_for(paths: Collection[str | None], batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    """The batches that came under these names, or the corrections that took their place under any name."""
    by_id = {batch.batch_id: batch for batch in batches}
    standing = set()
    for batch in batches:
        if batch.path is not None and batch.path in paths:
            while batch.superseded_by in by_id:
                batch = by_id[batch.superseded_by]
            standing.add(batch.batch_id)
    return [batch for batch in batches if batch.batch_id in standing and batch.superseded_by is None]


def _resent(contract: Contract, label: str, earlier: StoredBatch, commands: Commands) -> Finding:
    message = f"{label} was loaded as batch {earlier.batch_id}, and has come again with other content"
    remedy = (
        f"If it corrects that batch, run `{commands.replacing(contract, label, earlier)}`. Or set `on_resend: replace`"
        " (always a correction) or `on_resend: append` (further rows), and load or replay it."
    )
    return Finding(RESENT, None, "block", message, remedy=remedy, position=contract.position_of("on_resend"))
