"""Runs the cases in the YAML files beside this one, through `preflight check`.

A case has a `contract` for the dataset t, `files`, and the `args` after `check` (by default, t and the files that
are not contracts). It expects `findings`, every one of the first batch's, as `label: action [rows]`; and may expect
`rows` as [accepted, held, good held], and words that the text report `says`. Its `exit` is 1 if one of those findings
quarantines or blocks, and otherwise 0, unless the case gives it.
"""

from pathlib import Path

import duckdb
import pytest
import yaml

CASES = [
    pytest.param(case, id=f"{path.stem}: {name}")
    for path in sorted(Path(__file__).parent.glob("*.yml"))
    for name, case in yaml.safe_load(path.read_text(encoding="utf-8")).items()
]


def write(project, name, content):
    if name.endswith(".parquet"):
        duckdb.sql(content).write_parquet(name)
    elif isinstance(content, list):  # lines, or [count, line] with # for 1 to count
        runs = [run if isinstance(run, list) else [1, run] for run in content]
        project.write(
            {name: "".join(line.replace("#", str(n + 1)) + "\n" for count, line in runs for n in range(count))}
        )
    else:
        project.write({name: content})


@pytest.mark.parametrize("case", CASES)
def test_case(project, case):
    assert case.keys() <= {"contract", "files", "args", "findings", "rows", "exit", "says", "batch"}
    project.contract(case["contract"])
    for name, content in case.get("files", {}).items():
        write(project, name, content)
    data = [name for name in case.get("files", {}) if not name.startswith("contracts/")]
    command = "check " + case.get("args", " ".join(["t", *data]))

    result = project.run(command)
    fails = any(outcome.startswith(("quarantine", "block")) for outcome in case.get("findings", {}).values())
    assert result.code == case.get("exit", int(fails)), result.out
    for words in case.get("says", ()):
        assert words in result.out
    if case.get("exit") == 2 and "findings" not in case:
        return
    batch = project.json(command)["batches"][case.get("batch", 0)]
    found = {
        ":".join(filter(None, (f["check"], f["subject"]))): " ".join(str(p) for p in (f["action"], f["rows"]) if p)
        for f in batch["findings"]
    }
    assert found == case["findings"], result.out
    rows = batch["rows"]
    assert rows["accepted"] + rows["held"] == rows["total"]
    if "rows" in case:
        assert [rows["accepted"], rows["held"], rows["good_held"]] == case["rows"]
