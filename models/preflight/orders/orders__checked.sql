-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

{% set readings = preflight._read(ref('raw_orders'), [
  {'name': 'order_id', 'type': 'integer', 'conversion': 'integer'},
  {'name': 'customer_id', 'type': 'integer', 'conversion': 'integer'},
  {'name': 'status', 'type': 'text', 'conversion': 'text'},
  {'name': 'amount', 'type': 'numeric(10,2)', 'conversion': 'numeric(10,2)'},
  {'name': 'placed_at', 'type': 'timestamp', 'conversion': 'timestamp'},
  {'name': 'coupon', 'type': 'text', 'may_be_absent': true, 'conversion': 'text'},
], {
  'duckdb': {
    'integer': {'type': 'bigint', 'integer': 'try_cast(«raw» as bigint)', 'narrow integer|narrow numeric': 'cast(«raw» as bigint)', 'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]+(?:\\.0*)?') then try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) end", 'float|float32': 'case when «raw» = floor(«raw») then try_cast(«raw» as bigint) end'},
    'text': {'type': 'varchar', 'uuid|json': 'cast(«raw» as varchar)', 'text': "case when not («raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end) then «raw» end", 'plain': '«raw»'},
    'numeric(10,2)': {'type': 'decimal(10,2)', 'narrow integer|narrow numeric': 'cast(«raw» as decimal(10,2))', 'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*)') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(10,2)) when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][+-]?[0-9]\x7b1,3\x7d') then case when length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.*[eE][+]?', '', 'g') as bigint) <= 2 or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?') then try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(38,2)) as decimal(10,2)) end end", 'integer': 'try_cast(«raw» as decimal(10,2))', 'numeric': 'case when «raw» = round(«raw», 2) then try_cast(«raw» as decimal(10,2)) end'},
    'timestamp': {'type': 'timestamp', 'date': 'case when isfinite(«raw») then try_cast(«raw» as timestamp) end', 'timestamp': 'case when isfinite(«raw») and try_cast(«raw» as timestamp) = «raw» then «raw» end', 'timestamptz': 'case when isfinite(«raw») and try_cast(«raw» as timestamptz) = «raw» then make_timestamp(epoch_us(«raw»)) end', 'text|plain': "case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\x7b3\x7d|0[1-9][0-9]\x7b2\x7d|00[1-9][0-9]|000[1-9])-[0-9]\x7b2\x7d-[0-9]\x7b2\x7d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\x7b1,6\x7d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\x7b16,\x7d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\x7b16\x7d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end"},
    'empty': {'text': "(«raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end)"},
    'as text': {'integer|numeric|float|boolean|date|time|timestamp|timestamptz|uuid|json|other|float32': 'cast(«raw» as varchar)', 'binary': 'try(decode(«raw»))', 'array|struct': 'cast(to_json(«raw») as varchar)'},
  },
  'trino': {
    'integer': {'type': 'bigint', 'integer': 'try_cast(«raw» as bigint)', 'narrow integer|narrow numeric': 'cast(«raw» as bigint)', 'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\z') then try_cast(split_part(x, '.', 1) as bigint) end)[1]", 'float|float32': 'case when «raw» = floor(«raw») then try_cast(«raw» as bigint) end'},
    'text': {'type': 'varchar', 'uuid': 'cast(«raw» as varchar)', 'json': 'json_format(cast(«raw» as json))', 'text': "case when not («raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '') then «raw» end", 'plain': '«raw»'},
    'numeric(10,2)': {'type': 'decimal(10,2)', 'narrow integer|narrow numeric': 'cast(«raw» as decimal(10,2))', 'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*))\\z') then try_cast(x as decimal(10,2)) when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\x7b1,3\x7d)\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]')) - length(regexp_replace(x, '^[+-]|[.eE].*')) - cast(regexp_replace(x, '.*[eE][+]?') as bigint) <= 2 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z') then try_cast(try_cast(x as decimal(38,2)) as decimal(10,2)) end end)[1]", 'integer': 'try_cast(«raw» as decimal(10,2))', 'numeric': 'case when «raw» = round(«raw», 2) then try_cast(«raw» as decimal(10,2)) end'},
    'timestamp': {'type': 'timestamp(6)', 'date': 'case when true then try_cast(«raw» as timestamp(6)) end', 'timestamp': 'case when true and try_cast(«raw» as timestamp(6)) = «raw» then «raw» end', 'timestamptz': "case when true and try_cast(«raw» as timestamp(6) with time zone) = «raw» then cast(at_timezone(«raw», 'UTC') as timestamp(6)) end", 'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(upper(x), '\\A(?:(?:[1-9][0-9]\x7b3\x7d|0[1-9][0-9]\x7b2\x7d|00[1-9][0-9]|000[1-9])-[0-9]\x7b2\x7d-[0-9]\x7b2\x7d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\x7b1,6\x7d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\z') then transform(array[split(regexp_replace(replace(replace(replace(regexp_replace(upper(x), ' ?UTC'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\x7b10\x7d)[ T]?([0-9:]*(?:\\.[0-9]\x7b1,6\x7d)?)0*(?:Z|([+-])([0-9]\x7b2\x7d):?([0-9]\x7b2\x7d)?)?$', '$1|$2|$3|$4|$5'), '|')], x -> date_add('minute', if(x[3] = '-', 1, -1) * (coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0)), try_cast(rtrim(x[1] || ' ' || x[2]) as timestamp(6))))[1] end)[1]"},
    'empty': {'text': "(«raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '')"},
    'as text': {'integer|numeric|boolean|date|uuid|other': 'cast(«raw» as varchar)', 'float|float32': "if(«raw» is not null, format('%s', «raw»))", 'time|timestamp': "regexp_replace(cast(«raw» as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1')", 'timestamptz': "(regexp_replace(cast(cast(at_timezone(«raw», 'UTC') as timestamp(6)) as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1') || '+00')", 'binary': 'if(to_utf8(from_utf8(«raw»)) = «raw», from_utf8(«raw»))', 'json|array|struct': 'json_format(cast(«raw» as json))'},
  },
  'postgres': {
    'integer': {'type': 'bigint', 'integer': '(select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select «raw» as x offset 0) as once)', 'narrow integer': 'cast(«raw» as bigint)', 'narrow numeric': "cast(nullif(«raw», 'NaN') as bigint)", 'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\Z') then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)", 'float|float32': 'case when «raw» = floor(«raw») then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select «raw» as x offset 0) as once) end'},
    'text': {'type': 'text', 'uuid|json': 'cast(«raw» as text)', 'text': "case when not («raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '') then «raw» end", 'plain': '«raw»'},
    'numeric(10,2)': {'type': 'numeric(10,2)', 'narrow integer': 'cast(«raw» as numeric(10,2))', 'narrow numeric': "cast(nullif(«raw», 'NaN') as numeric(10,2))", 'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*))\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select x as x offset 0) as once) when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\x7b1,3\x7d)\\Z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(x, '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(x, '.*[eE][+]?', '', 'g') as bigint) <= 2 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select (select case when abs(cast(cast(x as text) as numeric)) < 1e36 then cast(x as numeric(38,2)) end from (select x as x offset 0) as once) as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)", 'integer': '(select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select «raw» as x offset 0) as once)', 'numeric': 'case when «raw» = round(«raw», 2) then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select «raw» as x offset 0) as once) end'},
    'timestamp': {'type': 'timestamp', 'date': "case when («raw» > '-infinity' and «raw» < 'infinity') then cast(«raw» as timestamp) end", 'timestamp': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamp) = «raw» then «raw» end", 'timestamptz': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamptz) = «raw» then timezone('UTC', «raw») end", 'text|plain': "(select case when (upper(x) ~ '\\A(?:(?:[1-9][0-9]\x7b3\x7d|0[1-9][0-9]\x7b2\x7d|00[1-9][0-9]|000[1-9])-[0-9]\x7b2\x7d-[0-9]\x7b2\x7d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\x7b1,6\x7d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\Z') then (select case when cast(substr(x, 6, 2) as integer) between 1 and 12 then case when extract(day from make_date(cast(substr(x, 1, 4) as integer), cast(substr(x, 6, 2) as integer), 1) + cast(substr(x, 9, 2) as integer) - 1) = cast(substr(x, 9, 2) as integer) then case when x ~ '^.\x7b16,\x7d[Z+-]' then timezone('UTC', cast(x as timestamptz)) else cast(x as timestamp) end end end from (select replace(replace(replace(regexp_replace(upper(x), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)"},
    'empty': {'text': "(«raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '')"},
    'as text': {'integer|numeric|boolean|date|time|timestamp|uuid|json|other': 'cast(«raw» as text)', 'float|float32': "regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0')", 'timestamptz': "(cast(timezone('UTC', «raw») as text) || '+00')", 'binary': "convert_from(«raw», 'UTF8')", 'array|struct': 'cast(to_jsonb(«raw») as text)'},
  },
}, enforcement={'changed_types': 'ignore'}) %}

with cells as {% if target.type in ['duckdb', 'trino'] %}{% else %}materialized {% endif %}(
  select
    *,
    _value_1 as "order_id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "customer_id", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "status", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "amount", (_value_4 is null and not _empty_4) as _bad_4,
    _value_5 as "placed_at", (_value_5 is null and not _empty_5) as _bad_5,
    _value_6 as "coupon", (_value_6 is null and not _empty_6) as _bad_6
  from ({{ readings }}) as readings
)

select
  "order_id", "customer_id", "status", "amount", "placed_at", "coupon", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  coalesce(_bad_1, false) as _breaks_type_order_id,
  coalesce(_bad_2, false) as _breaks_type_customer_id,
  coalesce(_bad_3, false) as _breaks_type_status,
  coalesce(_bad_4, false) as _breaks_type_amount,
  coalesce(_bad_5, false) as _breaks_type_placed_at,
  coalesce(_bad_6, false) as _breaks_type_coupon,
  coalesce(("customer_id" is null and not _bad_2), false) as _breaks_required_customer_id,
  coalesce(("customer_id" is not null) and _references_customer_id_0 is null, false) as _breaks_references_customer_id,
  coalesce(("status" is null and not _bad_3), false) as _breaks_required_status,
  coalesce("status" not in ('paid', 'pending', 'refunded'), false) as _breaks_allowed_status,
  coalesce(("amount" is null and not _bad_4), false) as _breaks_required_amount,
  coalesce({% if target.type in ['duckdb', 'trino'] %}"amount" < cast('1' as decimal(10,2))
    {%- else %}"amount" < cast('1' as numeric(10,2))
    {%- endif %}, false) as _breaks_min_amount,
  coalesce({% if target.type in ['duckdb', 'trino'] %}"amount" > cast('500' as decimal(10,2))
    {%- else %}"amount" > cast('500' as numeric(10,2))
    {%- endif %}, false) as _breaks_max_amount,
  coalesce(("placed_at" is null and not _bad_5), false) as _breaks_required_placed_at,
  coalesce({% if target.type in ['duckdb'] %}not regexp_full_match("coupon", '[A-Z0-9]{6}')
    {%- elif target.type in ['trino'] %}not regexp_like("coupon", '\A(?:[A-Z0-9]{6})\z')
    {%- else %}not ("coupon" ~ '\A(?:[A-Z0-9]{6})\Z')
    {%- endif %}, false) as _breaks_pattern_coupon,
  coalesce(((("order_id" is null and not _bad_1)) or (("order_id" is not null) and count(*) over (partition by "order_id") > 1)), false) as _breaks_primary_key
from cells
left join (select distinct "customer_id" as _references_customer_id_0 from {{ ref('customers') }} as other) as references_customer_id on _references_customer_id_0 = cells."customer_id"
