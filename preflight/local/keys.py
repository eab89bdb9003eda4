"""The rules that compare a row with other rows: `unique`, `primary_key` and `references`."""

from collections.abc import Iterator, Mapping, Sequence

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.batch_rules import skipped
from preflight.local.decide import holding_tests
from preflight.local.delivery import Delivery
from preflight.local.related import Related, names_sql
from preflight.local.scan import CONTENT, IS_DELETE, IS_EXEMPT, Scan
from preflight.local.task import Task
from preflight.plan.checks import Check
from preflight.rules.base import Cell, LookupRule, Rule, UniqueRule, is_filled, is_repeated, is_tied
from preflight.rules.keys import PrimaryKey
from preflight.schema.columns import BATCH_ID
from preflight.sql.expressions.sandbox import expression_of
from preflight.sql.quoting import quote_name, quote_text


class KeyRules:
    """`total` is the size of the whole batch, of which tolerances are shares."""

    def __init__(self, task: Task, scan: Scan, related: Related, total: int) -> None:
        self._task, self._scan, self._related, self._total = task, scan, related, total
        self._bitmap, self._contract, self._session = scan.bitmap, task.contract, task.session
        self._fetched: dict[tuple[object, ...], str | None] = {}

    def mark(self) -> Iterator[Finding]:
        """Mark the rows that break them, and yield a finding for each rule that cannot run."""
        on_accepted: list[Check] = []
        for check in self._scan.checks:
            rule = check.rule
            if isinstance(rule, UniqueRule) and self._task.plan.compares_winners(rule):
                on_accepted += [check] if self._has_key else []
                self._mark_repeats(rule, self._rows(rule, self._winners("true") if self._has_key else None))
            elif isinstance(rule, UniqueRule):
                self._mark_repeats(rule, self._rows(rule))
                self._mark_stored(rule)
            elif isinstance(rule, LookupRule) and check.other and check.other.major_name == self._contract.major_name:
                if lacking := [name for name in rule.other_columns if name not in self._bitmap.kept]:
                    yield skipped(rule, f"{lacking[0]} is missing")
                else:
                    on_accepted.append(check)
            elif isinstance(rule, LookupRule) and (why := self._mark_unknown(rule, check)):
                yield skipped(rule, why)
        self._bitmap.add_up()
        self._settle(on_accepted)

    def _settle(self, checks: Sequence[Check]) -> None:
        """These rules look at what the table will hold. Holding a row changes that, so they run until none is added."""
        held = None
        while checks:
            tests = holding_tests(self._task, self._scan, self._total)
            if held == (held := self._bitmap.rows_failing(tests)[0]):
                return
            is_accepted = f"not {self._bitmap.is_among(tests)}"
            for check in checks:
                if isinstance(check.rule, LookupRule):
                    self._mark_orphans(check.rule, is_accepted)
                else:
                    self._mark_clashes(check.rule, is_accepted)
            self._bitmap.add_up()

    def _mark_repeats(self, rule: UniqueRule, rows: str) -> None:
        """Sorting hashes finds the few candidates in little memory; the real keys then decide."""
        keys = self._kept(rule.reads(self._contract))
        digest = f"cast(hash({', '.join(keys)}) >> 32 as uinteger)"
        # DuckDB keeps a subquery's order, and a window with none of its own then streams.
        hashes = f"select {digest} as h from {rows} where {is_filled(keys)} order by h offset 0"
        candidates = self._session.keep("repeats", f"select h from ({hashes}) qualify h = lag(h) over ()")
        if self._session.value(f"select count(*) from {candidates}"):
            has_version = isinstance(rule, PrimaryKey) and rule.version
            repeats = is_tied(keys, [self._bitmap.kept[CONTENT]]) if has_version else is_repeated(keys)
            self._bitmap.mark(rule, f"select _row from {rows} where {digest} in (from {candidates}) qualify {repeats}")

    def _mark_stored(self, rule: UniqueRule) -> None:
        """Under `append`, a key that the table already has is repeated too."""
        if self._contract.write == "append" and (stored := self._stored(self._with_where(rule), rule.columns)):
            stored = self._inside_where(stored)
            self._bitmap.mark(rule, self._matching(self._rows(rule), rule.columns, stored, rule.columns, "exists"))

    def _mark_unknown(self, rule: LookupRule, check: Check) -> str | None:
        """Returns the reason, if the rule cannot run."""
        assert check.other
        among = self._named(self._rows(rule), rule.columns, rule.other_columns)
        if not (rows := self._related.accepted(check.other, rule.other_columns, among)):
            in_run = "no accepted batch" if self._related.batches(check.other) else "no batch"
            table = "no table" if self._related.stored else "no warehouse is named"
            return f"{rule.dataset} has {in_run} earlier in this run, and {table}"
        self._bitmap.mark(rule, self._matching(self._rows(rule), rule.columns, rows, rule.other_columns, "not exists"))
        return None

    def _mark_orphans(self, rule: LookupRule, is_accepted: str) -> None:
        """A dataset that references itself looks in the rows that this batch writes, and those that it leaves."""
        names = rule.other_columns
        places = [self._named(self._written(is_accepted), names, names)]
        if self._contract.write != "replace" and (left := self._left(rule.columns, names, is_accepted)):
            places.append(left)
        found = " union all ".join(places)
        self._bitmap.mark(rule, self._matching(self._rows(rule), rule.columns, found, names, "not exists"))

    def _mark_clashes(self, rule: Rule, is_accepted: str) -> None:
        """Under `merge`, no row that is written may repeat another, or a stored row that stays."""
        written = self._session.keep("written", f"from {self._rows(rule, self._written(is_accepted))}")
        self._bitmap.mark(rule, f"select _row from {written} qualify {is_repeated(self._kept(rule.columns))}")
        if left := self._left(rule.columns, rule.columns, is_accepted, self._with_where(rule)):
            left = self._inside_where(left)
            self._bitmap.mark(rule, self._matching(written, rule.columns, left, rule.columns, "exists"))

    @property
    def _has_key(self) -> bool:
        names = (*self._contract.primary_key, *self._contract.merge.order_by)
        return self._contract.write == "merge" and set(names) <= self._bitmap.kept.keys()

    def _with_where(self, rule: Rule) -> tuple[str, ...]:
        """The rule's columns, and those that `where` reads."""
        where = self._contract.where
        return tuple(
            dict.fromkeys((*rule.columns, *(expression_of(where, self._contract).names("column") if where else ())))
        )

    def _inside_where(self, stored: str) -> str:
        """A stored row outside `where` has no claim on its key."""
        row = self._task.context({name: Cell(quote_name(name)) for name in self._contract.by_name})
        is_exempt = self._task.plan.is_exempt(row)
        return f"from ({stored}) where not {is_exempt}" if is_exempt else stored

    def _rows(self, rule: Rule, rows: str | None = None) -> str:
        """A FROM item with `_row` and the kept columns, for the rows that the rule applies to."""
        kept, rows = self._bitmap.kept, rows or self._bitmap.numbered
        applies = self._task.plan.applies(rule, kept.get(IS_DELETE), kept.get(IS_EXEMPT))
        return f"(from {rows} where {applies})" if applies else rows

    def _written(self, is_accepted: str) -> str:
        return self._winners(is_accepted) if self._has_key else f"(from {self._bitmap.numbered} where {is_accepted})"

    def _winners(self, condition: str, *, with_deletes: bool = False) -> str:
        """Of the rows that meet the condition, those that a merge would write."""
        contract, kept = self._contract, self._bitmap.kept
        key, version = contract.primary_key, contract.merge.order_by
        rows = f"from {self._bitmap.numbered} own where {condition}"
        delivery = self._task.delivery
        if (version or delivery.later_batches) and (stored := self._stored((*key, *version, BATCH_ID), key)):
            rows += f" and not {is_outranked(contract, kept, stored, delivery)}"
        if version:
            order = ", ".join(f"{name} desc nulls last" for name in self._kept(version))
            rows += f" qualify row_number() over (partition by {', '.join(self._kept(key))} order by {order}, _row) = 1"
        return f"({rows})" if with_deletes or IS_DELETE not in kept else f"(from ({rows}) where not {kept[IS_DELETE]})"

    def _left(self, own: Sequence[str], names: Sequence[str], is_accepted: str, more: Sequence[str] = ()) -> str | None:
        """A SELECT of `names` and `more` of the stored rows that the batch leaves, at least those matching `own`."""
        key = self._contract.primary_key if self._has_key else ()
        if not (stored := self._stored(tuple(dict.fromkeys((*names, *more, *key))), own, names)):
            return None
        overwritten = (
            f"from {self._winners(is_accepted, with_deletes=True)} own where {self._same(key, key)}" if key else ""
        )
        return f"select {names_sql(more or names)} from ({stored}) other" + (
            f" where not exists ({overwritten})" if key else ""
        )

    def _stored(self, columns: Sequence[str], own: Sequence[str], names: Sequence[str] | None = None) -> str | None:
        """A SELECT of the table's rows, at least where their `names` match the batch's `own` columns."""
        stored, asked = self._related.stored, (tuple(columns), tuple(own), names and tuple(names))
        if stored and asked not in self._fetched:
            among = self._named(self._bitmap.table, own, names or own)
            excluded = self._task.delivery.exclude_batches
            self._fetched[asked] = stored.rows(
                self._contract, list(dict.fromkeys(columns)), among=among, exclude_batches=excluded
            )
        return self._fetched.get(asked)

    def _kept(self, names: Sequence[str]) -> list[str]:
        return [self._bitmap.kept[name] for name in names]

    def _named(self, rows: str, own: Sequence[str], names: Sequence[str]) -> str:
        named = ", ".join(f"{key} as {quote_name(name)}" for key, name in zip(self._kept(own), names, strict=True))
        return f"select {named} from {rows} where {is_filled(self._kept(own))}"

    def _same(self, own: Sequence[str], names: Sequence[str]) -> str:
        pairs = zip(self._kept(own), names, strict=True)
        return " and ".join(f"other.{quote_name(name)} = own.{key}" for key, name in pairs)

    def _matching(self, rows: str, own: Sequence[str], other: str, names: Sequence[str], test: str) -> str:
        """A SELECT of the numbers of the rows for which a match `exists`, or does `not exist`."""
        found = f"{test} (from ({other}) other where {self._same(own, names)})"
        return f"select _row from {rows} own where {is_filled(self._kept(own))} and {found}"


def is_outranked(contract: Contract, kept: Mapping[str, str], stored: str, delivery: Delivery) -> str:
    """SQL for whether a SELECT of stored rows has one that wins over the row `own`, whose columns are `kept`."""
    key, version = contract.primary_key, contract.merge.order_by
    same = " and ".join(f"other.{quote_name(name)} = own.{kept[name]}" for name in key)
    theirs, own = [f"other.{quote_name(name)}" for name in version], [f"own.{kept[name]}" for name in version]
    is_later = f"coalesce(other.{BATCH_ID} in ({', '.join(map(quote_text, delivery.later_batches)) or 'null'}), false)"
    wins = f"({', '.join([*theirs, is_later])}) > ({', '.join([*own, 'false'])})"
    return f"exists (from ({stored}) other where {same} and {is_filled(theirs) if version else 'true'} and {wins})"
