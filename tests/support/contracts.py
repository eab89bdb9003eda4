"""Contracts from a few lines of YAML, with no file."""

from preflight.contract.parse import parse_contract
from preflight.parsing.nodes import parse_yaml


def contract_of(body, version="1.0.0"):
    problems = []
    node = parse_yaml(f"dataset: t\nversion: {version}\nowner: a-team\n{body}", "t.yml", problems)
    contract = parse_contract(node, [], problems)
    assert not problems, problems
    return contract
