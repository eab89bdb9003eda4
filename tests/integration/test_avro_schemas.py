"""Avro schemas with no rows: `check`, `infer` and `export`, and `diff` beside Apache Avro's own checker."""

import io
import json
from itertools import combinations, product

import avro.schema
import fastavro
import pytest
from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType

import preflight
from preflight.schema.types import NAMED_TYPES


def record(name="t", /, **fields):
    each = (kind if isinstance(kind, dict) and "default" in kind else {"type": kind} for kind in fields.values())
    return {"type": "record", "name": name, "fields": [{"name": n, **k} for n, k in zip(fields, each, strict=True)]}


def decimal(precision, scale):
    return {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}


def enum(*symbols):
    return {"type": "enum", "name": "e", "symbols": symbols}


def array(items):
    return {"type": "array", "items": items}


def optional(kind):
    return {"type": ["null", kind], "default": None}


def findings(project, schema, name="s.avsc"):
    project.write({name: json.dumps(schema)})
    (batch,) = project.json(f"check t {name}")["batches"]
    return {f"{finding['check']}:{finding['subject']}": finding["action"] for finding in batch["findings"]}


CONTRACT = """
    files: in/{region}.avro
    params: {limit: integer}
    row_count: {min: 1}
    columns:
      - {name: id, type: integer, required: true}
      - {name: amount, type: "numeric(10,2)"}
      - {name: coupon, type: text}
      - {name: status, type: text, allowed: [paid, open]}
      - {name: city, path: buyer.city, type: text, required: true}
      - {name: region, type: text}
      - name: lines
        type: array
        items: {type: struct, fields: [{name: sku, type: text, required: true}, {name: due, type: date}]}
"""
FIELDS = {
    "id": "long",
    "amount": decimal(10, 2),
    "coupon": optional("string"),
    "status": enum("paid", "open"),
    "buyer": record("buyer", city="string", other="int"),
    "lines": array(record("line", sku="string", due="string")),
}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {}),
        ({"amount": decimal(10, 4)}, {"type_changed:amount": "block"}),
        ({"amount": decimal(8, 2)}, {"type_changed:amount": "warn"}),
        ({"coupon": None}, {"missing:coupon": "block"}),
        ({"coupon": None, "voucher": optional("string")}, {"missing:coupon": "block", "extra:voucher": "warn"}),
        ({"id": ["null", "long"]}, {"required:id": "warn"}),
        ({"id": ["long", "string"]}, {"type_changed:id": "skipped"}),
        ({"status": enum("paid", "lost")}, {"allowed:status": "warn"}),
        ({"buyer": record("buyer", town="string")}, {"missing:city": "block"}),
        ({"buyer": record("buyer", city="int")}, {"type_changed:city": "block"}),
        ({"buyer": ["null", FIELDS["buyer"]]}, {"required:city": "warn"}),
        ({"buyer": "long"}, {"missing:city": "block"}),
        ({"buyer": {"type": "map", "values": "string"}}, {"type_changed:city": "skipped"}),
        ({"lines": "long"}, {"type_changed:lines": "block"}),
        (
            {"lines": array(record("line", sku=["null", "long"], when="string"))},
            {
                "type_changed:lines[].sku": "block",
                "missing:lines[].due": "block",
                "required:lines[].sku": "warn",
                "extra:lines[].when": "warn",
            },
        ),
    ],
)
def test_what_a_schema_changes(project, changes, expected):
    project.contract(CONTRACT)
    assert findings(project, record(**{name: k for name, k in (FIELDS | changes).items() if k})) == expected


def test_a_registrys_reply_is_a_schema_and_other_json_is_data(project):
    project.contract("columns: [{name: id, type: integer}]")
    reply = {"subject": "t-value", "version": 3, "id": 7, "schema": json.dumps(record(id="string"))}
    assert findings(project, reply, "reply") == findings(project, record(id="string"), "a.json")
    assert findings(project, reply, "reply") == {"type_changed:id": "block"}
    assert "id\n    type: text" in project.run("infer reply").out
    assert "block" in findings(project, {"error_code": 40401, "message": "Subject 't' not found."}, "reply").values()
    project.contract("columns: [{name: id, type: integer, max: 5}, {name: schema, type: text}]")
    assert "max:id" in findings(project, reply, "reply")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("{", "is not the Avro schema of a record"),
        ('"string"', "it is not a record"),
        ('{"type": "record", "name": "t", "fields": [{"name": "a"}]}', "is not the Avro schema"),
        (json.dumps(record(a="shop.Money")), "uses the type shop.Money, which it does not define"),
        ('{"schemaType": "PROTOBUF", "schema": "syntax"}', "is a PROTOBUF schema"),
    ],
)
def test_a_schema_that_cannot_be_used_is_an_error(project, content, says):
    project.contract("columns: [{name: id, type: integer}]")
    project.write({"s.avsc": content})
    result = project.run("check t s.avsc")
    assert result.code == 2 and says in result.out


@pytest.mark.parametrize("command", ["load t s.avsc --database w.duckdb", "check t s.avsc --accepted a.csv"])
def test_a_schema_is_never_an_empty_batch(project, command):
    project.contract("write: replace\ncolumns: [{name: id, type: integer}]")
    project.write({"s.avsc": json.dumps(record(id="long"))})
    result = project.run(command)
    assert result.code == 2 and "has no rows to write" in result.out


@pytest.mark.filterwarnings("ignore:Unknown local-timestamp")
def test_an_export_meets_its_contract_as_a_schema_and_as_a_file(project):
    kinds = [*NAMED_TYPES, '"numeric(5,1)"', "varchar(3)"]
    project.contract(
        "columns:\n"
        + "".join(f"  - {{name: c{number}, type: {kind}}}\n" for number, kind in enumerate(kinds))
        + "  - {name: id, type: integer, required: true, min: 1}\n"
        + '  - {name: x, path: "shape.points[0].x", type: float, required: true}\n'
        + "  - {name: lines, type: array, items: {type: struct, fields: [{name: sku, type: uuid, required: true}]}}\n",
    )
    exported = preflight.export("t", to="avro")
    assert "Avro has no rules on values: min:id." in exported.notes[-1]
    avro.schema.parse(exported.text)
    assert findings(project, schema := json.loads(exported.text)) == {}
    file, as_json = io.BytesIO(), f"c{kinds.index('json')}"
    fastavro.writer(file, schema, [{"id": 1, as_json: '{"a": 1}', "shape": {"points": [{"x": 0.5}]}}])
    project.write({"a.avro": file.getvalue()})
    assert project.json("check t a.avro --accepted a.jsonl")["batches"][0]["findings"] == []
    assert json.loads((project.root / "a.jsonl").read_text())[as_json] == {"a": 1}


def test_a_name_that_avro_lacks_is_exported_as_one_that_check_matches(project):
    project.contract("columns: [{name: Order Id, type: integer}]", dataset="t")
    exported = preflight.export("t", to="avro")
    assert exported.notes == ("Order Id is no name in Avro, so it is written Order_Id.",)
    assert findings(project, json.loads(exported.text)) == {"respelled:Order Id": "warn"}


def test_a_draft_takes_its_schema_and_refuses_a_renamed_field(project):
    schema = record(**FIELDS, tree=optional("t"), either=["int", "string"])
    project.write({"s.avsc": json.dumps(schema)})
    assert project.run("infer s.avsc --owner a-team --output contracts/").code == 0
    assert findings(project, schema) == {"type_changed:either": "skipped"}
    schema["fields"][2] |= {"name": "voucher", "aliases": ["coupon"]}
    findings(project, schema)
    assert "coupon is missing. It was renamed to voucher." in project.run("check t s.avsc").out


def logical(base, name):
    return {"type": base, "logicalType": name}


TYPES = {
    **{name: name for name in ("boolean", "int", "long", "float", "double", "string", "bytes")},
    "decimal(10,2)": decimal(10, 2),
    "decimal(10,4)": decimal(10, 4),
    "decimal(30,4)": decimal(30, 4),
    "date": logical("int", "date"),
    "millis": logical("long", "timestamp-millis"),
    "micros": logical("long", "timestamp-micros"),
    "uuid": logical("string", "uuid"),
    "enum": enum("a", "b"),
    "more symbols": enum("a", "b", "c"),
    "null or long": ["null", "long"],
    "null or string": ["null", "string"],
    "absent": None,
    "optional": optional("long"),
}
TEXTS = ["string", "null or string"]
PLACES = {
    "top": lambda own: record(id="long", **own),
    "record": lambda own: record(inner=record("inner", id="long", **own)),
    "array": lambda own: record(inner=array(record("inner", id="long", **own))),
}


@pytest.mark.parametrize("place", PLACES)
def test_diff_beside_avros_own_checker(project, place):
    """Every change of one field between any two of TYPES. docs/ci.md lists the differences that this allows."""
    parsed, contracts = {}, {}
    for number, (name, kind) in enumerate(TYPES.items()):
        text = json.dumps(PLACES[place]({"x": kind} if kind else {}))
        project.write({f"{number}.avsc": text})
        project.write({f"{number}.yml": preflight.infer(f"{number}.avsc", owner="a-team").text})
        parsed[name], contracts[name] = avro.schema.parse(text), preflight.read_contract(f"{number}.yml")

    def avro_reads(reader, writer):
        result = ReaderWriterCompatibilityChecker().get_compatibility(parsed[reader], parsed[writer])
        return result.compatibility is SchemaCompatibilityType.compatible

    stricter, laxer = set(), set()
    for old, new in combinations(TYPES, 2):
        changed = preflight.diff(contracts[old], contracts[new]).to_dict()["contracts"]
        for direction, writer, reader in (("backward", old, new), ("forward", new, old)):
            if (ours := all(contract[direction] for contract in changed)) != avro_reads(reader, writer):
                (laxer if ours else stricter).add((writer, reader))
    assert laxer == {*product(["enum", "more symbols"], TEXTS), *product(["int", "long"], ["decimal(30,4)"])}
    has_logical_type = {pair for pair in stricter if any("logicalType" in str(TYPES[name]) for name in pair)}
    assert ("decimal(10,2)", "decimal(10,4)") in has_logical_type
    assert stricter - has_logical_type == {
        *[("int", "float"), ("long", "float"), ("long", "double")],
        *[("string", "bytes"), *product(["bytes"], TEXTS)],
        ("absent", "optional"),
    }
