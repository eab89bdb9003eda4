-- Written by `preflight compile` from contracts/customers.yml. Do not edit.

{{ config(pre_hook="{{ preflight._require_accepted(ref('customers__audit'), ref('customers__checked')) }}") }}

-- depends_on: {{ ref('customers__quarantine') }}
select
  cast(checked."customer_id" as bigint) as "customer_id",
  cast(checked."email" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "email",
  cast(checked."country" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "country",
  cast(checked."joined_on" as date) as "joined_on"
from (select * from {{ ref('customers__checked') }}) as checked
join (select * from {{ ref('customers__audit') }}) as audit on audit._batch = checked._batch
where not (
  audit.verdict = 'block'
  or checked._breaks_type_customer_id
  or checked._breaks_type_email
  or checked._breaks_type_country
  or checked._breaks_type_joined_on
  or checked._breaks_required_email
  or checked._breaks_unique_email
  or checked._breaks_pattern_email
  or checked._breaks_required_country
  or checked._breaks_pattern_country
  or checked._breaks_required_joined_on
  or checked._breaks_primary_key
)
