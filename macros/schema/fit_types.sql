{#
  The pre-hook of a user's own model, with the types that `preflight compile` put in its meta. dbt's contract takes one
  type where ours takes a family, so it is told the member that the query gives. And outside DuckDB it would round.
#}
{% macro _fit_types(adapters=none) %}
  {% if adapters %}{% do preflight._require_adapter(adapters) %}{% endif %}
  {% if preflight._is_running() and model.language == 'sql' %}
    {% set given = {} %}
    {% for name, data_type in preflight._query_types(model.compiled_code) %}{% do given.update({name | lower: data_type}) %}{% endfor %}
    {% for name, type_name in model.config.meta.preflight_types if name | lower in given %}
      {% set data_type = given[name | lower] %}
      {% set declared, found = preflight._type(type_name), preflight._type(data_type, found=true) %}
      {% if preflight._is_met_by(declared, found) %}
        {#- dbt 2.0 lets only these copies be changed, so there its contract still takes the one type. #}
        {% for column in model.columns.values() if column.name in (name, adapter.dispatch('_stored_name', 'preflight')(name)) %}{% do column.update({'data_type': data_type}) %}{% endfor %}
      {% elif declared.family == 'numeric' and found.family == 'numeric' and not preflight._holds_all_of(declared, found) %}
        {% do exceptions.raise_compiler_error(preflight._printable(name) ~ ' is ' ~ data_type | lower ~ ', not ' ~ type_name ~ ', and would be rounded. Cast it in the model, or change the contract.') %}
      {% endif %}
    {% endfor %}
  {% endif %}
  {{ return('') }}
{% endmacro %}
