# Written by `preflight compile` from contracts/customers.yml. Do not edit.

version: 2
seeds:
- name: raw_customers
  config:
    full_refresh: true
    quote_columns: true
    column_types: {customer_id: varchar, email: varchar, country: varchar, joined_on: varchar}
  data_tests:
  - preflight.has_columns:
      name: customers__shape
      arguments:
        columns:
        - {name: customer_id, type: integer}
        - {name: email, type: text}
        - {name: country, type: text}
        - {name: joined_on, type: date}
        enforcement: {changed_types: ignore}
      config: {severity: error}
  - preflight.has_columns:
      name: customers__shape_warnings
      arguments:
        columns:
        - {name: customer_id, type: integer}
        - {name: email, type: text}
        - {name: country, type: text}
        - {name: joined_on, type: date}
        enforcement: {changed_types: ignore}
        action: warn
models:
- name: customers
  description: One row for each customer account.
  config:
    materialized: table
    contract: {enforced: true, alias_types: false}
    meta: {owner: accounts-team, contact: accounts@shop.example, system: shop-app, contract_version: 1.0.0}
  constraints: '{{ ([{''type'': ''primary_key'', ''columns'': [''"customer_id"'']}] if target.type not in [''trino''] else []) | as_native }}'
  columns:
  - {name: customer_id, quote: true, data_type: bigint, constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - {name: email, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}', constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - {name: country, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}varchar{% else %}text{% endif %}', description: ISO 3166 code., constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
  - {name: joined_on, quote: true, data_type: date, constraints: '{{ ([{''type'': ''not_null''}] if target.type not in [''trino''] else []) | as_native }}'}
- name: customers__checked
  description: Every row of customers as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(ref(''raw_customers'')) }}'
    meta:
      preflight_shape:
        columns:
        - {name: customer_id, type: integer}
        - {name: email, type: text}
        - {name: country, type: text}
        - {name: joined_on, type: date}
        enforcement: {changed_types: ignore}
- name: customers__audit
  description: For each batch of customers, its verdict and how many rows break each rule.
  config: {materialized: table}
  data_tests:
  - preflight._audited:
      name: customers__type_customer_id
      arguments: {count: type_customer_id, says: 'type:customer_id (integer)', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__type_email
      arguments: {count: type_email, says: 'type:email (text)', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__type_country
      arguments: {count: type_country, says: 'type:country (text)', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__type_joined_on
      arguments: {count: type_joined_on, says: 'type:joined_on (date)', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__required_email
      arguments: {count: required_email, says: 'required:email', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__unique_email
      arguments: {count: unique_email, says: 'unique:email', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__pattern_email
      arguments: {count: pattern_email, says: 'pattern:email (matches [^@ ]+@[^@ ]+)', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__required_country
      arguments: {count: required_country, says: 'required:country', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__pattern_country
      arguments: {count: pattern_country, says: 'pattern:country (matches [A-Z]{2})', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__required_joined_on
      arguments: {count: required_joined_on, says: 'required:joined_on', ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__primary_key
      arguments: {count: primary_key, says: primary_key, ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: warn}
  - preflight._audited:
      name: customers__quarantine_limit
      arguments: {count: quarantine_limit, says: quarantine_limit (5%), ask: accounts-team <accounts@shop.example>, after: ref('customers__quarantine')}
      config: {severity: error}
  - preflight._audited:
      name: customers__no_rows
      arguments: {count: no_rows, says: there are no rows., after: ref('customers__quarantine')}
      config: {severity: warn}
- name: customers__quarantine
  description: Every row that was ever held from customers, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false}
