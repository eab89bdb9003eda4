"""The rules that compare a row with other rows: `unique`, `primary_key` and `references`."""

from preflight.local.bitmap import Bitmap
from preflight.local.history import Stored
from preflight.local.related import Related, names_sql
from preflight.local.task import Task
from preflight.plan.checks import Check
from preflight.rules.base import LookupRule, UniqueRule, is_filled, is_repeated
from preflight.sql.quoting import quote_name
from preflight.sql.session import Session


def mark_repeats(session: Session, bitmap: Bitmap, rule: UniqueRule) -> None:
    """Sorting hashes finds the few candidates in little memory; the real keys then decide."""
    keys = [bitmap.kept[name] for name in rule.columns]
    digest = f"cast(hash({', '.join(keys)}) >> 32 as uinteger)"
    # DuckDB keeps a subquery's order, and a window with none of its own then streams.
    hashes = f"select {digest} as h from {bitmap.table} where {is_filled(keys)} order by h offset 0"
    candidates = session.keep("repeats", f"select h from ({hashes}) qualify h = lag(h) over ()")
    if session.value(f"select count(*) from {candidates}"):
        rows = (
            f"select {bitmap.row} as _row, {', '.join(keys)} from {bitmap.table} where {digest} in (from {candidates})"
        )
        bitmap.mark(rule, f"select _row from ({rows}) qualify {is_repeated(keys)}")


def mark_stored(task: Task, bitmap: Bitmap, rule: UniqueRule, stored: Stored | None) -> None:
    """Under `append`, a key that the table already has is repeated too."""
    if stored is None or task.contract.write != "append":
        return
    keys = [bitmap.kept[name] for name in rule.columns]
    among = _keys_as(bitmap, keys, rule.columns)
    if rows := stored.rows(task.contract, rule.columns, among=among, exclude_batches=task.exclude_batches):
        bitmap.mark(rule, _rows_where(bitmap, keys, rule.columns, rows, "exists"))


def mark_unknown(task: Task, bitmap: Bitmap, check: Check, related: Related) -> str | None:
    """Returns the reason, if the rule cannot run."""
    rule, other, contract = check.rule, check.other, task.contract
    assert isinstance(rule, LookupRule) and other
    keys, names = [bitmap.kept[name] for name in rule.columns], rule.other_columns
    batches = [b for b in related.batches(other) if not b.is_blocked and set(names) <= set(b.columns)]
    places = [f"select {names_sql(names)} from {batch.table} where _accepted" for batch in batches]
    if other.major_name == contract.major_name:
        if not set(names) <= bitmap.kept.keys():
            return f"{', '.join(names)} is missing"
        places.append(_keys_as(bitmap, [bitmap.kept[name] for name in names], names))
    if related.stored and (rows := related.stored.rows(other, names, among=_keys_as(bitmap, keys, names))):
        places.append(f"select {names_sql(names)} from ({rows})")
    if not places:
        in_run = "no accepted batch" if related.batches(other) else "no batch"
        table = "no table" if related.stored else "no warehouse is named"
        return f"{rule.dataset} has {in_run} earlier in this run, and {table}"
    bitmap.mark(rule, _rows_where(bitmap, keys, names, " union all ".join(places), "not exists"))
    return None


def _keys_as(bitmap: Bitmap, keys: list[str], names: tuple[str, ...]) -> str:
    named = ", ".join(f"{key} as {quote_name(name)}" for key, name in zip(keys, names, strict=True))
    return f"select {named} from {bitmap.table} where {is_filled(keys)}"


def _rows_where(bitmap: Bitmap, keys: list[str], names: tuple[str, ...], rows: str, test: str) -> str:
    same = " and ".join(f"other.{quote_name(name)} = own.{key}" for key, name in zip(keys, names, strict=True))
    own = f"(select {bitmap.row} as _row, {', '.join(keys)} from {bitmap.table} where {is_filled(keys)}) own"
    return f"select _row from {own} where {test} (select 1 from ({rows}) other where {same})"
