"""The other tools: an environment for each, and trips.yml in its own language.

Each `*_check.py` here runs in its tool's environment, takes a data file and its rules, and ends by printing its counts.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import yaml

HERE = Path(__file__).resolve().parent


class Rival(NamedTuple):
    name: str
    requirements: tuple[str, ...]
    rules: Callable[[dict, Path], str]

    def command(self, data, work):
        contract = yaml.safe_load((HERE.parent / "trips.yml").read_text())
        rules = work / f"{self.name}-{data.name}.yml"
        rules.write_text(self.rules(contract, data))
        return [self._python(work), HERE / f"{self.name}_check.py", data, rules]

    def _python(self, work):
        folder = work / self.name
        python, installed = folder / "bin" / "python", folder / "installed.txt"
        if not installed.exists() or installed.read_text().split() != list(self.requirements):
            print(f"Installing {' '.join(self.requirements)}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *self.requirements], check=True)
            installed.write_text("\n".join(self.requirements))
        return python


def for_soda(contract, data):
    def column(declared):
        name = declared["name"]
        checks = [{"missing": {"name": f"required:{name}"}}] if declared.get("required") else []
        checks += [{"duplicate": {"name": f"unique:{name}"}}] if declared.get("unique") else []
        validity = {f"valid_{end}": declared[end] for end in ("min", "max") if end in declared}
        if validity:
            checks.append({"invalid": {"name": f"range:{name}", **validity}})
        if "allowed" in declared:
            checks.append({"invalid": {"name": f"allowed:{name}", "valid_values": declared["allowed"]}})
        if "pattern" in declared:
            form = {"name": name, "regex": f"^{declared['pattern']}$"}
            checks.append({"invalid": {"name": f"pattern:{name}", "valid_format": form}})
        return {"name": name} | ({"checks": checks} if checks else {})

    checks = [
        {"failed_rows": {"name": f"expect:{r['name']}", "qualifier": r["name"], "expression": f"not ({r['expect']})"}}
        for r in contract["rules"]
    ]
    columns = [column(declared) for declared in contract["columns"]]
    checks.append({"row_count": {"name": "rows"}})
    return yaml.safe_dump({"dataset": "duckdb/main/trips", "columns": columns, "checks": checks})


def for_pandera(contract, data):
    return json.dumps(contract)


def for_datacontract(contract, data):
    def column(declared):
        kind = {"text": "string", "int32": "integer", "double": "number"}.get(declared["type"], declared["type"])
        options = {f"{end}imum": declared[end] for end in ("min", "max") if end in declared}
        options |= {"pattern": f"^{declared['pattern']}$"} if "pattern" in declared else {}
        described = {key: declared[key] for key in ("name", "required", "unique") if key in declared}
        if "allowed" in declared:
            arguments = {"validValues": declared["allowed"]}
            described["quality"] = [{"metric": "invalidValues", "arguments": arguments, "mustBe": 0}]
        return described | {"logicalType": kind} | ({"logicalTypeOptions": options} if options else {})

    quality = [
        {"id": r["name"], "type": "sql", "query": f"select count(*) from trips where not ({r['expect']})", "mustBe": 0}
        for r in contract["rules"]
    ]
    quality.append({"metric": "rowCount", "mustBeGreaterThan": 0})
    schema = {"name": "trips", "properties": [column(declared) for declared in contract["columns"]], "quality": quality}
    server = {"server": "local", "type": "local", "path": str(data), "format": data.suffix[1:]}
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "trips", "version": "1.0.0", "status": "active"}
    return yaml.safe_dump(head | {"servers": [server], "schema": [schema]})


RIVALS = (
    Rival("soda", ("soda-duckdb==4.28.0", "duckdb==2.0.1"), for_soda),
    Rival("pandera", ("pandera[polars]==0.37.1", "polars==2.2.0"), for_pandera),
    Rival("datacontract", ("datacontract-cli[duckdb,parquet,csv]==1.2.8", "duckdb==1.5.6"), for_datacontract),
)
