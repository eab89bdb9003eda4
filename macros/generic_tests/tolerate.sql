{#
  Counts the rows for which `is_broken` holds, logs their share, and gives that count as `failures` if it is past
  the tolerance. With `batch_by`, only the rows with that column's highest value are validated.
#}
{% macro _tolerate(relation, is_broken, tolerance, batch_by) %}
  {% set parts = modules.re.fullmatch('(<?) *(?=[.]?[0-9])([0-9]*)(?:[.]([0-9]*))? *(%?)', tolerance | string | trim) %}
  {% if not parts or (not parts[4] and (parts[3] or '').strip('0')) %}
    {% do exceptions.raise_compiler_error('The tolerance ' ~ tolerance ~ ' is neither a share nor a count. Write it like 0.5% or 10.') %}
  {% endif %}
  {% set is_strict, whole_part, fraction, is_percent = parts[1], parts[2], parts[3] or '', parts[4] %}
  {% set batch = preflight._declared_name(batch_by) if batch_by else none %}
  {% set counts %}
    select count(case when _is_broken then 1 end) as broken, count(*) as total
    from (
      select {{ is_broken }} as _is_broken
      from (select * from {{ relation }}
        {%- if batch %} where {{ batch }} is not distinct from (select max({{ batch }}) from {{ relation }}){% endif %}) as tested
    ) as marked
  {% endset %}

  {% set result = {'failures': 0} %}
  {% if preflight._is_validating() %}
    {% set broken, total = preflight._run_in_utc(counts).rows[0] | map('int') %}
    {# In whole numbers, so that nothing is rounded. #}
    {% set used = broken * 10 ** (fraction | length) * (100 if is_percent else 1) %}
    {% set limit = (whole_part ~ fraction) | int * (total if is_percent else 1) %}
    {% if broken %}
      {% set is_past = used >= limit if is_strict else used > limit %}
      {% do result.update({'failures': broken if is_past else 0}) %}
      {% do preflight._say(model.name ~ ': ' ~ preflight._share(broken, total) ~ (', past' if is_past else ', within') ~ ' the tolerance of ' ~ tolerance ~ '.') %}
    {% endif %}
  {% endif %}
  {# The counts were taken above. Their query stays in the compiled file, for whoever wants to run it. #}
  with counts as ({{ counts }})
  select {{ result.failures }} as failures
{% endmacro %}
