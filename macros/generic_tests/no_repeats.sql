{# dbt's unique, with a tolerance. Every row of a repeated value counts. #}
{% test no_repeats(model, column_name, tolerance=0, batch_by=none) %}
  {{ config(fail_calc='max(failures)') }}
  {% set is_repeated = column_name ~ ' is not null and count(*) over (partition by ' ~ column_name ~ ') > 1' %}
  {{ preflight._tolerate(model, is_repeated, tolerance, batch_by) }}
{% endtest %}
