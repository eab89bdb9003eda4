"""`infer` descends into objects and arrays."""

import json

import duckdb
import pytest
import yaml

RECORDS = [
    {"user": {"id": 1, "at": "2026-01-02", "tags": ["a"], "none": None, "a.b": True}, "by_day": {"2026-01-02": 1}},
    {"user": {"id": 2, "at": "2026-01-03", "tags": [], "none": None}, "lines": [{"price": 1.25, "grid": [[1]]}]},
]


def drafted(project, name):
    project.write({"contracts/.keep": ""})
    project.run(f"infer {name} --dataset t --owner a --output contracts/t.yml")
    assert project.json(f"check t {name}")["verdict"] == "pass"
    return {c["name"]: c for c in yaml.safe_load((project.root / "contracts/t.yml").read_text())["columns"]}


def test_a_draft_has_fields_and_items_and_catches_a_change_in_them(project):
    text = "\n".join(map(json.dumps, RECORDS))
    project.write({"a.jsonl": text, "b.jsonl": text.replace('"id"', '"ident"').replace("1.25", '"n/a"')})
    columns = drafted(project, "a.jsonl")
    assert columns["user"]["fields"] == yaml.safe_load("""
        - {name: id, type: integer}
        - {name: at, type: date}
        - {name: tags, type: array, items: {type: text}}
        - {name: none, type: json}
        - {name: a.b, type: boolean, may_be_absent: true}
    """)
    assert columns["lines"]["items"]["fields"][1]["items"] == {"type": "array", "items": {"type": "integer"}}
    assert "fields" not in columns["by_day"]
    found = {f"{f['check']}:{f['subject']}" for f in project.json("check t b.jsonl")["batches"][0]["findings"]}
    assert found >= {"missing:user.id", "extra:user.ident", "type:lines[].price"}


@pytest.mark.parametrize("between", [",", ",\n"])
def test_a_document_with_its_records_inside_names_the_option(project, between):
    project.write({"a.geojson": '{"type": "x", "features": [' + between.join(['{"id": 1}'] * 3) + "]}"})
    assert "--read records=" in project.run("infer a.geojson").out
    assert "(3 rows)" in project.run("infer a.geojson --read records=features").out


def test_a_typed_struct_keeps_its_types_and_a_map_has_no_fields(project):
    values = "{code: '2026-01-02', n: null::int, l: [1.5::double], m: map {'a': 1}}"
    duckdb.sql(f"select {values} as s").write_parquet("a.parquet")
    assert drafted(project, "a.parquet")["s"]["fields"] == yaml.safe_load("""
        [{name: code, type: text}, {name: n, type: integer}, {name: l, type: array, items: {type: float}},
         {name: m, type: struct}]
    """)
