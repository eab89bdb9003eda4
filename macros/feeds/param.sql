{# A contract's parameter from the var of that name, as an SQL text literal that converts to its type exactly. #}
{% macro _param(name, type_name, relation) %}
  {% set given = var(name, none) %}
  {% if given is none %}
    {% if preflight._is_validating() and not preflight._is_all_loaded(relation) %}
      {% do exceptions.raise_compiler_error('The contract needs the parameter ' ~ name ~ ' (' ~ type_name ~ "). Give it with --vars '" ~ name ~ ": …'.") %}
    {% endif %}
    {{ return('null') }}
  {% endif %}

  {% set wanted, text = preflight._type(type_name), given | string | trim %}
  {% set day = '[0-9]{4}-[0-9]{2}-[0-9]{2}' %}
  {% set time = '[0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,6})?)?' %}
  {% set timestamp = day ~ '([ T]' ~ time ~ '(Z|[+-][0-9]{2}:[0-9]{2})?)?' %}
  {% set formats = {
    'integer': '[+-]?[0-9]+', 'numeric': '[+-]?[0-9]+([.][0-9]{0,' ~ wanted.get('scale', 9) ~ '}0*)?',
    'float': '[+-]?[0-9]+([.][0-9]*)?(e[+-]?[0-9]+)?', 'boolean': 'true|false', 'uuid': '[0-9a-f-]{36}',
    'date': day, 'time': time, 'timestamp': timestamp, 'timestamptz': timestamp,
  } %}
  {% if wanted.family == 'text' %}
    {{ return(preflight._literal(given)) }}
  {% elif execute and not modules.re.fullmatch('(?i)' ~ formats[wanted.family], text) %}
    {% do exceptions.raise_compiler_error('The var ' ~ name ~ ' is ' ~ text ~ ', which is not exactly a ' ~ type_name ~ '. Write it plainly, in quotes.') %}
  {% endif %}
  {{ return(preflight._literal(preflight._in_utc(text) if execute and wanted.family.startswith('timestamp') else text | lower)) }}
{% endmacro %}

{# Whether `preflight load` wrote every row, and so has applied the rules with parameters already. #}
{% macro _is_all_loaded(relation) %}
  {% set matched = preflight._match_columns(relation, [{'name': '_batch_id', 'type': 'text'}]) %}
  {% set is_marked = matched.sources[0] | selectattr('exact') | list %}
  {{ return(is_marked and not run_query('select 1 from ' ~ relation.render() ~ ' where _batch_id is null limit 1').rows) }}
{% endmacro %}
