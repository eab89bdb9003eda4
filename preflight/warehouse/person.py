"""Finds what the store has of the person whom `--where COLUMN=VALUE` names."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from preflight.contract.model import Contract
from preflight.errors import PreflightError
from preflight.local.matching import Layout, Match
from preflight.local.nested import with_paths
from preflight.local.projection import Projection
from preflight.local.result import VARIANT_SUFFIX
from preflight.schema.columns import Column, name_key
from preflight.schema.paths import show_path
from preflight.schema.types import TEXT, ColumnType
from preflight.sources.table import Field
from preflight.sql.convert import PLAIN, ValueFormat, from_text
from preflight.sql.dialects.duckdb import DUCKDB
from preflight.sql.quoting import quote_name, quote_text
from preflight.text import printable, suggest
from preflight.warehouse.store.records import MALFORMED, fields_of, formats_of, rebuild
from preflight.warehouse.store.tables import VERSIONS
from preflight.warehouse.store.versions import key_hash
from preflight.warehouse.stored import Warehouse
from preflight.warehouse.table_schema import table_key
from preflight.warehouse.targets.base import literal

_DIGITS_THAT_NAME_ONE = 6  # A shorter number in another column is more likely an amount than this person.
_AROUND_A_CELL = r"""[,;|\t"':{}\[\]]"""


def column_named(contracts: Sequence[Contract], name: str) -> dict[Contract, Column]:
    """In each major that has it, under its name or an alias."""
    found = {}
    for contract in contracts:
        alike = (column for column in contract.columns if name_key(name) in _names(column))
        if column := contract.by_name.get(name) or next(alike, None):
            found[contract] = column
    if not found:
        remedy = suggest(name, contracts[-1].by_name)
        raise PreflightError(f"--where names {printable(name)}, which is no column of {contracts[0].dataset}. {remedy}")
    return found


class Person:
    """Under one contract. The SELECTs are for the session."""

    def __init__(self, warehouse: Warehouse, contract: Contract, column: Column, value: str) -> None:
        self._warehouse, self._session, self.contract, self.column = warehouse, warehouse.db.session, contract, column
        self._value, self._text = value, quote_text(value)
        self._is_telling = len(value) >= _DIGITS_THAT_NAME_ONE or any(map(str.isalpha, value))
        self._key = sorted(contract.primary_key, key=str.lower) if contract.write == "merge" else []
        heir = column.deprecated.replaced_by if column.deprecated else None
        self._columns = [  # While one column replaces another, either may have the value.
            each
            for each in contract.columns
            if each.name in (column.name, heir) or (each.deprecated and each.deprecated.replaced_by == column.name)
        ]

    def stored_keys(self) -> list[str]:
        """SELECTs of the `key_hash` of the person's rows in the table and in its merge history."""
        tests = []
        for column in self._columns:
            value, bad = (_member(column.name.lower() + suffix) for suffix in ("", VARIANT_SUFFIX))
            tests += [self._equals(DUCKDB.try_cast(value, column.type), column), self._is_written(bad)]
        found = [f"select key_hash from ({self._versions}) where {' or '.join(tests)}"]
        names = list(dict.fromkeys([*self._key, *(column.name for column in self._columns)]))
        if self._key and (rows := self._warehouse.rows(self.contract, names)):
            is_theirs = " or ".join(self._equals(quote_name(column.name), column) for column in self._columns)
            found.append(f"select {self._hash(list(map(quote_name, self._key)))} from ({rows}) where {is_theirs}")
        return found

    def shifted_versions(self) -> str:
        """A SELECT of the `key_hash` and `batch_id` of versions that have the value in any cell."""
        in_any = f"list_bool_or(list_transform(json_extract_string(record, '$.*'), lambda v: {self._is_among('v')}))"
        is_wanted = in_any if self.column.sensitive and self._is_telling else "false"
        return f"select key_hash, batch_id from ({self._versions}) where {is_wanted}"

    @cached_property
    def _versions(self) -> str:
        """History outlasts a change from `write: merge` to `append`."""
        db = self._warehouse.db
        source = f"{db.name(VERSIONS)} where table_name = {literal(table_key(self.contract))}"
        return db.fetch({"key_hash": ColumnType("uuid"), "batch_id": TEXT, "record": TEXT}, source)

    def records(self, reading: Mapping[str, Any], stored: str) -> str:
        """From a SELECT of `_row` and `record`, one of `_row`, `key_hash`, `is_theirs` and `has_value`.

        A row `has_value` if the value is in any cell, where it may have shifted to. Its key may then be another's.
        """
        fields, formats = fields_of(reading), formats_of(reading)
        reasons = f"""case when starts_with(record, '{{"{MALFORMED}"') then ['malformed'] else [] end as reasons"""
        table = rebuild(self._session, fields, f"select *, {reasons} from ({stored})")
        layout = with_paths(self.contract, self._layout(fields), {})
        projection = Projection(self.contract, layout, formats)
        own = [(column, match.field) for column in self._columns for match in layout.matches.get(column.name, ())]
        tests = []
        for column, field in own:
            written = formats.get(column.name, ValueFormat(self.contract.read.decimal, column.formats))
            tests += [self._equals(projection.converted(field, column.type, written), column, written)]
            tests += [self._is_written(projection.as_text(field))]
        raw = f"json_extract_string(_malformed, '$.{MALFORMED}')"
        if self._is_telling:
            anywhere = range(len(fields)) if self.column.sensitive or not own else ()
            elsewhere = [self._is_among(text) for text in (raw, *map(projection.as_text, anywhere))]
        else:
            cells = rf"""string_split_regex(replace({raw}, '"', ''), '[,;|\t]')"""
            elsewhere = [self._is_written(f"{cells}[{field + 1}]") for _, field in own]
            member = rf'"{re.escape(str(self.column.paths[0][-1]))}"\s*:\s*"?{re.escape(self._value)}("|\s*[,}}]|\s*$)'
            elsewhere.append(f"regexp_matches({raw}, {quote_text(member)})")
        key = [projection.cells[name].value for name in self._key]
        hashed = f"case when {' and '.join(f'{cell} is not null' for cell in key)} then {self._hash(key)} end"
        return f"""select _row, {hashed if key else "null::uuid"} as key_hash,
            {" or ".join(tests) or "false"} as is_theirs, {" or ".join(elsewhere)} as has_value
            from {projection.over(table.numbered)}"""

    def data_among(self, fields: Sequence[Field]) -> list[int]:
        """The fields whose names are the person's row, which was read as the header."""
        is_named = any(self._value.strip() in map(str.strip, re.split(_AROUND_A_CELL, f.name)) for f in fields)
        return list(self._layout(fields).extra) if is_named or any(f.name == self._value for f in fields) else []

    def may_be_in(self, path: Path) -> bool:
        """Only plain text can be shown to lack the value, and only a value that has one way to be written."""
        if path.is_dir() or self.column.type.family != "text" or not re.fullmatch(r"[\w @.+-]+", self._value, re.ASCII):
            return True
        try:
            with path.open(encoding="utf-8") as file:
                return any(self._value.strip() in line or "\0" in line or "\\u00" in line for line in file)
        except UnicodeError:
            return True

    def _layout(self, fields: Sequence[Field]) -> Layout:
        """Unlike a load, this takes every field that could be the column, under an alias that has ended too."""
        matches = {}
        for column in self.contract.columns:
            others = set() if column.path else self.contract.by_name.keys() - {column.name}
            found = [
                Match(at, show_path(path))
                for at, field in enumerate(fields)
                for path in column.paths
                if name_key(field.name) == name_key(str(path[0])) and field.name not in others
            ]
            if found:
                matches[column.name] = found
        matched = {match.field for own in matches.values() for match in own}
        return Layout(fields, matches, (), [at for at in range(len(fields)) if at not in matched], {})

    def _equals(self, value: str, column: Column, written: ValueFormat = PLAIN) -> str:
        """VALUE may be written plainly, or as the files have it."""
        declared = ValueFormat(self.contract.read.decimal, column.formats)
        forms = dict.fromkeys(from_text(DUCKDB, self._text, column.type, each) for each in (PLAIN, declared, written))
        if column.type.family == "text":
            return self._is_written(value)
        return f"coalesce({value} = (select coalesce({', '.join(forms)})), false)"

    def _is_written(self, text: str) -> str:
        return f"coalesce({DUCKDB.trimmed(text)} = {DUCKDB.trimmed(self._text)}, false)"

    def _is_among(self, text: str) -> str:
        pattern = rf"(^|{_AROUND_A_CELL})\s*{re.escape(self._value.strip())}\s*($|{_AROUND_A_CELL})"
        return f"coalesce(regexp_matches({text}, {quote_text(pattern)}), false)"

    def _hash(self, cells: Sequence[str]) -> str:
        types = [self.contract.by_name[name].type for name in self._key]
        return key_hash([(DUCKDB.cast(cell, kind), kind) for cell, kind in zip(cells, types, strict=True)])


def _names(column: Column) -> set[str]:
    return {name_key(column.name), *(name_key(alias.name) for alias in column.aliases)}


def _member(name: str) -> str:
    pointer = "/" + name.replace("~", "~0").replace("/", "~1")
    return f"json_extract_string(record, {quote_text(pointer)})"
