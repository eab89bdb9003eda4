-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
-- Rules: dc2e828caab4
{{ preflight._require_adapter(['duckdb']) }}

{% set readings = preflight._read(ref('raw_payments'), [
  {'name': 'payment_id', 'type': 'text'},
  {'name': 'order_id', 'type': 'integer'},
  {'name': 'method', 'type': 'text'},
  {'name': 'captured', 'type': 'numeric(10,2)'},
], enforcement={'changed_types': 'ignore'}) %}

select
  "payment_id", "order_id", "method", "captured", _batch_id, _shape_warns, _checked_at, _undeclared, _record, _batch, _breaks_references_order_id,
  {{ preflight._packed_flags(preflight._rules('payments')) }} as _breaks_rules
from (
with cells as (
  select
    _value_1 as "payment_id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "order_id", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "method", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "captured", (_value_4 is null and not _empty_4) as _bad_4,
    *
  from ({{ readings }}) as readings
)

select
  "payment_id", "order_id", "method", "captured", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  _bad_1 as _breaks_type_payment_id,
  _bad_2 as _breaks_type_order_id,
  _bad_3 as _breaks_type_method,
  _bad_4 as _breaks_type_captured,
  coalesce(("order_id" is null and not _bad_2), false) as _breaks_required_order_id,
  case when exists (select 1 from (select * from {{ ref('orders') }}) as other) then coalesce(("order_id" is not null) and _references_order_id_0 is null, false) end as _breaks_references_order_id,
  coalesce(("method" is null and not _bad_3), false) as _breaks_required_method,
  coalesce("method" not in ('card', 'wallet', 'transfer'), false) as _breaks_allowed_method,
  coalesce(("captured" is null and not _bad_4), false) as _breaks_required_captured,
  coalesce(((("payment_id" is null and not _bad_1)) or _is_primary_key__0 is not null), false) as _breaks_primary_key
from cells
left join (select distinct "order_id" as _references_order_id_0 from (select * from {{ ref('orders') }}) as other) as references_order_id on _references_order_id_0 = cells."order_id"
left join (select "payment_id" as _is_primary_key__0 from cells group by _is_primary_key__0 having count(*) > 1) as _primary_key on _is_primary_key__0 = "payment_id"
) as marked
