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
  {% set shown = '<0.01' if 0 < share < 0.01 else '>99.99' if 99.99 < share < 100 else '%g' % (share | round(2)) %}
  {{ return('{:,} of {:,} rows ({}%)'.format(part, whole, shown)) }}
{% endmacro %}
