{# What the singular tests of `gate: tests` call. #}

{% macro _shape_test(action, relation, columns, enforcement={}) %}
  {{ preflight.test_has_columns(relation, columns, enforcement, action) }}
{% endmacro %}

{#
  Runs an `audit`, and reports each of its `rules`. Nothing is held here, so a rule that any batch breaks counts. The log
  has all that was found in the newest batch, and what the latest five of the others break.
#}
{% macro _rules_test(audit, rules, stem, ask, relation, shape) %}
  {{ config(fail_calc='max(failures)', error_if='> 0 and max(skipped) = 0') }}
  {% set found = {'broken': 0, 'skipped': 0, 'batches': 0} %}
  {% if preflight._is_validating() %}
    {% set findings = preflight._schema_findings(relation, preflight._match_columns(relation, shape.columns), shape.columns, shape.enforcement) %}
    {% if findings | selectattr('action', 'eq', 'block') | list %}
      {% do found.update({'skipped': 1}) %}
      {% do preflight._say(stem ~ ': skipped ' ~ model.name ~ ', since the table does not have the declared columns.') %}
    {% else %}
      {% for row in preflight._records('select * from (' ~ audit ~ ') as audit order by is_newest desc, _batch desc') %}
        {% set broken = rules | selectattr('count', 'in', (row['broken_rules'] or '').split()) | list %}
        {% do found.update({'batches': found.batches + (1 if broken and not row['is_newest'] else 0)}) %}
        {% for rule in broken %}{% do found.update({'broken': found.broken + row[rule['count']] | int}) %}{% endfor %}
        {% for rule in (rules if row['is_newest'] else broken if found.batches <= 5 else []) %}
          {% set result = preflight._report(row, stem, rule['count'], rule.says, rule.get('skipped'), ' Ask ' ~ ask ~ '.') %}
          {% do found.update({'skipped': found.skipped + result.skipped}) %}
        {% endfor %}
      {% endfor %}
      {% if found.batches > 5 %}{% do preflight._say(stem ~ ': ' ~ (found.batches - 5) ~ ' more of its earlier batches break these rules.') %}{% endif %}
    {% endif %}
  {% endif %}
  select {{ found.broken or found.skipped }} as failures, {{ 0 if found.broken else found.skipped }} as skipped
{% endmacro %}
