-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

{{ config(pre_hook="{{ preflight._require_accepted(ref('orders__audit'), ref('orders__checked')) }}") }}

-- depends_on: {{ ref('orders__quarantine') }}
select
  cast(checked."id" as bigint) as "id",
  cast(checked."day" as date) as "day",
  cast(checked."shop" as integer) as "shop",
  cast(checked."amount" as {% if target.type in ['duckdb', 'trino'] %}decimal(10,2){% else %}numeric(10,2){% endif %}) as "amount",
  cast(checked."note" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "note",
  cast(checked."remark" as {% if target.type in ['duckdb', 'trino'] %}varchar{% else %}text{% endif %}) as "remark"
from (select * from {{ ref('orders__checked') }}) as checked
join (select * from {{ ref('orders__audit') }}) as audit on audit._batch = checked._batch
where not (
  audit.verdict = 'block'
  or checked._breaks_type_id
  or checked._breaks_type_day
  or checked._breaks_type_shop
  or checked._breaks_type_amount
  or checked._breaks_alias_conflict_amount
  or checked._breaks_type_note
  or checked._breaks_overlap_note
  or checked._breaks_type_remark
  or (checked._breaks_references_shop and coalesce(audit.references_shop > 0, false))
  or (checked._breaks_max_amount and coalesce(audit.max_amount > 1, false))
  or checked._breaks_primary_key
  or checked._breaks_expect_small
)
