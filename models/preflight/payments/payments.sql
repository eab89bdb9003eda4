-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
{{ config(pre_hook="{{ preflight._before_publishing('payments') }}") }}

select
  cast(checked."payment_id" as varchar) as "payment_id",
  cast(checked."order_id" as bigint) as "order_id",
  cast(checked."method" as varchar) as "method",
  cast(checked."captured" as decimal(10,2)) as "captured"
from {{ preflight._accepted_rows('payments') }}
