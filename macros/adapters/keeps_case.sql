{# Whether the engine keeps the letter case of a column's name. Where it does not, case is no difference. #}
{% macro _keeps_case() %}
  {{ return(adapter.dispatch('_keeps_case', 'preflight')()) }}
{% endmacro %}

{% macro default___keeps_case() %}{{ return(false) }}{% endmacro %}
{% macro duckdb___keeps_case() %}{{ return(true) }}{% endmacro %}
{% macro postgres___keeps_case() %}{{ return(true) }}{% endmacro %}
