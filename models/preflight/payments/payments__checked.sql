-- Written by `preflight compile` from contracts/payments.yml. Do not edit.

{% set readings = preflight._read(ref('raw_payments'), [
  {'name': 'payment_id', 'type': 'text', 'conversion': 'text'},
  {'name': 'order_id', 'type': 'integer', 'conversion': 'integer'},
  {'name': 'method', 'type': 'text', 'conversion': 'text'},
  {'name': 'captured', 'type': 'numeric(10,2)', 'conversion': 'numeric(10,2)'},
], {
  'duckdb': {
    'text': {'type': 'varchar', 'uuid|json': 'cast(«raw» as varchar)', 'text': "case when not («raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end) then «raw» end", 'plain': '«raw»'},
    'integer': {'type': 'bigint', 'integer': 'try_cast(«raw» as bigint)', 'narrow integer|narrow numeric': 'cast(«raw» as bigint)', 'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]+(?:\\.0*)?') then try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) end", 'float': 'case when «raw» = floor(«raw») then try_cast(«raw» as bigint) end', 'float32': 'case when «raw» = floor(«raw») then try_cast(cast(«raw» as double) as bigint) end'},
    'numeric(10,2)': {'type': 'decimal(10,2)', 'narrow integer|narrow numeric': 'cast(«raw» as decimal(10,2))', 'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*)') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(10,2)) when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][+-]?[0-9]\x7b1,3\x7d') then case when length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.*[eE][+]?', '', 'g') as bigint) <= 2 or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?') then try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(38,2)) as decimal(10,2)) end end", 'integer': 'try_cast(«raw» as decimal(10,2))', 'numeric': 'case when «raw» = round(«raw», 2) then try_cast(«raw» as decimal(10,2)) end'},
    'empty': {'text': "(«raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end)"},
    'as text': {'integer|numeric|float|boolean|date|time|timestamp|timestamptz|uuid|json|other|float32': 'cast(«raw» as varchar)', 'binary': 'try(decode(«raw»))', 'array|struct': 'cast(to_json(«raw») as varchar)'},
  },
  'trino': {
    'text': {'type': 'varchar', 'uuid': 'cast(«raw» as varchar)', 'json': 'json_format(cast(«raw» as json))', 'text': "case when not («raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '') then «raw» end", 'plain': '«raw»'},
    'integer': {'type': 'bigint', 'integer': 'try_cast(«raw» as bigint)', 'narrow integer|narrow numeric': 'cast(«raw» as bigint)', 'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\z') then try_cast(split_part(x, '.', 1) as bigint) end)[1]", 'float': 'case when «raw» = floor(«raw») then try_cast(«raw» as bigint) end', 'float32': 'case when «raw» = floor(«raw») then try_cast(cast(«raw» as double) as bigint) end'},
    'numeric(10,2)': {'type': 'decimal(10,2)', 'narrow integer|narrow numeric': 'cast(«raw» as decimal(10,2))', 'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*))\\z') then try_cast(x as decimal(10,2)) when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\x7b1,3\x7d)\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]')) - length(regexp_replace(x, '^[+-]|[.eE].*')) - cast(regexp_replace(x, '.*[eE][+]?') as bigint) <= 2 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z') then try_cast(try_cast(x as decimal(38,2)) as decimal(10,2)) end end)[1]", 'integer': 'try_cast(«raw» as decimal(10,2))', 'numeric': 'case when «raw» = round(«raw», 2) then try_cast(«raw» as decimal(10,2)) end'},
    'empty': {'text': "(«raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '')"},
    'as text': {'integer|numeric|boolean|date|uuid|other': 'cast(«raw» as varchar)', 'float|float32': "if(«raw» is not null, format('%s', «raw»))", 'time|timestamp': "regexp_replace(cast(«raw» as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1')", 'timestamptz': "(regexp_replace(cast(cast(at_timezone(«raw», 'UTC') as timestamp(6)) as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1') || '+00')", 'binary': 'if(to_utf8(from_utf8(«raw»)) = «raw», from_utf8(«raw»))', 'json|array|struct': 'json_format(cast(«raw» as json))'},
  },
  'postgres': {
    'text': {'type': 'text', 'uuid|json': 'cast(«raw» as text)', 'text': "case when not («raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '') then «raw» end", 'plain': '«raw»'},
    'integer': {'type': 'bigint', 'integer': '(select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select «raw» as x offset 0) as once)', 'narrow integer': 'cast(«raw» as bigint)', 'narrow numeric': "cast(nullif(«raw», 'NaN') as bigint)", 'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\Z') then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)", 'float': 'case when «raw» = floor(«raw») then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select «raw» as x offset 0) as once) end', 'float32': 'case when «raw» = floor(«raw») then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select cast(«raw» as double precision) as x offset 0) as once) end'},
    'numeric(10,2)': {'type': 'numeric(10,2)', 'narrow integer': 'cast(«raw» as numeric(10,2))', 'narrow numeric': "cast(nullif(«raw», 'NaN') as numeric(10,2))", 'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\x7b0,2\x7d0*)?|\\.[0-9]\x7b1,2\x7d0*))\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select x as x offset 0) as once) when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\x7b1,3\x7d)\\Z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(x, '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(x, '.*[eE][+]?', '', 'g') as bigint) <= 2 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select (select case when abs(cast(cast(x as text) as numeric)) < 1e36 then cast(x as numeric(38,2)) end from (select x as x offset 0) as once) as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)", 'integer': '(select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select «raw» as x offset 0) as once)', 'numeric': 'case when «raw» = round(«raw», 2) then (select case when abs(cast(cast(x as text) as numeric)) < 1e8 then cast(x as numeric(10,2)) end from (select «raw» as x offset 0) as once) end'},
    'empty': {'text': "(«raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '')"},
    'as text': {'integer|numeric|boolean|date|time|timestamp|uuid|json|other': 'cast(«raw» as text)', 'float|float32': "regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0')", 'timestamptz': "(cast(timezone('UTC', «raw») as text) || '+00')", 'binary': "convert_from(«raw», 'UTF8')", 'array|struct': 'cast(to_jsonb(«raw») as text)'},
  },
}, enforcement={'changed_types': 'ignore'}) %}

with cells as {% if target.type in ['duckdb', 'trino'] %}{% else %}materialized {% endif %}(
  select
    *,
    _value_1 as "payment_id", (_value_1 is null and not _empty_1) as _bad_1,
    _value_2 as "order_id", (_value_2 is null and not _empty_2) as _bad_2,
    _value_3 as "method", (_value_3 is null and not _empty_3) as _bad_3,
    _value_4 as "captured", (_value_4 is null and not _empty_4) as _bad_4
  from ({{ readings }}) as readings
)

select
  "payment_id", "order_id", "method", "captured", _batch_id, _shape_warns, _checked_at, _undeclared, _record,
  cast('' as varchar) as _batch,
  coalesce(_bad_1, false) as _breaks_type_payment_id,
  coalesce(_bad_2, false) as _breaks_type_order_id,
  coalesce(_bad_3, false) as _breaks_type_method,
  coalesce(_bad_4, false) as _breaks_type_captured,
  coalesce(("order_id" is null and not _bad_2), false) as _breaks_required_order_id,
  coalesce(("order_id" is not null) and _references_order_id_0 is null, false) as _breaks_references_order_id,
  coalesce(("method" is null and not _bad_3), false) as _breaks_required_method,
  coalesce("method" not in ('card', 'wallet', 'transfer'), false) as _breaks_allowed_method,
  coalesce(("captured" is null and not _bad_4), false) as _breaks_required_captured,
  coalesce(((("payment_id" is null and not _bad_1)) or (("payment_id" is not null) and count(*) over (partition by "payment_id") > 1)), false) as _breaks_primary_key
from cells
left join (select distinct "order_id" as _references_order_id_0 from (select * from {{ ref('orders') }}) as other) as references_order_id on _references_order_id_0 = cells."order_id"
