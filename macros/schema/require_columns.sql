{# Stage 0 as a pre-hook: fails the model, with every reason, if the relation's columns differ in a way that blocks. #}
{% macro require_columns(relation, columns, enforcement={}) %}
  {% if preflight._is_running() %}
    {% set findings = preflight._schema_findings(relation, preflight._match_columns(relation, columns), columns, enforcement) %}
    {% if findings | selectattr('action', 'eq', 'block') | list %}
      {% set lines = [relation.render() ~ ' does not have the declared columns:'] %}
      {% for finding in findings | sort(attribute='action') %}
        {% do lines.append(preflight._printable(finding.action ~ ': ' ~ finding.message)) %}
      {% endfor %}
      {% do exceptions.raise_compiler_error(lines | join('\n')) %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
