# Written by `preflight compile` from contracts/payments.yml. Do not edit.

version: 2
seeds:
- name: raw_payments
  config:
    full_refresh: true
    quote_columns: true
    column_types: {payment_id: varchar, order_id: varchar, method: varchar, captured: varchar}
  data_tests:
  - preflight.has_columns:
      name: payments__shape
      arguments:
        columns:
        - {name: payment_id, type: text}
        - {name: order_id, type: integer}
        - {name: method, type: text}
        - {name: captured, type: 'numeric(10,2)'}
        enforcement: {changed_types: ignore}
      config: {severity: error}
  - preflight.has_columns:
      name: payments__shape_warnings
      arguments:
        columns:
        - {name: payment_id, type: text}
        - {name: order_id, type: integer}
        - {name: method, type: text}
        - {name: captured, type: 'numeric(10,2)'}
        enforcement: {changed_types: ignore}
        action: warn
models:
- name: payments
  description: One row for each payment that the provider captured.
  config:
    materialized: table
    contract: {enforced: true, alias_types: false}
    meta: {owner: payments-team, contact: payments@shop.example, system: payment-provider, contract_version: 1.0.0}
  constraints: '{{ ([{''type'': ''primary_key'', ''columns'': [''"payment_id"'']}] if target.type not in [''trino''] else []) | as_native }}'
  columns:
  - {name: payment_id, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}', constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - {name: order_id, quote: true, data_type: bigint, constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - {name: method, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}', constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - name: captured
    quote: true
    data_type: '{% if target.type in [''duckdb'', ''trino''] %}decimal{% else %}numeric{% endif %}(10,2)'
    description: 'What the customer was charged. Unit: USD.'
    constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'
    config:
      meta: {unit: USD}
- name: payments__checked
  description: Every row of payments as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(ref(''raw_payments'')) }}'
    meta:
      preflight_shape:
        columns:
        - {name: payment_id, type: text}
        - {name: order_id, type: integer}
        - {name: method, type: text}
        - {name: captured, type: 'numeric(10,2)'}
        enforcement: {changed_types: ignore}
- name: payments__audit
  description: For each batch of payments, its verdict and how many rows break each rule.
  config: {materialized: table}
  data_tests:
  - preflight._audited:
      name: payments__type_payment_id
      arguments: {count: type_payment_id, says: 'type:payment_id (text)', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__type_order_id
      arguments: {count: type_order_id, says: 'type:order_id (integer)', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__type_method
      arguments: {count: type_method, says: 'type:method (text)', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__type_captured
      arguments: {count: type_captured, says: 'type:captured (numeric(10,2))', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__required_order_id
      arguments: {count: required_order_id, says: 'required:order_id', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__references_order_id
      arguments: {count: references_order_id, says: 'references:order_id (found in orders.order_id)', ask: payments-team <payments@shop.example>, skipped: orders has no rows to compare with., after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__required_method
      arguments: {count: required_method, says: 'required:method', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__allowed_method
      arguments: {count: allowed_method, says: 'allowed:method (one of card, wallet, transfer)', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__required_captured
      arguments: {count: required_captured, says: 'required:captured', ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__primary_key
      arguments: {count: primary_key, says: primary_key, ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: payments__quarantine_limit
      arguments: {count: quarantine_limit, says: quarantine_limit (5%), ask: payments-team <payments@shop.example>, after: ref('payments__quarantine')}
      config: {severity: error}
  - preflight._audited:
      name: payments__no_rows
      arguments: {count: no_rows, says: there are no rows., after: ref('payments__quarantine')}
      config: {severity: warn}
- name: payments__quarantine
  description: Every row that was ever held from payments, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false}
