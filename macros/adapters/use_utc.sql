{# DuckDB runs a contract's conditions as written, and reads their times in the session's zone. Each node has its own. #}
{% macro _use_utc() %}
  {{ return(adapter.dispatch('_use_utc', 'preflight')()) }}
{% endmacro %}

{% macro default___use_utc() %}{% endmacro %}
{% macro duckdb___use_utc() %}{% do run_query("set session TimeZone = 'UTC'") %}{% endmacro %}
