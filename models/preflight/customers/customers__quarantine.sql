-- Written by `preflight compile` from contracts/customers.yml. Do not edit.

with held as (
  select
    checked._batch,
    checked._checked_at,
    nullif(concat_ws(', ',
      case when checked._breaks_type_customer_id then 'type:customer_id' end,
      case when checked._breaks_type_email then 'type:email' end,
      case when checked._breaks_type_country then 'type:country' end,
      case when checked._breaks_type_joined_on then 'type:joined_on' end,
      case when checked._breaks_required_email then 'required:email' end,
      case when checked._breaks_unique_email then 'unique:email' end,
      case when checked._breaks_pattern_email then 'pattern:email' end,
      case when checked._breaks_required_country then 'required:country' end,
      case when checked._breaks_pattern_country then 'pattern:country' end,
      case when checked._breaks_required_joined_on then 'required:joined_on' end,
      case when checked._breaks_primary_key then 'primary_key' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'batch:quarantine_limit' end), '') as reasons,
    {{ preflight._record('checked', [{'name': 'customer_id', 'type': 'integer'}, {'name': 'email', 'type': 'text'}, {'name': 'country', 'type': 'text'}, {'name': 'joined_on', 'type': 'date'}]) }} as record
  from (select * from {{ ref('customers__checked') }}) as checked
  join (select * from {{ ref('customers__audit') }}) as audit on audit._batch = checked._batch
  where audit.verdict = 'block'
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
),

numbered as (
  select *, row_number() over (partition by _hash order by reasons) as _copy
  from (select *, {{ dbt.hash("_batch || record") }} as _hash from held) as hashed
)

select
  cast('customers' as varchar) as "dataset",
  cast('1.0.0' as varchar) as "version",
  cast('accounts-team' as varchar) as "owner",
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
