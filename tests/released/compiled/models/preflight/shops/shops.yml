# Written by `preflight compile` from contracts/shops.odcs.yaml. Do not edit.

version: 2
models:
- name: shops
  config:
    materialized: table
    contract: {enforced: true, alias_types: false}
    meta: {owner: a-team, contract_version: 1.0.0}
  columns:
  - {name: id, quote: true, data_type: bigint}
  - {name: rating, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}double{% else %}double precision{% endif %}'}
  - {name: is_open, quote: true, data_type: boolean}
  - {name: opens, quote: true, data_type: '{% if target.type in [''trino''] %}time(6){% else %}time{% endif %}'}
  - {name: opened_at, quote: true, data_type: '{% if target.type in [''trino''] %}timestamp(6){% else %}timestamp{% endif %}'}
  - {name: paid_at, quote: true, data_type: '{% if target.type in [''trino''] %}timestamp(6) with time zone{% else %}timestamptz{% endif %}'}
  - {name: token, quote: true, data_type: uuid}
  - {name: logo, quote: true, data_type: '{% if target.type in [''duckdb''] %}blob{% elif target.type in [''trino''] %}varbinary{% else %}bytea{% endif %}'}
  - {name: address, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}json{% else %}jsonb{% endif %}'}
  - {name: tags, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}json{% else %}jsonb{% endif %}'}
- name: shops__checked
  description: Every row of shops as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(source(''mine'', ''shops'')) }}'
    meta:
      preflight_shape:
        columns:
        - {name: id, type: integer}
        - name: rating
          type: float
          takes: [integer, numeric, float]
        - {name: is_open, type: boolean}
        - {name: opens, type: time}
        - {name: opened_at, type: timestamp}
        - {name: paid_at, type: timestamptz}
        - {name: token, type: uuid}
        - {name: logo, type: binary}
        - {name: address, type: struct}
        - {name: tags, type: array}
        enforcement: {changed_types: warn}
  data_tests:
  - preflight.has_columns:
      name: shops__shape
      arguments:
        columns:
        - {name: id, type: integer}
        - name: rating
          type: float
          takes: [integer, numeric, float]
        - {name: is_open, type: boolean}
        - {name: opens, type: time}
        - {name: opened_at, type: timestamp}
        - {name: paid_at, type: timestamptz}
        - {name: token, type: uuid}
        - {name: logo, type: binary}
        - {name: address, type: struct}
        - {name: tags, type: array}
        enforcement: {changed_types: warn}
        relation: source('mine', 'shops')
      config: {severity: error}
  - preflight.has_columns:
      name: shops__shape_warnings
      arguments:
        columns:
        - {name: id, type: integer}
        - name: rating
          type: float
          takes: [integer, numeric, float]
        - {name: is_open, type: boolean}
        - {name: opens, type: time}
        - {name: opened_at, type: timestamp}
        - {name: paid_at, type: timestamptz}
        - {name: token, type: uuid}
        - {name: logo, type: binary}
        - {name: address, type: struct}
        - {name: tags, type: array}
        enforcement: {changed_types: warn}
        relation: source('mine', 'shops')
        action: warn
- name: shops__audit
  description: For each batch of shops, its verdict and how many rows break each rule.
  config: {materialized: table}
  data_tests:
  - preflight._audited:
      name: shops__type_id
      arguments: {count: type_id, says: 'type:id (integer)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_rating
      arguments: {count: type_rating, says: 'type:rating (float)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_is_open
      arguments: {count: type_is_open, says: 'type:is_open (boolean)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_opens
      arguments: {count: type_opens, says: 'type:opens (time)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_opened_at
      arguments: {count: type_opened_at, says: 'type:opened_at (timestamp)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_paid_at
      arguments: {count: type_paid_at, says: 'type:paid_at (timestamptz)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_token
      arguments: {count: type_token, says: 'type:token (uuid)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_logo
      arguments: {count: type_logo, says: 'type:logo (binary)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_address
      arguments: {count: type_address, says: 'type:address (struct)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__type_tags
      arguments: {count: type_tags, says: 'type:tags (array)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__max_id
      arguments: {count: max_id, says: 'max:id (1)', ask: a-team, after: ref('shops__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: shops__quarantine_limit
      arguments: {count: quarantine_limit, says: quarantine_limit (100%), ask: a-team, after: ref('shops__quarantine')}
      config: {severity: error}
  - preflight._audited:
      name: shops__no_rows
      arguments: {count: no_rows, says: there are no rows., after: ref('shops__quarantine')}
      config: {severity: warn}
- name: shops__quarantine
  description: Every row that was ever held from shops, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false}
