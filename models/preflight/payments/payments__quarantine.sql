-- Written by `preflight compile` from contracts/payments.yml. Do not edit.

with held as (
  select
    checked._batch,
    checked._checked_at,
    nullif(concat_ws(', ',
      case when checked._breaks_type_payment_id then 'type:payment_id' end,
      case when checked._breaks_type_order_id then 'type:order_id' end,
      case when checked._breaks_type_method then 'type:method' end,
      case when checked._breaks_type_captured then 'type:captured' end,
      case when checked._breaks_required_order_id then 'required:order_id' end,
      case when (checked._breaks_references_order_id and coalesce(audit.references_order_id > 0, false)) then 'references:order_id' end,
      case when checked._breaks_required_method then 'required:method' end,
      case when checked._breaks_allowed_method then 'allowed:method' end,
      case when checked._breaks_required_captured then 'required:captured' end,
      case when checked._breaks_primary_key then 'primary_key' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'batch:quarantine_limit' end), '') as reasons,
    {{ preflight._record('checked', [{'name': 'payment_id', 'type': 'text'}, {'name': 'order_id', 'type': 'integer'}, {'name': 'method', 'type': 'text'}, {'name': 'captured', 'type': 'numeric(10,2)'}]) }} as record
  from (select * from {{ ref('payments__checked') }}) as checked
  join (select * from {{ ref('payments__audit') }}) as audit on audit._batch = checked._batch
  where audit.verdict = 'block'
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
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {{ dbt.hash("_batch || record") }} as _hash from held) as hashed
)

select
  cast('payments' as varchar) as "dataset",
  cast('1.0.0' as varchar) as "version",
  cast('payments-team' as varchar) as "owner",
  cast('payment-provider' as varchar) as "system",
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
