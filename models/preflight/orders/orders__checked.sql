-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
-- Rules: 2e47d3b521b9
{{ preflight._require_adapter(['duckdb']) }}

{% set readings = preflight._read(ref('raw_orders'), [
  {'name': 'order_id', 'type': 'integer'},
  {'name': 'customer_id', 'type': 'integer'},
  {'name': 'status', 'type': 'text'},
  {'name': 'amount', 'type': 'numeric(10,2)'},
  {'name': 'placed_at', 'type': 'timestamp'},
  {'name': 'coupon', 'type': 'text', 'may_be_absent': true},
], enforcement={'changed_types': 'ignore'}) %}

select
  "order_id", "customer_id", "status", "amount", "placed_at", "coupon", _batch_id, _shape_warns, _checked_at, _undeclared, _record, _batch, _breaks_references_customer_id,
  {{ preflight._packed_flags(preflight._rules('orders')) }} as _breaks_rules
from (
with cells as (
  select
    _value_1 as "order_id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "customer_id", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "status", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "amount", (_value_4 is null and not _empty_4) as _bad_4,
    _value_5 as "placed_at", (_value_5 is null and not _empty_5) as _bad_5,
    _value_6 as "coupon", (_value_6 is null and not _empty_6) as _bad_6,
    *
  from ({{ readings }}) as readings
)

select
  "order_id", "customer_id", "status", "amount", "placed_at", "coupon", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  _bad_1 as _breaks_type_order_id,
  _bad_2 as _breaks_type_customer_id,
  _bad_3 as _breaks_type_status,
  _bad_4 as _breaks_type_amount,
  _bad_5 as _breaks_type_placed_at,
  _bad_6 as _breaks_type_coupon,
  coalesce(("customer_id" is null and not _bad_2), false) as _breaks_required_customer_id,
  case when exists (select 1 from (select * from {{ ref('customers') }}) as other) then coalesce(("customer_id" is not null) and _references_customer_id_0 is null, false) end as _breaks_references_customer_id,
  coalesce(("status" is null and not _bad_3), false) as _breaks_required_status,
  coalesce("status" not in ('paid', 'pending', 'refunded'), false) as _breaks_allowed_status,
  coalesce(("amount" is null and not _bad_4), false) as _breaks_required_amount,
  coalesce("amount" < cast('1' as decimal(10,2)), false) as _breaks_min_amount,
  coalesce("amount" > cast('500' as decimal(10,2)), false) as _breaks_max_amount,
  coalesce(("placed_at" is null and not _bad_5), false) as _breaks_required_placed_at,
  coalesce(not regexp_full_match("coupon", '[A-Z0-9]{6}'), false) as _breaks_pattern_coupon,
  coalesce(((("order_id" is null and not _bad_1)) or _is_primary_key__0 is not null), false) as _breaks_primary_key
from cells
left join (select distinct "customer_id" as _references_customer_id_0 from (select * from {{ ref('customers') }}) as other) as references_customer_id on _references_customer_id_0 = cells."customer_id"
left join (select "order_id" as _is_primary_key__0 from cells group by _is_primary_key__0 having count(*) > 1) as _primary_key on _is_primary_key__0 = "order_id"
) as marked
