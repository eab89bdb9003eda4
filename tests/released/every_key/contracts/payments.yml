dataset: payments
version: 1.0.0
seed: raw_payments
files: incoming/payments.csv
primary_key: id
columns:
  - {name: id, type: integer}
  - {name: shop, type: integer, required: true, references: shops.id}
  - {name: paid, type: numeric, min: 0, max: 500, max_shift: 5x, empty_only_when: id < 0, aliases: captured}
  - {name: code, type: varchar(3), unique: true, allowed: [USD], pattern: "[A-Z]+", min_length: 3}
  - {name: bank, type: text, max_length: 9, deprecated: true}
  - {name: day, type: date, format: "%d.%m.%Y"}
rules: {name: positive, expect: id > 0}
reconcile: {name: whole, value: count(*), with: orders}
enforcement: block
consumers: audit
deprecated: true
