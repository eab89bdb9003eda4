-- Written by `preflight compile` from contracts/shops.odcs.yaml. Do not edit.

with marks as (
  select
    _batch,
    _shape_warns,
    _breaks_type_id,
    _breaks_type_rating,
    _breaks_type_is_open,
    _breaks_type_opens,
    _breaks_type_opened_at,
    _breaks_type_paid_at,
    _breaks_type_token,
    _breaks_type_logo,
    _breaks_type_address,
    _breaks_type_tags,
    _breaks_max_id,
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('shops__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    true as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    coalesce(bool_or(_shape_warns), false) as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_id then _rows end), 0) as bigint) as type_id,
    cast(coalesce(sum(case when _breaks_type_rating then _rows end), 0) as bigint) as type_rating,
    cast(coalesce(sum(case when _breaks_type_is_open then _rows end), 0) as bigint) as type_is_open,
    cast(coalesce(sum(case when _breaks_type_opens then _rows end), 0) as bigint) as type_opens,
    cast(coalesce(sum(case when _breaks_type_opened_at then _rows end), 0) as bigint) as type_opened_at,
    cast(coalesce(sum(case when _breaks_type_paid_at then _rows end), 0) as bigint) as type_paid_at,
    cast(coalesce(sum(case when _breaks_type_token then _rows end), 0) as bigint) as type_token,
    cast(coalesce(sum(case when _breaks_type_logo then _rows end), 0) as bigint) as type_logo,
    cast(coalesce(sum(case when _breaks_type_address then _rows end), 0) as bigint) as type_address,
    cast(coalesce(sum(case when _breaks_type_tags then _rows end), 0) as bigint) as type_tags,
    cast(coalesce(sum(case when _breaks_max_id then _rows end), 0) as bigint) as max_id
  from (select 1 as one) as always
  left join marks on true
  group by 1
),

measures as (
  select
    counts.*,
    case when rows_total = 0 then 1 else 0 end as no_rows
  from counts
),

quarantined as (
  select checked._batch, sum(_rows) as _rows
  from marks as checked
  join measures as audit on audit._batch = checked._batch
  where checked._breaks_type_id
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
  group by checked._batch
),

limited as (
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch
),

judged as (
  select
    *,
    case
      when audit.quarantine_limit * 100 > audit.rows_total * 100 then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when _shape_warns
        or no_rows > 0 then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_id > 0 then 'type_id' end,
      case when audit.type_rating > 0 then 'type_rating' end,
      case when audit.type_is_open > 0 then 'type_is_open' end,
      case when audit.type_opens > 0 then 'type_opens' end,
      case when audit.type_opened_at > 0 then 'type_opened_at' end,
      case when audit.type_paid_at > 0 then 'type_paid_at' end,
      case when audit.type_token > 0 then 'type_token' end,
      case when audit.type_logo > 0 then 'type_logo' end,
      case when audit.type_address > 0 then 'type_address' end,
      case when audit.type_tags > 0 then 'type_tags' end,
      case when audit.max_id > 0 then 'max_id' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 100 then 'quarantine_limit' end,
      case when no_rows > 0 then 'no_rows' end), '') as broken_rules
  from limited as audit
)

select
  is_newest, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules,
  type_id,
  type_rating,
  type_is_open,
  type_opens,
  type_opened_at,
  type_paid_at,
  type_token,
  type_logo,
  type_address,
  type_tags,
  max_id,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from judged
