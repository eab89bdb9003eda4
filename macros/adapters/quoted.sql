{# A name as an SQL identifier. The adapter adds the marks, but does not double those inside. #}
{% macro _quoted(name) %}
  {% set mark = adapter.quote('')[-1] %}
  {{ return(adapter.quote(name.replace(mark, mark ~ mark))) }}
{% endmacro %}
