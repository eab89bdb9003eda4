-- Written by `preflight compile` from contracts/customers.yml. Do not edit.
{{ config(pre_hook="{{ preflight._before_publishing('customers') }}") }}

select
  cast(checked."customer_id" as bigint) as "customer_id",
  cast(checked."email" as varchar) as "email",
  cast(checked."country" as varchar) as "country",
  cast(checked."joined_on" as date) as "joined_on"
from {{ preflight._accepted_rows('customers') }}
