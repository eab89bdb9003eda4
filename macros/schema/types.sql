{# A contract's type, or with `found` an engine's, as its family and sizes. #}
{% macro _type(name, found=false) %}
  {% set text = name | lower | trim %}
  {% set sizes = modules.re.findall('[0-9]+', text.partition('(')[2]) | map('int') | list %}
  {% set base = modules.re.sub(' *[(].*[)]', '', text) %}
  {% set families = {
    'text': ['text', 'string', 'varchar', 'character varying', 'character', 'char', 'bpchar', 'name', 'enum'],
    'integer': ['integer', 'int'], 'numeric': ['numeric', 'decimal', 'number'], 'float': ['float'],
    'boolean': ['boolean'], 'date': ['date'], 'time': ['time', 'time without time zone', 'time_ns', 'time with time zone'],
    'timestamp': ['timestamp', 'timestamp without time zone', 'timestamp_s', 'timestamp_ms', 'timestamp_ns', 'timestamp_ntz'],
    'timestamptz': ['timestamptz', 'timestamp with time zone', 'timestamp_tz', 'timestamptz_ns'],
    'uuid': ['uuid'], 'binary': ['binary', 'blob', 'bytea', 'varbinary'], 'json': ['json', 'jsonb'],
    'array': ['array'], 'struct': ['struct', 'row', 'map'],
  } %}
  {% set integers = {
    'tinyint': 8, 'int16': 16, 'smallint': 16, 'utinyint': 16, 'int32': 32, 'usmallint': 32,
    'int64': 64, 'bigint': 64, 'uinteger': 64, 'ubigint': 128, 'hugeint': 128, 'uhugeint': 256,
  } %}
  {% set floats = {'float32': 32, 'real': 32, 'float64': 64, 'double': 64, 'double precision': 64} %}

  {% if text.endswith(']') %}
    {{ return({'family': 'array'}) }}
  {% elif base in integers or base in floats %}
    {{ return({'family': 'integer' if base in integers else 'float', 'bits': integers.get(base) or floats[base]}) }}
  {% endif %}
  {% for family, names in families.items() if base in names %}
    {% if family == 'numeric' and sizes %}
      {{ return({'family': family, 'precision': sizes[0], 'scale': (sizes + [0])[1]}) }}
    {% endif %}
    {{ return({'family': family, 'bits': 32} if found and family in ('integer', 'float') else {'family': family}) }}
  {% endfor %}
  {% if not found %}
    {% do exceptions.raise_compiler_error(name ~ ' is not a type. Use ' ~ families | join(', ') ~ ', or a sized one such as int32 or numeric(10,2).') %}
  {% endif %}
  {{ return({'family': 'other'}) }}
{% endmacro %}

{# Whether a column is of the declared type: a family takes any member, a sized type only itself. #}
{% macro _is_met_by(declared, found) %}
  {% if declared.family in ('array', 'struct') and found.family == 'json' %}
    {{ return(true) }} {# `preflight load` stores both as JSON #}
  {% endif %}
  {{ return(declared == found if declared.bits or declared.precision else declared.family == found.family) }}
{% endmacro %}

{# Whether every possible value of the found type converts to the declared one exactly. #}
{% macro _holds_all_of(declared, found) %}
  {% set change = (found.family, declared.family) %}
  {% set bits, found_bits = declared.get('bits', 64), found.get('bits', 64) %}
  {% set scale = declared.get('scale', 9) %}
  {% set whole_digits = declared.get('precision', 38) - scale %}
  {% if change in [('integer', 'integer'), ('float', 'float')] %}
    {{ return(found_bits <= bits) }}
  {% elif change == ('integer', 'float') %}
    {{ return(found_bits < bits) }}
  {% elif change == ('integer', 'numeric') %}
    {{ return((2 ** (found_bits - 1)) | string | length <= whole_digits) }}
  {% elif change == ('numeric', 'integer') %}
    {{ return(found.scale == 0 and 10 ** found.precision <= 2 ** (bits - 1)) }}
  {% elif change == ('numeric', 'numeric') %}
    {{ return('scale' in found and found.scale <= scale and found.precision - found.scale <= whole_digits) }}
  {% elif declared.family in ('timestamp', 'timestamptz') %}
    {{ return(found.family in ('date', 'timestamp', 'timestamptz')) }}
  {% endif %}
  {{ return(change in [('uuid', 'text'), ('json', 'text')] or found.family == declared.family) }}
{% endmacro %}
