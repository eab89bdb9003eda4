{# Each column of a query, as its name and the engine's type with its sizes. No row is read. #}
{% macro _query_types(query) %}
  {{ return(adapter.dispatch('_query_types', 'preflight')(query, (config.get('sql_header') or '') ~ '\n')) }}
{% endmacro %}

{% macro default___query_types(query, header) %}{{ return([]) }}{% endmacro %}

{% macro duckdb___query_types(query, header) %}
  {{ return(run_query(header ~ 'select column_name, column_type from (describe\n' ~ query ~ '\n)').rows) }}
{% endmacro %}

{% macro postgres___query_types(query, header) %}
  {% do run_query(header ~ 'create temporary view preflight_query as\n' ~ query) %}
  {% set listed %}
    select attname, format_type(atttypid, atttypmod) from pg_catalog.pg_attribute
    where attrelid = to_regclass('pg_temp.preflight_query') and attnum > 0
  {% endset %}
  {% set pairs = run_query(listed).rows %}
  {% do run_query('drop view pg_temp.preflight_query') %}
  {{ return(pairs) }}
{% endmacro %}

{% macro trino___query_types(query, header) %}
  {% set names = get_column_schema_from_query(query, header) | map(attribute='name') | list %}
  {% set listed %}
    select {% for name in names %}typeof(given.{{ preflight._quoted(name) }}) as type_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from (select 1 as one) as always
    left join (select * from ({{ query }}
    ) as query limit 0) as given on true
  {% endset %}
  {{ return(zip(names, run_query(listed).rows[0]) | list) }}
{% endmacro %}
