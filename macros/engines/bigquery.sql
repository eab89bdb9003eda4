{# What BigQuery does differently. Its conversions and type names are in generated.sql. #}

{# A table's name has its letter case, and a pseudo-column has no position. #}
{% macro bigquery___columns_sql(relation) %}
  select column_name, data_type, ordinal_position
  from {{ preflight._quoted(relation.database) }}.{{ preflight._quoted(relation.schema) }}.INFORMATION_SCHEMA.COLUMNS
  where table_name = {{ preflight._literal(relation.identifier) }} and ordinal_position is not null
{% endmacro %}

{% macro bigquery___literal(text) %}{{ return(preflight._backslashed(text, "'")) }}{% endmacro %}

{% macro bigquery___quoted(name) %}{{ return(preflight._backslashed(name, '`')) }}{% endmacro %}

{% macro bigquery___values(names, rows) -%}
  select * from unnest([
    struct({% for name in names %}{{ rows[0][loop.index0] }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
    {%- for row in rows[1:] %}, struct({{ row | join(', ') }}){% endfor %}
  ])
{%- endmacro %}

{% macro bigquery___numeric_type(usual, precision, scale) %}
  {{ return('numeric' if scale <= 9 and precision - scale <= 29 else usual) }}
{% endmacro %}

{# `to_json_string` puts quotes round a long integer and a fraction. #}
{% macro bigquery___json_text(sql, family) %}
  {{ return(preflight._as_varchar(sql) if family in ('integer', 'numeric') else 'to_json_string(' ~ sql ~ ')') }}
{% endmacro %}

{% macro bigquery___keeps_case() %}{{ return(true) }}{% endmacro %}

{% macro bigquery___query_types(query, header) %}
  {% set pairs = [] %}
  {% for column in get_column_schema_from_query(query, header) %}{% do pairs.append((column.name, column.data_type)) %}{% endfor %}
  {{ return(pairs) }}
{% endmacro %}
