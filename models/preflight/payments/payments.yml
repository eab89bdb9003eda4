# Written by `preflight compile` from contracts/payments.yml. Do not edit.
version: 2
seeds:
- name: raw_payments
  config: {full_refresh: true, quote_columns: true, column_types: {payment_id: varchar, order_id: varchar, method: varchar, captured: varchar}}
  data_tests:
  - preflight.has_columns: {name: payments__shape, arguments: {columns: &payments_columns [{name: payment_id, type: text}, {name: order_id, type: integer}, {name: method, type: text}, {name: captured, type: 'numeric(10,2)'}], enforcement: {changed_types: ignore}}, config: {severity: error, tags: [preflight]}}
  - preflight.has_columns: {name: payments__shape_warnings, arguments: {columns: *payments_columns, enforcement: {changed_types: ignore}, action: warn}, config: {tags: [preflight]}}
models:
- name: payments
  description: One row for each payment that the provider captured.
  config:
    materialized: table
    tags: [preflight]
    contract: {enforced: true, alias_types: false}
    meta: {owner: payments-team, contact: payments@shop.example, system: payment-provider, contract_version: 1.0.0}
  constraints:
  - type: primary_key
    columns: ['"payment_id"']
  columns:
  - {name: payment_id, quote: true, data_type: varchar, constraints: [{type: not_null}]}
  - {name: order_id, quote: true, data_type: bigint, constraints: [{type: not_null}]}
  - {name: method, quote: true, data_type: varchar, constraints: [{type: not_null}]}
  - {name: captured, quote: true, data_type: 'decimal(10,2)', description: 'What the customer was charged. Unit: USD.', constraints: [{type: not_null}], config: {meta: {unit: USD}}}
- name: payments__checked
  description: Every row of payments as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(ref(''raw_payments'')) }}'
    meta:
      preflight_shape: {columns: *payments_columns, enforcement: {changed_types: ignore}}
      preflight_feed: {dataset: payments, version: 1.0.0, owner: payments-team, system: payment-provider, ask: payments-team <payments@shop.example>, is_over_limit: audit.quarantine_limit * 100 > audit.rows_total * 5}
      preflight_rules:
      - {name: type_payment_id, label: 'type:payment_id', action: quarantine}
      - {name: type_order_id, label: 'type:order_id', action: quarantine}
      - {name: type_method, label: 'type:method', action: quarantine}
      - {name: type_captured, label: 'type:captured', action: quarantine}
      - {name: required_order_id, label: 'required:order_id', action: quarantine}
      - {name: references_order_id, label: 'references:order_id', action: quarantine, has_column: true}
      - {name: required_method, label: 'required:method', action: quarantine}
      - {name: allowed_method, label: 'allowed:method', action: quarantine}
      - {name: required_captured, label: 'required:captured', action: quarantine}
      - {name: primary_key, label: primary_key, action: quarantine}
    tags: [preflight, preflight_internal]
- name: payments__audit
  description: For each batch of payments, its verdict and how many rows break each rule.
  config: {materialized: table, tags: [preflight, preflight_internal]}
  data_tests:
  - preflight._audited: {name: payments__type_payment_id, arguments: {count: type_payment_id, says: 'type:payment_id (text)', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__type_order_id, arguments: {count: type_order_id, says: 'type:order_id (integer)', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__type_method, arguments: {count: type_method, says: 'type:method (text)', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__type_captured, arguments: {count: type_captured, says: 'type:captured (numeric(10,2))', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__required_order_id, arguments: {count: required_order_id, says: 'required:order_id', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__references_order_id, arguments: {count: references_order_id, says: 'references:order_id (found in orders.order_id)', skipped: orders has no rows to compare with., after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__required_method, arguments: {count: required_method, says: 'required:method', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__allowed_method, arguments: {count: allowed_method, says: 'allowed:method (one of card, wallet, transfer)', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__required_captured, arguments: {count: required_captured, says: 'required:captured', after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__primary_key, arguments: {count: primary_key, says: primary_key, after: ref('payments__held')}, config: {severity: warn}}
  - preflight._audited: {name: payments__quarantine_limit, arguments: {count: quarantine_limit, says: quarantine_limit (5%), after: ref('payments__held')}, config: {severity: error}}
  - preflight._audited: {name: payments__no_rows, arguments: {count: no_rows, says: there are no rows., after: ref('payments__held')}, config: {severity: warn}}
- name: payments__history
  description: Each new or changed verdict on a batch of payments.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: payments__quarantine
  description: Every row that was ever held from payments, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: payments__held
  description: The rows that are held from payments now.
  config: {materialized: view, tags: [preflight, preflight_internal]}
