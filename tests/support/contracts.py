"""Contracts from a few lines of YAML, with no file."""

from preflight.contract.nodes import parse_yaml
from preflight.contract.parse import parse_contract


def contract_of(body, version="1.0.0"):
    problems = []
    node = parse_yaml(f"dataset: t\nversion: {version}\nowner: a-team\n{body}", "t.yml", problems)
    contract = parse_contract(node, [], problems)
    assert not problems, problems
    return contract
