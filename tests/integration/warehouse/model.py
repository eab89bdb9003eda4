"""What load, replay and discard mean, in plain Python, for a contract with a key `id` and a capped column `n`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    id: int
    n: int | str  # text is a bad value
    tag: str  # tells it from every other row


@dataclass(eq=False)
class Batch:
    name: str
    heading: str  # what its file calls `n`
    rows: list[Row]
    replaces: "Batch | None" = None
    statuses: dict[Row, str] = field(default_factory=dict)  # of the rows in the quarantine
    passed: list[Row] = field(default_factory=list)
    accepted: int = 0
    is_blocked: bool = True
    was_resent: bool = False
    heir: "Batch | None" = None
    id: str = ""

    def having(self, *statuses):
        return [row for row in self.rows if self.statuses.get(row) in statuses]

    def mark(self, rows, status):
        self.statuses |= dict.fromkeys(rows, status)


@dataclass
class Model:
    write: str
    on_resend: str
    most: int = 5
    has_alias: bool = False
    limit: int = 100  # percent
    batches: list[Batch] = field(default_factory=list)

    @property
    def in_order(self):
        return sorted((b for b in self.batches if not b.heir and not b.is_blocked), key=self.place)

    @property
    def table(self):
        """Each row with its batch."""
        batches = self.in_order[-1:] if self.write == "replace" else self.in_order
        rows = [(row, batch) for batch in batches for row in batch.passed]
        return dict({row.id: (row, batch) for row, batch in rows}.values() if self.write == "merge" else rows)

    def place(self, batch):
        first = batch
        while first.replaces:
            first = first.replaces
        return self.batches.index(first), self.batches.index(batch)

    @property
    def snapshot(self):
        return self.in_order[-1] if self.in_order else None

    def is_known(self, batch):
        is_latest = self.snapshot is None or self.place(batch) >= self.place(self.snapshot)
        return self.write != "replace" or is_latest or batch.heir is not None

    def load(self, batch):
        abandoned, replaced, batch.was_resent = self._succession(batch, self.batches)
        self.batches.append(batch)
        batch.mark(batch.rows, "held")
        self._supersede(abandoned, batch)
        bad = self._bad_rows(batch, batch.rows, replaced)
        if bad is not None and not batch.was_resent:
            good = [row for row in batch.rows if row not in bad]
            self._accept(batch, good, replaced)
            batch.statuses = dict.fromkeys(bad, "held")

    def replay(self, batch):
        if not batch.having("held"):
            return
        place = self.batches.index(batch)
        _, replaced, is_resent = self._succession(batch, self.batches[:place]) if batch.is_blocked else ([], [], False)
        writers = self.table.items() if self.write == "merge" else ()
        later = {row.id for row, writer in writers if self.place(writer) > self.place(batch)}
        bad = self._bad_rows(batch, batch.having("held", "superseded"), replaced, later)
        if bad is not None and not is_resent:
            good = [row for row in batch.having("held") if row not in bad]
            self._accept(batch, good, replaced)
            batch.accepted -= sum(row.id in later for row in good)
            batch.mark([row for row in batch.having("held") if row.id in later], "superseded")
            batch.mark([row for row in good if row.id not in later], "released")

    def _bad_rows(self, batch, rows, replaced, overtaken=()):
        """None if the batch blocks."""
        if batch.heading != "n" and not self.has_alias:
            return None
        keys = Counter(row.id for row in rows)
        if self.write == "append" or (self.write == "replace" and not batch.is_blocked):
            keys.update(row.id for row, writer in self.table.items() if writer not in replaced)
        bad = [row for row in rows if keys[row.id] > 1 or isinstance(row.n, str) or row.n > self.most]
        total = len(batch.rows) - len(batch.having("discarded"))
        return None if sum(row.id not in overtaken for row in bad) * 100 > self.limit * total else bad

    def _accept(self, batch, rows, replaced):
        for earlier in self.batches if self.write == "replace" else ():
            earlier.mark(earlier.having("held") if self.place(earlier) < self.place(batch) else [], "superseded")
        batch.passed += rows
        self._supersede(replaced, batch)
        batch.accepted += len(rows)
        batch.is_blocked = False

    def _succession(self, batch, earlier):
        """Those that give way in any case, those that do if the batch loads, and whether it is resent."""
        named = [batch.replaces] if batch.replaces and not batch.replaces.heir else []
        if self.write == "replace" or (self.write, self.on_resend) == ("merge", "block") or self.on_resend == "append":
            return [], named, False
        namesakes = _standing(batch.name, earlier)
        loaded = [old for old in namesakes if old.accepted]
        abandoned = [old for old in namesakes if not old.accepted and old not in named]
        replaced = named + [old for one in named for old in _standing(one.name, earlier) if not old.accepted]
        if self.on_resend == "replace":
            return abandoned, replaced + loaded, False
        return abandoned, replaced, bool(loaded) and not set(loaded) & set(named)

    def _supersede(self, batches, heir):
        attempts = [old for old in self.batches if old.replaces in batches and old.is_blocked and not old.heir]
        for old in {*batches, *attempts} - {heir}:
            old.heir = heir
            old.mark(old.having("held"), "superseded")


def _standing(name, batches):
    found = set()
    for batch in batches:
        if batch.name == name:
            while batch.heir:
                batch = batch.heir
            found.add(batch)
    return [batch for batch in batches if batch in found]
