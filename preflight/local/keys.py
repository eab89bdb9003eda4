"""The rules that compare a row with other rows: `unique`, `primary_key` and `references`."""

from collections.abc import Collection

from preflight.contract.model import Contract
from preflight.contract.rules import References, Unique
from preflight.local.bitmap import Bitmap
from preflight.local.related import Others, names_sql
from preflight.sql.quoting import quote_name
from preflight.sql.rules import is_repeated, takes_part
from preflight.sql.session import Session


def mark_repeats(session: Session, marks: Bitmap, rule: Unique) -> None:
    """Sorting hashes finds the few candidates in little memory; the real keys then decide."""
    keys = [marks.kept[name] for name in rule.columns]
    digest = f"cast(hash({', '.join(keys)}) >> 32 as uinteger)"
    # DuckDB keeps a subquery's order, and a window with none of its own then streams.
    hashes = f"select {digest} as h from {marks.table} where {takes_part(keys)} order by h offset 0"
    candidates = session.keep("repeats", f"select h from ({hashes}) qualify h = lag(h) over ()")
    if session.value(f"select count(*) from {candidates}"):
        rows = f"select {marks.row} as _row, {', '.join(keys)} from {marks.table} where {digest} in (from {candidates})"
        marks.mark(rule, f"select _row from ({rows}) qualify {is_repeated(keys)}")


def mark_stored(marks: Bitmap, rule: Unique, contract: Contract, others: Others, without: Collection[str]) -> None:
    """Under `append`, a key that the table already has is repeated too."""
    if others.stored is None or contract.write != "append":
        return
    keys = [marks.kept[name] for name in rule.columns]
    if rows := others.stored.rows(contract, rule.columns, among=_keys_as(marks, keys, rule.columns), without=without):
        marks.mark(rule, _rows_where(marks, keys, rule.columns, rows, "exists"))


def mark_unknown(marks: Bitmap, rule: References, contract: Contract, others: Others) -> str | None:
    """Gives the reason, if the rule cannot run."""
    if not (other := others.target(rule, contract)):
        return others.why_no_target(rule)
    keys, names = [marks.kept[name] for name in rule.columns], rule.other_columns
    batches = [b for b in others.batches(other) if not b.is_blocked and set(names) <= set(b.columns)]
    places = [f"select {names_sql(names)} from {batch.table} where _accepted" for batch in batches]
    if other.major_name == contract.major_name:
        if not set(names) <= marks.kept.keys():
            return f"{', '.join(names)} is missing"
        places.append(_keys_as(marks, [marks.kept[name] for name in names], names))
    if others.stored and (rows := others.stored.rows(other, names, among=_keys_as(marks, keys, names))):
        places.append(f"select {names_sql(names)} from ({rows})")
    if not places:
        in_run = "no accepted batch" if others.batches(other) else "no batch"
        table = "no table" if others.stored else "no warehouse is named"
        return f"{rule.dataset} has {in_run} earlier in this run, and {table}"
    marks.mark(rule, _rows_where(marks, keys, names, " union all ".join(places), "not exists"))
    return None


def _keys_as(marks: Bitmap, keys: list[str], names: tuple[str, ...]) -> str:
    named = ", ".join(f"{key} as {quote_name(name)}" for key, name in zip(keys, names, strict=True))
    return f"select {named} from {marks.table} where {takes_part(keys)}"


def _rows_where(marks: Bitmap, keys: list[str], names: tuple[str, ...], rows: str, test: str) -> str:
    same = " and ".join(f"other.{quote_name(name)} = own.{key}" for key, name in zip(keys, names, strict=True))
    own = f"(select {marks.row} as _row, {', '.join(keys)} from {marks.table} where {takes_part(keys)}) own"
    return f"select _row from {own} where {test} (select 1 from ({rows}) other where {same})"
