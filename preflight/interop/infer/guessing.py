"""Chooses each column's type. A type is taken only if every value converts, by the SQL that `check` runs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from preflight.interop.infer.sample import BLANK, Values
from preflight.local.detection import detect_formats
from preflight.local.matching import match_columns
from preflight.local.projection import Projection
from preflight.schema.columns import Column
from preflight.schema.types import NAMED_TYPES, TEMPORAL, TEXT, ColumnType
from preflight.sources.table import Field
from preflight.sql.convert import PLAIN, UUID, ValueFormat, is_empty_text
from preflight.sql.convert.numbers import NUMBER, spelled_number
from preflight.sql.convert.temporal import DATE, OFFSET, TIME, TIMESTAMP_TEXT
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.text import plural

_PATTERNS = {
    "number": NUMBER,
    "formatted": f"{NUMBER}|{spelled_number('.')}|{spelled_number(',')}",
    "code": r"-?0[0-9].*|\+[0-9]{7,}|[0-9]{19,}",  # leading zeros, a telephone number, or too long to count with
    "boolean": "(?i)true|false",
    "date": DATE,
    "timestamp": f"(?i){TIMESTAMP_TEXT}",
    "zoned": f"(?i){DATE}[ T]{TIME} ?(?:{OFFSET})",
    "time": TIME,
    "uuid": UUID,
    "dated": r"[^0-9]{0,20}[0-9].{3,40}",
}
_CODE_NAME = r"(?i)(zip|postal|post_?code|phone|mobile|fax)[ _]?(code|number|no)?$"
_MOST_DIGITS_IN_A_FLOAT = 17
_NEARLY_ALL = 0.9


class Guess(NamedTuple):
    type: ColumnType
    format: ValueFormat = PLAIN
    remark: str | None = None


def guess_types(columns: Sequence[Values], null_values: Sequence[str], decimal: str | None = None) -> dict[str, Guess]:
    """`decimal` is the file's mark, where a contract declares it."""
    texts = {column.name: _Text(column, null_values) for column in columns if not column.declared}
    # With a declared mark, numbers leave nothing to detect.
    unread = [text for text in texts.values() if text.unread_family and not (decimal and text.all_are("formatted"))]
    formats, doubts = _detected_formats(unread)
    marks = {format.decimal for format in formats.values()} - {None}
    decimal = decimal or (marks.pop() if marks else None)
    guesses = {}
    for column in columns:
        if text := texts.get(column.name):
            guesses[column.name] = text.guess(decimal, formats.get(column.name, PLAIN), doubts.get(column.name))
        else:
            guesses[column.name] = _of_typed(column)
    return guesses


def _of_typed(column: Values) -> Guess:
    """The family, so that a producer may move from 32 to 64 bits."""
    families = sorted({found.family for found in column.declared}, key=lambda family: family != "float")
    if set(families) == {"numeric"}:
        scale = max(found.stored_digits[1] for found in column.declared)
        fits = all(NAMED_TYPES["numeric"].holds_all_of(found) for found in column.declared)
        return Guess(NAMED_TYPES["numeric"] if fits else column.declared[0]._replace(scale=scale))
    if families == ["integer"] and column.count(NAMED_TYPES["integer"])[0]:  # unsigned, and past 63 bits
        return Guess(ColumnType("numeric", precision=38, scale=0))
    candidates = [ColumnType(family) for family in families if family != "other"]
    if len(candidates) == 1 == len(families) and column.found != TEXT:
        return Guess(candidates[0])
    return Guess(next((wanted for wanted in candidates if not column.count(wanted)[0]), TEXT))


class _Text:
    def __init__(self, column: Values, null_values: Sequence[str]) -> None:
        self.column, self.null_values = column, null_values
        is_empty = is_empty_text(DUCKDB, "x", null_values)
        self.filled = f"(select {DUCKDB.trimmed('x')} as x, n from {column.table} where not {is_empty})"
        counts = ", ".join(f"coalesce(sum(n) filter ({DUCKDB.matches('x', each)}), 0)" for each in _PATTERNS.values())
        self.total, *found = column.session.rows(f"select coalesce(sum(n), 0), {counts} from {self.filled}")[0]
        self.counts = dict(zip(_PATTERNS, found, strict=True))

    def all_are(self, kind: str) -> bool:
        return bool(self.total and self.counts[kind] == self.total)

    @property
    def is_code(self) -> bool:
        """Digits that name something. A producer who puts a number in quotes means it as text too."""
        return bool(
            self.counts["code"] or "string" in self.column.json_kinds or re.search(_CODE_NAME, self.column.name)
        )

    @property
    def unread_family(self) -> str | None:
        """What the column may be in another format."""
        if self.all_are("formatted"):
            return None if self.is_code else "numeric"
        is_plain = any(map(self.all_are, ("timestamp", "time", "uuid")))
        return "timestamp" if self.all_are("dated") and not is_plain else None

    def guess(self, decimal: str | None, format: ValueFormat, doubt: str | None) -> Guess:
        if nested := self.column.json_kinds & {"array", "struct"}:
            return Guess(ColumnType(nested.pop() if len(self.column.json_kinds) == 1 else "json"))
        if not self.total:
            return Guess(TEXT, remark="no value was seen")
        if self.all_are("formatted") and self.is_code:
            return Guess(TEXT, remark="digits, but as a number it could lose some, such as leading zeros")
        if doubt:
            return Guess(TEXT, remark=doubt)
        if self.all_are("formatted"):
            format = ValueFormat(decimal)
        format = format._replace(formats=_with_either_year(format.formats))
        for family in self._numbers(decimal) if self.all_are("formatted") else self._non_numbers(format.formats):
            if not self.column.count(ColumnType(family), format, self.null_values)[0]:
                return Guess(ColumnType(family), format)
        for kind, what in (("number", "numbers"), ("timestamp", "dates")):
            if self.total * _NEARLY_ALL <= self.counts[kind] < self.total and not self.counts["code"]:
                return Guess(TEXT, remark=f"{what}, but for {plural(self.total - self.counts[kind], 'value')}")
        return Guess(TEXT)

    def _numbers(self, decimal: str | None) -> list[str]:
        """Amounts, with their two decimals, must stay exact. A measurement may have any number of them next month."""
        fraction = f"regexp_extract(x, '[{decimal or '.'}]([0-9]*)', 1)"
        has_fraction, has_exponent, scale, digits = self.column.session.rows(
            f"select bool_or(contains(x, '{decimal or '.'}')), bool_or(contains(lower(x), 'e')),"
            f" max(length({fraction})),"
            f" max(length(trim(regexp_replace(x, '[eE].*|[^0-9]', '', 'g'), '0'))) from {self.filled}"
        )[0]
        if not (has_fraction or has_exponent):
            return ["integer"]
        if digits > _MOST_DIGITS_IN_A_FLOAT:
            return ["numeric", "float"]
        return ["numeric", "float"] if scale == 2 and not has_exponent else ["float", "numeric"]

    def _non_numbers(self, formats: Sequence[str]) -> list[str]:
        if formats:
            directives = "".join(formats)
            return ["timestamptz" if "%z" in directives else "timestamp" if "%M" in directives else "date"]
        if self.all_are("timestamp"):
            return ["date" if self.all_are("date") else "timestamptz" if self.counts["zoned"] else "timestamp"]
        return [family for family in ("boolean", "time", "uuid") if self.all_are(family)]


def _with_either_year(formats: Sequence[str]) -> tuple[str, ...]:
    """A spreadsheet that writes 1/22/2026 today writes 1/23/26 tomorrow."""
    twins = (re.sub(r"^(%[dm]/%[dm]/)(%[Yy])", lambda found: found[1] + found[2].swapcase(), f) for f in formats)
    return tuple(dict.fromkeys((*formats, *twins)))


def _detected_formats(texts: Sequence[_Text]) -> tuple[dict[str, ValueFormat], dict[str, str]]:
    """Asks `check` how it would read these columns as numbers or dates, and where it could not tell."""
    odd = [text.column.name for text in texts if not text.all_are("number")]
    if not odd:
        return {}, {}
    columns = tuple(Column(text.column.name, ColumnType(text.unread_family or "")) for text in texts)
    probe = replace(BLANK, columns=columns)
    projection = Projection(probe, match_columns(probe, [Field(column.name) for column in columns], date.min), {})
    rows = " union all by name ".join(f"select x as c{index} from {text.filled}" for index, text in enumerate(texts))
    formats, findings = detect_formats(texts[0].column.session, projection, rows, odd)
    doubts = {}
    for finding in (finding for finding in findings if finding.check == "ambiguous"):
        family = probe.by_name[finding.subject or ""].type.family
        choices = " or ".join(re.findall("`([^`]+)`", finding.remedy or ""))
        kind = "dates" if family in TEMPORAL else "numbers"
        doubts[finding.subject or ""] = f"{kind} that can be read two ways: give the type, and {choices}"
    return formats, doubts
