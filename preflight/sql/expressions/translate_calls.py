"""DuckDB's functions and operators as another engine must write them to return the same results."""

from collections.abc import Sequence
from typing import NamedTuple

from preflight.schema.types import NUMBERS, TEMPORAL, TIMESTAMP, ColumnType
from preflight.sql.dialects.base import Dialect

INTERVAL = ColumnType("interval")
_DOUBLE, _INT32, _INT64 = ColumnType("float", 64), ColumnType("integer", 32), ColumnType("integer", 64)
_MICROSECONDS = {"millisecond": 10**3, "second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6}
_MICROSECONDS |= {"day": 86400 * 10**6, "week": 7 * 86400 * 10**6}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_SYNONYMS = {
    "len": "length", "char_length": "length", "character_length": "length", "lcase": "lower", "ucase": "upper",
    "prefix": "starts_with", "^@": "starts_with", "suffix": "ends_with", "instr": "strpos", "position": "strpos",
    "substring": "substr", "ceiling": "ceil", "pow": "power", "**": "power", "^": "power", "mod": "%", "add": "+",
    "subtract": "-", "multiply": "*", "divide": "//", "datepart": "date_part", "datetrunc": "date_trunc",
    "datediff": "date_diff", "dayofmonth": "day", "dayofweek": "dow", "weekday": "dow", "dayofyear": "doy",
    "weekofyear": "week", "date_add": "+",
}  # fmt: skip
_PARTS = ("year", "quarter", "month", "week", "day", "doy", "hour", "minute", "second", "dow", "isodow", "isoyear")


class Term(NamedTuple):
    """`constant` is the text of its value, where that is the same for every row; for an interval, its months."""

    sql: str
    type: ColumnType
    constant: str | None = None


def call(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str:
    """Raises ValueError where there is no form that is known to mean the same."""
    name = _SYNONYMS.get(name, name)
    if name.startswith(("!", "not_")):
        return f"(not {call(name.removeprefix('!').removeprefix('not_'), terms, result, dialect)})"
    kinds = "".join({"text": "t", "integer": "i", "numeric": "n", "float": "f"}.get(t.type.family, "?") for t in terms)
    are_counts = all(term.constant and int(term.constant) > 0 for term in terms if term.type.family == "integer")
    for key in (f"{name}:{kinds}", *[f"{name}:{kinds.replace('i', '+')}"] * are_counts):
        if key in dialect.functions:
            return dialect.call(key, *(term.sql for term in terms))
    for translate in (_on_any, _on_numbers, _on_temporal):
        if sql := translate(name, terms, result, dialect):
            return sql
    raise ValueError(f"it uses {name} on {' and '.join(str(term.type) for term in terms) or 'nothing'}")


def _on_any(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str | None:
    values = [term.sql for term in terms]
    if name == "nullif":
        return f"nullif({', '.join(values)})"
    if name in ("greatest", "least") and result.family != "text":
        # On some engines they return null if any argument is null.
        filled = [f"coalesce({', '.join([value, *values])})" for value in values]
        return f"{name}({', '.join(filled)})"
    if name in ("concat", "||") and all(term.type.family in ("text", "integer", "date") for term in terms):
        texts = [dialect.as_text(term.sql, term.type) for term in terms]
        texts = texts if name == "||" else [f"coalesce({text}, '')" for text in texts]
        return f"({' || '.join(texts)})"
    if name in ("regexp_matches", "regexp_full_match") and len(terms) == 2 and terms[1].constant is not None:
        return (dialect.matches if name == "regexp_full_match" else dialect.search)(values[0], terms[1].constant)
    return None


def _on_numbers(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str | None:
    if len(terms) != 2 or not all(term.type.family in NUMBERS for term in terms):
        return None
    left, right = (dialect.cast(t.sql, result) if result.family == "float" else t.sql for t in terms)
    if name in ("+", "-", "*"):
        return f"({left} {name} {right})"
    if name in ("/", "//") and result.family == "float":
        if terms[1].constant and float(terms[1].constant):
            return f"({left} / {right})"
        # DuckDB returns infinity, or for 0 / 0 a NaN that it takes to be above every number.
        infinity = dialect.cast("'Infinity'", result)
        by_zero = f"case when {left} < 0 then -{infinity} when {left} >= 0 then {infinity} end"
        return f"case when {right} = 0 then {by_zero} else {left} / {right} end"
    if name == "power":
        return f"power({left}, {right})"
    if name == "round" and terms[1].constant and terms[0].type.family == "float":
        factor = dialect.cast(f"1e{terms[1].constant}", _DOUBLE)
        rounded = call("round", [Term(f"({dialect.cast(left, _DOUBLE)} * {factor})", _DOUBLE)], _DOUBLE, dialect)
        return dialect.cast(f"{rounded} / {factor}", result)
    return None


def _on_temporal(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str | None:
    if name == "+" and len(terms) == 2 and terms[1].type.family in TEMPORAL:
        terms = terms[::-1]
    families = tuple("temporal" if term.type.family in TEMPORAL else term.type.family for term in terms)
    timestamps = [dialect.cast(term.sql, TIMESTAMP) for term in terms if term.type.family in TEMPORAL]
    unit = (terms[0].constant or "").lower().removesuffix("s") if terms else ""
    match name, families:
        case "+" | "-", ("temporal", "interval"):
            return _moved(timestamps[0], name, terms[1], dialect)
        case "+" | "-", ("temporal", "integer"):
            days = f"{name}{dialect.cast(terms[1].sql, _INT32)}"
            return dialect.call("add_days", terms[0].sql, days)
        case "-", ("temporal", "temporal"):
            span = _span(timestamps[1], timestamps[0], dialect)
            return span if result == INTERVAL else dialect.call("//:ii", span, str(_MICROSECONDS["day"]))
        case "date_diff", ("text", "temporal", "temporal") if unit in _MONTHS:
            start, end = (f"({_part('year', m, dialect)} * 12 + {_part('month', m, dialect)} - 1)" for m in timestamps)
            return f"({' - '.join(dialect.call('//:ii', months, str(_MONTHS[unit])) for months in (end, start))})"
        case "date_diff", ("text", "temporal", "temporal") if unit in ("day", "hour", "minute", "second"):
            start, end = (dialect.call(f"start_of {unit}", timestamp) for timestamp in timestamps)
            return dialect.call("//:ii", _span(start, end, dialect), str(_MICROSECONDS[unit]))
        case "date_trunc", ("text", "temporal") if unit in (*_MONTHS, *_MICROSECONDS):
            return dialect.cast(dialect.call(f"start_of {unit}", timestamps[0]), result)
        case "date_part", ("text", _):
            return _on_temporal(_SYNONYMS.get(unit, unit), terms[1:], result, dialect)
        case "epoch", ("temporal",) | ("interval",):
            span = (
                _span(dialect.cast("'1970-01-01'", TIMESTAMP), timestamps[0], dialect) if timestamps else terms[0].sql
            )
            return f"({dialect.cast(span, _DOUBLE)} / 1000000)"
        case _, ("temporal",) | ("time",) if name in _PARTS:
            return _part(name, timestamps[0] if timestamps else dialect.call("time_to_extract", terms[0].sql), dialect)
        case _, ("integer",) if name.startswith("to_") and name[3:-1] in _MICROSECONDS:
            return f"({dialect.cast(terms[0].sql, _INT64)} * {_MICROSECONDS[name[3:-1]]})"
        case "*", ("integer", "interval") | ("interval", "integer") if all(
            term.constant in (None, "0") for term in terms if term.type == INTERVAL
        ):
            return f"({dialect.cast(terms[0].sql, _INT64)} * {terms[1].sql})"
    return None


def _part(name: str, timestamp: str, dialect: Dialect) -> str:
    return dialect.call(f"extract {name}", timestamp)


def _span(start: str, end: str, dialect: Dialect) -> str:
    return dialect.call("microseconds_between", start, end)


def _moved(timestamp: str, sign: str, interval: Term, dialect: Dialect) -> str:
    """Months go first, by the calendar."""
    months = int(interval.constant or 0)
    rest = str(int(interval.sql) - months * 30 * _MICROSECONDS["day"]) if months else interval.sql
    if months:
        timestamp = dialect.call("add_months", timestamp, str(months if sign == "+" else -months))
    return timestamp if rest == "0" else dialect.call("add_microseconds", timestamp, f"{sign}({rest})")
