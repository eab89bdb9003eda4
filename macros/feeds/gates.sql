{# The checked model's pre-hook: stage 0, with the arguments that `preflight compile` put in the model's meta. #}
{% macro _require_shape(relation) %}
  {% if preflight._is_running() %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' and node.config.materialized != 'ephemeral' and node.unique_id not in model.depends_on.nodes %}
      {% if [node.database, node.schema, node.alias] | map('lower') | list == [relation.database, relation.schema, relation.identifier] | map('lower') | list and not preflight._is_external(relation) %}
        {% do exceptions.raise_compiler_error('The model ' ~ node.name ~ ' would overwrite the raw table ' ~ relation.render() ~ '. Build it in another schema.') %}
      {% endif %}
    {% endfor %}
    {% do preflight.require_columns(relation, **model.config.meta.preflight_shape) %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{# The published model's pre-hook. For an incremental gate it returns a statement to run. #}
{% macro _before_publishing(stem) %}
  {% if not preflight._is_running() %}{{ return('') }}{% endif %}
  {% do preflight._require_accepted(ref(stem ~ '__audit'), ref(stem ~ '__checked'), stem) %}
  {% for column in model.columns.values() %}{% do column.update({'data_type': preflight._stored_type(column.data_type)}) %}{% endfor %}
  {% if not (preflight._meta(stem, 'incremental') and preflight._is_validating()) %}{{ return('') }}{% endif %}
  {% if not is_incremental() and run_query(preflight._carried_keys(stem) ~ ' limit 1').rows %}
    {% do exceptions.raise_compiler_error(stem ~ '__checked has only some batches, so ' ~ this ~ ' cannot be built afresh from it. Run `' ~ preflight._rebuild_command(stem) ~ ' --full-refresh`.') %}
  {% endif %}
  {{ return(preflight._withdraw(stem)) }}
{% endmacro %}

{# `dbt run` runs no tests, and must not publish a blocked batch either. #}
{% macro _require_accepted(audit, checked, stem=none) %}
  {% if preflight._is_validating() %}
    {% set stem = stem or checked.identifier.removesuffix('__checked') %}
    {% set query %}
      select verdict, broken_rules, checked_at, checked_at is distinct from (select max(_checked_at) from {{ checked }})
      from {{ audit }} where is_newest
    {% endset %}
    {% set verdict, broken_rules, checked_at, is_stale = (run_query(query).rows | list or [(none, none, none, true)])[0] %}
    {% if is_stale %}
      {% do exceptions.raise_compiler_error(audit ~ ' is older than ' ~ checked ~ '. Select both: --select ' ~ stem ~ '__checked+') %}
    {% elif verdict == 'block' and preflight._is_from_earlier_run(checked_at) %}
      {% do exceptions.raise_compiler_error(preflight._not_validated_again(stem)) %}
    {% elif verdict == 'block' %}
      {% do exceptions.raise_compiler_error('The batch is blocked (' ~ broken_rules.replace(' ', ', ') ~ '), so ' ~ this ~ ' stays as it was. The counts are in ' ~ audit ~ '.') %}
    {% endif %}
  {% endif %}
  {{ return('') }}
{% endmacro %}

{# `dbt retry` runs only what failed, and the checked model did not. An empty table has no `checked_at`. #}
{% macro _is_from_earlier_run(checked_at) %}
  {% if checked_at is none %}{{ return('retry' in invocation_args_dict.get('invocation_command', '').split()) }}{% endif %}
  {{ return(preflight._in_utc(checked_at) != preflight._in_utc(run_started_at)) }}
{% endmacro %}

{% macro _not_validated_again(stem) %}
  {{ return(stem ~ ': an earlier run blocked it, and this one has not read its rows again. To validate them as they are now, run `' ~ preflight._rebuild_command(stem) ~ '`.') }}
{% endmacro %}

{% macro _rebuild_command(stem) %}
  {{ return('dbt build --select +' ~ stem ~ '__checked+') }}
{% endmacro %}
