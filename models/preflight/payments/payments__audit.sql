-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
{% set rules = preflight._rules('payments', true) %}

with {{ preflight._count_breaches(rules, rows='(select * from ' ~ (ref('payments__checked')) ~ ')', batch='_batch', is_exempt='false') }},

measures as (
  select counts.*
  from counts
),

{{ preflight._decide_verdicts(rules, is_over_limit='audit.quarantine_limit * 100 > audit.rows_total * 5', empty_blocks='false', warns='false', columns='is_newest') }}
