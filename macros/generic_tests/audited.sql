{#
  For `preflight compile`: reports one rule as the audit found it on the newest batch. `count` is its column there.
  `audit` is a query that stands in for an audit model. `after` only makes the test wait for another node.
#}
{% test _audited(model, count, says, skipped='there is nothing to compare with', ask=none, audit=none, after=none) %}
  {{ config(fail_calc='max(failures)') }}
  {% set result = {'failures': 0, 'skipped': 0} %}
  {% if preflight._is_validating() %}
    {% do preflight._use_utc() %}
    {% for row in run_query('select * from ' ~ ('(' ~ audit ~ ') as audit' if audit else model) ~ ' where is_newest') %}
      {% set where = model.identifier.removesuffix('__audit') ~ (', batch ' ~ row['_batch'] if row['_batch'] else '') ~ ': ' %}
      {% set is_broken = count in (row['broken_rules'] or '').split() %}
      {% if row[count] is none %}
        {% do result.update({'failures': 1, 'skipped': 1}) %}
        {% do preflight._say(where ~ 'skipped ' ~ says ~ ': ' ~ skipped) %}
      {% elif not is_broken and '_warns_' ~ count in row.keys() and row['_warns_' ~ count] %}
        {% do result.update({'failures': 1, 'skipped': 1}) %}
        {% do preflight._say(where ~ 'warning on ' ~ says ~ ': ' ~ row[count ~ '_found'] ~ '.') %}
      {% elif count == 'no_rows' and is_broken %}
        {% do preflight._say(where ~ says) %}
      {% elif row[count] > 0 and (is_broken or count != 'quarantine_limit') %}
        {% set whole = row['rows_unloaded'] if row[count] <= row['rows_unloaded'] else row['rows_total'] %}
        {% set found = row[count ~ '_found'] if count ~ '_found' in row.keys() else preflight._share(row[count] | int, whole | int) %}
        {% do preflight._say(where ~ ('breaks ' if is_broken else 'tolerated by ') ~ says ~ ': ' ~ found ~ '.' ~ (' Ask ' ~ ask ~ '.' if ask and is_broken else '')) %}
      {% endif %}
      {% if is_broken %}{% do result.update({'failures': row[count] | int}) %}{% endif %}
    {% endfor %}
  {% endif %}
  select {{ result.failures }} as failures, {{ result.skipped }} as skipped
{% endtest %}

{# For `preflight compile`: only the newest batch fails a build, but rows held from earlier ones must not go unseen. #}
{% test _earlier_batches(model, after=none) %}
  {% set query = 'select _batch, verdict, rows_held, broken_rules from ' ~ model ~ ' where not is_newest and rows_held > 0' %}
  {% if preflight._is_validating() %}
    {% for batch, verdict, rows_held, broken_rules in run_query(query ~ ' order by batch desc limit 5') %}
      {% set where = model.identifier.removesuffix('__audit') ~ ', earlier batch ' ~ (batch or 'with no value') %}
      {% do preflight._say(where ~ ': ' ~ verdict ~ ', ' ~ rows_held ~ ' held (' ~ broken_rules.replace(' ', ', ') ~ ').') %}
    {% endfor %}
  {% endif %}
  {{ query }}
{% endtest %}
