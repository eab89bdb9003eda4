{% macro _say(message) %}
  {% do log(preflight._printable(message), info=true) %}
{% endmacro %}

{# Names and values come from the data, and must not steer a terminal or forge a line of the log. #}
{% macro _printable(text) %}
  {{ return(modules.re.sub('[\x00-\x1f\x7f-\x9f\u2028-\u202e]', '\ufffd', text)) }}
{% endmacro %}

{# `3 of 200 rows (1.5%)`. A share is never rounded to none or all. #}
{% macro _share(part, whole) %}
  {% set share = 100 * part / whole if whole else 0 %}
  {% set shown = '<0.01' if share > 0 and share < 0.01 else '>99.99' if share > 99.99 and share < 100 else preflight._figure(share | round(2)) %}
  {{ return(modules.re.sub('(?<=[0-9])(?=([0-9]{3})+ )', ',', part ~ ' of ' ~ whole ~ ' rows') ~ ' (' ~ shown ~ '%)') }}
{% endmacro %}

{# A number to about six digits. dbt 2.0 has no `%g`. #}
{% macro _figure(number) %}
  {% set size = number | abs %}
  {% set rounded = number | round(0 if size >= 100000 else 2 if size >= 1000 else 4 if size >= 1 else 6) if size >= 0.001 else number %}
  {{ return((rounded | string).removesuffix('.0')) }}
{% endmacro %}
