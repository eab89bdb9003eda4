# Every key of release 0.1.0, in its long form. The other files here have the short forms, `seed` and `model`.
dataset: orders
version: 1.2.0
owner: checkout-team
contact: checkout@shop.example
system: shop-app
description: One row for each order.
meta: {tier: gold}
files: [incoming/orders_*.csv, incoming/late/*]
read: {format: csv, delimiter: ";", encoding: cp1252, decimal: ",", skip_rows: 2, sheet: Orders, null_values: [NA]}
table: landing.shop_orders
write: merge
on_resend: replace
batch_by: placed_at
primary_key: {value: [id, shop], tolerance: 0, action: block, description: Why.}
params: {month: date}
columns:
  - name: id
    type: integer
    required: {value: true, tolerance: "<5%", action: warn, description: Why.}
    unique: {value: true, tolerance: 2, action: warn, description: Why.}
  - name: shop
    type: integer
    references: {value: shops@2.id, tolerance: 1%, action: warn, description: Why.}
  - name: status
    type: text
    may_be_absent: true
    allowed: {value: [paid, pending], tolerance: 1, action: quarantine, description: Why.}
    pattern: {value: "[a-z]+", tolerance: 1, action: warn, description: Why.}
    min_length: {value: 4, tolerance: 1, action: warn, description: Why.}
    max_length: {value: 7, tolerance: 1, action: warn, description: Why.}
  - name: amount
    type: numeric(10,2)
    unit: USD
    description: After tax.
    meta: {pii: false}
    aliases: [{name: total, until: "2027-03-01"}, sum]
    min: {value: 0, exclusive: true, tolerance: 1%, action: warn, description: Why.}
    max: {value: 500, exclusive: false, tolerance: 3, action: block, description: Why.}
    max_shift: {value: 5x, action: warn, description: Why.}
    empty_only_when: {value: status = pending, tolerance: 1, action: warn, description: Why.}
  - {name: gross, type: "numeric(10,2)", deprecated: {replaced_by: amount, remove_after: "2027-02-01"}}
  - {name: placed_at, type: timestamp, format: ["%d/%m/%Y %H:%M", "%Y%m%d"]}
rules:
  - {name: in_month, expect: placed_at >= $month, tolerance: 0.1%, action: warn, description: Why.}
row_count: {min: 1, max: 100000, action: warn, description: Why.}
freshness: {column: placed_at, max_age: 36h, action: warn, description: Why.}
reconcile:
  - {name: takings, value: sum(amount), with: payments, other: sum(paid), by: [shop], within: 0.5%, action: warn, description: Why.}
enforcement:
  missing_columns: warn
  extra_columns: quarantine
  respelled_columns: ignore
  changed_types: warn
  bad_values: block
  broken_rules: quarantine
  unknown_files: evolve
  quarantine_limit: 10
consumers:
  - {name: Revenue board, type: dashboard, owner: finance, contact: cfo@shop.example, url: "https://bi.shop.example", description: Daily., columns: [amount]}
  - audit
change_policy: {notice_days: 30, compatibility: backward, allow: [type_widened], additive: Any time., breaking: 30 days.}
deprecated: {remove_after: "2028-01-01"}
