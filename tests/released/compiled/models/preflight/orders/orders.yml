# Written by `preflight compile` from contracts/orders.yml. Do not edit.

version: 2
sources:
- name: raw
  schema: raw
  quoting: {schema: true, identifier: true}
  tables:
  - name: orders
    config:
      meta: {owner: a-team, system: shop-app, contract_version: 1.0.0}
      loaded_at_field: cast("day" as timestamp)
      freshness:
        error_after: {count: 2880, period: minute}
    data_tests:
    - preflight.has_columns:
        name: orders__shape
        arguments:
          columns:
          - {name: id, type: integer}
          - {name: day, type: date}
          - {name: shop, type: int32}
          - name: amount
            type: numeric(10,2)
            aliases:
            - total
            - {name: gross, until: '2026-01-01'}
          - {name: note, type: text}
          - {name: remark, type: text, may_be_absent: true}
          enforcement: {changed_types: warn}
        config: {severity: error}
    - preflight.has_columns:
        name: orders__shape_warnings
        arguments:
          columns:
          - {name: id, type: integer}
          - {name: day, type: date}
          - {name: shop, type: int32}
          - name: amount
            type: numeric(10,2)
            aliases:
            - total
            - {name: gross, until: '2026-01-01'}
          - {name: note, type: text}
          - {name: remark, type: text, may_be_absent: true}
          enforcement: {changed_types: warn}
          action: warn
models:
- name: orders
  config:
    materialized: table
    contract: {enforced: true, alias_types: false}
    meta: {owner: a-team, system: shop-app, contract_version: 1.0.0}
  columns:
  - {name: id, quote: true, data_type: bigint, constraints: '{{ ([{''type'': ''not_null''}] if target.type != ''trino'' else []) | as_native }}'}
  - {name: day, quote: true, data_type: date}
  - {name: shop, quote: true, data_type: integer}
  - {name: amount, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}decimal(10,2){% else %}numeric(10,2){% endif %}'}
  - {name: note, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}', description: 'Deprecated: use remark.'}
  - {name: remark, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}'}
- name: orders__checked
  description: Every row of orders as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(source(''raw'', ''orders'')) }}'
    meta:
      preflight_shape:
        columns:
        - {name: id, type: integer}
        - {name: day, type: date}
        - {name: shop, type: int32}
        - name: amount
          type: numeric(10,2)
          aliases:
          - total
          - {name: gross, until: '2026-01-01'}
        - {name: note, type: text}
        - {name: remark, type: text, may_be_absent: true}
        enforcement: {changed_types: warn}
- name: orders__audit
  description: For each batch of orders, its verdict and how many rows break each rule.
  config: {materialized: table}
  data_tests:
  - preflight._audited:
      name: orders__type_id
      arguments: {count: type_id, says: 'type:id (integer)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__type_day
      arguments: {count: type_day, says: 'type:day (date)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__type_shop
      arguments: {count: type_shop, says: 'type:shop (int32)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__type_amount
      arguments: {count: type_amount, says: 'type:amount (numeric(10,2))', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__alias_conflict_amount
      arguments: {count: alias_conflict_amount, says: 'alias_conflict:amount', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__type_note
      arguments: {count: type_note, says: 'type:note (text)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__overlap_note
      arguments: {count: overlap_note, says: 'overlap:note', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__type_remark
      arguments: {count: type_remark, says: 'type:remark (text)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__references_shop
      arguments: {count: references_shop, says: 'references:shop (shops)', ask: a-team, skipped: shops has no rows to compare with., after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__max_amount
      arguments: {count: max_amount, says: 'max:amount (500; tolerance 1)', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__max_shift_amount
      arguments: {count: max_shift_amount, says: 'max_shift:amount (5x)', ask: a-team, skipped: 'this batch, or every good one before it, has too few values that are not zero.', after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__primary_key
      arguments: {count: primary_key, says: primary_key, ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__expect_small
      arguments: {count: expect_small, says: 'expect:small', ask: a-team, after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: orders__freshness_day
      arguments: {count: freshness_day, says: 'freshness:day (2d)', ask: a-team, skipped: the column has no values., after: ref('orders__quarantine')}
      config: {severity: error, error_if: '> 0 and max(skipped) = 0'}
  - preflight._audited:
      name: orders__reconcile_whole
      arguments: {count: reconcile_whole, says: 'reconcile:whole (with shops, within 1000)', ask: a-team, skipped: shops has no rows to compare with., after: ref('orders__quarantine')}
      config: {severity: error, error_if: '> 0 and max(skipped) = 0'}
  - preflight._audited:
      name: orders__quarantine_limit
      arguments: {count: quarantine_limit, says: quarantine_limit (50%), ask: a-team, after: ref('orders__quarantine')}
      config: {severity: error}
  - preflight._audited:
      name: orders__no_rows
      arguments: {count: no_rows, says: there are no rows., after: ref('orders__quarantine')}
      config: {severity: warn}
  - preflight._earlier_batches:
      name: orders__earlier_batches
      arguments: {after: ref('orders__quarantine')}
      config: {severity: warn}
- name: orders__quarantine
  description: Every row that was ever held from orders, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false}
