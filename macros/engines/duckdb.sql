{# What DuckDB does differently. Its conversions and type names are in generated.sql. #}

{# information_schema has no rows for a file, and keeps a view's columns as they were when it was last read. #}
{% macro duckdb___columns_sql(relation) %}
  {% set is_relation %}
    lower(table_catalog) = lower({{ preflight._literal(relation.database) }})
    and lower(table_schema) = lower({{ preflight._literal(relation.schema) }})
    and lower(table_name) = lower({{ preflight._literal(relation.identifier) }})
  {% endset %}
  {% if preflight._is_external(relation) or run_query("select 1 from information_schema.tables where table_type = 'VIEW' and " ~ is_relation).rows %}
    select column_name, column_type as data_type, row_number() over () as ordinal_position
    from (describe select * from {{ relation.render() }})
  {% else %}
    select column_name, data_type, ordinal_position from information_schema.columns where {{ is_relation }}
  {% endif %}
{% endmacro %}

{# A file or a function call in place of a table. dbt 2.0 does not say so. #}
{% macro _is_external(relation) %}
  {{ return(relation.external or relation.render().endswith(("'", ')'))) }}
{% endmacro %}

{% macro duckdb___json_text(sql, family) %}
  {% if family == 'numeric' %} {# to_json would pass it through a float #}
    {{ return('cast(' ~ sql ~ ' as varchar)') }}
  {% endif %}
  {% set value = "cast(timezone('UTC', " ~ sql ~ ") as varchar) || '+00'" if family == 'timestamptz' else sql %}
  {{ return('cast(to_json(' ~ value ~ ') as varchar)') }}
{% endmacro %}

{% macro duckdb___keeps_case() %}{{ return(true) }}{% endmacro %}

{% macro duckdb___query_types(query, header) %}
  {{ return(run_query(header ~ 'select column_name, column_type from (describe\n' ~ query ~ '\n)').rows) }}
{% endmacro %}

{% macro duckdb___utc_header() %}{{ return("set session TimeZone = 'UTC';\n") }}{% endmacro %}
