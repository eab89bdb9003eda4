"""Applies a batch's new schema to a contract's file, native or ODCS, and raises its version to match."""

import difflib
import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import yaml

from preflight.contract.model import Contract
from preflight.contract.odcs.native import CUSTOM_PROPERTY
from preflight.errors import PreflightError
from preflight.evolution.diff.change import bump_needed, version_needed
from preflight.evolution.diff.changes import changes_between
from preflight.evolution.diff.gate import Gate
from preflight.evolution.impact import Evidence
from preflight.files import write_text
from preflight.interop.export.native import Keys
from preflight.interop.export.odcs import type_fields
from preflight.interop.infer.editing import CannotEdit, Editor, Place
from preflight.interop.infer.sample import Sample
from preflight.interop.infer.schema_changes import SchemaChanges, schema_changes_for
from preflight.interop.text import Generated, contract_text, is_odcs
from preflight.parsing.problems import ContractError
from preflight.project.reading import label_of, read_file
from preflight.schema.types import ColumnType, parse_type
from preflight.text import listed, printable


def update_contract(contract: Contract, sample: Sample, root: Path) -> Generated:
    """The file changes only once its new text is known to be a valid contract. The result's text is the diff."""
    if contract.path is None:
        raise PreflightError(f"{contract.dataset} was not read from a file. Give a contract's name or path.")
    path, label = Path(contract.path), contract.position.file
    today = datetime.now(UTC).date()
    edits, before = schema_changes_for(contract, sample, today), contract_text(path)
    editor = Editor(before)
    try:
        (_Odcs if is_odcs(before) else _Native)(editor, contract).apply(edits)
        updated = _reread(editor.result, contract, root)
        changes = changes_between(contract, updated)
        version = version_needed(contract.version, changes)
        editor.put(("version",), str(version))
    except (CannotEdit, yaml.YAMLError):
        raise PreflightError(
            f"{label} was not changed: the place to edit is shared through a YAML anchor, or laid out unusually. "
            "Write it out in full, or make the change by hand."
        ) from None
    if not changes:
        return Generated(f"{label} already describes this schema.\n", tuple(edits.notes))
    write_text(path, editor.result)
    diff = difflib.unified_diff(before.splitlines(), editor.result.splitlines(), label, label, lineterm="")
    summary = [f"{contract.dataset} {contract.version} is now {version}, a {bump_needed(changes)} change:"]
    summary += (f"  {change.label}: {change.message}" for change in changes)
    (compared,) = Gate([contract], [replace(updated, version=version)], today, Evidence()).compare()
    summary += [f"Affects {listed(compared.consumers)}."] if compared.consumers else []
    for refusal in compared.refusals:
        summary += [f"`preflight diff` will refuse this: {refusal.message}.", *(f"  {step}" for step in refusal.steps)]
    return Generated("\n".join(map(printable, [*diff, "", *summary])) + "\n", tuple(edits.notes))


def _reread(text: str, contract: Contract, root: Path) -> Contract:
    """From a hidden file beside the contract, where the same defaults apply."""
    trial = Path(contract.path or "").with_name(f".preflight-{os.urandom(6).hex()}.yml")
    try:
        write_text(trial, text)
        return next(found for found in read_file(trial, root) if found.dataset == contract.dataset)
    except ContractError as error:
        problems = "\n".join(f"  {problem.message}" for problem in error.problems)
        file = label_of(Path(contract.path or ""), root)
        raise PreflightError(
            f"{file} was not changed, since its rules do not fit the new schema. Fix them first:\n{problems}"
        ) from None
    finally:
        trial.unlink(missing_ok=True)


class _Native:
    def __init__(self, editor: Editor, contract: Contract) -> None:
        self.editor, self.contract = editor, contract
        self.columns: Place = ("columns",)

    def apply(self, edits: SchemaChanges) -> None:
        for name, alias in edits.aliases.items():
            self.editor.append((*self.native_keys(name), "aliases"), alias)
        for name, column_type in edits.types.items():
            self.retype(name, column_type)
        for name, formats in edits.formats.items():
            for pattern in formats:
                self.editor.append((*self.native_keys(name), "format"), pattern)
        for keys in edits.added:
            self.editor.append(self.columns, self.written(keys), "drop may_be_absent once every batch has it")
        for name in edits.removed:
            self.editor.remove(self.column(name))

    def column(self, name: str) -> Place:
        for key in ("physicalName", "name"):
            if (index := self.editor.index_of(self.columns, key, name)) is not None:
                return (*self.columns, index)
        raise CannotEdit

    def native_keys(self, name: str) -> Place:
        return self.column(name)

    def retype(self, name: str, column_type: ColumnType) -> None:
        self.editor.put((*self.column(name), "type"), str(column_type))

    def written(self, keys: Keys) -> Keys:
        return keys


class _Odcs(_Native):
    def __init__(self, editor: Editor, contract: Contract) -> None:
        super().__init__(editor, contract)
        objects = getattr(editor.find(("schema",)), "value", ())
        lines = [getattr(editor.find(("schema", index, "name")), "start_mark", None) for index in range(len(objects))]
        own = next((index for index, at in enumerate(lines) if at and at.line + 1 == contract.position.line), None)
        if own is None:
            raise CannotEdit
        self.columns = ("schema", own, "properties")

    def native_keys(self, name: str) -> Place:
        customs = (*self.column(name), "customProperties")
        if self.editor.index_of(customs, "property", CUSTOM_PROPERTY) is None:
            self.editor.append(customs, {"property": CUSTOM_PROPERTY, "value": {}})
        return (*customs, self.editor.index_of(customs, "property", CUSTOM_PROPERTY) or 0, "value")

    def retype(self, name: str, column_type: ColumnType) -> None:
        options = (*self.column(name), "logicalTypeOptions")
        if self.contract.by_name[name].type.bits and self.editor.find((*options, "format")):
            is_alone = len(getattr(self.editor.find(options), "value", ())) == 1
            self.editor.remove(options if is_alone else (*options, "format"))
        for key, value in type_fields(column_type).items():
            self.editor.put((*self.column(name), key), value)

    def written(self, keys: Keys) -> Keys:
        rest = {key: value for key, value in keys.items() if key not in ("name", "type")}
        custom = {"customProperties": [{"property": CUSTOM_PROPERTY, "value": rest}]}
        return {"name": keys["name"]} | type_fields(parse_type(keys["type"])) | custom
