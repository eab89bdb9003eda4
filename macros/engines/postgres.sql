{# What PostgreSQL does differently. Its conversions and type names are in generated.sql. #}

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

{% macro postgres___fence() %}{{ return('offset 0') }}{% endmacro %}

{% macro postgres___json_text(sql, family) %}
  {% set value = "cast(timezone('UTC', " ~ sql ~ ") as text) || '+00'" if family == 'timestamptz' else sql %}
  {{ return('cast(to_jsonb(' ~ value ~ ') as text)') }}
{% endmacro %}

{% macro postgres___keeps_case() %}{{ return(true) }}{% endmacro %}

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
