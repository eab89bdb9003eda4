{#
  A query that reads a raw table under a contract's columns: `_value_N` and `_empty_N` for column N, with `_1`, `_2`…
  for its aliases. `spellings` has, by engine, the SQL for text that the contract reads in a way of its own.

  With `enforcement`, it adds what the audit and the quarantine need. Without, it has no rows if a column is missing,
  unless `needs_all` is false.
  With the `scope` of an incremental gate, it has only the rows whose `batch` is due. That is SQL on «_value_N» and the like.
#}
{% macro _read(relation, columns, enforcement=none, spellings={}, scope=none, batch=none, needs_all=true) %}
  {% do preflight._use_utc() %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set templates, own = preflight._conversions(), spellings.get(preflight._engine(), {}) %}
  {% do templates.empty.update({'text': own.get('empty', templates.empty.text)}) %}
  {% set matched = preflight._match_columns(relation, columns) %}
  {% set readings, passed_on, present, is_bad, raw, undeclared, missing = [], [], [], [], [], [], [] %}
  {% set batch_id = matched.unread | selectattr('found', 'in', ['_batch_id'] + ([] if preflight._keeps_case() else ['_BATCH_ID'])) | first | default(none) %}
  {% set parts = {'_batch_id': preflight._as_varchar(preflight._quoted(batch_id.found) if batch_id else 'null')} %}

  {% for column in columns %}
    {% set number, sources = loop.index, matched.sources[loop.index0] %}
    {% if column.get('in_overlap') %}{% do present.append((sources | length > 0) | lower ~ ' as _has_' ~ number) %}{% endif %}
    {% if not sources and not column.get('may_be_absent') %}{% do missing.append(column) %}{% endif %}
    {% for position in range(column.get('aliases', []) | length + 1) %}
      {% set suffix = '_' ~ position if position else '' %}
      {% set source = sources | selectattr('suffix', 'eq', suffix) | first | default(none) %}
      {% set value, empty, reach = preflight._conversion_at_path(source, column, position, templates, own) %}
      {% if column.get('tops') %}
        {% do readings.append(reach ~ ' as _reach_' ~ number ~ suffix) %}
        {% do passed_on.append('_reach_' ~ number ~ suffix) %}
      {% endif %}
      {% do readings.append(value ~ ' as _value_' ~ number ~ suffix ~ ', ' ~ empty ~ ' as _empty_' ~ number ~ suffix) %}
      {% do parts.update({'_value_' ~ number ~ suffix: value, '_empty_' ~ number ~ suffix: empty}) %}
      {% do passed_on.append('_value_' ~ number ~ suffix ~ ', _empty_' ~ number ~ suffix) %}
      {% if source %}
        {% do is_bad.append('(_value_' ~ number ~ suffix ~ ' is null and not _empty_' ~ number ~ suffix ~ ')') %}
        {% if not source.is_top %}{% do raw.append(source) %}{% endif %}
        {% if (source.is_alias or source.has_path) and not source.is_top %}{% do undeclared.append(source) %}{% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% if enforcement is none %}
    {% set rows = relation if matched.exists else '(select 1 as one) as nothing' %}
    {{ return('select ' ~ (readings + [parts._batch_id ~ ' as _batch_id']) | join(',\n') ~ '\nfrom ' ~ rows ~ (' where 1 = 0' if (missing and needs_all) or not matched.exists else '')) }}
  {% endif %}

  {% set raw_batch = [] %}
  {% for piece in modules.re.split('[«»]', batch or '') %}{% do raw_batch.append(piece if loop.index is odd else '(' ~ parts[piece] ~ ')') %}{% endfor %}
  {% for source in raw + matched.unread %}{% do source.update({'sql': '_raw_' ~ loop.index}) %}{% endfor %}
  {% set has_extra = ['false'] %}
  {% for other in matched.extra %}
    {% do has_extra.append('not ' ~ preflight._emptiness(other.sql, other, templates)) %}
  {% endfor %}
  {% set query %}
    select
      {{ (passed_on + present) | join(', ') }},
      {{ preflight._as_varchar(batch_id.sql if batch_id else 'null') }} as _batch_id,
      {{ has_extra | join(' or ') }} as _has_extra,
      {{ (preflight._schema_findings(relation, matched, columns, enforcement) | length > 0) | lower }} as _shape_warns,
      {{ preflight._run_started_at() }} as _checked_at,
      {%- if scope %} {{ preflight._as_varchar(preflight._literal(tojson(scope.note))) }} as _scope,{% endif %}
      {#- A row whose values all convert can be written out from them later, and only if it is held. #}
      {{ preflight._json_members(undeclared + matched.unread) }} as _undeclared,
      case when {{ (is_bad or ['false']) | join(' or ') }} then {{ preflight._json_members(raw + matched.unread) }} end as _record
    from (
      select
        {% for source in raw + matched.unread %}{{ preflight._quoted(source.found) }} as {{ source.sql }}, {% endfor %}
        {{ readings | join(',\n        ') }}
      from {{ relation }}
      {%- if scope and scope.due %} where {{ preflight._is_in_batches(scope.settings, raw_batch | join, scope.due) }}{% endif %}
      {{ preflight._fence() }}
    ) as converted
  {% endset %}
  {{ return(query) }}
{% endmacro %}
