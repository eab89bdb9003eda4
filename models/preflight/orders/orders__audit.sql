-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

with flags as (
  select
    _batch,
    _shape_warns,
    _breaks_type_order_id,
    _breaks_type_customer_id,
    _breaks_type_status,
    _breaks_type_amount,
    _breaks_type_placed_at,
    _breaks_type_coupon,
    _breaks_required_customer_id,
    _breaks_references_customer_id,
    _breaks_required_status,
    _breaks_allowed_status,
    _breaks_required_amount,
    _breaks_min_amount,
    _breaks_max_amount,
    _breaks_required_placed_at,
    _breaks_pattern_coupon,
    _breaks_primary_key,
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('orders__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    true as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    count(case when _shape_warns then 1 end) > 0 as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_order_id then _rows end), 0) as bigint) as type_order_id,
    cast(coalesce(sum(case when _breaks_type_customer_id then _rows end), 0) as bigint) as type_customer_id,
    cast(coalesce(sum(case when _breaks_type_status then _rows end), 0) as bigint) as type_status,
    cast(coalesce(sum(case when _breaks_type_amount then _rows end), 0) as bigint) as type_amount,
    cast(coalesce(sum(case when _breaks_type_placed_at then _rows end), 0) as bigint) as type_placed_at,
    cast(coalesce(sum(case when _breaks_type_coupon then _rows end), 0) as bigint) as type_coupon,
    cast(coalesce(sum(case when _breaks_required_customer_id then _rows end), 0) as bigint) as required_customer_id,
    case when (select count(*) from (select * from {{ ref('customers') }}) as other) > 0 then cast(coalesce(sum(case when _breaks_references_customer_id then _rows end), 0) as bigint) end as references_customer_id,
    cast(coalesce(sum(case when _breaks_required_status then _rows end), 0) as bigint) as required_status,
    cast(coalesce(sum(case when _breaks_allowed_status then _rows end), 0) as bigint) as allowed_status,
    cast(coalesce(sum(case when _breaks_required_amount then _rows end), 0) as bigint) as required_amount,
    cast(coalesce(sum(case when _breaks_min_amount then _rows end), 0) as bigint) as min_amount,
    cast(coalesce(sum(case when _breaks_max_amount then _rows end), 0) as bigint) as max_amount,
    cast(coalesce(sum(case when _breaks_required_placed_at then _rows end), 0) as bigint) as required_placed_at,
    cast(coalesce(sum(case when _breaks_pattern_coupon then _rows end), 0) as bigint) as pattern_coupon,
    cast(coalesce(sum(case when _breaks_primary_key then _rows end), 0) as bigint) as primary_key
  from (select 1 as one) as always
  left join flags on true
  group by 1
),

measures as (
  select
    counts.*, case when rows_total = 0 then 1 else 0 end as no_rows,
    case when rows_total > 0 and rows_unloaded = 0 then 0 else case when rows_total < 1 then 1 else 0 end end as row_count,
    cast(rows_total as varchar) || ' rows' as row_count_found
  from counts
),

quarantined as (
  select checked._batch, sum(_rows) as _rows
  from flags as checked
  join measures as audit on audit._batch = checked._batch
  where checked._breaks_type_order_id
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
      when audit.row_count > 0
        or audit.quarantine_limit * 100 > audit.rows_total * 5 then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when _shape_warns
        or no_rows > 0
        or audit.references_customer_id is null then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_order_id > 0 then 'type_order_id' end,
      case when audit.type_customer_id > 0 then 'type_customer_id' end,
      case when audit.type_status > 0 then 'type_status' end,
      case when audit.type_amount > 0 then 'type_amount' end,
      case when audit.type_placed_at > 0 then 'type_placed_at' end,
      case when audit.type_coupon > 0 then 'type_coupon' end,
      case when audit.required_customer_id > 0 then 'required_customer_id' end,
      case when audit.references_customer_id > 0 then 'references_customer_id' end,
      case when audit.required_status > 0 then 'required_status' end,
      case when audit.allowed_status > 0 then 'allowed_status' end,
      case when audit.required_amount > 0 then 'required_amount' end,
      case when audit.min_amount > 0 then 'min_amount' end,
      case when audit.max_amount > 0 then 'max_amount' end,
      case when audit.required_placed_at > 0 then 'required_placed_at' end,
      case when audit.pattern_coupon > 0 then 'pattern_coupon' end,
      case when audit.primary_key > 0 then 'primary_key' end,
      case when audit.row_count > 0 then 'row_count' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'quarantine_limit' end,
      case when no_rows > 0 then 'no_rows' end), '') as broken_rules
  from limited as audit
)

select
  is_newest, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules,
  type_order_id,
  type_customer_id,
  type_status,
  type_amount,
  type_placed_at,
  type_coupon,
  required_customer_id,
  references_customer_id,
  required_status,
  allowed_status,
  required_amount,
  min_amount,
  max_amount,
  required_placed_at,
  pattern_coupon,
  primary_key,
  row_count, row_count_found,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from decided
