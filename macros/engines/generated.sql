{# Written by `python -m preflight.dbt.generated_macros`, from the code that `check` runs. Do not edit. #}
{% macro _default_actions() %}
  {{ return({'missing_columns': 'block', 'extra_columns': 'warn', 'respelled_columns': 'warn', 'changed_types': 'block'}) }}
{% endmacro %}

{% macro _declared_types() %}
  {{ return({'text': {'family': 'text'}, 'integer': {'family': 'integer'}, 'numeric': {'family': 'numeric'}, 'float': {'family': 'float'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'time': {'family': 'time'}, 'timestamp': {'family': 'timestamp'}, 'timestamptz': {'family': 'timestamptz'}, 'uuid': {'family': 'uuid'}, 'binary': {'family': 'binary'}, 'json': {'family': 'json'}, 'array': {'family': 'array'}, 'struct': {'family': 'struct'}, 'string': {'family': 'text'}, 'varchar': {'family': 'text'}, 'int': {'family': 'integer'}, 'int16': {'family': 'integer', 'bits': 16}, 'int32': {'family': 'integer', 'bits': 32}, 'int64': {'family': 'integer', 'bits': 64}, 'smallint': {'family': 'integer', 'bits': 16}, 'bigint': {'family': 'integer', 'bits': 64}, 'decimal': {'family': 'numeric'}, 'float32': {'family': 'float', 'bits': 32}, 'float64': {'family': 'float', 'bits': 64}, 'real': {'family': 'float', 'bits': 32}, 'double': {'family': 'float', 'bits': 64}}) }}
{% endmacro %}

{% macro bigquery___found_types() %}
  {{ return({'int64': {'family': 'integer', 'bits': 64}, 'integer': {'family': 'integer', 'bits': 64}, 'numeric': {'family': 'numeric'}, 'bignumeric': {'family': 'numeric'}, 'float64': {'family': 'float', 'bits': 64}, 'float': {'family': 'float', 'bits': 64}, 'string': {'family': 'text'}, 'bool': {'family': 'boolean'}, 'boolean': {'family': 'boolean'}, 'bytes': {'family': 'binary'}, 'datetime': {'family': 'timestamp'}, 'timestamp': {'family': 'timestamptz'}, 'struct': {'family': 'struct'}, 'record': {'family': 'struct'}, 'date': {'family': 'date'}, 'time': {'family': 'time'}, 'json': {'family': 'json'}, 'array': {'family': 'array'}}) }}
{% endmacro %}

{% macro bigquery___conversions() %}
  {{ return({
    'text': {
      'type': 'string',
      'text': "case when not («raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'int64',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?[0-9]+(?:\\\\.0*)?)\\\\z') then safe_cast(split(x, '.')[safe_offset(0)] as int64) end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'integer': 'safe_cast(«raw» as int64)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -9223372036854775808e0 and «raw» < 9223372036854775808e0 then cast(«raw» as int64) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as int64)',
    },
    'float64': {
      'type': 'float64',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?[0-9]\u007b16,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when safe_cast(x as float64) >= -9223372036854775808e0 and safe_cast(x as float64) < 9223372036854775808e0 then cast(safe_cast(x as float64) as int64) end = safe_cast(split(x, '.')[safe_offset(0)] as int64) then safe_cast(x as float64) end when regexp_contains(x, '\\\\A(?:[+-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (not (is_inf(safe_cast(x as float64)) or is_nan(safe_cast(x as float64)))) and (safe_cast(x as float64) <> 0 or regexp_contains(x, '\\\\A(?:[+-]?[0.]+(?:[eE].*)?)\\\\z')) then safe_cast(x as float64) end end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'float': 'case when (not (is_inf(«raw») or is_nan(«raw»))) then «raw» end',
      'narrow integer|narrow numeric': 'cast(«raw» as float64)',
    },
    'boolean': {
      'type': 'bool',
      'text|plain': "case when lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as bool)',
    },
    'date': {
      'type': 'date',
      'text|plain': "(select (select case when cast(cast(x as date) as datetime) = x then cast(x as date) end from unnest([case when regexp_contains(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then (select safe.datetime_add(safe_cast(substr(x, 1, 10) || ' ' || coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '') || substr('00:00:00', length(coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '')) + 1) as datetime), interval if(regexp_contains(x, '^.\u007b16,\u007d-'), 1, -1) * (coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-](..)') as int64), 0) * 60 + coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-]..:?([0-9]\u007b2\u007d)') as int64), 0)) minute) from unnest([replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')]) as x) end]) as x) from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'date': 'case when true then «raw» end',
      'timestamp': 'case when true and safe_cast(«raw» as datetime) = «raw» then (select case when cast(cast(x as date) as datetime) = x then cast(x as date) end from unnest([safe_cast(«raw» as datetime)]) as x) end',
      'timestamptz': "case when true and safe_cast(«raw» as timestamp) = «raw» then (select case when cast(cast(x as date) as datetime) = x then cast(x as date) end from unnest([datetime(«raw», 'UTC')]) as x) end",
    },
    'time': {
      'type': 'time',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?)\\\\z') then safe_cast(substr(x || substr('00:00:00', length(x) + 1), 1, 15) as time) end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
    },
    'timestamp': {
      'type': 'datetime',
      'text|plain': "(select case when regexp_contains(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then (select safe.datetime_add(safe_cast(substr(x, 1, 10) || ' ' || coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '') || substr('00:00:00', length(coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '')) + 1) as datetime), interval if(regexp_contains(x, '^.\u007b16,\u007d-'), 1, -1) * (coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-](..)') as int64), 0) * 60 + coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-]..:?([0-9]\u007b2\u007d)') as int64), 0)) minute) from unnest([replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')]) as x) end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'date': 'case when true then safe_cast(«raw» as datetime) end',
      'timestamp': 'case when true and safe_cast(«raw» as datetime) = «raw» then «raw» end',
      'timestamptz': "case when true and safe_cast(«raw» as timestamp) = «raw» then datetime(«raw», 'UTC') end",
    },
    'timestamptz': {
      'type': 'timestamp',
      'text|plain': "(select timestamp(case when regexp_contains(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then (select safe.datetime_add(safe_cast(substr(x, 1, 10) || ' ' || coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '') || substr('00:00:00', length(coalesce(regexp_extract(x, '^.\u007b11\u007d([0-9:]+(?:[.][0-9]\u007b1,6\u007d)?)'), '')) + 1) as datetime), interval if(regexp_contains(x, '^.\u007b16,\u007d-'), 1, -1) * (coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-](..)') as int64), 0) * 60 + coalesce(cast(regexp_extract(x, '^.\u007b16,\u007d[+-]..:?([0-9]\u007b2\u007d)') as int64), 0)) minute) from unnest([replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')]) as x) end, 'UTC') from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'date': "case when true then timestamp(safe_cast(«raw» as datetime), 'UTC') end",
      'timestamp': "case when true and safe_cast(«raw» as datetime) = «raw» then timestamp(safe_cast(«raw» as datetime), 'UTC') end",
      'timestamptz': 'case when true and safe_cast(«raw» as timestamp) = «raw» then «raw» end',
    },
    'uuid': {
      'type': 'string',
      'text|plain': "case when regexp_contains(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '\\\\A(?:[0-9a-fA-F]\u007b8\u007d(?:-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d)\\\\z') then lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) end",
      'uuid': 'lower(«raw»)',
    },
    'binary': {
      'type': 'bytes',
      'text': "case when not («raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then cast(«raw» as bytes) end",
      'plain|binary': 'cast(«raw» as bytes)',
    },
    'json': {
      'type': 'json',
      'text|plain': 'safe.parse_json(«raw»)',
    },
    'array': {
      'type': 'json',
      'text|plain': "case when substr(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '[' then safe.parse_json(«raw») end",
    },
    'struct': {
      'type': 'json',
      'text|plain': "case when substr(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '\u007b' then safe.parse_json(«raw») end",
    },
    'integer16': {
      'type': 'int64',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?[0-9]+(?:\\\\.0*)?)\\\\z') then if(safe_cast(split(x, '.')[safe_offset(0)] as int64) between -32768 and 32767, safe_cast(split(x, '.')[safe_offset(0)] as int64), null) end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'integer': 'if(safe_cast(«raw» as int64) between -32768 and 32767, safe_cast(«raw» as int64), null)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -32768e0 and «raw» < 32768e0 then cast(«raw» as int64) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as int64)',
    },
    'integer32': {
      'type': 'int64',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?[0-9]+(?:\\\\.0*)?)\\\\z') then if(safe_cast(split(x, '.')[safe_offset(0)] as int64) between -2147483648 and 2147483647, safe_cast(split(x, '.')[safe_offset(0)] as int64), null) end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'integer': 'if(safe_cast(«raw» as int64) between -2147483648 and 2147483647, safe_cast(«raw» as int64), null)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -2147483648e0 and «raw» < 2147483648e0 then cast(«raw» as int64) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as int64)',
    },
    'numeric(p,s)': {
      'type': 'bignumeric',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?(?:[0-9]+(?:\\\\.[0-9]\u007b0,«scale»\u007d0*)?|\\\\.[0-9]\u007b1,«scale»\u007d0*))\\\\z') then if(abs(round(safe_cast(x as bignumeric), «scale»)) < bignumeric '1e«whole»', cast(round(safe_cast(x as bignumeric), «scale») as bignumeric), null) when regexp_contains(x, '\\\\A(?:[+-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][+-]?[0-9]\u007b1,3\u007d)\\\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '')) - length(regexp_replace(x, '^[+-]|[.eE].*', '')) - cast(regexp_replace(x, '.*[eE][+]?', '') as int64) <= «scale» or regexp_contains(x, '\\\\A(?:[+-]?[0.]+(?:[eE].*)?)\\\\z') then if(abs(round(safe_cast(if(abs(round(safe_cast(x as bignumeric), «scale»)) < bignumeric '1e«widest»', cast(round(safe_cast(x as bignumeric), «scale») as bignumeric), null) as bignumeric), «scale»)) < bignumeric '1e«whole»', cast(round(safe_cast(if(abs(round(safe_cast(x as bignumeric), «scale»)) < bignumeric '1e«widest»', cast(round(safe_cast(x as bignumeric), «scale») as bignumeric), null) as bignumeric), «scale») as bignumeric), null) end end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'integer': "if(abs(round(safe_cast(«raw» as bignumeric), «scale»)) < bignumeric '1e«whole»', cast(round(safe_cast(«raw» as bignumeric), «scale») as bignumeric), null)",
      'numeric': "case when «raw» = round(«raw», «scale») then if(abs(round(safe_cast(«raw» as bignumeric), «scale»)) < bignumeric '1e«whole»', cast(round(safe_cast(«raw» as bignumeric), «scale») as bignumeric), null) end",
      'narrow integer|narrow numeric': 'cast(«raw» as bignumeric)',
    },
    'numeric(p,0)': {
      'type': 'bignumeric',
      'text|plain': "(select case when regexp_contains(x, '\\\\A(?:[+-]?(?:[0-9]+(?:\\\\.[0-9]\u007b0,0\u007d0*)?|\\\\.0+))\\\\z') then if(abs(round(safe_cast(x as bignumeric), 0)) < bignumeric '1e«whole»', cast(round(safe_cast(x as bignumeric), 0) as bignumeric), null) when regexp_contains(x, '\\\\A(?:[+-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][+-]?[0-9]\u007b1,3\u007d)\\\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '')) - length(regexp_replace(x, '^[+-]|[.eE].*', '')) - cast(regexp_replace(x, '.*[eE][+]?', '') as int64) <= 0 or regexp_contains(x, '\\\\A(?:[+-]?[0.]+(?:[eE].*)?)\\\\z') then if(abs(round(safe_cast(if(abs(round(safe_cast(x as bignumeric), 0)) < bignumeric '1e38', cast(round(safe_cast(x as bignumeric), 0) as bignumeric), null) as bignumeric), 0)) < bignumeric '1e«whole»', cast(round(safe_cast(if(abs(round(safe_cast(x as bignumeric), 0)) < bignumeric '1e38', cast(round(safe_cast(x as bignumeric), 0) as bignumeric), null) as bignumeric), 0) as bignumeric), null) end end from unnest([trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')]) as x)",
      'integer': "if(abs(round(safe_cast(«raw» as bignumeric), 0)) < bignumeric '1e«whole»', cast(round(safe_cast(«raw» as bignumeric), 0) as bignumeric), null)",
      'numeric': "case when «raw» = round(«raw», 0) then if(abs(round(safe_cast(«raw» as bignumeric), 0)) < bignumeric '1e«whole»', cast(round(safe_cast(«raw» as bignumeric), 0) as bignumeric), null) end",
      'narrow integer|narrow numeric': 'cast(«raw» as bignumeric)',
    },
    'as text': {
      'integer|numeric|boolean|date|uuid': 'cast(«raw» as string)',
      'float|float32': "regexp_replace(cast(«raw» as string), '^(-?[0-9]+)$', '\\\\1.0')",
      'time': "format_time('%H:%M:%E*S', «raw»)",
      'timestamp': "format_datetime('%E4Y-%m-%d %H:%M:%E*S', «raw»)",
      'timestamptz': "(format_datetime('%E4Y-%m-%d %H:%M:%E*S', datetime(«raw», 'UTC')) || '+00')",
      'binary': 'safe_cast(«raw» as string)',
      'json|array|struct|other': 'if(«raw» is null, null, to_json_string(«raw»))',
    },
    'empty': {
      'text': "(«raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '')",
    },
  }) }}
{% endmacro %}

{% macro bigquery___engine() %}
  {{ return('bigquery') }}
{% endmacro %}

{% macro bigquery___dialect() %}
  {{ return({'varchar': 'string', 'timestamp': 'datetime', 'stand_ins': {'uuid': 'text', 'integer': 'integer', 'numeric': 'numeric'}, 'has_self_test': true, 'contains:tt': '(strpos(«first», «second») > 0)', 'join_texts': 'array_to_string([«second»], «first»)', 'stored_record': '«first»', 'text_to_join': '«second»'}) }}
{% endmacro %}

{% macro duckdb___found_types() %}
  {{ return({'float': {'family': 'float', 'bits': 32}, 'double': {'family': 'float', 'bits': 64}, 'decimal': {'family': 'numeric'}, 'varchar': {'family': 'text'}, 'enum': {'family': 'text'}, 'blob': {'family': 'binary'}, 'time': {'family': 'time'}, 'time_ns': {'family': 'time'}, 'time with time zone': {'family': 'time'}, 'timestamp': {'family': 'timestamp'}, 'timestamp_s': {'family': 'timestamp'}, 'timestamp_ms': {'family': 'timestamp'}, 'timestamp_ns': {'family': 'timestamp'}, 'timestamp with time zone': {'family': 'timestamptz'}, 'timestamptz_ns': {'family': 'timestamptz'}, 'struct': {'family': 'struct'}, 'map': {'family': 'struct'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'uuid': {'family': 'uuid'}, 'json': {'family': 'json'}, 'tinyint': {'family': 'integer', 'bits': 8}, 'smallint': {'family': 'integer', 'bits': 16}, 'integer': {'family': 'integer', 'bits': 32}, 'bigint': {'family': 'integer', 'bits': 64}, 'hugeint': {'family': 'integer', 'bits': 128}, 'utinyint': {'family': 'integer', 'bits': 16}, 'usmallint': {'family': 'integer', 'bits': 32}, 'uinteger': {'family': 'integer', 'bits': 64}, 'ubigint': {'family': 'integer', 'bits': 128}, 'uhugeint': {'family': 'integer', 'bits': 256}, '"null"': {'family': 'null'}}) }}
{% endmacro %}

{% macro duckdb___conversions() %}
  {{ return({
    'text': {
      'type': 'varchar',
      'text': "case when not («raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end) then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'bigint',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]+(?:\\.0*)?') then try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) end",
      'integer': 'try_cast(«raw» as bigint)',
      'float': 'case when «raw» = floor(«raw») then try_cast(«raw» as bigint) end',
      'float32': 'case when «raw» = floor(«raw») then try_cast(cast(«raw» as double) as bigint) end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'float64': {
      'type': 'double',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]\u007b16,18\u007d(?:\\.0*)?') then case when try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as double) as bigint) = try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as double) end when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?') then case when isfinite(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as double)) and (try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as double) <> 0 or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?')) then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as double) end end",
      'float': 'case when isfinite(«raw») then «raw» end',
      'float32': 'case when isfinite(«raw») then cast(cast(«raw» as varchar) as double) end',
      'narrow integer|narrow numeric': 'cast(«raw» as double)',
    },
    'boolean': {
      'type': 'boolean',
      'text|plain': "case when lower(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as boolean)',
    },
    'date': {
      'type': 'date',
      'text|plain': "case when cast(cast(case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\u007b16,\u007d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b16\u007d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end as date) as timestamp) = case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\u007b16,\u007d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b16\u007d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end then cast(case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\u007b16,\u007d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b16\u007d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end as date) end",
      'date': 'case when isfinite(«raw») then «raw» end',
      'timestamp': 'case when isfinite(«raw») and try_cast(«raw» as timestamp) = «raw» then case when cast(cast(try_cast(«raw» as timestamp) as date) as timestamp) = try_cast(«raw» as timestamp) then cast(try_cast(«raw» as timestamp) as date) end end',
      'timestamptz': 'case when isfinite(«raw») and try_cast(«raw» as timestamptz) = «raw» then case when cast(cast(make_timestamp(epoch_us(«raw»)) as date) as timestamp) = make_timestamp(epoch_us(«raw»)) then cast(make_timestamp(epoch_us(«raw»)) as date) end end',
    },
    'time': {
      'type': 'time',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as time) end",
    },
    'timestamp': {
      'type': 'timestamp',
      'text|plain': "case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\u007b16,\u007d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b16\u007d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end",
      'date': 'case when isfinite(«raw») then try_cast(«raw» as timestamp) end',
      'timestamp': 'case when isfinite(«raw») and try_cast(«raw» as timestamp) = «raw» then «raw» end',
      'timestamptz': 'case when isfinite(«raw») and try_cast(«raw» as timestamptz) = «raw» then make_timestamp(epoch_us(«raw»)) end',
    },
    'timestamptz': {
      'type': 'timestamptz',
      'text|plain': "make_timestamptz(epoch_us(case when regexp_full_match(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), '(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?') then case when regexp_full_match(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '.\u007b16,\u007d[+-].*|.*Z') then make_timestamp(epoch_us(try_cast(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b16\u007d)([Z+-])', '\\1:00\\2') as timestamptz))) else try_cast(replace(replace(replace(regexp_replace(upper(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160))), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as timestamp) end end))",
      'date': 'case when isfinite(«raw») then make_timestamptz(epoch_us(try_cast(«raw» as timestamp))) end',
      'timestamp': 'case when isfinite(«raw») and try_cast(«raw» as timestamp) = «raw» then make_timestamptz(epoch_us(try_cast(«raw» as timestamp))) end',
      'timestamptz': 'case when isfinite(«raw») and try_cast(«raw» as timestamptz) = «raw» then «raw» end',
    },
    'uuid': {
      'type': 'uuid',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[0-9a-fA-F]\u007b8\u007d(?:-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as uuid) end",
      'uuid': 'cast(«raw» as uuid)',
    },
    'binary': {
      'type': 'blob',
      'text': "case when not («raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end) then encode(«raw») end",
      'plain': 'encode(«raw»)',
      'binary': 'cast(«raw» as blob)',
    },
    'json': {
      'type': 'json',
      'text|plain': "case when not regexp_full_match(«raw», '(?is)(?:[^\"]|\"(?:[^\"\\\\]|\\\\.)*\")*(?:nan|inf|,\\s*[\\]\u007d]).*') then try_cast(«raw» as json) end",
    },
    'array': {
      'type': 'json',
      'text|plain': "case when substr(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), 1, 1) = '[' then case when not regexp_full_match(«raw», '(?is)(?:[^\"]|\"(?:[^\"\\\\]|\\\\.)*\")*(?:nan|inf|,\\s*[\\]\u007d]).*') then try_cast(«raw» as json) end end",
    },
    'struct': {
      'type': 'json',
      'text|plain': "case when substr(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), 1, 1) = '\u007b' then case when not regexp_full_match(«raw», '(?is)(?:[^\"]|\"(?:[^\"\\\\]|\\\\.)*\")*(?:nan|inf|,\\s*[\\]\u007d]).*') then try_cast(«raw» as json) end end",
    },
    'integer16': {
      'type': 'smallint',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]+(?:\\.0*)?') then try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as smallint) end",
      'integer': 'try_cast(«raw» as smallint)',
      'float': 'case when «raw» = floor(«raw») then try_cast(«raw» as smallint) end',
      'float32': 'case when «raw» = floor(«raw») then try_cast(cast(«raw» as double) as smallint) end',
      'narrow integer|narrow numeric': 'cast(«raw» as smallint)',
    },
    'integer32': {
      'type': 'integer',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]+(?:\\.0*)?') then try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as integer) end",
      'integer': 'try_cast(«raw» as integer)',
      'float': 'case when «raw» = floor(«raw») then try_cast(«raw» as integer) end',
      'float32': 'case when «raw» = floor(«raw») then try_cast(cast(«raw» as double) as integer) end',
      'narrow integer|narrow numeric': 'cast(«raw» as integer)',
    },
    'float32': {
      'type': 'float',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]\u007b8,18\u007d(?:\\.0*)?') then case when try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) as bigint) = try_cast(split_part(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?') then case when isfinite(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float)) and (try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) <> 0 or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?')) then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end end",
      'float': "case when «raw» in (cast(cast(case when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]\u007b8,18\u007d(?:\\.0*)?') then case when try_cast(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) as bigint) = try_cast(split_part(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?') then case when isfinite(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float)) and (try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) <> 0 or regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?')) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end end as varchar) as double), cast(case when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]\u007b8,18\u007d(?:\\.0*)?') then case when try_cast(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) as bigint) = try_cast(split_part(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?') then case when isfinite(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float)) and (try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) <> 0 or regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?')) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end end as double)) then case when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0-9]\u007b8,18\u007d(?:\\.0*)?') then case when try_cast(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) as bigint) = try_cast(split_part(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.', 1) as bigint) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end when regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]\u007b1,3\u007d)?') then case when isfinite(try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float)) and (try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) <> 0 or regexp_full_match(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?')) then try_cast(trim(cast(«raw» as varchar), chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as float) end end end",
      'float32': 'case when isfinite(«raw») then «raw» end',
      'narrow integer|narrow numeric': 'cast(«raw» as float)',
    },
    'numeric(p,s)': {
      'type': 'decimal(«precision»,«scale»)',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+(?:\\.[0-9]\u007b0,«scale»\u007d0*)?|\\.[0-9]\u007b1,«scale»\u007d0*)') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(«precision»,«scale»)) when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][+-]?[0-9]\u007b1,3\u007d') then case when length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.*[eE][+]?', '', 'g') as bigint) <= «scale» or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?') then try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(38,«scale»)) as decimal(«precision»,«scale»)) end end",
      'integer': 'try_cast(«raw» as decimal(«precision»,«scale»))',
      'numeric': 'case when «raw» = round(«raw», «scale») then try_cast(«raw» as decimal(«precision»,«scale»)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,«scale»))',
    },
    'numeric(p,0)': {
      'type': 'decimal(«precision»,0)',
      'text|plain': "case when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+(?:\\.[0-9]\u007b0,0\u007d0*)?|\\.0+)') then try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(«precision»,0)) when regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][+-]?[0-9]\u007b1,3\u007d') then case when length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '.*[eE][+]?', '', 'g') as bigint) <= 0 or regexp_full_match(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)), '[+-]?[0.]+(?:[eE].*)?') then try_cast(try_cast(trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) as decimal(38,0)) as decimal(«precision»,0)) end end",
      'integer': 'try_cast(«raw» as decimal(«precision»,0))',
      'numeric': 'case when «raw» = round(«raw», 0) then try_cast(«raw» as decimal(«precision»,0)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,0))',
    },
    'as text': {
      'integer|numeric|float|boolean|date|time|timestamp|timestamptz|uuid|json|other|float32': 'cast(«raw» as varchar)',
      'binary': 'try(decode(«raw»))',
      'array|struct': 'cast(to_json(«raw») as varchar)',
    },
    'empty': {
      'text': "(«raw» is null or case when «raw» < '!' or «raw» >= chr(160) then trim(«raw», chr(32) || chr(9) || chr(13) || chr(10) || chr(160)) = '' else false end)",
    },
  }) }}
{% endmacro %}

{% macro duckdb___engine() %}
  {{ return('duckdb') }}
{% endmacro %}

{% macro duckdb___dialect() %}
  {{ return({'varchar': 'varchar', 'timestamp': 'timestamp', 'stand_ins': {}, 'has_self_test': false, 'contains:tt': 'contains(«first», «second»)', 'join_texts': 'concat_ws(«first»,«second»)', 'stored_record': 'cast(«first» as json)', 'text_to_join': '«second»'}) }}
{% endmacro %}

{% macro postgres___found_types() %}
  {{ return({'smallint': {'family': 'integer', 'bits': 16}, 'integer': {'family': 'integer', 'bits': 32}, 'bigint': {'family': 'integer', 'bits': 64}, 'real': {'family': 'float', 'bits': 32}, 'double precision': {'family': 'float', 'bits': 64}, 'text': {'family': 'text'}, 'character varying': {'family': 'text'}, 'character': {'family': 'text'}, 'bpchar': {'family': 'text'}, 'name': {'family': 'text'}, 'citext': {'family': 'text'}, 'bytea': {'family': 'binary'}, 'json': {'family': 'json'}, 'jsonb': {'family': 'json'}, 'time without time zone': {'family': 'time'}, 'time with time zone': {'family': 'time'}, 'timestamp without time zone': {'family': 'timestamp'}, 'timestamp with time zone': {'family': 'timestamptz'}, 'numeric': {'family': 'numeric'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'uuid': {'family': 'uuid'}, 'array': {'family': 'array'}, 'struct': {'family': 'struct'}}) }}
{% endmacro %}

{% macro postgres___conversions() %}
  {{ return({
    'text': {
      'type': 'text',
      'text': "case when not («raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '') then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'bigint',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\Z') then (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'integer': '(select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select «raw» as x offset 0) as once)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -9223372036854775808e0 and «raw» < 9223372036854775808e0 then cast(«raw» as bigint) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double precision) >= -9223372036854775808e0 and cast(«raw» as double precision) < 9223372036854775808e0 then cast(cast(«raw» as double precision) as bigint) end end',
      'narrow integer': 'cast(«raw» as bigint)',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as bigint)",
    },
    'float64': {
      'type': 'double precision',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]\u007b16,18\u007d(?:\\.0*)?)\\Z') then case when case when (select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) >= -9223372036854775808e0 and (select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) < 9223372036854775808e0 then cast((select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) as bigint) end = (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) then (select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) end when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\Z') then case when ((select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) > '-infinity' and (select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) < 'infinity') and ((select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) <> 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z')) then (select case when abs(cast(cast(x as text) as numeric)) between 2.4703282292062328e-324 and 1.7976931348623158e308 or cast(cast(x as text) as numeric) = 0 then cast(x as double precision) end from (select x as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'float': "case when («raw» > '-infinity' and «raw» < 'infinity') then «raw» end",
      'float32': "case when («raw» > '-infinity' and «raw» < 'infinity') then cast(regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0') as double precision) end",
      'narrow integer': 'cast(«raw» as double precision)',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as double precision)",
    },
    'boolean': {
      'type': 'boolean',
      'text|plain': "case when lower(btrim(«raw», E' \\t\\r\\n\\u00a0')) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(btrim(«raw», E' \\t\\r\\n\\u00a0')) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as boolean)',
    },
    'date': {
      'type': 'date',
      'text|plain': "(select (select case when cast(cast(x as date) as timestamp) = x then cast(x as date) end from (select case when (upper(x) ~ '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\Z') then (select case when cast(substr(x, 6, 2) as integer) between 1 and 12 then case when extract(day from make_date(cast(substr(x, 1, 4) as integer), cast(substr(x, 6, 2) as integer), 1) + cast(substr(x, 9, 2) as integer) - 1) = cast(substr(x, 9, 2) as integer) then case when x ~ '^.\u007b16,\u007d[Z+-]' then timezone('UTC', cast(x as timestamptz)) else cast(x as timestamp) end end end from (select replace(replace(replace(regexp_replace(upper(x), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as x offset 0) as once) end as x offset 0) as once) from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'date': "case when («raw» > '-infinity' and «raw» < 'infinity') then «raw» end",
      'timestamp': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamp) = «raw» then (select case when cast(cast(x as date) as timestamp) = x then cast(x as date) end from (select cast(«raw» as timestamp) as x offset 0) as once) end",
      'timestamptz': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamptz) = «raw» then (select case when cast(cast(x as date) as timestamp) = x then cast(x as date) end from (select timezone('UTC', «raw») as x offset 0) as once) end",
    },
    'time': {
      'type': 'time',
      'text|plain': "(select case when (x ~ '\\A(?:(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?)\\Z') then cast(x as time) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
    },
    'timestamp': {
      'type': 'timestamp',
      'text|plain': "(select case when (upper(x) ~ '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\Z') then (select case when cast(substr(x, 6, 2) as integer) between 1 and 12 then case when extract(day from make_date(cast(substr(x, 1, 4) as integer), cast(substr(x, 6, 2) as integer), 1) + cast(substr(x, 9, 2) as integer) - 1) = cast(substr(x, 9, 2) as integer) then case when x ~ '^.\u007b16,\u007d[Z+-]' then timezone('UTC', cast(x as timestamptz)) else cast(x as timestamp) end end end from (select replace(replace(replace(regexp_replace(upper(x), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'date': "case when («raw» > '-infinity' and «raw» < 'infinity') then cast(«raw» as timestamp) end",
      'timestamp': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamp) = «raw» then «raw» end",
      'timestamptz': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamptz) = «raw» then timezone('UTC', «raw») end",
    },
    'timestamptz': {
      'type': 'timestamptz',
      'text|plain': "(select timezone('UTC', case when (upper(x) ~ '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\Z') then (select case when cast(substr(x, 6, 2) as integer) between 1 and 12 then case when extract(day from make_date(cast(substr(x, 1, 4) as integer), cast(substr(x, 6, 2) as integer), 1) + cast(substr(x, 9, 2) as integer) - 1) = cast(substr(x, 9, 2) as integer) then case when x ~ '^.\u007b16,\u007d[Z+-]' then timezone('UTC', cast(x as timestamptz)) else cast(x as timestamp) end end end from (select replace(replace(replace(regexp_replace(upper(x), ' ?UTC', '', 'g'), ' +', '+'), ' -', '-'), ' Z', 'Z') as x offset 0) as once) end) from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'date': "case when («raw» > '-infinity' and «raw» < 'infinity') then timezone('UTC', cast(«raw» as timestamp)) end",
      'timestamp': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamp) = «raw» then timezone('UTC', cast(«raw» as timestamp)) end",
      'timestamptz': "case when («raw» > '-infinity' and «raw» < 'infinity') and cast(«raw» as timestamptz) = «raw» then «raw» end",
    },
    'uuid': {
      'type': 'uuid',
      'text|plain': "case when (btrim(«raw», E' \\t\\r\\n\\u00a0') ~ '\\A(?:[0-9a-fA-F]\u007b8\u007d(?:-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d)\\Z') then cast(btrim(«raw», E' \\t\\r\\n\\u00a0') as uuid) end",
      'uuid': 'cast(«raw» as uuid)',
    },
    'binary': {
      'type': 'bytea',
      'text': "case when not («raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '') then convert_to(«raw», 'UTF8') end",
      'plain': "convert_to(«raw», 'UTF8')",
      'binary': 'cast(«raw» as bytea)',
    },
    'json': {
      'type': 'jsonb',
      'text|plain': "(select case when x !~ '[\\u0001\\u0002]' and exists (with recursive steps (rest) as (select regexp_replace(regexp_replace(regexp_replace(x, '\"(?:[^\"\\\\\\u0001-\\u001f]|\\\\(?:[\"\\\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]\u007b2\u007d\\\\u[dD][c-fC-F][0-9a-fA-F]\u007b2\u007d|u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]\u007b4\u007d))*\"', chr(1), 'g'), 'true|false|null|-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]\u007b1,4\u007d)?', chr(2), 'g'), '[ \\t\\r\\n]', '', 'g') union select regexp_replace(rest, '\\[(?:[\\u0001\\u0002](?:,[\\u0001\\u0002])*)?\\]|\\\u007b(?:\\u0001:[\\u0001\\u0002](?:,\\u0001:[\\u0001\\u0002])*)?\\\u007d', chr(2), 'g') from steps) select from steps where rest in (chr(1), chr(2))) then cast(x as jsonb) end from (select «raw» as x offset 0) as once)",
    },
    'array': {
      'type': 'jsonb',
      'text|plain': "case when substr(btrim(«raw», E' \\t\\r\\n\\u00a0'), 1, 1) = '[' then (select case when x !~ '[\\u0001\\u0002]' and exists (with recursive steps (rest) as (select regexp_replace(regexp_replace(regexp_replace(x, '\"(?:[^\"\\\\\\u0001-\\u001f]|\\\\(?:[\"\\\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]\u007b2\u007d\\\\u[dD][c-fC-F][0-9a-fA-F]\u007b2\u007d|u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]\u007b4\u007d))*\"', chr(1), 'g'), 'true|false|null|-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]\u007b1,4\u007d)?', chr(2), 'g'), '[ \\t\\r\\n]', '', 'g') union select regexp_replace(rest, '\\[(?:[\\u0001\\u0002](?:,[\\u0001\\u0002])*)?\\]|\\\u007b(?:\\u0001:[\\u0001\\u0002](?:,\\u0001:[\\u0001\\u0002])*)?\\\u007d', chr(2), 'g') from steps) select from steps where rest in (chr(1), chr(2))) then cast(x as jsonb) end from (select «raw» as x offset 0) as once) end",
    },
    'struct': {
      'type': 'jsonb',
      'text|plain': "case when substr(btrim(«raw», E' \\t\\r\\n\\u00a0'), 1, 1) = '\u007b' then (select case when x !~ '[\\u0001\\u0002]' and exists (with recursive steps (rest) as (select regexp_replace(regexp_replace(regexp_replace(x, '\"(?:[^\"\\\\\\u0001-\\u001f]|\\\\(?:[\"\\\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]\u007b2\u007d\\\\u[dD][c-fC-F][0-9a-fA-F]\u007b2\u007d|u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]\u007b4\u007d))*\"', chr(1), 'g'), 'true|false|null|-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][+-]?[0-9]\u007b1,4\u007d)?', chr(2), 'g'), '[ \\t\\r\\n]', '', 'g') union select regexp_replace(rest, '\\[(?:[\\u0001\\u0002](?:,[\\u0001\\u0002])*)?\\]|\\\u007b(?:\\u0001:[\\u0001\\u0002](?:,\\u0001:[\\u0001\\u0002])*)?\\\u007d', chr(2), 'g') from steps) select from steps where rest in (chr(1), chr(2))) then cast(x as jsonb) end from (select «raw» as x offset 0) as once) end",
    },
    'integer16': {
      'type': 'smallint',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\Z') then (select case when cast(cast(x as text) as numeric) between -32768 and 32767 then cast(x as smallint) end from (select split_part(x, '.', 1) as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'integer': '(select case when cast(cast(x as text) as numeric) between -32768 and 32767 then cast(x as smallint) end from (select «raw» as x offset 0) as once)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -32768e0 and «raw» < 32768e0 then cast(«raw» as smallint) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double precision) >= -32768e0 and cast(«raw» as double precision) < 32768e0 then cast(cast(«raw» as double precision) as smallint) end end',
      'narrow integer': 'cast(«raw» as smallint)',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as smallint)",
    },
    'integer32': {
      'type': 'integer',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\Z') then (select case when cast(cast(x as text) as numeric) between -2147483648 and 2147483647 then cast(x as integer) end from (select split_part(x, '.', 1) as x offset 0) as once) end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'integer': '(select case when cast(cast(x as text) as numeric) between -2147483648 and 2147483647 then cast(x as integer) end from (select «raw» as x offset 0) as once)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -2147483648e0 and «raw» < 2147483648e0 then cast(«raw» as integer) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double precision) >= -2147483648e0 and cast(«raw» as double precision) < 2147483648e0 then cast(cast(«raw» as double precision) as integer) end end',
      'narrow integer': 'cast(«raw» as integer)',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as integer)",
    },
    'float32': {
      'type': 'real',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\Z') then case when case when (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) >= -9223372036854775808e0 and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 9223372036854775808e0 then cast((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) as bigint) end = (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\Z') then case when ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) > '-infinity' and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 'infinity') and ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) <> 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z')) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'float': "case when «raw» in (cast(cast((select case when (x ~ '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\Z') then case when case when (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) >= -9223372036854775808e0 and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 9223372036854775808e0 then cast((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) as bigint) end = (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\Z') then case when ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) > '-infinity' and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 'infinity') and ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) <> 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z')) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end end from (select btrim(regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0'), E' \\t\\r\\n\\u00a0') as x offset 0) as once) as text) as double precision), cast((select case when (x ~ '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\Z') then case when case when (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) >= -9223372036854775808e0 and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 9223372036854775808e0 then cast((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) as bigint) end = (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\Z') then case when ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) > '-infinity' and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 'infinity') and ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) <> 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z')) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end end from (select btrim(regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0'), E' \\t\\r\\n\\u00a0') as x offset 0) as once) as double precision)) then (select case when (x ~ '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\Z') then case when case when (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) >= -9223372036854775808e0 and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 9223372036854775808e0 then cast((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) as bigint) end = (select case when cast(cast(x as text) as numeric) between -9223372036854775808 and 9223372036854775807 then cast(x as bigint) end from (select split_part(x, '.', 1) as x offset 0) as once) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\Z') then case when ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) > '-infinity' and (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) < 'infinity') and ((select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) <> 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z')) then (select case when abs(cast(cast(x as text) as numeric)) between 7.0064924e-46 and 3.4028235677e38 or cast(cast(x as text) as numeric) = 0 then cast(x as real) end from (select x as x offset 0) as once) end end from (select btrim(regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0'), E' \\t\\r\\n\\u00a0') as x offset 0) as once) end",
      'float32': "case when («raw» > '-infinity' and «raw» < 'infinity') then «raw» end",
      'narrow integer': 'cast(«raw» as real)',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as real)",
    },
    'numeric(p,s)': {
      'type': 'numeric(«precision»,«scale»)',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\u007b0,«scale»\u007d0*)?|\\.[0-9]\u007b1,«scale»\u007d0*))\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,«scale»)) end from (select x as x offset 0) as once) when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\u007b1,3\u007d)\\Z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(x, '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(x, '.*[eE][+]?', '', 'g') as bigint) <= «scale» or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,«scale»)) end from (select (select case when abs(cast(cast(x as text) as numeric)) < 1e«widest» then cast(x as numeric(38,«scale»)) end from (select x as x offset 0) as once) as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'integer': '(select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,«scale»)) end from (select «raw» as x offset 0) as once)',
      'numeric': 'case when «raw» = round(«raw», «scale») then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,«scale»)) end from (select «raw» as x offset 0) as once) end',
      'narrow integer': 'cast(«raw» as numeric(«precision»,«scale»))',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as numeric(«precision»,«scale»))",
    },
    'numeric(p,0)': {
      'type': 'numeric(«precision»,0)',
      'text|plain': "(select case when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\u007b0,0\u007d0*)?|\\.0+))\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,0)) end from (select x as x offset 0) as once) when (x ~ '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\u007b1,3\u007d)\\Z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '', 'g')) - length(regexp_replace(x, '^[+-]|[.eE].*', '', 'g')) - cast(regexp_replace(x, '.*[eE][+]?', '', 'g') as bigint) <= 0 or (x ~ '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\Z') then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,0)) end from (select (select case when abs(cast(cast(x as text) as numeric)) < 1e38 then cast(x as numeric(38,0)) end from (select x as x offset 0) as once) as x offset 0) as once) end end from (select btrim(«raw», E' \\t\\r\\n\\u00a0') as x offset 0) as once)",
      'integer': '(select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,0)) end from (select «raw» as x offset 0) as once)',
      'numeric': 'case when «raw» = round(«raw», 0) then (select case when abs(cast(cast(x as text) as numeric)) < 1e«whole» then cast(x as numeric(«precision»,0)) end from (select «raw» as x offset 0) as once) end',
      'narrow integer': 'cast(«raw» as numeric(«precision»,0))',
      'narrow numeric': "cast(nullif(«raw», 'NaN') as numeric(«precision»,0))",
    },
    'as text': {
      'integer|numeric|boolean|date|time|timestamp|uuid|json|other': 'cast(«raw» as text)',
      'float|float32': "regexp_replace(cast(«raw» as text), '^(-?[0-9]+)$', '\\1.0')",
      'timestamptz': "(cast(timezone('UTC', «raw») as text) || '+00')",
      'binary': "convert_from(«raw», 'UTF8')",
      'array|struct': 'cast(to_jsonb(«raw») as text)',
    },
    'empty': {
      'text': "(«raw» is null or btrim(«raw», E' \\t\\r\\n\\u00a0') = '')",
    },
  }) }}
{% endmacro %}

{% macro postgres___engine() %}
  {{ return('postgres') }}
{% endmacro %}

{% macro postgres___dialect() %}
  {{ return({'varchar': 'varchar', 'timestamp': 'timestamp', 'stand_ins': {}, 'has_self_test': false, 'contains:tt': '(strpos(«first», «second») > 0)', 'join_texts': 'concat_ws(«first»,«second»)', 'stored_record': 'cast(«first» as jsonb)', 'text_to_join': '«second»'}) }}
{% endmacro %}

{% macro snowflake___found_types() %}
  {{ return({'number': {'family': 'numeric'}, 'fixed': {'family': 'numeric'}, 'decimal': {'family': 'numeric'}, 'float': {'family': 'float', 'bits': 64}, 'real': {'family': 'float', 'bits': 64}, 'text': {'family': 'text'}, 'varchar': {'family': 'text'}, 'timestamp_ntz': {'family': 'timestamp'}, 'timestamp_tz': {'family': 'timestamptz'}, 'timestamp_ltz': {'family': 'timestamptz'}, 'variant': {'family': 'json'}, 'object': {'family': 'struct'}, 'map': {'family': 'struct'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'time': {'family': 'time'}, 'binary': {'family': 'binary'}, 'array': {'family': 'array'}, 'uuid': {'family': 'uuid'}}) }}
{% endmacro %}

{% macro snowflake___conversions() %}
  {{ return({
    'text': {
      'type': 'varchar',
      'text': "case when not («raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'bigint',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0-9]+(\\\\.0*)?)', 'c') then case when try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) between -9223372036854775808 and 9223372036854775807 then try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) end end",
      'integer': 'case when try_to_decimal(cast(«raw» as varchar), 38, 0) between -9223372036854775808 and 9223372036854775807 then try_to_decimal(cast(«raw» as varchar), 38, 0) end',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -9223372036854775808e0 and «raw» < 9223372036854775808e0 then cast(«raw» as bigint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'float64': {
      'type': 'float',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0-9]\u007b16,18\u007d(\\\\.0*)?)', 'c') then case when case when try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) >= -9223372036854775808e0 and try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) < 9223372036854775808e0 then cast(try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) as bigint) end = case when try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) between -9223372036854775808 and 9223372036854775807 then try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) end then try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) end when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?([0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)([eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)', 'c') then case when (abs(try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float)) < cast('inf' as float)) and (try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) <> 0 or regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0\\\\.]+([eE][^\\u000a]*)?)', 'c')) then try_cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as float) end end",
      'float': "case when (abs(«raw») < cast('inf' as float)) then «raw» end",
      'narrow integer|narrow numeric': 'cast(«raw» as float)',
    },
    'boolean': {
      'type': 'boolean',
      'text|plain': "case when lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as boolean)',
    },
    'date': {
      'type': 'date',
      'text|plain': "case when cast(cast(case when regexp_like(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), '(([1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?( ?(Z|UTC|[\\\\+\\\\-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?)', 'c') then dateadd(minute, -(coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])([0-9]\u007b2\u007d).*$', '\\\\1\\\\2'), 2, 0), 0) * 60 + coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])..:?([0-9]\u007b2\u007d)$', '\\\\1\\\\2'), 2, 0), 0)), try_cast(rtrim(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*([.][0-9]\u007b1,6\u007d)?).*$', '\\\\1 \\\\2')) as timestamp_ntz(6))) end as date) as timestamp_ntz(6)) = case when regexp_like(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), '(([1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?( ?(Z|UTC|[\\\\+\\\\-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?)', 'c') then dateadd(minute, -(coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])([0-9]\u007b2\u007d).*$', '\\\\1\\\\2'), 2, 0), 0) * 60 + coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])..:?([0-9]\u007b2\u007d)$', '\\\\1\\\\2'), 2, 0), 0)), try_cast(rtrim(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*([.][0-9]\u007b1,6\u007d)?).*$', '\\\\1 \\\\2')) as timestamp_ntz(6))) end then cast(case when regexp_like(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), '(([1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?( ?(Z|UTC|[\\\\+\\\\-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?)', 'c') then dateadd(minute, -(coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])([0-9]\u007b2\u007d).*$', '\\\\1\\\\2'), 2, 0), 0) * 60 + coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])..:?([0-9]\u007b2\u007d)$', '\\\\1\\\\2'), 2, 0), 0)), try_cast(rtrim(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*([.][0-9]\u007b1,6\u007d)?).*$', '\\\\1 \\\\2')) as timestamp_ntz(6))) end as date) end",
      'date': 'case when true then «raw» end',
      'timestamp': 'case when true and cast(«raw» as timestamp_ntz(6)) = «raw» then case when cast(cast(cast(«raw» as timestamp_ntz(6)) as date) as timestamp_ntz(6)) = cast(«raw» as timestamp_ntz(6)) then cast(cast(«raw» as timestamp_ntz(6)) as date) end end',
      'timestamptz': "case when true and cast(«raw» as timestamp_tz(6)) = «raw» then case when cast(cast(cast(convert_timezone('UTC', «raw») as timestamp_ntz) as date) as timestamp_ntz(6)) = cast(convert_timezone('UTC', «raw») as timestamp_ntz) then cast(cast(convert_timezone('UTC', «raw») as timestamp_ntz) as date) end end",
    },
    'time': {
      'type': 'time(6)',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '(([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?)', 'c') then try_cast(substr(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') || substr('00:00:00', length(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) + 1), 1, 15) as time(6)) end",
    },
    'timestamp': {
      'type': 'timestamp_ntz(6)',
      'text|plain': "case when regexp_like(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), '(([1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?( ?(Z|UTC|[\\\\+\\\\-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?)', 'c') then dateadd(minute, -(coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])([0-9]\u007b2\u007d).*$', '\\\\1\\\\2'), 2, 0), 0) * 60 + coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])..:?([0-9]\u007b2\u007d)$', '\\\\1\\\\2'), 2, 0), 0)), try_cast(rtrim(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*([.][0-9]\u007b1,6\u007d)?).*$', '\\\\1 \\\\2')) as timestamp_ntz(6))) end",
      'date': 'case when true then cast(«raw» as timestamp_ntz(6)) end',
      'timestamp': 'case when true and cast(«raw» as timestamp_ntz(6)) = «raw» then «raw» end',
      'timestamptz': "case when true and cast(«raw» as timestamp_tz(6)) = «raw» then cast(convert_timezone('UTC', «raw») as timestamp_ntz) end",
    },
    'timestamptz': {
      'type': 'timestamp_tz(6)',
      'text|plain': "cast(to_char(case when regexp_like(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), '(([1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\\\.[0-9]\u007b1,6\u007d0*)?)?( ?(Z|UTC|[\\\\+\\\\-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?)', 'c') then dateadd(minute, -(coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])([0-9]\u007b2\u007d).*$', '\\\\1\\\\2'), 2, 0), 0) * 60 + coalesce(try_to_decimal(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^.\u007b16,\u007d([+-])..:?([0-9]\u007b2\u007d)$', '\\\\1\\\\2'), 2, 0), 0)), try_cast(rtrim(regexp_replace(replace(replace(replace(regexp_replace(upper(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*([.][0-9]\u007b1,6\u007d)?).*$', '\\\\1 \\\\2')) as timestamp_ntz(6))) end, 'YYYY-MM-DD HH24:MI:SS.FF6') || '+00:00' as timestamp_tz(6))",
      'date': "case when true then cast(to_char(cast(«raw» as timestamp_ntz(6)), 'YYYY-MM-DD HH24:MI:SS.FF6') || '+00:00' as timestamp_tz(6)) end",
      'timestamp': "case when true and cast(«raw» as timestamp_ntz(6)) = «raw» then cast(to_char(cast(«raw» as timestamp_ntz(6)), 'YYYY-MM-DD HH24:MI:SS.FF6') || '+00:00' as timestamp_tz(6)) end",
      'timestamptz': 'case when true and cast(«raw» as timestamp_tz(6)) = «raw» then «raw» end',
    },
    'uuid': {
      'type': 'varchar',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([0-9a-fA-F]\u007b8\u007d(-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d)', 'c') then lower(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) end",
      'uuid': 'lower(«raw»)',
    },
    'binary': {
      'type': 'binary',
      'text': "case when not («raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then to_binary(«raw», 'UTF-8') end",
      'plain': "to_binary(«raw», 'UTF-8')",
      'binary': 'cast(«raw» as binary)',
    },
    'json': {
      'type': 'variant',
      'text|plain': "case when not regexp_like(«raw», '(([^\"]|\"([^\"\\\\\\\\]|\\\\\\\\([^\\u000a]|\\u000a))*\")*([^\"0-9\\\\+\\\\-\\\\.,\\\\:\\\\[\\\\]\\\\\u007b\\\\\u007d\\u0009\\u000a\\u000c\\u000d Etruefalsn]|nan|,[\\u0009\\u000a\\u000c\\u000d ]*[,\\\\]\\\\\u007d]|\\\\[[\\u0009\\u000a\\u000c\\u000d ]*,|[\\\\\u007b][\\u0009\\u000a\\u000c\\u000d ]*[^\"\\\\\u007d\\u0009\\u000a\\u000c\\u000d ])([^\\u000a]|\\u000a)*|[\\u0009\\u000a\\u000c\\u000d ]*-?0[0-9]([^\\u000a]|\\u000a)*)', 'c') then try_parse_json(«raw») end",
    },
    'array': {
      'type': 'variant',
      'text|plain': "case when substr(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '[' then case when not regexp_like(«raw», '(([^\"]|\"([^\"\\\\\\\\]|\\\\\\\\([^\\u000a]|\\u000a))*\")*([^\"0-9\\\\+\\\\-\\\\.,\\\\:\\\\[\\\\]\\\\\u007b\\\\\u007d\\u0009\\u000a\\u000c\\u000d Etruefalsn]|nan|,[\\u0009\\u000a\\u000c\\u000d ]*[,\\\\]\\\\\u007d]|\\\\[[\\u0009\\u000a\\u000c\\u000d ]*,|[\\\\\u007b][\\u0009\\u000a\\u000c\\u000d ]*[^\"\\\\\u007d\\u0009\\u000a\\u000c\\u000d ])([^\\u000a]|\\u000a)*|[\\u0009\\u000a\\u000c\\u000d ]*-?0[0-9]([^\\u000a]|\\u000a)*)', 'c') then try_parse_json(«raw») end end",
    },
    'struct': {
      'type': 'variant',
      'text|plain': "case when substr(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '\u007b' then case when not regexp_like(«raw», '(([^\"]|\"([^\"\\\\\\\\]|\\\\\\\\([^\\u000a]|\\u000a))*\")*([^\"0-9\\\\+\\\\-\\\\.,\\\\:\\\\[\\\\]\\\\\u007b\\\\\u007d\\u0009\\u000a\\u000c\\u000d Etruefalsn]|nan|,[\\u0009\\u000a\\u000c\\u000d ]*[,\\\\]\\\\\u007d]|\\\\[[\\u0009\\u000a\\u000c\\u000d ]*,|[\\\\\u007b][\\u0009\\u000a\\u000c\\u000d ]*[^\"\\\\\u007d\\u0009\\u000a\\u000c\\u000d ])([^\\u000a]|\\u000a)*|[\\u0009\\u000a\\u000c\\u000d ]*-?0[0-9]([^\\u000a]|\\u000a)*)', 'c') then try_parse_json(«raw») end end",
    },
    'integer16': {
      'type': 'bigint',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0-9]+(\\\\.0*)?)', 'c') then case when try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) between -32768 and 32767 then try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) end end",
      'integer': 'case when try_to_decimal(cast(«raw» as varchar), 38, 0) between -32768 and 32767 then try_to_decimal(cast(«raw» as varchar), 38, 0) end',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -32768e0 and «raw» < 32768e0 then cast(«raw» as bigint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'integer32': {
      'type': 'bigint',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0-9]+(\\\\.0*)?)', 'c') then case when try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) between -2147483648 and 2147483647 then try_to_decimal(cast(split_part(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '.', 1) as varchar), 38, 0) end end",
      'integer': 'case when try_to_decimal(cast(«raw» as varchar), 38, 0) between -2147483648 and 2147483647 then try_to_decimal(cast(«raw» as varchar), 38, 0) end',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -2147483648e0 and «raw» < 2147483648e0 then cast(«raw» as bigint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'numeric(p,s)': {
      'type': 'number(«precision»,«scale»)',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?([0-9]+(\\\\.[0-9]\u007b0,«scale»\u007d0*)?|\\\\.[0-9]\u007b1,«scale»\u007d0*))', 'c') then try_to_decimal(cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as varchar), «precision», «scale») when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?([0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)', 'c') then case when length(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '^[\\\\+\\\\-]|[0\\\\.]*[eE][^\\u000a]*|[\\\\.]', '')) - length(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '^[\\\\+\\\\-]|[\\\\.eE][^\\u000a]*', '')) - cast(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '[^\\u000a]*[eE][\\\\+]?', '') as bigint) <= «scale» or regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0\\\\.]+([eE][^\\u000a]*)?)', 'c') then try_to_decimal(cast(try_to_decimal(cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as varchar), 38, «scale») as varchar), «precision», «scale») end end",
      'integer': 'try_to_decimal(cast(«raw» as varchar), «precision», «scale»)',
      'numeric': 'case when «raw» = round(«raw», «scale») then try_to_decimal(cast(«raw» as varchar), «precision», «scale») end',
      'narrow integer|narrow numeric': 'cast(«raw» as number(«precision»,«scale»))',
    },
    'numeric(p,0)': {
      'type': 'number(«precision»,0)',
      'text|plain': "case when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?([0-9]+(\\\\.[0-9]\u007b0,0\u007d0*)?|\\\\.0+))', 'c') then try_to_decimal(cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as varchar), «precision», 0) when regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?([0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)', 'c') then case when length(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '^[\\\\+\\\\-]|[0\\\\.]*[eE][^\\u000a]*|[\\\\.]', '')) - length(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '^[\\\\+\\\\-]|[\\\\.eE][^\\u000a]*', '')) - cast(regexp_replace(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '[^\\u000a]*[eE][\\\\+]?', '') as bigint) <= 0 or regexp_like(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '([\\\\+\\\\-]?[0\\\\.]+([eE][^\\u000a]*)?)', 'c') then try_to_decimal(cast(try_to_decimal(cast(trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') as varchar), 38, 0) as varchar), «precision», 0) end end",
      'integer': 'try_to_decimal(cast(«raw» as varchar), «precision», 0)',
      'numeric': 'case when «raw» = round(«raw», 0) then try_to_decimal(cast(«raw» as varchar), «precision», 0) end',
      'narrow integer|narrow numeric': 'cast(«raw» as number(«precision»,0))',
    },
    'as text': {
      'integer|numeric|boolean|uuid|other': 'cast(«raw» as varchar)',
      'float|float32': "case when try_cast(cast(«raw» as varchar) as float) = «raw» then cast(«raw» as varchar) when try_cast(trim(to_char(«raw», '9.99999999999999EEEE')) as float) = «raw» then trim(to_char(«raw», '9.99999999999999EEEE')) when try_cast(trim(to_char(«raw», '9.999999999999999EEEE')) as float) = «raw» then trim(to_char(«raw», '9.999999999999999EEEE')) else trim(to_char(«raw», '9.9999999999999999EEEE')) end",
      'date': "to_char(«raw», 'YYYY-MM-DD')",
      'time': "substr(regexp_replace(to_char(timestamp_ntz_from_parts(cast('1970-01-01' as date), «raw»), 'YYYY-MM-DD HH24:MI:SS.FF9'), '([.][0-9]*[1-9])0*$|[.]0*$', '\\\\1'), 12)",
      'timestamp': "regexp_replace(to_char(«raw», 'YYYY-MM-DD HH24:MI:SS.FF9'), '([.][0-9]*[1-9])0*$|[.]0*$', '\\\\1')",
      'timestamptz': "(regexp_replace(to_char(cast(convert_timezone('UTC', «raw») as timestamp_ntz), 'YYYY-MM-DD HH24:MI:SS.FF9'), '([.][0-9]*[1-9])0*$|[.]0*$', '\\\\1') || '+00')",
      'binary': 'try_hex_decode_string(hex_encode(«raw»))',
      'json|array|struct': 'to_json(«raw»)',
    },
    'empty': {
      'text': "(«raw» is null or trim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '')",
    },
  }) }}
{% endmacro %}

{% macro snowflake___engine() %}
  {{ return('snowflake') }}
{% endmacro %}

{% macro snowflake___dialect() %}
  {{ return({'varchar': 'varchar', 'timestamp': 'timestamp_ntz(6)', 'stand_ins': {'uuid': 'text', 'integer': 'numeric'}, 'has_self_test': true, 'contains:tt': 'contains(«first», «second»)', 'join_texts': 'substr(concat(«second»), length(«first») + 1)', 'stored_record': '«first»', 'text_to_join': "coalesce(«first» || «second», '')"}) }}
{% endmacro %}

{% macro spark___found_types() %}
  {{ return({'smallint': {'family': 'integer', 'bits': 16}, 'short': {'family': 'integer', 'bits': 16}, 'int': {'family': 'integer', 'bits': 32}, 'integer': {'family': 'integer', 'bits': 32}, 'bigint': {'family': 'integer', 'bits': 64}, 'long': {'family': 'integer', 'bits': 64}, 'decimal': {'family': 'numeric'}, 'float': {'family': 'float', 'bits': 32}, 'double': {'family': 'float', 'bits': 64}, 'string': {'family': 'text'}, 'varchar': {'family': 'text'}, 'char': {'family': 'text'}, 'timestamp_ntz': {'family': 'timestamp'}, 'timestamp': {'family': 'timestamptz'}, 'timestamp_ltz': {'family': 'timestamptz'}, 'struct': {'family': 'struct'}, 'map': {'family': 'struct'}, 'variant': {'family': 'json'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'binary': {'family': 'binary'}, 'array': {'family': 'array'}, 'tinyint': {'family': 'integer', 'bits': 8}, 'byte': {'family': 'integer', 'bits': 8}}) }}
{% endmacro %}

{% macro spark___conversions() %}
  {{ return({
    'text': {
      'type': 'string',
      'text': "case when not («raw» is null or btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'bigint',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]+(?:\\\\.0*)?)\\\\z') then try_cast(split_part(x, '.', 1) as bigint) end)[0]",
      'integer': 'try_cast(«raw» as bigint)',
      'float': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when «raw» >= -9223372036854775808e0 and «raw» < 9223372036854775808e0 then cast(«raw» as bigint) end end',
      'float32': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when cast(«raw» as double) >= -9223372036854775808e0 and cast(«raw» as double) < 9223372036854775808e0 then cast(cast(«raw» as double) as bigint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'float64': {
      'type': 'double',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]\u007b16,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when try_cast(x as double) >= -9223372036854775808e0 and try_cast(x as double) < 9223372036854775808e0 then cast(try_cast(x as double) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as double) end when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (abs(try_cast(x as double)) < double('inf')) and (try_cast(x as double) <> 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z')) then try_cast(x as double) end end)[0]",
      'float': "case when (abs(«raw») < double('inf')) then «raw» end",
      'float32': "case when (abs(«raw») < double('inf')) then cast(cast(«raw» as string) as double) end",
      'narrow integer|narrow numeric': 'cast(«raw» as double)',
    },
    'boolean': {
      'type': 'boolean',
      'text|plain': "case when lower(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as boolean)',
    },
    'date': {
      'type': 'date',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> transform(array(case when regexp_like(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\\\+\\\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then transform(array(replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')), x -> if(regexp_like(x, '^.\u007b16,\u007d[Z+-]'), (timestamp_ntz '1970-01-01 00:00:00' + unix_micros(try_cast(regexp_replace(x, '^(.\u007b16\u007d)([Z+-])', '$1:00$2') as timestamp)) * interval '0.000001' second), try_cast(x as timestamp_ntz)))[0] end), x -> case when cast(cast(x as date) as timestamp_ntz) = x then cast(x as date) end)[0])[0]",
      'date': 'case when true then «raw» end',
      'timestamp': 'case when true and try_cast(«raw» as timestamp_ntz) = «raw» then transform(array(try_cast(«raw» as timestamp_ntz)), x -> case when cast(cast(x as date) as timestamp_ntz) = x then cast(x as date) end)[0] end',
      'timestamptz': "case when true and try_cast(«raw» as timestamp) = «raw» then transform(array((timestamp_ntz '1970-01-01 00:00:00' + unix_micros(«raw») * interval '0.000001' second)), x -> case when cast(cast(x as date) as timestamp_ntz) = x then cast(x as date) end)[0] end",
    },
    'time': {
      'type': 'string',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?)\\\\z') then rpad(x || substr('00:00:00.', length(x) + 1), 15, '0') end)[0]",
    },
    'timestamp': {
      'type': 'timestamp_ntz',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\\\+\\\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then transform(array(replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')), x -> if(regexp_like(x, '^.\u007b16,\u007d[Z+-]'), (timestamp_ntz '1970-01-01 00:00:00' + unix_micros(try_cast(regexp_replace(x, '^(.\u007b16\u007d)([Z+-])', '$1:00$2') as timestamp)) * interval '0.000001' second), try_cast(x as timestamp_ntz)))[0] end)[0]",
      'date': 'case when true then try_cast(«raw» as timestamp_ntz) end',
      'timestamp': 'case when true and try_cast(«raw» as timestamp_ntz) = «raw» then «raw» end',
      'timestamptz': "case when true and try_cast(«raw» as timestamp) = «raw» then (timestamp_ntz '1970-01-01 00:00:00' + unix_micros(«raw») * interval '0.000001' second) end",
    },
    'timestamptz': {
      'type': 'timestamp',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> timestamp_micros(cast(cast((case when regexp_like(upper(x), '\\\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\\\+\\\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\\\z') then transform(array(replace(replace(replace(regexp_replace(upper(x), ' ?UTC', ''), ' +', '+'), ' -', '-'), ' Z', 'Z')), x -> if(regexp_like(x, '^.\u007b16,\u007d[Z+-]'), (timestamp_ntz '1970-01-01 00:00:00' + unix_micros(try_cast(regexp_replace(x, '^(.\u007b16\u007d)([Z+-])', '$1:00$2') as timestamp)) * interval '0.000001' second), try_cast(x as timestamp_ntz)))[0] end) - timestamp_ntz '1970-01-01 00:00:00' as decimal(20,6)) * 1000000 as bigint)))[0]",
      'date': "case when true then timestamp_micros(cast(cast((try_cast(«raw» as timestamp_ntz)) - timestamp_ntz '1970-01-01 00:00:00' as decimal(20,6)) * 1000000 as bigint)) end",
      'timestamp': "case when true and try_cast(«raw» as timestamp_ntz) = «raw» then timestamp_micros(cast(cast((try_cast(«raw» as timestamp_ntz)) - timestamp_ntz '1970-01-01 00:00:00' as decimal(20,6)) * 1000000 as bigint)) end",
      'timestamptz': 'case when true and try_cast(«raw» as timestamp) = «raw» then «raw» end',
    },
    'uuid': {
      'type': 'string',
      'text|plain': "case when regexp_like(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), '\\\\A(?:[0-9a-fA-F]\u007b8\u007d(?:-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d)\\\\z') then lower(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')) end",
      'uuid': 'lower(«raw»)',
    },
    'binary': {
      'type': 'binary',
      'text': "case when not («raw» is null or btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '') then cast(«raw» as binary) end",
      'plain|binary': 'cast(«raw» as binary)',
    },
    'json': {
      'type': 'string',
      'text|plain': "case when try_parse_json(«raw») is not null and try_parse_json('[' || «raw» || ', 0]') is not null then «raw» end",
    },
    'array': {
      'type': 'string',
      'text|plain': "case when substr(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '[' then case when try_parse_json(«raw») is not null and try_parse_json('[' || «raw» || ', 0]') is not null then «raw» end end",
    },
    'struct': {
      'type': 'string',
      'text|plain': "case when substr(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0'), 1, 1) = '\u007b' then case when try_parse_json(«raw») is not null and try_parse_json('[' || «raw» || ', 0]') is not null then «raw» end end",
    },
    'integer16': {
      'type': 'smallint',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]+(?:\\\\.0*)?)\\\\z') then try_cast(split_part(x, '.', 1) as smallint) end)[0]",
      'integer': 'try_cast(«raw» as smallint)',
      'float': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when «raw» >= -32768e0 and «raw» < 32768e0 then cast(«raw» as smallint) end end',
      'float32': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when cast(«raw» as double) >= -32768e0 and cast(«raw» as double) < 32768e0 then cast(cast(«raw» as double) as smallint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as smallint)',
    },
    'integer32': {
      'type': 'int',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]+(?:\\\\.0*)?)\\\\z') then try_cast(split_part(x, '.', 1) as int) end)[0]",
      'integer': 'try_cast(«raw» as int)',
      'float': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when «raw» >= -2147483648e0 and «raw» < 2147483648e0 then cast(«raw» as int) end end',
      'float32': 'case when «raw» = if(abs(«raw») < 1e18, cast(floor(«raw») as double), «raw») then case when cast(«raw» as double) >= -2147483648e0 and cast(«raw» as double) < 2147483648e0 then cast(cast(«raw» as double) as int) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as int)',
    },
    'float32': {
      'type': 'float',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]\u007b8,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when try_cast(x as float) >= -9223372036854775808e0 and try_cast(x as float) < 9223372036854775808e0 then cast(try_cast(x as float) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as float) end when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (abs(try_cast(x as float)) < double('inf')) and (try_cast(x as float) <> 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z')) then try_cast(x as float) end end)[0]",
      'float': "case when «raw» in (cast(cast(transform(array(btrim(cast(«raw» as string), ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]\u007b8,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when try_cast(x as float) >= -9223372036854775808e0 and try_cast(x as float) < 9223372036854775808e0 then cast(try_cast(x as float) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as float) end when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (abs(try_cast(x as float)) < double('inf')) and (try_cast(x as float) <> 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z')) then try_cast(x as float) end end)[0] as string) as double), cast(transform(array(btrim(cast(«raw» as string), ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]\u007b8,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when try_cast(x as float) >= -9223372036854775808e0 and try_cast(x as float) < 9223372036854775808e0 then cast(try_cast(x as float) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as float) end when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (abs(try_cast(x as float)) < double('inf')) and (try_cast(x as float) <> 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z')) then try_cast(x as float) end end)[0] as double)) then transform(array(btrim(cast(«raw» as string), ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0-9]\u007b8,18\u007d(?:\\\\.0*)?)\\\\z') then case when case when try_cast(x as float) >= -9223372036854775808e0 and try_cast(x as float) < 9223372036854775808e0 then cast(try_cast(x as float) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as float) end when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)(?:[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)?)\\\\z') then case when (abs(try_cast(x as float)) < double('inf')) and (try_cast(x as float) <> 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z')) then try_cast(x as float) end end)[0] end",
      'float32': "case when (abs(«raw») < double('inf')) then «raw» end",
      'narrow integer|narrow numeric': 'cast(«raw» as float)',
    },
    'numeric(p,s)': {
      'type': 'decimal(«precision»,«scale»)',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+(?:\\\\.[0-9]\u007b0,«scale»\u007d0*)?|\\\\.[0-9]\u007b1,«scale»\u007d0*))\\\\z') then try_cast(x as decimal(«precision»,«scale»)) when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)\\\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '')) - length(regexp_replace(x, '^[+-]|[.eE].*', '')) - cast(regexp_replace(x, '.*[eE][+]?', '') as bigint) <= «scale» or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z') then try_cast(try_cast(x as decimal(38,«scale»)) as decimal(«precision»,«scale»)) end end)[0]",
      'integer': 'try_cast(«raw» as decimal(«precision»,«scale»))',
      'numeric': 'case when «raw» = round(«raw», «scale») then try_cast(«raw» as decimal(«precision»,«scale»)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,«scale»))',
    },
    'numeric(p,0)': {
      'type': 'decimal(«precision»,0)',
      'text|plain': "transform(array(btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0')), x -> case when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+(?:\\\\.[0-9]\u007b0,0\u007d0*)?|\\\\.0+))\\\\z') then try_cast(x as decimal(«precision»,0)) when regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?(?:[0-9]+\\\\.?[0-9]*|\\\\.[0-9]+)[eE][\\\\+\\\\-]?[0-9]\u007b1,3\u007d)\\\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]', '')) - length(regexp_replace(x, '^[+-]|[.eE].*', '')) - cast(regexp_replace(x, '.*[eE][+]?', '') as bigint) <= 0 or regexp_like(x, '\\\\A(?:[\\\\+\\\\-]?[0\\\\.]+(?:[eE][^\\\\n]*)?)\\\\z') then try_cast(try_cast(x as decimal(38,0)) as decimal(«precision»,0)) end end)[0]",
      'integer': 'try_cast(«raw» as decimal(«precision»,0))',
      'numeric': 'case when «raw» = round(«raw», 0) then try_cast(«raw» as decimal(«precision»,0)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,0))',
    },
    'as text': {
      'integer|float|boolean|date|timestamp|uuid|json|other|float32': 'cast(«raw» as string)',
      'numeric': 'try_cast(«raw» as string)',
      'time': "regexp_replace(«raw», '[.]?0*$', '')",
      'timestamptz': "(cast((timestamp_ntz '1970-01-01 00:00:00' + unix_micros(«raw») * interval '0.000001' second) as string) || '+00')",
      'binary': 'try_validate_utf8(cast(«raw» as string))',
      'array|struct': "to_json(«raw», map('ignoreNullFields', 'false', 'timeZone', 'UTC'))",
    },
    'empty': {
      'text': "(«raw» is null or btrim(«raw», ' \\u0009\\u000d\\u000a\\u00a0') = '')",
    },
  }) }}
{% endmacro %}

{% macro spark___engine() %}
  {{ return('spark') }}
{% endmacro %}

{% macro spark___dialect() %}
  {{ return({'varchar': 'string', 'timestamp': 'timestamp_ntz', 'stand_ins': {'time': 'text', 'uuid': 'text', 'json': 'text', 'array': 'text', 'struct': 'text'}, 'has_self_test': true, 'contains:tt': 'contains(«first», «second»)', 'join_texts': 'concat_ws(«first»,«second»)', 'stored_record': '«first»', 'text_to_join': '«second»'}) }}
{% endmacro %}

{% macro trino___found_types() %}
  {{ return({'smallint': {'family': 'integer', 'bits': 16}, 'integer': {'family': 'integer', 'bits': 32}, 'bigint': {'family': 'integer', 'bits': 64}, 'decimal': {'family': 'numeric'}, 'real': {'family': 'float', 'bits': 32}, 'double': {'family': 'float', 'bits': 64}, 'varchar': {'family': 'text'}, 'char': {'family': 'text'}, 'varbinary': {'family': 'binary'}, 'time': {'family': 'time'}, 'time with time zone': {'family': 'time'}, 'timestamp with time zone': {'family': 'timestamptz'}, 'row': {'family': 'struct'}, 'map': {'family': 'struct'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'timestamp': {'family': 'timestamp'}, 'uuid': {'family': 'uuid'}, 'json': {'family': 'json'}, 'array': {'family': 'array'}, 'tinyint': {'family': 'integer', 'bits': 8}}) }}
{% endmacro %}

{% macro trino___conversions() %}
  {{ return({
    'text': {
      'type': 'varchar',
      'text': "case when not («raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '') then «raw» end",
      'plain': '«raw»',
    },
    'integer64': {
      'type': 'bigint',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\z') then try_cast(split_part(x, '.', 1) as bigint) end)[1]",
      'integer': 'try_cast(«raw» as bigint)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -9223372036854775808e0 and «raw» < 9223372036854775808e0 then cast(«raw» as bigint) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double) >= -9223372036854775808e0 and cast(«raw» as double) < 9223372036854775808e0 then cast(cast(«raw» as double) as bigint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as bigint)',
    },
    'float64': {
      'type': 'double',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]\u007b16,18\u007d(?:\\.0*)?)\\z') then case when case when try_cast(x as double) >= -9223372036854775808e0 and try_cast(x as double) < 9223372036854775808e0 then cast(try_cast(x as double) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as double) end when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\z') then case when is_finite(try_cast(x as double)) and (try_cast(x as double) <> 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z')) then try_cast(x as double) end end)[1]",
      'float': 'case when is_finite(«raw») then «raw» end',
      'float32': "case when is_finite(«raw») then cast(if(«raw» is not null, format('%s', «raw»)) as double) end",
      'narrow integer|narrow numeric': 'cast(«raw» as double)',
    },
    'boolean': {
      'type': 'boolean',
      'text|plain': "case when lower(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)) in ('true', 't', 'yes', 'y', 'on', '1') then true when lower(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)) in ('false', 'f', 'no', 'n', 'off', '0') then false end",
      'boolean': 'cast(«raw» as boolean)',
    },
    'date': {
      'type': 'date',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> transform(array[case when regexp_like(upper(x), '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\z') then transform(array[split(regexp_replace(replace(replace(replace(regexp_replace(upper(x), ' ?UTC'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*(?:\\.[0-9]\u007b1,6\u007d)?)0*(?:Z|([+-])([0-9]\u007b2\u007d):?([0-9]\u007b2\u007d)?)?$', '$1|$2|$3|$4|$5'), '|')], x -> date_add('minute', if(x[3] = '-', 1, -1) * (coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0)), try_cast(rtrim(x[1] || ' ' || x[2]) as timestamp(6))))[1] end], x -> case when cast(cast(x as date) as timestamp(6)) = x then cast(x as date) end)[1])[1]",
      'date': 'case when true then «raw» end',
      'timestamp': 'case when true and try_cast(«raw» as timestamp(6)) = «raw» then transform(array[try_cast(«raw» as timestamp(6))], x -> case when cast(cast(x as date) as timestamp(6)) = x then cast(x as date) end)[1] end',
      'timestamptz': "case when true and try_cast(«raw» as timestamp(6) with time zone) = «raw» then transform(array[cast(at_timezone(«raw», 'UTC') as timestamp(6))], x -> case when cast(cast(x as date) as timestamp(6)) = x then cast(x as date) end)[1] end",
    },
    'time': {
      'type': 'time(6)',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?)\\z') then try_cast(regexp_replace(x, '(\\.[0-9]\u007b6\u007d)0+', '$1') as time(6)) end)[1]",
    },
    'timestamp': {
      'type': 'timestamp(6)',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(upper(x), '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\z') then transform(array[split(regexp_replace(replace(replace(replace(regexp_replace(upper(x), ' ?UTC'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*(?:\\.[0-9]\u007b1,6\u007d)?)0*(?:Z|([+-])([0-9]\u007b2\u007d):?([0-9]\u007b2\u007d)?)?$', '$1|$2|$3|$4|$5'), '|')], x -> date_add('minute', if(x[3] = '-', 1, -1) * (coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0)), try_cast(rtrim(x[1] || ' ' || x[2]) as timestamp(6))))[1] end)[1]",
      'date': 'case when true then try_cast(«raw» as timestamp(6)) end',
      'timestamp': 'case when true and try_cast(«raw» as timestamp(6)) = «raw» then «raw» end',
      'timestamptz': "case when true and try_cast(«raw» as timestamp(6) with time zone) = «raw» then cast(at_timezone(«raw», 'UTC') as timestamp(6)) end",
    },
    'timestamptz': {
      'type': 'timestamp(6) with time zone',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> with_timezone(case when regexp_like(upper(x), '\\A(?:(?:[1-9][0-9]\u007b3\u007d|0[1-9][0-9]\u007b2\u007d|00[1-9][0-9]|000[1-9])-[0-9]\u007b2\u007d-[0-9]\u007b2\u007d(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\\.[0-9]\u007b1,6\u007d0*)?)?(?: ?(?:Z|UTC|[\\+\\-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?))?)?)\\z') then transform(array[split(regexp_replace(replace(replace(replace(regexp_replace(upper(x), ' ?UTC'), ' +', '+'), ' -', '-'), ' Z', 'Z'), '^(.\u007b10\u007d)[ T]?([0-9:]*(?:\\.[0-9]\u007b1,6\u007d)?)0*(?:Z|([+-])([0-9]\u007b2\u007d):?([0-9]\u007b2\u007d)?)?$', '$1|$2|$3|$4|$5'), '|')], x -> date_add('minute', if(x[3] = '-', 1, -1) * (coalesce(try_cast(x[4] as integer), 0) * 60 + coalesce(try_cast(x[5] as integer), 0)), try_cast(rtrim(x[1] || ' ' || x[2]) as timestamp(6))))[1] end, 'UTC'))[1]",
      'date': "case when true then with_timezone(try_cast(«raw» as timestamp(6)), 'UTC') end",
      'timestamp': "case when true and try_cast(«raw» as timestamp(6)) = «raw» then with_timezone(try_cast(«raw» as timestamp(6)), 'UTC') end",
      'timestamptz': 'case when true and try_cast(«raw» as timestamp(6) with time zone) = «raw» then «raw» end',
    },
    'uuid': {
      'type': 'uuid',
      'text|plain': "case when regexp_like(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»), '\\A(?:[0-9a-fA-F]\u007b8\u007d(?:-[0-9a-fA-F]\u007b4\u007d)\u007b3\u007d-[0-9a-fA-F]\u007b12\u007d)\\z') then try_cast(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») as uuid) end",
      'uuid': 'cast(«raw» as uuid)',
    },
    'binary': {
      'type': 'varbinary',
      'text': "case when not («raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '') then to_utf8(«raw») end",
      'plain': 'to_utf8(«raw»)',
      'binary': 'cast(«raw» as varbinary)',
    },
    'json': {
      'type': 'json',
      'text|plain': 'try(json_parse(«raw»))',
    },
    'array': {
      'type': 'json',
      'text|plain': "case when substr(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»), 1, 1) = '[' then try(json_parse(«raw»)) end",
    },
    'struct': {
      'type': 'json',
      'text|plain': "case when substr(trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»), 1, 1) = '\u007b' then try(json_parse(«raw»)) end",
    },
    'integer16': {
      'type': 'smallint',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\z') then try_cast(split_part(x, '.', 1) as smallint) end)[1]",
      'integer': 'try_cast(«raw» as smallint)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -32768e0 and «raw» < 32768e0 then cast(«raw» as smallint) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double) >= -32768e0 and cast(«raw» as double) < 32768e0 then cast(cast(«raw» as double) as smallint) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as smallint)',
    },
    'integer32': {
      'type': 'integer',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]+(?:\\.0*)?)\\z') then try_cast(split_part(x, '.', 1) as integer) end)[1]",
      'integer': 'try_cast(«raw» as integer)',
      'float': 'case when «raw» = floor(«raw») then case when «raw» >= -2147483648e0 and «raw» < 2147483648e0 then cast(«raw» as integer) end end',
      'float32': 'case when «raw» = floor(«raw») then case when cast(«raw» as double) >= -2147483648e0 and cast(«raw» as double) < 2147483648e0 then cast(cast(«raw» as double) as integer) end end',
      'narrow integer|narrow numeric': 'cast(«raw» as integer)',
    },
    'float32': {
      'type': 'real',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\z') then case when case when try_cast(x as real) >= -9223372036854775808e0 and try_cast(x as real) < 9223372036854775808e0 then cast(try_cast(x as real) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as real) end when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\z') then case when is_finite(try_cast(x as real)) and (try_cast(x as real) <> 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z')) then try_cast(x as real) end end)[1]",
      'float': "case when «raw» in (cast(cast(transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from if(«raw» is not null, format('%s', «raw»)))], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\z') then case when case when try_cast(x as real) >= -9223372036854775808e0 and try_cast(x as real) < 9223372036854775808e0 then cast(try_cast(x as real) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as real) end when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\z') then case when is_finite(try_cast(x as real)) and (try_cast(x as real) <> 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z')) then try_cast(x as real) end end)[1] as varchar) as double), cast(transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from if(«raw» is not null, format('%s', «raw»)))], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\z') then case when case when try_cast(x as real) >= -9223372036854775808e0 and try_cast(x as real) < 9223372036854775808e0 then cast(try_cast(x as real) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as real) end when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\z') then case when is_finite(try_cast(x as real)) and (try_cast(x as real) <> 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z')) then try_cast(x as real) end end)[1] as double)) then transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from if(«raw» is not null, format('%s', «raw»)))], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?[0-9]\u007b8,18\u007d(?:\\.0*)?)\\z') then case when case when try_cast(x as real) >= -9223372036854775808e0 and try_cast(x as real) < 9223372036854775808e0 then cast(try_cast(x as real) as bigint) end = try_cast(split_part(x, '.', 1) as bigint) then try_cast(x as real) end when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][\\+\\-]?[0-9]\u007b1,3\u007d)?)\\z') then case when is_finite(try_cast(x as real)) and (try_cast(x as real) <> 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z')) then try_cast(x as real) end end)[1] end",
      'float32': 'case when is_finite(«raw») then «raw» end',
      'narrow integer|narrow numeric': 'cast(«raw» as real)',
    },
    'numeric(p,s)': {
      'type': 'decimal(«precision»,«scale»)',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\u007b0,«scale»\u007d0*)?|\\.[0-9]\u007b1,«scale»\u007d0*))\\z') then try_cast(x as decimal(«precision»,«scale»)) when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\u007b1,3\u007d)\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]')) - length(regexp_replace(x, '^[+-]|[.eE].*')) - cast(regexp_replace(x, '.*[eE][+]?') as bigint) <= «scale» or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z') then try_cast(try_cast(x as decimal(38,«scale»)) as decimal(«precision»,«scale»)) end end)[1]",
      'integer': 'try_cast(«raw» as decimal(«precision»,«scale»))',
      'numeric': 'case when «raw» = round(«raw», «scale») then try_cast(«raw» as decimal(«precision»,«scale»)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,«scale»))',
    },
    'numeric(p,0)': {
      'type': 'decimal(«precision»,0)',
      'text|plain': "transform(array[trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw»)], x -> case when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+(?:\\.[0-9]\u007b0,0\u007d0*)?|\\.0+))\\z') then try_cast(x as decimal(«precision»,0)) when regexp_like(x, '\\A(?:[\\+\\-]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)[eE][\\+\\-]?[0-9]\u007b1,3\u007d)\\z') then case when length(regexp_replace(x, '^[+-]|[0.]*[eE].*|[.]')) - length(regexp_replace(x, '^[+-]|[.eE].*')) - cast(regexp_replace(x, '.*[eE][+]?') as bigint) <= 0 or regexp_like(x, '\\A(?:[\\+\\-]?[0\\.]+(?:[eE][^\\n]*)?)\\z') then try_cast(try_cast(x as decimal(38,0)) as decimal(«precision»,0)) end end)[1]",
      'integer': 'try_cast(«raw» as decimal(«precision»,0))',
      'numeric': 'case when «raw» = round(«raw», 0) then try_cast(«raw» as decimal(«precision»,0)) end',
      'narrow integer|narrow numeric': 'cast(«raw» as decimal(«precision»,0))',
    },
    'as text': {
      'integer|numeric|boolean|date|uuid|other': 'cast(«raw» as varchar)',
      'float|float32': "if(«raw» is not null, format('%s', «raw»))",
      'time|timestamp': "regexp_replace(cast(«raw» as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1')",
      'timestamptz': "(regexp_replace(cast(cast(at_timezone(«raw», 'UTC') as timestamp(6)) as varchar), '\\.0+$|(\\.[0-9]*[1-9])0+$', '$1') || '+00')",
      'binary': 'if(to_utf8(from_utf8(«raw»)) = «raw», from_utf8(«raw»))',
      'json|array|struct': 'json_format(cast(«raw» as json))',
    },
    'empty': {
      'text': "(«raw» is null or trim(both U&'\\0020\\0009\\000d\\000a\\00a0' from «raw») = '')",
    },
  }) }}
{% endmacro %}

{% macro trino___engine() %}
  {{ return('trino') }}
{% endmacro %}

{% macro trino___dialect() %}
  {{ return({'varchar': 'varchar', 'timestamp': 'timestamp(6)', 'stand_ins': {}, 'has_self_test': false, 'contains:tt': '(strpos(«first», «second») > 0)', 'join_texts': 'concat_ws(«first»,«second»)', 'stored_record': '«first»', 'text_to_join': '«second»'}) }}
{% endmacro %}

{% macro _known_types() %}
  {{ return({'smallint': {'family': 'integer', 'bits': 16}, 'short': {'family': 'integer', 'bits': 16}, 'int': {'family': 'integer', 'bits': 32}, 'integer': {'family': 'integer', 'bits': 32}, 'bigint': {'family': 'integer', 'bits': 64}, 'long': {'family': 'integer', 'bits': 64}, 'decimal': {'family': 'numeric'}, 'float': {'family': 'float', 'bits': 32}, 'double': {'family': 'float', 'bits': 64}, 'string': {'family': 'text'}, 'varchar': {'family': 'text'}, 'char': {'family': 'text'}, 'timestamp_ntz': {'family': 'timestamp'}, 'timestamp': {'family': 'timestamp'}, 'timestamp_ltz': {'family': 'timestamptz'}, 'struct': {'family': 'struct'}, 'map': {'family': 'struct'}, 'variant': {'family': 'json'}, 'boolean': {'family': 'boolean'}, 'date': {'family': 'date'}, 'binary': {'family': 'binary'}, 'array': {'family': 'array'}, 'tinyint': {'family': 'integer', 'bits': 8}, 'byte': {'family': 'integer', 'bits': 8}, 'number': {'family': 'numeric'}, 'fixed': {'family': 'numeric'}, 'real': {'family': 'float', 'bits': 32}, 'text': {'family': 'text'}, 'timestamp_tz': {'family': 'timestamptz'}, 'object': {'family': 'struct'}, 'time': {'family': 'time'}, 'uuid': {'family': 'uuid'}, 'int64': {'family': 'integer', 'bits': 64}, 'numeric': {'family': 'numeric'}, 'bignumeric': {'family': 'numeric'}, 'float64': {'family': 'float', 'bits': 64}, 'bool': {'family': 'boolean'}, 'bytes': {'family': 'binary'}, 'datetime': {'family': 'timestamp'}, 'record': {'family': 'struct'}, 'json': {'family': 'json'}, 'enum': {'family': 'text'}, 'blob': {'family': 'binary'}, 'time_ns': {'family': 'time'}, 'time with time zone': {'family': 'time'}, 'timestamp_s': {'family': 'timestamp'}, 'timestamp_ms': {'family': 'timestamp'}, 'timestamp_ns': {'family': 'timestamp'}, 'timestamp with time zone': {'family': 'timestamptz'}, 'timestamptz_ns': {'family': 'timestamptz'}, 'hugeint': {'family': 'integer', 'bits': 128}, 'utinyint': {'family': 'integer', 'bits': 16}, 'usmallint': {'family': 'integer', 'bits': 32}, 'uinteger': {'family': 'integer', 'bits': 64}, 'ubigint': {'family': 'integer', 'bits': 128}, 'uhugeint': {'family': 'integer', 'bits': 256}, '"null"': {'family': 'null'}, 'double precision': {'family': 'float', 'bits': 64}, 'character varying': {'family': 'text'}, 'character': {'family': 'text'}, 'bpchar': {'family': 'text'}, 'name': {'family': 'text'}, 'citext': {'family': 'text'}, 'bytea': {'family': 'binary'}, 'jsonb': {'family': 'json'}, 'time without time zone': {'family': 'time'}, 'timestamp without time zone': {'family': 'timestamp'}, 'varbinary': {'family': 'binary'}, 'row': {'family': 'struct'}}) }}
{% endmacro %}
