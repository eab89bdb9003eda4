{# The models that say what was held: `__quarantine`, `__held` and `__history`. #}

{# The rows of the checked model that are held. One is known by its batch, its record and which copy of these it is. #}
{% macro _held_rows(stem) %}
  {% set audited = preflight._audited_rows(stem) %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set feed, rules = preflight._meta(stem, 'feed'), preflight._rules(stem, true) %}
  select
    {%- for name in ('dataset', 'version', 'owner', 'system') %}
    {{ preflight._as_varchar(preflight._literal(feed[name]) if name in feed else 'null') }} as {{ preflight._declared_name(name) }},
    {%- endfor %}
    nullif(_batch, '') as batch,
    reasons,
    {{ preflight._call('stored_record', 'record') }} as record,
    _checked_at as held_at,
    _hash,
    row_number() over (partition by _hash order by reasons) as _copy
  from (
    select *, {{ dbt.hash('_batch || record') }} as _hash
    from (
      select
        checked._batch,
        checked._checked_at,
        {{ preflight._hold_reasons(rules, feed.is_over_limit) }} as reasons,
        {{ preflight._record('checked', preflight._meta(stem, 'shape').columns) }} as record
      from {{ audited }}
      where {{ preflight._is_stored_row_held(rules) }}
    ) as held
  ) as hashed
{% endmacro %}

{# `__quarantine`: a rerun adds nothing. #}
{% macro _newly_held_rows(stem) %}
  {% do ref(stem ~ '__history') %}
  select * from ({{ preflight._held_rows(stem) }}) as held
  {% if is_incremental() %}
  where not exists (select 1 from {{ this }} as kept where kept._hash = held._hash and kept._copy = held._copy)
  {% endif %}
{% endmacro %}

{#
  `__held`. An incremental gate keeps the rows of the batches that it did not validate again. It counts a row only once
  the quarantine has it, so that the next build notices one that was missed.
#}
{% macro _rows_held_now(stem) %}
  {% set is_partial = execute and preflight._meta(stem, 'incremental') %}
  select
    {% for name in ('dataset', 'version', 'owner', 'system') %}held.{{ preflight._declared_name(name) }}, {% endfor %}
    held.batch, held.reasons, held.record, coalesce(kept.held_at, held.held_at) as held_at, held._hash, held._copy
  from ({{ preflight._held_rows(stem) }}) as held
  {{ '' if is_partial else 'left' }} join (select * from {{ ref(stem ~ '__quarantine') }}) as kept
    on kept._hash = held._hash and kept._copy = held._copy
  {% set before = is_partial and load_relation(this) %}
  {% if before and before.is_table %}
  union all
  select * from {{ this }} where coalesce(batch, '') in ({{ preflight._carried_keys(stem) }})
  {% endif %}
{% endmacro %}

{# `__history`: each batch whose result is not the last one recorded for it. #}
{% macro _changed_verdicts(stem) %}
  {% set results = ['verdict', 'rows_total', 'rows_accepted', 'rows_held', 'broken_rules'] %}
  select
    coalesce(checked_at, {{ preflight._run_started_at() }}) as checked_at,
    nullif(_batch, '') as batch,
    {% for name in results %}{{ 'cast(' ~ name ~ ' as bigint)' if name.startswith('rows') else preflight._as_varchar(name) }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
  from (select * from {{ ref(stem ~ '__audit') }}) as audit
  {% if invocation_args_dict.get('empty') %}
  where false
  {% elif is_incremental() %}
  where not exists (
    select 1
    from (select *, row_number() over (partition by batch order by checked_at desc) as nth from {{ this }}) as kept
    where kept.nth = 1 and coalesce(kept.batch, '') = audit._batch
      {%- for name in results[:-1] %} and kept.{{ name }} = audit.{{ name }}{% endfor %}
      and coalesce(kept.broken_rules, '') = coalesce(audit.broken_rules, '')
  )
  {% endif %}
{% endmacro %}
