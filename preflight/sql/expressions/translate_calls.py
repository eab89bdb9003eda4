"""DuckDB's functions and operators as PostgreSQL and Trino must write them to give the same results."""

from collections.abc import Sequence
from typing import NamedTuple

from preflight.schema.types import NUMBERS, TEMPORAL, ColumnType
from preflight.sql.dialects.base import TIMESTAMP, Dialect
from preflight.sql.dialects.patterns import portable_pattern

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
_SPACES = "U&' \\00a0\\1680\\2000\\2001\\2002\\2003\\2004\\2005\\2006\\2007\\2008\\2009\\200a\\202f\\205f\\3000'"

# By name and the families of the arguments (t: text, i: integer, n: exact number, f: float): one template for both
# engines, or PostgreSQL's and Trino's.
_TEMPLATES: dict[tuple[str, str], str | tuple[str, str]] = {
    ("length", "t"): "length({0})",
    ("strlen", "t"): ("octet_length({0})", "length(to_utf8({0}))"),
    ("lower", "t"): "lower({0})",
    ("upper", "t"): "upper({0})",
    ("reverse", "t"): "reverse({0})",
    ("||", "tt"): "({0} || {1})",
    ("trim", "t"): f"trim(both {_SPACES} from {{0}})",
    ("ltrim", "t"): f"trim(leading {_SPACES} from {{0}})",
    ("rtrim", "t"): f"trim(trailing {_SPACES} from {{0}})",
    ("trim", "tt"): "trim(both {1} from {0})",
    ("ltrim", "tt"): "trim(leading {1} from {0})",
    ("rtrim", "tt"): "trim(trailing {1} from {0})",
    ("strpos", "tt"): "strpos({0}, {1})",
    ("contains", "tt"): "(strpos({0}, {1}) > 0)",
    ("starts_with", "tt"): "starts_with({0}, {1})",
    ("ends_with", "tt"): "starts_with(reverse({0}), reverse({1}))",
    ("replace", "ttt"): "case when {1} = '' then {0} else replace({0}, {1}, {2}) end",
    ("~~", "tt"): ("({0} like {1} escape '')", "({0} like {1})"),
    ("~~*", "tt"): ("({0} ilike {1} escape '')", "(lower({0}) like lower({1}))"),
    ("like_escape", "ttt"): "({0} like {1} escape {2})",
    ("isfinite", "f"): ("(abs({0}) < 'infinity')", "is_finite({0})"),
    **{(name, kind): f"{name}({{0}})" for name in ("abs", "sign", "floor", "ceil") for kind in "inf"},
    **{("-", kind): "(-{0})" for kind in "inf"},
    **{("+", kind): "{0}" for kind in "inf"},
    **{("trunc", kind): ("trunc({0})", "truncate({0})") for kind in "nf"},
    **{("%", kinds): "mod({0}, {1})" for kinds in ("ii", "in", "ni", "nn")},
    ("//", "ii"): "({0} / {1})",
    ("round", "i"): "{0}",
    ("round", "n"): "round({0})",
    ("round", "f"): ("(sign({0}) * floor(abs({0}) + 0.5))", "round({0})"),
    ("round", "ni"): "round({0}, {1})",
    ("round_to_even", "f"): (
        "cast({0} as bigint)",
        "cast(if(abs({0} - truncate({0})) = 0.5e0, 2 * round({0} / 2), round({0})) as bigint)",
    ),
}
# These mean the same only where each number is a constant above zero.
_COUNTED: dict[tuple[str, str], str | tuple[str, str]] = {
    ("substr", "ti"): "substr({0}, {1})",
    ("substr", "tii"): "substr({0}, {1}, {2})",
    ("left", "ti"): "substr({0}, 1, {1})",
    ("right", "ti"): "reverse(substr(reverse({0}), 1, {1}))",
    ("split_part", "tti"): "case when {0} is not null then coalesce(split_part({0}, {1}, {2}), '') end",
    ("lpad", "tit"): "lpad({0}, {1}, {2})",
    ("rpad", "tit"): "rpad({0}, {1}, {2})",
}
_TRINO_PARTS = {"dow": "mod(day_of_week({0}), 7)", "isodow": "day_of_week({0})", "isoyear": "year_of_week({0})"}
_PARTS = ("year", "quarter", "month", "week", "day", "doy", "hour", "minute", "second", *_TRINO_PARTS)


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
    template = _TEMPLATES.get((name, kinds))
    if all(term.constant and int(term.constant) > 0 for term in terms if term.type.family == "integer"):
        template = template or _COUNTED.get((name, kinds))
    if template:
        return (template if isinstance(template, str) else _pick(dialect, *template)).format(*(t.sql for t in terms))
    for carry in (_on_any, _on_numbers, _on_moments):
        if sql := carry(name, terms, result, dialect):
            return sql
    raise ValueError(f"it uses {name} on {' and '.join(str(term.type) for term in terms) or 'nothing'}")


def _pick(dialect: Dialect, postgres: str, trino: str) -> str:
    return postgres if dialect.name == "postgres" else trino


def _on_any(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str | None:
    values = [term.sql for term in terms]
    if name == "nullif":
        return f"nullif({', '.join(values)})"
    if name in ("greatest", "least") and result.family != "text":
        # Trino's give null if any argument is null.
        filled = [f"coalesce({', '.join([value, *values])})" for value in values]
        return f"{name}({', '.join(values if dialect.name == 'postgres' else filled)})"
    if name in ("concat", "||") and all(term.type.family in ("text", "integer", "date") for term in terms):
        texts = [dialect.as_text(term.sql, term.type) for term in terms]
        texts = texts if name == "||" else [f"coalesce({text}, '')" for text in texts]
        return f"({' || '.join(texts)})"
    if name in ("regexp_matches", "regexp_full_match") and len(terms) == 2 and terms[1].constant is not None:
        pattern = dialect.text(portable_pattern(terms[1].constant, dialect.name, whole=name == "regexp_full_match"))
        return _pick(dialect, f"({values[0]} ~ {pattern})", f"regexp_like({values[0]}, {pattern})")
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
        # DuckDB gives infinity, or for 0 / 0 a NaN that it takes to be above every number.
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


def _on_moments(name: str, terms: Sequence[Term], result: ColumnType, dialect: Dialect) -> str | None:
    if name == "+" and len(terms) == 2 and terms[1].type.family in TEMPORAL:
        terms = terms[::-1]
    families = tuple("moment" if term.type.family in TEMPORAL else term.type.family for term in terms)
    moments = [dialect.cast(term.sql, TIMESTAMP) for term in terms if term.type.family in TEMPORAL]
    unit = (terms[0].constant or "").lower().removesuffix("s") if terms else ""
    match name, families:
        case "+" | "-", ("moment", "interval"):
            return _moved(moments[0], name, terms[1], dialect)
        case "+" | "-", ("moment", "integer"):
            days = f"{name}{dialect.cast(terms[1].sql, _INT32)}"
            return _pick(dialect, f"({terms[0].sql} + {days})", f"date_add('day', {days}, {terms[0].sql})")
        case "-", ("moment", "moment"):
            span = _span(moments[1], moments[0], dialect)
            return span if result == INTERVAL else f"({span} / {_MICROSECONDS['day']})"
        case "date_diff", ("text", "moment", "moment") if unit in _MONTHS:
            start, end = (f"({_part('year', m, dialect)} * 12 + {_part('month', m, dialect)} - 1)" for m in moments)
            return f"({end} / {_MONTHS[unit]} - {start} / {_MONTHS[unit]})"
        case "date_diff", ("text", "moment", "moment") if unit in ("day", "hour", "minute", "second"):
            start, end = (f"date_trunc('{unit}', {moment})" for moment in moments)
            return f"({_span(start, end, dialect)} / {_MICROSECONDS[unit]})"
        case "date_trunc", ("text", "moment") if unit in (*_MONTHS, *_MICROSECONDS):
            return dialect.cast(f"date_trunc('{unit}', {moments[0]})", result)
        case "date_part", ("text", _):
            return _on_moments(_SYNONYMS.get(unit, unit), terms[1:], result, dialect)
        case "epoch", ("moment",) | ("interval",):
            span = _span(dialect.cast("'1970-01-01'", TIMESTAMP), moments[0], dialect) if moments else terms[0].sql
            return f"({dialect.cast(span, _DOUBLE)} / 1000000)"
        case _, ("moment",) | ("time",) if name in _PARTS:
            return _part(name, moments[0] if moments else terms[0].sql, dialect)
        case _, ("integer",) if name.startswith("to_") and name[3:-1] in _MICROSECONDS:
            return f"({dialect.cast(terms[0].sql, _INT64)} * {_MICROSECONDS[name[3:-1]]})"
        case "*", ("integer", "interval") | ("interval", "integer") if all(
            term.constant in (None, "0") for term in terms if term.type == INTERVAL
        ):
            return f"({dialect.cast(terms[0].sql, _INT64)} * {terms[1].sql})"
    return None


def _part(name: str, moment: str, dialect: Dialect) -> str:
    trino = _TRINO_PARTS.get(name, f"{name}({{0}})").format(moment)
    return _pick(dialect, f"cast(floor(extract({name} from {moment})) as bigint)", trino)


def _span(start: str, end: str, dialect: Dialect) -> str:
    """In microseconds. Trino's own differences stop at milliseconds."""
    seconds = f"date_diff('second', date_trunc('second', {start}), date_trunc('second', {end}))"
    first, last = (f"cast(substr(cast({moment} as varchar), -6) as bigint)" for moment in (start, end))
    postgres = f"cast(extract(epoch from {end} - {start}) * 1000000 as bigint)"
    return _pick(dialect, postgres, f"({seconds} * 1000000 + {last} - {first})")


def _moved(moment: str, sign: str, interval: Term, dialect: Dialect) -> str:
    """Months go first, by the calendar."""
    months = int(interval.constant or 0)
    rest = str(int(interval.sql) - months * 30 * _MICROSECONDS["day"]) if months else interval.sql
    if months:
        moment = f"({moment} {sign} interval '{months}' month)"
    if rest == "0":
        return moment
    postgres = f"({moment} {sign} {rest} * interval '1 microsecond')"
    return _pick(dialect, postgres, f"date_add('millisecond', {sign}({rest}) / 1000, {moment})")
