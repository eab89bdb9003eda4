"""The JSON Schema for editors says what the parser says."""

import copy
import json
from importlib.resources import files

import pytest
import yaml
from jsonschema import Draft7Validator

from preflight.contract import json_schema
from preflight.contract.formats import FORMAT_OF_WORD
from preflight.contract.model import ChangePolicy, Consumer, DbtOptions, ReadOptions
from preflight.contract.parse import CONTRACT_KEYS, ON_RESENDS, WRITES, parse_contract
from preflight.contract.parse_columns import COLUMN_KEYS
from preflight.contract.parse_rules import keys_of as rule_keys
from preflight.contract.parse_settings import BREAKING_CHANGES, COMPATIBILITIES, DEFAULTS_KEYS
from preflight.parsing.nodes import parse_yaml
from preflight.rules import ON_CONTRACTS
from preflight.schema.enforcement import ACTIONS, DLT_WORDS, Enforcement
from preflight.schema.types import NAMED_TYPES
from preflight.sql.dialects import all_dialects
from tests.support.every_key import EVERY_KEY

SCHEMA = json.loads((files("preflight.contract") / "schema.json").read_text("utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
FULL = yaml.safe_load(EVERY_KEY)
SMALL = {
    "dataset": "t",
    "version": "1.0.0",
    "owner": "a",
    "primary_key": "a",
    "columns": [{"name": "a", "type": "int"}],
}


def parses(document):
    problems = []
    parse_contract(parse_yaml(json.dumps(document), "t.yml", problems), [], problems)
    return not problems


def keys_of(schema):
    options = [schema, *schema.get("anyOf", ())]
    return {key for option in options for key in option.get("properties", ())}


def mappings(value, path=()):
    if isinstance(value, dict) and not {"meta", "params", "config", "internal_config", "data_tests"} & set(path):
        yield path
    for step, child in value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ():
        yield from mappings(child, (*path, step))


@pytest.mark.parametrize(
    ("schema", "keys"),
    [
        (SCHEMA, CONTRACT_KEYS),
        (SCHEMA["definitions"]["column"], COLUMN_KEYS),
        (SCHEMA["definitions"]["defaults"], DEFAULTS_KEYS),
        (SCHEMA["definitions"]["dbt"], DbtOptions._fields),
        (SCHEMA["definitions"]["read"], ReadOptions._fields),
        (SCHEMA["definitions"]["enforcement"], Enforcement._fields),
        (SCHEMA["definitions"]["change_policy"], ChangePolicy._fields),
        (SCHEMA["properties"]["consumers"]["anyOf"][0], Consumer._fields),
        *((SCHEMA["properties"][key], rule_keys(*rule)) for key, rule in ON_CONTRACTS.items()),
    ],
)
def test_it_offers_the_keys_that_the_parser_takes(schema, keys):
    assert keys_of(schema) == set(keys)


def test_both_accept_a_contract_with_every_key():
    Draft7Validator.check_schema(SCHEMA)
    VALIDATOR.validate(FULL)
    assert parses(FULL)


def test_both_refuse_an_unknown_key_in_any_mapping():
    for path in mappings(FULL):
        document = place = copy.deepcopy(FULL)
        for step in path:
            place = place[step]
        place["zzz"] = 1
        assert (VALIDATOR.is_valid(document), parses(document)) == (False, False), path


def test_they_agree_on_words_and_values():
    words = [*ACTIONS, *DLT_WORDS, "nope"]
    shares = [0, 3, -1, 0.5, "0.5%", "<5%", "100%", "101%", "many"]
    types = [*NAMED_TYPES, "numeric(10,2)", "numeric(39,2)", "decimal(5)", "varchar(3)", "varchar(0)", "number"]
    columns = [{"type": name} for name in types] + [{"min": {"value": 1, "tolerance": share}} for share in shares]
    columns += [{check: {"value": 2, "action": word}} for check in ("max", "max_shift") for word in words]
    columns += [
        {"min": {}},
        {"allowed": []},
        {"allowed": 1},
        {"required": "maybe"},
        {"references": "x"},
        {"max_shift": 1},
    ]
    changes = [{"columns": [*SMALL["columns"], {"name": "b", "type": "int"} | column]} for column in columns]
    changes += [{"enforcement": {key: word}} for key in Enforcement._fields for word in words]
    changes += [{"enforcement": word} for word in words]
    changes += [{key: word} for key in ("write", "on_resend") for word in (*WRITES, *ON_RESENDS)]
    changes += [{"read": {"format": word}} for word in (*sorted(FORMAT_OF_WORD), "xml")]
    changes += [
        {"change_policy": {key: w}} for key in ("allow", "compatibility") for w in BREAKING_CHANGES + COMPATIBILITIES
    ]
    changes += [{"dbt": {"adapters": names}} for names in (*([d.name] for d in all_dialects()), ["oracle"], [])]
    changes += [{"dbt": {"gate": "view"}}, {"dbt": {"data_tests": "a"}}, {"source": "a"}, {"from_model": "a"}]
    changes += [{"version": "1.0"}, {"dataset": "a b"}, {"table": "a.b.c.d"}, {"columns": []}, {"row_count": {}}]
    verdicts = [(VALIDATOR.is_valid(SMALL | change), parses(SMALL | change), change) for change in changes]
    assert [change for valid, parsed, change in verdicts if valid != parsed] == []
    assert {valid for valid, _, _ in verdicts} == {True, False}


def test_the_rules_parts_are_up_to_date():
    assert json_schema.PATH.read_text("utf-8") == json_schema.schema_text(), (
        "run python -m preflight.contract.json_schema"
    )
