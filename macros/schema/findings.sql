{# What differs between a relation and its declared columns, each with the action that `enforcement` gives it. #}
{% macro _schema_findings(relation, matched, columns, enforcement) %}
  {% set actions = preflight._default_actions() %}
  {% do actions.update({'loader_columns': 'warn'}) %}
  {% for key, action in enforcement.items() %}
    {% if key not in actions or action not in ('ignore', 'warn', 'block') %}
      {% do exceptions.raise_compiler_error('enforcement cannot have ' ~ key ~ ': ' ~ action ~ '. Give ' ~ actions | join(', ') ~ ' one of ignore, warn and block.') %}
    {% endif %}
  {% endfor %}
  {% do actions.update(enforcement) %}
  {% if not matched.exists %}
    {{ return([{'check': 'missing_table', 'subject': relation.identifier, 'action': 'block',
      'message': 'the table does not exist, or this role cannot see it. Load it, or correct its name.'}]) }}
  {% endif %}

  {% set found = [] %}
  {% for column in columns %}
    {% set name, declared, sources = column.name | string, preflight._type(column.type), matched.sources[loop.index0] %}
    {% if not sources and not column.get('may_be_absent') %}
      {% set alike = matched.extra | selectattr('type.family', 'eq', declared.family) | list %}
      {% set hint = ' If ' ~ alike[0].found ~ ' is its new name, add that to its `aliases`.' if alike | length == 1 else '' %}
      {% do found.append(('missing', name, actions.missing_columns, name ~ ' (' ~ column.type ~ ') is missing.' ~ hint)) %}
    {% endif %}
    {% for source in sources %}
      {% if source.is_alias and not source.is_top and (sources | length == 1 or not preflight._is_all_null(relation, source.found)) %}
        {% do found.append(('alias', name, 'warn', name ~ ' is read from its alias ' ~ source.found ~ '.')) %}
      {% endif %}
      {% if source.ambiguity %}
        {% do found.append(('ambiguous', name, 'block', source.ambiguity ~ ' in more than one way. Give one the declared name.')) %}
      {% elif not source.exact %}
        {% do found.append(('respelled', name, actions.respelled_columns, source.name ~ ' is spelled ' ~ source.found ~ '.')) %}
      {% endif %}
      {% set is_met = preflight._is_met_by(declared, source.type) or source.type.family in column.get('takes', []) %}
      {% if actions.changed_types != 'ignore' and not is_met and not (source.is_top and column.get('is_nested')) %}
        {% set is_harmless = preflight._holds_all_of(declared, source.type) or preflight._is_all_null(relation, source.found) %}
        {% set message = source.found ~ ' is ' ~ source.data_type ~ ', not ' ~ column.type ~ '.' %}
        {% do found.append(('type_changed', name, 'warn' if is_harmless else actions.changed_types, message)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% set meanings = {'_fivetran_deleted': 'deleted', '_ab_cdc_deleted_at': 'deleted', '_fivetran_active': 'outdated'} %}
  {% for other in matched.unread if other.found | lower in meanings %}
    {% set message = other.found ~ ' is not declared, so it is left out, and ' ~ meanings[other.found | lower] ~ ' rows would pass for current ones. Declare it.' %}
    {% do found.append(('loader_column', other.found, actions.loader_columns, message)) %}
  {% endfor %}
  {% for other in matched.extra %}
    {% do found.append(('extra', other.found, actions.extra_columns, other.found ~ ' (' ~ other.data_type ~ ') is new: it is not declared.')) %}
  {% endfor %}

  {% set findings = [] %}
  {% for check, subject, action, message in found if action != 'ignore' %}
    {% do findings.append({'check': check, 'subject': subject, 'action': action, 'message': message}) %}
  {% endfor %}
  {{ return(findings) }}
{% endmacro %}

{% macro _is_all_null(relation, name) %}
  {{ return(not run_query('select 1 from ' ~ relation.render() ~ ' where ' ~ preflight._quoted(name) ~ ' is not null limit 1').rows) }}
{% endmacro %}
