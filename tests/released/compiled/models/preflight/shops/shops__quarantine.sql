-- Written by `preflight compile` from contracts/shops.odcs.yaml. Do not edit.

with held as (
  select
    checked._batch,
    checked._checked_at,
    nullif(concat_ws(', ',
      case when checked._breaks_type_id then 'type:id' end,
      case when checked._breaks_type_rating then 'type:rating' end,
      case when checked._breaks_type_is_open then 'type:is_open' end,
      case when checked._breaks_type_opens then 'type:opens' end,
      case when checked._breaks_type_opened_at then 'type:opened_at' end,
      case when checked._breaks_type_paid_at then 'type:paid_at' end,
      case when checked._breaks_type_token then 'type:token' end,
      case when checked._breaks_type_logo then 'type:logo' end,
      case when checked._breaks_type_address then 'type:address' end,
      case when checked._breaks_type_tags then 'type:tags' end,
      case when checked._breaks_max_id then 'max:id' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 100 then 'batch:quarantine_limit' end), '') as reasons,
    {{ preflight._record('checked', [{'name': 'id', 'type': 'integer'}, {'name': 'rating', 'type': 'float'}, {'name': 'is_open', 'type': 'boolean'}, {'name': 'opens', 'type': 'time'}, {'name': 'opened_at', 'type': 'timestamp'}, {'name': 'paid_at', 'type': 'timestamptz'}, {'name': 'token', 'type': 'uuid'}, {'name': 'logo', 'type': 'binary'}, {'name': 'address', 'type': 'struct'}, {'name': 'tags', 'type': 'array'}]) }} as record
  from (select * from {{ ref('shops__checked') }}) as checked
  join (select * from {{ ref('shops__audit') }}) as audit on audit._batch = checked._batch
  where audit.verdict = 'block'
  or checked._breaks_type_id
  or checked._breaks_type_rating
  or checked._breaks_type_is_open
  or checked._breaks_type_opens
  or checked._breaks_type_opened_at
  or checked._breaks_type_paid_at
  or checked._breaks_type_token
  or checked._breaks_type_logo
  or checked._breaks_type_address
  or checked._breaks_type_tags
  or checked._breaks_max_id
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {{ dbt.hash("_batch || record") }} as _hash from held) as hashed
)

select
  cast('shops' as varchar) as "dataset",
  cast('1.0.0' as varchar) as "version",
  cast('a-team' as varchar) as "owner",
  cast(null as varchar) as "system",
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
