{# Ends a subquery so that the engine works out each of its columns once, however often it is used. #}
{% macro _fence() %}
  {{ return(adapter.dispatch('_fence', 'preflight')()) }}
{% endmacro %}

{% macro default___fence() %}{{ return('') }}{% endmacro %}
{% macro postgres___fence() %}{{ return('offset 0') }}{% endmacro %}
