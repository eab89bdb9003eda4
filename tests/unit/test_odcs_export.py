import json
from importlib.resources import files

import pytest
import yaml
from jsonschema import Draft201909Validator

import preflight
from tests.support.every_key import EVERY_KEY

STANDARD = Draft201909Validator(json.loads((files("open_data_contract_standard") / "schema.json").read_bytes()))
HEADING = "dataset: orders\nversion: 1.0.0\nowner: a-team\n"
COLUMN = "columns: [{name: a, type: date}]\n"


def exported(project, text):
    project.write({"contracts/orders.yml": text})
    result = project.run("export orders --to odcs --output orders.odcs.yaml")
    assert result.code == 0, result.out
    return yaml.safe_load((project.root / "orders.odcs.yaml").read_text()), result.out


@pytest.mark.parametrize(
    "text",
    [
        EVERY_KEY,
        HEADING + COLUMN,
        HEADING + COLUMN + "seed: raw_orders\ncontact: '#orders'\ndeprecated: true\nrow_count: {max: 5}",
        HEADING + COLUMN + "model: orders\ncontact: https://help.example\nrow_count: {min: 5, max: 5}",
        HEADING + COLUMN + "table: db.raw.other\nfiles: ['a/{object}.csv']\nfreshness: {column: a, max_age: 90s}",
        HEADING + COLUMN + "table: raw.other\nfiles: a.jsonl\nenforcement: warn\nchange_policy: {breaking: 30 days}",
        HEADING + "freshness: {column: 'a.b, c', max_age: 1d}\ncolumns: [{name: 'a.b, c', type: date}]",
        HEADING + "columns: [{name: a_b, type: text, pattern: '(?i)a$|^b'}, {name: a b, type: text, allowed: ['']}]",
    ],
)
def test_an_export_is_valid_and_reads_back_the_same(project, text):
    document, _ = exported(project, text)
    STANDARD.validate(document)
    assert preflight.read_contract("orders.odcs.yaml") == preflight.read_contract("orders")


def test_the_standards_own_fields_are_used_and_the_rest_is_named(project):
    document, said = exported(project, EVERY_KEY)
    properties = {found["name"]: found for found in document["schema"][0]["properties"]}
    assert document["team"] == {"name": "checkout-team"}
    assert document["slaProperties"][0] == {
        "property": "freshness",
        "value": 36,
        "unit": "h",
        "element": "orders.placed_at",
    }
    assert properties["line"]["logicalTypeOptions"] == {"format": "i16", "exclusiveMinimum": 0}
    assert properties["line"]["enum"] == [{"value": 1}, {"value": 2}, {"value": 3}]
    assert properties["customer id"]["quality"] == [{"metric": "nullValues", "mustBeLessThan": 5, "unit": "percent"}]
    assert properties["customer id"]["relationships"] == [{"to": "customers.customer_id"}]
    assert properties["coupon"]["logicalTypeOptions"]["pattern"] == "^(?:[A-Z]{6}|none)$"
    assert properties["placed_at"]["logicalTypeOptions"]["format"] == "dd/MM/yyyy'T'HH:mm"
    assert "customProperties" not in properties["order_id"]
    assert "amount.unit" in said


def test_an_odcs_contract_is_given_whole(project):
    text = "kind: DataContract\nversion: 1.0.0\nprice: {priceAmount: 1}\nschema: [{name: t, properties: [{name: a}]}]\n"
    project.write({"t.yaml": text})
    assert preflight.export("t.yaml", to="odcs").text == text
