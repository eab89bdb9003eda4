{# A name as an SQL identifier. Some adapters double the marks inside a name and some do not, so it is done here. #}
{% macro _quoted(name) %}
  {% set marks = adapter.quote('') %}
  {{ return(marks[0] ~ name.replace(marks[-1], marks[-1] * 2) ~ marks[-1]) }}
{% endmacro %}
