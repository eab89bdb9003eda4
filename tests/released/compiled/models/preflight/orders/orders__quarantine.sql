-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

with held as (
  select
    checked._batch,
    checked._checked_at,
    nullif(concat_ws(', ',
      case when checked._breaks_type_id then 'type:id' end,
      case when checked._breaks_type_day then 'type:day' end,
      case when checked._breaks_type_shop then 'type:shop' end,
      case when checked._breaks_type_amount then 'type:amount' end,
      case when checked._breaks_alias_conflict_amount then 'alias_conflict:amount' end,
      case when checked._breaks_type_note then 'type:note' end,
      case when checked._breaks_overlap_note then 'overlap:note' end,
      case when checked._breaks_type_remark then 'type:remark' end,
      case when (checked._breaks_references_shop and coalesce(audit.references_shop > 0, false)) then 'references:shop' end,
      case when (checked._breaks_max_amount and coalesce(audit.max_amount > 1, false)) then 'max:amount' end,
      case when checked._breaks_primary_key then 'primary_key' end,
      case when checked._breaks_expect_small then 'expect:small' end,
      case when audit.freshness_day > 0 then 'batch:freshness:day' end,
      case when audit.reconcile_whole > 0 then 'batch:reconcile:whole' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 50 then 'batch:quarantine_limit' end), '') as reasons,
    {{ preflight._record('checked', [{'name': 'id', 'type': 'integer'}, {'name': 'day', 'type': 'date'}, {'name': 'shop', 'type': 'int32'}, {'name': 'amount', 'type': 'numeric(10,2)'}, {'name': 'note', 'type': 'text'}, {'name': 'remark', 'type': 'text'}]) }} as record
  from (select * from {{ ref('orders__checked') }}) as checked
  join (select * from {{ ref('orders__audit') }}) as audit on audit._batch = checked._batch
  where audit.verdict = 'block'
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
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {{ dbt.hash("_batch || record") }} as _hash from held) as hashed
)

select
  cast('orders' as varchar) as "dataset",
  cast('1.0.0' as varchar) as "version",
  cast('a-team' as varchar) as "owner",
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
