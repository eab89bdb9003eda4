{# Fails if the SQL condition is false on more rows than `tolerance`, a share or a count. Null passes. #}
{% test expect(model, condition, tolerance=0, batch_by=none, column_name=none) %}
  {{ config(fail_calc='max(failures)') }}
  {{ preflight._tolerate(model, 'not (' ~ condition ~ ')', tolerance, batch_by) }}
{% endtest %}
