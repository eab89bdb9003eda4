{#
  An incremental gate publishes a difference: it deletes the rows that are no longer accepted, and adds those that are
  missing. So an unchanged row is never touched, and a build that stopped half way can simply be run again.
#}

{# A FROM clause of the accepted rows that the published model lacks, as `checked`. #}
{% macro _unpublished_rows(stem) %}
  {% set accepted = preflight._accepted_rows(stem) %}
  {% set rewritten = preflight._rewritten(stem) %}
  {% if not rewritten %}{{ return(accepted) }}{% endif %}
  (
    select checked.*, {{ preflight._as_varchar('null') }} as _identity, 1 as _copy
    from (select checked.* from {{ accepted }}) as checked
    where not coalesce({{ rewritten.has_row }}, false)
    union all
    select *, row_number() over (partition by _identity) as _copy
    from ({{ rewritten.accepted }}) as accepted
  ) as checked
  left join (
    select {{ rewritten.identity }} as _identity, count(*) as _copies from {{ this }} where {{ rewritten.has_row }} group by 1
  ) as published on published._identity = checked._identity
  where checked._copy > coalesce(published._copies, 0)
{% endmacro %}

{# The statement that deletes what is no longer accepted. Of a row with too many copies, all go and the rest come back. #}
{% macro _withdraw(stem) %}
  {% set rewritten = preflight._rewritten(stem) %}
  {% if not rewritten %}{{ return('') }}{% endif %}
  delete from {{ this }}
  where {{ rewritten.has_row }} and {{ rewritten.identity }} in (
    select _identity
    from (
      select {{ rewritten.identity }} as _identity, 1 as _copies from {{ this }} where {{ rewritten.has_row }}
      union all
      select _identity, -1 from ({{ rewritten.accepted }}) as accepted
    ) as compared
    group by 1
    having sum(_copies) > 0
  )
{% endmacro %}

{# The published batches that were validated again or have left, if there are any. A row is known by all its values. #}
{% macro _rewritten(stem) %}
  {% if not (preflight._is_validating() and is_incremental()) %}{{ return(none) }}{% endif %}
  {% set settings, stored = preflight._meta(stem, 'incremental'), preflight._require_same_columns(stem) %}
  {% set carried = run_query(preflight._carried_keys(stem)).columns[0].values() | map('default', '', true) | list %}
  {% set batches = set(preflight._published_counts(settings, this)).difference(carried) | sort %}
  {% if not batches %}{{ return(none) }}{% endif %}
  {% set columns = preflight._meta(stem, 'shape').columns + ([{'name': '_batch_id', 'type': 'text'}] if settings.batch_by == '_batch_id' else []) %}
  {% set old_columns = [] %}
  {% for column in columns if column.name | lower in stored %}{% do old_columns.append(column) %}{% endfor %}
  {% set has_row = preflight._is_in_batches(settings, settings.batch, batches) if carried else 'true' %}
  {% set accepted %}
    select *, {{ preflight._identity(columns) }} as _identity
    from (select checked.* from {{ preflight._accepted_rows(stem) }}) as accepted
    where {{ has_row }}
  {% endset %}
  {{ return({'has_row': has_row, 'identity': preflight._identity(old_columns), 'accepted': accepted}) }}
{% endmacro %}

{% macro _identity(columns) %}
  {{ return(dbt.hash('coalesce(' ~ preflight._converted_members('', columns) ~ ", '')")) }}
{% endmacro %}

{# A table can gain a column, but not lose one or change its type. Returns the types that it has, by name. #}
{% macro _require_same_columns(stem) %}
  {% set stored, wanted, settings = {}, {}, preflight._meta(stem, 'incremental') %}
  {% for name, kind in preflight._query_types('select * from ' ~ this) %}{% do stored.update({name | lower: kind | lower}) %}{% endfor %}
  {% set casts %}
    select {% for column in model.columns.values() %}cast(null as {{ preflight._stored_type(column.data_type) }}) as {{ preflight._declared_name(column.name) }}{{ ', ' if not loop.last }}{% endfor %}
  {% endset %}
  {% for name, kind in preflight._query_types(casts) %}{% do wanted.update({name | lower: kind | lower}) %}{% endfor %}
  {% for name, kind in stored.items() if wanted.get(name) != kind %}
    {% do preflight._ask_for_full_refresh(stem, name ~ ' is ' ~ kind ~ ' in ' ~ this ~ ', and is now ' ~ wanted.get(name, 'not declared')) %}
  {% endfor %}
  {% for name in ('_published_at', settings.batch_by | lower) if name not in stored %}
    {% do preflight._ask_for_full_refresh(stem, this ~ ' has no ' ~ name) %}
  {% endfor %}
  {{ return(stored) }}
{% endmacro %}

{% macro _ask_for_full_refresh(stem, why) %}
  {% do exceptions.raise_compiler_error(preflight._printable(why) ~ '. An incremental gate cannot change that in place. Run `' ~ preflight._rebuild_command(stem) ~ ' --full-refresh`.') %}
{% endmacro %}

{# The published model's post-hook. Until it has run, the next build validates the same batches again. #}
{% macro _mark_published(stem) %}
  {% if not preflight._is_validating() %}{{ return('') }}{% endif %}
  update {{ ref(stem ~ '__audit') }} set _is_published = true where not _is_published
{% endmacro %}
