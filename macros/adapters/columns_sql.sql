{# A query for a relation's columns: column_name, data_type, ordinal_position. No rows if there is no such relation. #}
{% macro _columns_sql(relation) %}
  {{ return(adapter.dispatch('_columns_sql', 'preflight')(relation)) }}
{% endmacro %}

{% macro default___columns_sql(relation) %}
  select column_name, data_type, ordinal_position
  from {{ relation.information_schema('columns') }}
  where lower(table_schema) = lower({{ preflight._literal(relation.schema) }})
    and lower(table_name) = lower({{ preflight._literal(relation.identifier) }})
{% endmacro %}

{# information_schema has no rows for a file, and keeps a view's columns as they were when it was last read. #}
{% macro duckdb___columns_sql(relation) %}
  {% set is_relation %}
    lower(table_catalog) = lower({{ preflight._literal(relation.database) }})
    and lower(table_schema) = lower({{ preflight._literal(relation.schema) }})
    and lower(table_name) = lower({{ preflight._literal(relation.identifier) }})
  {% endset %}
  {% if relation.external or run_query("select 1 from information_schema.tables where table_type = 'VIEW' and " ~ is_relation).rows %}
    select column_name, column_type as data_type, row_number() over () as ordinal_position
    from (describe select * from {{ relation.render() }})
  {% else %}
    select column_name, data_type, ordinal_position from information_schema.columns where {{ is_relation }}
  {% endif %}
{% endmacro %}

{# information_schema has no rows for a materialized view, and calls enums and composites alike USER-DEFINED. #}
{% macro postgres___columns_sql(relation) %}
  select
    cast(a.attname as text) as column_name,
    case
      when t.typcategory = 'E' or t.typname = 'citext' then 'text'
      when t.typcategory = 'C' then 'struct'
      when c.data_type = 'numeric' and c.numeric_precision is not null
        then 'numeric(' || c.numeric_precision || ',' || c.numeric_scale || ')'
      when c.data_type not in ('USER-DEFINED', 'character varying', 'character') then cast(c.data_type as text)
      when t.typtype = 'd' then format_type(t.typbasetype, t.typtypmod)
      else format_type(a.atttypid, a.atttypmod)
    end as data_type,
    a.attnum as ordinal_position
  from pg_catalog.pg_attribute as a
  join pg_catalog.pg_type as t on t.oid = a.atttypid
  left join information_schema.columns as c
    on c.table_schema = {{ preflight._literal(relation.schema) }}
    and c.table_name = {{ preflight._literal(relation.identifier) }}
    and c.column_name = a.attname
  where a.attrelid = to_regclass({{ preflight._literal(relation.render()) }}) and a.attnum > 0 and not a.attisdropped
{% endmacro %}
