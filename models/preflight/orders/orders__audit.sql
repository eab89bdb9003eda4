-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
{% set rules = preflight._rules('orders', true) %}

with {{ preflight._count_breaches(rules, rows='(select * from ' ~ (ref('orders__checked')) ~ ')', batch='_batch', is_exempt='false') }},

measures as (
  select counts.*,
    case when rows_total > 0 and rows_unloaded = 0 then 0 else case when rows_total < 1 then 1 else 0 end end as row_count,
    cast(rows_total as varchar) || ' rows' as row_count_found
  from counts
),

{{ preflight._decide_verdicts(rules, is_over_limit='audit.quarantine_limit * 100 > audit.rows_total * 5', empty_blocks='false', warns='false', columns='is_newest, row_count_found') }}
