dataset: orders
version: 1.0.0
owner: a-team
system: shop-app
table: raw.orders
write: merge
batch_by: day
read: {null_values: [NA]}
params: {most: integer}
primary_key: [id]
columns:
  - {name: id, type: integer}
  - {name: day, type: date, format: "%d.%m.%Y"}
  - {name: shop, type: int32, references: shops.id}
  - name: amount
    type: numeric(10,2)
    max: {value: 500, tolerance: 1}
    max_shift: {value: 5x, action: warn}
    aliases: [total, {name: gross, until: 2026-01-01}]
  - {name: note, type: text, deprecated: {replaced_by: remark}}
  - {name: remark, type: text, may_be_absent: true}
rules: [{name: small, expect: id <= $most}]
freshness: {column: day, max_age: 2d}
reconcile: [{name: whole, value: sum(shop), with: shops, other: sum(id), within: 1000}]
enforcement: {changed_types: warn, quarantine_limit: 50%}
