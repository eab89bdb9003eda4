{# Written by `python -m preflight.dbt.generated_macros`, from the code that `check` runs. Do not edit. #}
{# The steps `flags`, where rows with the same flags become one, and `counts`. An empty table is one batch too. #}
{% macro _count_breaches(rules, rows, batch, is_exempt) -%}
flags as (
  select
    _batch, _shape_warns{% for rule in rules if rule.kind in ['row'] %}, {{ rule.breaks }} as _breaks_{{ rule.name }}{% endfor %}, 1 as _one,
    max({{ batch }}) as batch, max(_checked_at) as _checked_at, count(*) as _rows, count(_batch_id) as _loaded,
    count(case when _batch_id is null and not {{ is_exempt }} then 1 end) as _in_scope
  from {{ rows }} as checked
  group by _batch, _shape_warns{% for rule in rules if rule.kind in ['row'] %}, {{ rule.mark }}{% endfor %}
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    max(batch) as batch,
    row_number() over (order by max(batch) desc nulls last) = 1 as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    cast(coalesce(sum(_in_scope), 0) as bigint) as rows_in_scope,
    case when count(_rows) = 0 then 1 else 0 end as no_rows,
    count(case when _shape_warns then 1 end) > 0 as _shape_warns,
    max(_checked_at) as checked_at{% for rule in rules if rule.kind in ['row'] %},
    case when count(_breaks_{{ rule.name }}) = count(_rows) then cast(coalesce(sum(case when _breaks_{{ rule.name }} then _rows end), 0) as bigint) end as {{ rule.name }}{% endfor %}
  from (select 1 as one) as always
  left join flags on flags._one = always.one
  group by 1
)
{%- endmacro %}

{# The steps after `measures`, and the audit's rows, which start with `columns`. #}
{% macro _decide_verdicts(rules, is_over_limit, empty_blocks, warns, columns) -%}
quarantined as (
  select checked._batch, sum(_rows) as _rows
  from flags as checked
  join measures as audit on audit._batch = checked._batch
  where false{% for rule in rules if rule.kind in ['row'] and rule.action in ['quarantine'] %}
    or (coalesce({{ rule.is_past }}, false) and checked._breaks_{{ rule.name }}){% endfor %}
  group by checked._batch
),

limited as (
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch
),

decided as (
  select
    *,
    case
      when false{% for rule in rules if rule.kind in ['row', 'batch'] and rule.action in ['block'] %} or {{ rule.is_past }}{% endfor %}
        or {{ is_over_limit }} or (no_rows > 0 and {{ empty_blocks }}) then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when false{% for rule in rules if rule.kind in ['row', 'batch'] and rule.action in ['warn'] %} or {{ rule.is_past }}{% endfor %}
        or false{% for rule in rules if rule.kind in ['row', 'batch'] and rule.action in ['evolve'] %} or {{ rule.is_past }}{% endfor %}
        or _shape_warns or no_rows > 0 or {{ warns }}
        or false{% for rule in rules %} or audit.{{ rule.name }} is null{% endfor %} then 'warn'
      else 'pass'
    end as verdict,
    {% set texts = [] %}
    {#- #}{% for rule in rules if rule.kind in ['row', 'batch'] and rule.action in ['warn', 'evolve', 'quarantine', 'block'] %}{% set text %}case when {{ rule.is_past }} then '{{ rule.name }}' end{% endset %}{% do texts.append(text) %}{% endfor %}
    {#- #}{% set text %}case when {{ is_over_limit }} then 'quarantine_limit' end{% endset %}{% do texts.append(text) %}
    {#- #}{% set text %}case when no_rows > 0 then 'no_rows' end{% endset %}{% do texts.append(text) %}
    {#- #}{{ preflight._joined(texts, ' ') }} as broken_rules
  from limited as audit
)

select
  {{ columns }}, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules{% for rule in rules %}, {{ rule.name }}{% endfor %},
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from decided
{%- endmacro %}

{# On a row of `checked` with its row of `audit`. Never null. #}
{% macro _is_held(rules) -%}
audit.verdict = 'block'{% for rule in rules if rule.kind in ['row'] and rule.action in ['quarantine', 'block'] %}
    or (coalesce({{ rule.is_past }}, false) and {{ rule.breaks }}){% endfor %}
{%- endmacro %}

{# Why such a row is held: for its own sake, or with its batch. #}
{% macro _hold_reasons(rules, is_over_limit) -%}
{% set texts = [] %}
    {#- #}{% for rule in rules if rule.kind in ['row'] and rule.action in ['quarantine', 'block'] %}{% set text %}case when (coalesce({{ rule.is_past }}, false) and {{ rule.breaks }}) then {{ rule.reason }} end{% endset %}{% do texts.append(text) %}{% endfor %}
    {#- #}{% for rule in rules if rule.action in ['block'] %}{% set text %}case when {{ rule.is_past }} then 'batch:' || {{ rule.reason }} end{% endset %}{% do texts.append(text) %}{% endfor %}
    {#- #}{% set text %}case when {{ is_over_limit }} then 'batch:quarantine_limit' end{% endset %}{% do texts.append(text) %}
    {#- #}{{ preflight._joined(texts, ', ') }}
{%- endmacro %}
