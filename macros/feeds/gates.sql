{# The checked model's pre-hook: stage 0, with the arguments that `preflight compile` put in the model's meta. #}
{% macro _require_shape(relation) %}
  {% if preflight._is_running() %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' and node.config.materialized != 'ephemeral' %}
      {% if [node.database, node.schema, node.alias] | map('lower') | list == [relation.database, relation.schema, relation.identifier] | map('lower') | list and not relation.external %}
        {% do exceptions.raise_compiler_error('The model ' ~ node.name ~ ' would overwrite the raw table ' ~ relation.render() ~ '. Build it in another schema.') %}
      {% endif %}
    {% endfor %}
    {% do preflight.require_columns(relation, **model.config.meta.preflight_shape) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{# The published model's pre-hook. `dbt run` runs no tests, and must not publish a blocked batch either. #}
{% macro _require_accepted(audit, checked) %}
  {% if preflight._is_validating() %}
    {% set query %}
      select verdict, broken_rules, checked_at is distinct from (select max(_checked_at) from {{ checked }})
      from {{ audit }} where is_newest
    {% endset %}
    {% set verdict, broken_rules, is_stale = (run_query(query).rows | list or [(none, none, true)])[0] %}
    {% if is_stale %}
      {% do exceptions.raise_compiler_error(audit ~ ' is older than ' ~ checked ~ '. Select both: --select ' ~ checked.identifier ~ '+') %}
    {% elif verdict == 'block' %}
      {% do exceptions.raise_compiler_error('The batch is blocked (' ~ broken_rules.replace(' ', ', ') ~ '), so ' ~ this ~ ' stays as it was. The counts are in ' ~ audit ~ '.') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
