"""Drafts a contract from an Avro schema. What the schema guarantees is enforced: exact types, no nulls, an enum."""

from preflight.interop.export.native import Keys, given
from preflight.interop.infer.draft import Draft, DraftColumn, dataset_name
from preflight.sources.avro_schema import AvroField

_MOST_DEPTH = 8


def draft_of_schema(label: str, schema: AvroField) -> Draft:
    draft = Draft(dataset_name(schema.name) or "data", f"the Avro schema {label}")
    draft.keys |= {"description": schema.doc, "read": {"keep_blanks": True}}  # to Avro, blank text is a value
    for field in schema.fields:
        keys = {"name": field.name} | _keys(draft, field.name, field, 0) | {"aliases": list(field.aliases)}
        draft.columns.append(DraftColumn(given(keys), {"may_be_absent": True} if field.has_default else {}))
    return draft


def _keys(draft: Draft, name: str, field: AvroField, depth: int) -> Keys:
    kind = str(field.type)
    if field.type.family in ("other", "null"):
        kind = "text" if field.type.family == "null" else "json"
        draft.notes.append(f"No type of a contract's is that of {name}, so it is drafted as {kind}.")
    keys: Keys = {"type": kind, "description": field.doc, "required": not field.is_nullable or None}
    keys |= {"allowed": list(field.symbols)}
    return given(keys | _inside(draft, name, field, depth + 1) if depth < _MOST_DEPTH else keys)


def _inside(draft: Draft, name: str, field: AvroField, depth: int) -> Keys:
    if field.items:
        return {"items": _keys(draft, f"{name}[]", field.items, depth)}
    return {"fields": [{"name": f.name} | _keys(draft, f"{name}.{f.name}", f, depth) for f in field.fields]}
