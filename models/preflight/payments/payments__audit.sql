-- Written by `preflight compile` from contracts/payments.yml. Do not edit.

with flags as (
  select
    _batch,
    _shape_warns,
    _breaks_type_payment_id,
    _breaks_type_order_id,
    _breaks_type_method,
    _breaks_type_captured,
    _breaks_required_order_id,
    _breaks_references_order_id,
    _breaks_required_method,
    _breaks_allowed_method,
    _breaks_required_captured,
    _breaks_primary_key,
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('payments__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    true as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    count(case when _shape_warns then 1 end) > 0 as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_payment_id then _rows end), 0) as bigint) as type_payment_id,
    cast(coalesce(sum(case when _breaks_type_order_id then _rows end), 0) as bigint) as type_order_id,
    cast(coalesce(sum(case when _breaks_type_method then _rows end), 0) as bigint) as type_method,
    cast(coalesce(sum(case when _breaks_type_captured then _rows end), 0) as bigint) as type_captured,
    cast(coalesce(sum(case when _breaks_required_order_id then _rows end), 0) as bigint) as required_order_id,
    case when (select count(*) from (select * from {{ ref('orders') }}) as other) > 0 then cast(coalesce(sum(case when _breaks_references_order_id then _rows end), 0) as bigint) end as references_order_id,
    cast(coalesce(sum(case when _breaks_required_method then _rows end), 0) as bigint) as required_method,
    cast(coalesce(sum(case when _breaks_allowed_method then _rows end), 0) as bigint) as allowed_method,
    cast(coalesce(sum(case when _breaks_required_captured then _rows end), 0) as bigint) as required_captured,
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
  where checked._breaks_type_payment_id
    or checked._breaks_type_order_id
    or checked._breaks_type_method
    or checked._breaks_type_captured
    or checked._breaks_required_order_id
    or (checked._breaks_references_order_id and coalesce(audit.references_order_id > 0, false))
    or checked._breaks_required_method
    or checked._breaks_allowed_method
    or checked._breaks_required_captured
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
        or no_rows > 0
        or audit.references_order_id is null then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_payment_id > 0 then 'type_payment_id' end,
      case when audit.type_order_id > 0 then 'type_order_id' end,
      case when audit.type_method > 0 then 'type_method' end,
      case when audit.type_captured > 0 then 'type_captured' end,
      case when audit.required_order_id > 0 then 'required_order_id' end,
      case when audit.references_order_id > 0 then 'references_order_id' end,
      case when audit.required_method > 0 then 'required_method' end,
      case when audit.allowed_method > 0 then 'allowed_method' end,
      case when audit.required_captured > 0 then 'required_captured' end,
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
  type_payment_id,
  type_order_id,
  type_method,
  type_captured,
  required_order_id,
  references_order_id,
  required_method,
  allowed_method,
  required_captured,
  primary_key,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from decided
