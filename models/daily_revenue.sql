{{ config(materialized='table') }}

select
    cast(placed_at as date) as order_date,
    count(*) as paid_orders,
    sum(amount) as revenue
from {{ ref('orders') }}
where status = 'paid'
group by 1
