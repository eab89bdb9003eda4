-- Written by `preflight compile` from contracts/shops.odcs.yaml. Do not edit.

{% set readings = preflight._read(source('mine', 'shops'), [
  {'name': 'id', 'type': 'integer'},
  {'name': 'rating', 'type': 'float', 'takes': ['integer', 'numeric', 'float']},
  {'name': 'is_open', 'type': 'boolean'},
  {'name': 'opens', 'type': 'time'},
  {'name': 'opened_at', 'type': 'timestamp'},
  {'name': 'paid_at', 'type': 'timestamptz'},
  {'name': 'token', 'type': 'uuid'},
  {'name': 'logo', 'type': 'binary'},
  {'name': 'address', 'type': 'struct'},
  {'name': 'tags', 'type': 'array'},
], enforcement={'changed_types': 'warn'}) %}

with cells as {% if target.type in ['duckdb', 'trino'] %}{% else %}materialized {% endif %}(
  select
    *,
    _value_1 as "id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "rating", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "is_open", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "opens", (_value_4 is null and not _empty_4) as _bad_4,
    _value_5 as "opened_at", (_value_5 is null and not _empty_5) as _bad_5,
    _value_6 as "paid_at", (_value_6 is null and not _empty_6) as _bad_6,
    _value_7 as "token", (_value_7 is null and not _empty_7) as _bad_7,
    _value_8 as "logo", (_value_8 is null and not _empty_8) as _bad_8,
    _value_9 as "address", (_value_9 is null and not _empty_9) as _bad_9,
    _value_10 as "tags", (_value_10 is null and not _empty_10) as _bad_10
  from ({{ readings }}) as readings
)

select
  "id", "rating", "is_open", "opens", "opened_at", "paid_at", "token", "logo", "address", "tags", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  coalesce(_bad_1, false) as _breaks_type_id,
  coalesce(_bad_2, false) as _breaks_type_rating,
  coalesce(_bad_3, false) as _breaks_type_is_open,
  coalesce(_bad_4, false) as _breaks_type_opens,
  coalesce(_bad_5, false) as _breaks_type_opened_at,
  coalesce(_bad_6, false) as _breaks_type_paid_at,
  coalesce(_bad_7, false) as _breaks_type_token,
  coalesce(_bad_8, false) as _breaks_type_logo,
  coalesce(_bad_9, false) as _breaks_type_address,
  coalesce(_bad_10, false) as _breaks_type_tags,
  coalesce("id" > 1, false) as _breaks_max_id
from cells
