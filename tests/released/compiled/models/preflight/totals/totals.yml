# Written by `preflight compile` from contracts/totals.yml. Do not edit.

version: 2
models:
- name: totals
  config:
    contract: {enforced: true, alias_types: false}
    meta:
      owner: a-team
      contract_version: 1.0.0
      preflight_types:
      - [shop, integer]
      - [amount, numeric]
    pre_hook: '{{ preflight._fit_types() }}'
  columns:
  - {name: shop, quote: true, data_type: bigint}
  - {name: amount, quote: true, data_type: '{% if target.type in [''duckdb'', ''trino''] %}decimal(38,9){% else %}numeric(38,9){% endif %}'}
  data_tests:
  - preflight._audited:
      name: totals__references_shop
      arguments:
        count: references_shop
        says: references:shop (shops)
        ask: a-team
        skipped: shops has no rows to compare with.
        audit: |-
          with marks as (
            select
              _batch,
              _shape_warns,
              _breaks_references_shop,
              "shop",
              count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
            from (select *, coalesce(cast("shop" as varchar), '') as _batch, cast(null as varchar) as _batch_id, false as _shape_warns, 0 as _checked_at, ("shop" is not null) and _references_shop_0 is null as _breaks_references_shop from (select * from {{ ref('totals') }}) as cells left join (select distinct "id" as _references_shop_0 from (select * from {{ ref('shops') }}) as other) as references_shop on _references_shop_0 = cells."shop") as checked
            group by 1, 2, 3, 4
          ),

          counts as (
            select
              coalesce(_batch, '') as _batch,
              max("shop") as batch,
              row_number() over (order by max("shop") desc nulls last) = 1 as is_newest,
              cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
              cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
              coalesce(bool_or(_shape_warns), false) as _shape_warns,
              max(_checked_at) as checked_at,
              case when (select count(*) from {{ ref('shops') }}) > 0 then cast(coalesce(sum(case when _breaks_references_shop then _rows end), 0) as bigint) end as references_shop
            from (select 1 as one) as always
            left join marks on true
            group by 1
          ),

          measures as (
            select
              counts.*,
              case when rows_total = 0 then 1 else 0 end as no_rows
            from counts
          ),

          quarantined as (
            select checked._batch, sum(_rows) as _rows
            from marks as checked
            join measures as audit on audit._batch = checked._batch
            where (checked._breaks_references_shop and coalesce(audit.references_shop > 0, false))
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
                when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'block'
                when quarantine_limit > 0 then 'quarantine'
                when _shape_warns
                  or no_rows > 0
                  or audit.references_shop is null then 'warn'
                else 'pass'
              end as verdict,
              nullif(concat_ws(' ',
                case when audit.references_shop > 0 then 'references_shop' end,
                case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'quarantine_limit' end,
                case when no_rows > 0 then 'no_rows' end), '') as broken_rules
            from limited as audit
          )

          select
            batch,
            is_newest, verdict, rows_total,
            case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
            case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
            broken_rules,
            references_shop,
            quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
          from judged
      config: {severity: error, error_if: '> 0 and max(skipped) = 0'}
  - preflight.expect:
      name: totals__max_amount
      arguments: {condition: 'not coalesce({% if target.type in [''duckdb'', ''trino''] %}"amount" > cast(''1'' as decimal(38,9)){% else %}"amount" > cast(''1'' as numeric(38,9)){% endif %}, false)', tolerance: 0.5%, batch_by: shop}
      config: {severity: warn}
  - preflight._audited:
      name: totals__row_count
      arguments:
        count: row_count
        says: row_count (min 2)
        ask: a-team
        audit: |-
          with marks as (
            select
              _batch,
              _shape_warns,
              "shop",
              count(*) as _rows, count(_batch_id) as _loaded, max(_checked_at) as _checked_at
            from (select *, coalesce(cast("shop" as varchar), '') as _batch, cast(null as varchar) as _batch_id, false as _shape_warns, 0 as _checked_at from {{ ref('totals') | string }}) as checked
            group by 1, 2, 3
          ),

          counts as (
            select
              coalesce(_batch, '') as _batch,
              max("shop") as batch,
              row_number() over (order by max("shop") desc nulls last) = 1 as is_newest,
              cast(coalesce(sum(_rows), 0) as bigint) as rows_total,
              cast(coalesce(sum(_rows - _loaded), 0) as bigint) as rows_unloaded,
              coalesce(bool_or(_shape_warns), false) as _shape_warns,
              max(_checked_at) as checked_at
            from (select 1 as one) as always
            left join marks on true
            group by 1
          ),

          measures as (
            select
              counts.*,
              case when rows_total = 0 then 1 else 0 end as no_rows,
              case when rows_total > 0 and rows_unloaded = 0 then 0 else case when rows_total < 2 then 1 else 0 end end as row_count,
              cast(rows_total as varchar) || ' rows' as row_count_found
            from counts
          ),

          quarantined as (
            select checked._batch, sum(_rows) as _rows
            from marks as checked
            join measures as audit on audit._batch = checked._batch
            where false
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
                when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'block'
                when quarantine_limit > 0 then 'quarantine'
                when _shape_warns
                  or no_rows > 0
                  or audit.row_count > 0 then 'warn'
                else 'pass'
              end as verdict,
              nullif(concat_ws(' ',
                case when audit.row_count > 0 then 'row_count' end,
                case when audit.quarantine_limit * 100 > audit.rows_total * 5 then 'quarantine_limit' end,
                case when no_rows > 0 then 'no_rows' end), '') as broken_rules
            from limited as audit
          )

          select
            batch,
            is_newest, verdict, rows_total,
            case when verdict = 'block' then 0 else rows_total - quarantine_limit end as rows_accepted,
            case when verdict = 'block' then rows_total else quarantine_limit end as rows_held,
            broken_rules,
            row_count, row_count_found,
            quarantine_limit, no_rows, rows_unloaded, checked_at, _batch
          from judged
      config: {severity: warn}
