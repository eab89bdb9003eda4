"""The text of every file that `compile` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.models import MODELS
from preflight.dbt.printer import Printer
from preflight.dbt.properties import exposures, properties
from preflight.dbt.tests_gate import singular_tests
from preflight.project.dbt_project import SIGNATURE, DbtProject
from preflight.text import listed, printable


def generated_files(feeds: Sequence[Feed], project: DbtProject, printer: Printer) -> dict[Path, str]:
    files = {}
    for model in dict.fromkeys(feed.model for feed in feeds):
        majors = [feed for feed in feeds if feed.model == model]
        if content := properties(majors, project, printer):
            files[project.output / model / f"{model}.yml"] = _yaml_file(content, _origin(majors))
        for feed in majors:
            if feed.has_models:
                queries = {
                    project.output / model / f"{feed.stem}{end}.sql": printer.sql(feed, q) for end, q in MODELS.items()
                }
            else:
                tests = singular_tests(feed, printer) if feed.gate else ()
                queries = {project.test_output / model / f"{feed.stem}{end}.sql": sql for end, sql in tests}
            files |= {path: jinja.in_sql(f"-- {_origin([feed])}\n{sql}\n") for path, sql in queries.items()}
    if consumers := exposures(feeds, project):
        files[project.output / "exposures.yml"] = _yaml_file(consumers, f"{SIGNATURE} from the contracts. Do not edit.")
    return files


def _origin(feeds: Sequence[Feed]) -> str:
    files = dict.fromkeys(printable(feed.contract.position.file) for feed in feeds)
    return f"{SIGNATURE} from {listed(files)}. Do not edit."


def _yaml_file(content: dict[str, Any], origin: str) -> str:
    text = yaml.dump(jinja.in_yaml(content), Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=10**6)
    return f"# {origin}\nversion: 2\n{text}"


class _Dumper(yaml.SafeDumper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"allow_unicode": True})
        self._shared: dict[str, yaml.Node] = {}

    def generate_anchor(self, node: yaml.Node) -> str:
        return next(name for name, shared in self._shared.items() if shared is node)

    def represent_shared(self, items: jinja.Shared) -> yaml.Node:
        if items.name not in self._shared:
            self._shared[items.name] = self.represent_list(items)
        return self._shared[items.name]

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style="|" if "\n" in text else None)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        """A mapping with a query in it is not put on one line."""
        has_lines = any(isinstance(value, str) and "\n" in value for value in data.values())
        return self.represent_mapping(
            "tag:yaml.org,2002:map", data, flow_style=False if has_lines else isinstance(data, jinja.OneLine) or None
        )


_Dumper.add_representer(jinja.Live, _Dumper.represent_text)
_Dumper.add_representer(jinja.Shared, _Dumper.represent_shared)
_Dumper.add_representer(jinja.OneLine, _Dumper.represent_dict)
_Dumper.add_representer(dict, _Dumper.represent_dict)
