{#
  For `preflight compile`: reports one rule as the audit found it on the newest batch. `count` is its column there.
  `audit` is a query that stands in for an audit model. `after` only makes the test wait for another node.
#}
{% test _audited(model, count, says, skipped='there is nothing to compare with', ask=none, audit=none, after=none) %}
  {{ config(fail_calc='max(failures)', tags=['preflight']) }}
  {% set result = {'failures': 0, 'skipped': 0} %}
  {% if preflight._is_validating() %}
    {% set stem = model.identifier if audit else preflight._tested_stem() %}
    {% set ask = ask or (not audit and (preflight._meta(stem, 'feed') or {}).get('ask')) %}
    {% for row in preflight._records('select * from ' ~ ('(' ~ audit ~ ') as audit' if audit else model) ~ ' where is_newest') %}
      {% set is_old = not audit and preflight._is_from_earlier_run(row['checked_at']) %}
      {% if is_old and row['verdict'] == 'block' and flags.WHICH != 'test' %}
        {% if count in row['broken_rules'].split() %}
          {% do result.update({'failures': 1}) %}
          {% do preflight._say(preflight._not_validated_again(stem)) %}
        {% endif %}
      {% else %}
        {% set when = ' That was in an earlier run. To validate the rows again, run `' ~ preflight._rebuild_command(stem) ~ '`.' %}
        {% set whom = ' Ask ' ~ ask ~ '.' if ask and (not is_old or flags.WHICH == 'test') else '' %}
        {% do result.update(preflight._report(row, stem, count, says, skipped, whom ~ (when if is_old else ''))) %}
      {% endif %}
    {% endfor %}
  {% endif %}
  select {{ result.failures }} as failures, {{ result.skipped }} as skipped
{% endtest %}

{# Inside a generic test, `model` is the tested relation. Here it is the test's own node. #}
{% macro _tested_stem() %}
  {{ return(model.attached_node.split('.')[2].removesuffix('__audit')) }}
{% endmacro %}

{# Logs what a row of an audit says of one rule. Returns its `failures`, and `skipped` if these should only warn. #}
{% macro _report(row, stem, count, says, skipped, remedy) %}
  {% set where = stem ~ (', batch ' ~ row['_batch'] if row['_batch'] else '') ~ ': ' %}
  {% set is_broken = count in (row['broken_rules'] or '').split() %}
  {% if row[count] is none %}
    {% do preflight._say(where ~ 'skipped ' ~ says ~ ': ' ~ skipped) %}
    {{ return({'failures': 1, 'skipped': 1}) }}
  {% elif not is_broken and row.get('_warns_' ~ count) %}
    {% do preflight._say(where ~ 'warning on ' ~ says ~ ': ' ~ row[count ~ '_found'] ~ '.') %}
    {{ return({'failures': 1, 'skipped': 1}) }}
  {% elif count == 'no_rows' and is_broken %}
    {% do preflight._say(where ~ says) %}
  {% elif row[count] > 0 and (is_broken or count != 'quarantine_limit') %}
    {% set is_of_all = count == 'quarantine_limit' or says.startswith('type:') %}
    {% set whole = row['rows_unloaded' if is_of_all or 'rows_in_scope' not in row.keys() else 'rows_in_scope'] %}
    {% set whole = whole if row[count] <= whole else row['rows_total'] %}
    {% set found = row[count ~ '_found'] if count ~ '_found' in row.keys() else preflight._share(row[count] | int, whole | int) %}
    {% do preflight._say(where ~ ('breaks ' if is_broken else 'tolerated by ') ~ says ~ ': ' ~ found ~ '.' ~ (remedy if is_broken else '')) %}
  {% endif %}
  {{ return({'failures': row[count] | int if is_broken else 0, 'skipped': 0}) }}
{% endmacro %}

{# For `preflight compile`: only the newest batch fails a build, but rows held from earlier ones must not go unseen. #}
{% test _earlier_batches(model, after=none) %}
  {{ config(tags=['preflight']) }}
  {% set query = 'select _batch, verdict, rows_held, broken_rules from ' ~ model ~ ' where not is_newest and rows_held > 0' %}
  {% if preflight._is_validating() %}
    {% for batch, verdict, rows_held, broken_rules in run_query(query ~ ' order by batch desc limit 5') %}
      {% set where = preflight._tested_stem() ~ ', earlier batch ' ~ (batch or 'with no value') %}
      {% do preflight._say(where ~ ': ' ~ verdict ~ ', ' ~ rows_held ~ ' held (' ~ broken_rules.replace(' ', ', ') ~ ').') %}
    {% endfor %}
  {% endif %}
  {{ query }}
{% endtest %}
