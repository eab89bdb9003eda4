-- Written by `preflight compile` from contracts/customers.yml. Do not edit.

with flags as (
  select
    _batch,
    _shape_warns,
    _breaks_type_customer_id,
    _breaks_type_email,
    _breaks_type_country,
    _breaks_type_joined_on,
    _breaks_required_email,
    _breaks_unique_email,
    _breaks_pattern_email,
    _breaks_required_country,
    _breaks_pattern_country,
    _breaks_required_joined_on,
    _breaks_primary_key,
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('customers__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    true as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    count(case when _shape_warns then 1 end) > 0 as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_customer_id then _rows end), 0) as bigint) as type_customer_id,
    cast(coalesce(sum(case when _breaks_type_email then _rows end), 0) as bigint) as type_email,
    cast(coalesce(sum(case when _breaks_type_country then _rows end), 0) as bigint) as type_country,
    cast(coalesce(sum(case when _breaks_type_joined_on then _rows end), 0) as bigint) as type_joined_on,
    cast(coalesce(sum(case when _breaks_required_email then _rows end), 0) as bigint) as required_email,
    cast(coalesce(sum(case when _breaks_unique_email then _rows end), 0) as bigint) as unique_email,
    cast(coalesce(sum(case when _breaks_pattern_email then _rows end), 0) as bigint) as pattern_email,
    cast(coalesce(sum(case when _breaks_required_country then _rows end), 0) as bigint) as required_country,
    cast(coalesce(sum(case when _breaks_pattern_country then _rows end), 0) as bigint) as pattern_country,
    cast(coalesce(sum(case when _breaks_required_joined_on then _rows end), 0) as bigint) as required_joined_on,
    cast(coalesce(sum(case when _breaks_primary_key then _rows end), 0) as bigint) as primary_key
  from (select 1 as one) as always
  left join flags on true
  group by 1
),

measures as (
  select
    counts.*, case when rows_total = 0 then 1 else 0 end as no_rows
  from counts
),

quarantined as (
  select checked._batch, sum(_rows) as _rows
  from flags as checked
  join measures as audit on audit._batch = checked._batch
  where checked._breaks_type_customer_id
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
  group by checked._batch
),

limited as (
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch
),

decided as (
  select
    *,
    case
      when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when _shape_warns
        or no_rows > 0 then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_customer_id > 0 then 'type_customer_id' end,
      case when audit.type_email > 0 then 'type_email' end,
      case when audit.type_country > 0 then 'type_country' end,
      case when audit.type_joined_on > 0 then 'type_joined_on' end,
      case when audit.required_email > 0 then 'required_email' end,
      case when audit.unique_email > 0 then 'unique_email' end,
      case when audit.pattern_email > 0 then 'pattern_email' end,
      case when audit.required_country > 0 then 'required_country' end,
      case when audit.pattern_country > 0 then 'pattern_country' end,
      case when audit.required_joined_on > 0 then 'required_joined_on' end,
      case when audit.primary_key > 0 then 'primary_key' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'quarantine_limit' end,
      case when no_rows > 0 then 'no_rows' end), '') as broken_rules
  from limited as audit
)

select
  is_newest, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules,
  type_customer_id,
  type_email,
  type_country,
  type_joined_on,
  required_email,
  unique_email,
  pattern_email,
  required_country,
  pattern_country,
  required_joined_on,
  primary_key,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from decided
