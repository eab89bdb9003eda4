"""A feed in plain Python: which batches are live, in what order, and the table that folding them gives.

It is written from docs/load.md, and shares nothing with the product. The contract has the key `id` and a cap on `n`.
"""

from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    id: int
    lsn: int
    op: str  # `d` deletes, where the contract says so
    n: int
    note: str | None  # None where the batch has no such column


@dataclass(eq=False)
class Batch:
    path: str
    day: int | None  # of its delivery
    rows: tuple[Row, ...]
    place: tuple = ()
    corrects: list = field(default_factory=list)  # once it is no longer blocked
    accepted: list = field(default_factory=list)
    held: list = field(default_factory=list)
    discarded: int = 0
    blocked_by: str | None = None
    is_live: bool = True
    is_released: bool = False  # stored by the release, which kept no merge history
    id: str = ""


@dataclass
class Feed:
    write: str
    on_resend: str
    has_period: bool
    has_versions: bool = False
    cap: int = 5
    most_rows: int = 6
    batches: list[Batch] = field(default_factory=list)
    seen: dict[str, tuple] = field(default_factory=dict)

    @property
    def live(self):
        return sorted((batch for batch in self.batches if batch.is_live), key=lambda batch: batch.place)

    @property
    def loaded(self):
        return [batch for batch in self.live if not batch.blocked_by]

    def table(self):
        """The invariant. Each row comes with its batch."""
        batches = self.loaded[-1:] if self.write == "replace" else self.loaded
        rows = [(row, batch) for batch in batches for row in batch.accepted]
        if self.write != "merge":
            return rows
        table = {}
        for row, batch in sorted(rows, key=lambda pair: pair[0].lsn) if self.has_versions else rows:
            if self._is_delete(row):
                table.pop(row.id, None)
            else:
                old = table.get(row.id, (row,))[0]
                table[row.id] = (row._replace(note=old.note) if row.note is None else row, batch)
        return list(table.values())

    def find(self, path, day, rows):
        """A pattern finds a file. Returns its batch, if that is a new one."""
        before, self.seen[path] = self.seen.get(path), rows
        if before == rows:
            return None
        own = self._delivery(path, day)
        if self._is_known(rows, own, has_changed=before is not None):
            for batch in self.live:
                if batch.path == path and batch.blocked_by and batch.rows != rows and self._has_live(rows):
                    self._supersede([batch])
            return None
        batch, is_correction = Batch(path, day, rows), self._resend_corrects
        abandoned = [old for old in own if not self._has_rows(old)] if is_correction else []
        loaded = [old for old in own if self._has_rows(old)] if is_correction else []
        if self.on_resend == "replace" and not rows and any(old.rows for old in (*abandoned, *loaded)):
            self._place(batch, [*abandoned, *loaded])
            batch.blocked_by = "empty"
            return batch
        batch.corrects = loaded if self.on_resend == "replace" else []
        self._place(batch, [*abandoned, *batch.corrects])
        self._supersede(abandoned)
        is_repeat = (loaded and self.on_resend == "block") or self._has_twin(batch)
        self._load(batch, "repeat" if self.write == "append" and is_repeat else None)
        return batch

    def correct(self, old, path, rows):
        attempts = (
            [b for b in self._delivery(old.path, old.day) if not self._has_rows(b)] if self._resend_corrects else []
        )
        batch = Batch(path, old.day, rows, corrects=[old, *attempts])
        self._place(batch, [old])
        self._load(batch)
        return batch

    def again(self, old):
        """Returns None if its content is last already."""
        if self.loaded[-1].rows == old.rows:
            return None
        batch = Batch(old.path, old.day, old.rows, place=(self.loaded[-1].place[0], len(self.batches), 0))
        self.batches.append(batch)
        self._load(batch)
        return batch

    def replay(self):
        for batch in self.batches:
            if batch.held and batch.blocked_by != "repeat":
                self._replay(batch)

    def _replay(self, batch):
        if batch.blocked_by and not batch.discarded:  # A rule on the whole batch cannot run on a part of it.
            self._load(batch)
        elif not batch.blocked_by:
            batch.accepted += [row for row in batch.held if self._passes(row)]
            batch.held = [row for row in batch.held if not self._passes(row)]
        if self.write == "merge" and not batch.blocked_by:
            winners = {row.id: self._height(row, by) for row, by in self.table()}
            batch.held = [row for row in batch.held if winners.get(row.id, ()) <= self._height(row, batch)]

    def _load(self, batch, blocked_by=None):
        is_empty_snapshot = self.write == "replace" and not batch.rows
        batch.blocked_by = blocked_by or ("size" if len(batch.rows) > self.most_rows or is_empty_snapshot else None)
        waiting = batch.held or list(batch.rows)
        batch.accepted = [] if batch.blocked_by else [row for row in waiting if self._passes(row)]
        batch.held = [row for row in waiting if row not in batch.accepted]
        if batch.blocked_by:
            return
        self._supersede(batch.corrects)
        for old in self.live if self.write == "replace" else ():
            old.held = [] if old.place < self.loaded[-1].place else old.held

    def _place(self, batch, corrected):
        arrival = len(self.batches)
        first = min((old.place for old in corrected), default=(batch.day or 0, arrival))
        batch.place = (*first[:2], arrival)
        self.batches.append(batch)

    def _supersede(self, batches):
        for batch in batches:
            batch.is_live, batch.held = False, []

    def _delivery(self, path, day):
        return [batch for batch in self.live if (batch.day == day if self.has_period else batch.path == path)]

    def _is_known(self, rows, own, *, has_changed):
        same = [batch for batch in own if batch.rows == rows]
        is_overwritten = same and any(self._has_rows(b) and b.place > same[-1].place for b in own)
        if self.write == "replace" and not self.has_period:
            standing = self.loaded[-1].place if self.loaded else ()
            return any(batch.rows == rows and batch.place >= standing for batch in self.live)
        if self.write == "replace":
            return bool(same) and not is_overwritten
        if same:
            return not (self.write == "merge" and is_overwritten and has_changed)
        if self.has_period or not any(batch.rows == rows for batch in self.batches):
            return False
        return not own or bool(rows and self._has_live(rows))

    def _has_rows(self, batch):
        return batch.accepted or (self.write == "merge" and batch.rows and not batch.blocked_by)

    def _has_live(self, rows):
        return any(batch.rows == rows for batch in self.live)

    def _has_twin(self, batch):
        return any(old.rows == batch.rows and old.day != batch.day and old.accepted for old in self.live)

    @property
    def _resend_corrects(self):
        return self.write == "append" or (self.write, self.on_resend) == ("merge", "replace")

    def _is_delete(self, row):
        return self.has_versions and row.op == "d"

    def _passes(self, row):
        return row.n <= self.cap or self._is_delete(row)

    def _height(self, row, batch):
        return (row.lsn * self.has_versions, batch.place)
