-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

{{ config(pre_hook="{{ preflight._require_accepted(ref('orders__audit'), ref('orders__checked')) }}") }}

-- depends_on: {{ ref('orders__quarantine') }}
select
  cast(checked."order_id" as bigint) as "order_id",
  cast(checked."customer_id" as bigint) as "customer_id",
  cast(checked."status" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "status",
  cast(checked."amount" as {% if target.type in ['duckdb', 'trino'] %}decimal{% else %}numeric{% endif %}(10,2)) as "amount",
  cast(checked."placed_at" as {% if target.type in ['trino'] %}timestamp(6){% else %}timestamp{% endif %}) as "placed_at",
  cast(checked."coupon" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "coupon"
from (select * from {{ ref('orders__checked') }}) as checked
join (select * from {{ ref('orders__audit') }}) as audit on audit._batch = checked._batch
where not (
  audit.verdict = 'block'
  or checked._breaks_type_order_id
  or checked._breaks_type_customer_id
  or checked._breaks_type_status
  or checked._breaks_type_amount
  or checked._breaks_type_placed_at
  or checked._breaks_type_coupon
  or checked._breaks_required_customer_id
  or (checked._breaks_references_customer_id and coalesce(audit.references_customer_id > 0, false))
  or checked._breaks_required_status
  or checked._breaks_allowed_status
  or checked._breaks_required_amount
  or checked._breaks_min_amount
  or checked._breaks_max_amount
  or checked._breaks_required_placed_at
  or checked._breaks_pattern_coupon
  or checked._breaks_primary_key
)
