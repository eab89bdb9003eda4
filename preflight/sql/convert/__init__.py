"""Exact conversion: a raw value becomes the contract's type unchanged, or it becomes null and is a bad value."""

from collections.abc import Sequence
from typing import NamedTuple

from preflight.schema.date_formats import EPOCHS
from preflight.schema.types import NUMBERS, TEMPORAL, TEXT, TIMESTAMP, ColumnType
from preflight.schema.values import FALSE_WORDS, TRUE_WORDS
from preflight.sql.convert.numbers import number_from_text
from preflight.sql.convert.temporal import temporal_from_text, temporal_from_timestamp, time_from_text
from preflight.sql.dialects.base import Dialect

UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
OPENS_WITH = {"array": "[", "struct": "{"}


class ValueFormat(NamedTuple):
    """How a column is written, where that is not the plain way. A decimal mark also allows grouped digits."""

    decimal: str | None = None
    formats: tuple[str, ...] = ()


PLAIN = ValueFormat()


class Converted(NamedTuple):
    """`value` is null where the raw value is empty or bad. `empty` is never null."""

    value: str
    empty: str

    @property
    def bad(self) -> str:
        return f"({self.value} is null and not {self.empty})"


def convert(
    dialect: Dialect,
    raw: str,
    found: ColumnType,
    wanted: ColumnType,
    value_format: ValueFormat = PLAIN,
    null_values: Sequence[str] = (),
    *,
    keep_blanks: bool = False,
) -> Converted:
    """`raw` is SQL of the type `found`."""
    if found.family in NUMBERS and EPOCHS.keys() & value_format.formats:
        return Converted(from_text(dialect, dialect.as_text(raw, found), wanted, value_format), f"({raw} is null)")
    if found.family != "text":
        return Converted(_from_typed(dialect, raw, found, wanted), f"({raw} is null)")
    empty = is_empty_text(dialect, raw, null_values, keep_blanks=keep_blanks)
    value = from_text(dialect, raw, wanted, value_format)
    could_convert_empty = null_values or wanted.family in ("text", "binary")
    return Converted(f"case when not {empty} then {value} end" if could_convert_empty else value, empty)


def first_filled(names: Sequence[Converted]) -> Converted:
    """Row by row, a column is read under the first of its names that is not empty."""
    if len(names) == 1:
        return names[0]
    value = " ".join(f"when not {name.empty} then {name.value}" for name in names)
    return Converted(f"case {value} end", f"({' and '.join(name.empty for name in names)})")


def comparable(dialect: Dialect, value: str, found: ColumnType, wanted: ColumnType) -> str:
    """Another dataset's value, as this one would store it. Timestamps must not meet in the session's time zone."""
    if found.family == wanted.family or not {found.family, wanted.family} <= set(TEMPORAL):
        return value
    return convert(dialect, value, found, wanted).value


def orderable(value: str, found: ColumnType, dialect: Dialect) -> str:
    """A value in a form that every engine groups and sorts alike."""
    if found.family in ("json", "array", "struct"):
        return dialect.as_text(value, found)
    return dialect.call("in_byte_order", value) if found.family == "text" else value


def is_empty_text(dialect: Dialect, text: str, null_values: Sequence[str] = (), *, keep_blanks: bool = False) -> str:
    if null_values:
        words = null_values if keep_blanks else ("", *null_values)
        return f"({text} is null or {dialect.trimmed(text)} in ({', '.join(map(dialect.text, words))}))"
    return f"({text} is null)" if keep_blanks else f"({text} is null or {dialect.is_blank(text)})"


def from_text(dialect: Dialect, text: str, wanted: ColumnType, value_format: ValueFormat = PLAIN) -> str:
    bare = dialect.trimmed(text)
    match wanted.family:
        case "text":
            return text
        case "integer" | "numeric" | "float":
            return dialect.once(bare, lambda x: number_from_text(dialect, x, wanted, value_format.decimal))
        case "date" | "timestamp" | "timestamptz":
            return dialect.once(bare, lambda x: temporal_from_text(dialect, x, wanted, value_format.formats))
        case "time":
            return dialect.once(bare, lambda x: time_from_text(dialect, x, value_format.formats))
        case "boolean":
            yes, no = (", ".join(map(dialect.text, words)) for words in (TRUE_WORDS, FALSE_WORDS))
            return f"case when lower({bare}) in ({yes}) then true when lower({bare}) in ({no}) then false end"
        case "uuid":
            return f"case when {dialect.matches(bare, UUID)} then {dialect.try_cast(bare, wanted)} end"
        case "binary":
            return dialect.text_as_bytes(text)
        case "array" | "struct":
            opens = f"substr({bare}, 1, 1) = {dialect.text(OPENS_WITH[wanted.family])}"
            return f"case when {opens} then {dialect.text_as_json(text)} end"
    return dialect.text_as_json(text)


def widened(dialect: Dialect, raw: str, found: ColumnType, wanted: ColumnType) -> str:
    """For a column whose every possible value fits."""
    return dialect.cast(dialect.exact_number(raw, found), wanted)


def _from_typed(dialect: Dialect, raw: str, found: ColumnType, wanted: ColumnType) -> str:
    """Whatever has no shorter way that is exact goes through its plain text."""
    families = (found.family, wanted.family)
    if found.family == "null":
        return dialect.cast("null", wanted)
    if found.family in TEMPORAL and wanted.family in TEMPORAL:
        timestamp = dialect.unzoned(raw) if found.family == "timestamptz" else dialect.try_cast(raw, TIMESTAMP)
        value = raw if found.family == wanted.family else temporal_from_timestamp(dialect, timestamp, wanted)
        keeps_digits = "" if found.family == "date" else f" and {dialect.try_cast(raw, found)} = {raw}"  # nanoseconds
        return f"case when {dialect.is_finite_temporal(raw)}{keeps_digits} then {value} end"
    if families == ("float", "float") and found.stored_bits == wanted.stored_bits:
        return f"case when {dialect.is_finite(raw)} then {raw} end"
    if families == ("float", "integer"):
        wide = raw if found.stored_bits == 64 else dialect.cast(raw, ColumnType("float"))
        return f"case when {raw} = {dialect.call('floor:f', raw)} then {dialect.float_as_integer(wide, wanted)} end"
    if families == ("float", "float") and found.stored_bits < wanted.stored_bits:
        return f"case when {dialect.is_finite(raw)} then {dialect.cast(dialect.as_text(raw, found), wanted)} end"
    if found.family in ("integer", "numeric", "boolean", "uuid", "binary") and wanted.holds_all_of(found):
        return widened(dialect, raw, found, wanted)
    if families in (("integer", "integer"), ("integer", "numeric")):
        return dialect.try_cast(raw, wanted)
    if families == ("numeric", "numeric"):
        return f"case when {raw} = round({raw}, {wanted.stored_digits[1]}) then {dialect.try_cast(raw, wanted)} end"
    value = from_text(dialect, dialect.as_text(raw, found), wanted)
    if families == ("float", "float") and wanted.stored_bits < found.stored_bits:
        shortest = dialect.cast(dialect.cast(value, TEXT), found)
        return f"case when {raw} in ({shortest}, {dialect.cast(value, found)}) then {value} end"
    return value
