# Written by `preflight compile` from contracts/orders.yml. Do not edit.
version: 2
seeds:
- name: raw_orders
  config: {full_refresh: true, quote_columns: true, column_types: {order_id: varchar, customer_id: varchar, status: varchar, amount: varchar, placed_at: varchar, coupon: varchar}}
  data_tests:
  - preflight.has_columns: {name: orders__shape, arguments: {columns: &orders_columns [{name: order_id, type: integer}, {name: customer_id, type: integer}, {name: status, type: text}, {name: amount, type: 'numeric(10,2)'}, {name: placed_at, type: timestamp}, {name: coupon, type: text, may_be_absent: true}], enforcement: {changed_types: ignore}}, config: {severity: error, tags: [preflight]}}
  - preflight.has_columns: {name: orders__shape_warnings, arguments: {columns: *orders_columns, enforcement: {changed_types: ignore}, action: warn}, config: {tags: [preflight]}}
models:
- name: orders
  description: One row for each order, sent once a day.
  config:
    materialized: table
    tags: [preflight]
    contract: {enforced: true, alias_types: false}
    meta: {owner: checkout-team, contact: checkout@shop.example, system: shop-app, contract_version: 1.0.0}
  constraints:
  - type: primary_key
    columns: ['"order_id"']
  columns:
  - {name: order_id, quote: true, data_type: bigint, constraints: [{type: not_null}]}
  - {name: customer_id, quote: true, data_type: bigint, constraints: [{type: not_null}]}
  - {name: status, quote: true, data_type: varchar, constraints: [{type: not_null}]}
  - {name: amount, quote: true, data_type: 'decimal(10,2)', description: 'Order total after tax. Unit: USD.', constraints: [{type: not_null}], config: {meta: {unit: USD}}}
  - {name: placed_at, quote: true, data_type: timestamp, description: In UTC., constraints: [{type: not_null}]}
  - {name: coupon, quote: true, data_type: varchar}
- name: orders__checked
  description: Every row of orders as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(ref(''raw_orders'')) }}'
    meta:
      preflight_shape: {columns: *orders_columns, enforcement: {changed_types: ignore}}
      preflight_feed: {dataset: orders, version: 1.0.0, owner: checkout-team, system: shop-app, ask: checkout-team <checkout@shop.example>, is_over_limit: audit.quarantine_limit * 100 > audit.rows_total * 5}
      preflight_rules:
      - {name: type_order_id, label: 'type:order_id', action: quarantine}
      - {name: type_customer_id, label: 'type:customer_id', action: quarantine}
      - {name: type_status, label: 'type:status', action: quarantine}
      - {name: type_amount, label: 'type:amount', action: quarantine}
      - {name: type_placed_at, label: 'type:placed_at', action: quarantine}
      - {name: type_coupon, label: 'type:coupon', action: quarantine}
      - {name: required_customer_id, label: 'required:customer_id', action: quarantine}
      - {name: references_customer_id, label: 'references:customer_id', action: quarantine, has_column: true}
      - {name: required_status, label: 'required:status', action: quarantine}
      - {name: allowed_status, label: 'allowed:status', action: quarantine}
      - {name: required_amount, label: 'required:amount', action: quarantine}
      - {name: min_amount, label: 'min:amount', action: quarantine}
      - {name: max_amount, label: 'max:amount', action: quarantine}
      - {name: required_placed_at, label: 'required:placed_at', action: quarantine}
      - {name: pattern_coupon, label: 'pattern:coupon', action: quarantine}
      - {name: primary_key, label: primary_key, action: quarantine}
      - {name: row_count, label: row_count, kind: batch, action: block}
    tags: [preflight, preflight_internal]
- name: orders__audit
  description: For each batch of orders, its verdict and how many rows break each rule.
  config: {materialized: table, tags: [preflight, preflight_internal]}
  data_tests:
  - preflight._audited: {name: orders__type_order_id, arguments: {count: type_order_id, says: 'type:order_id (integer)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__type_customer_id, arguments: {count: type_customer_id, says: 'type:customer_id (integer)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__type_status, arguments: {count: type_status, says: 'type:status (text)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__type_amount, arguments: {count: type_amount, says: 'type:amount (numeric(10,2))', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__type_placed_at, arguments: {count: type_placed_at, says: 'type:placed_at (timestamp)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__type_coupon, arguments: {count: type_coupon, says: 'type:coupon (text)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__required_customer_id, arguments: {count: required_customer_id, says: 'required:customer_id', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__references_customer_id, arguments: {count: references_customer_id, says: 'references:customer_id (found in customers.customer_id)', skipped: customers has no rows to compare with., after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__required_status, arguments: {count: required_status, says: 'required:status', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__allowed_status, arguments: {count: allowed_status, says: 'allowed:status (one of paid, pending, refunded)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__required_amount, arguments: {count: required_amount, says: 'required:amount', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__min_amount, arguments: {count: min_amount, says: 'min:amount (at least 1 USD)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__max_amount, arguments: {count: max_amount, says: 'max:amount (at most 500 USD)', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__required_placed_at, arguments: {count: required_placed_at, says: 'required:placed_at', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__pattern_coupon, arguments: {count: pattern_coupon, says: 'pattern:coupon (matches [A-Z0-9]{6})', after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__primary_key, arguments: {count: primary_key, says: primary_key, after: ref('orders__held')}, config: {severity: warn}}
  - preflight._audited: {name: orders__row_count, arguments: {count: row_count, says: 'row_count (rows in a batch: at least 1)', after: ref('orders__held')}, config: {severity: error, error_if: '> 0 and max(skipped) = 0'}}
  - preflight._audited: {name: orders__quarantine_limit, arguments: {count: quarantine_limit, says: quarantine_limit (5%), after: ref('orders__held')}, config: {severity: error}}
  - preflight._audited: {name: orders__no_rows, arguments: {count: no_rows, says: there are no rows., after: ref('orders__held')}, config: {severity: warn}}
- name: orders__history
  description: Each new or changed verdict on a batch of orders.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: orders__quarantine
  description: Every row that was ever held from orders, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: orders__held
  description: The rows that are held from orders now.
  config: {materialized: view, tags: [preflight, preflight_internal]}
