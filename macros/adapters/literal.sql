{# Text as an SQL literal. #}
{% macro _literal(text) %}
  {{ return(adapter.dispatch('_literal', 'preflight')(text | string)) }}
{% endmacro %}

{% macro default___literal(text) %}
  {{ return("'" ~ text.replace("'", "''") ~ "'") }}
{% endmacro %}
