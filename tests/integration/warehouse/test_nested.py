"""Nested values through `load`, `replay` and `erase`."""

import json
from datetime import datetime
from decimal import Decimal

from tests.integration.warehouse.test_erasure import dump

ORDERS = """
files: in/*
enforcement: {quarantine_limit: 100%}
columns:
  - {name: id, path: head.id, type: integer}
  - {name: total, path: head.total, type: "numeric(20,2)"}
  - {name: sent, path: "head.times[0]", type: timestamp, format: epoch_ms}
  - {name: email, path: head.email, type: text, may_be_absent: true}
  - name: lines
    type: array
    items: {type: struct, fields: [{name: price, type: numeric, max: 5}, {name: to, type: text, pattern: "a.*"}]}
"""


def order(number, price="1.10", more=""):
    head = f'{{"id": {number}, "total": 12345678901234567.89, "times": [1517966773840]{more}}}'
    return f'{{"head": {head}, "lines": [{{"price": {price}, "to": "a"}}]}}\n'


def test_a_load_keeps_every_digit_and_a_replay_needs_no_key_that_its_rows_lack(site):
    site.contract(ORDERS)
    lacking = '{"head": {"id": 0}, "lines": [{"price": 6.50}]}\n'
    site.write({"in/a.jsonl": "".join(map(order, range(1, 2501))) + lacking})  # so large that DuckDB reads it
    site.run("load")
    ((total, sent, lines),) = site.sql("select total, sent, cast(lines as text) from raw.t where id = 1")
    assert (total, sent) == (Decimal("12345678901234567.89"), datetime(2018, 2, 7, 1, 26, 13, 840000))
    assert json.loads(lines, parse_float=str) == [{"price": "1.10", "to": "a"}]
    site.contract(ORDERS.replace("max: 5", "max: 9"))
    site.run("quarantine replay")
    assert site.sql("select count(*), min(id) from raw.t") == [(2501, 0)]


def test_a_sensitive_field_is_never_shown_and_a_person_is_found_by_a_path(site):
    site.contract(ORDERS.replace("name: to,", "name: to, sensitive: true,"))
    theirs = order(1, more=', "email": "zq@x"').replace('"to": "a"', '"to": "zq street"')
    site.write({"in/a.jsonl": theirs + order(2, "77.5")})
    said = site.run("load") + site.run("quarantine list t")
    assert "lines[].to" in said and "zq" not in said and "77.5" not in said
    site.run("quarantine erase t --where email=zq@x")
    assert "zq" not in dump(site) and "77.5" in dump(site)


def test_a_table_is_checked_in_place_as_loaded_and_as_json(site):
    site.contract(ORDERS.replace("numeric, max: 5", "numeric, max: {value: 5, action: warn}"))
    site.write({"in/a.jsonl": order(1, "7.5")})
    site.run("load")
    first, second = (json.loads(order(n, "7.5")) for n in (1, 2))
    second["head"] = "none"
    rows = ", ".join(f"('{json.dumps(r['head'])}', '{json.dumps(r['lines'])}')" for r in (first, second))
    site.sql(
        f"create table raw.j as select cast(h as json) as head, cast(l as json) as lines from (values {rows}) v(h, l)"
    )

    def found(table):
        findings = site.batch(f"check t table:raw.{table}")["findings"]
        return {f"{f['check']}:{f['subject']}": [e["value"] for e in f["examples"]] for f in findings}

    assert found("t") == {"max:lines[].price": ["7.5"]}
    bad = {f"type:{name}": ['"none"'] for name in ("id", "total", "sent", "email")}
    assert found("j") == {"max:lines[].price": ["7.5", "7.5"]} | bad
