{# A row of a checked model as the text of a JSON object. Nulls are left out, so a new column changes no old row. #}
{% macro _record(alias, columns) %}
  {% set members = [] %}
  {% for column in columns %}
    {% set column_type = {'family': 'json'} if column.type in ('array', 'struct') else preflight._type(column.type) %}
    {% do members.append({'found': column.name, 'sql': alias ~ '.' ~ preflight._quoted(column.name), 'type': column_type}) %}
  {% endfor %}
  {% set converted = preflight._joined([preflight._json_members(members), alias ~ '._undeclared']) %}
  {{ return("'{' || coalesce(" ~ alias ~ '._record, ' ~ converted ~ ", '') || '}'") }}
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
{% macro _joined(texts) %}
  {% if texts | length > 50 %}
    {% set parts = [] %}
    {% for some in texts | batch(50) %}{% do parts.append(preflight._joined(some)) %}{% endfor %}
    {{ return(preflight._joined(parts)) }}
  {% endif %}
  {{ return("nullif(concat_ws(',', " ~ texts | join(', ') ~ "), '')" if texts else 'cast(null as varchar)') }}
{% endmacro %}
