{#
  Stage 0 as a test: one row for each finding whose action is `action`.
  `relation` stands in for the tested model where the test cannot be declared on the relation itself.
#}
{% test has_columns(model, columns, enforcement={}, action='block', relation=none) %}
  {% if action not in ('block', 'warn') %}
    {% do exceptions.raise_compiler_error('has_columns cannot report ' ~ action ~ '. Give action: block or action: warn.') %}
  {% endif %}
  {% if action == 'warn' %}{{ config(severity='warn') }}{% endif %}
  {% set relation = relation or model %}
  select '' as check_name, '' as column_name, '' as message from (select 1 as one) as nothing where 1 = 0
  {% if preflight._is_running() %}
    {% set matched = preflight._match_columns(relation, columns) %}
    {% for finding in preflight._schema_findings(relation, matched, columns, enforcement) if finding.action == action %}
      {% do preflight._say(relation.render() ~ ': ' ~ finding.message) %}
      union all select {{ preflight._literal(finding.check) }}, {{ preflight._literal(finding.subject) }}, {{ preflight._literal(finding.message) }}
    {% endfor %}
  {% endif %}
{% endtest %}
