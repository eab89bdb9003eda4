{# A row of a checked model as the text of a JSON object. Nulls are left out, so a new column changes no old row.
  A path's value is there as it came, in `_undeclared`. #}
{% macro _record(alias, columns) %}
  {% set converted = preflight._joined([preflight._converted_members(alias ~ '.', columns | rejectattr('tops') | list), alias ~ '._undeclared']) %}
  {{ return("'{' || coalesce(" ~ alias ~ '._record, ' ~ converted ~ ", '') || '}'") }}
{% endmacro %}

{# `_json_members` of declared columns, as a checked or a published model has them. #}
{% macro _converted_members(prefix, columns) %}
  {% set members = [] %}
  {% for column in columns %}
    {% set column_type = {'family': 'json'} if column.type in ('array', 'struct') else preflight._type(column.type) %}
    {% set sql = prefix ~ preflight._declared_name(column.name) %}
    {% do members.append({'found': column.name, 'sql': preflight._restored_json(sql) if column_type.family == 'json' else sql, 'type': column_type}) %}
  {% endfor %}
  {{ return(preflight._json_members(members)) }}
{% endmacro %}

{# `"a":1,"b":"x"`, for the columns that are not null. #}
{% macro _json_members(columns) %}
  {% set members = [] %}
  {% for column in columns %}
    {% set member = preflight._literal(tojson(column.found) ~ ':') ~ ' || ' ~ preflight._json_text(column.sql, column.type.family) %}
    {% do members.append('case when ' ~ column.sql ~ ' is not null then ' ~ member ~ ' end') %}
  {% endfor %}
  {{ return(preflight._joined(members)) }}
{% endmacro %}

{# Engines limit how many arguments a call may have. #}
{% macro _joined(texts, separator=',') %}
  {% if texts | length > 50 %}
    {% set parts = [] %}
    {% for some in texts | batch(50) %}{% do parts.append(preflight._joined(some, separator)) %}{% endfor %}
    {{ return(preflight._joined(parts, separator)) }}
  {% endif %}
  {% if not texts or not execute %}{{ return(preflight._as_varchar('null')) }}{% endif %}
  {% set mark, items = "'" ~ separator ~ "'", [] %}
  {% set before, after = preflight._call('text_to_join', mark, '«text»').split('«text»') %}
  {% for text in texts %}{% do items.append(before ~ text ~ after) %}{% endfor %}
  {{ return('nullif(' ~ preflight._call('join_texts', mark, items | join(', ')) ~ ", '')") }}
{% endmacro %}
