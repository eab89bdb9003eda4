"""A contract that uses every key of the format, but for `seed`, `model` and `from_model`, which exclude `table`."""

EVERY_KEY = r"""
dataset: orders
version: 1.2.0
owner: checkout-team
contact: checkout@shop.example
system: shop-app
description: "One row for each order.\nNO: {{ jinja }} #1"
files: [incoming/orders_*.csv, incoming/late/*/]
read: {format: csv, delimiter: ";", encoding: cp1252, decimal: ",", skip_rows: 2, sheet: Orders, null_values: [NA],
  keep_blanks: true, records: data.orders,
  header: false, quote: "'", escape: "^", members: "*.csv", footer: {starts_with: TOTAL, totals: [ratio], count: line}}
table: landing.shop_orders
write: merge
on_resend: replace
keep: 30d
merge: {order_by: [placed_at, line], delete_when: status = 'null'}
delivery: {ready: _SUCCESS, due: "0 6 * * 1-5", timezone: Europe/Berlin, lag: 36h, except: ["2026-12-25", 2027-01]}
source: shop.orders
where: status <> 'NO'
batch_by: {column: placed_at, grain: day}
dbt:
  gate: tests
  lookback: 2
  adapters: [duckdb, postgres]
  config: {tags: [nightly], enabled: true, meta: {tier: 1, code: "1", none: null, rate: 0.5}}
  internal_config: {schema: "{{ var('audit') }}"}
  data_tests: [{mine: {arguments: {n: 3}}}]
primary_key: {value: [line, order_id], action: block}
columns:
  - {name: order_id, type: int64, required: true, unique: {tolerance: 2, action: warn}}
  - {name: line, type: int16, min: {value: 0, exclusive: true}, allowed: [1, 2, 3]}
  - {name: customer id, type: int32, required: {tolerance: "<5%"}, references: customers.customer_id}
  - {name: shop, type: integer, unique: true, references: {value: shops@2.id, tolerance: 1%}}
  - {name: status, type: text, allowed: {value: ["NO", "010", "1e3", "null", "it's"], action: quarantine}}
  - name: amount
    type: numeric(10,2)
    unit: USD
    description: Order total after tax.
    min: {value: 0.10, tolerance: 1%, description: Some are gifts.}
    max: 500
    max_shift: 5x
    empty_only_when: status = pending
    aliases: [{name: total, until: "2999-03-01"}, sum]
    meta: {pii: "false", tags: [a, b]}
  - {name: gross, type: numeric, deprecated: {replaced_by: amount, remove_after: "2027-02-01"}}
  - {name: placed_at, type: timestamp, format: "%d/%m/%YT%H:%M", min: "2020-01-01 00:00:00"}
  - {name: paid_at, type: timestamptz, format: ["%d.%m.%Y", "%Y%m%d"]}
  - {name: day, type: date, max: "2030-01-01", deprecated: true}
  - {name: at, type: time, truncate: true, max: "18:00"}
  - {name: coupon, type: varchar(6), pattern: "[A-Z]{6}|none", min_length: 4, may_be_absent: true}
  - {name: code, type: text, pattern: {value: '^\d+$', tolerance: 3}, max_length: 9}
  - {name: weight, type: float32, max: 1.0e+3}
  - {name: ratio, type: float, dbt: {config: {tags: [pii]}, data_tests: [not_null]}}
  - {name: exact, type: float64}
  - {name: is_gift, type: boolean, allowed: [true]}
  - {name: token, type: uuid, sensitive: true}
  - {name: photo, type: binary}
  - {name: extras, type: json}
  - {name: items, type: array, items: {type: struct, fields: [{name: "a.b", type: int16, required: true, max: 9}]}}
  - name: address
    type: struct
    nested: warn
    fields:
      - {name: city, type: text, allowed: [York], may_be_absent: true, sensitive: true, description: Where.}
      - {name: visits, type: array, items: {type: date, format: "%d/%m/%Y", min: {value: "2020-01-01", tolerance: 1}}}
  - {name: sent_at, path: "mail.times[0]", aliases: [mail.time], type: timestamp, format: epoch_ms}
params: {month: date}
rules:
  - {name: placed_in_month, expect: placed_at >= $month, tolerance: 0.1%, action: warn, description: Late.}
row_count: {min: 1, max: 100000, max_change: 40%, action: warn}
freshness: {column: placed_at, max_age: 36h, action: warn}
metrics:
  - {name: average_order, value: avg(amount), min: 10, max: 90.5, max_change: 2.5%, action: warn}
reconcile:
  - {name: matches_provider, value: sum(amount), with: payments, other: sum(captured), by: [day], within: 0.5%}
enforcement: {extra_columns: block, bad_values: discard_value, quarantine_limit: 10}
consumers:
  - {name: revenue_dashboard, type: dashboard, owner: finance, columns: [amount, status]}
  - audit
change_policy: {notice_days: 30, compatibility: backward, allow: [type_widened], additive: Any time.}
deprecated: {remove_after: "2028-01-01"}
meta: {tier: gold}
"""
