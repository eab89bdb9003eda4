-- Written by `preflight compile` from contracts/payments.yml. Do not edit.

{{ config(pre_hook="{{ preflight._require_accepted(ref('payments__audit'), ref('payments__checked')) }}") }}

-- depends_on: {{ ref('payments__quarantine') }}
select
  cast(checked."payment_id" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "payment_id",
  cast(checked."order_id" as bigint) as "order_id",
  cast(checked."method" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "method",
  cast(checked."captured" as {% if target.type in ['duckdb', 'trino'] %}decimal{% else %}numeric{% endif %}(10,2)) as "captured"
from (select * from {{ ref('payments__checked') }}) as checked
join (select * from {{ ref('payments__audit') }}) as audit on audit._batch = checked._batch
where not (
  audit.verdict = 'block'
  or checked._breaks_type_payment_id
  or checked._breaks_type_order_id
  or checked._breaks_type_method
  or checked._breaks_type_captured
  or checked._breaks_required_order_id
  or (checked._breaks_references_order_id and coalesce(audit.references_order_id > 0, false))
  or checked._breaks_required_method
  or checked._breaks_allowed_method
  or checked._breaks_required_captured
  or checked._breaks_primary_key
)
