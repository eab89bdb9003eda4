a path is a column with every rule:
  contract: |
    primary_key: [id]
    enforcement: {quarantine_limit: 100%}
    columns:
      - {name: id, path: user.id, type: integer}
      - {name: x, path: "at[0]", type: float, max: 10, required: true}
      - {name: odd, path: 'user."a.b"', type: text, allowed: [u]}
  files:
    t.jsonl: |
      {"user": {"id": 1, "a.b": "u", "more": 1}, "at": [1.5, 2]}
      {"user": {"id": 1, "a.b": "v"}, "at": [11]}
      {"user": {"id": 3}, "at": []}
      {"user": {"id": 4}, "at": [3]}
  findings: {"primary_key": quarantine 2, "max:x": quarantine 1, "required:x": quarantine 1, "allowed:odd": quarantine 1}
  rows: [1, 3, 0]

a path that runs into a scalar is a bad value, and one that runs into null is empty:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns: [{name: t, path: a.b.c, type: text}, {name: j, path: a.b.c, type: json}, {name: i, path: "a.l[1]", type: text}]
  files:
    t.jsonl: |
      {"a": {"b": {"c": "x"}, "l": [1]}}
      {"a": {"b": "x", "l": {"1": 1}}}
      {"a": {"b": [{"c": 1}], "l": null}}
      {"a": {"b": null}}
      {"a": null}
      {"a": {"b": {"c": {}}}}
  findings: {"type:t": quarantine 3, "type:j": quarantine 2, "type:i": quarantine 1}
  says: ['cannot look inside "x"']

a path is missing where objects lack its next key, and the hint is a key there:
  contract: |
    columns:
      - {name: login, path: issue.user.login, type: text, required: true}
      - {name: unknown, path: issue.milestone.id, type: integer}
      - {name: optional, path: issue.draft, type: boolean, may_be_absent: true}
      - {name: repo, path: repo.name, type: text}
  files: {t.jsonl: '{"issue": {"users": {"login": "a"}, "milestone": null}, "repository": {"name": "r"}}'}
  findings: {"missing:login": block, "missing:repo": block, "required:login": skipped, "extra:repository": warn}
  says: [issue.users.login, repository.name]

a key that only a late row has is not missing:
  contract: "columns: [{name: b, path: a.b, type: integer}]"
  files: {t.jsonl: [[2100, '{"a": {"n": #}}'], '{"a": {"b": 1}}']}
  findings: {}

the aliases of a path are paths:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns: [{name: state, path: issue.state, aliases: [issue.status, state], type: text, required: true}]
  files:
    t.jsonl: |
      {"issue": {"status": "open"}}
      {"state": "open"}
      {"issue": {"state": "open", "status": "shut"}}
  findings: {"alias:state": warn, "alias_conflict:state": quarantine 1}

a name with a dot is only a name:
  contract: "columns: [{name: a.b, type: integer}]"
  files: {t.jsonl: '{"a": {"b": 1}}'}
  findings: {"missing:a.b": block, "extra:a": warn}

the top of a path may be respelled:
  contract: "columns: [{name: b, path: a.b, type: integer}]"
  files: {t.jsonl: '{"A": {"b": 1}}'}
  findings: {"respelled:b": warn}

a path reads JSON in a cell:
  contract: "enforcement: {quarantine_limit: 100%}\ncolumns: [{name: id, type: integer}, {name: n, path: j.n, type: integer, min: 1}]"
  files: {t.csv: "id,j\n1,\"{\"\"n\"\": 0}\"\n2,\n3,{oops\n4,\" {\"\"n\"\": 1}\"\n"}
  findings: {"min:n": quarantine 1, "type:n": quarantine 1}

a path reads a typed struct, and a typed number can be a Unix time:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns:
      - {name: amount, path: "s.l[1].amount", type: "numeric(20,2)", max: 12345678901234567.88}
      - {name: day, path: s.day, type: date}
      - {name: at, type: timestamp, format: epoch_ms, min: 2018-01-01}
  files:
    t.parquet: |
      select {l: [null, {amount: 12345678901234567.89}], day: date '2026-01-02'} as s, 1517966773840 as "at"
      union all select null, 5
  findings: {"max:amount": quarantine 1, "min:at": quarantine 1}

a Unix time is exact, and within the years 1 to 9999:
  contract: "enforcement: {quarantine_limit: 100%}\ncolumns: [{name: t, type: timestamp, format: epoch_s, allowed: [2001-09-09T01:46:40.5, 1969-12-31T23:59:59]}]"
  files: {t.csv: "t\n1000000000.5\n-1\n2001-09-09T01:46:40.5\n1000000000500\n1000000000.5000001\n1000000000\n"}
  findings: {"type:t": quarantine 2, "allowed:t": quarantine 1}

a row breaks a rule if any element does:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns:
      - name: lines
        type: array
        items:
          type: struct
          fields:
            - {name: sku, type: "varchar(3)", required: true, pattern: "[a-z]+"}
            - {name: price, type: "numeric(20,2)", max: {value: 12345678901234567.88, action: warn}}
            - {name: tags, type: array, items: {type: text, required: true, allowed: [a, "1.10"]}}
  files:
    t.jsonl: |
      {"lines": [{"sku": "a", "price": 12345678901234567.89, "tags": ["a", 1.10]}, null]}
      {"lines": [{"sku": "a"}, {"sku": " "}, {"price": 1.005}]}
      {"lines": [{"sku": "ABCD", "tags": ["a", "b", null]}]}
      {"lines": [5, {"sku": "a", "tags": "[\"b\"]"}]}
      {"lines": []}
      {"lines": null}
  findings:
    "max:lines[].price": warn 1
    "required:lines[].sku": quarantine 1
    "type:lines[].price": quarantine 1
    "pattern:lines[].sku": quarantine 1
    "max_length:lines[].sku": quarantine 1
    "allowed:lines[].tags[]": quarantine 1
    "required:lines[].tags[]": quarantine 1
    "type:lines[]": quarantine 1
    "type:lines[].tags": quarantine 1
  rows: [3, 3, 0]
  says: ["1.005", ABCD]

a renamed field is missing and extra:
  contract: &address |
    columns:
      - name: address
        type: struct
        fields: [{name: city, type: text, required: true}, {name: zip, type: text, may_be_absent: true}]
  files: {t.jsonl: '{"address": {"town": "York"}}'}
  findings: {"missing:address.city": block, "extra:address.town": warn, "required:address.city": skipped}
  says: ["address.town, which looks like its new name"]

no field is missing or required where there is no object:
  contract: *address
  files: {t.jsonl: '{"address": null}'}
  findings: {}

a new field holds the rows that have a value in it:
  contract: *address
  args: t t.jsonl --enforce extra_columns=quarantine --enforce quarantine_limit=100%
  files: {t.jsonl: ['{"address": {"city": "a", "x": null, "y": null}}', '{"address": {"city": "a", "x": 0}}']}
  findings: {"extra:address.x": quarantine 1, "extra:address.y": warn}

a field that only a late row has is extra:
  contract: *address
  files: {t.jsonl: [[2100, '{"address": {"city": "a"}}'], '{"address": {"city": "a", "late": 1}}']}
  findings: {"extra:address.late": warn}

a bad field follows bad_values, and is kept:
  contract: "enforcement: {bad_values: warn}\ncolumns: [{name: s, type: struct, fields: [{name: n, type: integer}]}]"
  files: {t.jsonl: '{"s": {"n": "x"}}'}
  findings: {"type:s.n": warn 1}
  rows: [1, 0, 0]

a condition reads a declared field as its type:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns:
      - name: s
        type: struct
        fields: [{name: a, type: numeric}, {name: b, type: numeric}, {name: day, type: date, format: "%d/%m/%Y"}]
    rules: [{name: sum, expect: "s.a + s['b'] = 0.3"}, {name: day, expect: "s.day > date '2026-01-31'"}]
  files: {t.jsonl: ['{"s": {"a": 0.1, "b": 0.2, "day": "01/02/2026"}}', '{"s": {"a": 0.1, "b": 0.3, "day": "02/01/2026"}}']}
  findings: {"expect:sum": quarantine 1, "expect:day": quarantine 1}

a condition on a field that no record has is skipped, unless a row breaks it:
  contract: |
    enforcement: {quarantine_limit: 100%}
    columns: [{name: s, type: struct}]
    rules: [{name: a, expect: s.id > 0}, {name: b, expect: s.id is not null}, {name: c, expect: "s['n'] > 0"}]
  files: {t.jsonl: '{"s": {"n": null}}'}
  findings: {"expect:a": skipped, "expect:b": quarantine 1}
  says: [no record has s.id]

records are read from each document:
  contract: &records "read: {records: data.items}\ncolumns: [{name: n, path: a.n, type: integer}]"
  files: {t.json: ['{"x": [1], "data": {"items": [{"a": {"n": 1}}, {"a": {"n": 2}}], "y": 2}}', '{"data": {"items": [{"a": null}]}}']}
  findings: {}
  rows: [3, 0, 0]

a document without its records is unreadable:
  contract: *records
  files: {t.json: '{"data": {"rows": []}}'}
  findings: {unreadable: block}
  says: ["data has no items. It has rows"]

a document that is cut after its records is unreadable:
  contract: *records
  files: {t.json: '{"data": {"items": [{"a": {"n": 1}}]}, "more": '}
  findings: {unreadable: block}

no records is an empty batch:
  contract: *records
  files: {t.json: '{"data": {"items": []}}'}
  findings: {empty: warn}

each part of a batch has its own nested types:
  contract: "files: in/\ncolumns: [{name: n, path: s.n, type: integer, max: {value: 1, action: warn}}]"
  args: t in
  files: {in/a.jsonl: '{"s": {"n": 2}}', in/b.parquet: "select {n: 3} as s", in/c.parquet: "select {n: 1, m: 2} as s"}
  findings: {"max:n": warn 2}

ODCS's nested properties only warn:
  contract: "columns: [{name: n, type: integer}]"
  args: o o.jsonl
  files:
    contracts/o.odcs.yaml: |
      {apiVersion: v3.1.0, kind: DataContract, id: o, version: 1.0.0, status: active, team: {name: a}, schema: [{name: o, properties: [
        {name: s, logicalType: object, properties: &held [{name: n, logicalType: integer, required: true}, {name: m, logicalType: string}]},
        {name: opted, logicalType: object, properties: *held, customProperties: [{property: preflight, value: {nested: enforce}}]}]}]}
    o.jsonl: ['{"s": {"n": "x"}, "opted": {"n": 1}}', '{"s": {}, "opted": null}']
  findings: {"type:s.n": warn 1, "required:s.n": warn 1, "missing:s.m": warn, "missing:opted.m": block}
