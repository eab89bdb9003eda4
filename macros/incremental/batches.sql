{# Batches as Jinja knows them, by their text, and as SQL does, by their value. '' is the batch of rows with none. #}

{# How many rows each batch has, oldest first. `rows` is a query for their `_batch_value`. #}
{% macro _batch_counts(settings, rows) %}
  {% set query %}
    select {{ settings.batch_as_text }} as _batch, _rows
    from (select _batch_value, count(*) as _rows from ({{ rows }}) as batched group by 1) as counted
    order by _batch_value nulls first
  {% endset %}
  {% set counts = {} %}
  {% for batch, count in run_query(query) %}{% do counts.update({batch or '': count}) %}{% endfor %}
  {{ return(counts) }}
{% endmacro %}

{% macro _published_counts(settings, published) %}
  {{ return(preflight._batch_counts(settings, 'select ' ~ settings.batch ~ ' as _batch_value from ' ~ published)) }}
{% endmacro %}

{# On the value and not its text, so that the engine can skip the rest of a table. #}
{% macro _is_in_batches(settings, value, batches) %}
  {% set literals = [] %}
  {% for batch in batches if batch %}{% do literals.append(preflight._batch_literal(settings, batch)) %}{% endfor %}
  {% set tests = [value ~ ' in (' ~ literals | join(', ') ~ ')'] if literals else [] %}
  {% do tests.extend([value ~ ' is null'] if '' in batches else []) %}
  {{ return('(' ~ (tests or ['false']) | join(' or ') ~ ')') }}
{% endmacro %}

{% macro _batch_literal(settings, batch) %}
  {% set has_zone = settings.batch_has_zone %}
  {{ return('cast(' ~ preflight._literal(batch ~ ('+00:00' if has_zone else '')) ~ ' as ' ~ settings.batch_type ~ ')') }}
{% endmacro %}
