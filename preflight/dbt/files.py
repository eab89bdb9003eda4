"""The text of every file that `compile` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from preflight.dbt import jinja
from preflight.dbt.audit import audit_sql
from preflight.dbt.checked import checked_sql
from preflight.dbt.outputs import published_sql, quarantine_sql
from preflight.dbt.plan import Plan
from preflight.dbt.properties import exposures, properties
from preflight.project.dbt_project import SIGNATURE, DbtProject
from preflight.text import listed, printable


def generated_files(plans: Sequence[Plan], host: DbtProject) -> dict[Path, str]:
    files = {}
    for model in dict.fromkeys(plan.model for plan in plans):
        majors = [plan for plan in plans if plan.model == model]
        files[host.output / model / f"{model}.yml"] = _yaml_file(properties(majors, host), _origin(majors))
        for plan in majors:
            for name, sql in _models(plan):
                files[host.output / model / f"{name}.sql"] = jinja.in_sql(f"-- {_origin([plan])}\n\n{sql}\n")
    if consumers := exposures(plans, host):
        files[host.output / "exposures.yml"] = _yaml_file(consumers, f"{SIGNATURE} from the contracts. Do not edit.")
    return files


def _models(plan: Plan) -> Iterator[tuple[str, str]]:
    if not plan.contract.model:
        yield f"{plan.stem}__checked", checked_sql(plan)
        yield f"{plan.stem}__audit", audit_sql(plan, jinja.rows_of(plan.node("checked")), plan.checks)
        yield f"{plan.stem}__quarantine", quarantine_sql(plan)
        yield plan.stem, published_sql(plan)


def _origin(plans: Sequence[Plan]) -> str:
    files = dict.fromkeys(printable(plan.contract.position.file) for plan in plans)
    return f"{SIGNATURE} from {listed(files)}. Do not edit."


def _yaml_file(content: dict[str, Any], origin: str) -> str:
    text = yaml.dump(jinja.in_yaml(content), Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=10**6)
    return f"# {origin}\n\nversion: 2\n{text}"


class _Dumper(yaml.SafeDumper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"allow_unicode": True})

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style="|" if "\n" in text else None)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        """A mapping with a query in it is not put on one line."""
        has_lines = any(isinstance(value, str) and "\n" in value for value in data.values())
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=False if has_lines else None)


_Dumper.add_representer(jinja.Live, _Dumper.represent_text)
_Dumper.add_representer(dict, _Dumper.represent_dict)
