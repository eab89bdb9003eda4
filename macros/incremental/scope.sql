{#
  Which batches a build of an incremental gate validates. All that is remembered is in the audit, which has a row for each
  batch: `_rules` is a digest of what it was validated with, and `_is_published` is set once the published model has it.

  A scope has `due`, the batches to validate, or none for all; and `carried`, a query for the audit's rows that stand.
#}

{#
  `batches` is a query for each raw row's `_batch_value`; `keyed` has its unique `keys` too. `suspects` is a query for
  the batches that may break a link to another dataset.
#}
{% macro _due_batches(stem, relation, digest, batches, keyed=none, keys=[], suspects=none) %}
  {% if not preflight._is_validating() %}{{ return({'note': {}}) }}{% endif %}
  {% set settings = preflight._meta(stem, 'incremental') %}
  {% if not (preflight._can_update(model.config) and preflight._can_update(preflight._node(settings.published).config)) %}
    {% do exceptions.raise_compiler_error('gate: incremental needs tables that can delete and update rows. Use gate: table, or set a file_format such as iceberg in dbt.config and dbt.internal_config.') %}
  {% endif %}
  {% set note = {'rules': preflight._digest_of_run(stem, relation, digest), 'key': settings.key | join(', ')} %}
  {% set whole = {'note': note} %}
  {% set audit, held, published = preflight._built(stem ~ '__audit'), preflight._built(stem ~ '__held'), preflight._built(settings.published) %}
  {% if flags.FULL_REFRESH or preflight._node(settings.published).config.full_refresh or not (audit and published) %}{{ return(whole) }}{% endif %}

  {% set newest = preflight._records('select * from ' ~ audit ~ ' where is_newest') | first | default({}) %}
  {% if newest.get('_rules') and (newest['_key'] or '') != note.key %}
    {% do preflight._ask_for_full_refresh(stem, 'The primary key was (' ~ (newest['_key'] or '') ~ ') and is (' ~ note.key ~ ')') %}
  {% endif %}
  {% if newest.get('_rules') != note.rules or not (held and held.is_table) %}{{ return(whole) }}{% endif %}
  {% set query %}
    select
      _batch, rows_total, rows_accepted, rows_held,
      case when _is_published then 1 else 0 end as is_published,
      case when verdict = 'block' or {{ settings.again }} then 1 else 0 end as is_due,
      case when {{ settings.repeats }} then 1 else 0 end as has_repeats
    from {{ audit }}
  {% endset %}
  {% set stored = {} %}
  {% for row in preflight._records(query) %}{% do stored.update({row['_batch'] or '': row}) %}{% endfor %}
  {% if not stored.values() | selectattr('is_published') | first | default(none) %}{{ return(whole) }}{% endif %}
  {% set counts = preflight._batch_counts(settings, batches) %}
  {% if not counts %}{{ return(whole) }}{% endif %}

  {# Counting what was written also catches a model that was left out of a build, emptied or edited. #}
  {% set written = preflight._published_counts(settings, published) %}
  {% set kept = {} %}
  {% for batch, count in run_query('select batch, count(*) from ' ~ held ~ ' group by 1') %}{% do kept.update({batch or '': count}) %}{% endfor %}
  {% set order, due = counts | list, {} %}
  {% for batch in order %}
    {% set was = stored.get(batch) %}
    {% if not was or was['is_due'] or not was['is_published']
      or [was['rows_total'], was['rows_accepted'], was['rows_held']] != [counts[batch], written.get(batch, 0), kept.get(batch, 0)] %}
      {% do due.update({batch: true}) %}
    {% endif %}
  {% endfor %}
  {% for row in (preflight._run_in_utc(suspects) if suspects else []) %}{% do due.update({row[0] or '': true}) %}{% endfor %}
  {% for batch in (order | reject('in', due) | reverse | list)[:settings.lookback] + order[-1:] %}{% do due.update({batch: true}) %}{% endfor %}

  {# A batch that changes or leaves can move the baselines of those after it, and free a key that one of them repeats. #}
  {% set gone = stored | reject('in', counts) | list %}
  {% for batch in order[0 if gone else order.index(order | select('in', due) | first):] %}
    {% if settings.has_baselines or (batch in stored and stored[batch]['has_repeats']) %}{% do due.update({batch: true}) %}{% endif %}
  {% endfor %}
  {% if not preflight._add_batches_that_share_keys(settings, due, keyed, keys) or due | length >= order | length %}{{ return(whole) }}{% endif %}

  {# Those that were dropped from the start of the table are not listed, since there may be very many. #}
  {% do note.update({'oldest': order | select | first}) %}
  {% set query = 'select _batch from ' ~ audit ~ ' where ' ~ preflight._is_from_oldest(settings, note.oldest) %}
  {% do note.update({'gone': run_query(query).columns[0].values() | map('default', '', true) | reject('in', counts) | list if gone else []}) %}
  {{ return({'note': note, 'settings': settings, 'due': due | list, 'carried': preflight._carried(settings, audit, due | list, note)}) }}
{% endmacro %}

{# The scope of the checked model, as it stands. #}
{% macro _validated_batches(stem) %}
  {% set checked = ref(stem ~ '__checked') %}
  {% if not preflight._is_validating() %}{{ return({'note': {}}) }}{% endif %}
  {% set rows = run_query('select _batch, max(_scope) from ' ~ checked ~ ' group by 1').rows %}
  {% set note = fromjson(rows[0][1]) if rows else {} %}
  {% if 'oldest' not in note %}{{ return({'note': note}) }}{% endif %}
  {% if not load_relation(this) %}
    {% do exceptions.raise_compiler_error(checked ~ ' has only some batches, and the audit of the others is gone. Run `' ~ preflight._rebuild_command(stem) ~ '`.') %}
  {% endif %}
  {% set due = rows | map('first') | map('default', '', true) | list %}
  {{ return({'note': note, 'carried': preflight._carried(preflight._meta(stem, 'incremental'), this, due, note)}) }}
{% endmacro %}

{# The audit of an incremental gate: the batches that were validated now, and those that stand. The newest is never one. #}
{% macro _with_carried_batches(validated, scope) %}
  {% set fresh %}
    select
      *,
      {{ preflight._as_varchar(preflight._literal(scope.note.get('rules', ''))) }} as _rules,
      {{ preflight._as_varchar(preflight._literal(scope.note.get('key', ''))) }} as _key,
      false as _is_published
    from ({{ validated }}) as validated
  {% endset %}
  {% if not scope.carried %}{{ return(fresh) }}{% endif %}
  {% set names = adapter.get_columns_in_relation(this) | map(attribute='name') | map('lower') | list %}
  select {{ names | join(', ') }} from ({{ fresh }}) as fresh
  union all
  select {% for name in names %}{{ 'false' if name == 'is_newest' else name }}{{ ', ' if not loop.last }}{% endfor %}
  from ({{ scope.carried }}) as carried
{% endmacro %}

{# A query for the batches that the latest build did not validate. #}
{% macro _carried_keys(stem) -%}
  {% set audit = ref(stem ~ '__audit').render() -%}
  select _batch from {{ audit }} where checked_at <> (select max(checked_at) from {{ audit }} where is_newest)
{%- endmacro %}

{% macro _carried(settings, audit, due, note) -%}
  select * from {{ audit }}
  where {{ preflight._is_from_oldest(settings, note.oldest) }}
    and _batch not in ({% for batch in due + note.gone %}{{ preflight._literal(batch) }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{% macro _is_from_oldest(settings, oldest) -%}
  (batch is null or batch >= {{ preflight._batch_literal(settings, oldest) }})
{%- endmacro %}

{# Whether a row repeats a key depends on every batch that has that key. False if that draws in more and more of them. #}
{% macro _add_batches_that_share_keys(settings, due, keyed, keys) %}
  {% for _ in range(4) %}
    {% set before = due | length %}
    {% for key in keys %}
      {% set sharing %}
        select _batch_value from {{ keyed }} as other
        where exists (
          select 1 from (select * from {{ keyed }} as keyed where {{ preflight._is_in_batches(settings, '_batch_value', due) }}) as due
          where {% for name in key %}due.{{ name }} = other.{{ name }}{{ ' and ' if not loop.last }}{% endfor %}
        )
      {% endset %}
      {% for batch in preflight._batch_counts(settings, sharing) %}{% do due.update({batch: true}) %}{% endfor %}
    {% endfor %}
    {% if due | length == before %}{{ return(true) }}{% endif %}
  {% endfor %}
  {{ return(false) }}
{% endmacro %}

{# Beside the compiled rules, a verdict depends on which columns are read, and on the batches that start a baseline. #}
{% macro _digest_of_run(stem, relation, digest) %}
  {% set parts = [digest, relation.render(), var('preflight_new_levels', {}).get(preflight._meta(stem, 'feed').dataset)] %}
  {% for own in preflight._match_columns(relation, preflight._meta(stem, 'shape').columns).sources %}
    {% for source in own %}{% do parts.append([source.name, source.found, source.data_type]) %}{% endfor %}
  {% endfor %}
  {{ return(local_md5(parts | string)[:12]) }}
{% endmacro %}
