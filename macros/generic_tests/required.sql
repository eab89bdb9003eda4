{# dbt's not_null, with a tolerance. #}
{% test required(model, column_name, tolerance=0, batch_by=none) %}
  {{ config(fail_calc='max(failures)') }}
  {{ preflight._tolerate(model, column_name ~ ' is null', tolerance, batch_by) }}
{% endtest %}
