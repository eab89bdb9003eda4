import duckdb
import pytest

import preflight

CONTRACT = """\
# The shop's orders.
dataset: t
version: 1.2.3  # raised with care
owner: a-team
columns:
  - {name: id, type: int32}  # the shop's own number
  - name: amount
    type: integer  # whole euros
    min: 0
  # who placed it
  - {name: placed, type: date}
"""
ODCS = """\
apiVersion: v3.1.0
kind: DataContract
id: shop
version: 1.0.0
schema:
  - name: other
    properties:
      - {name: id, logicalType: integer}
  - name: t  # ours
    properties:
      - name: id
        logicalType: integer
        logicalTypeOptions:
          format: i32
      - name: amount
        logicalType: number
      - name: gone
        logicalType: date
"""


def updated(project, batch, contract=CONTRACT, options=""):
    project.write({"contracts/t.yml": contract, "a.csv": batch})
    result = project.run(f"infer a.csv --update t {options}")
    return result, (project.root / "contracts/t.yml").read_text()


@pytest.mark.parametrize(
    ("batch", "version", "old", "new"),
    [
        (
            "id,amount,placed,unit\n1,2,2026-01-01,kg\n",
            "1.3.0",
            "type: date}\n",
            "type: date}\n  - {name: unit, type: text, may_be_absent: true}"
            "  # drop may_be_absent once every batch has it\n",
        ),
        ("id,total_amount,placed\n1,2,2026-01-01\n", "1.3.0", "min: 0\n", "min: 0\n    aliases: [total_amount]\n"),
        ("id,amount,placed\n1,2,22.01.2026\n", "1.3.0", "type: date}", "type: date, format: ['%d.%m.%Y']}"),
        ("id,amount,placed\n1,2.50,2026-01-01\n", "2.0.0", "type: integer", "type: numeric"),
        ("id,amount,placed\n3000000000,2,2026-01-01\n", "2.0.0", "type: int32", "type: integer"),
        ("id,amount,placed\nA-1,2,2026-01-01\n", "2.0.0", "type: int32", "type: text"),
        ("id,amount,placed\n1,2,2026-01-01 10:00\n", "2.0.0", "type: date", "type: timestamp"),
        ("id,placed\n1,2026-01-01\n", "2.0.0", "  - name: amount\n    type: integer  # whole euros\n    min: 0\n", ""),
    ],
)
def test_the_change_is_applied_in_place_and_passes_the_gate(project, batch, version, old, new):
    result, text = updated(project, batch)
    assert text == CONTRACT.replace("1.2.3", version).replace(old, new), result.out
    assert f"+version: {version}" in result.stdout
    assert project.run("check t a.csv").code == 0
    project.write({"old.yml": CONTRACT})
    assert project.run("diff old.yml contracts/t.yml").code == 0
    assert "already describes" in project.run("infer a.csv --update t").out


def test_a_few_bad_values_are_no_new_type(project):
    result, text = updated(project, "id,amount,placed\n" + "1,2,2026-01-01\n" * 3 + "oops,-5,\n")
    assert (result.code, text) == (0, CONTRACT)
    assert "id stays int32" in result.out


def test_a_typed_batch_changes_only_types_that_would_block(project):
    project.write({"contracts/t.yml": CONTRACT})
    duckdb.sql("select 1::smallint as id, 2.5::double as amount, null as placed").write_parquet("a.parquet")
    preflight.infer("a.parquet", update="t")
    assert [str(column.type) for column in preflight.read_contract("t").columns] == ["int32", "float", "date"]


def test_a_shape_that_the_rules_cannot_follow_changes_nothing(project):
    contract = CONTRACT + "primary_key: [id]\n"
    result, text = updated(project, "amount,placed\n2,2026-01-01\n", contract)
    assert (result.code, text) == (2, contract)
    assert "primary_key names id" in result.out
    assert [path.name for path in (project.root / "contracts").iterdir()] == ["t.yml"]


def test_an_odcs_contract_is_updated_too(project):
    result, text = updated(project, "id,total_amount,flag\n1.5,2,true\n", ODCS)
    assert result.code == 0, result.out
    contract = preflight.read_contract("t")
    assert [(c.name, str(c.type), len(c.aliases)) for c in contract.columns] == [
        ("id", "float", 0),
        ("amount", "float", 1),
        ("flag", "boolean", 0),
    ]
    assert text.startswith(ODCS[: ODCS.index("      - name: id")].replace("1.0.0", "2.0.0"))
    assert project.run("check t a.csv").code == 0


def test_longer_text_widens_a_varchar(project):
    _, text = updated(project, "id,amount,placed\nabc,2,\n", CONTRACT.replace("int32", "varchar(2)"))
    assert text == CONTRACT.replace("int32", "text").replace("1.2.3", "2.0.0")


def test_it_says_whom_the_change_affects_and_that_the_gate_wants_notice(project):
    terms = "change_policy: {notice_days: 30}\nconsumers: [{name: board, columns: [amount]}]\n"
    result, _ = updated(project, "id,placed\n1,2026-01-01\n", CONTRACT + terms)
    assert "Affects board." in result.stdout
    assert "will refuse this: amount is removed without 30 days' notice" in result.stdout


@pytest.mark.parametrize(("rows", "is_hinted"), [("1,2,,\n2,,,3\n", True), ("1,2,,3\n2,2,,3\n", False)])
def test_a_new_column_that_fills_the_gaps_of_a_like_one_may_be_its_new_name(project, rows, is_hinted):
    result, _ = updated(project, "id,amount,placed,amount_value\n" + rows)
    assert ("amount_value is added, but may be a new name of amount" in result.out) == is_hinted
