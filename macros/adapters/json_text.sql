{# A value that is not null, as JSON text that does not depend on the session's time zone. #}
{% macro _json_text(sql, family) %}
  {{ return(adapter.dispatch('_json_text', 'preflight')(sql, family)) }}
{% endmacro %}

{% macro default___json_text(sql, family) %}
  {% set value = "cast(timezone('UTC', " ~ sql ~ ") as text) || '+00'" if family == 'timestamptz' else sql %}
  {{ return('cast(to_jsonb(' ~ value ~ ') as text)') }}
{% endmacro %}

{% macro duckdb___json_text(sql, family) %}
  {% if family == 'numeric' %} {# to_json would pass it through a float #}
    {{ return('cast(' ~ sql ~ ' as varchar)') }}
  {% endif %}
  {% set value = "cast(timezone('UTC', " ~ sql ~ ") as varchar) || '+00'" if family == 'timestamptz' else sql %}
  {{ return('cast(to_json(' ~ value ~ ') as varchar)') }}
{% endmacro %}

{% macro trino___json_text(sql, family) %}
  {% if family in ('array', 'struct', 'other') %}
    {% set value = "format('%s', " ~ sql ~ ')' if family == 'other' else sql %}
  {% elif family == 'binary' %}
    {% set value = 'to_hex(' ~ sql ~ ')' %}
  {% elif family in ('integer', 'numeric', 'float', 'boolean', 'json') %}
    {% set value = sql %}
  {% else %}
    {% set value = 'cast(' ~ ('at_timezone(' ~ sql ~ ", 'UTC')" if family == 'timestamptz' else sql) ~ ' as varchar)' %}
  {% endif %}
  {{ return('json_format(cast(' ~ value ~ ' as json))') }}
{% endmacro %}
