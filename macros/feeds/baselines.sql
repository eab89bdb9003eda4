{#
  Compares each batch's metrics with their baselines: the medians of those of the latest good batches before it.
  `history` is an audit without them, and `carried` one of further batches. The caller says whether a rule's value has moved too far.
  A rule `by_weekday` takes only batches of the same weekday; until there are enough, all days, and then it only warns.
  The var `preflight_new_levels` names, by dataset, the batches at which history starts afresh.
#}
{% macro _baselines(history, dataset, rules, recent_batches, carried=none) %}
  {% set has_moved = caller %}
  {% set given = var('preflight_new_levels', {}).get(dataset, []) %}
  {% set new_starts = (given if given is sequence and given is not string else [given]) | map('string') | list %}
  {% set no_text = preflight._as_varchar('null') %}
  {% set good, names, blank = {}, ['_batch'], [no_text] %}
  {% for rule in rules %}
    {% do good.update({rule.name: []}) %}
    {% do names.extend([rule.name ~ '_moved', rule.name ~ '_change']) %}
    {% do blank.extend(['0', no_text]) %}
  {% endfor %}
  {% set results = [blank] %}
  {% set columns %}_batch, verdict, rows_unloaded{% for rule in rules %}, _value_{{ rule.name }}{% endfor %}, batch{% endset %}
  {% set batches %}
    select {{ columns }} from ({{ history }}) as history
    {% if carried %}union all select {{ columns }} from ({{ carried }}) as carried{% endif %}
    order by batch nulls first
  {% endset %}
  {% for row in (preflight._run_in_utc(batches).rows if preflight._is_running() else []) %}
    {% set batch, verdict, rows_unloaded = row[0] or '', row[1], row[2] %}
    {% set cells, passed, blocking = [preflight._literal(batch)], {}, [] %}
    {% for rule in rules %}
      {% set value = none if row[2 + loop.index] is none else row[2 + loop.index] | float %}
      {% set weekday = modules.datetime.date.fromisoformat(batch).weekday() if rule.by_weekday and batch else none %}
      {% set alike = good[rule.name] | selectattr('weekday', 'eq', weekday) | list %}
      {% set only_warns = alike | length < rule.least %}
      {% set recent = ((good[rule.name] if only_warns else alike) | reverse | list)[:recent_batches] | map(attribute='value') | sort %}
      {% set is_known = value is not none and recent | length >= rule.least %}
      {% set baseline = (recent[(recent | length - 1) // 2] + recent[recent | length // 2]) / 2 if is_known else none %}
      {% set moved = is_known and 'moved' in has_moved(rule.name, value, baseline) %}
      {# `preflight load` lets a moved batch in only where that was accepted. #}
      {% set is_new_start = batch in new_starts or (moved and rows_unloaded == 0 and not only_warns) %}
      {% if is_new_start %}{% do good[rule.name].clear() %}{% endif %}
      {% if moved and not is_new_start and not only_warns %}
        {% do blocking.extend([rule.name] if rule.blocks else []) %}
      {% elif value is not none %}
        {% do passed.update({rule.name: {'value': value, 'weekday': weekday} }) %}
      {% endif %}
      {% do cells.append('0' if is_new_start else 'cast(null as bigint)' if not is_known else '0' if not moved else '2' if only_warns else '1') %}
      {% do cells.append(preflight._literal(preflight._figure(value) ~ ', and was ' ~ preflight._figure(baseline)) if is_known else no_text) %}
    {% endfor %}
    {% for name, value in passed.items() if verdict != 'block' and not blocking %}{% do good[name].append(value) %}{% endfor %}
    {% do results.append(cells) %}
  {% endfor %}
  {{ return(preflight._values(names, results)) }}
{% endmacro %}
