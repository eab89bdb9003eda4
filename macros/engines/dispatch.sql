{# What differs by engine. A default is standard SQL, which the by-hand tests use on any adapter, or an error. #}

{# The dialect that dbt dispatches the adapter to, as `dbt.adapters` names it. #}
{% macro _engine() %}
  {{ return(adapter.dispatch('_engine', 'preflight')()) }}
{% endmacro %}

{% macro default___engine() %}{{ return(none) }}{% endmacro %}

{# What the macros need of the dialect: `varchar`, `timestamp`, `stand_ins`, `has_self_test` and some functions. #}
{% macro _dialect() %}
  {{ return(adapter.dispatch('_dialect', 'preflight')()) }}
{% endmacro %}

{% macro default___dialect() %}{{ return({'stand_ins': {}}) }}{% endmacro %}

{# One of the dialect's functions, on one or two pieces of SQL. #}
{% macro _call(function, first, second='') %}
  {% set pieces = [] %}
  {% for piece in (preflight._dialect().get(function) or preflight._unsupported_adapter()).split('«first»') %}
    {% do pieces.append(piece.replace('«second»', second)) %}
  {% endfor %}
  {{ return(pieces | join(first)) }}
{% endmacro %}

{# A value as the engine's text type. An enum or a padded char counts as text. #}
{% macro _as_varchar(sql) %}
  {{ return('cast(' ~ sql ~ ' as ' ~ preflight._dialect().get('varchar', 'varchar') ~ ')') }}
{% endmacro %}

{# A query of `rows`, which are lists of SQL, under these column names. #}
{% macro _values(names, rows) %}
  {{ return(adapter.dispatch('_values', 'preflight')(names, rows)) }}
{% endmacro %}

{% macro default___values(names, rows) -%}
  select * from (values {% for row in rows %}({{ row | join(', ') }}){{ ', ' if not loop.last }}{% endfor %}) as listed ({{ names | join(', ') }})
{%- endmacro %}

{# The type of a numeric with these sizes, where `usual` is that of the widest. #}
{% macro _numeric_type(usual, precision, scale) %}
  {{ return(adapter.dispatch('_numeric_type', 'preflight')(usual, precision, scale)) }}
{% endmacro %}

{% macro default___numeric_type(usual, precision, scale) %}{{ return(usual) }}{% endmacro %}

{# The type that the model's table has in place of one of the dialect's. It is that type, wherever a table can have it. #}
{% macro _stored_type(name) %}
  {{ return(adapter.dispatch('_stored_type', 'preflight')(name)) }}
{% endmacro %}

{% macro default___stored_type(name) %}{{ return(name) }}{% endmacro %}

{# A value of the type `name` as its `_stored_type`, and stored JSON as JSON again. #}
{% macro _stored(sql, name) %}
  {{ return(sql if preflight._stored_type(name) == name else adapter.dispatch('_stored', 'preflight')(sql, name)) }}
{% endmacro %}

{% macro default___stored(sql, name) %}{{ return('cast(' ~ sql ~ ' as ' ~ preflight._stored_type(name) ~ ')') }}{% endmacro %}

{% macro _restored_json(sql) %}
  {{ return(adapter.dispatch('_restored_json', 'preflight')(sql)) }}
{% endmacro %}

{% macro default___restored_json(sql) %}{{ return(sql) }}{% endmacro %}

{# Whether the table of a model with this config can delete and update rows, as far as the config tells. #}
{% macro _can_update(config) %}
  {{ return(adapter.dispatch('_can_update', 'preflight')(config)) }}
{% endmacro %}

{% macro default___can_update(config) %}{{ return(true) }}{% endmacro %}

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

{# Ends a subquery so that the engine works out each of its columns once, however often it is used. #}
{% macro _fence() %}
  {{ return(adapter.dispatch('_fence', 'preflight')()) }}
{% endmacro %}

{% macro default___fence() %}{{ return('') }}{% endmacro %}

{# A value that is not null, as JSON text that does not depend on the session's time zone. #}
{% macro _json_text(sql, family) %}
  {{ return(adapter.dispatch('_json_text', 'preflight')(sql, family)) }}
{% endmacro %}

{% macro default___json_text(sql, family) %}{{ preflight._unsupported_adapter() }}{% endmacro %}

{# Whether the engine keeps the letter case of a column's name. Where it does not, case is no difference. #}
{% macro _keeps_case() %}
  {{ return(adapter.dispatch('_keeps_case', 'preflight')()) }}
{% endmacro %}

{% macro default___keeps_case() %}{{ return(false) }}{% endmacro %}

{# Text as an SQL literal. #}
{% macro _literal(text) %}
  {{ return(adapter.dispatch('_literal', 'preflight')(text | string)) }}
{% endmacro %}

{% macro default___literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}

{# Each column of a query, as its name and the engine's type with its sizes. No row is read. #}
{% macro _query_types(query) %}
  {{ return(adapter.dispatch('_query_types', 'preflight')(query, (config.get('sql_header') or '') ~ '\n')) }}
{% endmacro %}

{% macro default___query_types(query, header) %}{{ preflight._unsupported_adapter() }}{% endmacro %}

{# A name as an SQL identifier. Some adapters double the marks inside a name and some do not, so it is done here. #}
{% macro _quoted(name) %}
  {{ return(adapter.dispatch('_quoted', 'preflight')(name)) }}
{% endmacro %}

{% macro default___quoted(name) %}
  {% set marks = adapter.quote('') %}
  {{ return(marks[0] ~ name.replace(marks[-1], marks[-1] * 2) ~ marks[-1]) }}
{% endmacro %}

{# The same for a declared column, in the tables that are made for it. #}
{% macro _declared_name(name) %}
  {{ return(preflight._quoted(adapter.dispatch('_stored_name', 'preflight')(name))) }}
{% endmacro %}

{% macro default___stored_name(name) %}{{ return(name) }}{% endmacro %}

{# Text in quotes, for an engine in which a backslash escapes. #}
{% macro _backslashed(text, quote) %}
  {{ return(quote ~ text.replace('\\', '\\\\').replace(quote, '\\' ~ quote).replace('\n', '\\n').replace('\r', '\\r') ~ quote) }}
{% endmacro %}

{# A query's rows, each by its columns' names in lower case. Snowflake returns them in upper case. #}
{% macro _records(query) %}
  {% set table, records = preflight._run_in_utc(query), [] %}
  {% set names = table.column_names | map('lower') | list %}
  {% for row in table.rows %}
    {% set record = {} %}
    {% for name in names %}{% do record.update({name: row[loop.index0]}) %}{% endfor %}
    {% do records.append(record) %}
  {% endfor %}
  {{ return(records) }}
{% endmacro %}

{# DuckDB runs a contract's conditions as written, and reads their times in the session's zone. This sets it. #}
{% macro _utc_header() %}
  {{ return(adapter.dispatch('_utc_header', 'preflight')()) }}
{% endmacro %}

{% macro default___utc_header() %}{{ return('') }}{% endmacro %}

{# For a node's own SQL. Each node has its own session, but in dbt 2.0 each call has. #}
{% macro _use_utc() %}
  {% set header = preflight._utc_header() %}
  {% if header and execute %}
    {% do run_query(header) %}
  {% elif header and not dbt_version.startswith('1.') and model.name.endswith(('__checked', '__audit')) %}
    {% do config(sql_header=header) %}
  {% endif %}
{% endmacro %}

{% macro _run_in_utc(query) %}
  {{ return(run_query(preflight._utc_header() ~ query)) }}
{% endmacro %}

{% macro _conversions() %}
  {{ return(adapter.dispatch('_conversions', 'preflight')()) }}
{% endmacro %}

{% macro default___conversions() %}{{ preflight._unsupported_adapter() }}{% endmacro %}

{% macro _found_types() %}
  {{ return(adapter.dispatch('_found_types', 'preflight')()) }}
{% endmacro %}

{% macro default___found_types() %}{{ return(preflight._any_engines_types()) }}{% endmacro %}

{% macro _unsupported_adapter() %}
  {% do exceptions.raise_compiler_error('preflight has no SQL for the adapter ' ~ target.type ~ ', and will not run that of another engine. Build on one that dbt.adapters can list, or use the tests has_columns, expect, required and no_repeats by hand.') %}
{% endmacro %}
