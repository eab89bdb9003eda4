{# What Snowflake does differently. Its conversions and type names are in generated.sql. #}

{# The sizes of a NUMBER are in columns of their own. A name that dbt does not quote is in upper case. #}
{% macro snowflake___columns_sql(relation) %}
  {% set schema = relation.schema if relation.quote_policy.schema else relation.schema | upper %}
  {% set table = relation.identifier if relation.quote_policy.identifier else relation.identifier | upper %}
  select
    column_name,
    case when data_type = 'NUMBER' then 'NUMBER(' || numeric_precision || ',' || numeric_scale || ')' else data_type end as data_type,
    ordinal_position
  from {{ relation.information_schema('columns') }}
  where table_schema = {{ preflight._literal(schema) }} and table_name = {{ preflight._literal(table) }}
{% endmacro %}

{% macro snowflake___literal(text) %}{{ return(preflight._backslashed(text, "'")) }}{% endmacro %}

{% macro snowflake___stored_name(name) %}
  {{ return(name | upper if modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_$]*', name) else name) }}
{% endmacro %}

{# A date or a time in a VARIANT would be written in the session's format. #}
{% macro snowflake___json_text(sql, family) %}
  {% if family in ('integer', 'numeric') %}{{ return(preflight._as_varchar(sql)) }}{% endif %}
  {% set is_written = family in ('date', 'time', 'timestamp', 'timestamptz', 'other') %}
  {% set value = preflight._by_kind(preflight._conversions()['as text'])[family].replace('«raw»', sql) if is_written else sql %}
  {{ return('to_json(to_variant(' ~ value ~ '))') }}
{% endmacro %}

{% macro snowflake___query_types(query, header) %}
  {% set view, pairs = this.incorporate(path={'identifier': this.identifier ~ '__preflight_query'}).render(), [] %}
  {% do run_query(header ~ 'create or replace view ' ~ view ~ ' as\n' ~ query) %}
  {% for row in run_query('describe view ' ~ view).rows %}{% do pairs.append((row[0], row[1])) %}{% endfor %}
  {% do run_query('drop view ' ~ view) %}
  {{ return(pairs) }}
{% endmacro %}
