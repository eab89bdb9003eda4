"""Drafts from what code already says: Pydantic models and dbt's YAML."""

from typing import Annotated

import duckdb
import pydantic
import yaml

import preflight

SHAPES = '''
import datetime, decimal, enum, uuid
from typing import Annotated, Literal
from pydantic import AliasChoices, AwareDatetime, BaseModel, ConfigDict, Field, field_validator, model_validator

print("loading")

class Size(enum.Enum):
    SMALL = 1
    LARGE = 2

class Address(BaseModel):
    city: str

class OrderLine(BaseModel):
    """One line of an order."""
    model_config = ConfigDict(extra="forbid")
    id: uuid.UUID = Field(alias="lineId", description="Ours.")
    price: decimal.Decimal = Field(max_digits=9, decimal_places=2, gt=0, validation_alias=AliasChoices("price", "cost"))
    count: Annotated[int, Field(le=99, multiple_of=3)] | None
    size: Size = Size.SMALL
    kind: Literal["NO", "on", None]
    sku: str = Field(pattern="^SKU-", max_length=8)
    day: datetime.date = Field(ge=datetime.date(2020, 1, 1))
    at: AwareDatetime
    ship: Address
    bill: Address | None = None
    wait: datetime.timedelta

    @field_validator("sku")
    @classmethod
    def known_sku(cls, value):
        return value

    @model_validator(mode="after")
    def adds_up(self):
        return self
'''
PROPERTIES = """
sources:
  - name: shop
    schema: landing
    config: {meta: {owner: shop-team}, loaded_at_field: at, freshness: {error_after: {count: 12, period: hour}}}
    tables:
      - name: payments
        identifier: pay
        description: "{{ doc('payments') }}"
        columns:
          - {name: ID, description: The payment., tests: [unique, not_null]}
models:
  - name: orders
    description: One row for each order.
    constraints: [{type: primary_key, columns: [id]}, {type: check, name: positive, expression: id > 0}]
    data_tests:
      - dbt_utils.expression_is_true: {arguments: {expression: "no_such_function(id)"}}
      - not_null: {column_name: total}
    columns:
      - {name: id, data_type: integer}
      - name: status
        data_type: varchar(10)
        data_tests:
          - accepted_values: {arguments: {values: [paid, "NO"]}, config: {severity: warn}}
          - not_null: {config: {where: "id > 5"}}
          - our_own_test
      - name: customer_id
        data_type: bigint
        tests:
          - relationships: {to: "ref('customers')", field: id}
          - not_null: {config: {error_if: ">10"}}
      - name: total
        data_type: numeric(10,2)
        data_tests: [{dbt_utils.accepted_range: {min_value: 0.5, inclusive: false}}]
"""


def test_a_pydantic_model(project):
    project.write({"app/line_shapes.py": SHAPES})
    result = project.run("infer app/line_shapes.py:OrderLine")
    draft = yaml.safe_load(result.stdout)
    assert (draft["dataset"], draft["description"]) == ("order_line", "One line of an order.")
    assert (draft["enforcement"], draft["rules"][0]["expect"]) == ({"extra_columns": "quarantine"}, '"count" % 3 = 0')
    assert draft["columns"] == yaml.safe_load(r"""
        - {name: lineId, type: uuid, description: Ours., required: true}
        - {name: price, type: "numeric(9,2)", aliases: [cost], required: true, min: {value: 0, exclusive: true}}
        - {name: count, type: integer, max: 99}
        - {name: size, type: integer, may_be_absent: true, allowed: [1, 2]}
        - {name: kind, type: text, allowed: ["NO", "on"]}
        - {name: sku, type: text, required: true, max_length: 8, pattern: '[\s\S]*(?:^SKU-)[\s\S]*'}
        - {name: day, type: date, required: true, min: "2020-01-01"}
        - {name: at, type: timestamptz, required: true}
        - {name: ship, type: struct, required: true, fields: [{name: city, type: text, required: true}]}
        - {name: bill, type: struct, may_be_absent: true, fields: [{name: city, type: text, required: true}]}
        - {name: wait, type: text, required: true}
    """)
    for lost in ("validator known_sku of sku", "validator adds_up of OrderLine", "of wait"):
        assert lost in result.stdout
    assert "has no Nope" in project.run("infer app/line_shapes.py:Nope").out
    assert "not a fully defined Pydantic" in project.run("infer app/line_shapes.py:Size").out


def test_a_limit_that_follows_a_validator_is_translated():
    class Row(pydantic.BaseModel):
        code: Annotated[str, pydantic.BeforeValidator(str.strip), pydantic.Field(min_length=2)]
        count: Annotated[int | None, pydantic.AfterValidator(abs), pydantic.Field(le=9)]

    generated = preflight.infer(Row)
    code, count = yaml.safe_load(generated.text)["columns"]
    assert (code["min_length"], count["max"]) == (2, 9)
    assert generated.notes == (
        "Not translated: the validator strip of code.",
        "Not translated: the validator abs of count.",
    )


def dbt_project(project):
    docs = "{% docs payments %}\nMoney that came in.\n{% enddocs %}"
    project.write({"dbt_project.yml": "name: shop", "models/schema.yml": PROPERTIES, "models/docs.md": docs})
    project.write({"models/orders.sql": "select 1", "models/bare.sql": "select 1", "seeds/raw_shops.csv": "id\n1\n"})


def test_a_dbt_model_with_its_tests(project):
    dbt_project(project)
    generated = preflight.infer("orders")
    draft = yaml.safe_load(generated.text)
    assert (draft["model"], draft["description"], draft["primary_key"]) == ("orders", "One row for each order.", ["id"])
    assert draft["rules"] == [{"name": "positive", "expect": "id > 0"}]
    assert list(draft["dbt"]["data_tests"][0]) == ["dbt_utils.expression_is_true"]
    assert draft["columns"] == yaml.safe_load("""
        - {name: id, type: int32}
        - name: status
          type: varchar(10)
          allowed: {value: [paid, "NO"], action: warn}
          dbt: {data_tests: [{not_null: {config: {where: id > 5}}}, our_own_test]}
        - {name: customer_id, type: int64, references: "model:customers.id", required: {value: true, tolerance: 10}}
        - {name: total, type: "numeric(10,2)", min: {value: 0.5, exclusive: true}, required: true}
    """)
    for lost in ("not_null of status, since it has a `where`", "our_own_test", "no_such_function", "models/schema.yml"):
        assert lost in " ".join(generated.notes)
    project.write({"contracts/orders.yml": generated.text})
    assert project.run("lint").code == 0
    assert preflight.infer("models/orders.sql") == generated
    project.contract("model: customers\ncolumns: [{name: id, type: integer}]", "buyers")
    assert "references: buyers.id" in preflight.infer("orders").text


def test_a_models_config_and_own_tests_reach_the_compiled_properties(project):
    dbt_project(project)
    entry = """
    name: orders
    access: public
    tags: [a]
    deprecation_date: 2099-01-01
    config: {tags: b, group: finance, contract: {enforced: true}, meta: {tier: 1}}
    columns:
      - {name: id, data_type: int, meta: {pii: "no"}, tests: [mine, {unique: {config: {store_failures: true}}}]}
      - {name: user, data_type: int, quote: true, tests: [mine]}"""
    project.write({"models/schema.yml": yaml.dump({"models": [yaml.safe_load(entry)]})})
    project.run("infer model:orders --output contracts/")
    project.write({"models/schema.yml": ""})
    preflight.compile()
    [model] = yaml.safe_load((project.root / "models/preflight/orders/orders.yml").read_text())["models"]
    config, (first, second) = model["config"], model["columns"]
    assert (config["access"], config["group"], config["meta"]["tier"]) == ("public", "finance", 1)
    assert {"a", "b"} <= set(config["tags"]) and model["deprecation_date"] == "2099-01-01"
    assert first["data_tests"] == ["mine", {"unique": {"config": {"store_failures": True}}}]
    assert (first["config"], first.get("quote"), second["quote"]) == ({"meta": {"pii": "no"}}, None, True)


def test_a_dbt_source_takes_its_types_from_the_table(project):
    dbt_project(project)
    with duckdb.connect("w.duckdb") as db:
        db.execute(
            "create schema landing; create table landing.pay as select 1 as id, timestamp '9000-01-01' as \"at\""
        )
    draft = yaml.safe_load(preflight.infer("shop.payments", database="w.duckdb").text)
    assert (draft["source"], draft["owner"], draft["description"]) == (
        "shop.payments",
        "shop-team",
        "Money that came in.",
    )
    assert draft["freshness"] == {"column": "at", "max_age": "12h"}
    assert draft["columns"] == [
        {"name": "id", "type": "int32", "description": "The payment.", "unique": True, "required": True},
        {"name": "at", "type": "timestamp"},
    ]


def test_a_source_by_its_table_alone_and_with_jinja_in_its_schema(project):
    dbt_project(project)
    project.write({"models/schema.yml": PROPERTIES.replace("landing", """'{{ env_var("RAW") }}'""")})
    duckdb.connect("w.duckdb").close()
    text = preflight.infer("payments", database="w.duckdb").text
    assert "source: shop.payments" in text and "Run `dbt parse`" in text
    result = project.run("infer source:shop --output contracts/ --database w.duckdb")
    assert result.code == 2 and "Run `dbt parse`" in result.out


SOURCES = """
sources:
  - name: a
    config: {loaded_at_field: synced, freshness: {error_after: {count: 1, period: day}}}
    tables:
      - name: account
        columns:
          - {name: id, data_type: text}
          - {name: user_id, tests: [{relationships: {to: "source('a', 'user')", field: id}}]}
          - {name: not_synced}
      - name: user
        columns: [{name: id, tests: [{relationships: {to: "source('a', 'account')", field: user_id}}]}]
      - {name: orders}
      - {name: history}
      - {name: absent}
  - {name: b, tables: [{name: account}, {name: odd}]}
  - {name: main, tables: [{name: beside}]}
"""


def test_whole_sources(project):
    dbt_project(project)
    project.write({"models/schema.yml": SOURCES, "snapshots/s.sql": "{% snapshot history %}{% endsnapshot %}"})
    project.write({"dbt_project.yml": "{name: shop, profile: shop}"})
    project.write({"profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: w.duckdb}}}"})
    with duckdb.connect("w.duckdb") as db:
        db.execute("create schema a; create schema b; create table b.odd as select [1] as tags, 'nan'::double as x")
        for table in ("a.account", "a.user", "a.orders", "a.history", "b.account", "beside"):
            db.execute(f"create table {table} as select 1 as id, 1 as user_id, timestamp '2020-01-01' as synced")
    assert "--output contracts/a/" in project.run("infer source:a").out
    assert "Did you mean main?" in project.run("infer source:mian --output contracts/").out
    command = "infer source:a source:b source:main --owner a-team --output contracts/"
    result = project.run(command)
    drafts = {path.stem: yaml.safe_load(path.read_text()) for path in (project.root / "contracts").iterdir()}
    assert sorted(drafts) == ["a_account", "a_history", "a_orders", "b_account", "main_beside", "odd", "user"]
    assert drafts["a_account"]["columns"] == [
        {"name": "id", "type": "int32"},
        {"name": "user_id", "type": "int32", "references": "user.id"},
        {"name": "synced", "type": "timestamp"},
    ]
    assert drafts["user"]["freshness"] == {"column": "synced", "max_age": "1d", "action": "warn"}
    assert (drafts["odd"]["dbt"], "dbt" in drafts["user"]) == ({"gate": "tests"}, False)
    for said in ("a.absent is left out", "not_synced", "no cycle", "stale now", "the type of tags and values of x"):
        assert said in result.out
    assert project.run("lint --fail-on warn").code == 0
    again = project.run(command)
    assert (again.code, again.stdout) == (0, "") and "a.user has a contract already: user." in again.out


def test_a_seed_and_a_model_that_nothing_describes(project):
    dbt_project(project)
    draft = yaml.safe_load(preflight.infer("raw_shops").text)
    assert (draft["dataset"], draft["seed"], draft["columns"]) == (
        "shops",
        "raw_shops",
        [{"name": "id", "type": "integer"}],
    )
    assert "build it first" in project.run("infer bare").out
    assert "Did you mean orders?" in project.run("infer ordrs").out


class Person(pydantic.BaseModel):
    name: str = pydantic.Field(pattern=r"^[\w-]+\W\d$", serialization_alias="fullName")
    secret: str = pydantic.Field(exclude=True)

    @pydantic.computed_field(alias="nameLength")
    def length(self) -> int:
        return len(self.name)

    @pydantic.field_serializer("name")
    def tidy(self, name):
        return name


def test_what_a_model_writes_passes_its_draft(project):
    draft = preflight.infer(Person)
    project.write({"contracts/person.yml": draft.text})
    report = preflight.check("person", [Person(name="Zoë-李 1", secret="x").model_dump(by_alias=True)])
    assert (report.verdict, report.batches[0].findings) == ("pass", ())
    assert preflight.check("person", [{"fullName": "Zoëé1"}]).verdict == "block"
    for words in ("written as fullName", "it is excluded", "it is computed", "serializer tidy", r"what \d means"):
        assert words in " ".join(draft.notes)


def test_nested_models_become_fields_and_alias_paths_become_paths():
    class Line(pydantic.BaseModel):
        quantity: int = pydantic.Field(ge=1, alias="qty")
        parts: list["Line"] = []

    class Order(pydantic.BaseModel):
        city: str = pydantic.Field(validation_alias=pydantic.AliasPath("addresses", 0, "city"))
        lines: list[Line]

    generated = preflight.infer(Order)
    assert yaml.safe_load(generated.text)["columns"] == yaml.safe_load("""
        - {name: city, path: "addresses[0].city", type: text, required: true}
        - name: lines
          type: array
          required: true
          items:
            type: struct
            required: true
            fields:
              - {name: qty, type: integer, required: true, min: 1}
              - {name: parts, type: array, may_be_absent: true, items: {type: struct, required: true}}
    """)
    assert generated.notes == ("Not translated: the inner types of lines[].parts[].",)
