dataset: customers
version: 2.1.0
files: in/customers_*.jsonl
table: crm.people
write: merge
primary_key: [id]
columns:
  - {name: id, type: integer}
  - {name: name, type: text, min_length: 2}
  - {name: age, type: int16}
  - {name: phone, type: text, deprecated: {replaced_by: mobile}}
  - {name: mobile, type: text, may_be_absent: true}
  - {name: address, type: struct}
enforcement: {bad_values: evolve, extra_columns: evolve}
