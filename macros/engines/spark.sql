{# What Spark and Databricks do differently. Their conversions and type names are in generated.sql. #}

{# Spark has no information_schema, so the adapter's list of the columns takes its place in the join. #}
{% macro spark___columns_sql(relation) %}
  {% set rows = [["''", "''", 0]] %}
  {% for column in adapter.get_columns_in_relation(relation) %}
    {% do rows.append([preflight._literal(column.name), preflight._literal(column.dtype), loop.index]) %}
  {% endfor %}
  {{ preflight._values(['column_name', 'data_type', 'ordinal_position'], rows) }} where ordinal_position > 0
{% endmacro %}

{# Spark would put a variable's value in place of a dollar sign and a name in braces. #}
{% macro spark___literal(text) %}
  {{ return(preflight._backslashed(text, "'").replace('${', '\\u0024{')) }}
{% endmacro %}

{# `to_json` takes no single value, and cuts a timestamp to milliseconds. #}
{% macro spark___json_text(sql, family) %}
  {% if family in ('json', 'numeric') %}{{ return('try_cast(' ~ sql ~ ' as string)') }}{% endif %}
  {% set as_text = preflight._by_kind(preflight._conversions()['as text']) %}
  {% set is_written = family in ('timestamp', 'timestamptz', 'time', 'other') %}
  {% set value = as_text[family].replace('«raw»', sql) if is_written else 'hex(' ~ sql ~ ')' if family == 'binary' else sql %}
  {{ return('regexp_replace(' ~ as_text['array'].replace('«raw»', 'array(' ~ value ~ ')') ~ ", '^.|.$', '')") }}
{% endmacro %}

{% macro spark___can_update(config) %}
  {{ return(target.type == 'databricks' or config.get('file_format') in ('delta', 'iceberg', 'hudi')) }}
{% endmacro %}

{% macro spark___keeps_case() %}{{ return(true) }}{% endmacro %}

{% macro spark___query_types(query, header) %}
  {% set pairs = [] %}
  {% for row in run_query('describe query ' ~ query).rows %}{% do pairs.append((row[0], row[1])) %}{% endfor %}
  {{ return(pairs) }}
{% endmacro %}
