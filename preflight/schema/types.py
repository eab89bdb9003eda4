"""Column types: a family that any member meets, or one sized type."""

import re
from typing import NamedTuple

from preflight.text import suggest

FAMILIES = (
    "text", "integer", "numeric", "float", "boolean", "date", "time",
    "timestamp", "timestamptz", "uuid", "binary", "json", "array", "struct",
)  # fmt: skip
NUMBERS = ("integer", "numeric", "float")
TEMPORAL = ("date", "timestamp", "timestamptz")
WITH_CLOCK = ("time", "timestamp", "timestamptz")
ORDERED = (*NUMBERS, *TEMPORAL, "time")
COMPARABLE = (*ORDERED, "text", "boolean", "uuid")


class ColumnType(NamedTuple):
    """A contract's type. A typed source may also have the families `null` and `other`, and 8 to 256 bits."""

    family: str
    bits: int | None = None
    precision: int | None = None
    scale: int | None = None
    length: int | None = None

    def __str__(self) -> str:
        if self.bits:
            return f"{'int' if self.family == 'integer' else 'float'}{self.bits}"
        if self.precision:
            return f"numeric({self.precision},{self.scale})"
        return f"varchar({self.length})" if self.length else self.family

    @property
    def stored_bits(self) -> int:
        return self.bits or 64

    @property
    def stored_digits(self) -> tuple[int, int]:
        """Precision and scale of a numeric."""
        return (self.precision, self.scale or 0) if self.precision else (38, 9)

    def is_met_by(self, found: "ColumnType") -> bool:
        """Whether a typed source's column is this type. Lengths are left to a check, since engines drop them."""
        if self.bits or self.precision:
            return self == found
        return self.family == found.family

    def holds_all_of(self, other: "ColumnType") -> bool:
        """Whether every possible value of `other` converts to this type exactly."""
        match other.family, self.family:
            case "null", _:
                return True
            case ("integer", "integer") | ("float", "float"):
                return other.stored_bits <= self.stored_bits
            case "integer", "float":
                return other.stored_bits < self.stored_bits
            case "integer", "numeric":
                precision, scale = self.stored_digits
                return len(str(2 ** (other.stored_bits - 1))) <= precision - scale
            case "numeric", "integer":
                precision, scale = other.stored_digits
                return scale == 0 and 10**precision <= 2 ** (self.stored_bits - 1)
            case "numeric", "numeric":
                (precision, scale), (own_precision, own_scale) = other.stored_digits, self.stored_digits
                return scale <= own_scale and precision - scale <= own_precision - own_scale
            case "text", "text":
                return self.length is None or (other.length is not None and other.length <= self.length)
            case ("date" | "timestamp" | "timestamptz", "timestamp" | "timestamptz") | ("uuid" | "json", "text"):
                return self.length is None
        return other.family == self.family


TEXT, TIMESTAMP, DOUBLE = ColumnType("text"), ColumnType("timestamp"), ColumnType("float", 64)
UNKNOWN_TYPE = ColumnType("other")  # stands in for a type that has an error, so that other errors are still found

NAMED_TYPES = {family: ColumnType(family) for family in FAMILIES} | {
    "string": TEXT,
    "varchar": TEXT,
    "int": ColumnType("integer"),
    "int16": ColumnType("integer", 16),
    "int32": ColumnType("integer", 32),
    "int64": ColumnType("integer", 64),
    "smallint": ColumnType("integer", 16),
    "bigint": ColumnType("integer", 64),
    "decimal": ColumnType("numeric"),
    "float32": ColumnType("float", 32),
    "float64": ColumnType("float", 64),
    "real": ColumnType("float", 32),
    "double": ColumnType("float", 64),
}
_LIKELY_MEANT = {
    "bool": "boolean", "datetime": "timestamp", "timestamp_ntz": "timestamp", "timestampwithouttimezone": "timestamp",
    "timestampwithtimezone": "timestamptz", "number": "numeric", "str": "text", "list": "array", "long": "int64",
}  # fmt: skip


def parse_type(text: str) -> ColumnType:
    """Raises ValueError with the remedy."""
    name = "".join(text.lower().split())
    if name in NAMED_TYPES:
        return NAMED_TYPES[name]
    if sized := re.fullmatch(r"varchar\(([1-9][0-9]{0,8})\)", name):
        return ColumnType("text", length=int(sized[1]))
    if sized := re.fullmatch(r"(?:numeric|decimal)\(([0-9]{1,9})(?:,([0-9]{1,9}))?\)", name):
        precision, scale = int(sized[1]), int(sized[2] or 0)
        if not 1 <= precision <= 38 or scale > precision:
            raise ValueError(f"{text} is out of range. Give 1 to 38 digits, and a scale no larger than that.")
        return ColumnType("numeric", precision=precision, scale=scale)
    if re.fullmatch(r"(?:numeric|decimal)\([0-9]+", name):
        raise ValueError(f'inside {{…}} the comma cut the type to {text}. Put it in quotes: type: "numeric(10,2)".')
    raise ValueError(f"{text} is not a type. {suggest(_LIKELY_MEANT.get(name, name), NAMED_TYPES)}")
