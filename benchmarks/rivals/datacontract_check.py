"""datacontract-cli, through the library call that its `test` command makes. Its rules name the data file."""

import json
import sys

from datacontract.data_contract import DataContract

CHECKS = {
    "field_required": "required",
    "field_unique": "unique",
    "field_minimum": "min",
    "field_maximum": "max",
    "field_regex": "pattern",
    "field_invalid_values": "allowed",
}

counts = {}
for check in DataContract(data_contract_file=sys.argv[2]).test().checks:
    value = (check.diagnostics or {}).get("value")
    if check.type in CHECKS:
        counts[f"{CHECKS[check.type]}:{check.field}"] = value
    elif check.qualityId:
        counts[f"expect:{check.qualityId}"] = value
    elif check.type == "row_count":
        counts["rows"] = value
print(json.dumps(counts))
