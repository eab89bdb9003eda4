-- Written by `preflight compile` from contracts/orders.yml. Do not edit.

{% set max_shift_amount_audit %}
{% set reconcile_whole_rows = preflight._read(source('mine', 'shops'), [
  {'name': 'id', 'type': 'integer'},
]) %}

with marks as (
  select
    _batch,
    _shape_warns,
    _breaks_type_id,
    _breaks_type_day,
    _breaks_type_shop,
    _breaks_type_amount,
    _breaks_alias_conflict_amount,
    _breaks_type_note,
    _breaks_overlap_note,
    _breaks_type_remark,
    _breaks_references_shop,
    _breaks_max_amount,
    _breaks_primary_key,
    _breaks_expect_small,
    "day",
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('orders__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    max("day") as batch,
    row_number() over (order by max("day") desc nulls last) = 1 as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    coalesce(bool_or(_shape_warns), false) as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_id then _rows end), 0) as bigint) as type_id,
    cast(coalesce(sum(case when _breaks_type_day then _rows end), 0) as bigint) as type_day,
    cast(coalesce(sum(case when _breaks_type_shop then _rows end), 0) as bigint) as type_shop,
    cast(coalesce(sum(case when _breaks_type_amount then _rows end), 0) as bigint) as type_amount,
    cast(coalesce(sum(case when _breaks_alias_conflict_amount then _rows end), 0) as bigint) as alias_conflict_amount,
    cast(coalesce(sum(case when _breaks_type_note then _rows end), 0) as bigint) as type_note,
    cast(coalesce(sum(case when _breaks_overlap_note then _rows end), 0) as bigint) as overlap_note,
    cast(coalesce(sum(case when _breaks_type_remark then _rows end), 0) as bigint) as type_remark,
    case when (select count(*) from {{ ref('shops') }}) > 0 then cast(coalesce(sum(case when _breaks_references_shop then _rows end), 0) as bigint) end as references_shop,
    cast(coalesce(sum(case when _breaks_max_amount then _rows end), 0) as bigint) as max_amount,
    cast(coalesce(sum(case when _breaks_primary_key then _rows end), 0) as bigint) as primary_key,
    cast(coalesce(sum(case when _breaks_expect_small then _rows end), 0) as bigint) as expect_small
  from (select 1 as one) as always
  left join marks on true
  group by 1
),

freshness_day as (
  select _batch, {% if target.type in ['duckdb'] %}case when isfinite(max("day")) then try_cast(max("day") as timestamp) end{% elif target.type in ['trino'] %}case when true then try_cast(max("day") as timestamp(6)) end{% else %}case when (max("day") > '-infinity' and max("day") < 'infinity') then cast(max("day") as timestamp) end{% endif %} as _newest from (select * from {{ ref('orders__checked') }}) as checked group by _batch
),

reconcile_whole_sides as (
  select (select _batch from counts where is_newest) as _batch, {% if target.type in ['duckdb'] %}sum(("shop")){% elif target.type in ['trino'] %}sum(cast("shop" as decimal(38,0))){% else %}sum(cast("shop" as numeric(38,0))){% endif %} as total, count(*) as _rows
  from (select * from {{ ref('orders__checked') }}) as side
  union all
  select cast(null as varchar) as _batch, {% if target.type in ['duckdb'] %}sum(("id")){% elif target.type in ['trino'] %}sum(cast("id" as decimal(38,0))){% else %}sum(cast("id" as numeric(38,0))){% endif %} as total, count(*) as _rows
  from (
  select
    *,
    _value_1 as "id", (_value_1 is null and not _empty_1) as _bad_1
  from ({{ reconcile_whole_rows }}) as readings
  ) as side
),

reconcile_whole_paired as (
  select
    *,
    max(case when _batch is null then total end) over () as other_total,
    sum(case when _batch is null then _rows end) over () as other_rows
  from reconcile_whole_sides
),

reconcile_whole_ranked as (
  select *, row_number() over (partition by _batch, differs order by total) as _rank
  from (
    select *, (cast(abs(coalesce(total, 0) - coalesce(other_total, 0)) as double precision) > 0 and cast(abs(coalesce(total, 0) - coalesce(other_total, 0)) as double precision) > 1000 + cast(abs(coalesce(other_total, 0)) as double precision) * 1e-12) as differs
    from reconcile_whole_paired where _batch is not null
  ) as compared
),

reconcile_whole as (
  select
    _batch,
    case when max(other_rows) > 0 then count(case when differs then 1 end) end as _count,
    nullif(concat_ws('; ',
      max(case when differs and _rank = 1 then label end)), '') as _found
  from (select *, cast(coalesce(total, 0) as varchar) || ' against ' || cast(coalesce(other_total, 0) as varchar) as label from reconcile_whole_ranked) as labelled
  group by _batch
),

measures as (
  select
    counts.*,
    case when rows_total = 0 then 1 else 0 end as no_rows,
    case when not is_newest then 0 when freshness_day._newest < cast('{{ preflight._now() - modules.datetime.timedelta(seconds=172800.0) }}' as {% if target.type in ['trino'] %}timestamp(6){% else %}timestamp{% endif %}) then 1 when freshness_day._newest is not null then 0 end as freshness_day,
    'the newest is ' || cast(freshness_day._newest as varchar) as freshness_day_found,
    case when rows_total > 0 and rows_unloaded = 0 then 0 else case when reconcile_whole._batch is null then 0 else reconcile_whole._count end end as reconcile_whole,
    reconcile_whole._found as reconcile_whole_found
  from counts
  left join freshness_day on freshness_day._batch = counts._batch
  left join reconcile_whole on reconcile_whole._batch = counts._batch
),

quarantined as (
  select checked._batch, sum(_rows) as _rows
  from marks as checked
  join measures as audit on audit._batch = checked._batch
  where checked._breaks_type_id
    or checked._breaks_type_day
    or checked._breaks_type_shop
    or checked._breaks_type_amount
    or checked._breaks_alias_conflict_amount
    or checked._breaks_type_note
    or checked._breaks_overlap_note
    or checked._breaks_type_remark
    or (checked._breaks_references_shop and coalesce(audit.references_shop > 0, false))
    or (checked._breaks_max_amount and coalesce(audit.max_amount > 1, false))
    or checked._breaks_primary_key
    or checked._breaks_expect_small
  group by checked._batch
),

limited as (
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch
),

judged as (
  select
    *,
    case
      when audit.freshness_day > 0
        or audit.reconcile_whole > 0
        or audit.quarantine_limit * 100 > audit.rows_total * 50 then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when _shape_warns
        or no_rows > 0
        or audit.references_shop is null
        or audit.freshness_day is null
        or audit.reconcile_whole is null then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_id > 0 then 'type_id' end,
      case when audit.type_day > 0 then 'type_day' end,
      case when audit.type_shop > 0 then 'type_shop' end,
      case when audit.type_amount > 0 then 'type_amount' end,
      case when audit.alias_conflict_amount > 0 then 'alias_conflict_amount' end,
      case when audit.type_note > 0 then 'type_note' end,
      case when audit.overlap_note > 0 then 'overlap_note' end,
      case when audit.type_remark > 0 then 'type_remark' end,
      case when audit.references_shop > 0 then 'references_shop' end,
      case when audit.max_amount > 1 then 'max_amount' end,
      case when audit.primary_key > 0 then 'primary_key' end,
      case when audit.expect_small > 0 then 'expect_small' end,
      case when audit.freshness_day > 0 then 'freshness_day' end,
      case when audit.reconcile_whole > 0 then 'reconcile_whole' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 50 then 'quarantine_limit' end,
      case when no_rows > 0 then 'no_rows' end), '') as broken_rules
  from limited as audit
)

select
  batch,
  is_newest, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules,
  type_id,
  type_day,
  type_shop,
  type_amount,
  alias_conflict_amount,
  type_note,
  overlap_note,
  type_remark,
  references_shop,
  max_amount,
  primary_key,
  expect_small,
  freshness_day, freshness_day_found,
  reconcile_whole, reconcile_whole_found,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from judged
{% endset %}

{% set max_shift_amount_medians %}
select audit._batch, medians.typical, audit.verdict, audit.rows_unloaded
from ({{ max_shift_amount_audit }}) as audit
left join (
  select _batch, avg(size) as typical
  from (
    select
      _batch, size, row_number() over (partition by _batch order by size) as r, count(*) over (partition by _batch) as n
    from (select _batch, nullif(abs(cast("amount" as {% if target.type in ['duckdb', 'trino'] %}double{% else %}double precision{% endif %})), 0) as size from (select * from {{ ref('orders__checked') }}) as checked) as sizes
    where size is not null
  ) as ranked
  where n >= 30 and 2 * r between n and n + 2
  group by _batch
) as medians on medians._batch = audit._batch
order by audit.batch nulls first
{% endset %}

{% set reconcile_whole_rows = preflight._read(source('mine', 'shops'), [
  {'name': 'id', 'type': 'integer'},
]) %}

with marks as (
  select
    _batch,
    _shape_warns,
    _breaks_type_id,
    _breaks_type_day,
    _breaks_type_shop,
    _breaks_type_amount,
    _breaks_alias_conflict_amount,
    _breaks_type_note,
    _breaks_overlap_note,
    _breaks_type_remark,
    _breaks_references_shop,
    _breaks_max_amount,
    _breaks_primary_key,
    _breaks_expect_small,
    "day",
    count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
  from (select * from {{ ref('orders__checked') }}) as checked
  group by 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
),

counts as (
  select
    coalesce(_batch, '') as _batch,
    max("day") as batch,
    row_number() over (order by max("day") desc nulls last) = 1 as is_newest,
    cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
    cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
    coalesce(bool_or(_shape_warns), false) as _shape_warns,
    max(_checked_at) as checked_at,
    cast(coalesce(sum(case when _breaks_type_id then _rows end), 0) as bigint) as type_id,
    cast(coalesce(sum(case when _breaks_type_day then _rows end), 0) as bigint) as type_day,
    cast(coalesce(sum(case when _breaks_type_shop then _rows end), 0) as bigint) as type_shop,
    cast(coalesce(sum(case when _breaks_type_amount then _rows end), 0) as bigint) as type_amount,
    cast(coalesce(sum(case when _breaks_alias_conflict_amount then _rows end), 0) as bigint) as alias_conflict_amount,
    cast(coalesce(sum(case when _breaks_type_note then _rows end), 0) as bigint) as type_note,
    cast(coalesce(sum(case when _breaks_overlap_note then _rows end), 0) as bigint) as overlap_note,
    cast(coalesce(sum(case when _breaks_type_remark then _rows end), 0) as bigint) as type_remark,
    case when (select count(*) from {{ ref('shops') }}) > 0 then cast(coalesce(sum(case when _breaks_references_shop then _rows end), 0) as bigint) end as references_shop,
    cast(coalesce(sum(case when _breaks_max_amount then _rows end), 0) as bigint) as max_amount,
    cast(coalesce(sum(case when _breaks_primary_key then _rows end), 0) as bigint) as primary_key,
    cast(coalesce(sum(case when _breaks_expect_small then _rows end), 0) as bigint) as expect_small
  from (select 1 as one) as always
  left join marks on true
  group by 1
),

max_shift_amount as (
  {% call(typical, usual) preflight._shifts(max_shift_amount_medians, 'orders', 7) %}{{ (typical / 5.00000000500000041e+00 > usual or usual / 5.00000000500000041e+00 > typical) | string }}{% endcall %}
),

freshness_day as (
  select _batch, {% if target.type in ['duckdb'] %}case when isfinite(max("day")) then try_cast(max("day") as timestamp) end{% elif target.type in ['trino'] %}case when true then try_cast(max("day") as timestamp(6)) end{% else %}case when (max("day") > '-infinity' and max("day") < 'infinity') then cast(max("day") as timestamp) end{% endif %} as _newest from (select * from {{ ref('orders__checked') }}) as checked group by _batch
),

reconcile_whole_sides as (
  select (select _batch from counts where is_newest) as _batch, {% if target.type in ['duckdb'] %}sum(("shop")){% elif target.type in ['trino'] %}sum(cast("shop" as decimal(38,0))){% else %}sum(cast("shop" as numeric(38,0))){% endif %} as total, count(*) as _rows
  from (select * from {{ ref('orders__checked') }}) as side
  union all
  select cast(null as varchar) as _batch, {% if target.type in ['duckdb'] %}sum(("id")){% elif target.type in ['trino'] %}sum(cast("id" as decimal(38,0))){% else %}sum(cast("id" as numeric(38,0))){% endif %} as total, count(*) as _rows
  from (
  select
    *,
    _value_1 as "id", (_value_1 is null and not _empty_1) as _bad_1
  from ({{ reconcile_whole_rows }}) as readings
  ) as side
),

reconcile_whole_paired as (
  select
    *,
    max(case when _batch is null then total end) over () as other_total,
    sum(case when _batch is null then _rows end) over () as other_rows
  from reconcile_whole_sides
),

reconcile_whole_ranked as (
  select *, row_number() over (partition by _batch, differs order by total) as _rank
  from (
    select *, (cast(abs(coalesce(total, 0) - coalesce(other_total, 0)) as double precision) > 0 and cast(abs(coalesce(total, 0) - coalesce(other_total, 0)) as double precision) > 1000 + cast(abs(coalesce(other_total, 0)) as double precision) * 1e-12) as differs
    from reconcile_whole_paired where _batch is not null
  ) as compared
),

reconcile_whole as (
  select
    _batch,
    case when max(other_rows) > 0 then count(case when differs then 1 end) end as _count,
    nullif(concat_ws('; ',
      max(case when differs and _rank = 1 then label end)), '') as _found
  from (select *, cast(coalesce(total, 0) as varchar) || ' against ' || cast(coalesce(other_total, 0) as varchar) as label from reconcile_whole_ranked) as labelled
  group by _batch
),

measures as (
  select
    counts.*,
    case when rows_total = 0 then 1 else 0 end as no_rows,
    case when rows_total > 0 and rows_unloaded = 0 then 0 else max_shift_amount._count end as max_shift_amount,
    max_shift_amount._found as max_shift_amount_found,
    case when not is_newest then 0 when freshness_day._newest < cast('{{ preflight._now() - modules.datetime.timedelta(seconds=172800.0) }}' as {% if target.type in ['trino'] %}timestamp(6){% else %}timestamp{% endif %}) then 1 when freshness_day._newest is not null then 0 end as freshness_day,
    'the newest is ' || cast(freshness_day._newest as varchar) as freshness_day_found,
    case when rows_total > 0 and rows_unloaded = 0 then 0 else case when reconcile_whole._batch is null then 0 else reconcile_whole._count end end as reconcile_whole,
    reconcile_whole._found as reconcile_whole_found
  from counts
  left join max_shift_amount on max_shift_amount._batch = counts._batch
  left join freshness_day on freshness_day._batch = counts._batch
  left join reconcile_whole on reconcile_whole._batch = counts._batch
),

quarantined as (
  select checked._batch, sum(_rows) as _rows
  from marks as checked
  join measures as audit on audit._batch = checked._batch
  where checked._breaks_type_id
    or checked._breaks_type_day
    or checked._breaks_type_shop
    or checked._breaks_type_amount
    or checked._breaks_alias_conflict_amount
    or checked._breaks_type_note
    or checked._breaks_overlap_note
    or checked._breaks_type_remark
    or (checked._breaks_references_shop and coalesce(audit.references_shop > 0, false))
    or (checked._breaks_max_amount and coalesce(audit.max_amount > 1, false))
    or checked._breaks_primary_key
    or checked._breaks_expect_small
  group by checked._batch
),

limited as (
  select measures.*, cast(coalesce(quarantined._rows, 0) as bigint) as quarantine_limit
  from measures
  left join quarantined on quarantined._batch = measures._batch
),

judged as (
  select
    *,
    case
      when audit.freshness_day > 0
        or audit.reconcile_whole > 0
        or audit.quarantine_limit * 100 > audit.rows_total * 50 then 'block'
      when quarantine_limit > 0 then 'quarantine'
      when _shape_warns
        or no_rows > 0
        or audit.max_shift_amount > 0
        or audit.references_shop is null
        or audit.max_shift_amount is null
        or audit.freshness_day is null
        or audit.reconcile_whole is null then 'warn'
      else 'pass'
    end as verdict,
    nullif(concat_ws(' ',
      case when audit.type_id > 0 then 'type_id' end,
      case when audit.type_day > 0 then 'type_day' end,
      case when audit.type_shop > 0 then 'type_shop' end,
      case when audit.type_amount > 0 then 'type_amount' end,
      case when audit.alias_conflict_amount > 0 then 'alias_conflict_amount' end,
      case when audit.type_note > 0 then 'type_note' end,
      case when audit.overlap_note > 0 then 'overlap_note' end,
      case when audit.type_remark > 0 then 'type_remark' end,
      case when audit.references_shop > 0 then 'references_shop' end,
      case when audit.max_amount > 1 then 'max_amount' end,
      case when audit.max_shift_amount > 0 then 'max_shift_amount' end,
      case when audit.primary_key > 0 then 'primary_key' end,
      case when audit.expect_small > 0 then 'expect_small' end,
      case when audit.freshness_day > 0 then 'freshness_day' end,
      case when audit.reconcile_whole > 0 then 'reconcile_whole' end,
      case when audit.quarantine_limit * 100 > audit.rows_total * 50 then 'quarantine_limit' end,
      case when no_rows > 0 then 'no_rows' end), '') as broken_rules
  from limited as audit
)

select
  batch,
  is_newest, verdict, rows_total,
  case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
  case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
  broken_rules,
  type_id,
  type_day,
  type_shop,
  type_amount,
  alias_conflict_amount,
  type_note,
  overlap_note,
  type_remark,
  references_shop,
  max_amount,
  max_shift_amount, max_shift_amount_found,
  primary_key,
  expect_small,
  freshness_day, freshness_day_found,
  reconcile_whole, reconcile_whole_found,
  quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
from judged
