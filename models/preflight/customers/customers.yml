# Written by `preflight compile` from contracts/customers.yml. Do not edit.
version: 2
seeds:
- name: raw_customers
  config: {full_refresh: true, quote_columns: true, column_types: {customer_id: varchar, email: varchar, country: varchar, joined_on: varchar}}
  data_tests:
  - preflight.has_columns: {name: customers__shape, arguments: {columns: &customers_columns [{name: customer_id, type: integer}, {name: email, type: text}, {name: country, type: text}, {name: joined_on, type: date}], enforcement: {changed_types: ignore}}, config: {severity: error, tags: [preflight]}}
  - preflight.has_columns: {name: customers__shape_warnings, arguments: {columns: *customers_columns, enforcement: {changed_types: ignore}, action: warn}, config: {tags: [preflight]}}
models:
- name: customers
  description: One row for each customer account.
  config:
    materialized: table
    tags: [preflight]
    contract: {enforced: true, alias_types: false}
    meta: {owner: accounts-team, contact: accounts@shop.example, system: shop-app, contract_version: 1.0.0}
  constraints:
  - type: primary_key
    columns: ['"customer_id"']
  columns:
  - {name: customer_id, quote: true, data_type: bigint, constraints: [{type: not_null}]}
  - {name: email, quote: true, data_type: varchar, constraints: [{type: not_null}]}
  - {name: country, quote: true, data_type: varchar, description: ISO 3166 code., constraints: [{type: not_null}]}
  - {name: joined_on, quote: true, data_type: date, constraints: [{type: not_null}]}
- name: customers__checked
  description: Every row of customers as it came, converted and marked with the rules that it breaks.
  config:
    materialized: table
    pre_hook: '{{ preflight._require_shape(ref(''raw_customers'')) }}'
    meta:
      preflight_shape: {columns: *customers_columns, enforcement: {changed_types: ignore}}
      preflight_feed: {dataset: customers, version: 1.0.0, owner: accounts-team, system: shop-app, ask: accounts-team <accounts@shop.example>, is_over_limit: audit.quarantine_limit * 100 > audit.rows_total * 5}
      preflight_rules:
      - {name: type_customer_id, label: 'type:customer_id', action: quarantine}
      - {name: type_email, label: 'type:email', action: quarantine}
      - {name: type_country, label: 'type:country', action: quarantine}
      - {name: type_joined_on, label: 'type:joined_on', action: quarantine}
      - {name: required_email, label: 'required:email', action: quarantine}
      - {name: unique_email, label: 'unique:email', action: quarantine}
      - {name: pattern_email, label: 'pattern:email', action: quarantine}
      - {name: required_country, label: 'required:country', action: quarantine}
      - {name: pattern_country, label: 'pattern:country', action: quarantine}
      - {name: required_joined_on, label: 'required:joined_on', action: quarantine}
      - {name: primary_key, label: primary_key, action: quarantine}
    tags: [preflight, preflight_internal]
- name: customers__audit
  description: For each batch of customers, its verdict and how many rows break each rule.
  config: {materialized: table, tags: [preflight, preflight_internal]}
  data_tests:
  - preflight._audited: {name: customers__type_customer_id, arguments: {count: type_customer_id, says: 'type:customer_id (integer)', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__type_email, arguments: {count: type_email, says: 'type:email (text)', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__type_country, arguments: {count: type_country, says: 'type:country (text)', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__type_joined_on, arguments: {count: type_joined_on, says: 'type:joined_on (date)', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__required_email, arguments: {count: required_email, says: 'required:email', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__unique_email, arguments: {count: unique_email, says: 'unique:email', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__pattern_email, arguments: {count: pattern_email, says: 'pattern:email (matches [^@ ]+@[^@ ]+)', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__required_country, arguments: {count: required_country, says: 'required:country', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__pattern_country, arguments: {count: pattern_country, says: 'pattern:country (matches [A-Z]{2})', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__required_joined_on, arguments: {count: required_joined_on, says: 'required:joined_on', after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__primary_key, arguments: {count: primary_key, says: primary_key, after: ref('customers__held')}, config: {severity: warn}}
  - preflight._audited: {name: customers__quarantine_limit, arguments: {count: quarantine_limit, says: quarantine_limit (5%), after: ref('customers__held')}, config: {severity: error}}
  - preflight._audited: {name: customers__no_rows, arguments: {count: no_rows, says: there are no rows., after: ref('customers__held')}, config: {severity: warn}}
- name: customers__history
  description: Each new or changed verdict on a batch of customers.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: customers__quarantine
  description: Every row that was ever held from customers, with the reasons.
  config: {materialized: incremental, incremental_strategy: append, full_refresh: false, tags: [preflight, preflight_internal]}
- name: customers__held
  description: The rows that are held from customers now.
  config: {materialized: view, tags: [preflight, preflight_internal]}
