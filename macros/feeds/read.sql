{#
  A query that reads a raw table under a contract's columns: `_value_N` and `_empty_N` for column N, with `_1`, `_2`…
  for its aliases. `conversions` comes from `preflight compile`: by engine and type, SQL for each kind of column.

  With `enforcement`, it adds what the audit and the quarantine need. Without, it has no rows if a column is missing.
#}
{% macro _read(relation, columns, conversions, enforcement=none) %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% do preflight._use_utc() %}
  {% set templates = conversions.get(target.type, conversions.postgres) %}
  {% set shape = preflight._match_columns(relation, columns) %}
  {% set readings, passed_on, present, is_bad, raw, undeclared, missing = [], [], [], [], [], [], [] %}

  {% for column in columns %}
    {% set number, sources = loop.index, shape.sources[loop.index0] %}
    {% if column.get('in_overlap') %}{% do present.append((sources | length > 0) | lower ~ ' as _has_' ~ number) %}{% endif %}
    {% if not sources and not column.get('may_be_absent') %}{% do missing.append(column) %}{% endif %}
    {% for position in range(column.get('aliases', []) | length + 1) %}
      {% set suffix = '_' ~ position if position else '' %}
      {% set source = sources | selectattr('suffix', 'eq', suffix) | first | default(none) %}
      {% set value, empty = preflight._conversion(source, column, templates) %}
      {% do readings.append(value ~ ' as _value_' ~ number ~ suffix ~ ', ' ~ empty ~ ' as _empty_' ~ number ~ suffix) %}
      {% do passed_on.append('_value_' ~ number ~ suffix ~ ', _empty_' ~ number ~ suffix) %}
      {% if source %}
        {% do is_bad.append('(_value_' ~ number ~ suffix ~ ' is null and not _empty_' ~ number ~ suffix ~ ')') %}
        {% do raw.append(source) %}
        {% if source.is_alias %}{% do undeclared.append(source) %}{% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% if enforcement is none %}
    {% set rows = relation if shape.exists else '(select 1 as one) as nothing' %}
    {{ return('select ' ~ (readings + ['1 as _one']) | join(',\n') ~ '\nfrom ' ~ rows ~ (' where 1 = 0' if missing or not shape.exists else '')) }}
  {% endif %}

  {% set batch_id = shape.unread | selectattr('found', 'eq', '_batch_id') | first | default(none) %}
  {% for source in raw + shape.unread %}{% do source.update({'sql': '_raw_' ~ loop.index}) %}{% endfor %}
  {% set has_extra = ['false'] %}
  {% for other in shape.extra %}
    {% do has_extra.append('not ' ~ preflight._emptiness(other.sql, other, templates)) %}
  {% endfor %}
  {% set query %}
    select
      {{ (passed_on + present) | join(', ') }},
      cast({{ batch_id.sql if batch_id else 'null' }} as varchar) as _batch_id,
      {{ has_extra | join(' or ') }} as _has_extra,
      {{ (preflight._schema_findings(relation, shape, columns, enforcement) | length > 0) | lower }} as _shape_warns,
      cast('{{ preflight._in_utc(run_started_at) }}' as timestamp(6)) as _checked_at,
      {#- A row whose values all convert can be written out from them later, and only if it is held. #}
      {{ preflight._json_members(undeclared + shape.unread) }} as _undeclared,
      case when {{ (is_bad or ['false']) | join(' or ') }} then {{ preflight._json_members(raw + shape.unread) }} end as _record
    from (
      select
        {% for source in raw + shape.unread %}{{ preflight._quoted(source.found) }} as {{ source.sql }}, {% endfor %}
        {{ readings | join(',\n        ') }}
      from {{ relation }}
      {{ preflight._fence() }}
    ) as converted
  {% endset %}
  {{ return(query) }}
{% endmacro %}

{# SQL for the value of one found column as the declared type, and for whether it is empty. #}
{% macro _conversion(source, column, templates) %}
  {% set forms = preflight._by_kind(templates[column.conversion]) %}
  {% if not source %}{{ return(('cast(null as ' ~ forms.type ~ ')', 'true')) }}{% endif %}
  {% set found, name = source.type, preflight._quoted(source.found) %}
  {% set kind = 'float32' if found.family == 'float' and found.bits == 32 else found.family %}
  {% if 'narrow ' ~ kind in forms and preflight._holds_all_of(preflight._type(column.type), found) %}
    {% set kind = 'narrow ' ~ kind %}
  {% endif %}
  {% if kind in forms %}
    {% set value = forms[kind].replace('«raw»', preflight._as_varchar(name) if kind == 'text' else name) %}
  {% elif 'plain' in forms %}
    {% set value = forms.plain.replace('«raw»', preflight._by_kind(templates['as text'])[kind].replace('«raw»', name)) %}
  {% else %}
    {% set value = 'null' %} {# stage 0 lets such a column through only if it is all null #}
  {% endif %}
  {{ return(('cast(' ~ value ~ ' as ' ~ forms.type ~ ')', preflight._emptiness(name, source, templates))) }}
{% endmacro %}

{% macro _emptiness(name, source, templates) %}
  {% set is_text = source.type.family == 'text' %}
  {{ return(templates.empty.text.replace('«raw»', preflight._as_varchar(name)) if is_text else '(' ~ name ~ ' is null)') }}
{% endmacro %}

{# An enum or a padded char counts as text. #}
{% macro _as_varchar(name) %}
  {{ return('cast(' ~ name ~ ' as varchar)') }}
{% endmacro %}

{% macro _by_kind(entry) %}
  {% set forms = {} %}
  {% for kinds, template in entry.items() %}
    {% for kind in kinds.split('|') %}{% do forms.update({kind: template}) %}{% endfor %}
  {% endfor %}
  {{ return(forms) }}
{% endmacro %}
