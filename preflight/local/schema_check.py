"""Stage 0 alone, on a schema that has no rows. Any field counts as one that will have values."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from datetime import date

from preflight.contract.model import Contract
from preflight.findings import Finding
from preflight.local.decide import in_order
from preflight.local.matching import Absence, Layout, Match, match_columns
from preflight.local.scan import Filled
from preflight.local.schema_findings import Observed, schema_findings
from preflight.plan.checks import CheckPlan
from preflight.plan.report import BatchReport, Rows
from preflight.plan.verdict import verdict_of
from preflight.rules.values import Allowed, Required
from preflight.schema.columns import Column
from preflight.schema.enforcement import parse_overrides
from preflight.schema.paths import Path, show_path, show_step
from preflight.schema.types import TEMPORAL
from preflight.sources.avro_schema import UNTYPED, AvroField
from preflight.sources.table import Field
from preflight.text import listed

# Inside a column, values are converted one by one, and text is how these are written there.
_WRITTEN_AS_TEXT = (*TEMPORAL, "time", "uuid")


def check_schema(contract: Contract, label: str, schema: AvroField, today: date) -> BatchReport:
    """Raises Unreadable."""
    if contract.enforcement.extra_columns == "quarantine":
        contract = contract.enforced(parse_overrides("extra_columns=block"))
    found = _Comparison(contract, schema, today)
    filled: dict[Hashable, int] = {
        Filled(match.field): 1 for matches in found.layout.matches.values() for match in matches
    }
    findings = [
        replace(finding, action="warn") if finding.check == "type_changed" and found.only_warns(finding) else finding
        for finding in schema_findings(contract.flattened, Observed(found.layout, filled, lambda *_: None))
    ]
    findings += _on_values(contract, found.by_column)
    notes = ("It is a schema, so no rule on rows or on the batch was run.",)
    return BatchReport(contract, label, verdict_of(findings, 0), Rows(), in_order(findings), notes)


def never_empty(contract: Contract) -> set[str]:
    """The columns and fields that every row must fill."""
    plan, is_all_but_key_exempt = CheckPlan(contract, ()), contract.merge.delete_when is not None
    rules = [r.unwrapped for r in contract.rules if not (r.tolerance or plan.exempts_from(r) or is_all_but_key_exempt)]
    key = contract.primary_key if contract.write == "merge" or not contract.where else ()
    return {*key, *(rule.columns[0] for rule in rules if isinstance(rule, Required))}


class _Comparison:
    """`layout` has a field for each nested value too. `by_column` has what the schema says of each declared one."""

    def __init__(self, contract: Contract, schema: AvroField, today: date) -> None:
        top = match_columns(contract, [_field(field.name, field) for field in schema.fields], today)
        self._contract, self._fields, self._extra = contract, list(top.fields), list(top.extra)
        self._matches: dict[str, list[Match]] = {}
        self._absent: dict[str, Absence] = {}
        self._structs: dict[int, Column] = {}
        self.by_column: dict[str, AvroField] = {}
        for name, matches in top.matches.items():
            column = contract.by_name[name]
            for match in matches:
                field = schema.fields[match.field]
                self._follow(column, match, field, (field.name, *column.path_of(match.name)[1:]))
            if name in self._matches or column.may_be_absent:
                self._absent.pop(name, None)
        missing = [column for column in top.missing if column.name not in contract.placeholders]
        missing += map(contract.described, self._absent)
        self.layout = Layout(
            self._fields, self._matches, missing, self._extra, top.expired, absent=self._absent, structs=self._structs
        )

    def only_warns(self, finding: Finding) -> bool:
        inner = self._contract.inner.get(finding.subject or "")
        return inner is not None and inner.only_warns

    def _follow(self, column: Column, match: Match, found: AvroField, path: Path) -> None:
        for depth, step in enumerate(path[1:], 1):
            if (inner := _at(found, step)) is None:
                others = [field.name for field in found.fields]
                self._absent.setdefault(
                    column.name, Absence(show_path(path[:depth]), str(step), others, path[depth + 1 :])
                )
                return
            found = inner._replace(is_nullable=inner.is_nullable or found.is_nullable)
        self._add(column, match._replace(field=self._new(show_path(path), found, column)) if path[1:] else match, found)

    def _add(self, column: Column, match: Match, found: AvroField) -> None:
        self._matches.setdefault(column.name, []).append(match)
        self.by_column.setdefault(column.name, found)
        others = [field for field in found.fields if all(field.name != own.key for own in column.fields)]
        for child in (column.items,) if column.items else column.fields:
            if inner := _at(found, child.within[-1]):
                self._add(child, Match(self._new(child.name, inner, child), child.name), inner)
            elif found.fields and child.key and not child.may_be_absent:
                self._absent[child.name] = Absence(column.name, child.key, [field.name for field in others])
        for field in others if column.fields else ():
            self._extra.append(number := self._new(column.name + show_step(field.name), field, column))
            self._structs[number] = column

    def _new(self, name: str, found: AvroField, column: Column) -> int:
        is_converted = found.type.family == "text" and column.type.family in _WRITTEN_AS_TEXT
        self._fields.append(Field(name) if is_converted or column.type.family == "json" else _field(name, found))
        return len(self._fields) - 1


def _field(name: str, found: AvroField) -> Field:
    return Field(name, "typed", None if found.type.family == "other" else found.type, former_names=found.aliases)


def _at(found: AvroField, step: str | int | None) -> AvroField | None:
    """A schema does not say what is inside a map, a union or text, which may hold JSON."""
    if found.type.family in ("other", "text", "json") or (found.type.family == "struct" and not found.fields):
        return UNTYPED
    return next((f for f in found.fields if f.name == step), None) if isinstance(step, str) else found.items


def _on_values(contract: Contract, found: dict[str, AvroField]) -> Iterator[Finding]:
    """What the schema lets through and the contract does not."""
    required = never_empty(contract)
    for name, field in found.items():
        column = contract.described(name)
        if field.type.family == "other":
            message = f"The schema gives {name} no one type that a contract has, so only its values can be checked"
            yield Finding("type_changed", name, "skipped", message, position=column.position)
        if field.is_nullable and name in required:
            remedy = "Take null out of the field's type, or be sure that it is always filled."
            message = f"{name} is required, and the schema lets it be null"
            yield Finding("required", name, "warn", message, remedy=remedy, position=column.position)
    for rule in (rule.unwrapped for rule in contract.rules):
        symbols = found.get(rule.columns[0], UNTYPED).symbols if isinstance(rule, Allowed) else ()
        if isinstance(rule, Allowed) and (more := [symbol for symbol in symbols if symbol not in rule.values]):
            message = f"{rule.columns[0]} may be {listed(more, 'or', most=5)} in the schema, which is not allowed"
            remedy = f"Add each to `allowed` at {rule.position}, or take it out of the enum."
            yield Finding("allowed", rule.columns[0], "warn", message, remedy=remedy, position=rule.position)
