{#
  For files that were compiled by version 0.1, which call this where later ones call `_baselines`.
  Holds each batch's typical value against the usual one: the median of those of the latest good batches before it.
  `medians` lists the batches, oldest first. The caller says whether a value has moved too far.
  The var `preflight_new_levels` names, by dataset, the batches at which history starts afresh.
#}
{% macro _shifts(medians, dataset, recent_batches) %}
  {% set has_moved = caller %}
  {% set given = var('preflight_new_levels', {}).get(dataset, []) %}
  {% set new_levels = (given if given is sequence and given is not string else [given]) | map('string') | list %}
  {% set good, results = [], ["(cast(null as varchar), 0, cast(null as varchar))"] %}
  {% for batch, typical, verdict, rows_unloaded in (run_query(medians).rows if preflight._is_running() else []) if typical is not none %}
    {% set batch, typical = batch or '', typical | float %}
    {% set recent = (good | reverse | list)[:recent_batches] | sort %}
    {% set usual = (recent[(recent | length - 1) // 2] + recent[recent | length // 2]) / 2 if recent else none %}
    {% set moved = usual is not none and has_moved(typical, usual) == 'True' %}
    {% set is_new_level = batch in new_levels or (moved and rows_unloaded == 0) %}
    {% if is_new_level %}{% do good.clear() %}{% endif %}
    {% if is_new_level or (verdict != 'block' and not moved) %}{% do good.append(typical) %}{% endif %}
    {% if usual is not none or is_new_level %}
      {% set found = 'the median is ' ~ preflight._figure(typical) ~ ', and was ' ~ preflight._figure(usual or typical) %}
      {% set remedy = '. If the new level is real, add this batch to the var preflight_new_levels' if moved and not is_new_level else '' %}
      {% do results.append('(' ~ preflight._literal(batch) ~ ', ' ~ (1 if remedy else 0) ~ ', ' ~ preflight._literal(found ~ remedy) ~ ')') %}
    {% endif %}
  {% endfor %}
  {{ return('select * from (values ' ~ results | join(', ') ~ ') as shifts (_batch, _count, _found)') }}
{% endmacro %}
