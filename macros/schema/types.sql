{# A contract's type, or with `found` the engine's, as its family and sizes. #}
{% macro _type(name, found=false) %}
  {% set text = name | lower | trim %}
  {% set base = modules.re.sub('(?s)<.*>| *[(].*[)]', '', text) %}
  {% set sizes = modules.re.findall('[(,] *([0-9]+)(?=[,)])', text) | map('int') | list %}
  {% set named = preflight._found_types() if found else preflight._declared_types() %}
  {% set plain = {'family': 'array'} if text.endswith(']') else named.get(base) or (none if found else preflight._found_types().get(base) or preflight._any_engines_types().get(base)) %}
  {% if not plain and not found %}
    {% do exceptions.raise_compiler_error(name ~ ' is not a type. Use ' ~ named | join(', ') ~ ', or a sized one such as numeric(10,2).') %}
  {% elif plain and plain.family == 'numeric' and sizes %}
    {{ return({'family': 'numeric', 'precision': sizes[0], 'scale': (sizes + [0])[1]}) }}
  {% elif plain and plain.family == 'text' and 'char' in base and sizes %}
    {{ return({'family': 'text', 'length': sizes[0]}) }}
  {% endif %}
  {{ return(plain if plain and plain.family != 'null' else {'family': 'other'}) }}
{% endmacro %}

{# For the by-hand tests, which take an engine's name for a type, and run on adapters that preflight has no dialect for. #}
{% macro _any_engines_types() %}
  {% set types = preflight._declared_types() %}
  {% do types.update(preflight._known_types()) %}
  {{ return(types) }}
{% endmacro %}

{# Whether a column is of the declared type: a family takes any member, a sized type only itself. #}
{% macro _is_met_by(declared, found) %}
  {% if declared.family in ('array', 'struct') and found.family == 'json' %}
    {{ return(true) }} {# `preflight load` stores both as JSON #}
  {% elif declared != found and preflight._dialect().stand_ins.get(declared.family) == found.family and not found.get('scale') %}
    {{ return(true) }} {# the engine has nothing nearer #}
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
    {{ return(found_bits <= 64 and (2 ** (found_bits - 1)) | string | length <= whole_digits) }}
  {% elif change == ('numeric', 'integer') %}
    {{ return(found.scale == 0 and found.precision < 20 and 10 ** found.precision <= 2 ** (bits - 1)) }}
  {% elif change == ('numeric', 'numeric') %}
    {{ return('scale' in found and found.scale <= scale and found.precision - found.scale <= whole_digits) }}
  {% elif declared.family == 'text' and declared.get('length') %}
    {{ return(found.family == 'text' and found.get('length', declared.length + 1) <= declared.length) }}
  {% elif declared.family in ('timestamp', 'timestamptz') %}
    {{ return(found.family in ('date', 'timestamp', 'timestamptz')) }}
  {% endif %}
  {{ return(change in [('uuid', 'text'), ('json', 'text')] or found.family == declared.family) }}
{% endmacro %}
