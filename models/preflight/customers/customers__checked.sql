-- Written by `preflight compile` from contracts/customers.yml. Do not edit.
-- Rules: f8ec1352c379
{{ preflight._require_adapter(['duckdb']) }}

{% set readings = preflight._read(ref('raw_customers'), [
  {'name': 'customer_id', 'type': 'integer'},
  {'name': 'email', 'type': 'text'},
  {'name': 'country', 'type': 'text'},
  {'name': 'joined_on', 'type': 'date'},
], enforcement={'changed_types': 'ignore'}) %}

select
  "customer_id", "email", "country", "joined_on", _batch_id, _shape_warns, _checked_at, _undeclared, _record, _batch,
  {{ preflight._packed_flags(preflight._rules('customers')) }} as _breaks_rules
from (
with cells as (
  select
    _value_1 as "customer_id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "email", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "country", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "joined_on", (_value_4 is null and not _empty_4) as _bad_4,
    *
  from ({{ readings }}) as readings
)

select
  "customer_id", "email", "country", "joined_on", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  _bad_1 as _breaks_type_customer_id,
  _bad_2 as _breaks_type_email,
  _bad_3 as _breaks_type_country,
  _bad_4 as _breaks_type_joined_on,
  coalesce(("email" is null and not _bad_2), false) as _breaks_required_email,
  coalesce((false or _is_unique_email__0 is not null), false) as _breaks_unique_email,
  coalesce(not regexp_full_match("email", '[^@ ]+@[^@ ]+'), false) as _breaks_pattern_email,
  coalesce(("country" is null and not _bad_3), false) as _breaks_required_country,
  coalesce(not regexp_full_match("country", '[A-Z]{2}'), false) as _breaks_pattern_country,
  coalesce(("joined_on" is null and not _bad_4), false) as _breaks_required_joined_on,
  coalesce(((("customer_id" is null and not _bad_1)) or _is_primary_key__0 is not null), false) as _breaks_primary_key
from cells
left join (select "email" as _is_unique_email__0 from cells group by _is_unique_email__0 having count(*) > 1) as _unique_email on _is_unique_email__0 = "email"
left join (select "customer_id" as _is_primary_key__0 from cells group by _is_primary_key__0 having count(*) > 1) as _primary_key on _is_primary_key__0 = "customer_id"
) as marked
