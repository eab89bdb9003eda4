a missing column skips its rules and no others:
  contract: &amounts |
    contact: team@shop.example
    columns: [{name: id, type: integer, min: 1}, {name: amount, type: numeric, required: true}]
    rules: [{name: both, expect: amount > id}]
    consumers: [{name: board}]
  files: &renamed {a.csv: "id,total_amount,currency\n0,2.50,USD\n"}
  findings:
    missing:amount: block
    quarantine_limit: block 1
    min:id: quarantine 1
    extra:total_amount: warn
    extra:currency: warn
    required:amount: skipped
    expect:both: skipped
  says: ["`aliases: [total_amount]` at contracts/t.yml:5", "Ask a-team <team@shop.example>. Affects board."]

under warn a missing column is empty:
  contract: *amounts
  files: {a.csv: "id\n1\n"}
  args: t a.csv --enforce warn
  findings: {"missing:amount": warn, "required:amount": warn 1}

position and type pick the rename where names say nothing:
  contract: "columns: [{name: id, type: integer}, {name: amount, type: numeric}]"
  files: {a.csv: "id,betrag\n1,2.50\n"}
  findings: {"missing:amount": block, "extra:betrag": warn}
  says: ["The batch has betrag"]

a field of another type is no rename:
  contract: "columns: [{name: id, type: integer}, {name: amount, type: numeric}]"
  files: {a.csv: "id,currency\n1,USD\n"}
  findings: {"missing:amount": block, "extra:currency": warn}
  says: ["amount is missing.\n"]

the exact name wins over a respelling:
  contract: "columns: [{name: order_id, type: integer}, {name: Unit Price, type: integer}]"
  files: {a.csv: "order-id,order_id,unit_price\nx,1,2\n"}
  findings: {"extra:order-id": warn, "respelled:Unit Price": warn}

two respellings of one column are ambiguous:
  contract: "columns: [{name: order_id, type: integer}]"
  files: {a.csv: "order-id,order.id\n1,2\n"}
  findings: {"ambiguous:order_id": block}

an alias is read row by row, through its last day:
  contract: &aliased "columns: [{name: n, type: integer, required: true, aliases: [{name: m, until: 2027-03-01}]}]\nenforcement: {quarantine_limit: 100%}"
  files: {a.csv: "n,m\n1,\n,2\n3,3.0\n4,5\n6,x\n"}
  args: t a.csv --now 2027-03-01T23:59:00
  findings: {"alias_conflict:n": quarantine 2, "alias:n": warn}

an alias with no values is no warning:
  contract: *aliased
  files: {a.csv: "n,m\n1,\n"}
  args: t a.csv --now 2027-01-01
  findings: {}

an expired alias is named with its date:
  contract: *aliased
  files: {a.csv: "m\n1\n"}
  args: t a.csv --now 2027-03-02
  findings: {"missing:n": block, "extra:m": warn, "required:n": skipped}
  says: [ended on 2027-03-01]

quarantine takes only the rows that fill a new column:
  contract: "columns: [{name: n, type: integer}]\nenforcement: {extra_columns: discard_row, quarantine_limit: 100%}"
  files: {a.csv: "n,new,blank\n1,x,\n2,,\n"}
  findings: {"extra:new": quarantine 1, "extra:blank": warn}
  rows: [1, 1, 1]

declared types are checked first:
  contract: &typed |
    columns:
      - {name: wider, type: int64}
      - {name: family, type: integer}
      - {name: nulls, type: date}
      - {name: floats, type: integer, max: 5}
    enforcement: {quarantine_limit: 100%}
  files: &typed_file {a.parquet: "select 1::int wider, 1::tinyint as family, null::int nulls, x::double floats from (values (1), (2.5), (9)) t(x)"}
  findings: {"type_changed:wider": warn, "type_changed:nulls": warn, "type_changed:floats": block, "type:floats": quarantine 1, "max:floats": quarantine 1}

changed types convert value by value when asked:
  contract: *typed
  files: *typed_file
  args: t a.parquet --enforce changed_types=warn
  findings: {"type_changed:wider": warn, "type_changed:nulls": warn, "type_changed:floats": warn, "type:floats": quarantine 1, "max:floats": quarantine 1}
  rows: [1, 2, 0]

typed values are not rounded or cut either:
  contract: |
    columns: [{name: f, type: float, min: 0}, {name: ns, type: timestamp}, {name: d, type: numeric}, {name: day, type: date}]
    enforcement: warn
  files:
    a.parquet: >
      select f::double f, ns::timestamp_ns ns, d::decimal(20,12) d, day::date as day from (values
      ('1', '2026-01-01 00:00:00.000001', '1.5', '2026-01-01'),
      ('nan', '2026-01-01 00:00:00.000000001', '1.000000000001', 'infinity')) t(f, ns, d, day)
  findings: {"type:f": warn 1, "type:ns": warn 1, "type:d": warn 1, "type:day": warn 1}

names of our own working columns are ordinary names:
  contract: "primary_key: [_row]\ncolumns: [{name: _row, type: integer}, {name: c0, type: text}, {name: v0, type: integer, min: 5}, {name: rowid, type: integer}]\nenforcement: warn"
  files: {a.csv: "v0,c0,_row,rowid\n1,x,7,1\n5,y,7,1\n"}
  findings: {primary_key: warn 2, "min:v0": warn 1}

a pattern that matches nothing blocks:
  contract: "files: in/*.csv\ncolumns: [{name: n, type: integer}]"
  args: ""
  findings: {no_files: block}
  exit: 1

a file that no contract claims is named:
  contract: "files: in/a*.csv\ncolumns: [{name: n, type: integer}]\nenforcement: {unknown_files: block}"
  files: {in/a.csv: "n\n1\n", in/b.csv: "n\n1\n", in/README.md: hello}
  args: ""
  findings: {}
  says: [in/b.csv has no contract]
  exit: 1

a broken contract stops no other dataset:
  contract: "files: a.csv\ncolumns: [{name: n, type: integer}]"
  files: {a.csv: "n\n1\n", contracts/u.yml: "dataset: u\nversion: one\n"}
  args: ""
  findings: {}
  says: [PASSED, "contracts/u.yml:2"]
  exit: 2

a broken higher major is not passed over for a lower one:
  contract: "columns: [{name: n, type: integer}]"
  files: {a.csv: "n\n1\n", contracts/t2.yml: "dataset: t\nversion: 2.0.0\n"}
  says: [contracts/t2.yml]
  exit: 2

a file that is not there is a usage error:
  contract: "columns: [{name: n, type: integer}]"
  args: t nowhere.csv
  says: [nowhere.csv is not there]
  exit: 2

a JSON key that is respelled part way is still one column:
  contract: &keyed "columns: [{name: order_id, type: integer, required: true}]"
  files: {a.jsonl: [[3, '{"order_id": #}'], [2, '{"OrderID": #}']]}
  findings: {"respelled:order_id": warn}
  rows: [5, 0, 0]

two spellings in one record are two keys:
  contract: *keyed
  files: {a.jsonl: [[3, '{"order_id": #, "OrderID": "x"}']]}
  findings: {"extra:OrderID": warn}

that a value is text is no evidence of a rename:
  contract: "columns: [{name: id, type: integer}, {name: email, type: text}]"
  files: {a.csv: "id,detail\n1,b-17\n"}
  findings: {"missing:email": block, "extra:detail": warn}
  says: ["email is missing.\n"]

nor is it that a key is a number:
  contract: "columns: [{name: id, type: integer}, {name: quantity, type: integer}]"
  files: {a.csv: "id,batch_id\n1,17\n"}
  findings: {"missing:quantity": block, "extra:batch_id": warn}
  says: ["quantity is missing.\n"]

a pattern that fits and an abbreviation are:
  contract: "columns: [{name: email, type: text, pattern: '.+@.+'}, {name: category, type: text}]"
  files: {a.csv: "contact,ctgy\na@b.example,x\n"}
  findings:
    {"missing:email": block, "missing:category": block, "extra:contact": warn, "extra:ctgy": warn, "pattern:email": skipped}
  says: [The batch has contact, The batch has ctgy]
