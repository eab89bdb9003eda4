-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

with held as (
  select
    checked._batch,
    checked._checked_at,
    nullif(concat_ws(', ',
      case when checked._breaks_type_order_id then 'type:order_id' end,
      case when checked._breaks_type_customer_id then 'type:customer_id' end,
      case when checked._breaks_type_status then 'type:status' end,
      case when checked._breaks_type_amount then 'type:amount' end,
      case when checked._breaks_type_placed_at then 'type:placed_at' end,
      case when checked._breaks_type_coupon then 'type:coupon' end,
      case when checked._breaks_required_customer_id then 'required:customer_id' end,
      case when (checked._breaks_references_customer_id and coalesce(audit.references_customer_id > 0, false)) then 'references:customer_id' end,
      case when checked._breaks_required_status then 'required:status' end,
      case when checked._breaks_allowed_status then 'allowed:status' end,
      case when checked._breaks_required_amount then 'required:amount' end,
      case when checked._breaks_min_amount then 'min:amount' end,
      case when checked._breaks_max_amount then 'max:amount' end,
      case when checked._breaks_required_placed_at then 'required:placed_at' end,
      case when checked._breaks_pattern_coupon then 'pattern:coupon' end,
      case when checked._breaks_primary_key then 'primary_key' end,
      case when audit.row_count > 0 then 'batch:row_count' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'batch:quarantine_limit' end), '') as reasons,
    {{ preflight._record('checked', [{'name': 'order_id', 'type': 'integer'}, {'name': 'customer_id', 'type': 'integer'}, {'name': 'status', 'type': 'text'}, {'name': 'amount', 'type': 'numeric(10,2)'}, {'name': 'placed_at', 'type': 'timestamp'}, {'name': 'coupon', 'type': 'text'}]) }} as record
  from (select * from {{ ref('orders__checked') }}) as checked
  join (select * from {{ ref('orders__audit') }}) as audit on audit._batch = checked._batch
  where audit.verdict = 'block'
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
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {{ dbt.hash("_batch || record") }} as _hash from held) as hashed
)

select
  cast('orders' as varchar) as "dataset",
  cast('1.0.0' as varchar) as "version",
  cast('checkout-team' as varchar) as "owner",
  cast('shop-app' as varchar) as "system",
  nullif(_batch, '') as batch,
  reasons,
  {% if target.type in ['duckdb'] %}cast(record as json){% elif target.type in ['trino'] %}record{% else %}cast(record as jsonb){% endif %} as record,
  _checked_at as held_at,
  _hash,
  _copy
from numbered
{% if is_incremental() %}
where not exists (
  select 1 from {{ this }} as kept where kept._hash = numbered._hash and kept._copy = numbered._copy
)
{% endif %}
