"""Numbers from text, with nothing rounded or cut."""

from preflight.schema.types import ColumnType
from preflight.sql.dialects.base import Dialect

INTEGER = r"[+-]?[0-9]+(?:\.0*)?"
MANTISSA = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
EXPONENT = r"[eE][+-]?[0-9]{1,3}"
NUMBER = f"{MANTISSA}(?:{EXPONENT})?"
ZERO = r"[+-]?[0.]+(?:[eE].*)?"

_INT64 = ColumnType("integer", 64)
_GROUP_MARKS = {".": ", '\u2019\u00a0\u202f", ",": ". '\u2019\u00a0\u202f"}


def spelled_number(decimal: str) -> str:
    """A number with this decimal mark, with or without groups of three digits (or of two, as in India)."""
    groups = [f"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+" for mark in _GROUP_MARKS[decimal]]
    groups += ["[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"] if decimal == "." else []
    return f"[+-]?(?:(?:{'|'.join(groups)}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:{EXPONENT})?"


def fits_scale(scale: int) -> str:
    """A number with no exponent and no digit but 0 past the scale."""
    return rf"[+-]?(?:[0-9]+(?:\.[0-9]{{0,{scale}}}0*)?|\.{f'[0-9]{{1,{scale}}}0*' if scale else '0+'})"


def number_from_text(dialect: Dialect, text: str, wanted: ColumnType, decimal: str | None) -> str:
    """`text` has no spaces at its ends."""
    read = {"integer": _integer, "numeric": _numeric, "float": _float}[wanted.family]
    if decimal is None:
        return read(dialect, text, wanted)
    plain = f"replace({dialect.without(text, f'[{_GROUP_MARKS[decimal]}]')}, ',', '.')"
    return f"case when {dialect.matches(text, spelled_number(decimal))} then {read(dialect, plain, wanted)} end"


def _integer(dialect: Dialect, text: str, wanted: ColumnType) -> str:
    whole = dialect.call("before_point", text)
    return f"case when {dialect.matches(text, INTEGER)} then {dialect.try_cast(whole, wanted)} end"


def _numeric(dialect: Dialect, text: str, wanted: ColumnType) -> str:
    scale = wanted.stored_digits[1]
    digits = f"length({dialect.without(text, '^[+-]|[0.]*[eE].*|[.]')})"
    before_point = f"length({dialect.without(text, '^[+-]|[.eE].*')})"
    exponent = dialect.cast(dialect.without(text, ".*[eE][+]?"), _INT64)
    widest = dialect.try_cast(text, ColumnType("numeric", precision=38, scale=scale))
    is_exact = f"{digits} - {before_point} - {exponent} <= {scale} or {dialect.matches(text, ZERO)}"
    return (
        f"case when {dialect.matches(text, fits_scale(scale))} then {dialect.try_cast(text, wanted)}"
        f" when {dialect.matches(text, MANTISSA + EXPONENT)}"
        f" then case when {is_exact} then {dialect.try_cast(widest, wanted)} end end"
    )


def _float(dialect: Dialect, text: str, wanted: ColumnType) -> str:
    """A fraction becomes the nearest float, as any float is written. A long whole number must keep every digit."""
    value = dialect.try_cast(text, wanted)
    long_whole = rf"[+-]?[0-9]{{{8 if wanted.stored_bits == 32 else 16},18}}(?:\.0*)?"
    keeps_digits = f"{dialect.float_as_integer(value, _INT64)} = " + dialect.try_cast(
        dialect.call("before_point", text), _INT64
    )
    in_range = f"{dialect.is_finite(value)} and ({value} <> 0 or {dialect.matches(text, ZERO)})"
    return (
        f"case when {dialect.matches(text, long_whole)} then case when {keeps_digits} then {value} end"
        f" when {dialect.matches(text, NUMBER)} then case when {in_range} then {value} end end"
    )
