"""What a new batch means for the earlier ones of its delivery: it corrects them, joins them, or is blocked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.findings import Finding
from preflight.local.result import Result
from preflight.text import listed, plural
from preflight.warehouse.commands import Commands
from preflight.warehouse.store.batches import Place, StoredBatch, named_batches
from preflight.warehouse.timeline import Timeline

RESENT, DUPLICATE = "resent", "duplicate"


class Sent(NamedTuple):
    """What tells a batch's delivery, whether it is arriving or stored."""

    label: str
    path: str | None
    digest: str
    values: Mapping[str, str] | None
    is_folder: bool = False


@dataclass
class Succession:
    """What becomes of earlier batches if a new one is stored."""

    abandoned: list[StoredBatch] = field(default_factory=list)  # with no accepted rows: superseded in any case
    replaced: list[StoredBatch] = field(default_factory=list)  # taken out, unless the new one blocks
    resent: StoredBatch | None = None  # the loaded batch whose delivery this one repeats, which blocks it

    @property
    def excluded(self) -> list[StoredBatch]:
        """Those that the new one is not compared with. A resend's repeated keys would only hide why it is blocked."""
        return [*self.replaced, *filter(None, [self.resent])]


def delivered(
    timeline: Timeline, sent: Sent, batches: Sequence[StoredBatch], *, is_correction: bool = False
) -> list[StoredBatch]:
    """The live batches of the same delivery. With no placeholders, a correction stands for the path it corrects.

    Corrections of different batches may all be called `fix.csv`, and are no resends of each other.
    """
    if sent.values:
        return [batch for batch in batches if batch.is_live and timeline.values_of(batch) == sent.values]
    by_id = {batch.batch_id: batch for batch in batches}
    standing = set()
    for batch in batches if sent.path else ():
        is_inside = sent.is_folder and (batch.path or "").startswith(f"{sent.path}/")
        # One part of a loaded folder would double its rows, and is no correction of the whole.
        is_around = timeline.contract.on_resend == "block" and (sent.path or "").startswith(f"{batch.path}/")
        original = batch
        while is_correction and original.replaces in by_id:
            original = by_id[original.replaces]
        if (batch.path == original.path == sent.path) or is_inside or is_around:
            while batch.superseded_by in by_id:
                batch = by_id[batch.superseded_by]
            standing.add(batch.batch_id)
    return [batch for batch in batches if batch.batch_id in standing and batch.is_live]


def succession(
    timeline: Timeline, sent: Sent, batches: Sequence[StoredBatch], named: Sequence[StoredBatch]
) -> Succession:
    """`batches` arrived before it, and `named` are those that the user said it replaces."""
    contract = timeline.contract
    own = delivered(timeline, sent, batches, is_correction=bool(named))
    if sent.is_folder and contract.write != "replace" and any(batch in own for batch in named):
        named = [*named, *(batch for batch in own if batch not in named)]  # A folder is the whole of its delivery.
    corrects = contract.on_resend == "replace" or (contract.on_resend, contract.write) == ("block", "append")
    if not corrects or contract.write == "replace":
        return Succession(replaced=list(named))
    abandoned = [batch for batch in own if not batch.has_loaded_rows and batch not in named]
    loaded = [batch for batch in own if batch.has_loaded_rows and batch not in named]
    replaced = list(named)
    for old in named:  # What came again for a replaced batch, and was blocked, must not load on top of the correction.
        attempts = delivered(timeline, Sent(old.source, old.path, old.digest, timeline.values_of(old)), batches)
        replaced += [b for b in attempts if not b.has_loaded_rows and b not in replaced and b not in abandoned]
    if contract.on_resend == "replace":
        return Succession(abandoned, [*replaced, *loaded])
    is_resent = loaded and not any(batch in own and batch.rows_accepted for batch in named)
    return Succession(abandoned, replaced, loaded[-1] if is_resent else None)


def to_replace(name: str, known: StoredBatch | None, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    """The batch that `--replaces` names; none where `known`, the new file's own batch, has replaced it already."""
    named = named_batches(batches, name)
    live = [batch for batch in named if batch.is_live and (batch != known or name == batch.batch_id)]
    live = [batch for batch in live if batch.rows_accepted] or live
    if len(live) > 1:
        raise PreflightError(f"{name} names several batches. Give one: {listed((b.batch_id for b in live), 'or', 5)}.")
    if not live and not known:
        raise PreflightError(f"Batch {name} was superseded already. Use --replaces {named[-1].superseded_by}.")
    return live


def still_to_replace(blocked: StoredBatch, batches: Sequence[StoredBatch]) -> list[StoredBatch]:
    return [batch for batch in batches if batch.batch_id == blocked.replaces and batch.is_live]


def require_a_snapshot(timeline: Timeline, named: Sequence[StoredBatch], place: Place) -> None:
    """Refuse a correction of a snapshot that could not leave the table as the user means it to be."""
    standing = timeline.snapshot
    if not standing or not (later := [batch for batch in timeline.later_than(place) if batch not in named]):
        return
    if standing in named:
        raise PreflightError(
            f"This file is older than the snapshot {later[-1].source}, whose rows have left the table. To put it in the"
            " table all the same, load it without --replaces, and then with --again."
        )
    if named and not timeline.contract.period:
        raise PreflightError(
            f"Batch {named[0].batch_id} has left the table, which holds the later snapshot {standing.batch_id}. To put"
            " this file in the place of that one, load it without --replaces."
        )


def twin_of(timeline: Timeline, sent: Sent, batches: Collection[StoredBatch]) -> StoredBatch | None:
    """A live batch of another delivery that has the same content, and some rows."""
    same = [batch for batch in batches if batch.digest == sent.digest and batch.is_live and batch.rows_total]
    twins = [batch for batch in same if sent.values and not timeline.may_be_of(batch, sent.values)]
    return max(twins, key=lambda batch: (bool(batch.rows_accepted), batch.sequence), default=None)


def with_repeats(result: Result, sent: Sent, after: Succession, twin: StoredBatch | None, commands: Commands) -> Result:
    """Add the findings on what the batch repeats: another's delivery, or another's content."""
    contract = result.report.contract
    if twin:
        message = f"{sent.label} has the same content as {twin.source}, batch {twin.batch_id} of another delivery"
        remedy = f"Ask {contract.owner} whether an old file was sent again."
        if contract.write == "append" and twin.rows_accepted and not (result.table and result.table.filled):
            remedy += f" If so, discard it. If its rows did come twice, run `{commands.again(contract, sent.label)}`."
            result = result.blocked_by(Finding(DUPLICATE, None, "block", message, remedy=remedy))
        else:
            result = result.warned_by(Finding(DUPLICATE, None, "warn", message, remedy=remedy))
    return result.blocked_by(_resent(contract, sent, after.resent, commands)) if after.resent else result


def blocked_as_empty(result: Result, sent: Sent, earlier: StoredBatch, commands: Commands) -> Result:
    contract, report = result.report.contract, result.report
    message = f"The batch has no rows, and would replace the {plural(earlier.rows_total, 'row')} of {earlier.batch_id}"
    command = commands.replacing(contract, sent.label, earlier)
    remedy = f"Have it sent again. If the delivery is meant to be empty, run `{command}`."
    others = tuple(finding for finding in report.findings if finding.check != "empty")
    blocking = Finding("empty", None, "block", message, remedy=remedy, position=contract.position_of("on_resend"))
    return replace(result, report=replace(report, findings=others)).blocked_by(blocking)


def _resent(contract: Contract, sent: Sent, earlier: StoredBatch, commands: Commands) -> Finding:
    message = f"{sent.label} was loaded as batch {earlier.batch_id}, and has come again with other content"
    if sent.values and sent.path != earlier.path:
        values = listed(f"{name} {value}" for name, value in sent.values.items())
        message = f"The delivery for {values} was loaded from {earlier.source}, and has come again with other content"
    remedy = f"If it corrects that batch, run `{commands.replacing(contract, sent.label, earlier)}`."
    further = "" if sent.is_folder else " or `on_resend: append` (further rows)"
    remedy += f" Or set `on_resend: replace` (always a correction){further}, and load or replay it."
    return Finding(RESENT, None, "block", message, remedy=remedy, position=contract.position_of("on_resend"))
