-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
{{ config(pre_hook="{{ preflight._before_publishing('orders') }}") }}

select
  cast(checked."order_id" as bigint) as "order_id",
  cast(checked."customer_id" as bigint) as "customer_id",
  cast(checked."status" as varchar) as "status",
  cast(checked."amount" as decimal(10,2)) as "amount",
  cast(checked."placed_at" as timestamp) as "placed_at",
  cast(checked."coupon" as varchar) as "coupon"
from {{ preflight._accepted_rows('orders') }}
